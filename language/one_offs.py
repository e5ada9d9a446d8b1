"""Whether a text says that something was done as a one-off. Capture, `remember`, imports and review all ask here.

"Temporary" and 临时 alone prove nothing, since they mostly name tables and files. No phrase counts when it is denied,
quoted in a warning, or a step of a document. Whatever is missed here still travels as the person's own words.
"""

import re
from collections.abc import Iterator

from language.negation import PROHIBITION, is_denied
from language.phrases import Text, phrases
from language.sentences import speech

# In characters. A longer text is a document, and one phrase does not make all of it a one-off.
LONGEST = 1500

_REMEDY = r"(?:work-? ?around|(?:hot)?fix|hack|patch|measure|solution|exception|exemption|waiver|override|bypass)"
_OCCASION = r"(?:once|(?:one )?time|run|deploy(?:ment)?|release|migration|incident|session|occasion)"
_SKIP = r"(?:skip(?:ped|ping)?|bypass(?:ed|ing)?|ignor(?:e|ed|ing)|waiv(?:e|ed|ing))"
_CHANGE = (
    r"(?:(?:disabl|enabl|rais|increas|reduc|remov|paus|mut|silenc|chang|us)(?:e|ed|ing)"
    r"|(?:lower|allow|turn|switch|bump|comment|grant|revert|relax)(?:ed|ing)?|set|stop(?:ped)?|pin(?:ned)?)"
)
_CLAUSE_END = r"(?= ?(?:$|[^\w '-]|- )| (?:and|but|because|since|as|so|though)\b)"

_LATER = r"(?:after\w*|right after|later|tomorrow|tonight|once|when|in \w+ (?:minutes?|hours?)|on \w+day)"
_THIS_TIME = r"(?:这一?次|这一?回|本次|此次)"
_CHANGE_ZH = (
    r"(?:关闭|关掉|关了|禁用|停用|停掉|开启|打开|放开|放行|放宽|屏蔽|注释|去掉|允许|调[大小高低整到成]|改[成为到用了]|修改"
    r"|设[为成]|切[到换]|回退|扩容|加了|用一下|处理|解决|[把将])"
)
_UNDO_ZH = r"(?:[改加调切换开放]回|恢复|还原|撤掉|取消|打开|关掉?)"

