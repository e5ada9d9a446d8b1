"""Raising a notice, and reading one's own."""

from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

from django.db.models import Exists, Model, OuterRef, Q
from django.utils import timezone

from governance import audit
from governance.actors import Actor, AnyActor, team_action_even_if_closed
from governance.models import Emails, Member, Notice, NoticeKind
from governance.notices import webhooks
from governance.verbs import Verb


def notify(actor: AnyActor, kind: NoticeKind, target: Model, *, path: str, to: Q, is_public: bool) -> None:
    """Tell the members that `to` matches, but not the one who did it. A public notice goes to the webhooks too.

    Nothing about a restricted collection, or about one person's own work, is public.
    """
    about = {"kind": kind, "target_type": target._meta.label_lower, "target_id": target.pk, "path": _within(path)}
    members = Member.objects.active().filter(to)
    if isinstance(actor, Actor):
        members = members.exclude(pk=actor.member.pk)
    close_notices(target, [kind], Q(member__in=members))
    Notice.objects.bulk_create(Notice(member_id=pk, **about) for pk in members.values_list("pk", flat=True))
    if is_public:
        webhooks.dispatch(actor, **about)


def close_notices(target: Model, kinds: Iterable[NoticeKind], whose: Q | None = None) -> None:
    """What these notices asked for has been done, or is being asked afresh, so nobody need be troubled with them."""
    Notice.objects.filter(whose or Q(), target_id=target.pk, kind__in=kinds).delete()


def was_notified(kind: NoticeKind, since: datetime, about: str = "pk") -> Exists:
    """For a sweep's query: whether its row, or one that it points at, has had such a notice lately."""
    return Exists(Notice.objects.filter(kind=kind, target_id=OuterRef(about), created_at__gte=since))


def mark_read(*, actor: Actor, ids: Iterable[UUID] | None = None) -> int:
    """With no ids, all of them."""
    actor.require_person()
    unread = Notice.objects.visible_to(actor).unread()
    return (unread if ids is None else unread.filter(pk__in=ids)).update(read_at=timezone.now())


@team_action_even_if_closed
def choose_emails(*, actor: Actor, emails: Emails) -> None:
    actor.require_person()
    actor.member.emails = emails
    actor.member.save(update_fields=["emails"])
    audit.record(actor, Verb.MEMBER_CHANGED, actor.member, emails=Emails(emails))


def _within(path: str) -> str:
    """Without `/w/SLUG/`, since a restore can give the workspace another slug."""
    return path.split("/", 3)[3]
