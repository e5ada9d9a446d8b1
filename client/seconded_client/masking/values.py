"""Where a value starts and ends."""

from collections.abc import Callable
from typing import NamedTuple

from seconded_client.masking.text import REACH, Span, Text, compiled

_HALF_WIDTH = {code: code - 0xFEE0 for code in range(ord("！"), ord("～") + 1)}

# With no quotes, a value ends at a space, at Chinese text or where the next parameter begins.
_BARE = (
    r"(?:[!#-%'-(*+\--:=-\[\]-_a-~\xc0-\u04ff０-９Ａ-Ｚａ-ｚ＠＃]++|\\(?![nr\"'\\])|<(?!/|br)|\)(?![)\]]\(|\.\w+\()"
    r"|&(?![\w.-]{1,40}=|amp;|quot;|&|$|\s)|,(?![\w.-]{1,40}[=:])|;(?![\w .-]{1,40}=))+"
)
_CLOSING = ".,;:)]}'?"
_END_OF_VALUE = r"""[ \t]*(?:\.?(?:\r?\n|$)|\. |[#,;|})"'`，。；（]|//|&&|--?[a-z]|\\[n\n])"""
_QUOTED = {
    '"': r'(?>(?:[^"\\\n]++|\\.)+)(?=")',
    "'": r"(?>(?:[^'\n]++|'')+)(?=')",
    '\\"': r'[^"\n]+?(?=\\+")',
    "\\'": r"[^'\n]+(?=\\')",
    "`": r"[ -_a-~]++(?=`)",
    "**": r"[!-~]{1,100}?(?=\*\*)",
    "&quot;": r"[!-~]{1,100}?(?=&quot;)",
    **dict.fromkeys("“‘「『【", r"[^“‘「『【”’」』】\n]++(?=[”’」』】])"),
}
# A string may have a prefix: b"…" in Python, N'…' in SQL, @"…" in C#.
_OPENING = r"""(?:[bruNEL@$](?=["']))?(?:""(?="[^"\s])|\\\\(?=\\"))?(\\?["']|[`“‘「『【]|\*\*(?=\w)|&quot;)"""


class Value(NamedTuple):
    start: int
    end: int
    text: str
    quote: str = ""

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def after(self) -> int:
        """Where the text goes on, behind the closing quote."""
        return self.end + len(self.quote)

    def part(self, start: int, end: int | None = None) -> "Value":
        text = self.text[start:end]
        return Value(self.start + start, self.end if end is None else self.start + end, text, self.quote)


Test = Callable[[Value], bool]


def value_at(raw: str, start: int) -> Value | None:
    if opening := compiled(_OPENING).match(raw, start):
        start = opening.end()
        if raw[start : start + 1] in " \t\n),;" or raw.startswith(opening[1], start):
            return None
        if quoted := compiled(_QUOTED[opening[1]]).match(raw, start):
            return value_of(raw, quoted.span(), opening[1])
    if raw[start : start + 1] in "),;" or not (bare := compiled(_BARE).match(raw, start, start + REACH)):
        return None
    length = REACH if len(bare[0]) == REACH else max(len(bare[0].rstrip(_CLOSING)), 1)
    return value_of(raw, (start, start + length))


def value_of(raw: str, span: Span, quote: str = "") -> Value:
    """A long value is judged by its beginning."""
    start, end = span
    return Value(start, end, in_half_width(raw[start : min(end, start + REACH)]), quote)


def in_half_width(text: str) -> str:
    return text if text.isascii() else text.translate(_HALF_WIDTH)


def stands_alone(text: Text, value: Value) -> bool:
    """Whether its line, its clause or its place in a list ends with it."""
    return text.at(value.after, _END_OF_VALUE) is not None


def whole_end(raw: str, start: int, end: int) -> int:
    """The true end of a secret that `value_at` may have cut short."""
    if end - start == REACH and (bare := compiled(_BARE).match(raw, start)) and bare.end() >= end:
        return start + len(bare[0].rstrip(_CLOSING))
    return end
