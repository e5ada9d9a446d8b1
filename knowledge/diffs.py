"""What changed between two texts that people sign."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher, unified_diff
from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from governance.console.word_diff import Span, by_words
from knowledge.models import Content

CONTEXT_LINES = 2


class Fact(NamedTuple):
    """A line above the body. Programs get its name and value, and people its label and wording."""

    name: str
    label: StrOrPromise
    value: object
    wording: str = ""  # If the value is not already the same in every language.


@dataclass(frozen=True)
class _Side:
    facts: Sequence[Fact]
    body: str

    def lines(self, *, translated: bool) -> list[str]:
        head = [
            f"{fact.label}: {fact.wording or fact.value}" if translated else f"{fact.name}: {fact.value}"
            for fact in self.facts
        ]
        return [f"{line}\n" for line in [*head, "", *self.body.split("\n")]]


@dataclass(frozen=True)
class Diff:
    before: _Side
    after: _Side

    @property
    def unified(self) -> str:
        before, after = (side.lines(translated=False) for side in (self.before, self.after))
        return "".join(unified_diff(before, after, "before", "after"))

    @property
    def spans(self) -> list[Span]:
        """For a page: word by word, in the reader's language."""
        before, after = (side.lines(translated=True) for side in (self.before, self.after))
        spans: list[Span] = []
        for group in SequenceMatcher(None, before, after).get_grouped_opcodes(CONTEXT_LINES):
            spans += [Span("skipped", "…\n")] if spans else []
            for tag, a, b, c, d in group:
                old, new = "".join(before[a:b]), "".join(after[c:d])
                spans += [Span("same", old)] if tag == "equal" else by_words(old, new)
        return spans


def compare(before: Content, after: Content, *, more: Callable[[Any], list[Fact]] = lambda content: []) -> Diff:
    """`more` gives whatever else was signed, beyond the content itself."""
    return Diff(*(_Side([*_facts(content), *more(content)], content.body) for content in (before, after)))


def _facts(content: Content) -> list[Fact]:
    facts = [
        Fact("title", _("Title"), content.title),
        Fact("kind", _("Kind"), content.kind, content.get_kind_display()),
        *(Fact("tag", _("Tag"), tag) for tag in content.tags),
        *(Fact("applies_when", _("Applies when"), line) for line in content.applies_when),
        *(Fact("not_when", _("Not when"), line) for line in content.not_when),
        *(Fact("trigger", _("Trigger"), line) for line in content.triggers),
    ]
    if content.ask_first:
        facts.append(Fact("ask_first", _("Ask first"), "true", _("yes")))
    if trial := content.trial:
        facts += [
            Fact("trial until", _("On trial until"), trial.until.isoformat(timespec="minutes")),
            *(Fact("trial when", _("Trial only where"), line) for line in trial.applies_when),
            *(Fact("trial team", _("Trial only for"), name) for name in trial.team_names),
        ]
    return facts
