"""Doubts about whether a draft still means what its sources did. Word lists and the entailment model judge together."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from governance import conditions
from governance.inputs.text import headline
from inference.entailment import Inference
from language.environments import environments_named
from language.folding import fold, is_chinese
from language.sentences import joined, sentences
from language.terms import query_terms
from language.tokens import estimate_tokens
from memory import remarks
from reviews.checks.findings import Finding, Question, Reason
from reviews.checks.inputs import CheckInput, SourceText
from reviews.checks.text.qualifiers import Limit, Qualifier, lost_qualifiers

# The model reads 512 tokens of a pair, and reads short ones best.
EXCERPT_TOKENS, SPOKEN_TOKENS, PREMISE_TOKENS = 160, 320, 360
# So few are read whole. Of more, a statement is read if it has this share of the source's terms that no other has.
FEW_STATEMENTS, SHARE_OF_TERMS = 2, 0.12

# Logits of `Inference.limits`: enough by itself, and enough to bear out a word list.
SURELY_LOST, SURELY_UNHEEDED, MAYBE_LOST = -0.75, -1.25, -3.0
UNSUPPORTED_BELOW = 0.15
# A list that compares values is seldom wrong. One that compares wordings often is.
_BY_VALUE = (Limit.ENVIRONMENT, Limit.VERSION, Limit.AMOUNT, Limit.REVERSAL)

_IN_ENGLISH = ("This applies only when {}.", "This does not apply when {}.")
_IN_CHINESE = ("仅当{}时适用。", "{}时不适用。")
_ENGLISH_WORD = re.compile(r"[\w'’-]+", re.ASCII)
_CLAUSE_END = re.compile(r"[，。！？；]|[,.!?;](?!\S)")
_OWN_CONDITIONS = re.compile(r"\A\((?:only when|not when|仅当|不适用于) .*?\)\s+")


def lost_conditions(case: CheckInput) -> Iterator[Finding | Question]:
    for source in case.sources_in_use:
        draft = case.said_of(source)
        # A quote is mostly a remark on the lesson, and means little by itself.
        quoted = remarks.lines_not_in("\n".join([source.excerpt, *source.said]), remarks.lines_of(source.quote))
        listed = [*_listed(case, source.excerpt, draft), *_listed(case, source.quote if quoted else "", draft)]
        passages = _passages([*sentences(source.excerpt), *quoted], EXCERPT_TOKENS)
        yield from _ask_about(
            case, source, [each for each in passages if not _holds(draft, each)], listed, Reason.LOST_WORDS
        )


def ignored_remarks(case: CheckInput) -> Iterator[Finding | Question]:
    """What the person said is mostly about other things, so the lists read only what shares a word with the lesson."""
    for source in case.sources_in_use:
        draft, lesson = case.said_of(source), set(query_terms(source.excerpt))
        lines = [
            line
            for line in remarks.lines_not_in(source.excerpt, source.said)
            if line != remarks.ERASED and not _holds(draft, line)
        ]
        near = [line for line in lines if lesson.intersection(query_terms(line))]
        listed = [each for line in near for each in _listed(case, line, draft) if each.words not in source.excerpt]
        yield from _ask_about(case, source, _passages(lines, SPOKEN_TOKENS), listed, Reason.LOST_SPOKEN)


def unsupported_statements(case: CheckInput) -> Iterator[Finding | Question]:
    """A typed text has no sources at all, and the page says so once instead."""
    told_by = {source.id: _told_by(source) for source in case.sources}
    for statement in case.statements if case.sources else ():
        cited = [source for source in case.sources if source.id in case.citations.get(statement.key, ())]
        told = [line for source in (*cited, *case.sources) for line in told_by[source.id]]
        text = joined(sentences(_OWN_CONDITIONS.sub("", statement.text)))
        finding = Finding(Reason.UNSUPPORTED, headline(statement.text).rstrip("…"), statement=statement.key)
        if statement.key in case.inherited or (cited and _holds("\n".join(told), text)):
            continue
        if text and estimate_tokens(text) <= EXCERPT_TOKENS:
            yield Question(
                (joined(_nearest(list(dict.fromkeys(told)), text)), text), partial(_judge_support, finding, bool(cited))
            )
        elif not cited:
            yield finding


def _judge_support(finding: Finding, is_cited: bool, inference: Inference | None) -> Iterator[Finding]:
    if inference is None:
        yield from () if is_cited else [finding]
    elif inference.entails < UNSUPPORTED_BELOW:
        yield finding.by_the_model if is_cited else finding


def _ask_about(
    case: CheckInput, source: SourceText, passages: Sequence[str], listed: Sequence[Qualifier], reason: Reason
) -> Iterator[Finding | Question]:
    blank = Finding(reason, statement=case.citing(source)[0].key, source=source.id)
    unread = list(dict.fromkeys(listed))
    for passage in passages:
        inside = [each for each in unread if " ".join(each.words.split()) in passage]
        unread = [each for each in unread if each not in inside]
        yield Question(
            (_premise(case, source, passage), passage), partial(_judge_limits, blank, passage, source.said, inside)
        )
    yield from (blank.about(each.words) for each in unread)


def _judge_limits(
    blank: Finding, passage: str, remarks: Sequence[str], listed: Sequence[Qualifier], inference: Inference | None
) -> Iterator[Finding]:
    is_spoken = blank.reason == Reason.LOST_SPOKEN
    enough = SURELY_UNHEEDED if is_spoken else SURELY_LOST
    remaining = [each for each in listed if inference is None or _is_borne_out(each, inference, is_spoken=is_spoken)]
    yield from (blank.about(each.words) for each in remaining)
    if inference and not remaining and inference.limits > enough:
        span = inference.start, inference.end
        words = _clauses_at(*_remark_at(passage, remarks, *span)) if is_spoken else _words_at(passage, *span)
        yield blank.about(words or headline(passage).rstrip("…")).by_the_model


def _is_borne_out(qualifier: Qualifier, inference: Inference, *, is_spoken: bool) -> bool:
    """Talk is full of versions, envs and negations that are about something else."""
    if is_spoken:
        return inference.limits > SURELY_UNHEEDED
    return qualifier.kind in _BY_VALUE or inference.limits > MAYBE_LOST


def _listed(case: CheckInput, text: str, draft: str) -> list[Qualifier]:
    return lost_qualifiers(text, draft=draft, applies_when=case.applies_when, not_when=case.not_when) if text else []


def _premise(case: CheckInput, source: SourceText, passage: str) -> str:
    """What the draft says on this passage's matter. It holds nothing else, so most edits leave it as it was."""
    statements = {" ".join(each.text.split()): each for each in case.drawing_on(source)}
    parts = _nearest(list(statements), passage)
    above = [case.title, *(heading for part in parts if part in statements for heading in statements[part].headings)]
    missing = set(query_terms(passage)).difference(*map(query_terms, parts))
    parts[:0] = [f"{each}:" for each in dict.fromkeys(above) if missing.intersection(query_terms(each))]
    forms = _IN_CHINESE if is_chinese(passage) else _IN_ENGLISH
    for form, lines in zip(forms, (case.applies_when, case.not_when), strict=True):
        parts += [form.format(line.rstrip(".。")) for line in lines if _bears_on(line, passage)]
    return joined(parts)


