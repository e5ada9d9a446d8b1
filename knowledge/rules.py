"""A collection's review rule, as data. `reviews.tally` decides whether one is met."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self
from uuid import UUID

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

MAX_SIGNOFFS = 10
MAX_PLACES = 20


class Preset(TextChoices):
    SINGLE = "single", _("One reviewer")
    SECONDED = "seconded", _("Two people; one may be the proposer")
    INDEPENDENT = "independent", _("Two reviewers, neither of them a contributor")


@dataclass(frozen=True)
class Rule:
    signoffs: int
    contributors_count: bool = True  # The proposer, the editors and the owners of the sources.
    team: UUID | None = None  # One signer must come from it.
    places: int = 0  # In how many places the lesson must have been reproduced.

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        return cls(**{**data, "team": data["team"] and UUID(data["team"])})

    def as_data(self) -> dict[str, Any]:
        return asdict(self) | {"team": self.team and str(self.team)}

    def is_looser_than(self, other: Self) -> bool:
        """Whether it asks for less in any one respect, even if it asks for more in another."""
        return (
            self.signoffs < other.signoffs
            or self.places < other.places
            or self.contributors_count > other.contributors_count
            or other.team not in (None, self.team)
        )

    @property
    def needs_a_second_person(self) -> bool:
        return self.signoffs > 1 or not self.contributors_count

    @property
    def preset(self) -> Preset | None:
        return next((preset for preset, rule in PRESETS.items() if rule == self), None)


PRESETS = {
    Preset.SINGLE: Rule(signoffs=1),
    Preset.SECONDED: Rule(signoffs=2),
    Preset.INDEPENDENT: Rule(signoffs=2, contributors_count=False),
}
DEFAULT_RULE = PRESETS[Preset.SECONDED]
