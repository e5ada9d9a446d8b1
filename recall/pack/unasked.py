"""From a prompt that asked for nothing to the little that clearly helps with it: as a rule, one item or none."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple
from uuid import UUID

from knowledge import help as builtin
from language.tokens import estimate_tokens
from recall.pack.candidates import Candidates
from recall.pack.conditions import Caller, with_conflicting
from recall.pack.extracts import ANSWER_TOKENS, answering_part
from recall.pack.item_builders import article_item
from recall.pack.items import Extract, Home, Item, ItemType, Withheld
from recall.pack.scope import ScopeFilter, search_scope, servable_rows
from recall.pack.selection import SelectedItems
from recall.pack.superseded import newer_first
from search import gate
from search.gate import Evidence
from search.query import DEPTH, Searchable, search
from search.questions import Question
from search.ranking import Match

# How far an item's log-odds are moved by where it belongs. The gate is fitted on items that belong anywhere.
BY_HOME = {Home.HERE: 1.5, Home.ANYWHERE: 0, Home.ELSEWHERE: -7}
# The share of a prompt's words that is enough for this project's own. A general memory must share uncommon ones.
PLAIN_IN_A_MEMORY, PLAIN_IN_AN_ENTRY, UNCOMMON = 0.7, 0.5, 0.4
# Runbooks on one subject share the odds between them, so this many of the best are added up.
TOGETHER = 3
MOST_IN_FULL, MOST_HINTS = 3, 3
# Beside the best item, in log-odds: how far behind another may be to be served too, and to be hinted at.
CLOSE_SECOND, WORTH_A_HINT = 2, 5
MOST_READ, MAX_DEPTH = 16, 400


class _Found(NamedTuple):
    match: Match
    evidence: Evidence

    def log_odds(self, home: Home) -> float:
        odds = self.evidence.log_odds + BY_HOME[home]
        return max(odds, gate.BAR) if self._is_plain(home) else odds

    def _is_plain(self, home: Home) -> bool:
        """“Run the tests” is an everyday prompt, and this project's own word on it is what it needs."""
        if not self.match.passages[0].is_private:
            return home is Home.HERE and self.evidence.has_plainly(PLAIN_IN_AN_ENTRY)
        is_telling = home is not Home.ELSEWHERE and self.evidence.shared >= UNCOMMON
        return (is_telling or home is Home.HERE) and self.evidence.has_plainly(PLAIN_IN_A_MEMORY)


class _Weighed(NamedTuple):
    item: Item
    match: Match
    log_odds: float


@dataclass(frozen=True, kw_only=True)
class UnaskedSearch:
    caller: Caller
    questions: Sequence[Question]  # The ways to read the prompt.
    limit: int
    scope_filter: ScopeFilter

    def run(self) -> Candidates:
        searchable, depth = search_scope(self.caller.actor, self.scope_filter).searchable, DEPTH
        while True:
            found = self._promising(searchable, depth)
            judged = list(self._judged(found[: max(MOST_READ, depth // 2)], searchable))
            weighed = sorted((each for each in judged if isinstance(each, _Weighed)), key=lambda each: -each.log_odds)
            items = self._worth_serving(weighed)
            # Fifty projects may each say how to run their tests, and must not crowd out this one's.
            passed_over = len(judged) - sum(each.item.home is not Home.ELSEWHERE for each in weighed)
            if items or passed_over < min(MOST_READ, depth) // 2 or depth >= MAX_DEPTH:
                break
            depth *= 4
        if self.questions and self.scope_filter.collections is None:
            articles = builtin.articles_for(self.questions[0].text, by_title=False)[:1]
            items += [article_item(self.caller.actor, article, score) for article, score in articles]
        return Candidates(items[: self.limit] if not any(each.conflicts_with for each in items) else items)

    def _promising(self, searchable: Searchable, depth: int) -> list[_Found]:
        """Each document by the reading that suits it best, likeliest first. None unless one might pass."""
        best: dict[UUID, _Found] = {}
        for question in self.questions:
            results = search(question, searchable, depth=depth, unasked=True)
            evidence = results.evidence()
            for found in (_Found(match, evidence[match.document]) for match in results.matches):
                rival = best.setdefault(found.match.document, found)
                best[found.match.document] = max(rival, found, key=lambda each: each.log_odds(Home.HERE))
        ranked = sorted(best.values(), key=lambda each: -each.log_odds(Home.HERE))
        return ranked if _passes([each.log_odds(Home.HERE) for each in ranked]) else []

    def _judged(self, found: Sequence[_Found], searchable: Searchable) -> Iterator[_Weighed | Withheld]:
        private = [each.match.document for each in found if each.match.passages[0].is_private]
        shared = [each.match.document for each in found if not each.match.passages[0].is_private]
        rows = servable_rows(self.caller.actor, searchable.private, private, shared)
        for each in found:
            if row := rows.get(each.match.document):
                item = self.caller.judge(row, each.match)
                if isinstance(item, Withheld):
                    yield item
                elif self.scope_filter.keep(item):
                    yield _Weighed(item, each.match, each.log_odds(item.home))

    def _worth_serving(self, weighed: Sequence[_Weighed]) -> list[Item]:
        selected = SelectedItems()
        weighed = [each for each in weighed if selected.take(each.item)]
        if not _passes([each.log_odds for each in weighed]):
            return []
        best, *others = weighed
        full, hints = [best], []
        for each in others:
            behind, is_entry = best.log_odds - each.log_odds, each.item.type == ItemType.KNOWLEDGE
            is_sure = each.log_odds >= gate.BAR and behind <= CLOSE_SECOND
            if is_sure and len(each.item.extracts) == 1 and len(full) < MOST_IN_FULL and _is_short(full, each):
                full.append(each)
            elif is_entry and behind <= WORTH_A_HINT and each.item.home is not Home.ELSEWHERE:
                hints.append(replace(each.item, extracts=(Extract("", ()),)))
        items = with_conflicting(self.caller, [_as_answer(each) for each in _with_later_values(full, weighed)])
        return items + [each for each in hints if each.id not in {item.id for item in items}][:MOST_HINTS]


def _passes(best_first: Sequence[float]) -> bool:
    return sum(math.exp(min(each, 50)) for each in best_first[:TOGETHER]) >= math.exp(gate.BAR)


def _with_later_values(chosen: Sequence[_Weighed], weighed: Sequence[_Weighed]) -> list[_Weighed]:
    """An outdated memory may have more of the prompt's words than the one that has replaced it."""
    ids = {each.item.id for each in chosen}
    later = {item.superseded_by for item in newer_first([each.item for each in weighed]) if item.id in ids}
    return [each for each in weighed if each.item.id in ids | later]


def _is_short(taken: Sequence[_Weighed], another: _Weighed) -> bool:
    return estimate_tokens(another.item.text) <= ANSWER_TOKENS / (1 + len(taken))


def _as_answer(weighed: _Weighed) -> Item:
    item = weighed.item
    part = answering_part(item.text, weighed.match, item.type)
    shorter = [each for each in item.extracts[1:] if len(each.text) < len(part.text)]
    return replace(item, extracts=(part, *shorter[-1:]))
