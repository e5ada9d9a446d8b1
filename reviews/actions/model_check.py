"""A worker puts each revision's open questions to the entailment model, while no writer has to wait."""

from collections.abc import Mapping
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from governance import audit
from governance.actors import SystemActor, team_action
from governance.tenancy import workspace_scope
from inference.entailment import Entailer, Inference, Pair
from inference.entailment.backlogs import Backlog
from reviews.actions.auto_publishing import consider_auto_publishing
from reviews.actions.publish import publish_if_ready
from reviews.checks.model_answers import keep_answers
from reviews.checks.run import JOB_KIND, check, open_questions
from reviews.models import CommentKind, ModelCheck, Promotion, Status
from reviews.verbs import Verb


def unchecked(has_model: bool) -> QuerySet[Promotion]:
    """What the word lists alone have checked gets its turn once there is a model."""
    wanting = ~Q(model_check=ModelCheck.DONE) if has_model else Q(model_check=ModelCheck.PENDING)
    return Promotion.objects.filter(wanting, status__in=[Status.DRAFT, Status.IN_REVIEW]).order_by("created_at")


def check_with_model(actor: SystemActor, pk: UUID, entailer: Entailer | None) -> None:
    with workspace_scope(actor.workspace.pk):
        pairs = open_questions(Promotion.objects.get(pk=pk)) if entailer else []
    answers = dict(zip(pairs, entailer.infer(pairs), strict=True)) if entailer else {}
    _conclude(actor=actor, pk=pk, answers=answers, has_model=entailer is not None)


@team_action
def _conclude(*, actor: SystemActor, pk: UUID, answers: Mapping[Pair, Inference], has_model: bool) -> None:
    """If it was edited meanwhile, it has new questions, and stays in the backlog."""
    if (promotion := unchecked(has_model).filter(pk=pk).first()) is None:
        return
    keep_answers(promotion, answers)
    check(promotion, has_model=has_model)
    if promotion.model_check == ModelCheck.PENDING:
        return
    audit.record(actor, Verb.CHECKED, promotion, revision=promotion.current.number, by_model=has_model)
    as_submitted = promotion.comments.filter(kind=CommentKind.SUBMITTED, revision=promotion.current.number)
    if promotion.status == Status.IN_REVIEW and promotion.submitted_score is None and as_submitted.exists():
        consider_auto_publishing(actor.workspace, promotion)
    publish_if_ready(actor=actor, promotion=promotion)


backlog = Backlog(job_kind=JOB_KIND, label=_("Checking drafts"), waiting=unchecked, work=check_with_model)
