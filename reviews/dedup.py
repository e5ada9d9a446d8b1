"""Comparing each newly published entry with the knowledge around it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from uuid import UUID

from django.db.models import QuerySet

from governance.actors import SystemActor, team_action
from governance.sweeps.rules import batches_of
from governance.tenancy import workspace_scope
from inference.entailment import infer_if_ready
from knowledge.actions.conflicts import suggest_conflict
from knowledge.models import Collection, Entry
from reviews.checks.conflicts import disagreeing_neighbours, duplicates
from reviews.checks.findings import Question
from reviews.checks.inputs import CheckInput
from reviews.checks.neighbours import nearest_entries, open_to_readers_of
from reviews.models import ConflictScan
from search.similarity.same_or_opposite import Likeness


def not_yet_compared() -> QuerySet[Entry]:
    return Entry.objects.live().exclude(current__in=ConflictScan.objects.values("version"))


def compare_new_entries(actor: SystemActor) -> Iterator[int]:
    """The model is slow, so it is asked while no other writer has to wait."""
    for [pk] in batches_of(actor, not_yet_compared, 1):
        with workspace_scope(actor.workspace.pk):
            entry = Entry.objects.select_related("current", "collection").get(pk=pk)
            case, beside = _cases(actor, entry)
        results = list(disagreeing_neighbours(case))
        answers = infer_if_ready([each.pair for each in results if isinstance(each, Question)])
        found = {finding.entry: Likeness.DUPLICATE for finding in duplicates(beside)}
        found |= {finding.entry: Likeness.CONFLICT for each in results for finding in each.given(answers)}
        yield _suggest(actor=actor, entry=entry, found=found)


def _cases(actor: SystemActor, entry: Entry) -> tuple[CheckInput, CheckInput]:
    """Beside all that its readers can read, and beside its own collection alone."""
    version = entry.current
    collections = list(Collection.objects.filter(open_to_readers_of(entry.collection)))
    near = nearest_entries(version, collections, besides=entry.pk, thorough=True)
    case = CheckInput(
        title=version.title,
        body=version.body,
        applies_when=version.terms.applies_when,
        not_when=version.not_when,
        neighbours=[each.as_neighbour() for each in near],
        aliases=actor.workspace.aliases,
    )
    beside = [each.as_neighbour() for each in near if each.entry.collection_id == entry.collection_id]
    return case, replace(case, neighbours=beside)


@team_action
def _suggest(*, actor: SystemActor, entry: Entry, found: Mapping[UUID | None, Likeness]) -> int:
    if not not_yet_compared().filter(pk=entry.pk, current=entry.current).exists():
        return 0
    for other in Entry.objects.live().filter(pk__in=[pk for pk in found if pk]):
        suggest_conflict(actor=actor, entries=(entry, other), kind=found[other.pk])
    ConflictScan.objects.create(version=entry.current)
    return 1
