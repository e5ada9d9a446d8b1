"""The check stage: look at the current revision, and bring the promotion's doubts up to date.

A check never runs the entailment model. It goes by the answers that are stored, and by the word lists for the rest,
and leaves a worker to put those to the model and check again.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from uuid import UUID

from django.db.models import Q

from governance import jobs
from governance.actors import SystemActor
from governance.events import announce
from governance.models import Right
from inference import entailment
from inference.entailment import Inference, Pair
from knowledge.models import Collection, Retraction
from memory.models import Kind as MemoryKind
from reviews.checks import conflicts, content, meaning, retracted, sources, triggers, widening
from reviews.checks.citations import find_citations
from reviews.checks.drafts_in_review import keep_indexed, rivals_of
from reviews.checks.findings import DoubtKind, Finding, Question
from reviews.checks.inputs import CheckInput, Retracted, SourceText
from reviews.checks.model_answers import known_answers
from reviews.checks.neighbours import nearest_entries, open_to_readers_of
from reviews.checks.store_doubts import reconcile
from reviews.drafts import artifacts
from reviews.events import Rechecked
from reviews.models import ModelCheck, Promotion, Source, Status
from reviews.statements import split
from search.embedder_status import local_embedder

JOB_KIND = "check_drafts"

# The earlier checks have first call on the model.
CHECKS: Sequence[Callable[[CheckInput], Iterable[Finding | Question]]] = (
    retracted.repeated_retractions,
    retracted.retracted_sources,
    widening.widenings,
    widening.one_offs,
    meaning.lost_conditions,
    meaning.ignored_remarks,
    sources.lost_condition_lines,
    sources.mixed_contexts,
    conflicts.disagreeing_neighbours,
    conflicts.disagreeing_sources,
    content.secrets,
    content.missing_sections,
    content.instructions,
    content.implied_privileges,
    content.vague_versions,
    sources.unstated_versions,
    sources.preferences,
    meaning.unsupported_statements,
    sources.echoes,
    conflicts.duplicates,
    triggers.broad_triggers,
)
MAX_PER_CHECK = 50
MAX_EMBEDDED = 200
MAX_RETRACTIONS = 500
# A shorter draft has as many runs of the model as one of ten statements.
RUNS_PER_STATEMENT, LEAST_RUNS = 4, 40


@dataclass(frozen=True)
class CheckResult:
    case: CheckInput
    results: list[Finding | Question]
    pairs: list[Pair]  # The questions that the model is to be asked.

    @classmethod
    def of(cls, case: CheckInput) -> "CheckResult":
        results = [result for each in CHECKS for result in islice(each(case), MAX_PER_CHECK)]
        pairs = dict.fromkeys(result.pair for result in results if isinstance(result, Question))
        return cls(case, results, list(pairs)[: max(RUNS_PER_STATEMENT * len(case.statements), LEAST_RUNS)])

    def findings(self, answers: Mapping[Pair, Inference]) -> list[Finding]:
        return [finding for result in self.results for finding in result.given(answers)]


def check(
    promotion: Promotion,
    *,
    has_model: bool | None = None,
    is_unchanged: bool = False,
    criticism: Sequence[Finding] = (),
    critic_failure: str = "",
    stopwatch: artifacts.Stopwatch | None = None,
) -> None:
    """Only a worker knows whether it `has_model`. It `is_unchanged` if only a neighbour has come or gone."""
    rivals = _check(promotion, has_model, is_unchanged, criticism, critic_failure, stopwatch or artifacts.Stopwatch())
    for rival in Promotion.objects.filter(pk__in=rivals, status=Status.IN_REVIEW):
        _check(rival, has_model, True, (), "", artifacts.Stopwatch())
        announce(Rechecked(SystemActor(rival.workspace, "reviews"), rival))


def check_sections(promotion: Promotion) -> None:
    """For when nothing but the template has changed."""
    reconcile(promotion, list(content.missing_sections(input_for(promotion))), only=DoubtKind.MISSING_SECTION)


def open_questions(promotion: Promotion) -> list[Pair]:
    examination, answers = _examine(promotion)
    return [pair for pair in examination.pairs if pair not in answers]


def _check(
    promotion: Promotion,
    has_model: bool | None,
    is_unchanged: bool,
    criticism: Sequence[Finding],
    failure: str,
    stopwatch: artifacts.Stopwatch,
) -> set[UUID]:
    """Returns the other drafts that it has begun or ceased to clash with."""
    keep_indexed(promotion)
    examination, answers = _examine(promotion)
    revision, is_complete = promotion.current, len(answers) == len(examination.pairs)
    revision.citations = {key: [str(pk) for pk in sources] for key, sources in examination.case.citations.items()}
    revision.save(update_fields=["citations"])
    # Or publishing one draft of a batch would put its neighbours out of that batch.
    stays_checked = is_unchanged and promotion.model_check == ModelCheck.DONE
    stays_checked = stays_checked and not promotion.doubts.filter(needs_model=True, resolved_in=None).exists()
    _note_model_check(promotion, has_model, is_complete=is_complete or stays_checked)

    findings = [*examination.findings(answers), *criticism]
    rivals = reconcile(promotion, findings, is_complete=is_complete)
    artifacts.store(promotion, artifacts.Checked([each.reason.kind.value for each in findings], failure), stopwatch)
    return rivals


def _note_model_check(promotion: Promotion, has_model: bool | None, *, is_complete: bool) -> None:
    if has_model is False or entailment.is_off():
        promotion.model_check = ModelCheck.LISTS_ONLY
    elif is_complete and (has_model or promotion.model_check == ModelCheck.DONE or entailment.is_loadable()):
        promotion.model_check = ModelCheck.DONE
    else:
        promotion.model_check = ModelCheck.PENDING
    promotion.save(update_fields=["model_check"])
    if promotion.model_check == ModelCheck.PENDING:
        jobs.start_once(SystemActor(promotion.workspace, "reviews"), JOB_KIND)


def _examine(promotion: Promotion) -> tuple[CheckResult, dict[Pair, Inference]]:
    revision, case = promotion.current, replace(input_for(promotion), cosine=cosine_between())
    citations = find_citations(case.statements, case.sources, claimed=case.citations, cosine=case.cosine)
    # Only collections that both the proposer and the reviewers can read: a doubt must reveal no other.
    readable = Collection.objects.where(promotion.proposer, may=Right.VIEW, even_if_suspended=True)
    collections = list(readable.filter(open_to_readers_of(revision.collection)))
    near = nearest_entries(revision, collections, besides=promotion.entry_id, thorough=True)
    neighbours = [*(each.as_neighbour() for each in near), *rivals_of(promotion, collections)]
    case = replace(case, citations=citations, neighbours=neighbours, retractions=_retractions(promotion, collections))
    examination = CheckResult.of(case)
    # A neighbour may have asked the same of this text, from its own side.
    askers = [promotion.pk, *(each.promotion for each in neighbours if each.promotion)]
    return examination, known_answers(examination.pairs, askers)


def input_for(promotion: Promotion) -> CheckInput:
    revision = promotion.current
    base, sources = promotion.base, promotion.sources.filter(is_struck=False).select_related("memory")
    return CheckInput(
        title=revision.title,
        body=revision.body,
        applies_when=revision.terms.applies_when,
        not_when=revision.not_when,
        triggers=revision.triggers,
        sources=[text_of(source) for source in sources],
        citations={key: [UUID(pk) for pk in sources] for key, sources in revision.citations.items()},
        inherited=frozenset(statement.key for statement in split(base.body)) if base else frozenset(),
        held_to=base.applies_when if base else (),
        template=revision.collection.template,
        aliases=revision.collection.workspace.aliases,
    )


def text_of(source: Source) -> SourceText:
    return SourceText(
        id=source.pk,
        excerpt=source.excerpt,
        quote=source.quote,
        said=source.words_said,
        context=source.context,
        also_learned_in=source.also_learned_in,
        applies_when=source.applies_when,
        not_when=source.not_when,
        is_preference=source.kind == MemoryKind.PREFERENCE,
        is_a_case=source.kind == MemoryKind.CASE,
        temporary=source.temporary,
        independent=source.independent,
        is_flagged=source.memory.flagged_for is not None,
    )


def cosine_between() -> Callable[[str, str], float]:
    embedder = local_embedder()
    if embedder is None:
        return lambda one, other: 0
    vector = cache(lambda text: embedder.embed([text])[0])
    scale = embedder.scales.between_texts
    return lambda one, other: (
        scale(float(vector(one) @ vector(other))) if vector.cache_info().currsize < MAX_EMBEDDED else 0
    )


def _retractions(promotion: Promotion, collections: Sequence[Collection]) -> list[Retracted]:
    known = Q(version__entry__collection__in=collections) | Q(version__entry__promotions=promotion)
    retractions = Retraction.objects.filter(known).select_related("version").distinct().order_by("-created_at")
    return [
        Retracted(entry=each.version.entry_id, body=each.version.body, digest=each.text_digest, reason=each.reason)
        for each in retractions[:MAX_RETRACTIONS]
    ]
