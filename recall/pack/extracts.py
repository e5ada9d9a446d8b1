"""The forms in which a long text can be served. Pure: it needs no database."""

import re
from collections.abc import Iterable

from language.tokens import estimate_tokens
from recall.pack.items import Extract, ItemType
from search.passages import PassageText, cut_into_passages
from search.ranking import Candidate, Match

# Below these sizes a text is served whole or not at all, since a cut could drop its qualifier.
UNCUT_TOKENS = {ItemType.KNOWLEDGE: 300, ItemType.MEMORY: 1000}
# What the text of an unasked item is kept to, unless its scope and best passage need more.
ANSWER_TOKENS = 400

OPENING = 400
_SCOPE = re.compile(
    r"\b(scope|appl(y|ies|icab)|prerequisite|precondition|warning|caution|limitation|versions?$|privileges?$)"
    r"|适用|前提|警告|注意事项|限制|所需权限",
    re.IGNORECASE,
)
_LIMITS = re.compile(r"\b(only|never|do not|must not)\b|仅[在限适]|只[在能适]|不要|禁止|切勿", re.IGNORECASE)
_REMEDY = re.compile(
    r"\b(mitigat|remed|resol|solution|fix|workaround|recover|steps|diagnos)|处理|解决|方案|排查|步骤", re.IGNORECASE
)


def joined(passages: Iterable[Candidate | PassageText]) -> str:
    return "\n\n".join(f"## {each.heading}\n\n{each.text}" if each.heading else each.text for each in passages)


def extracts_of(text: str, match: Match, item_type: ItemType) -> tuple[Extract, ...]:
    """The whole text, then its best three passages, then its best one."""
    whole = Extract(text)
    if match.passages[0].text == text or estimate_tokens(text[:20_000]) <= UNCUT_TOKENS[item_type]:
        return (whole,)
    extracts, scope = [whole], _scope_of(text)
    for count in (3, 1):
        chosen = dict(sorted((scope | {each.position: each for each in match.passages[:count]}).items()))
        extracts.append(Extract(joined(chosen.values()), tuple(chosen)))
    return tuple(dict.fromkeys(extracts))


def answering_part(text: str, match: Match, item_type: ItemType) -> Extract:
    """Its scope and its best passage. Then what to do about it, and its other good passages, while there is room."""
    if estimate_tokens(text[:20_000]) <= max(UNCUT_TOKENS[item_type], ANSWER_TOKENS):
        return Extract(text)
    best, *others = match.passages
    every = cut_into_passages(text)
    # In a text of many parts, the remedy is the one that follows the match.
    after = list(enumerate(every))[best.position :]
    remedies = [(position, each) for position, each in after if _REMEDY.search(each.heading.rpartition(" > ")[2])]
    chosen = _scope_of(text) | {best.position: best}
    more: list[tuple[int, Candidate | PassageText]] = [*remedies[:3], *((each.position, each) for each in others[:2])]
    for position, passage in more:
        if estimate_tokens(joined([*chosen.values(), passage])) <= ANSWER_TOKENS:
            chosen[position] = passage
    chosen = dict(sorted(chosen.items()))
    return Extract(text) if len(chosen) == len(every) else Extract(joined(chosen.values()), tuple(chosen))


def _scope_of(text: str) -> dict[int, Candidate | PassageText]:
    """The passages that say where a text holds. No excerpt goes without them."""
    opening_limits = _LIMITS.search(text[:OPENING]) is not None
    if not opening_limits and not any(_SCOPE.search(line) for line in text.splitlines() if line.startswith("#")):
        return {}
    return {
        position: each
        for position, each in enumerate(cut_into_passages(text))
        if _SCOPE.search(each.heading.rpartition(" > ")[2]) or (position == 0 and opening_limits)
    }
