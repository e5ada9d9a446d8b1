"""The words with which people open a rule, a preference or a correction."""

import re
from collections.abc import Sequence

from language.folding import simplified
from language.sentences import is_question, joined
from memory.capture.turns import Turn, subject_terms


def opening_with(*patterns: str) -> re.Pattern[str]:
    filler = (
        r"(?:(?:ok(?:ay)?|also|and|oh|btw|by the way|so|one more thing|thanks|great|good|yes|please|pls|just|now)\b"
        r"|好的?|嗯|另外|对了|还有|顺便|谢谢|请|麻烦)[\s,，:：、—-]*+"
    )
    return re.compile(rf"(?:{filler}){{0,4}}(?:{'|'.join(patterns)})", re.IGNORECASE)


GAP = r"[\s,，:：、—-]*+"
_NOT_A_THING = r"(?! (?:it|that|this|these|those|your|what|how|the (?:first|second|last|other|idea|plan|look))\b)"
_PREFERENCE = opening_with(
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
_RULE = opening_with(
    r"(?:no,? )?we (?:always|never|only|don['’]?t|do not|use)\b|(?:don['’]?t|do not) use \S+,? use\b",
    r".{0,20}(?:我们|咱们).{0,12}(?:都|一律|从不|统一)",
)
WRONG = opening_with(
    r"(?:(?:no|nope)[\s,.!—-]+)?(?:(?:that|this|it)(?:['’]s| is) |you['’]re |you are )?"
    rf"(?:wrong|incorrect|not (?:right|correct|true)|correction)(?:\s*[,.!:;—-]|$){GAP}",
    rf"(?:不对|错了|你?[搞说弄记]错了|更正一?下?|纠正一?下?)[啊哦吧]?(?:[,，。！!:：\s]|$){GAP}",
)
_NO = opening_with(
    rf"(?:no(?:,? no){{0,3}}|nope|nah|actually|不是?|其实)(?:\s*[,，.。!！:—-]){GAP}",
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


def is_a_correction(sentences: Sequence[str], earlier: Sequence[Turn]) -> bool:
    first = simplified(sentences[0])
    if not (earlier and earlier[-1].by_agent and (opening := WRONG.match(first) or _NO.match(first))):
        return False
    text = first[opening.end() :].strip() or simplified(joined(list(sentences[1:2])))
    # After a question, "no" is only an answer. "Actually" is as often a change of mind.
    is_weak = opening.re is _NO and (
        any(map(is_question, earlier[-1].sentences[-1:])) or re.search("(?i)actually|其实", opening[0])
    )
    is_claim = _CONTRAST.search(text) or (_STATES.search(text) and not is_weak)
    return bool(is_claim) and not is_question(text) and not _PASSING.search(text)


def is_cued(sentence: str) -> bool:
    return is_preference(sentence) or (bool(_RULE.match(simplified(sentence))) and not is_question(sentence))


def is_preference(sentence: str) -> bool:
    return (
        bool(_PREFERENCE.match(simplified(sentence)))
        and not is_question(sentence)
        and len(subject_terms(sentence)) >= 2
    )
