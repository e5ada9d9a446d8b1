"""Finding where a text quotes some wordings, whatever its case, punctuation and line breaks."""

import json
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, MatchKind

from language.folding import caseless, letters, origins_of_letters
from language.sentences import sentences

# In UTF-8 bytes of letters and digits.
FEWEST_LETTERS, HALF_A_SHORT_TEXT, DISTINCTIVE_SENTENCE = 6, 12, 20
MOST_OF_IT = 0.6
# In letters. A list's number may stand between two lines of a quote.
SMALL_GAP = 2

# What letters leave out, and yet makes another lesson: 1.5 is not 15, and `< 8` is not `>= 8`.
# A quotation's `>` is no comparison.
_FACT = re.compile(r"(?:(?<![\w-])-)?\d+(?:\.\d+)*|<=?(?![a-z/-])|(?<![-=])>=?(?= ?[v$\d])|[≤≥≠]|!=")
_QUOTATION_MARKER = re.compile(r"^[ \t>]+", re.MULTILINE)
_GOES_ON = re.compile(r"[A-Za-z0-9]|(?<=\d)\.\d")
_ENDS_A_WORD = re.compile(r"(?:[^A-Za-z0-9]|\\[nrt]|\\u[0-9a-f]{4})\Z|\A\Z")
_FULL_STOPS = frozenset(".。!！?？")


@dataclass(eq=False)
class _Piece:
    """A wording or a part of one."""

    letters: str
    is_enough: bool = False  # It is a quote by itself.
    wordings: set[int] = field(default_factory=set)
    facts: set[tuple[str, ...]] = field(default_factory=set)
    marks: set[str] = field(default_factory=set)  # The punctuation around it, which goes with it.


class _Match(NamedTuple):
    """Its ends are counted in letters."""

    start: int
    end: int
    piece: _Piece


class QuoteFinder:
    def __init__(self, wordings: Sequence[str], *, by_sentence: Container[str]) -> None:
        self._lengths = [len(letters(wording)) for wording in wordings]
        # Wordings, sentences and lines are looked for apart, or a longer match would hide those inside it.
        levels: list[dict[str, _Piece]] = [{}, {}, {}]
        pieces: dict[str, _Piece] = {}
        for number, wording in enumerate(wordings):
            for level, part, is_enough in _parts_of(wording) if wording in by_sentence else [(0, wording, True)]:
                for form in _forms_of(part) if _size(part) >= FEWEST_LETTERS else ():
                    piece = levels[level][letters(form)] = pieces.setdefault(letters(form), _Piece(letters(form)))
                    piece.is_enough |= is_enough
                    piece.wordings.add(number)
                    piece.facts.add(_facts(form))
                    piece.marks.update(mark for mark in form[:3] + form[-3:] if mark.strip() and not letters(mark))
        self._levels = [
            (AhoCorasick(level, matchkind=MatchKind.LeftmostLongest), list(level.values())) for level in levels if level
        ]
        signs = [form for each in wordings if _size(each) < FEWEST_LETTERS for form in _forms_of(each)]
        self._only_signs = re.compile("|".join(map(re.escape, signs)) or r"\A(?!)")

    def spans(self, text: str, unless_in: str = "") -> list[tuple[int, int]]:
        """In order. They may overlap. Words that `unless_in` has too are no quote."""
        spans = [found.span() for found in self._only_signs.finditer(text) if found[0] not in unless_in]
        flat = letters(text)
        matches = {
            _Match(start, end, pieces[at])
            for automaton, pieces in self._levels
            for at, start, end in automaton.find_matches_as_indexes(flat)
        }
        if matches:
            origins, theirs = origins_of_letters(text), letters(unless_in)
            spared = {piece for piece in {match.piece for match in matches} if piece.letters in theirs}
            placed = {
                match: span
                for match in sorted(matches, key=lambda match: match[:2])
                if match.piece not in spared
                and (span := _as_written(text, origins[match.start], origins[match.end - 1] + 1, match.piece))
            }
            spans += [placed[match] for match in self._quotes_among(list(placed))]
        return sorted(spans)

    def _quotes_among(self, matches: Sequence[_Match]) -> Iterator[_Match]:
        """A short piece is one only beside another of the same wording, or if most of that wording is there."""
        found = Counter[int]()
        for piece in {match.piece for match in matches}:
            found.update(dict.fromkeys(piece.wordings, len(piece.letters)))
        most_of = {number for number, count in found.items() if count >= MOST_OF_IT * self._lengths[number]}
        for run in _runs(matches):
            pieces = {match.piece for match in run}
            is_long = len(pieces) > 1 and sum(len(each.letters.encode()) for each in pieces) >= DISTINCTIVE_SENTENCE
            yield from (
                match
                for match in run
                if is_long or match.piece.is_enough or not most_of.isdisjoint(match.piece.wordings)
            )


def _runs(matches: Iterable[_Match]) -> list[list[_Match]]:
    runs: list[list[_Match]] = []
    for match in matches:
        last = runs[-1][-1] if runs else None
        if last and match.start <= last.end + SMALL_GAP and not last.piece.wordings.isdisjoint(match.piece.wordings):
            runs[-1].append(match)
        else:
            runs.append([match])
    return runs


def _as_written(text: str, start: int, end: int, piece: _Piece) -> tuple[int, int] | None:
    """Its span with its punctuation, or None if the same letters say something else here."""
    starts_mid_word = text[start].isascii() and not _ENDS_A_WORD.search(text[max(start - 6, 0) : start])
    if starts_mid_word or (text[end - 1].isascii() and _GOES_ON.match(text, end)):
        return None
    while start and text[start - 1] in piece.marks - _FULL_STOPS:
        start -= 1
    while end < len(text) and text[end] in piece.marks:
        end += 1
    return (start, end) if _facts(text[start:end]) in piece.facts else None


def _facts(text: str) -> tuple[str, ...]:
    return tuple(_FACT.findall(caseless(_QUOTATION_MARKER.sub("", text))))


def _parts_of(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each with its level, and whether it is a quote by itself. A line is not: many a text has the same command."""
    yield 0, text, True
    enough = min(DISTINCTIVE_SENTENCE, max(_size(text) / 2, HALF_A_SHORT_TEXT))
    yield from ((1, sentence, _size(sentence) >= enough) for sentence in sentences(text))
    yield from ((2, line.strip(), False) for line in text.splitlines() if not line.lstrip().startswith(("```", "~~~")))


def _forms_of(wording: str) -> Iterable[str]:
    """As it is, and as it stands inside JSON, such as the arguments of a logged tool call."""
    return dict.fromkeys([wording, *(json.dumps(wording, ensure_ascii=each)[1:-1] for each in (False, True))])


def _size(text: str) -> int:
    return len(letters(text).encode())
