"""Finding erased words where nothing points to them: in whatever else their owner wrote or said.

An erasure reads only the newest page of each such place, so its cost does not grow with all that the owner has. If
there are older pages, the words wait in an `Erasure` while a job reads on, once for all that were erased meanwhile.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import cached_property
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from governance.actors import AnyActor
from governance.db import locks
from governance.encryption import decrypt, encrypt
from governance.tenancy import ensure_scope
from memory.erasure.redaction import Eraser
from memory.erasure.tombstones import tombstones_for
from memory.models import Erasure

PAGE = 500

Page = list[Any]
Step = Callable[[], None]


@dataclass(frozen=True)
class Erased:
    """What is known of a memory, for as long as its words are being looked for."""

    id: str
    texts: list[str]  # Every one that it has had.
    quotes: list[str]  # The same words may be another memory's quote too.
    created_at: str
    session_ids: list[str]  # Of those in which it was learned.
    session_names: list[str]

    @cached_property
    def eraser(self) -> Eraser:
        return Eraser(self.texts, whole=self.quotes)


@dataclass(frozen=True)
class Search:
    actor: AnyActor
    owner: UUID
    partition: str
    agent: UUID | None  # The one that erased them, which reaches no memory that it cannot read.
    erased: Sequence[Erased]

    @cached_property
    def eraser(self) -> Eraser:
        return _eraser_for(self.erased)

    @cached_property
    def lesson(self) -> Eraser:
        """Without the quotes."""
        return Eraser(text for each in self.erased for text in each.texts)

    @cached_property
    def verbatim(self) -> Eraser:
        """Not sentence by sentence."""
        return Eraser(whole=self.eraser.wordings)

    @cached_property
    def digests(self) -> set[str]:
        """Those of their tombstones."""
        texts, workspace = self.lesson.wordings, self.actor.workspace
        return {each["text_digest"] for each in tombstones_for(texts, self.eraser.wordings, workspace, self.partition)}

    @cached_property
    def learned_in(self) -> dict[str, Eraser]:
        """By each session's id."""
        texts: dict[str, list[str]] = defaultdict(list)
        for each in self.erased:
            for session in each.session_ids:
                texts[session] += each.texts
        return {session: Eraser(learned) for session, learned in texts.items()}

    def known_by(self, moment: datetime) -> Eraser:
        """What was written before a memory existed is not its copy."""
        return _eraser_for([each for each in self.erased if datetime.fromisoformat(each.created_at) <= moment])

    def save(self) -> Erasure:
        words = encrypt(json.dumps(list(map(asdict, self.erased))))
        return Erasure.objects.create(owner_id=self.owner, partition=self.partition, agent_id=self.agent, words=words)


# What is slow, it may return as steps, each for a transaction of its own.
Clean = Callable[[Search, Page], Sequence[Step] | None]


@dataclass(frozen=True)
class _Place:
    pages: Callable[[Search], Iterator[Page]]
    clean: Clean


_places: list[_Place] = []


def erases_quotes(pages: Callable[[Search], Iterator[Page]], *, is_shared: bool = False) -> Callable[[Clean], Clean]:
    """Register what takes the words out of a page of rows. In shared rows it takes the team's lock, if need be."""

    def register(clean: Clean) -> Clean:
        # Those go first, or a retraction could wait for a memory's row while this waits for the retraction.
        _places.insert(0 if is_shared else len(_places), _Place(pages, clean))
        return clean

    return register


def may_be_typed_in(rows: QuerySet[Any], by: str, *fields: str, even_earlier: bool = False) -> None:
    """Register fields of the team's data. `by` is the field that says which member typed them."""

    @erases_quotes(lambda search: newest_first(rows.filter(**{by: search.owner})), is_shared=True)
    def cut(search: Search, page: Page) -> None:
        for pk, at in search.eraser.quoting(rows.filter(pk__in=page), *fields).values_list("pk", "created_at"):
            locks.lock_team()
            (search.eraser if even_earlier else search.known_by(at)).blank_quotes(rows.filter(pk=pk), *fields)


def newest_first(rows: QuerySet[Any], *, by: str = "created_at", size: int = 0) -> Iterator[Page]:
    """Their ids. Each page is one query, so the next may be asked for in another transaction."""
    rest = ordered = rows.order_by(f"-{by}", "-pk")
    while page := list(rest.values_list("pk", by)[: size or PAGE]):
        yield [pk for pk, _at in page]
        if len(page) < (size or PAGE):
            return
        pk, at = page[-1]
        rest = ordered.filter(**{f"{by}__lte": at}).exclude(Q(**{by: at}), pk__gte=pk)


def search_newest(actor: AnyActor, erasures: Sequence[Erasure]) -> bool:
    """Returns whether that was all, and the words have been forgotten."""
    is_all = True
    for search in _searches(actor, erasures):
        for place in _places:
            pages = place.pages(search)
            _clean_next(search, place, pages)
            with ensure_scope(actor.workspace.pk):
                is_all = is_all and next(pages, None) is None
    if is_all:
        _forget(actor, erasures)
    return is_all


def search_all(actor: AnyActor, erasures: Sequence[Erasure]) -> Iterator[float]:
    """A page to a transaction. It yields the share that is done.

    Shared rows go last here, since a private row can be copied into one until it has been reached.
    """
    steps = [(search, place) for search in _searches(actor, erasures) for place in reversed(_places)]
    for done, (search, place) in enumerate(steps, start=1):
        pages = place.pages(search)
        while _clean_next(search, place, pages):
            pass
        yield done / len(steps)
    _forget(actor, erasures)


def _forget(actor: AnyActor, erasures: Sequence[Erasure]) -> None:
    with ensure_scope(actor.workspace.pk):
        Erasure.objects.filter(pk__in=[each.pk for each in erasures]).delete()


def _clean_next(search: Search, place: _Place, pages: Iterator[Page]) -> bool:
    with ensure_scope(search.actor.workspace.pk):
        locks.lock_private(search.owner)
        steps = place.clean(search, page) if (page := next(pages, None)) else None
    for step in steps or ():
        with ensure_scope(search.actor.workspace.pk):
            locks.lock_private(search.owner)
            step()
    return page is not None


def _searches(actor: AnyActor, erasures: Iterable[Erasure]) -> list[Search]:
    alike: dict[tuple[UUID, str, UUID | None], list[Erased]] = defaultdict(list)
    for erasure in erasures:
        words = decrypt(erasure.words, remedy=_("Until then, older quotes of an erased memory are not removed."))
        alike[erasure.owner_id, erasure.partition, erasure.agent_id] += [Erased(**each) for each in json.loads(words)]
    return [Search(actor, *whose, erased) for whose, erased in alike.items()]


def _eraser_for(erased: Sequence[Erased]) -> Eraser:
    return Eraser(
        (text for each in erased for text in each.texts), whole=(quote for each in erased for quote in each.quotes)
    )
