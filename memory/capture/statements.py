"""Lessons that a person states outright: “remember …”, a correction, a preference."""

import re
from collections.abc import Iterator, Sequence

from language.folding import has_chinese
from language.sentences import is_question, joined
from memory.capture.turns import FoundLesson, Turn, subject_terms
from memory.models import Kind

LONGEST_DICTATION = 4_000
LONGEST_REFERENT = 400
# In a longer message, an "always" is more likely to be in a pasted document than to be the person's own.
MOST_SENTENCES = 12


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
    r"|(?:don['’]?t|do not) forget(?! to\b)|for future reference|note (?:this )?down|note(?= for ))\b"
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
    r"my preference is|(?:i|we) (?:always|never) (?:use|want|write)\b",
    r"(?:always|never) (?!(?:mind|fails?|works?|gets?|happens?|seen|heard|had|been|thought|knew|the|an?)\b)"
    r"[a-z]+(?<!ed)\b",
    r"(?:from now on|going forward|in (?:the )?future)\b(?!,? (?:we|i|it) (?:might|may|could)\b)|.*\bfrom now on\W*$",
    r"我们?(?:个人|一般|通常|比较|更|还是|一直|不太?)*(?:喜欢|偏好|习惯|倾向于?|讨厌)(?![这那你了])",
    r"(?:以后|今后|往后|从现在[起开]始?|从今以后)(?!再|可能|也许|有空).{0,20}?(?:都|一律|请|不要|别|统一|要|用|先|always|never)",
    r"(?:永远|始终|一律|总是)(?:不要|别|使?用|先|要)|(?:别|不要)再(?:使?用|写|加)",
)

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
    r"(?i)(?:it|they|that|this|those|these)(?:['’]s|['’]re| is| are| was| should)\b|它|应该是|是|不是"
)


def stated_lessons(turn: Turn, earlier: Sequence[Turn]) -> Iterator[FoundLesson]:
    """The lessons that a person states in one turn. `earlier` holds the messages before it."""
    sentences = turn.sentences
    taken: set[int] = set()
    for position in range(len(sentences)):
        if find := _dictated(turn, position, earlier):
            taken |= {at for at, sentence in enumerate(sentences) if sentence in find.quote}
            yield find
    if len(sentences) > MOST_SENTENCES:
        return
    if 0 not in taken and (find := _corrected(turn, earlier)):
        taken |= {at for at, sentence in enumerate(sentences) if sentence in find.quote}
        yield find
    for position, sentence in enumerate(sentences):
        if position not in taken and _is_preference(sentence):
            yield FoundLesson(
                text=sentence, kind=Kind.PREFERENCE, quote=sentence, turns=(turn,), claims=(sentence,), confidence=0.7
            )


def _dictated(turn: Turn, position: int, earlier: Sequence[Turn]) -> FoundLesson | None:
    sentence = turn.sentences[position]
    if is_question(sentence) and not _ASKS_TO.search(sentence):
        return None
    quote, turns = sentence, [turn]
    if closing := _REMEMBER_AFTER.search(sentence):
        text = sentence[: closing.start()]
    elif not (opening := _REMEMBER.match(sentence)):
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


def _corrected(turn: Turn, earlier: Sequence[Turn]) -> FoundLesson | None:
    if not (turn.sentences and earlier and earlier[-1].by_agent):
        return None
    first = turn.sentences[0]
    if not (opening := _WRONG.match(first) or _NO.match(first)):
        return None
    said = turn.sentences[: 1 if first[opening.end() :].strip() else 2]
    text = joined([first[opening.end() :], *said[1:]]).strip()
    # After a question, "no" is only an answer. "Actually" is as often a change of mind.
    is_weak = opening.re is _NO and (
        any(map(is_question, earlier[-1].sentences[-1:])) or re.search("(?i)actually|其实", opening[0])
    )
    is_claim = _CONTRAST.search(text) or (_STATES.search(text) and not is_weak)
    if not is_claim or is_question(text) or _PASSING.search(text) or len(subject_terms(text)) < 2:
        return None
    turns, lesson = [turn], text
    if _PRONOUN.match(text):
        # "It's 7412" means nothing without what was asked.
        asked = next((each for each in reversed(earlier) if each.by_person and each.sentences), None)
        if asked is None:
            return None
        subject = next(filter(is_question, asked.sentences), asked.sentences[0])
        turns, lesson = [asked, turn], f"关于“{subject}”：{text}" if has_chinese(text) else f"On “{subject}”: {text}"
    return FoundLesson(
        text=lesson, kind=Kind.CORRECTION, quote=joined(said), turns=tuple(turns), claims=(text,), confidence=0.7
    )


def _is_preference(sentence: str) -> bool:
    return bool(_PREFERENCE.match(sentence)) and not is_question(sentence) and len(subject_terms(sentence)) >= 2
