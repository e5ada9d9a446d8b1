"""Whether an entry or a memory holds where the caller is, and what must be served beside it."""

from dataclasses import dataclass, replace
from functools import cached_property
from uuid import UUID

from governance.actors import Actor
from governance.conditions import Context
from governance.db.prepared import PreparedQuery
from governance.models import TeamMembership
from knowledge.models import ConflictStatus, Entry
from memory.models import Memory
from recall.pack.item_builders import entry_item, memory_item
from recall.pack.items import Item, ItemType, Withheld, WithheldCause
from search.passages import cut_into_passages
from search.ranking import Candidate, Match

_CONFLICTS = PreparedQuery("""
    select first_id, second_id from knowledge_conflict
    where workspace_id = %(workspace)s and status = %(status)s
    and (first_id = any(%(entries)s::uuid[]) or second_id = any(%(entries)s::uuid[]))
""")


@dataclass(frozen=True)
class Caller:
    """A caller in a context."""

    actor: Actor
    context: Context

    @cached_property
    def teams(self) -> set[UUID]:
        return set(TeamMembership.objects.filter(member=self.actor.member).values_list("team", flat=True))

    def live_entries(self, **wanted: object) -> list[Entry]:
        return list(
            Entry.objects.visible_to(self.actor).live().filter(**wanted).select_related("current", "collection")
        )

    def judge(self, row: Entry | Memory, match: Match) -> Item | Withheld:
        if isinstance(row, Memory):
            item = memory_item(self.actor, row, match, self.context)
        else:
            item = entry_item(self.actor, row, match, self.context)
            trial = row.current.trial
            if why := trial and trial.excludes(self.context, self.actor.workspace.aliases, self.teams):
                return Withheld(item.id, item.type, WithheldCause.TRIAL, why)
        return (
            Withheld(item.id, item.type, WithheldCause.CONDITION, item.judgement.withheld)
            if item.judgement.withheld
            else item
        )


def unsearched_match(document: UUID, text: str, score: float) -> Match:
    """A match for what is served without having been searched for. If it must be cut, its opening is kept."""
    opening = cut_into_passages(text)[0]
    return Match(document, score, (Candidate(document, 0, opening.heading, opening.text),))


def with_conflicting(caller: Caller, items: list[Item]) -> list[Item]:
    """Add each entry that one of these is in open conflict with, if it applies here too, even beyond the limit."""
    served = {item.id: item for item in items}
    pairs: set[tuple[UUID, UUID]] = set()
    added = [item.id for item in items if item.type == ItemType.KNOWLEDGE]
    while added:
        pairs.update(_CONFLICTS.rows(entries=added, status=ConflictStatus.OPEN.value))
        missing = {side for pair in pairs for side in pair} - set(served)
        added = []
        for entry in caller.live_entries(pk__in=missing) if missing else ():
            score = max(served[side].score for pair in pairs if entry.pk in pair for side in pair if side in served)
            if isinstance(
                judged := caller.judge(entry, unsearched_match(entry.current_id, entry.current.body, score)), Item
            ):
                served[entry.pk] = judged
                added.append(entry.pk)

    def opposed_to(pk: UUID) -> tuple[UUID, ...]:
        return tuple(sorted(side for pair in pairs if pk in pair for side in pair if side != pk and side in served))

    return [replace(item, conflicts_with=opposed_to(pk)) if pairs else item for pk, item in served.items()]