# These point at one occasion, wherever they stand.
_THIS_OCCASION = phrases(
    rf"(?:just|only|for) this once|this once{_CLAUSE_END}|this one time|on this (?:one )?occasion",
    r"(?:just|only) this (?:one )?time(?![ -](?:zone|window|range|series|period|slot|of)\b)",
    rf"(?:just|only) for (?:today|tonight|this {_OCCASION})(?!')",
    r"(?:just|only) for (?:this|the) (?:\S+ )?(?:repro\w*|demo|experiment|test)(?! (?:env|data|db|cluster|suite))",
    rf"(?:this {_OCCASION}|for today|for tonight|for this \S+|today|tonight) only{_CLAUSE_END}",
    rf"(?:{_SKIP}|without|no need|fine|ok|okay|allow|exception)\b[^.;\n]{{0,60}}?(?<! at)(?<! by)(?<! during)"
    rf" this time(?: a?round)?{_CLAUSE_END}",
    rf"(?:a|strictly) one[- ]off{_CLAUSE_END}|(?:one[- ]off|one[- ]time) (?:{_REMEDY}|thing|approval|courtesy)",
    r"(?:make|making|made) an exception|as a special exception|(?:don't|do not|not to) make a habit",
    r"not (?:something|how) (?:we|i)(?:'d| would)? (?:normally|usually) do",
    rf"{_THIS_TIME}(?:我们|咱们|我|你)?(?:就|可以|算是?)?"
    r"(?:先(?:这样|这么着|(?!后))|暂时|暂不|临时(?!表|文件|目录)|例外|特例|特殊处理|特批|算了)",
    rf"{_THIS_TIME}(?:就|可以)?(?:直接)?(?:跳过|不用|不做|不必|不[跑走等打])",
    rf"[仅只就](?:限于?)?(?:此|这)一[次回]|(?:仅|只)(?:限于?|针对|适用于|对){_THIS_TIME}|{_THIS_TIME}(?:有效|为限)",
    rf"仅{_THIS_TIME}(?!会话|连接|请求)|仅限今[天晚日]|今[天晚](?:就先|先这|先跳过|先不|情况特殊)|[今这][天晚两][天]?先[用把]",
    r"下不为例|权宜之计|(?<![打突])破个?例|[别不]要?当成?惯例|一次性的?(?:处理|操作|例外|放行)(?=[:,。]|$)",
    # Not `rows[temp]`, a Markdown link, or the optional word in `CREATE [TEMPORARY] TABLE`.
    r"(?<![a-z0-9_\].])[\[【] ?(?:temp|temporary|one[- ]off|临时|暂时) ?[\]】](?![(.]| (?:table|view|sequence)\b)",
    r"\A(?:temp|temporary|临时)(?=:)",
)
# These say that something will be undone. A procedure says so too, each time that it is followed.
_FOR_A_WHILE = phrases(
    rf"for now(?!\(| on\b)|for the time being|for the moment{_CLAUSE_END}|as a stop-?gap",
    rf"(?:temporary|temp|interim) (?:{_REMEDY}|thing|approval)(?! (?:file|table|dir))",
    rf"(?:this|that|it)(?: is| was|'s) (?:only |just )?temporary{_CLAUSE_END}",
    # "You can temporarily raise it" is standing advice, and "it is temporarily disabled" describes a state.
    rf"(?<!can )(?<!may )(?<!to )(?<!is )(?<!are )(?<!be )(?<!will )temporarily (?:{_SKIP}|{_CHANGE})",
    rf"(?:{_SKIP}|disabled|raised|lowered|turned off)\b[^.;\n]{{0,60}}? temporarily{_CLAUSE_END}",
    rf"(?:(?:revert|undo|restore|re-?enable)(?: it| that| this| them)?|rip it out"
    rf"|(?:put|turn|switch|change|flip|set)(?:t?ing|ping)? (?:it|that|this|them)"
    rf" (?:back(?: on| off)?|(?:on|off) again)) {_LATER}",
    r"暂且|姑且|先凑合|先将就|先这样(?:[吧了]|(?![\u4e00-\u9fff]))|先这么着|临时[搞弄整顶]|先[^,。\n]{0,20}顶一下",
    r"(?:临时|暂时)(?:性地?|地)?(?:先|跳过|绕过|绕开|忽略|规避|这样|这么)",
    r"(?:临时|暂时)性?的?(?:解决|处理|规避)?(?:方案|办法|措施|做法)|临时的? ?(?:workaround|fix)",
    r"(?:只是|这是)(?:临时|暂时)的(?![\u4e00-\u9fff])",
    # As in English, 可以临时调大 and 会暂时关闭 tell what is possible, not what was done.
    rf"(?<![可会能被])(?<!可以)(?<!通过)(?<!需要)(?:临时|暂时){_CHANGE_ZH}",
    rf"(?:回头|明[天早]|[等待]会儿?|稍后|(?<=[\u4e00-\u9fff])完(?![成毕全整]))"
    rf"[\u4e00-\u9fff]{{0,4}}?(?:记得|再|就)?{_UNDO_ZH}",
)
_ONLY_ABOUT_THE_TASK = phrases(
    r"(?:that'?s|that is) (?:all|it|enough) for (?:now|today)|bye for now|^(?:今天就?先?|先)(?:这样|到这)里?吧?[。!]?$",
    r"for now,? (?:just |let's |please )*(?:show|look|list|read|explain|tell|focus)",
    r"^(?:just |let's |please )*(?:show|look|list|read|explain|tell|focus) [^,]{0,60} for now",
)
FROM_NOW_ON = phrases(r"from now on|going forward|always|every time|whenever|以后都|今后|往后|每次|一律")
_SETS_A_CASE = phrases(r"\A\W{0,3}(?:when|if|before|during|to|for each)|(?<!临)(?<!暂)(?<!小)(?<!超)时,|如果|之?前,")
_FORBIDS = phrases(PROHIBITION, r"refuse\w*|reject\w*|no excuse|isn't a reason|not a reason|拒绝|不是理由")
_SUPPOSES = phrases(r"even|if|when(?:ever)?|any(?:one|body)|excuse|reason|哪怕|即使|即便|就算|不管|无论|如果|理由|借口")
_REPORTS = phrases(r"asks?|says?|said|told|tells?|说")
_QUOTED = re.compile(r"""["`][^"`\n]{1,120}["`]|(?<![a-z])'.{1,120}?'(?![a-z])""")
_SAYS_SO = phrases(r"(?:said|says|told (?:me|us)|说)[:, ]{0,2}\Z")
_OUTLINE = re.compile(r"^[ \t]*+(?:#{1,6} |\d{1,3}[.)、])", re.MULTILINE)


def find_one_off(text: str) -> str:
    """The first words which say that something was done as an exception, or only for now, or "" if none do."""
    spoken = "\n".join(speech(text)) or text
    if len(spoken) > LONGEST:
        return ""
    read = Text(spoken)
    found = [*_meant(read, _THIS_OCCASION)]
    if not _OUTLINE.search(spoken):
        found += [match for match in _meant(read, _FOR_A_WHILE) if not _is_a_step(read.sentence_at(match.start()))]
    return read.words(*min(match.span() for match in found)) if found else ""


def is_one_off(text: str) -> bool:
    return bool(find_one_off(text))


def _meant(text: Text, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    """The phrases that the writer uses, as against those that they deny, warn of or talk about."""
    for match in text.find(pattern):
        sentence = text.sentence_at(match.start()).strip()
        # "Never skip it because they said …" warns, but "They said skip it this once, so don't wait" permits.
        before = sentence.partition(match[0])[0]
        is_warning = _FORBIDS.search(sentence) and _SUPPOSES.search(sentence)
        is_warning = is_warning or (_FORBIDS.search(before) and _REPORTS.search(before))
        is_idle = _ONLY_ABOUT_THE_TASK.search(sentence)
        if not (is_denied(text, match.start()) or is_warning or is_idle or _is_mentioned(text, match)):
            yield match


def _is_mentioned(text: Text, match: re.Match[str]) -> bool:
    """In quotation marks, with words around it that do not report it as said."""
    for quoted in text.find(_QUOTED):
        if quoted.start() < match.start() < quoted.end() and len(quoted[0]) < len(text.folded) - 2:
            is_the_phrase = len(quoted[0]) <= len(match[0]) + 10
            return is_the_phrase and not _SAYS_SO.search(text.folded[: quoted.start()])
    return False


def _is_a_step(sentence: str) -> bool:
    return bool(FROM_NOW_ON.search(sentence) or _SETS_A_CASE.search(sentence))
