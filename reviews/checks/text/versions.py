"""Whether a draft keeps the versions that its source names."""

import re
from collections.abc import Iterator

from language.negation import RULES_OUT
from language.phrases import Text
from language.versions import Side, Version, find_versions
from reviews.checks.text.comparison import Comparison, Draft, Finding

_OTHER_SIDE = {Side.AT: Side.AT, Side.FROM: Side.UP_TO, Side.UP_TO: Side.FROM}
_NUMBER = re.compile(r"\d+(?:\.\d+)*", re.ASCII)


def compare_versions(source: Text, draft: Draft) -> Iterator[Finding]:
    sides: dict[str, set[Side]] = {}
    for part in draft.parts:
        for version in find_versions(part):
            side = _OTHER_SIDE[version.side] if part is draft.excludes else version.side
            # In a negative clause either side may be meant, as it may by a bare number.
            sides.setdefault(version.release, set()).add(Side.AT if _is_negated(part, version) else side)
    # The draft may name the product in a way that only the source shows to be a version: "on 14".
    numbers = {number.removesuffix(".0") for part in draft.parts for number in _NUMBER.findall(part.folded)}
    found = list(find_versions(source))
    keeps_a_boundary = any(sides.get(version.release, {Side.AT}) != {Side.AT} for version in found)

    for version in found:
        drafted = sides.get(version.release)
        if drafted == {_OTHER_SIDE[version.side]} != {Side.AT}:
            fate = Comparison.MIRRORED if _is_negated(source, version) or draft.mentions(RULES_OUT) else Comparison.LOST
        elif drafted or version.release in numbers:
            fate = Comparison.MIRRORED if draft.excludes.folded else Comparison.KEPT
        elif keeps_a_boundary and version.side is Side.AT:
            fate = Comparison.MIRRORED
        else:
            series = version.number.rpartition(".")[0].removesuffix(".0")
            fate = Comparison.KEPT if version.side is Side.AT and Side.AT in sides.get(series, ()) else Comparison.LOST
        yield Finding(version.start, version.end, fate)


def _is_negated(text: Text, version: Version) -> bool:
    return bool(RULES_OUT.search(text.before(version.start) + text.after(version.end)))
