"""Knowing an erased memory's words again, for the apps that may hold a copy of them."""

import json
import re
from collections.abc import Iterable
from typing import Any, Self

from django.db.models import Func, JSONField, Q, QuerySet, TextField, Value
from django.db.models.functions import Cast

from language.sentences import sentences
from language.terms import query_terms
from memory.models import EarlierWording, Memory, Sighting
from memory.said import ERASED, Whence

# In UTF-8 bytes, so four Chinese characters. Anything shorter, like "ok", is in everything that its owner ever typed.
DISTINCTIVE = 12
SHARED_TERMS = 0.6
# Postgres is asked only for a wording's opening words, which is enough to find the rows.
SEARCHED_LENGTH = 100


class Eraser:
    def __init__(self, wordings: Iterable[str]) -> None:
        self._wordings = sorted(set(filter(None, wordings)), key=len, reverse=True)
        telling = [wording for wording in self._wordings if len(wording.encode()) >= DISTINCTIVE]
        self._telling = [form.split() for wording in telling for form in _forms_of(wording)]
        # However it was wrapped when it was pasted.
        self._quote = re.compile("|".join(r"\s+".join(map(re.escape, words)) for words in self._telling) or "(?!)")
        parts = [part for wording in self._wordings for part in [wording, *sentences(wording)]]
        self._terms = [terms for part in parts if (terms := frozenset(query_terms(part)))]

    def with_copies(self, more: Iterable[str]) -> Self:
        return type(self)([*self._wordings, *more])

    def quoted_in(self, *fields: str) -> Q:
        """Matches the rows that may quote it."""
        found = Q(pk__in=[])
        for words in self._telling:
            opening = r"\s+".join(map(re.escape, " ".join(words)[:SEARCHED_LENGTH].split()))
            for field in fields:
                found |= Q(**{f"{field}__regex": opening})
        return found

    def quotes(self, text: str) -> bool:
        return self._quote.search(text) is not None

    def is_all_of(self, text: str) -> bool:
        return self._quote.fullmatch(text.strip()) is not None

    def opens_with(self, title: str) -> bool:
        return any(" ".join(words).startswith(title.rstrip("…")) for words in self._telling)

    def repeats(self, text: str) -> bool:
        """Quotes it, or rewords it closely."""
        ours = frozenset(query_terms(text))
        return self.quotes(text) or any(
            len(ours & theirs) >= max(SHARED_TERMS * min(len(ours), len(theirs)), min(len(ours), 3), 1)
            for theirs in self._terms
        )

    def cut_from(self, text: str) -> str:
        return self._quote.sub(ERASED, text)

    def blank_quotes(self, rows: QuerySet[Any], *fields: str) -> None:
        for row in rows.filter(self.quoted_in(*fields)):
            rows.filter(pk=row.pk).update(**{name: self.cut_from(getattr(row, name)) for name in fields})

    def blank_quoting_lines(self, rows: QuerySet[Any], field: str) -> None:
        """For a field that is a list of texts."""
        joined = rows.alias(lines=Func(field, Value("\n"), function="array_to_string", output_field=TextField()))
        for pk, lines in joined.filter(self.quoted_in("lines")).values_list("pk", field):
            rows.filter(pk=pk).update(**{field: [self.cut_from(line) for line in lines]})

    def blank_in_memories(self, memories: QuerySet[Memory]) -> None:
        """In what they were learned from. One that says the words itself is its owner's to erase."""
        memories = memories.exclude(self.quoted_in("text"))
        sightings = Sighting.objects.filter(memory__in=memories)
        for rows in (memories, sightings, EarlierWording.objects.filter(memory__in=memories)):
            self.blank_quotes(rows, "quote")
        for rows in (memories, sightings):
            self.blank_quoting_lines(rows, "evidence")
        self.blank_in_said(memories)

    def blank_in_said(self, rows: QuerySet[Any]) -> None:
        quoting = rows.alias(words=Cast("said", TextField())).filter(self.quoted_in("words"))
        for pk, said in quoting.values_list("pk", "said"):
            rows.filter(pk=pk).update(said=[each | {"text": self.cut_from(each["text"])} for each in said])

    def blank_repeats(self, rows: QuerySet[Any], *fields: str) -> None:
        for row in rows:
            if hits := {name: ERASED for name in fields if self.repeats(getattr(row, name))}:
                rows.filter(pk=row.pk).update(**hits)


def erase_said(rows: QuerySet[Any], whence: Whence) -> list[Any]:
    """Take these remarks out of memories, or of copies of them. Returns the rows that had any."""
    had_any = Func("said", Value(f"$[*].{whence.key}"), function="jsonb_path_query_array", output_field=JSONField())
    found = list(rows.exclude(said=[]).alias(whence=had_any).filter(whence__has_any_keys=list(whence.values)))
    for row in found:
        row.said = whence.erased_from(row.said)
    rows.model.objects.bulk_update(found, ["said"])
    return found


def _forms_of(wording: str) -> Iterable[str]:
    """As it is, and as it stands inside JSON, such as the arguments of a logged tool call."""
    return dict.fromkeys([wording, *(json.dumps(wording, ensure_ascii=each)[1:-1] for each in (False, True))])
