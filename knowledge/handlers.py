from collections.abc import Iterator, Set
from uuid import UUID

from governance.actors import Actor
from governance.events import MemberRemoved, RightsChanged, WorkspaceCreated, handles
from governance.succession import finds_stranded
from knowledge import succession
from knowledge.actions.collections import create_collection
from knowledge.models import Conflict, Entry, Retraction, Version
from memory.erasing import Eraser
from memory.events import MemoryErased
from memory.inheriting import Original, finds_originals

finds_stranded(succession.stranded_entries)
handles(MemberRemoved)(succession.hand_over_their_entries)
handles(RightsChanged)(succession.hand_over_what_was_left)


@handles(WorkspaceCreated)
def add_general_collection(event: WorkspaceCreated) -> None:
    create_collection(actor=event.actor, slug="general", name="General")


@handles(MemoryErased)
def erase_from_what_its_owner_typed(event: MemoryErased) -> None:
    eraser, owner = Eraser(event.wordings), event.memory.owner_id
    eraser.blank_quotes(Conflict.objects.filter(marked_by=owner), "note")
    eraser.blank_quotes(Conflict.objects.filter(settled_by=owner), "comment")
    eraser.blank_quotes(Retraction.objects.filter(member=owner, created_at__gte=event.memory.created_at), "reason")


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
