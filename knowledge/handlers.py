from collections.abc import Iterator, Set
from uuid import UUID

from governance.actors import Actor
from governance.events import MemberRemoved, RightsChanged, WorkspaceCreated, handles
from governance.succession import finds_stranded
from knowledge import succession
from knowledge.actions.collections import create_collection
from knowledge.models import Conflict, Entry, Retraction, Version
from memory.erasure.quote_search import may_be_typed_in
from memory.inherited_conditions import Original, finds_originals

finds_stranded(succession.stranded_entries)
handles(MemberRemoved)(succession.hand_over_their_entries)
handles(RightsChanged)(succession.hand_over_what_was_left)


@handles(WorkspaceCreated)
def add_general_collection(event: WorkspaceCreated) -> None:
    create_collection(actor=event.actor, slug="general", name="General")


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
