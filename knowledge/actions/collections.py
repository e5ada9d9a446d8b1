"""Making and changing collections, and granting rights on them and on their entries."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, TypedDict, Unpack

from django.utils.translation import gettext as _

from governance import audit, grants
from governance.actions.grants import replace_grant
from governance.actions.workspaces import require_slug
from governance.actors import Actor, AnyActor, require_admin, team_action
from governance.errors import Conflict, Forbidden, Invalid, NotFound
from governance.events import RightsChanged, announce
from governance.inputs.text import clean_line, clean_lines
from governance.models import Member, Right, Role, Scope, Team
from governance.snapshots import ledger
from knowledge.events import TemplateChanged
from knowledge.models import Collection, Entry
from knowledge.notices import notify_of_loosening
from knowledge.rules import DEFAULT_RULE, Rule
from knowledge.sections import MAX_SECTIONS, Section
from knowledge.verbs import Verb

MAX_TERM_DAYS = 3650


def collection_called(actor: Actor, slug: str) -> Collection:
    collection = Collection.objects.visible_to(actor).filter(slug=slug.strip().lower()).first()
    if collection is None:
        raise NotFound(_("There is no collection called “%(slug)s”.") % {"slug": slug[:60]}, field="collection")
    return collection


def require_manager(actor: AnyActor, target: Collection | Entry) -> None:
    if isinstance(actor, Actor) and not actor.is_admin:
        actor.require_person()
        if not target.allows(actor.member, Right.MANAGE):
            raise Forbidden(_("You lack the “manage” right. Ask a manager of the collection for it."))
        # Whoever can change a rule can get round a sign-off, so it takes a key that could sign.
        actor.require(Scope.ADMIN if actor.member.role == Role.ADMIN else Scope.REVIEW)


def is_manager(actor: Actor, target: Collection | Entry) -> bool:
    try:
        require_manager(actor, target)
    except Forbidden:
        return False
    return True


class Settings(TypedDict, total=False):
    name: str
    description: str
    is_restricted: bool
    term_days: int
    rule: Rule
    template: Sequence[Section]


@team_action
def create_collection(*, actor: AnyActor, slug: str, **settings: Unpack[Settings]) -> Collection:
    require_admin(actor)
    if require_slug(slug) == "memory":
        raise Invalid(_("“memory” cannot be a collection: imports use it to mean your own memories."), field="slug")
    if Collection.objects.filter(slug=slug).exists():
        raise Conflict(_("A collection called “%(slug)s” exists.") % {"slug": slug}, field="slug")
    collection = Collection(slug=slug, name=slug, rule_data=DEFAULT_RULE.as_data())
    return _save(actor, collection, settings, Verb.COLLECTION_CREATED)


@team_action
def change_collection(*, actor: AnyActor, collection: Collection, **settings: Unpack[Settings]) -> Collection:
    """A looser rule does not loosen promotions that are already in review."""
    collection = Collection.objects.find(collection.pk)
    require_manager(actor, collection)
    before, template, verb = collection.rule, collection.template_data, Verb.COLLECTION_CHANGED
    if settings.get("is_restricted", collection.is_restricted) != collection.is_restricted:
        verb = Verb.UNRESTRICTED if collection.is_restricted else Verb.RESTRICTED
        ledger.note("collection_restricted", collection=collection.pk, is_restricted=not collection.is_restricted)
    _save(actor, collection, settings, verb)
    if collection.rule.is_looser_than(before):
        notify_of_loosening(actor, collection)
    if collection.template_data != template:
        announce(TemplateChanged(actor, collection))
    announce(RightsChanged(actor))
    return collection


@team_action
def grant(*, actor: AnyActor, target: Collection | Entry, grantee: Member | Team, right: Right | None) -> None:
    """Give a member or a team one right on a collection or on a single entry. None takes their grant away."""
    target = type(target).objects.find(target.pk)
    require_manager(actor, target)
    replace_grant(actor=actor, target=target, grantee=grantee, right=right)


@team_action
def restrict(*, actor: Actor, collection: Collection, keep_own_access: bool = False) -> Collection:
    """Leave a collection to its grants alone. An admin, too, then needs one to see what is in it."""
    was_open = not Collection.objects.find(collection.pk).is_restricted  # Or they would be regaining their access.
    if keep_own_access and was_open and grants.held_by(actor.member, Collection).get(collection.pk) != Right.MANAGE:
        grant(actor=actor, target=collection, grantee=actor.member, right=Right.MANAGE)
    return change_collection(actor=actor, collection=collection, is_restricted=True)


def _save(actor: AnyActor, collection: Collection, settings: Settings, verb: Verb) -> Collection:
    rule = settings.get("rule", collection.rule)
    if "rule" in settings and rule.team:
        Team.objects.find(rule.team)
    collection.name = clean_line(settings.get("name", ""), field="name", limit=100) or collection.name
    description = settings.get("description", collection.description)
    collection.description = clean_line(description, field="description", limit=500)
    collection.is_restricted = settings.get("is_restricted", collection.is_restricted)
    collection.term_days = settings.get("term_days", collection.term_days)
    collection.rule_data = rule.as_data()
    collection.template_data = _clean_template(settings.get("template", collection.template))
    collection.save()
    audit.record(
        actor,
        verb,
        collection,
        restricted=collection.is_restricted,
        term_days=collection.term_days,
        rule=asdict(rule),
        required_sections=sum(section.required for section in collection.template),
    )
    return collection


def _clean_template(template: Sequence[Section]) -> list[dict[str, Any]]:
    if len(template) > MAX_SECTIONS:
        raise Invalid(_("A template has at most %(limit)d sections.") % {"limit": MAX_SECTIONS}, field="template")
    cleaned: list[Section] = []
    for section in template:
        heading = clean_line(section.heading, field="template", limit=100, required=True)
        if any(other.is_called(heading) for other in cleaned):
            raise Invalid(_("The heading “%(heading)s” is there twice.") % {"heading": heading}, field="template")
        aliases, cues = (clean_lines(words, field="template", limit=100) for words in (section.aliases, section.cues))
        cleaned.append(Section(heading, section.required, aliases, cues))
    return [asdict(section) for section in cleaned]
