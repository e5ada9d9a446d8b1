"""Words that tie a lesson to one occasion.

A memory is marked temporary only on clear words. A doubt costs less than that mark, so looser words count here too.
"""

import re
from collections.abc import Iterator

from language.one_offs import find_one_off
from language.phrases import Text, one_of, phrases
from reviews.wording.comparison import Draft, Fate, Finding

_OCCASION = one_of("""
    release | deploy(?:ment)? | run | migration | incident | outage | sprint | week(?:end)? | month | quarter | launch
    case | ticket | customer | batch | round | cycle | demo | hotfix | audit | order | pr
""")
_REPAIRED = one_of("fix(?:ed)? | patch(?:ed)? | lands | ships | is (?:back|out|merged|ready|over|restored)")
_THING_ZH = one_of(
    "表 | 文件 | 目录 | 变量 | 空间 | 凭证 | 密钥 | 密码 | 令牌 | 节点 | 端口 | 存储 | 对象 | 链接 | 会话 | 实例"
)

_DAY = one_of("tomorrow | tonight | (?:mon|tues|wednes|thurs|fri|satur|sun)day | next week | the end of (?:the )?\\w+")

_ONE_OCCASION = phrases(
    one_of(rf"""
        (?<!at )(?<!by )(?<!around )this (?:one )?time(?! (?:of|zone|window|range|series|last))
        this once | just the once | on this occasion | (?:just|only) (?:for )?(?:this|that) (?:one|{_OCCASION})
        for this (?:one|particular|single)(?: {_OCCASION})? | this (?:one|{_OCCASION}) only
        for this (?:release|sprint|week(?:end)?|launch|round|incident|run|deploy|hotfix)
        (?:just|only) for (?:the |{_DAY}'s )(?:demo|audit|launch|day|night|weekend|incident|outage|cutover)
        (?:just |only )?for (?:today|tonight|tomorrow)(?:'s \w+)? | (?:today|tonight) only
        (?:just|only|allow it|fine|ok|okay) (?:today|tonight) | let it (?:slide|go|through)
        for the (?:rest|remainder|duration) of (?:the|this) (?:day|night|{_OCCASION})
        one[- ]off(?! (?:jobs?|tasks?|scripts?|pods?|containers?|commands?|quer(?:y|ies)|payments?|charges?|dynos?))
        one[- ]time (?:only|courtesy|deal|favou?r|basis|goodwill|action) | stop-?gap | band-?aid
        in the (?:meantime|interim) | short[- ]term (?:fix|workaround|measure|hack)
        (?:as|ma[dk]e|making|granted) an exception | (?:by way of|special|emergency) exception
        exceptionally(?=,| \w+ed) | (?<!the )special case(?=[,.;]|$)
        (?:do not|don't|not|never) (?:make|making|become) (?:(?:it|this|that) )?a (?:habit|regular thing|pattern)
        never again | not (?:set )?a precedent | (?:won't|don't|do not) (?:do (?:it|this|that)|happen) again
        (?<!can )(?<!may )(?<!is )(?<!are )(?<!be )temporarily(?! (?:un\w+|down|out of|block|lock|stor|hold))
        (?:we|i)(?:'ll| will) (?:clean (?:it|this) up|revert|undo|fix (?:it|this) properly|(?:put|turn|switch) it back)
        (?:that's|this is) the last time | next time,? (?:\w+ ){{0,3}}(?:properly|by the book|follow|go through)
        (?:until|till) (?:[\w'-]{{1,20}} ){{0,4}}(?:{_REPAIRED}|{_DAY})
        while (?:[\w'-]{{1,20}} ){{1,4}}(?:is (?:open|being (?:fixed|rebuilt|repaired))|lasts) | while we wait
    """),
    one_of(rf"""
        (?:就|仅|只|只有)[这此]一?[次回单把遭趟] | 这一[次回]
        这[次回把][^,。\n]{{0,8}}?(?:就|先|算|放|特|例外|可以|允许|给你)
        [仅只就]限?(?:今[天晚日]|本周|这周)
        今[天晚][^,。\n]{{0,4}}?(?:先|特殊|例外) | 先[顶扛撑对应][一着付下] | 先这[么样]
        [这本此](?:次|回|单)[^,。\n]{{0,4}}?(?:跳过|绕过|免了|没走|特殊)
        先[^,。\n]{{0,8}}?[顶扛撑]着 | (?:回头|事后)再?[改恢补]
        这[回把](?!事) | (?:以后|下次|之后)(?:还是|要|得|必须|记得)?(?:按|走)(?:正常|正规)?流程
        特事特办 | 特批 | 网开一面 | 通融 | 情况特殊 | 应个?急一下 | 救个?急 | 过渡(?:方案|措施|一下)
        下[次回]可?(?:别|不[能要行许可]) | 以后(?:别|不[能要行许可])再?这 | 一次性的?(?:处理|操作|措施|例外|豁免|放行)
        (?<![可会能])(?<!可以)(?:临时|暂时)(?![的性]? ?(?:{_THING_ZH}|不可用|无法|性)) | 暂[不先]
    """),
)
# A rule that was bent on a named day was bent for that day.
_DATED = phrases(
    r"today(?:'s)?|tonight(?:'s)?|yesterday(?:'s)?|last night|this (?:morning|evening)|[今昨][天晚]|[这本]次"
)
_BENT = phrases(
    r"skipp?(?:ed)?|bypass(?:ed)?|waived?|disabled|overrode|turned off|跳过|绕过|放行|免了|关了|没走|不走|先不"
)
_DENIED = re.compile(r"(?:(?:\bnot|n't|\bno longer)(?: just| only)?(?: an?)? |不是|并非|不只是?|不止)\Z", re.ASCII)

