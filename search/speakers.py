"""Which of a conversation's speakers a question names, by name or by nickname. Pure: it needs no database."""

import re
from collections.abc import Collection, Iterable

from language.terms import is_stop_word

_ROLES = {"user", "assistant", "system", "agent", "human"}
_NAME = re.compile(r"[^\W\d_]{2,}")
_CAPITALISED = re.compile(r"\b[A-Z][a-z]{2,}\b")
# As in Kate and Katherine, or Nick and Nicolas.
SHARED_LETTERS, LONGEST_NICKNAME = 3, 5


def names_in(question: str, speakers: Collection[str]) -> dict[str, str]:
    """For each word of the question that names a speaker, which."""
    parts = [(part, speaker) for speaker in speakers for part in _NAME.findall(speaker) if part.lower() not in _ROLES]
    found = {part: speaker for part, speaker in parts if not part.isascii() and part in question}
    for word in capitalised_in(question):
        exact = [speaker for part, speaker in parts if part.lower() == word.lower()]
        if meant := exact or [speaker for part, speaker in parts if _is_short_for(word.lower(), part.lower())]:
            found[word] = meant[0]
    # Beside a speaker's own name, a word that only begins like it is something else: Caroline's Car.
    own = {word: speaker for word, speaker in found.items() if word.lower() in _NAME.findall(speaker.lower())}
    return {word: speaker for word, speaker in found.items() if word in own or speaker not in own.values()}


def capitalised_in(question: str) -> list[str]:
    return [word for word in dict.fromkeys(_CAPITALISED.findall(question[:1000])) if not is_stop_word(word.lower())]


def without_names(question: str, names: Iterable[str]) -> str:
    """To an embedder, a name makes every message that holds it look near, above all the greetings."""
    for name in names:
        if name.isascii():
            question = re.sub(rf"\b{name}(['’]s)?\b", lambda found: "their" if found[1] else "they", question)
        else:
            question = question.replace(name, "他")
    return question


def addressed_as(word: str, turns: Collection[tuple[str, str]]) -> str:
    """Of two speakers, the one whom the other calls by this word, whatever their name is. Empty if neither is."""
    calling = re.compile(rf"(?i)(?:^|\b(?:hi|hey|hello|thanks|you|morning|night|bye),? |, ){word}\s*(?:[,!.?]|$)")
    callers = {speaker for speaker, text in turns if calling.search(text)}
    others = {speaker for speaker, _text in turns} - callers
    return others.pop() if len(callers) == len(others) == 1 else ""


def _is_short_for(word: str, name: str) -> bool:
    is_nickname = len(word) <= min(LONGEST_NICKNAME, len(name)) and word[:SHARED_LETTERS] == name[:SHARED_LETTERS]
    return is_nickname or name.startswith(word) or (len(name) >= SHARED_LETTERS and word.startswith(name))
