"""What `seconded admin` does. Each function returns what the command prints."""

from pathlib import Path

from django.conf import settings
from django.core.files.storage import FileSystemStorage
from django.urls import reverse

from accounts import emails
from accounts.actions.ownership import clear_second_factor
from governance.actions.keys import create_key
from governance.actions.members import add_member, change_member
from governance.actions.sign_in import issue_link
from governance.actions.workspaces import create_workspace
from governance.actors import SystemActor
from governance.errors import NotFound
from governance.models import Language, Member, Role, User, Workspace
from governance.snapshots import store
from governance.snapshots.restore_whole import load
from governance.snapshots.store import Folder
from governance.tenancy import workspace_scope


def new_workspace(*, slug: str, name: str, time_zone: str, language: str) -> str:
    create_workspace(slug=slug, name=name, time_zone=time_zone, language=Language(language))
    return f"Made the workspace “{slug}”. Next: seconded admin member add {slug} EMAIL --role admin"


def workspace_slugs() -> str:
    return "\n".join(Workspace.objects.order_by("slug").values_list("slug", flat=True))


def new_member(*, slug: str, email: str, role: str, name: str) -> str:
    member = add_member(actor=_operator(slug), email=email, role=Role(role), name=name)
    return f"Added {member.user.email} as {role}. Their one-time sign-in link:\n{_link_for(member)}"


def member_link(*, slug: str, email: str) -> str:
    return _link_for(_member(_operator(slug), email))


def make_admin(*, slug: str, email: str) -> str:
    operator = _operator(slug)
    member = _member(operator, email)
    change_member(actor=operator, member=member, role=Role.ADMIN)
    return f"{member.user.email} is an admin of “{slug}”. Their keys gain no scope, so they need a new one."


def clear_two_factor(*, slug: str, email: str) -> str:
    user = _member(_operator(slug), email).user
    if not clear_second_factor(user=user):
        return f"{user.email} has no second factor."
    emails.send_alert(user, emails.TWO_FACTOR_OFF)
    return f"Cleared. {user.email} signs in with no code, in every workspace, until they turn two-factor on again."


def new_key(*, slug: str, email: str, agent: str) -> str:
    operator = _operator(slug)
    return create_key(actor=operator, member=_member(operator, email), agent_name=agent).token


def stored_snapshots() -> str:
    return "\n".join(f"{folder}/{name}" for folder in store.workspaces() for name in Folder.of(folder).names())


def restore_whole(*, source: str, slug: str, without_ledger: bool, take_over: bool) -> str:
    path = Path(source)
    if path.is_file():
        folder = Folder(FileSystemStorage(path.resolve().parent), "")
    elif source in stored_snapshots().splitlines():
        folder = Folder.of(path.parent.name)
    else:
        raise NotFound(f"“{source}” is neither a file nor in the store. See: seconded admin snapshot list")
    workspace, lines = load(folder, path.name, slug=slug, without_ledger=without_ledger, take_over=take_over)
    with workspace_scope(workspace.pk):
        has_admin = Member.objects.admins().exists()
    remedy = f"\nIt has no admin now: seconded admin member make-admin {workspace.slug} EMAIL"
    return (
        f"Restored “{workspace.slug}”, and applied {lines} later lines of its ledger. Its keys work as before.\n"
        f"People need new sign-in links: seconded admin member link {workspace.slug} EMAIL"
    ) + ("" if has_admin else remedy)


def one_time_link(user: User | None, *, for_holder: bool = False) -> str:
    path = reverse("sign-in-link" if user else "set-up", args=[issue_link(user=user, for_holder=for_holder)])
    return f"{settings.SECONDED_PUBLIC_URL}{path}"


def _link_for(member: Member) -> str:
    # Someone who came by a handed-over invitation has shown nothing about the address by asking for a link.
    return one_time_link(member.user, for_holder=member.has_accepted and not member.user.is_proven)


def _operator(slug: str) -> SystemActor:
    workspace = Workspace.objects.filter(slug=slug).first()
    if workspace is None:
        raise NotFound(f"There is no workspace called “{slug}”. Make it with: seconded admin workspace create {slug}")
    return SystemActor.operator(workspace)


def _member(operator: SystemActor, email: str) -> Member:
    slug = operator.workspace.slug
    with workspace_scope(operator.workspace.pk):
        member = Member.objects.active().select_related("user").filter(user__email=email.strip().lower()).first()
    if member is None:
        raise NotFound(
            f"{email} is no active member of “{slug}”. Add them with: seconded admin member add {slug} {email}"
        )
    return member
