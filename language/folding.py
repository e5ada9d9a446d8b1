"""One spelling for text that people type in many ways."""

import re
import unicodedata
from functools import cache, lru_cache

from opencc import OpenCC

HAN = r"\u3400-\u9fff"

_CHINESE = re.compile(f"[{HAN}]")
_SPACED_CHINESE = re.compile(f"[{HAN}] [{HAN}]")
# Markdown's emphasis may fall in the middle of a phrase. An underscore inside a name is none.
_EMPHASIS = re.compile(r"\*|(?<![a-zA-Z0-9_])_++|(?<!_)_++(?![a-zA-Z0-9])")
_QUOTES_AND_DASHES = str.maketrans("’‘“”「」‐–−", '\'\'""""---')
_CYRILLIC_AND_GREEK = str.maketrans("аеорсухіѕјοαιν", "aeopcyxisjoaiv")
# Tag characters are invisible to a reviewer, but a language model reads them as the ASCII that they mirror.
_TAGS = {0xE0000 + code: ord(chr(code).lower()) for code in range(ord(" "), ord("~") + 1)}
_SPELLINGS = _QUOTES_AND_DASHES | _CYRILLIC_AND_GREEK | _TAGS
# Longer expansions are ligatures of whole phrases, which would let a short text grow eighteenfold.
_LONGEST_FOLD = 3


def caseless(text: str) -> str:
    """Whatever its case, width and spacing. Stored names and digests depend on this, so it cannot fold more."""
    # In pieces, because normalising is quadratic in the length of a run of combining marks.
    pieces = (unicodedata.normalize("NFKC", text[start : start + 256]) for start in range(0, len(text), 256))
    return " ".join("".join(pieces).casefold().split())


def fold(text: str) -> str:
    """For matching: lower case, half-width, Simplified Chinese, single spaces, and no accent, emphasis or invisible."""
    return fold_with_origins(text)[0]


def fold_with_origins(written: str) -> tuple[str, list[int]]:
    """The folded text, and for each of its characters the position in the written text that it came from."""
    emphasis = {position for match in _EMPHASIS.finditer(written) for position in range(*match.span())}
    folded: list[str] = []
    origins: list[int] = []
    for position, character in enumerate(written):
        for new in "" if position in emphasis else _fold_character(character):
            follows_a_gap = bool(folded) and folded[-1].isspace()
            if follows_a_gap and new.isspace():
                folded[-1] = "\n" if new == "\n" else folded[-1]
            elif follows_a_gap and _SPACED_CHINESE.match("".join(folded[-2:]) + new):
                folded[-1], origins[-1] = new, position
            else:
                folded.append(new)
                origins.append(position)
    return "".join(folded), origins


def letters(text: str) -> str:
    """Its letters and digits alone, folded: what stays the same however it is punctuated, wrapped or marked up."""
    return text.translate(_LETTERS)


def origins_of_letters(text: str) -> list[int]:
    """For each character of `letters(text)`, its position in the text."""
    return [position for position, character in enumerate(text) for _letter in _LETTERS[ord(character)] or ""]


class _Letters(dict[int, str | None]):
    def __missing__(self, code: int) -> str | None:
        self[code] = kept = "".join(filter(str.isalnum, _fold_character(chr(code)))) or None
        return kept


_LETTERS = _Letters()


def simplified(text: str) -> str:
    """In Simplified characters. Each stays in its place."""
    return _CHINESE.sub(lambda match: _simplify(match[0]), text)


def has_chinese(text: str) -> bool:
    return _CHINESE.search(text) is not None


def is_chinese(text: str) -> bool:
    """Chinese technical writing is full of English terms, so a small share of characters is enough."""
    return len(_CHINESE.findall(text)) > len(text) / 10


@lru_cache(20_000)
def _fold_character(character: str) -> str:
    if character.isspace():
        return " " if character.splitlines() == [character] else "\n"
    parts = simplified(unicodedata.normalize("NFKD", character)).casefold().translate(_SPELLINGS)
    folded = "".join(part for part in parts if part != "*" and unicodedata.category(part) not in ("Cf", "Cc", "Mn"))
    return folded if len(folded) <= _LONGEST_FOLD else character


@cache
def _simplify(character: str) -> str:
    return str(_converter().convert(character))


@cache
def _converter() -> OpenCC:
    return OpenCC("t2s")
