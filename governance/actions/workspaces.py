import re
import secrets
from collections.abc import Mapping, Sequence

from django.conf import settings
from django.db import IntegrityError, transaction
from django.utils.text import slugify
from django.utils.translation import gettext as _

from governance import audit, limits
from governance.actions.members import add_member
from governance.actors import Actor, AnyActor, SystemActor, require_admin, team_action
from governance.console.time_zones import require_zone
from governance.errors import Conflict, Forbidden, Invalid
from governance.events import WorkspaceCreated, announce
from governance.inputs.environments import clean_environments
from governance.inputs.ranges import require_within
from governance.inputs.synonyms import clean_synonyms
from governance.inputs.text import clean_context, clean_line
from governance.models import AuditHead, Language, Member, Role, Scope, Workspace, memberships_of
from governance.tenancy import workspace_scope
from governance.verbs import Verb

DEFAULT_ALIASES = {"production": "prod", "生产": "prod", "testing": "test", "测试": "test"}
MAX_WORKSPACES_EACH = 50
# The least and the most that each setting may be.
BOUNDS = {
    "one_off_days": (1, 90),
    "receipt_days": (1, 3650),
    "event_days": (1, 3650),
    "idle_minutes": (1, 7 * 24 * 60),
    "grace_days": (1, 365),
    "key_requests_per_minute": (1, 1_000_000),
    "requests_per_minute": (1, 10_000_000),
    "key_writes_per_day": (1, 1_000_000_000),
    "writes_per_day": (1, 1_000_000_000),
}

_SLUG = re.compile(r"[a-z0-9]([a-z0-9_-]{0,48}[a-z0-9])?")


def require_slug(slug: str) -> str:
    if not _SLUG.fullmatch(slug):
        raise Invalid(
            _("A slug is up to 50 lower-case letters, digits and inner hyphens, like “db-team”."), field="slug"
        )
    return slug


def create_workspace(
    *, slug: str, name: str = "", time_zone: str = "UTC", language: Language = Language.ENGLISH
) -> Workspace:
    """As the operator: until this returns there is nobody in it who could act."""
    workspace = Workspace(
        slug=require_slug(slug),
        name=clean_line(name, field="name", limit=100) or slug,
        time_zone=require_zone(time_zone),
        language=language,
        aliases=DEFAULT_ALIASES,
    )
    operator = SystemActor.operator(workspace)
    with workspace_scope(workspace.pk):
        try:
            workspace.save()
        except IntegrityError:
            raise Conflict(_("A workspace called “%(slug)s” exists.") % {"slug": slug}, field="slug") from None
        AuditHead.objects.create()
        audit.record(operator, Verb.WORKSPACE_CREATED, workspace)
        announce(WorkspaceCreated(operator))
    return workspace


@transaction.atomic
def create_workspace_as_admin(
    *, actor: Actor, name: str, time_zone: str = "", language: Language | None = None
) -> Member:
    """An admin of one workspace makes another, and is its first admin.

    Its slug ends in random letters, because “that one is taken” would reveal another workspace.
    """
    actor.require(Scope.ADMIN)
    if not settings.SECONDED_ADMINS_MAKE_WORKSPACES:
        raise Forbidden(_("On this server, only whoever runs it makes workspaces."), code="operator_only")
    if len(memberships_of(actor.member.user)) >= MAX_WORKSPACES_EACH:
        message = _("You are in %(limit)d workspaces, and cannot make more.")
        raise Forbidden(message % {"limit": MAX_WORKSPACES_EACH}, code="too_many")
    name = clean_line(name, field="name", limit=100, required=True)
    workspace = create_workspace(
        slug=f"{slugify(name)[:40].strip('-_') or 'team'}-{secrets.token_hex(3)}",
        name=name,
        time_zone=time_zone or actor.workspace.time_zone,
        language=language or Language(actor.workspace.language),
    )
    system, founder = SystemActor(workspace, "founding", actor.via), actor.member
    return add_member(
        actor=system, email=founder.user.email, name=founder.name, role=Role.ADMIN, has_accepted=founder.has_accepted
    )


@team_action
def change_workspace(
    *,
    actor: AnyActor,
    name: str | None = None,
    time_zone: str | None = None,
    language: Language | None = None,
    aliases: Mapping[str, str] | None = None,
    environments: Mapping[str, str] | None = None,
    synonyms: Sequence[Sequence[str]] | None = None,
    **numbers: int,
) -> Workspace:
    require_admin(actor)
    workspace = actor.workspace
    workspace.refresh_from_db()
    if name is not None:
        workspace.name = clean_line(name, field="name", limit=100, required=True)
    if time_zone is not None:
        workspace.time_zone = require_zone(time_zone)
    if language is not None:
        workspace.language = language
    if aliases is not None:
        workspace.aliases = clean_context(aliases, field="aliases")
    if environments is not None:
        workspace.environments = clean_environments(environments)
    if synonyms is not None:
        workspace.synonyms = clean_synonyms(synonyms)
    limits.require_within_caps(numbers)
    vars(workspace).update(require_within(BOUNDS, numbers))
    workspace.save()
    replaced = {"aliases": aliases is not None, "synonyms": synonyms is not None}
    replaced |= {"environments": True} if environments is not None else {}
    audit.record(actor, Verb.WORKSPACE_CHANGED, workspace, **replaced, **numbers)
    return workspace
