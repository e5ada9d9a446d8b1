"""Who looks after an entry once its owner has been removed."""

from collections.abc import Iterator
from uuid import UUID

from django.db.models import QuerySet

from governance import audit, grants
from governance.actors import Actor, AnyActor
from governance.events import MemberRemoved, RightsChanged, announce
from governance.models import Member, NoticeKind, Right
from governance.notices.inbox import close_notices
from governance.succession import Stranded
from knowledge.actions.collections import is_manager
from knowledge.actions.entries import first_in_charge_of
from knowledge.events import EntryHandedOver
from knowledge.models import Collection, Entry, Status
from knowledge.notices import remind_about
from knowledge.verbs import Verb


def stranded_entries(actor: Actor, member: Member, successor: Member | None) -> Iterator[Stranded]:
    theirs = Entry.objects.filter(owner=member).exclude(status=Status.RETRACTED)
    for entry, heir in _heirs(theirs, successor):
        if heir is None:
            yield stranded_at(entry, actor, member, entries=1)


def stranded_at(target: Collection | Entry, actor: Actor, member: Member, **counts: int) -> Stranded:
    """The successor steps into the member's place: the whole collection, unless they had only this entry of it."""
    collection = target.collection if isinstance(target, Entry) else target
    if collection.pk in grants.granted_to(member, Right.VIEW, Collection):
        target = collection
    return Stranded(target, collection.name, may_grant=is_manager(actor, target), **counts)


def hand_over_their_entries(event: MemberRemoved) -> None:
    """One that the successor cannot change goes to whoever manages it. With nobody, the admins are told."""
    left = _hand_over(event.actor, Entry.objects.filter(owner=event.member), event.successor)
    remind_about(event.actor, NoticeKind.OWNERLESS, [entry for entry in left if entry.status != Status.RETRACTED])


def hand_over_what_was_left(event: RightsChanged) -> None:
    """An entry that was left with nobody goes to the first person who can review it."""
    _hand_over(event.actor, Entry.objects.filter(owner__removed_at__isnull=False), None)


def _hand_over(actor: AnyActor, entries: QuerySet[Entry], successor: Member | None) -> list[Entry]:
    """Returns those for which there is nobody."""
    left = []
    for entry, heir in _heirs(entries, successor):
        if heir is None:
            left.append(entry)
            continue
        entry.owner = heir
        entry.save(update_fields=["owner"])
        audit.record(actor, Verb.HANDED_OVER, entry, owner=heir.pk)
        close_notices(entry, [NoticeKind.OWNERLESS])
        announce(EntryHandedOver(actor, entry))
    return left


def _heirs(entries: QuerySet[Entry], successor: Member | None) -> Iterator[tuple[Entry, Member | None]]:
    """Never an entry's present owner. Those that have no grants of their own are asked about once for all."""
    if not (rows := list(entries.select_related("collection", "owner"))):
        return
    with_own_grants = set(entries.filter(grants.with_grants(Entry)).values_list("pk", flat=True))
    in_charge: dict[tuple[UUID, UUID], Member | None] = {}
    for entry in rows:
        if successor and entry.allows(successor, Right.PROPOSE):
            yield entry, successor
            continue
        alike = entry.pk if entry.pk in with_own_grants else entry.collection_id, entry.owner_id
        if alike not in in_charge:
            in_charge[alike] = first_in_charge_of(entry)
        yield entry, in_charge[alike]
