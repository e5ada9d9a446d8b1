from dataclasses import dataclass

from governance.events import DomainEvent
from reviews.models import Promotion


@dataclass(frozen=True)
class LeftReview(DomainEvent):
    """It was published, closed, or handed back to its proposer."""

    promotion: Promotion


@dataclass(frozen=True)
class Rechecked(DomainEvent):
    """Its doubts may have changed, because another draft did."""

    promotion: Promotion
