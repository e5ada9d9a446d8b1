"""A person's own rule, fact, correction or preference, whole and in their words."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from math import inf, log

from language.environments import environments_named
from language.folding import has_chinese, simplified
from language.one_offs import is_one_off
from language.sentences import is_question, joined
from memory.capture.reader import Reader
from memory.capture.shortcuts import shortcuts
from memory.capture.turns import FoundLesson, Turn, spoken_sentences, subject_terms
from memory.models import Kind
from memory.remarks import may_limit

LONGEST_DICTATION = 4_000
LONGEST_REFERENT = 400
# In a longer message, an "always" is more likely to be in a pasted document than to be the person's own.
MOST_SENTENCES = 12
# In log-odds. A session opens with a task or a trouble, which is full of facts that do not last.
BAR, AT_THE_OPENING = 1.0, 3.0
ASKING = 1.5  # One who asks for something is more often describing the task.
# A first or last sentence below this is a reaction or an order for the moment, and is left out.
ASIDE = -1.5
FEW_TERMS = 4


def _opening(*patterns: str) -> re.Pattern[str]:
    filler = (
        r"(?:(?:ok(?:ay)?|also|and|oh|btw|by the way|so|one more thing|thanks|great|good|yes|please|pls|just|now)\b"
        r"|好的?|嗯|另外|对了|还有|顺便|谢谢|请|麻烦)[\s,，:：、—-]*+"
    )
    return re.compile(rf"(?:{filler}){{0,4}}(?:{'|'.join(patterns)})", re.IGNORECASE)


_GAP = r"[\s,，:：、—-]*+"
_REMEMBER_EN = (
    r"(?:(?:can|could|will) you (?:please )?|i (?:want|need|'d like) you to |you should )?"
    r"(?:remember(?! (?:me|when|how|what|why|where|who)\b)|(?:keep|bear) (?:this |that |it )?in mind|make a note"
    r"|(?:don['’]?t|do not) forget(?! to\b)|for future reference|note (?:this )?down|note(?= for | that ))\b"
    r"(?: (?:this|that|it)\b(?=\s*(?:[.!,:]|$|for )))?(?: for (?:next time|later|the future|future reference))?"
)
_REMEMBER_ZH = (
    r"(?:你|帮我|给我|以后|一定|要)*(?:记住(?!密码|登录|我(?![们的]))|记一下|记下来?|记着|记好|牢记|切记|(?<=以后)记得)"
    r"(?:这一?[点条个](?=[\s,，:：。！]|$))?[了啊哦哈]?"
)
_REMEMBER = _opening(rf"(?:{_REMEMBER_EN}|{_REMEMBER_ZH}){_GAP}(?:that |to )?")
_REMEMBER_AFTER = re.compile(rf"[,，;；—]\s*(?:so |please |请)?(?:{_REMEMBER_EN}|{_REMEMBER_ZH})\W*$", re.IGNORECASE)
_ASKS_TO = re.compile(r"(?i)\b(?:can|could|will) you\b")

_NOT_A_THING = r"(?! (?:it|that|this|these|those|your|what|how|the (?:first|second|last|other|idea|plan|look))\b)"
_PREFERENCE = _opening(
    rf"(?:i|we) (?:really |always |usually |generally |much |strongly )?"
    rf"(?:prefer|like|hate|dislike|(?:don['’]?t|do not) like)\b{_NOT_A_THING}",
    r"(?:don['’]?t|do not) ever\b|not just this (?:once|time)\W+(?:always|never)\b",
    r"i(?:['’]d| would) (?:rather|prefer) (?:that )?you\b|stop [a-z]+ing\b.*\b(?:every|all the time|i hate)\b",
    r"my preference is|i (?:always|never) (?:use|want|write)\b",
    r"(?:always|never) (?!(?:mind|fails?|works?|gets?|happens?|seen|heard|had|been|thought|knew|the|an?)\b)"
    r"[a-z]+(?<!ed)\b",
    r"(?:from now on|going forward|in (?:the )?future)\b(?!,? (?:we|i|it) (?:might|may|could)\b)|.*\bfrom now on\W*$",
    r"我们?(?:个人|一般|通常|比较|更|还是|一直|不太?)*(?:喜欢|偏好|习惯|倾向于?|讨厌)(?![这那你了])",
    r"(?:以后|今后|往后|从现在[起开]始?|从今以后)(?!再|可能|也许|有空).{0,20}?(?:都|一律|请|不要|别|统一|要|用|先|always|never)",
    r"(?:永远|始终|一律|总是)(?:不要|别|使?用|先|要)|(?:别|不要)再(?:使?用|写|加)",
)

_RULE = _opening(
    r"(?:no,? )?we (?:always|never|only|don['’]?t|do not|use)\b|(?:don['’]?t|do not) use \S+,? use\b",
    r".{0,20}(?:我们|咱们).{0,12}(?:都|一律|从不|统一)",
)
_INTERJECTION = re.compile(
    r"(?i)(?:(?:a+h+|o+h+|ugh|argh|hm+|lol|yeah|yep|ok(?:ay)?|so|also|and|btw|fyi|whoa|hang on|sigh|nah|nope"
    r"|(?:no+|wait|stop)(?=[,.!]))\b[\s,.!:]*|(?:嗯|哦|哎|啊|唉|对了|另外|还有|不对|不行|打住|等下)[\s，。！：,]+)*"
)
_REQUESTS = re.compile(r"(?i)\b(?:(?:can|could) (?:you|we)|let['’]s|i['’]d like)\b")
_SUPPOSES = _opening(r"(?:if we ever|what if|say we|suppose|imagine|maybe|in the future,? i['’]d)\b|要是|假如|万一")
_ABOUT_ONESELF = re.compile(
    r"(?i)\b(?:i (?:like|hate|want|prefer|can['’]?t stand)|(?:to|for|give|show|tell|ask) me)\b"
    r"|[给跟替]我(?!们)|我(?:习惯|看)"
)
_ABOUT_THE_TEAM = re.compile(r"(?i)\b(?:we|our|us)\b|我们|咱")
# After one of these lines come somebody else's words.
_PASTE = re.compile(r"(?m)(?<=[:：])[ \t]*\n|^\s*(?:#+ |【)")

_WRONG = _opening(
    r"(?:(?:no|nope)[\s,.!—-]+)?(?:(?:that|this|it)(?:['’]s| is) |you['’]re |you are )?"
    rf"(?:wrong|incorrect|not (?:right|correct|true)|correction)(?:\s*[,.!:;—-]|$){_GAP}",
    rf"(?:不对|错了|你?[搞说弄记]错了|更正一?下?|纠正一?下?)[啊哦吧]?(?:[,，。！!:：\s]|$){_GAP}",
)
_NO = _opening(
    rf"(?:no(?:,? no){{0,3}}|nope|nah|actually|不是?|其实)(?:\s*[,，.。!！:—-]){_GAP}",
    r"actually (?=.+, not )|(?=不是.+[,，]\s*而?是)",
)
_CONTRAST = re.compile(r"(?i)[,;—] ?not\b|\binstead of\b|\brather than\b|(?:\bnot|n't) .+\bbut\b|不是|而非|而是")
_STATES = re.compile(
    r"(?i)\b(?:is|are|was|has|uses?|runs?|listens?|lives?|needs?|requires?|must|should)\b|['’]s\b|[是在用]|应该|必须"
)
_PASSING = re.compile(
    r"(?i)\b(?:let['’]?s|let me|never ?mind|i (?:meant|mean|think|guess)|(?:other|this|that) (?:one|file|line)|fine"
    r"|thanks|(?:all|enough) for)\b|算了|另一个|另外一个|我是说|我的意思|这个文件|那个文件|这一行|没关系|谢谢"
)
_PRONOUN = re.compile(
    r"(?i)(?:it|they|that|this|those|these)(?:['’]?s|['’]re| is| are| was| should)\b|它|应该是|是|不是"
)


def stated_lessons(turn: Turn, earlier: Sequence[Turn], reader: Reader) -> Iterator[FoundLesson]:
    """The lessons that a person states in one turn. `earlier` holds the messages before it."""
    dictated = [find for at in range(len(turn.sentences)) if (find := _dictated(turn, at, earlier))]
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
    is_cued = any(map(_is_cued, said)) or _is_a_correction(sentences, earlier)
    if (
        not is_cued
        and any(any(shortcuts(each)) for each in said)
        and not _ABOUT_THE_TEAM.search(simplified(joined(said)))
    ):
        return -inf  # Leave to cut a corner is no rule, whatever is said beside it.
    is_opening = not is_cued and not any(each.by_agent for each in earlier)
    whole = reader.odds("lesson", joined(said), is_cued=is_cued)
    best = max(reader.odds("lesson", each) for each in said) - log(len(said))
    return max(whole, (whole + best) / 2) - AT_THE_OPENING * is_opening - ASKING * _asks(sentences)


def _stated(turn: Turn, sentences: list[str], earlier: Sequence[Turn], reader: Reader) -> FoundLesson | None:
    """One unbroken stretch of the message."""

    if odds_of_a_lesson(sentences, earlier, reader) < BAR:
        return None
    is_correction = _is_a_correction(sentences, earlier)
    quote = joined(_without_asides(sentences, reader) if reader.has_model else sentences)
    opening = _WRONG.match(simplified(quote)) or _INTERJECTION.match(simplified(quote))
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
    is_personal = _is_preference(text) or (_ABOUT_ONESELF.search(text) and not _ABOUT_THE_TEAM.search(simplified(text)))
    kind = Kind.CORRECTION if is_correction else Kind.PREFERENCE if is_personal else Kind.FACT
    return FoundLesson(text=lesson, kind=kind, quote=quote, turns=tuple(turns), claims=(text,), confidence=0.7)


def _dictated(turn: Turn, position: int, earlier: Sequence[Turn]) -> FoundLesson | None:
    sentence = turn.sentences[position]
    if is_question(sentence) and not _ASKS_TO.search(sentence):
        return None
    quote, turns = sentence, [turn]
    if closing := _REMEMBER_AFTER.search(simplified(sentence)):
        text = sentence[: closing.start()]
    elif not (opening := _REMEMBER.match(simplified(sentence))):
        return None
    elif sentence.endswith((":", "：")):
        # What follows is the lesson, list, code and all.
        rest = turn.words.partition(sentence)[2]
        text, quote = (sentence[opening.end() :] + rest).strip(), sentence + rest
    elif subject_terms(sentence[opening.end() :]):
        text = sentence[opening.end() :].rstrip("?？")
    elif position:
        text = turn.sentences[position - 1]
        quote = joined([text, sentence])
    elif len(turn.sentences) > 1:
        text = turn.sentences[1]
        quote = joined([sentence, text])
    elif earlier and len(earlier[-1].text) <= LONGEST_REFERENT:
        text, turns = joined([each for each in earlier[-1].sentences if not is_question(each)]), [earlier[-1], turn]
    else:
        return None
    if len(subject_terms(text)) < 2 or len(quote) > LONGEST_DICTATION:
        return None
    return FoundLesson(
        text=text,
        kind=Kind.PREFERENCE if _is_preference(text) else Kind.FACT,
        quote=quote,
        turns=tuple(turns),
        claims=(text,),
        in_own_words=turns[0].by_person,
        confidence=0.9,
    )


def _is_a_correction(sentences: Sequence[str], earlier: Sequence[Turn]) -> bool:
    first = simplified(sentences[0])
    if not (earlier and earlier[-1].by_agent and (opening := _WRONG.match(first) or _NO.match(first))):
        return False
    text = first[opening.end() :].strip() or simplified(joined(list(sentences[1:2])))
    # After a question, "no" is only an answer. "Actually" is as often a change of mind.
    is_weak = opening.re is _NO and (
        any(map(is_question, earlier[-1].sentences[-1:])) or re.search("(?i)actually|其实", opening[0])
    )
    is_claim = _CONTRAST.search(text) or (_STATES.search(text) and not is_weak)
    return bool(is_claim) and not is_question(text) and not _PASSING.search(text)


def _without_asides(sentences: list[str], reader: Reader) -> list[str]:
    odds = [reader.odds("lesson", each) for each in sentences]
    best = odds.index(max(odds))

    def is_an_aside(at: int, sentence: str) -> bool:
        if (
            at == best
            or odds[at] >= ASIDE
            or _is_cued(sentence)
            or is_one_off(sentence)
            or environments_named(sentence)
        ):
            return False
        if at < best:
            return not _PRONOUN.match(sentences[at + 1])
        # What to do about a fact comes after it, and is part of it.
        return is_question(sentence) or not (
            may_limit(sentence) or sum(map(_weight, subject_terms(sentence))) >= FEW_TERMS
        )

    telling = [at for at, sentence in enumerate(sentences) if not is_an_aside(at, sentence)]
    return sentences[telling[0] : telling[-1] + 1]


def _asks(sentences: Sequence[str]) -> bool:
    return any(is_question(each) or _REQUESTS.search(each) for each in sentences)


def _weight(term: str) -> float:
    """Chinese terms overlap."""
    return 1 if term.isascii() else 0.4


def _is_cued(sentence: str) -> bool:
    return _is_preference(sentence) or (bool(_RULE.match(simplified(sentence))) and not is_question(sentence))


def _is_preference(sentence: str) -> bool:
    return (
        bool(_PREFERENCE.match(simplified(sentence)))
        and not is_question(sentence)
        and len(subject_terms(sentence)) >= 2
    )
