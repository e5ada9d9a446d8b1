"""Promotions, what is said and decided about them, and review policy."""

from reviews.models.decisions import Comment, CommentKind, Doubt, Reproduction, SignOff, Visit, Waiver
from reviews.models.policy import AutoPublishing, ConflictScan, Dismissal, Mode, ReviewPolicy, auto_publishing_of
from reviews.models.promotions import (
    OPEN,
    ROUTINE,
    Answer,
    Artifact,
    ModelCheck,
    Promotion,
    ReReview,
    Revision,
    Source,
    Stage,
    Status,
)
