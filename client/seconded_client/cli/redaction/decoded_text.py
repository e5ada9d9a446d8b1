"""Finding things in a text as its reader sees it, and changing them in the text as it is written."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from seconded_client.masking import MASK, Span, secrets_in

Edit = tuple[Span, str]

_MAX_PASSES = 5


class Escapes(NamedTuple):
    """What is not read as it is written, and how it is read. The pattern's group `frame` outlasts any edit."""

    pattern: re.Pattern[str]
    read: Callable[[re.Match[str]], str]


class _Piece(NamedTuple):
    start: int
    end: int
    shown: str
    is_verbatim: bool = False
    is_frame: bool = False


class DecodedText:
    def __init__(self, written: str, notation: Escapes) -> None:
        self._written = written
        self._pieces = list(_pieces(written, notation))
        self._offsets = [0]
        for piece in self._pieces:
            self._offsets.append(self._offsets[-1] + len(piece.shown))
        self.text = "".join(piece.shown for piece in self._pieces)

    def edited(self, edits: Iterable[Edit], *, frames: Callable[[str], str] = str) -> str:
        """The written text, with each span of `text` replaced. Of the frames in a span, `frames` says what stays."""
        return edited(self._written, (each for edit in edits for each in self._as_written(edit, frames)))

    def _as_written(self, edit: Edit, frames: Callable[[str], str]) -> Iterator[Edit]:
        (start, end), new = edit
        at = bisect_right(self._offsets, start) - 1
        while at < len(self._pieces) and (offset := self._offsets[at]) < end:
            piece, at = self._pieces[at], at + 1
            if piece.is_frame:
                yield (piece.start, piece.end), frames(self._written[piece.start : piece.end])
                continue
            if piece.is_verbatim:
                yield (piece.start + max(start - offset, 0), min(piece.start + end - offset, piece.end)), new
            else:
                yield (piece.start, piece.end), new
            new = ""


def edited(text: str, edits: Iterable[Edit]) -> str:
    """The edits come in order, and none overlaps another."""
    kept, position = [], 0
    for (start, end), new in edits:
        kept += [text[position:start], new]
        position = end
    return "".join(kept) + text[position:]


def masked(written: str, notation: Escapes) -> str:
    """A secret of several lines is masked line by line, so that the lines after it keep their numbers."""
    for _ in range(_MAX_PASSES):
        view = DecodedText(written, notation)
        lines = (
            line for span in secrets_in(view.text) for line in re.compile(r"\S(?:.*\S)?").finditer(view.text, *span)
        )
        if not (edits := [(line.span(), MASK) for line in lines if line[0] != MASK]):
            break
        written = view.edited(edits)
    return written


def _pieces(written: str, notation: Escapes) -> Iterator[_Piece]:
    position = 0
    for match in notation.pattern.finditer(written):
        yield _Piece(position, match.start(), written[position : match.start()], is_verbatim=True)
        yield _Piece(*match.span(), notation.read(match), is_frame=match["frame"] is not None)
        position = match.end()
    yield _Piece(position, len(written), written[position:], is_verbatim=True)
