"""A promotion's quality score. It measures support and form; it cannot tell whether a lesson is true."""

from dataclasses import dataclass
from statistics import fmean

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from reviews.checks.content import is_filled
from reviews.checks.inputs import CheckInput

PLENTY = 3


class PartName(TextChoices):
    SUPPORT = "support", _("Statements with a source")
    INDEPENDENCE = "independence", _("Independent sightings")
    PLACES = "places", _("Places")
    DOUBTS = "doubts", _("Freedom from doubts")
    SECTIONS = "sections", _("Sections filled")


WEIGHTS = {
    PartName.SUPPORT: 0.25,
    PartName.INDEPENDENCE: 0.35,
    PartName.PLACES: 0.15,
    PartName.DOUBTS: 0.15,
    PartName.SECTIONS: 0.10,
}


@dataclass(frozen=True)
class Part:
    name: PartName
    value: float
    weight: float


@dataclass(frozen=True)
class Score:
    parts: list[Part]

    @property
    def total(self) -> float:
        return round(sum(part.value * part.weight for part in self.parts), 2)


def score(case: CheckInput, *, places: int, doubts: int) -> Score:
    """`doubts` counts those that no edit has removed: explaining one away does not raise the score."""
    values = {
        PartName.SUPPORT: 1 - len(case.uncited) / len(case.statements) if case.statements else 0,
        PartName.INDEPENDENCE: fmean([min(source.independent / PLENTY, 1) for source in case.sources_in_use] or [0]),
        PartName.PLACES: min(places / PLENTY, 1),
        PartName.DOUBTS: 1 / (1 + doubts),
        PartName.SECTIONS: fmean([is_filled(case, section) for section in case.template] or [1]),
    }
    return Score([Part(name, round(value, 2), WEIGHTS[name]) for name, value in values.items()])