# A draft that is aware of the occasion in any of these ways has kept it.
_AWARE = phrases(
    r"(?<!an )(?<!the )exception(?:al(?:ly)?)?|(?:was|is|as) (?:an|the) exception|interim|provisional(?:ly)?|ad[- ]hoc",
    r"temporar(?:y|ily)(?! (?:tables?|files?|director|folders?|credentials?|storage))|short[- ]term|time-limited",
    r"one[- ]time(?! (?:pass|code|token))|(?:only|just) once|once only|single (?:occasion|time|use|instance|case|run)",
    rf"(?:that|this) (?:one |single |particular )?(?:occasion|night|day|time|{_OCCASION})",
    r"(?:not|never) (?:\w{1,12} ){0,3}(?:standing|standard|routine|permanent|precedent|repeated|general|norm|usual)",
    r"(?:one|an isolated) (?:occasion|case)|special case|for the duration|until|meanwhile|pending (?:a|the)",
    rf"(?:临时|暂时)(?!的?{_THING_ZH})|一次性|例外|特例|个[案例]|破例|单次|[本此当该那]次|过渡|权宜|短期|应急|暂[行用不]|当[天晚日]",
    r"(?:不|非)[^,。\n]{0,4}(?:常规|惯例|长期|常态|先例)",
    r"(?:修复|恢复|上线)之?前|特殊(?:处理|情况)",
)
_NAMES_THE_OCCASION = phrases(rf"(?:only|during|while) [^;]{{0,40}}{_OCCASION}|期间|\d{{4}}-\d\d-\d\d")


def compare_occasions(source: Text, draft: Draft) -> Iterator[Finding]:
    is_kept = (
        draft.mentions(_AWARE) or bool(_NAMES_THE_OCCASION.search(draft.requires.folded)) or any(_occasions(draft.says))
    )
    return (Finding(start, end, Fate.KEPT if is_kept else Fate.LOST) for start, end in _occasions(source))


def _occasions(text: Text) -> Iterator[tuple[int, int]]:
    if words := find_one_off(text.folded):
        start = text.folded.index(words)
        yield start, start + len(words)
    for match in text.find(_ONE_OCCASION):
        if not _DENIED.search(text.before(match.start())):
            yield match.span()
    for match in text.find(_DATED):
        if _BENT.search(text.sentence_at(match.start())):
            yield match.span()
