"""Whether a quote was really said. Pure: it needs no database."""

import re
from collections.abc import Iterable

from language.folding import fold

# An agent may leave out the middle, join several sentences, and mend the punctuation.
_BREAK = re.compile(r"\.{3}|…|\n|(?<=[.!?])\s|[。！？]|\s/\s")
_NOT_A_WORD = re.compile(r"[\W_]+")


def is_said_in(quote: str, messages: Iterable[str]) -> bool:
    said = [_letters(message) for message in messages]
    pieces = list(filter(None, map(_letters, _BREAK.split(quote))))
    return bool(pieces) and all(any(piece in message for message in said) for piece in pieces)


def _letters(text: str) -> str:
    return _NOT_A_WORD.sub("", fold(text))
