"""The one exception to sign-offs. It is off until an admin turns it on, for a collection marked low-risk."""

import math
import re
from typing import TypedDict, Unpack

from django.utils.translation import gettext as _

from governance import audit
from governance.actors import Actor, SystemActor, team_action
from governance.errors import Invalid
from governance.models import Scope, Workspace
from knowledge.models import Collection, Kind
from knowledge.notices import notify_of_loosening
from memory.remarks import lines_not_in
from reviews.actions.policy import require_browser_if_policy_does
from reviews.actions.publish import publish
from reviews.actions.re_review import open_re_review
from reviews.checks.run import input_for
from reviews.models import (
    AutoPublishing,
    CommentKind,
    Mode,
    ModelCheck,
    Promotion,
    ReReview,
    Source,
    auto_publishing_of,
)
from reviews.quality_score import Score, score
from reviews.readiness import Readiness
from reviews.verbs import Verb

# A procedure, whatever kind it claims to be.
_NUMBERED_STEPS = re.compile(r"(?<![\w.])2(?:[.)] |、)")


class Settings(TypedDict, total=False):
    is_low_risk: bool
    mode: Mode
    threshold: float
    sample_percent: int


@team_action
def set_auto_publishing(*, actor: Actor, collection: Collection, **settings: Unpack[Settings]) -> AutoPublishing:
    actor.require(Scope.ADMIN)
    auto = auto_publishing_of(collection)
    bar = auto.threshold if auto.mode == Mode.ON else math.inf
    for name, value in settings.items():
        setattr(auto, name, value)
    if auto.mode == Mode.ON:
        require_browser_if_policy_does(actor)
        if not auto.is_low_risk:
            raise Invalid(_("Auto-publishing can be on only for a collection marked low-risk."), field="mode")
    auto.save()
    if auto.mode == Mode.ON and auto.threshold < bar:
        notify_of_loosening(actor, collection)
    audit.record(
        actor,
        Verb.AUTO_PUBLISHING_CHANGED,
        collection,
        low_risk=auto.is_low_risk,
        mode=Mode(auto.mode),
        threshold_percent=round(auto.threshold * 100),
        sample_percent=auto.sample_percent,
    )
    return auto


def score_of(readiness: Readiness) -> Score:
    doubts = sum(not doubt.was_edited_away for doubt in readiness.doubts)
    return score(input_for(readiness.promotion), places=readiness.evidence.reproduced_in, doubts=doubts)


def consider_auto_publishing(workspace: Workspace, promotion: Promotion) -> Promotion:
    """Note how a promotion scored as it was submitted, whatever the mode, so that calibration has it to learn from.

    One that the entailment model has yet to check comes here again when it has.
    """
    if promotion.model_check == ModelCheck.PENDING:
        promotion.submitted_score, promotion.was_auto_eligible, promotion.passed_in_shadow = None, False, False
        promotion.save()
        return promotion
    readiness = Readiness(promotion)
    auto = auto_publishing_of(promotion.current.collection)
    promotion.submitted_score = score_of(readiness).total
    promotion.was_auto_eligible = _is_eligible(readiness)
    passes = promotion.was_auto_eligible and promotion.submitted_score >= auto.threshold
    promotion.passed_in_shadow = passes and auto.mode == Mode.SHADOW
    promotion.save()

    if passes and auto.mode == Mode.ON:
        system = SystemActor(workspace, "auto_publishing")
        before = Promotion.objects.filter(current__collection=auto.collection, version__signers=[]).count()
        publish(system, promotion, signoffs=[])
        # Evenly spread, and starting with the very first.
        if promotion.entry and before * auto.sample_percent % 100 < auto.sample_percent:
            open_re_review(actor=system, entry=promotion.entry, why=ReReview.SAMPLE)
    return promotion


def _is_eligible(readiness: Readiness) -> bool:
    """Whether it is clear of all that no score makes up for. A doubt that its proposer explained away counts."""
    promotion = readiness.promotion
    sources = promotion.sources.filter(is_private=False)
    sent_back = promotion.comments.filter(kind=CommentKind.CHANGES_REQUESTED)
    turned_down = Source.objects.turned_down().filter(memory__in=sources.values("memory"))
    return (
        promotion.entry is None
        and promotion.current.trial is None
        and not promotion.current.ask_first
        and promotion.current.kind != Kind.PROCEDURE
        and not _NUMBERED_STEPS.search(promotion.current.body)
        and not any(source.temporary or source.kind == Kind.PROCEDURE for source in sources)
        and all(doubt.was_edited_away for doubt in readiness.doubts)
        and not readiness.bar_to_batch
        # Nobody would read what the person said.
        and not any(lines_not_in(promotion.current.body, source.words_said) for source in sources)
        and not readiness.places_missing
        and not sent_back.exists()
        and not turned_down.exists()
    )
