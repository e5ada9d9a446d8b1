"""Which of the relevant items are worth their room: the least that is enough. Pure: it needs no database."""

import re
from collections.abc import Sequence

from language.negation import RULES_OUT
from language.terms import is_stop_word
from recall.pack.items import Item, ItemType

# Beside the best item, one with less than this share of its score is only noise, unless it is a turn of a
# conversation: there, an answer is spread over several, in few words each.
WORTH_ITS_ROOM = 0.4
# In characters. Longer texts are not compared.
LONGEST_COPY = 2_000
NEAR_COPY = 0.8

_WORD = re.compile(r"[\u3400-\u9fff]|[-<>=!]*[^\W\u3400-\u9fff]+(?:[.,]\d+)*%?")


def select_items(items: Sequence[Item], limit: int) -> list[Item]:
    """Best first. The best item of each role has a place before any role's second."""
    ranked = sorted(items, key=lambda item: -item.score)
    worthy = [item for item in ranked if item.score >= ranked[0].score * WORTH_ITS_ROOM or item.source.get("speaker")]
    chosen = {item.id for item in leaders_first(worthy)[:limit]}
    return [item for item in worthy if item.id in chosen]


def leaders_first(ranked: Sequence[Item]) -> list[Item]:
    leaders = {item.role: item.id for item in reversed(ranked)}
    return sorted(ranked, key=lambda item: leaders[item.role] != item.id)


class SelectedItems:
    """The items taken so far, to tell whether a worse one says nothing more, in the same words."""

    def __init__(self) -> None:
        self._taken: list[tuple[Item, list[str], frozenset[str]]] = []

    def take(self, item: Item) -> bool:
        """False if it is a near-copy. One other word, or other conditions, make it none."""
        if len(item.text) > LONGEST_COPY:
            return True
        words = [word for word in _WORD.findall(item.text.casefold()) if not is_stop_word(word)]
        vocabulary = frozenset(words)
        for better, theirs, their_vocabulary in self._taken:
            if vocabulary <= their_vocabulary and _is_most_of(words, theirs) and _stands_in_for(better, item):
                return False
        self._taken.append((item, words, vocabulary))
        return True


def _is_most_of(words: Sequence[str], theirs: Sequence[str]) -> bool:
    in_order = iter(theirs)
    return len(words) >= NEAR_COPY * len(theirs) and all(word in in_order for word in words)


def _stands_in_for(better: Item, item: Item) -> bool:
    def terms(each: Item) -> tuple[object, ...]:
        said = (each.source["speaker"], each.dated.date()) if each.source.get("speaker") else None
        return (
            each.applies_when,
            each.not_when,
            each.temporary,
            each.said,
            said,
            RULES_OUT.findall(each.text.casefold()),
        )

    return terms(item) == terms(better) and (item.type, better.type) != (ItemType.KNOWLEDGE, ItemType.MEMORY)
