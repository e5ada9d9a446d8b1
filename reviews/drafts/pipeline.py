"""The stages that a worker runs: draft, then check.

A stage reads in one transaction, thinks outside any (a model may take a minute), and stores its artifact in
another. So a worker that dies loses one stage at most, and its successor starts at the first that has no artifact.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from django.conf import settings
from django.utils.translation import gettext_lazy

from governance import audit, jobs
from governance.actors import SystemActor, team_action
from governance.models import Job
from governance.tenancy import workspace_scope
from inference.entailment import infer_if_ready
from inference.language_model import ModelError
from reviews.checks.findings import Finding
from reviews.checks.inputs import CheckInput
from reviews.checks.model_answers import keep_answers
from reviews.checks.run import check, input_for, open_questions
from reviews.drafts import artifacts, rule_based, with_model
from reviews.drafts.artifacts import Drafted, Stopwatch
from reviews.models import Promotion, Stage, Status
from reviews.statements import split
from reviews.verbs import Verb

JOB_KIND = "draft"


@dataclass(frozen=True)
class _Progress:
    promotion: Promotion
    case: CheckInput
    drafted: dict[str, Any] | None


@jobs.job_kind(JOB_KIND, gettext_lazy("Drafting"), private=True)
def run_stages(job: Job) -> dict[str, Any]:
    actor = SystemActor(job.workspace, "drafting")
    promotion_id = job.arguments["promotion"]
    change_status = partial(_change_status, actor=actor, promotion_id=promotion_id)
    if job.error or job.tries > 1:  # A try that lost its database may not have stored its error.
        change_status(before=Status.FAILED, after=Status.DRAFTING, verb=Verb.RETRIED)
    try:
        while progress := _progress(actor, promotion_id):
            if progress.drafted is None:
                _draft(actor, progress)
            else:
                _check(actor, progress, by_model=bool(progress.drafted["model"]))
            jobs.report_progress(job, 1, 2)
    except Exception:
        change_status(before=Status.DRAFTING, after=Status.FAILED, verb=Verb.DRAFTING_FAILED)
        raise
    return {"promotion": promotion_id}


def _progress(actor: SystemActor, promotion_id: str) -> _Progress | None:
    with workspace_scope(actor.workspace.pk):
        promotion = Promotion.objects.filter(pk=promotion_id, status=Status.DRAFTING).first()
        if promotion is None:
            return None
        drafted = promotion.artifacts.filter(stage=Stage.DRAFT).values_list("data", flat=True).first()
        case = input_for(promotion)
        # A change adds to its entry's text, which has its headings already.
        return _Progress(promotion, replace(case, template=()) if case.body and drafted is None else case, drafted)


def _draft(actor: SystemActor, progress: _Progress) -> None:
    stopwatch, case = Stopwatch(), progress.case
    drafted = rule_based.compose(case.sources, case.template, case)
    if model := settings.SECONDED_LANGUAGE_MODEL:
        try:
            drafted = with_model.compose(model, case.sources, case.template, case)
        except ModelError as error:
            drafted = replace(drafted, model_failure=error.failure.value)
    _store_draft(actor=actor, progress=progress, drafted=drafted, stopwatch=stopwatch)


@team_action
def _store_draft(*, actor: SystemActor, progress: _Progress, drafted: Drafted, stopwatch: Stopwatch) -> None:
    if promotion := _if_unchanged(progress):
        revision = promotion.current
        revision.title = revision.title or drafted.title
        added = rule_based.as_markdown(drafted.statements, progress.case.template)
        revision.body = f"{revision.body}\n\n{added}".strip()
        for statement in drafted.statements:
            for listed in split(rule_based.as_item(statement)):
                revision.citations.setdefault(listed.key, []).extend(statement.sources)
        revision.save()
        artifacts.store(promotion, drafted, stopwatch)


def _check(actor: SystemActor, progress: _Progress, *, by_model: bool) -> None:
    stopwatch, criticism, failure = Stopwatch(), [], ""
    if by_model and (model := settings.SECONDED_LANGUAGE_MODEL):
        try:
            criticism = with_model.criticise(model, progress.case)
        except ModelError as error:
            failure = error.failure.value
    with workspace_scope(actor.workspace.pk):
        pairs = open_questions(progress.promotion)
    answers = infer_if_ready(pairs)
    with workspace_scope(actor.workspace.pk):
        keep_answers(progress.promotion, answers)
    _store_check(actor=actor, progress=progress, criticism=criticism, failure=failure, stopwatch=stopwatch)


@team_action
def _store_check(
    *, actor: SystemActor, progress: _Progress, criticism: list[Finding], failure: str, stopwatch: Stopwatch
) -> None:
    if promotion := _if_unchanged(progress):
        check(promotion, criticism=criticism, critic_failure=failure, stopwatch=stopwatch)
        promotion.status = Status.DRAFT
        promotion.save()
        audit.record(actor, Verb.DRAFTED, promotion)


@team_action
def _change_status(*, actor: SystemActor, promotion_id: str, before: Status, after: Status, verb: Verb) -> None:
    if promotion := Promotion.objects.filter(pk=promotion_id, status=before).first():
        promotion.status = after
        promotion.save()
        audit.record(actor, verb, promotion)


def _if_unchanged(progress: _Progress) -> Promotion | None:
    """None if a source was erased while the stage was thinking: what it made may quote it, so it starts again."""
    promotion = Promotion.objects.get(pk=progress.promotion.pk)
    same_sources = promotion.sources.count() == len(progress.case.sources)
    return promotion if promotion.status == Status.DRAFTING and same_sources else None
