"""Three-way merges: of what someone was shown, what they made of it, and what a colleague made of it meanwhile."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import product, takewhile
from typing import Any, Generic, NamedTuple, TypeVar

T = TypeVar("T")

_LINES = re.compile(r"\n+.*")  # Each with the gap above it.
# Nothing finer: two changes to one clause can add up to something that neither writer meant.
_CLAUSES = re.compile(r"\s+|.+?(?:[.!?;,](?=\s)|[。！？；，][”’」』）]?|(?=\n)|$)")
_WORDS = re.compile(r"[A-Za-z0-9_]+|\w")
# Comparing is quadratic, so a longer stretch counts as one change, and a larger block is paired by position.
_MOST_COMPARED, _MOST_PAIRS = 3000, 400
_ALIKE = 0.75


class Merged(NamedTuple, Generic[T]):
    """Each has all the changes that go together. They differ only where the two sides clash."""

    mine: T
    theirs: T

    @property
    def is_clash(self) -> bool:
        return self.mine != self.theirs

    def map(self, function: Callable[[T], Any]) -> "Merged[Any]":
        return Merged(function(self.mine), function(self.theirs))


Merge = Callable[[Any, Any, Any], Merged[Any]]
Key = Callable[[Any], Hashable]


def agreed(value: T) -> Merged[T]:
    return Merged(value, value)


def side_by_side(parts: Sequence[Merged[T]]) -> Merged[list[T]]:
    return Merged([part.mine for part in parts], [part.theirs for part in parts])


def _itself(item: Any) -> Any:
    return item


def merge_value(shown: T, mine: T, theirs: T) -> Merged[T]:
    return agreed(theirs) if mine == shown else agreed(mine) if theirs == shown else Merged(mine, theirs)


def merge_set(shown: Sequence[T], mine: Sequence[T], theirs: Sequence[T], key: Key = _itself) -> Merged[list[T]]:
    """Items come and go by themselves. Two with one key, such as `env=test` and `env=prod`, are the same item."""
    old, new, other = ({key(item): item for item in side} for side in (shown, mine, theirs))
    return _merge_slots(old, new, other, merge_value)


def merge_list(
    shown: Sequence[T], mine: Sequence[T], theirs: Sequence[T], merge_item: Merge = merge_value, key: Key = _itself
) -> Merged[list[T]]:
    """For items that people reword: a new one in the place of one that has gone is that one, changed."""

    def slots(side: Sequence[T]) -> dict[Hashable, T]:
        origins = dict(_rewordings(list(map(key, shown)), list(map(key, side))))
        return {origins.get(key(item), key(item)): item for item in side}

    return _merge_slots(slots(shown), slots(mine), slots(theirs), merge_item)


def merge_text(shown: str, mine: str, theirs: str) -> Merged[str]:
    """By line, and where both changed a line, by clause."""
    merged = _merge_units(*_with_same_gaps(shown, mine, theirs), unit=_LINES)
    was, in_mine, in_theirs = (set(text.strip().split("\n")) for text in (shown, mine, theirs))

    def without(text: str, cut: set[str]) -> str:
        return "".join(line for line in _LINES.findall(text) if line.lstrip("\n") not in cut).strip()

    # A line that was moved looks new where it lands, and would outlive the other side's cutting it.
    return Merged(without(merged.mine, was & in_theirs - in_mine), without(merged.theirs, was & in_mine - in_theirs))


def _merge_slots(
    shown: dict[Hashable, T], mine: dict[Hashable, T], theirs: dict[Hashable, T], merge_item: Merge
) -> Merged[list[T]]:
    def merged(slot: Hashable) -> Merged[T | None]:
        whole = merge_value(*(items := [side.get(slot) for side in (shown, mine, theirs)]))
        return merge_item(*items) if whole.is_clash and None not in items else whole

    is_reordered = [slot for slot in mine if slot in shown] != [slot for slot in shown if slot in mine]
    order = _interleaved(list(mine), list(theirs)) if is_reordered else _interleaved(list(theirs), list(mine))
    both = side_by_side([merged(slot) for slot in order])
    return both.map(lambda items: [item for item in dict.fromkeys(items) if item is not None])


def _interleaved(first: list[T], second: list[T]) -> list[T]:
    """The first in its order, and each of the second's own items before the shared one that it came before."""
    shared, waiting = set(first), list[T]()
    before: dict[T, list[T]] = {}
    for item in second:
        if item in shared:
            before[item], waiting = waiting, []
        else:
            waiting.append(item)
    return [each for item in first for each in (*before.get(item, ()), item)] + waiting


def _rewordings(shown: Sequence[T], side: Sequence[T]) -> Iterator[tuple[T, T]]:
    """Each new item that stands where an old one stood, with that one."""
    kept = set(shown) & set(side)
    for change in _changes(shown, side):
        gone = [item for item in shown[change.start : change.end] if item not in kept]
        come = [item for item in change.new if item not in kept]
        if len(gone) * len(come) > _MOST_PAIRS:
            yield from zip(come, gone, strict=False)
            continue
        for new, old in sorted(product(come, gone), key=lambda pair: -_likeness(*map(str, pair))):
            if new in come and old in gone:
                come.remove(new)
                gone.remove(old)
                yield new, old


