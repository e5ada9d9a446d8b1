"""What a prompt to an agent is about: the words that were typed, what was pasted, or the turn before."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from language.phrases import Text, one_of, phrases
from language.sentences import is_question, sentences
from language.terms import query_terms, telling_terms

# In characters.
MOST_PASTED, LONGEST_PASTED_LINE, LONGEST_FOLLOW_UP = 400, 200, 120
LONGEST_TYPED, LONGEST_TURN = 1200, 500
# A follow-up may name this many things of its own: "is that safe to raise?"
OWN_WORDS = 3

_FENCE = re.compile(r"\s*(```|~~~)")
_WORD = re.compile(r"[\"'(`*]*(?:[^\W\d_]+(?:['’-][^\W\d_]+)*|\d{1,3}[a-z%]{0,3})[.,;:!?)\"'`*]*|.*[\u3400-\u9fff].*")
_LAID_OUT = re.compile(
    r"^\s*(?:\$ |\[?\d{4}-\d\d-\d\d|\[?[A-Z]{4,}\b[]: ]|at \S+\(|File \"|[\"{]|Traceback |[\w.]+(?:Error|Exception)\b)"
    r"|\S\s{3,}\S|\t|^\s{4}"
)
_FRAME = re.compile(r"\s*(?:at \S|File \"|/\S+:\d|goroutine \d|Traceback|[\w./*()-]+\(.*\)$)")
# Times, addresses, counts and ids: they differ each time, and say nothing of what went wrong. An error's code does.
_VARYING = re.compile(
    r"(\b[A-Z]{2,}-?\d{3,5}\b|\b(?i:err\w*|code|status)\W{1,3}\d{3,5}\b)|\w*\d[\w:./-]*\d\w*|\b\d\b|[^\w\s.:/-]+|[-.:/]{2,}"
)
_TROUBLE = re.compile(
    r"(?i)err|fail|fatal|panic|warn|exception|cannot|can't|could ?n|unable|refus|denied|exceed|time[d ]*out|错误|失败"
)
_COMPLAINT = phrases(
    "keeps?|stuck|again|down|fail\\w*|errors?|crash\\w*|slow\\w*|full|alert\\w*|paged|stopped|lost|hang\\w*|broken?",
    "won't|can't|not|never|no",
    "卡|挂|不动|不了|失败|报错|满|慢|一直|告警|又",
)

_STEERING = phrases(
    one_of("""
    ok(?:ay)? | k | yes | yeah | yep | yup | sure | fine | alright | right | hmm+ | so | then | now | pls | plz | well
    go(?: ahead| on| for it| with)? | do | proceed | continue | carry on | try | again | run | apply | start | let's
    fix | solve | resolve | handle | sort | dig | look | check | investigate | explain | help | get | make | take
    happen(?:s|ed|ing)? | mean(?:s|ing)? | causes? | wrong | going | more | next | first | second | last | one
    options? | steps? | else | out | up | back | still | not | no | what's | that's | it's | sounds good | tell
    好的? | 行 | 嗯 | 可以 | 对 | 那 | 就 | 继续 | 开始 | 执行 | 动手 | 试 | 做 | 改 | 修复? | 解决 | 处理 | 排查 | 查
    看 | 弄 | 搞 | 原因 | 意思 | 然后 | 接下来 | 下一步 | 这么 | 这样 | 一般 | 先 | 再 | 按 | 说 | 方案 | 第[一二三]个?
""")
)
_POINTS_BACK = phrases(r"it|its|that|this|them|those|these|there|they|那|这|它|上面|刚才")
_CHANGES_SUBJECT = phrases(
    r"now (?:add|write|make|create)|unrelated|different|new task|another|leave that|back to|换个|先放|顺便|另外"
)
_CLOSES = phrases(
    r"thanks?|thank you|thx|ty|cheers|appreciate|lgtm|looks good|never mind|makes sense|fixed it|all good|we're good",
    r"(?:it|that) (?:works|worked|did it)|resolved|that's (?:all|it)|done here|good (?:work|job|night)",
    "bye|perfect|cool|nice|great",
    "谢|辛苦|收到|明白了|没问题了|先这样|恢复了|好了|搞定|解决了",
)
_GOES_ON = phrases(r"but|please|now|next|go ahead|do it|can you|still|但|不过|还是|帮|请|再")


class Prompt(NamedTuple):
    typed: str
    pasted: str  # Its most telling lines, once each, and without their times and ids.


def split_prompt(text: str) -> Prompt:
    lines = [line for line in text.splitlines() if line.strip()]
    typed: list[str] = []
    pasted: list[str] = []
    is_fenced = False
    for line in lines:
        if _FENCE.match(line):
            is_fenced = not is_fenced
        else:
            (pasted if is_fenced or (len(lines) > 1 and _looks_pasted(line)) else typed).append(line)
    plain = (" ".join(_VARYING.sub(r" \1 ", line[:1000]).split()) for line in pasted if not _FRAME.match(line))
    telling = sorted(dict.fromkeys(filter(None, plain)), key=lambda line: not _TROUBLE.search(line))
    return Prompt("\n".join(typed), "\n".join(line[:LONGEST_PASTED_LINE] for line in telling)[:MOST_PASTED])


def refers_back(text: str) -> bool:
    """Whether it says too little to be understood without the turn before. Thanks are about nothing."""
    folded = Text(text).folded if len(text) <= LONGEST_FOLLOW_UP else ""
    is_closing = _CLOSES.search(folded) and not _GOES_ON.search(folded) and not is_question(text)
    if is_closing or _CHANGES_SUBJECT.search(folded) or not any(map(str.isalnum, folded)):
        return False
    words = sum(1 if term.isascii() else 0.5 for term in terms_beyond_steering(text))
    return words <= (OWN_WORDS if _POINTS_BACK.search(folded) or is_question(text) else 1)


def has_no_subject(text: str) -> bool:
    """As "thanks, looks good" and "what next?" have none."""
    if len(text) > LONGEST_FOLLOW_UP:
        return False
    return not terms_beyond_steering(_CLOSES.sub(" ", Text(text).folded))


def tells_of_trouble(text: str) -> bool:
    return _COMPLAINT.search(Text(text).folded) is not None


def terms_beyond_steering(text: str) -> list[str]:
    """Its terms, but for those that only steer the work: "ok, what next?" has none."""
    return telling_terms(_STEERING.sub(" ", Text(text).folded))


def _looks_pasted(line: str) -> bool:
    words = line[:1000].split()
    return bool(_LAID_OUT.search(line[:1000])) or sum(bool(_WORD.fullmatch(word)) for word in words) < 0.7 * len(words)


def readings(text: str, before: Sequence[str] = ()) -> list[str]:
    """The texts to search by: the prompt's gist, its typed words apart from a paste, and the turn that it refers to."""
    typed, pasted = split_prompt(text)
    found = [f"{_shortened(typed)}\n{pasted}".strip()]
    if pasted and len(query_terms(typed[:1000])) >= OWN_WORDS:
        found.append(_shortened(typed))
    if len(typed) > LONGEST_TYPED and (asked := [line for line in sentences(typed) if is_question(line)]):
        found.append(_shortened(" ".join(asked)))
    if before and not pasted and refers_back(text):
        turns = (_shortened("\n".join(split_prompt(turn)).strip(), LONGEST_TURN) for turn in before[-2:])
        found.append("\n".join([*turns, text]))
    return list(dict.fromkeys(filter(None, found)))


def _shortened(text: str, longest: int = LONGEST_TYPED) -> str:
    return text if len(text) <= longest else f"{text[: longest // 2]}\n{text[-longest // 2 :]}"
