"""What a member's going would leave with nobody. The apps above know, and say so here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from django.db.models import Model

from governance.actors import Actor
from governance.models import Member


@dataclass(frozen=True)
class Stranded:
    """Some work, and what a successor would have to be granted “review” on to take it over."""

    target: Model
    collection: str  # Its name. An admin may know that, but not the titles of what is in it.
    may_grant: bool
    entries: int = 0
    reviews: int = 0


# It gets the actor, the member who would go, and their successor if one has been named.
Finder = Callable[[Actor, Member, Member | None], Iterable[Stranded]]

_finders: list[Finder] = []


def finds_stranded(finder: Finder) -> Finder:
    _finders.append(finder)
    return finder


def stranded_by(actor: Actor, member: Member, successor: Member | None = None) -> list[Stranded]:
    return [each for finder in _finders for each in finder(actor, member, successor)]


def by_collection(stranded: Iterable[Stranded]) -> list[tuple[str, int, int]]:
    """Each one's name, with how many entries and reviews."""
    counts: dict[str, tuple[int, int]] = {}
    for each in stranded:
        entries, reviews = counts.get(each.collection, (0, 0))
        counts[each.collection] = entries + each.entries, reviews + each.reviews
    return [(name, *counts[name]) for name in sorted(counts)]
