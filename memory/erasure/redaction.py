"""Knowing an erased memory's words again, for the apps that may hold a copy of them."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Self

from django.db.models import QuerySet

from language.folding import letters
from language.sentences import sentences
from language.terms import query_terms
from memory.erasure.quote_finder import QuoteFinder
from memory.remarks import ERASED

# In UTF-8 bytes, so four Chinese characters. Anything shorter, like "ok", is in everything that its owner ever typed.
DISTINCTIVE = 12
SHARED_TERMS = 0.6


class Eraser:
    """It finds `texts` whole or sentence by sentence, and the others only `whole`."""

    def __init__(self, texts: Iterable[str] = (), *, whole: Iterable[str] = ()) -> None:
        self._texts = frozenset(filter(None, texts))
        self.wordings = self._texts.union(filter(None, whole))

    def with_copies(self, more: Iterable[str]) -> Self:
        return type(self)(self._texts, whole=self.wordings.union(more))

    def quotes(self, value: object) -> bool:
        """In a text, or anywhere in a list or a mapping."""
        return any(self._finder.spans(text) for text in _texts_in(value))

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
                for start, end in self._finder.spans(value, unless_in):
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

    @cached_property
    def _finder(self) -> QuoteFinder:
        return QuoteFinder(self._telling, by_sentence=self._texts)

    @cached_property
    def _telling(self) -> list[str]:
        return sorted(wording for wording in self.wordings if len(wording.encode()) >= DISTINCTIVE)

    @cached_property
    def _terms(self) -> list[frozenset[str]]:
        parts = [part for wording in self.wordings for part in [wording, *sentences(wording)]]
        return [terms for part in parts if (terms := frozenset(query_terms(part)))]


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.items() if isinstance(value, dict) else value:
            yield from _texts_in(each)
