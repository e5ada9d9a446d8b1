"""Doubts about a draft's triggers."""

from collections.abc import Iterator

from reviews.checks.findings import Finding
from reviews.checks.inputs import CheckInput
from reviews.triggers.breadth import why_too_broad
from reviews.triggers.cleaning import parsed


def broad_triggers(case: CheckInput) -> Iterator[Finding]:
    return filter(None, map(why_too_broad, parsed(case.triggers)))
