"""Which words of a promotion's revisions go with an erased memory. What other people wrote stays, but for quotes."""

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass
from uuid import UUID

from governance.inputs.text import headline
from language.folding import letters
from language.sentences import split_sentences
from language.terms import query_terms
from memory.erasure.redaction import SHARED_TERMS, Eraser
from memory.remarks import ERASED
from reviews import statements
from reviews.models import Revision
from reviews.revisions import openings_of
from reviews.statements import Statement
from reviews.triggers.cleaning import set_triggers
from reviews.triggers.from_text import only_in

# A new statement that has this much in common with one that the same edit removed is that statement, changed.
SAME_STATEMENT = 0.3


@dataclass(frozen=True)
class _Lineage:
    is_anothers: bool  # Someone other than the memory's owner wrote it, or some of it.
    grew_from: tuple[str, ...]  # The memory's statements, if it is one or an edit of one.


@dataclass(kw_only=True)
class Redaction:
    eraser: Eraser
    owner: UUID
    sources: Set[str]  # The ids of those that go.
    tags: Set[str]  # Those that only they brought.
    is_hollow: bool  # It was drawn from nothing else, so all that its owner wrote in it is taken to be the memory.
    base: tuple[str, str] = ("", "")  # The title and body of the version that it changes, which are the team's.
    base_triggers: Sequence[str] = ()
    spared: str = ""  # The words of the sources that stay.

    def apply(self, revisions: Sequence[Revision]) -> None:
        """Change them in memory only. They must be all of the promotion's, in order."""
        self._inherited = {each.key for each in statements.split(self.base[1])}
        lineages, theirs = self._lineages(revisions), self._set_by_others(revisions)
        for revision in revisions:
            # A title that is only a statement's opening is nobody's own.
            is_anothers = revision.title in theirs and revision.title not in openings_of(revision)
            self._redact_body(revision, lineages)
            kept = statements.split(revision.body)
            revision.citations = {
                each.key: revision.citations[each.key] for each in kept if each.key in revision.citations
            }
            if self._is_erased_title(revision, is_anothers=is_anothers):
                revision.title = headline(kept[0].text) if kept else ERASED
            revision.tags = [tag for tag in revision.tags if tag not in self.tags or tag in theirs]
            set_triggers(revision, self._triggers_left(revision, theirs, is_emptied=self.is_hollow and not kept))
            if self.is_hollow and not kept:  # While any text is left, so are the limits on it.
                for name in ("tags", "applies_when", "not_when"):
                    setattr(revision, name, [line for line in getattr(revision, name) if line in theirs])

    def _triggers_left(self, revision: Revision, theirs: Set[str], *, is_emptied: bool) -> list[str]:
        rest = "\n".join([revision.title, revision.body, self.spared])
        its = only_in("\n".join(self.eraser.wordings), revision.triggers, rest=rest)
        gone = (set(revision.triggers) if is_emptied else its) - theirs
        gone |= set(filter(self.eraser.quotes, revision.triggers))
        return [line for line in revision.triggers if line not in gone or line in self.base_triggers]

    def _is_anothers(self, revision: Revision) -> bool:
        return revision.author_id not in (None, self.owner)

    def _set_by_others(self, revisions: Iterable[Revision]) -> set[str]:
        """The titles, tags, conditions and triggers that someone else was the first to give."""
        first: dict[str, Revision] = {}
        for revision in revisions:
            for line in [
                revision.title,
                *revision.tags,
                *revision.applies_when,
                *revision.not_when,
                *revision.triggers,
            ]:
                first.setdefault(line, revision)
        return {line for line, revision in first.items() if self._is_anothers(revision)}

    def _lineages(self, revisions: Iterable[Revision]) -> dict[str, _Lineage]:
        lineages: dict[str, _Lineage] = {}
        before: dict[str, Statement] = {}
        for revision in revisions:
            now = {each.key: each for each in statements.split(revision.body)}
            removed = {key: frozenset(query_terms(each.text)) for key, each in before.items() if key not in now}
            for statement in (each for key, each in now.items() if key not in lineages):
                terms = frozenset(query_terms(statement.text))
                parents = [lineages[key] for key, old in removed.items() if _overlap(terms, old, min) >= SAME_STATEMENT]
                is_anothers = self._is_anothers(revision) or any(each.is_anothers for each in parents)
                is_its = not is_anothers and self._is_the_memorys(statement, revision)
                grew_from = [text for each in parents for text in each.grew_from] + [statement.text] * is_its
                lineages[statement.key] = _Lineage(is_anothers, tuple(dict.fromkeys(grew_from)))
            before = now
        return lineages

    def _is_the_memorys(self, statement: Statement, revision: Revision) -> bool:
        cited = set(revision.citations.get(statement.key, ()))
        if statement.key in self._inherited or (cited and not cited & self.sources):
            return False  # It may well be on the same matter, but it is not this memory's to take along.
        # Only a draft that was drawn from the memory can be assumed to have reworded it.
        return self.is_hollow or bool(cited) or (bool(self.sources) and self.eraser.repeats(statement.text))

    def _redact_body(self, revision: Revision, lineages: dict[str, _Lineage]) -> None:
        listed = statements.split(revision.body)
        gone = [each for each in listed if not lineages[each.key].is_anothers and self._is_the_memorys(each, revision)]
        rewordings = [
            sentence
            for each in listed
            if lineages[each.key].is_anothers
            for sentence in _rewordings(each.text, lineages[each.key].grew_from)
        ]
        body = statements.without(revision.body, gone) if gone else revision.body
        cut = self.eraser.with_copies(rewordings).cut_from(body, unless_in=f"{self.base[1]}\n{self.spared}")
        if cut != body:
            body = statements.without(cut, [each for each in statements.split(cut) if _is_emptied(each)])
        # Bare headings may be the memory's too.
        revision.body = "" if self.is_hollow and not statements.split(body) else body

    def _is_erased_title(self, revision: Revision, *, is_anothers: bool) -> bool:
        title = revision.title
        if title == self.base[0] or (title and title.rstrip("…") in revision.body):
            return False
        if self.sources and not is_anothers:
            return self.is_hollow or self.eraser.repeats(title)
        is_touched_up = bool(self.sources) and bool(
            _rewordings(title, [*self.eraser.wordings, *map(headline, self.eraser.wordings)])
        )
        return is_touched_up or self.eraser.quotes(title) or self.eraser.opens_with(title)


def _rewordings(text: str, of: Sequence[str]) -> list[str]:
    """The sentences of someone's edit that are still the memory's, touched up."""
    theirs = [frozenset(query_terms(sentence)) for each in of for sentence in split_sentences(each)]
    return [
        sentence
        for sentence in (split_sentences(text) if theirs else ())
        if any(_overlap(frozenset(query_terms(sentence)), terms, max) >= SHARED_TERMS for terms in theirs)
    ]


def _overlap(one: Set[str], other: Set[str], of: Callable[[int, int], int]) -> float:
    return len(one & other) / (of(len(one), len(other)) or 1)


def _is_emptied(statement: Statement) -> bool:
    return ERASED in statement.text and not letters(statement.text.replace(ERASED, ""))
