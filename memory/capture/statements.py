"""A person's own rule, fact, correction or preference, whole and in their words."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from math import inf, log

from language.environments import environments_named
from language.folding import has_chinese, simplified
from language.one_offs import is_one_off
from language.sentences import is_question, joined
from memory.capture.cues import WRONG, is_a_correction, is_cued, is_preference, opening_with
from memory.capture.dictated import dictated_at
from memory.capture.reader import Reader
from memory.capture.shortcuts import shortcuts
from memory.capture.turns import FoundLesson, Turn, spoken_sentences, subject_terms
from memory.models import Kind
from memory.remarks import may_limit

# In a longer message, an "always" is more likely to be in a pasted document than to be the person's own.
MOST_SENTENCES = 12
# In log-odds. A session opens with a task or a trouble, which is full of facts that do not last.
BAR, AT_THE_OPENING = 1.0, 3.0
ASKING = 1.5  # One who asks for something is more often describing the task.
# A first or last sentence below this is a reaction or an order for the moment, and is left out.
ASIDE = -1.5
FEW_TERMS = 4


_INTERJECTION = re.compile(
    r"(?i)(?:(?:a+h+|o+h+|ugh|argh|hm+|lol|yeah|yep|ok(?:ay)?|so|also|and|btw|fyi|whoa|hang on|sigh|nah|nope"
    r"|(?:no+|wait|stop)(?=[,.!]))\b[\s,.!:]*|(?:嗯|哦|哎|啊|唉|对了|另外|还有|不对|不行|打住|等下)[\s，。！：,]+)*"
)
_REQUESTS = re.compile(r"(?i)\b(?:(?:can|could) (?:you|we)|let['’]s|i['’]d like)\b")
_SUPPOSES = opening_with(r"(?:if we ever|what if|say we|suppose|imagine|maybe|in the future,? i['’]d)\b|要是|假如|万一")
_ABOUT_ONESELF = re.compile(
    r"(?i)\b(?:i (?:like|hate|want|prefer|can['’]?t stand)|(?:to|for|give|show|tell|ask) me)\b"
    r"|[给跟替]我(?!们)|我(?:习惯|看)"
)
_ABOUT_THE_TEAM = re.compile(r"(?i)\b(?:we|our|us)\b|我们|咱")
# After one of these lines come somebody else's words.
_PASTE = re.compile(r"(?m)(?<=[:：])[ \t]*\n|^\s*(?:#+ |【|\[\w+\] )")

_PRONOUN = re.compile(
    r"(?i)(?:it|they|that|this|those|these)(?:['’]?s|['’]re| is| are| was| should)\b|它|应该是|是|不是"
)


def stated_lessons(turn: Turn, earlier: Sequence[Turn], reader: Reader) -> Iterator[FoundLesson]:
    """The lessons that a person states in one turn. `earlier` holds the messages before it."""
    dictated = [find for at in range(len(turn.sentences)) if (find := dictated_at(turn, at, earlier))]
    yield from dictated
    own = list(takewhile(lambda each: not any(each in find.quote for find in dictated), own_sentences(turn)))
    if own and (find := _stated(turn, own, earlier, reader)):
        yield find


def own_sentences(turn: Turn) -> list[str]:
    """Those before anything that looks pasted."""
    return spoken_sentences(_PASTE.split(turn.words, maxsplit=1)[0]) if len(turn.sentences) <= MOST_SENTENCES else []


def odds_of_a_lesson(sentences: Sequence[str], earlier: Sequence[Turn], reader: Reader) -> float:
    """By the whole message, and by its most telling sentence."""
    if not (said := [each for each in sentences if not (is_question(each) or _SUPPOSES.match(simplified(each)))]):
        return -inf
    has_cue = any(map(is_cued, said)) or is_a_correction(sentences, earlier)
    if (
        not has_cue
        and any(any(shortcuts(each)) for each in said)
        and not _ABOUT_THE_TEAM.search(simplified(joined(said)))
    ):
        return -inf  # Leave to cut a corner is no rule, whatever is said beside it.
    is_opening = not has_cue and not any(each.by_agent for each in earlier)
    whole = reader.odds("lesson", joined(said), is_cued=has_cue)
    best = max(reader.odds("lesson", each) for each in said) - log(len(said))
    return max(whole, (whole + best) / 2) - AT_THE_OPENING * is_opening - ASKING * _asks(sentences)


def _stated(turn: Turn, sentences: list[str], earlier: Sequence[Turn], reader: Reader) -> FoundLesson | None:
    """One unbroken stretch of the message."""
    if odds_of_a_lesson(sentences, earlier, reader) < BAR:
        return None
    is_correction = is_a_correction(sentences, earlier)
    quote = joined(_without_asides(sentences, reader))
    opening = WRONG.match(simplified(quote)) or _INTERJECTION.match(simplified(quote))
    text, turns = quote[opening.end() if opening else 0 :], [turn]
    if len(subject_terms(text)) < 1 + (not is_correction):
        return None
    lesson = text
    if is_correction and _PRONOUN.match(text) and len(subject_terms(text)) <= FEW_TERMS:
        # "It's 7412" means nothing without what was asked.
        asked = next((each for each in reversed(earlier) if each.by_person and each.sentences), None)
        if asked is None:
            return None
        subject = next(filter(is_question, asked.sentences), asked.sentences[0])
        turns, lesson = [asked, turn], f"关于“{subject}”：{text}" if has_chinese(text) else f"On “{subject}”: {text}"
    is_personal = is_preference(text) or (_ABOUT_ONESELF.search(text) and not _ABOUT_THE_TEAM.search(simplified(text)))
    kind = Kind.CORRECTION if is_correction else Kind.PREFERENCE if is_personal else Kind.FACT
    return FoundLesson(text=lesson, kind=kind, quote=quote, turns=tuple(turns), claims=(text,), confidence=0.7)


def _without_asides(sentences: list[str], reader: Reader) -> list[str]:
    odds = [reader.odds("lesson", each, is_cued=is_cued(each)) for each in sentences]
    best = odds.index(max(odds))

    def is_an_aside(at: int, sentence: str) -> bool:
        if at == best or odds[at] >= ASIDE or is_one_off(sentence) or environments_named(sentence):
            return False
        words = sum(1 if term.isascii() else 0.4 for term in subject_terms(sentence))
        if at < best:
            return words < 2 * FEW_TERMS and not _PRONOUN.match(sentences[at + 1])
        # What to do about a fact comes after it, and is part of it.
        return is_question(sentence) or (words < FEW_TERMS and not may_limit(sentence))

    telling = [at for at, sentence in enumerate(sentences) if not is_an_aside(at, sentence)]
    return sentences[telling[0] : telling[-1] + 1] if reader.has_model or odds[best] > 0 else sentences


def _asks(sentences: Sequence[str]) -> bool:
    return any(is_question(each) or _REQUESTS.search(each) for each in sentences)
