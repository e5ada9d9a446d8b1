"""Turns the bytes of a file into text, whichever editor saved it. The command line and the server read alike."""

import codecs
import re
from collections import Counter
from collections.abc import Callable

# UTF-32 comes first, because its little-endian mark begins with that of UTF-16.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
    "\ufeff".encode("gb18030"): "gb18030",
}
# Bell, backspace and escape are left out: they come with pasted terminal output.
_CONTROL = re.compile(r"[\x00-\x06\x0e-\x19\x1c-\x1f]")
_LINE_END = re.compile(r"\r\n?")
# Western text has its accents one or two at a time. Long runs, or UTF-8's own sequences, mean another encoding.
_NOT_WESTERN = re.compile(rb"[\xc0-\xff]{4}|[\xa1-\xff]{6}|[\xc2\xc3][\x80-\xbf]|[\xe2-\xe9][\x80-\x9f\xa1-\xbf]{2}")


class Undecodable(Exception):
    """The file is damaged at `line`, or in an encoding that cannot be recognised."""

    def __init__(self, before: str) -> None:
        self.line = _LINE_END.sub("\n", before).count("\n") + 1


class Binary(Undecodable):
    pass


def text_of(data: bytes) -> str:
    """With LF line ends and no byte order mark."""
    text = _by_its_mark(data) or _as_utf16(data) or _as_bytes(data)
    text = _LINE_END.sub("\n", text).lstrip("\ufeff").removesuffix("\x1a")
    if control := _CONTROL.search(text):
        raise Binary(text[: control.start()])
    return text


def _by_its_mark(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            try:
                return data.decode(encoding)
            except UnicodeDecodeError as error:
                raise Undecodable(data[: error.start].decode(encoding)) from error
    return None


def _as_utf16(data: bytes) -> str | None:
    """UTF-16 without a mark shows itself by its zero bytes: any space or line end has one."""
    if b"\0" not in data:
        return None
    readings = [text for encoding in ("utf-16-le", "utf-16-be") if (text := _attempt(data, encoding))]
    plausible = [text for text in readings if not _CONTROL.search(text) and _share(text, _is_everyday) >= 0.7]
    return max(plausible, key=lambda text: _share(text, str.isascii), default=None)


def _as_bytes(data: bytes) -> str:
    if data.startswith(b"%PDF-"):
        raise Binary("")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as error:
        raw = data.decode("latin-1")
        if control := _CONTROL.search(raw):
            raise Binary(raw[: control.start()]) from error
        if text := _as_gb18030(data) or _as_windows_1252(data):
            return text
        raise Undecodable(raw[: error.start]) from error


def _as_gb18030(data: bytes) -> str | None:
    """Other encodings often pass as GB18030 too, but then they come out as rare characters."""
    text = None if _has_only_western_words(data) else _attempt(data, "gb18030")
    return text if text and _share(re.sub(r"[\x00-\x7f]+", "", text), _is_everyday) >= 0.5 else None


def _has_only_western_words(data: bytes) -> bool:
    """The two accents of ATENÇÃO are also one common Chinese character."""
    words = (word[0].decode("latin-1") for word in re.finditer(rb"[A-Za-z\x80-\xff]+", data) if not word[0].isascii())
    return all(word.isalpha() and word.isupper() and word[:3].isascii() for word in words)


def _as_windows_1252(data: bytes) -> str | None:
    return None if _NOT_WESTERN.search(data) else _attempt(data, "cp1252")


def _attempt(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return None


def _share(text: str, test: Callable[[str], bool]) -> float:
    return sum(count for character, count in Counter(text).items() if test(character)) / len(text)


def _is_everyday(character: str) -> bool:
    """Latin letters, punctuation, symbols and emoji, and the 3,755 commonest Chinese characters (GB 2312, level 1)."""
    if "\u4e00" <= character <= "\u9fff":
        return b"\xb0" <= character.encode("gb2312", "ignore") < b"\xd8"
    return (
        character < "\u0370"
        or "\u2000" <= character < "\u3040"
        or "\ufe00" <= character < "\ufff0"
        or "\U0001f000" <= character < "\U00020000"
    )
