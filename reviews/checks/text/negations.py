"""What a source forbids or denies, and whether a draft still does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from language.folding import HAN
from language.negation import PROHIBITION, RULES_OUT
from language.phrases import Text, one_of, phrases
from reviews.checks.text.comparison import MAX_CUES, Comparison, Draft, Finding, share, topics

_TOUCHED = 0.34
_AFFIRMED = 0.75

_CAVEAT = one_of("""
    (?:[a-z]{2,6}n't|not) (?:support|include|cover|apply|applies|work|safe|guarantee|need|require|compatible)[a-z]{0,3}
    unsupported | unsafe | no need | no longer | (?<=, )not
    不支持 | 不适用 | 不包[括含] | 不保证 | 不兼容 | 不安全 | 不用 | 不必 | 不需要? | 无需 | 无须 | 没有?必要
""")
_DENIAL = one_of("""
    not | cannot | [a-z]{2,6}n't | neither | nobody | no one | nothing | no(?= [a-z]) | without(?= [a-z]+ing)
    不是 | 并非 | 不会 | 没有 | 没法 | 无法 | 不了 | 不
""")
_NEGATION = phrases(f"(?P<firm>{PROHIBITION}|{_CAVEAT})", _DENIAL)
_FORBIDS = phrases(PROHIBITION)

# Negative words that qualify nothing.
_IDIOM = phrases(
    one_of("""
        not (?:only|just|sure|bad|found|a (?:big deal|problem))
        never ?mind | (?:or|why|if) not | no such | no space left
        not (?:obvious|hard|difficult|complicated|your fault|my fault)
        no (?:no|worries|problems?|idea|rush|luck|big deal|wonder|matter|doubt|thanks|biggie|clue|kidding)
        (?:do not|don'?t|never) (?:forget|worry|panic|hesitate|ask me|know|mind|remember|sweat|thank) | doesn't matter
        不错 | 不好意思 | 不客气 | 不用(?:谢|客气|担心|急|慌)
        不过 | 不然 | 不仅 | 不但 | 不管 | 不论 | 不同 | 不断 | 不少
        不久 | 不如 | 不知道 | 不清楚 | 不确定 | 不止 | 不只 | 不得不
        不一[定致样] | 不小心 | 不[足够稳难急] | 不容易 | 差不多
        要不 | 不要紧 | 不要忘 | 别[忘急慌] | 别(?:担心|客气|提了) | 没有?问题 | 没事 | 有没有 | 不就 | 不对(?!外)
        [找连起收查打看登拉读写跑装进发用搜想]不[到上来动通开起出掉住下见完及]
    """),
    rf"(?P<verb>[{HAN}])不(?P=verb)",
)

# A symptom, a purpose or an aside is retold in many ways, and is no limit on the advice.
_LEADS_AN_ASIDE = phrases(
    r"(?:if|when|whenever|because|since|so|why|otherwise|or|says?|said)(?: [\w'-]{1,20}){0,5} ?\Z",
    r"(?:如果|要是|因为|由于|导致|否则|不然|以免|发现|提示|反馈|报|我|一直|怎么|才|就)[^,]{0,10}\Z",
    r'"[^"]{0,40}\Z',
)
_OF_ONESELF = phrases(r"(?:i|i'm|i've|i'd)(?: [a-z]{1,12})? \Z")
_PAST = phrases(r"(?:could|did|would|was|were|had)(?:n't| not)|won't (?:start|load|boot|come|connect|open)")
_ENDS_A_SYMPTOM = re.compile(r"(?:时|的时候|的话)\Z|是因为|导致的|引起的|造成的")
_CONTINUES = phrases(r" ?(?:but|though|it|they|these|those|但|不过|它)")

# "Never deploy without a backup" and "do not skip it" can be said with no negative at all.
_NEGATIVES = phrases(
    PROHIBITION,
    _DENIAL,
    r"without|until|unless|before|skip|omit|miss|leave|ignore|disable|turn off|没|未|之前|跳过|省|漏|关",
)
_INSISTS = phrases(
    r"always|must|only|first|wait|requir(?:es?|ed)|mandatory|needs?|keep|after|once|make sure|ensure",
    r"必须|务必|一定|须|先|才|后再?|保持|只|仅",
)
# These can stand in for a negation, unless the source has them too: "never skip it" is not kept by "skip it".
_IMPLIES_NO = phrases(
    one_of(r"""
        un(?!der|til|less|it|i[oqvx]|link|lock)[a-z]{3,}(?:ed|able|ary|ible)
        [a-z]+-free | optional | skip\w* | omit\w*
        lacks? | missing | fail\w* | break\w* | prevent\w* | ignor\w* | disabl\w* | off | leaves? | left | keeps? | kept
        preserv\w* | spar(?:e|ing) | separately | manually | private
        removed | stays? | remains? | survives? | intact | only | wrong
        continues? | still | regardless
        reject\w* | refus\w* | block\w* | irreversible | permanent\w* | immutable | incompatible | invalid | risky
        跳过 | 省去 | 缺[少失乏] | 失败 | 失效 | 防止 | 以免 | 免 | 忽略 | 关闭 | 禁用 | 保[留持] | 另行 | 单独 | 手动
        仍 | 只 | 仅 | 限 | 移除 | 拒绝 | 永久 | 依[然旧] | 照常
    """)
)
# "Don't use X, use Y" is kept by "you must use Y".
_EXCLUSIVE = phrases("must|always|only|必须|务必|一律|统一|只能")
_NEXT_POINT = re.compile(r" (?:and|but|so|because|since|as|then|when) |但|而是|否则|以免|因为")


@dataclass(frozen=True)
class _Negation:
    start: int
    end: int
    topics: frozenset[str]
    is_firm: bool
    """A prohibition or a caveat matters even to a draft that leaves its subject out."""


def compare_negations(source: Text, draft: Draft) -> Iterator[Finding]:
    negations = [_read(source, cue) for cue in _cues(source, _NEGATION) if not _is_aside(source, cue)]
    if not negations:
        return
    answers = [(_read(draft.says, cue).topics, cue) for cue in _cues(draft.says, RULES_OUT)]
    exclusions = list(map(topics, draft.excludes.sentences()))
    hints = [
        topics(draft.says.before(cue.start()) + draft.says.after(cue.start())) for cue in _new_hints(source, draft)
    ]
    denied = frozenset[str]().union(*(about for about, _ in answers), *exclusions, *hints)
    stated = topics(draft.says.folded)
    affirmed = stated - denied

    # A negative of the draft that repeats none of the source's is taken to reword one of those left over.
    echoed = frozenset[str]().union(*(one.topics for one in negations if share(one.topics, denied) >= _TOUCHED))
    candidates = exclusions + [about for about, cue in answers if not _is_aside(draft.says, cue)]
    has_rewording = any(share(about, echoed) < _TOUCHED for about in candidates)
    insists = draft.mentions(_INSISTS)
    is_exclusive = draft.mentions(_EXCLUSIVE)

    for negation in negations:
        clause = source.folded[slice(*source.clause(negation.start, reach=80))]
        matters = negation.is_firm or _CONTINUES.match(clause) or share(topics(clause), stated) >= _TOUCHED
        if not (negation.topics and matters):
            continue
        is_reversed = len(negation.topics) > 1 and share(negation.topics, affirmed) >= _AFFIRMED
        is_kept = (
            share(negation.topics, denied) >= _TOUCHED
            or (has_rewording and not is_reversed)
            or (insists and len(_NEGATIVES.findall(clause)) > 1)
            or (is_exclusive and not is_reversed and share(_way_instead(source, negation), stated) >= _TOUCHED)
        )
        yield Finding(
            negation.start,
            negation.end,
            Comparison.KEPT if is_kept else Comparison.REVERSED if is_reversed else Comparison.LOST,
        )


def _way_instead(source: Text, negation: _Negation) -> frozenset[str]:
    return topics(source.folded[negation.end : source.sentence(negation.start)[1]])


def _cues(text: Text, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    idioms = {position for idiom in text.find(_IDIOM) for position in range(*idiom.span())}
    return islice((cue for cue in text.find(pattern) if cue.start() not in idioms), MAX_CUES)


def _new_hints(source: Text, draft: Draft) -> Iterator[re.Match[str]]:
    known = {hint[0][:4] for hint in source.find(_IMPLIES_NO)}
    return islice((hint for hint in draft.says.find(_IMPLIES_NO) if hint[0][:4] not in known), MAX_CUES)


def _is_aside(text: Text, cue: re.Match[str]) -> bool:
    lead, rest = text.before(cue.start()), text.after(cue.start())
    if _OF_ONESELF.search(lead):
        return True
    if _FORBIDS.match(rest) and not _ENDS_A_SYMPTOM.search(rest):
        return False
    return bool(_LEADS_AN_ASIDE.search(lead) or _PAST.search(lead[-7:] + rest[:20]) or _ENDS_A_SYMPTOM.search(rest))


def _read(text: Text, cue: re.Match[str]) -> _Negation:
    """A negation covers what follows it, and what precedes it as well if little follows: "X is not safe"."""
    rest = _NEXT_POINT.split(text.after(cue.end(), reach=80))[0]
    start, about = cue.start(), topics(RULES_OUT.sub(" ", cue[0]) + rest)
    if len(about) < (2 if rest.isascii() and cue[0].isascii() else 3):
        lead = _NEXT_POINT.split(text.before(start, reach=80))[-1]
        start, about = start - len(lead), about | topics(lead)
    return _Negation(start, cue.end() + len(rest), about, is_firm=cue.lastgroup == "firm")
