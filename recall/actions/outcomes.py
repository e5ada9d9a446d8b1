"""Reports on what was served. They inform people; nothing is published or retracted by them."""

from collections.abc import Mapping, Sequence
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from governance import audit, conditions
from governance.actors import Actor, private_and_team_action, team_action
from governance.errors import Conflict, Forbidden, Invalid, NotFound
from governance.events import announce
from governance.inputs.text import clean_lines, clean_text
from governance.models import Scope
from governance.whereabouts import locate
from knowledge.actions.entries import entry_to_review
from knowledge.models import Entry
from memory.lessons import MAX_EVIDENCE, place_of
from memory.models import Memory
from recall.events import FailureReported
from recall.models import Outcome, OutcomeStatus, Receipt, Result
from recall.verbs import Verb

MAX_COMMENT = 5000
MAX_CORRECTION = 20_000


@private_and_team_action
def report_outcome(
    *,
    actor: Actor,
    receipt: Receipt,
    item: UUID,
    result: Result | None = None,
    context: Mapping[str, str] | None = None,
    comment: str = "",
    correction: str = "",
    evidence: Sequence[str] = (),
) -> Outcome:
    """Say how an item on a receipt turned out. A later report from the same place replaces the earlier one."""
    receipt = Receipt.objects.visible_to(actor).find(receipt.pk)
    actor.require(Scope.RECALL)
    correction = clean_text(correction, field="correction", limit=MAX_CORRECTION)
    if result in (None, Result.CORRECTION) and not correction:
        raise Invalid(_("Give a result (helped, failed or outdated), or suggest a correction."), field="result")
    # A receipt's context is private, and reviewers read a report. So only the place carries over unasked.
    context = _place_in(receipt.context) if context is None else locate(context, actor.workspace).context
    about = {**_subject(actor, receipt, item), "member": actor.member, "agent": actor.agent}
    place = place_of(context, actor.workspace)

    outcome = Outcome.objects.filter(**about, place=place).first() or Outcome(**about, place=place)
    said = (
        result or outcome.result or Result.CORRECTION,
        correction,
        clean_text(comment, field="comment", limit=MAX_COMMENT),
    )
    if said[:2] != (outcome.result, outcome.correction):
        # Saying the same thing again does not undo a reviewer's decision. Saying something new does.
        outcome.status, outcome.decided_by, outcome.decision = OutcomeStatus.OPEN, None, ""
        outcome.confirmed_by = actor.member if actor.is_person else None
    outcome.result, outcome.correction, outcome.comment = said
    outcome.receipt_id, outcome.context, outcome.created_at = receipt.pk, context, timezone.now()
    outcome.evidence = clean_lines(evidence, field="evidence", limit=MAX_EVIDENCE)
    outcome.save()
    audit.record(actor, Verb.REPORTED, outcome, result=Result(outcome.result))
    _announce_failure(actor, outcome)
    return outcome


@team_action
def confirm_outcome(*, actor: Actor, outcome: Outcome) -> Outcome:
    """A person stands behind an agent's report: its owner, or a reviewer of the entry. Only then is it proof."""
    outcome = Outcome.objects.visible_to(actor).find(outcome.pk)
    actor.require(Scope.REVIEW)
    if outcome.confirmed_by is None:
        outcome.confirmed_by = actor.member
        outcome.save()
        audit.record(actor, Verb.CONFIRMED, outcome)
    return outcome


@team_action
def decide_outcome(
    *, actor: Actor, outcome: Outcome, status: OutcomeStatus, comment: str = "", promotion_id: UUID | None = None
) -> Outcome:
    """Dismiss a report or reopen it. To accept one, see `reviews`, which opens the promotion first."""
    outcome, _entry = in_the_pool(actor, outcome)
    if (outcome.status == OutcomeStatus.OPEN) == (status == OutcomeStatus.OPEN):
        raise Conflict(
            _("This report is already %(status)s.") % {"status": outcome.get_status_display()}, code="wrong_status"
        )
    outcome.status, outcome.promotion_id = status, promotion_id
    outcome.decided_by = None if status == OutcomeStatus.OPEN else actor.member
    outcome.decision = clean_text(comment, field="comment", limit=MAX_COMMENT)
    outcome.save()
    audit.record(actor, Verb.DECIDED, outcome, status=status, promotion=promotion_id)
    _announce_failure(actor, outcome)
    return outcome


def in_the_pool(actor: Actor, outcome: Outcome) -> tuple[Outcome, Entry]:
    """The report as it is now and its entry, if the actor is one of that entry's reviewers."""
    outcome = Outcome.objects.visible_to(actor).find(outcome.pk)
    if outcome.version is None:
        raise Forbidden(_("A report on a private memory is not for reviewers to decide."))
    return outcome, entry_to_review(actor, outcome.version.entry)


def _place_in(context: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key in ("env", "instance") if (value := conditions.value_of(key, context, {}))}


def _subject(actor: Actor, receipt: Receipt, item: UUID) -> dict[str, object]:
    served = next((each for each in receipt.deliveries.select_related("version") if each.item_id == item), None)
    if served is None:
        raise NotFound(_("That item is not on this receipt."), field="item")
    if served.version:
        Entry.objects.visible_to(actor).find(item)
        return {"version": served.version, "memory": None}
    if served.article_id:
        raise Invalid(_("The built-in help takes no reports."), field="item")
    return {"version": None, "memory": Memory.objects.visible_to(actor).find(item)}


def _announce_failure(actor: Actor, outcome: Outcome) -> None:
    if outcome.version and outcome.status == OutcomeStatus.OPEN and outcome.result in (Result.FAILED, Result.OUTDATED):
        announce(FailureReported(actor, outcome.version))
