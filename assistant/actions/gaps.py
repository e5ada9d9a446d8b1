from django.utils import timezone
from django.utils.translation import gettext as _

from assistant.actions.runs import MAX_QUESTION
from assistant.models import Gap, Run
from assistant.verbs import Verb
from governance import audit
from governance.actors import Actor, private_and_team_action, team_action
from governance.errors import Conflict
from governance.inputs.text import clean_text
from governance.models import Scope

MAX_COMMENT = 2_000


@private_and_team_action
def record_gap(*, actor: Actor, run: Run, question: str = "") -> Gap:
    """Show reviewers a question, and nothing else of its run. It is private text, so only its owner can."""
    run = Run.objects.visible_to(actor).find(run.pk)
    actor.require_person()
    actor.require(Scope.PROPOSE)
    if recorded := run.gaps.first():
        return recorded
    question = clean_text(question.strip() or run.question, field="question", limit=MAX_QUESTION, required=True)
    gap = Gap.objects.create(member=actor.member, run=run, question=question)
    audit.record(actor, Verb.GAP_RECORDED, gap)
    return gap


@team_action
def close_gap(*, actor: Actor, gap: Gap, comment: str = "") -> Gap:
    """A reviewer closes it, or whoever recorded it does."""
    gap = Gap.objects.visible_to(actor).find(gap.pk)
    if not Gap.are_reviewed_by(actor):
        actor.require(Scope.PROPOSE)
    if gap.closed_at:
        raise Conflict(_("This gap has already been closed."), code="closed")
    gap.comment = clean_text(comment, field="comment", limit=MAX_COMMENT)
    gap.closed_at, gap.closed_by = timezone.now(), actor.member
    gap.save()
    audit.record(actor, Verb.GAP_CLOSED, gap)
    return gap
