"""What erasing memories would take from other things, so that their owner is told first."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from governance.actors import Actor
from memory.erasure.quote_search import Search


class Loss(NamedTuple):
    title: str
    path: str
    words: Sequence[str]
    outcome: str


Foresight = Callable[[Actor, Search], Iterable[Loss]]

_foresights: list[Foresight] = []


def finds_losses(foresight: Foresight) -> Foresight:
    """For the apps above this one."""
    _foresights.append(foresight)
    return foresight


def losses_from(actor: Actor, searches: Iterable[Search]) -> list[Loss]:
    return [loss for search in searches for foresight in _foresights for loss in foresight(actor, search)]
