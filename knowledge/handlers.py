from collections.abc import Iterator, Set
from uuid import UUID

from governance import audit
from governance.actors import Actor
from governance.events import MemberRemoved, WorkspaceCreated, announce, handles
from governance.models import Right
from knowledge.actions.collections import create_collection
from knowledge.actions.entries import steward_of
from knowledge.events import EntryHandedOver
from knowledge.models import Conflict, Entry, Retraction, Version
from knowledge.verbs import Verb
from memory.inheriting import Original, finds_originals
from memory.quote_search import may_be_typed_in


@handles(WorkspaceCreated)
def add_general_collection(event: WorkspaceCreated) -> None:
    create_collection(actor=event.actor, slug="general", name="General")


@handles(MemberRemoved)
def hand_over_their_entries(event: MemberRemoved) -> None:
    """One that the successor cannot change goes to whoever manages it: inheriting gives nobody a right."""
    for entry in Entry.objects.filter(owner=event.member).select_related("collection", "owner"):
        entry.owner = event.successor if entry.allows(event.successor, Right.PROPOSE) else steward_of(entry)
        entry.save()
        audit.record(event.actor, Verb.HANDED_OVER, entry, owner=entry.owner_id)
        announce(EntryHandedOver(event.actor, entry))


may_be_typed_in(Conflict.objects.all(), "marked_by", "note", even_earlier=True)
may_be_typed_in(Conflict.objects.all(), "settled_by", "comment", even_earlier=True)
may_be_typed_in(Retraction.objects.all(), "member", "reason")


@finds_originals
def versions_among(actor: Actor, documents: Set[UUID]) -> Iterator[Original]:
    """The term is the entry's, which a renewal will have moved. What repeats a retracted version is flagged instead."""
    versions = Version.objects.filter(pk__in=documents, entry__in=Entry.objects.visible_to(actor), retractions=None)
    newest = versions.select_related("entry__current").order_by("entry", "-number").distinct("entry")
    for each in sorted(newest, key=lambda each: each.created_at, reverse=True):
        yield Original(
            document=each.pk,
            text=each.body,
            applies_when=list(dict.fromkeys(each.terms.applies_when)),
            not_when=each.not_when,
            expires_at=each.entry.current.expires_at,
        )
