"""Knowing an erased memory's words again, for the apps that may hold a copy of them."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from ahocorasick_rs import AhoCorasick, MatchKind
from django.db.models import QuerySet

from language.folding import letters, origins_of_letters
from language.sentences import sentences
from language.terms import query_terms
from memory.said import ERASED

# In UTF-8 bytes, so four Chinese characters. Anything shorter, like "ok", is in everything that its owner ever typed.
DISTINCTIVE = 12
# These count letters and digits only. A short sentence is a quote only beside another of the same text.
FEWEST_LETTERS, DISTINCTIVE_SENTENCE = 6, 20
SHARED_TERMS = 0.6


@dataclass
class _Piece:
    """A wording or a part of one. It is known by its letters, whatever lies between them."""

    letters: str
    is_enough: bool = False
    wordings: set[int] = field(default_factory=set)
    marks: set[str] = field(default_factory=set)  # The punctuation around it, which goes with it.


class Eraser:
    """It finds `texts` whole or sentence by sentence, and the others only `whole`."""

    def __init__(self, texts: Iterable[str] = (), *, whole: Iterable[str] = ()) -> None:
        self._texts = frozenset(filter(None, texts))
        self.wordings = self._texts.union(filter(None, whole))

    def with_copies(self, more: Iterable[str]) -> Self:
        return type(self)(self._texts, whole=self.wordings.union(more))

    def quotes(self, value: object) -> bool:
        """In a text, or anywhere in a list or a mapping."""
        return any(self._spans(text) for text in _texts_in(value))

    def is_all_of(self, text: str) -> bool:
        return self.quotes(text) and not letters(self.cut_from(text).replace(ERASED, ""))

    def opens_with(self, title: str) -> bool:
        return any(" ".join(each.split()).startswith(title.rstrip("…")) for each in self._telling)

    def repeats(self, text: str) -> bool:
        """Quotes it, or rewords it closely."""
        ours = frozenset(query_terms(text))
        return self.quotes(text) or any(
            len(ours & theirs) >= max(SHARED_TERMS * min(len(ours), len(theirs)), min(len(ours), 3), 1)
            for theirs in self._terms
        )

    def cut_from(self, value: Any, *, unless_in: str = "") -> Any:
        """The same text, list or mapping, without the quotes. Words that `unless_in` has too are left."""
        match value:
            case list():
                return [self.cut_from(each, unless_in=unless_in) for each in value]
            case dict():
                return dict(self.cut_from([key, each], unless_in=unless_in) for key, each in value.items())
            case str():
                kept, at = [], 0
                for start, end in self._spans(value, unless_in):
                    kept += [value[at:start], ERASED] if start >= at else []
                    at = max(at, end)
                return "".join([*kept, value[at:]])
        return value

    def quoting(self, rows: QuerySet[Any], *fields: str) -> QuerySet[Any]:
        """It reads each of the rows, so give it few."""
        return rows.filter(pk__in=[pk for pk, *values in rows.values_list("pk", *fields) if self.quotes(values)])

    def blank_quotes(self, rows: QuerySet[Any], *fields: str) -> None:
        for pk, *values in self.quoting(rows, *fields).values_list("pk", *fields):
            rows.filter(pk=pk).update(**dict(zip(fields, self.cut_from(values), strict=True)))

    def blank_repeats(self, rows: QuerySet[Any], *fields: str) -> None:
        for row in rows:
            if hits := {name: ERASED for name in fields if self.repeats(getattr(row, name))}:
                rows.filter(pk=row.pk).update(**hits)

    def _spans(self, text: str, unless_in: str = "") -> list[tuple[int, int]]:
        matches = self._finder.find_matches_as_indexes(letters(text)) if text and self._pieces else []
        spans = [found.span() for found in self._signs.finditer(text) if found[0] not in unless_in]
        if matches:
            company = Counter(
                wording for at in {match[0] for match in matches} for wording in self._pieces[at].wordings
            )
            spared = letters(unless_in)
            quoted = {
                at
                for at in {match[0] for match in matches}
                if (piece := self._pieces[at]).letters not in spared
                and (piece.is_enough or any(company[wording] > 1 for wording in piece.wordings))
            }
            origins = origins_of_letters(text) if quoted else []
            spans += [
                _with_marks(text, origins[start], origins[end - 1] + 1, self._pieces[at].marks)
                for at, start, end in matches
                if at in quoted
            ]
        return sorted(spans)

    @cached_property
    def _telling(self) -> list[str]:
        return sorted(wording for wording in self.wordings if len(wording.encode()) >= DISTINCTIVE)

    @cached_property
    def _pieces(self) -> list[_Piece]:
        pieces: dict[str, _Piece] = {}
        for number, wording in enumerate(self._telling):
            for part, is_enough in _parts_of(wording) if wording in self._texts else [(wording, True)]:
                for form in _forms_of(part) if _size(part) >= FEWEST_LETTERS else ():
                    piece = pieces.setdefault(letters(form), _Piece(letters(form)))
                    piece.is_enough |= is_enough
                    piece.wordings.add(number)
                    piece.marks.update(mark for mark in form[:3] + form[-3:] if mark.strip() and not letters(mark))
        return list(pieces.values())

    @cached_property
    def _finder(self) -> AhoCorasick:
        return AhoCorasick([piece.letters for piece in self._pieces], matchkind=MatchKind.LeftmostLongest)

    @cached_property
    def _signs(self) -> re.Pattern[str]:
        """Wordings with too few letters to be known by them."""
        forms = [form for each in self._telling if _size(each) < FEWEST_LETTERS for form in _forms_of(each)]
        return re.compile("|".join(map(re.escape, forms)) or r"\A(?!)")

    @cached_property
    def _terms(self) -> list[frozenset[str]]:
        parts = [part for wording in self.wordings for part in [wording, *sentences(wording)]]
        return [terms for part in parts if (terms := frozenset(query_terms(part)))]


def _parts_of(text: str) -> Iterator[tuple[str, bool]]:
    """Each with whether it is a quote by itself. A line is not, since many a text has the same command."""
    yield text, True
    enough = min(DISTINCTIVE_SENTENCE, max(_size(text) / 2, DISTINCTIVE))
    yield from ((sentence, _size(sentence) >= enough) for sentence in sentences(text))
    yield from ((line.strip(), False) for line in text.splitlines() if not line.lstrip().startswith(("```", "~~~")))


def _forms_of(wording: str) -> Iterable[str]:
    """As it is, and as it stands inside JSON, such as the arguments of a logged tool call."""
    return dict.fromkeys([wording, *(json.dumps(wording, ensure_ascii=each)[1:-1] for each in (False, True))])


def _size(text: str) -> int:
    return len(letters(text).encode())


def _with_marks(text: str, start: int, end: int, marks: Set[str]) -> tuple[int, int]:
    while start and text[start - 1] in marks - set(".。!！?？"):
        start -= 1
    while end < len(text) and text[end] in marks:
        end += 1
    return start, end


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.items() if isinstance(value, dict) else value:
            yield from _texts_in(each)
