"""What a caller may search, and the rows behind what a search found.

These run on every prompt, so they are prepared statements. Who may read a row is decided by `knowledge.models.rights`.
"""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.utils import timezone

from governance import grants
from governance.actors import Actor
from governance.db.prepared import Columns, PreparedQuery
from governance.models import Right
from knowledge.models import IN_SERVICE, Collection, Entry, Version, rights
from memory.models import Memory, MemoryQuerySet, Status
from recall.pack.items import Item
from search.query import Searchable

_SCOPE = PreparedQuery("""
    select
        array(select id from governance_agent where workspace_id = %(workspace)s and owner_id = %(member)s),
        array(select id from knowledge_collection where workspace_id = %(workspace)s),
        array(select id from knowledge_collection where workspace_id = %(workspace)s and is_restricted),
        array(
            select id from memory_memory
            where workspace_id = %(workspace)s and owner_id = %(member)s and expires_at <= %(now)s
            and archived_at is null
            union all select id from memory_memory
            where workspace_id = %(workspace)s and owner_id = %(member)s and flagged_for is not null
            union all select v.id from knowledge_version v
            where v.workspace_id = %(workspace)s and v.expires_at <= %(now)s and (
                select current_id = v.id and status = any(%(in_service)s) from knowledge_entry
                where workspace_id = %(workspace)s and id = v.entry_id
            )
        ),
        exists(select from knowledge_topic where workspace_id = %(workspace)s)
""")
_UNSERVED = ["workspace", "owner", "agent", "created_at", "updated_at", "layer", "evidence", "confidence"]
_UNSERVED += ["session", "partition", "text_digest", "terms_digest"]
_MEMORY = Columns(Memory, "m", defer=[*_UNSERVED, "source", "layer_is_chosen", "lent_tags", "is_compared"])
_ENTRY, _VERSION, _COLLECTION = Columns(Entry, "e"), Columns(Version, "v", defer=["evidence"]), Columns(Collection, "c")
_MEMORIES = PreparedQuery(f"""
    select {_MEMORY} from unnest(%(ids)s::uuid[]) wanted,
    lateral (select * from memory_memory where workspace_id = %(workspace)s and id = wanted offset 0) m
""")
_ENTRIES = PreparedQuery(f"""
    select {_ENTRY}, {_VERSION}, {_COLLECTION} from unnest(%(ids)s::uuid[]) wanted,
    lateral (select * from knowledge_version where workspace_id = %(workspace)s and id = wanted offset 0) v,
    lateral (select * from knowledge_entry where workspace_id = %(workspace)s and id = v.entry_id offset 0) e,
    lateral (select * from knowledge_collection where workspace_id = %(workspace)s and id = e.collection_id offset 0) c
    where e.current_id = v.id
""")


@dataclass(frozen=True)
class ScopeFilter:
    """The part of what a caller may read that a recall is to search. None is all of its kind."""

    memories: MemoryQuerySet | None = None
    collections: Sequence[Collection] | None = None
    keep: Callable[[Item], bool] = lambda item: True


@dataclass(frozen=True)
class SearchScope:
    searchable: Searchable
    has_topics: bool


def search_scope(actor: Actor, scope_filter: ScopeFilter) -> SearchScope:
    member, wanted = actor.member, scope_filter.collections
    [(agents, collection_ids, restricted, hidden, has_topics)] = _SCOPE.rows(
        member=member.pk, now=timezone.now(), in_service=[status.value for status in IN_SERVICE]
    )
    audiences = [member.pk, *([actor.agent.pk] if actor.agent else agents)]
    grants_held = grants.held_by(member, Collection)
    collections = {
        pk for pk in collection_ids if rights.right_from(member, [grants_held.get(pk)], is_restricted=pk in restricted)
    }
    singly: list[UUID] = []
    if granted := grants.held_by(member, Entry):
        entries = Entry.objects.visible_to(actor).filter(pk__in=granted).exclude(collection__in=collections)
        entries = entries if wanted is None else entries.filter(collection__in=wanted)
        singly = list(entries.values_list("current", flat=True))
    if wanted is not None:
        collections &= {collection.pk for collection in wanted}

    chosen = None if scope_filter.memories is None else list(scope_filter.memories.values_list("pk", flat=True))
    corpora = [*collections, *(() if chosen == [] else audiences)]
    return SearchScope(Searchable(corpora, singly, hidden, private=audiences, chosen=chosen or None), has_topics)


def servable_rows(
    actor: Actor, audiences: Container[UUID], memories: list[UUID], versions: list[UUID]
) -> dict[UUID, Memory | Entry]:
    """The index only ranks. What is live, and may be read, is decided here from the rows themselves."""
    rows: dict[UUID, Memory | Entry] = {}
    for values in _MEMORIES.rows(ids=memories) if memories else ():
        memory = _MEMORY.take(iter(values))
        if memory.audience in audiences and memory.status == Status.ACTIVE:
            rows[memory.pk] = memory
    for row in map(iter, _ENTRIES.rows(ids=versions) if versions else ()):
        entry = _ENTRY.take(row)
        entry.current, entry.collection = _VERSION.take(row), _COLLECTION.take(row)
        if entry.is_live and entry.allows(actor.member, Right.VIEW):
            rows[entry.current_id] = entry
    return rows
