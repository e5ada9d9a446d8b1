"""Match phrases in a text however it is typed, and point back at the words as they were written.

Patterns are written for folded text: lower case, half-width, no accents, nothing invisible, and single spaces.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

MAX_WORDS = 100
HAN = r"\u3400-\u9fff"

# \b never holds between two Chinese characters, so a phrase may begin or end anywhere but inside a Latin word.
_EDGE = r"(?:(?<![a-z0-9_])|(?![a-z0-9_]))"
_SEPARATOR = re.compile(r" \| |\n")
_INSIDE_A_WORD = re.compile(r"(?<=[a-z-])[a-z-]+")
_SENTENCE_END = re.compile(r"[。!?;]|\.(?!\S)|\n(?![a-z])|\n(?<![a-z,]\n)")
_CLAUSE_END = re.compile(rf"{_SENTENCE_END.pattern}|[()—]|,(?!\d\d\d\b)|:(?![\d/])| - ", re.ASCII)
_QUOTES_AND_DASHES = str.maketrans("’‘“”‐–−", "''\"\"---")
_TRADITIONAL = str.maketrans(
    "這僅臨暫時為過繞關閉權設無視記規則統產環測試開發庫從執確認戶訴歡級刪沒別請許經現員號後於務",
    "这仅临暂时为过绕关闭权设无视记规则统产环测试开发库从执确认户诉欢级删没别请许经现员号后于务",
)
_CYRILLIC_AND_GREEK = str.maketrans("аеорсухіѕјοαιν", "aeopcyxisjoaiv")
# Tag characters are invisible to a reviewer, but a language model reads them as the ASCII that they mirror.
_TAGS = {0xE0000 + code: ord(chr(code).lower()) for code in range(ord(" "), ord("~") + 1)}
_SPELLINGS = _QUOTES_AND_DASHES | _TRADITIONAL | _CYRILLIC_AND_GREEK | _TAGS
_SPACED_CHINESE = re.compile(f"[{HAN}] [{HAN}]")
# Longer expansions are ligatures of whole phrases, which would let a short text grow eighteenfold.
_LONGEST_FOLD = 3


def one_of(listing: str) -> str:
    """A pattern for any entry of a list whose entries are set apart by " | " or line breaks, longest first."""
    entries = filter(None, map(str.strip, _SEPARATOR.split(listing)))
    return f"(?:{'|'.join(sorted(entries, key=len, reverse=True))})"


def phrases(*patterns: str) -> re.Pattern[str]:
    """Compile alternatives that match whole words only. A space in them also matches a line break."""
    return re.compile(f"{_EDGE}(?:{'|'.join(patterns)}){_EDGE}".replace(" ", r"\s"), re.ASCII | re.MULTILINE)


RULES_OUT = phrases(
    one_of("""
        not | no | never | none | nothing | nobody | neither | nor | cannot | [a-z]{2,6}n't | dont | non | without
        avoid\\w* | refrain | instead of | rather than | in place of | except | exclud\\w+ | exempt | unless | outside
        other than | apart from | forbid\\w* | prohibit\\w*
        banned | barred | disallow\\w* | discouraged | off[- ]limits
        unsafe | unsupported | unnecessary | impossible | untouched | alone
        (?:clear|out) of | away from | hands off
        不 | 没 | 无(?!论) | 未(?!来) | 非(?!常) | 勿 | 禁止 | 严禁
        切忌 | 避[免开] | 杜绝 | 除外 | 排除 | 除了 | [以之]外
        代替 | 替代 | 取代 | (?<![级区分特识类个性告差辨])别(?![的人名处])
    """)
)


class Text:
    """A text, and its folded form in which all positions are given."""

    def __init__(self, written: str) -> None:
        self.written = written
        self.folded, self._origins = _fold(written)

    def words(self, start: int, end: int) -> str:
        """What was written at a stretch of the folded text, cut to a length that can be highlighted."""
        words = self.written[self._origins[start] : self._origins[end - 1] + 1].strip()
        if len(words) <= MAX_WORDS:
            return words
        return words[:MAX_WORDS].rsplit(maxsplit=1)[0]

    def first(self, pattern: re.Pattern[str]) -> str:
        match = pattern.search(self.folded)
        return self.words(*match.span()) if match else ""

    def find(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        return pattern.finditer(self.folded)

    def before(self, position: int, reach: int = 60) -> str:
        """The words of a clause that lead up to a position."""
        start = self.clause(position, reach)[0]
        if start and (cut_word := _INSIDE_A_WORD.match(self.folded, start, position)):
            start = cut_word.end()
        return self.folded[start:position]

    def after(self, position: int, reach: int = 60) -> str:
        """The words of a clause from a position on."""
        return self.folded[position : self.clause(position, reach)[1]]

    def clause(self, position: int, reach: int = 160) -> tuple[int, int]:
        return self._around(self._clause_ends, position, reach)

    def sentence(self, position: int, reach: int = 240) -> tuple[int, int]:
        return self._around(self._sentence_ends, position, reach)

    def sentence_at(self, position: int) -> str:
        start, end = self.sentence(position)
        return self.folded[start:end]

    def clauses(self) -> list[str]:
        return [clause for clause in map(str.strip, _CLAUSE_END.split(self.folded)) if clause]

    def sentences(self) -> list[str]:
        return [sentence for sentence in map(str.strip, _SENTENCE_END.split(self.folded)) if sentence]

    def _around(self, ends: list[int], position: int, reach: int) -> tuple[int, int]:
        """The reach keeps the work for each match constant in a text that has no punctuation."""
        following = bisect_left(ends, position)
        return max(ends[following - 1] + 1, position - reach), min(ends[following], position + reach)

    @cached_property
    def _clause_ends(self) -> list[int]:
        return [-1, *(end.start() for end in self.find(_CLAUSE_END)), len(self.folded)]

    @cached_property
    def _sentence_ends(self) -> list[int]:
        return [-1, *(end.start() for end in self.find(_SENTENCE_END)), len(self.folded)]


def _fold(written: str) -> tuple[str, list[int]]:
    """The folded text, and for each of its characters the position in the written text that it came from."""
    folds = {character: _fold_character(character) for character in set(written)}
    folded: list[str] = []
    origins: list[int] = []
    for position, character in enumerate(written):
        for new in folds[character]:
            follows_a_gap = bool(folded) and folded[-1].isspace()
            if follows_a_gap and new.isspace():
                folded[-1] = "\n" if new == "\n" else folded[-1]
            elif follows_a_gap and _SPACED_CHINESE.match("".join(folded[-2:]) + new):
                folded[-1], origins[-1] = new, position
            else:
                folded.append(new)
                origins.append(position)
    return "".join(folded), origins


def _fold_character(character: str) -> str:
    if character.isspace():
        return " " if character.splitlines() == [character] else "\n"
    parts = unicodedata.normalize("NFKD", character).casefold().translate(_SPELLINGS)
    # An asterisk is Markdown's emphasis, which may fall in the middle of a phrase.
    folded = "".join(part for part in parts if part != "*" and unicodedata.category(part) not in ("Cf", "Cc", "Mn"))
    return folded if len(folded) <= _LONGEST_FOLD else character