class _Change(NamedTuple):
    start: int
    end: int
    new: Sequence[Any]
    is_mine: bool = False

    @property
    def only_adds(self) -> bool:
        return self.start == self.end


def _changes(old: Sequence[Any], new: Sequence[Any], *, is_mine: bool = False) -> list[_Change]:
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if max(len(old), len(new)) > _MOST_COMPARED:
        return [_Change(head, head + len(old), new, is_mine)]
    opcodes = SequenceMatcher(None, old, new).get_opcodes()
    return [_Change(head + a, head + b, new[c:d], is_mine) for tag, a, b, c, d in opcodes if tag != "equal"]


def _shared_start(one: Sequence[Any], other: Sequence[Any]) -> int:
    return sum(1 for _pair in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def _with_same_gaps(shown: str, mine: str, theirs: str) -> tuple[str, str, str]:
    """Cutting or adding a line changes the gap above its neighbour, and that is no change to the neighbour."""
    old, *sides = (_LINES.findall(f"\n\n{text.strip()}") for text in (shown, mine, theirs))
    places = [dict(_unchanged(*([line.lstrip("\n") for line in lines] for lines in (old, side)))) for side in sides]
    for at, line in enumerate(old):
        twins = [(side, place[at]) for side, place in zip(sides, places, strict=True) if at in place]
        old[at] = next((side[there] for side, there in twins if side[there] != line), line)
        for side, there in twins:
            side[there] = old[at]
    return "".join(old), "".join(sides[0]), "".join(sides[1])


def _unchanged(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Where each line that is in both stands in each."""
    start = shift = 0
    for change in [*_changes(old, new), _Change(len(old), len(old), ())]:
        yield from ((at, at + shift) for at in range(start, change.start))
        start, shift = change.end, shift + len(change.new) - (change.end - change.start)


def _merge_units(shown: str, mine: str, theirs: str, *, unit: re.Pattern[str]) -> Merged[str]:
    old = unit.findall(shown)
    changes = [*_changes(old, unit.findall(mine), is_mine=True), *_changes(old, unit.findall(theirs))]
    groups: list[list[_Change]] = []
    for change in sorted(changes, key=lambda each: (each.start, each.end, each.is_mine)):
        if groups and any(_collide(each, change, old, unit) for each in groups[-1]):
            groups[-1].append(change)
        else:
            groups.append([change])

    pieces, done = [], 0
    for group in groups:
        start, end = group[0].start, max(each.end for each in group)
        mine, theirs = (_applied(old, start, end, [c for c in group if c.is_mine is side]) for side in (True, False))
        pieces += [agreed("".join(old[done:start])), _merge_stretch("".join(old[start:end]), mine, theirs, unit=unit)]
        done = end
    return side_by_side([*pieces, agreed("".join(old[done:]))]).map("".join)


def _collide(first: _Change, second: _Change, old: Sequence[str], unit: re.Pattern[str]) -> bool:
    """Changes that only touch go together, unless one adds words that the other has too, or that lose their place."""
    if second.start != first.end:
        return second.start < first.end
    if first.is_mine == second.is_mine or not (first.only_adds or second.only_adds):
        return False
    other = second if first.only_adds else first
    touched = "".join([*old[other.start : other.end], *first.new, *second.new])
    is_uprooted = unit is _CLAUSES and (not other.new or "\n" in touched)
    return is_uprooted or _repeats(first.new, second.new)


def _repeats(one: Sequence[str], other: Sequence[str]) -> bool:
    one, other = ([unit.strip() for unit in side if _WORDS.search(unit)] for side in (one, other))
    if not set(one).isdisjoint(other):
        return True
    return len(one) * len(other) > _MOST_PAIRS or any(
        a.rstrip(".。") in b or b.rstrip(".。") in a or _likeness(a, b) >= _ALIKE for a, b in product(one, other)
    )


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, _WORDS.findall(one), _WORDS.findall(other)).quick_ratio()


def _applied(old: Sequence[str], start: int, end: int, changes: Sequence[_Change]) -> str:
    units: list[str] = []
    for change in changes:
        units += [*old[start : change.start], *change.new]
        start = change.end
    return "".join([*units, *old[start:end]])


def _merge_stretch(shown: str, mine: str, theirs: str, *, unit: re.Pattern[str]) -> Merged[str]:
    whole = merge_value(shown, mine, theirs)
    if not whole.is_clash:
        return whole
    was, in_mine, in_theirs = ({each.strip() for each in unit.findall(text)} - {""} for text in (shown, mine, theirs))
    for text, has, other in ((mine, in_mine, in_theirs), (theirs, in_theirs, in_mine)):
        if was < other and other - was <= has:  # The other side only added, and this one added the same.
            return agreed(text)
    return _merge_units(shown, mine, theirs, unit=_CLAUSES) if unit is _LINES and shown and mine and theirs else whole