def _bears_on(line: str, passage: str) -> bool:
    """`project=web` or `env=test` must not pass for a warning which names neither."""
    condition = conditions.parse(line)
    if condition is None or condition.key not in conditions.WHEREABOUTS:
        return True
    return any(value in fold(passage) for value in condition.values) or (
        condition.key == "env" and bool(environments_named(passage))
    )


def _nearest(parts: Sequence[str], text: str) -> list[str]:
    """The fewest that cover the text's words, in their order. Anything more hides from the model what is missing."""
    if len(parts) <= FEW_STATEMENTS and sum(map(estimate_tokens, parts)) <= PREMISE_TOKENS:
        return list(parts)
    pieces = [piece for part in parts for piece in ([part] if len(part) <= 400 else _passages(sentences(part), 60))]
    theirs = [set(query_terms(fold(piece))) for piece in pieces]
    uncovered = set(query_terms(fold(text)))
    enough, room = max(2, SHARE_OF_TERMS * len(uncovered)), PREMISE_TOKENS
    chosen: set[int] = set()
    while pieces:
        best = max(range(len(pieces)), key=lambda at: len(uncovered & theirs[at]))
        room -= estimate_tokens(pieces[best])
        if chosen and (room < 0 or len(uncovered & theirs[best]) < enough):
            break
        chosen.add(best)
        uncovered -= theirs[best]
    return [pieces[at] for at in sorted(chosen)]


def _passages(parts: Sequence[str], tokens: int) -> list[str]:
    """Runs of neighbouring parts, each within so many tokens unless one part alone is longer."""
    runs: list[list[str]] = []
    room = 0
    for part in parts:
        if (cost := estimate_tokens(part)) > room:
            runs.append([])
            room = tokens
        runs[-1].append(part)
        room -= cost
    return list(map(joined, runs))


def _told_by(source: SourceText) -> list[str]:
    return list(filter(None, [source.excerpt, *remarks.lines_not_in(source.excerpt, [source.quote, *source.said])]))


def _holds(text: str, passage: str) -> bool:
    """Word for word, but for case, spacing and the last full stop."""
    whole = " ".join(fold(text).split())
    return all(" ".join(fold(sentence).split()).strip(".。!-*+# ") in whole for sentence in sentences(passage))


def _words_at(text: str, start: int, end: int) -> str:
    """With the rest of any English word that the model's tokens cut in two."""
    for word in _ENGLISH_WORD.finditer(text):
        if word.start() < end and word.end() > start:
            start, end = min(start, word.start()), max(end, word.end())
    return text[start:end].strip(" ,.;，。；")


def _remark_at(passage: str, remarks: Sequence[str], start: int, end: int) -> tuple[str, int, int]:
    """The one that has most of this stretch, and where in it the stretch lies."""
    spans = [(at, at + len(each)) for each in remarks if (at := passage.find(each)) >= 0] or [(0, len(passage))]
    first, last = max(spans, key=lambda span: min(end, span[1]) - max(start, span[0]))
    return passage[first:last], start - first, end - first


def _clauses_at(text: str, start: int, end: int) -> str:
    ends = [match.span() for match in _CLAUSE_END.finditer(text)]
    first = max((after for _at, after in ends if after <= start + 1), default=0)
    last = min((at for at, _after in ends if at >= end - 1 and at > first), default=len(text))
    return text[first:last].strip()
