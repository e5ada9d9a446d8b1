"""Who hears what about entries and collections."""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import Q, QuerySet

from governance.actors import AnyActor
from governance.console.links import page_path
from governance.models import Member, NoticeKind, Right, Role
from governance.notices.inbox import notify, was_notified
from knowledge.models import Collection, Entry


def notify_about(actor: AnyActor, kind: NoticeKind, entry: Entry, *, to: Q) -> None:
    path = page_path(actor, "entry", entry.pk)
    notify(actor, kind, entry, path=path, to=to, is_public=not entry.collection.is_restricted)


def remind_about(actor: AnyActor, kind: NoticeKind, entries: Sequence[Entry]) -> Sequence[Entry]:
    """Tell each entry's owner. If they can no longer change it, tell its managers and the admins who can open it."""
    unmanaged = set()
    for entry in entries:
        if entry.allows(entry.owner, Right.PROPOSE):
            notify_about(actor, kind, entry, to=Q(pk=entry.owner_id))
            continue
        in_charge = entry.holders_of(Right.MANAGE) | (Q(role=Role.ADMIN) & entry.holders_of(Right.VIEW))
        if Member.objects.active().filter(in_charge).exists():
            notify_about(actor, kind, entry, to=in_charge)
        else:
            unmanaged.add(entry.collection)
    for collection in unmanaged:
        ask_admins_to_grant(actor, NoticeKind.OWNERLESS, collection)
    return entries


def not_reminded(entries: QuerySet[Entry], kind: NoticeKind, since: datetime) -> QuerySet[Entry]:
    return entries.filter(~was_notified(kind, since), ~was_notified(NoticeKind.OWNERLESS, since, about="collection"))


def ask_admins_to_grant(actor: AnyActor, kind: NoticeKind, collection: Collection) -> None:
    """They cannot open what is in a restricted collection, but they can give it someone who can."""
    path = page_path(actor, "collection-grants", collection.slug)
    notify(actor, kind, collection, path=path, to=Q(role=Role.ADMIN), is_public=False)


def notify_of_loosening(actor: AnyActor, collection: Collection) -> None:
    to, path = collection.holders_of(Right.REVIEW) | Q(role=Role.ADMIN), page_path(actor, "collections")
    notify(actor, NoticeKind.RULE_LOOSENED, collection, path=path, to=to, is_public=not collection.is_restricted)
