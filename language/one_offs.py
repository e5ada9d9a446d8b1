"""Recognises words which say that something was done as a one-off.

"Temporary" and 临时 alone prove nothing, since they mostly name tables and files. They count when they describe an
action or a remedy, and no phrase counts when it is denied.
"""

import re
import string

_REMEDY = r"(?:work-? ?around|(?:hot)?fix|hack|patch|measure|solution|exception|exemption|waiver|override|bypass)"
_OCCASION = r"(?:once|(?:one )?time|run|deploy(?:ment)?|release|migration|incident|session|occasion)"
_SKIP = r"(?:skip(?:ped|ping)?|bypass(?:ed|ing)?|ignor(?:e|ed|ing)|waiv(?:e|ed|ing))"
_CHANGE = (
    r"(?:(?:disabl|enabl|rais|increas|reduc|remov|paus|mut|silenc|chang|us)(?:e|ed|ing)"
    r"|(?:lower|allow|turn|switch|bump|comment|grant|revert|relax)(?:ed|ing)?|set|stop(?:ped)?|pin(?:ned)?)"
)
_CLAUSE_END = r"(?= ?(?:$|[^\w '-]|- )| (?:and|but|because|since|as|so|though)\b)"

_ENGLISH = (
    r"(?:just|only|for) this once",
    rf"this once{_CLAUSE_END}",
    r"(?:just|only) this (?:one )?time(?![ -](?:zone|window|range|series|period|slot|of)\b)",
    rf"(?:just|only) for (?:today|tonight|this {_OCCASION})(?!')",
    rf"(?:this {_OCCASION}|for today|for tonight) only{_CLAUSE_END}",
    rf"(?:{_SKIP}|without|no need|fine|ok|okay|exception)\b[^.;\n]{{0,60}}?(?<! at)(?<! by)(?<! during)"
    rf" this time{_CLAUSE_END}",
    r"for now(?!\(| on\b)",
    r"for the time being",
    rf"for the moment{_CLAUSE_END}",
    rf"(?:a|strictly) one[- ]off{_CLAUSE_END}",
    rf"(?:temporary|temp|interim|one[- ]off|one[- ]time) (?:{_REMEDY}|thing|approval)(?! (?:file|table|dir))",
    rf"(?:this|that|it)(?: is| was|'s) (?:only |just )?temporary{_CLAUSE_END}",
    r"as (?:a stop-?gap|a special exception)",
    rf"temporarily {_SKIP}",
    # "You can temporarily raise it" is standing advice, and "it is temporarily disabled" describes a state.
    rf"(?<!can )(?<!may )(?<!to )(?<!is )(?<!are )(?<!be )(?<!will )temporarily {_CHANGE}",
    rf"(?:{_SKIP}|disabled|raised|lowered|turned off)\b[^.;\n]{{0,60}}? temporarily{_CLAUSE_END}",
)

_THIS_TIME = r"(?:这一?次|这一?回|本次|此次)"
_CHANGE_ZH = (
    r"(?:关闭|关掉|关了|禁用|停用|停掉|开启|打开|放开|放行|放宽|屏蔽|注释|去掉|允许|调[大小高低整到成]|改[成为到用了]|修改"
    r"|设[为成]|切[到换]|回退|扩容|加了|用一下|处理|解决|[把将])"
)

_CHINESE = (
    rf"{_THIS_TIME}(?:我们|咱们|我|你)?(?:就|可以)?(?:先(?:这样|这么着|(?!后))|暂时|暂不|临时(?!表|文件|目录)|例外|特殊处理|特批|算了)",
    rf"{_THIS_TIME}(?:就|可以)?(?:直接)?(?:跳过|不用|不做|不必)",
    r"[仅只就](?:限于?)?(?:此|这)一[次回]",
    rf"(?:仅|只)(?:限于?|针对|适用于|对){_THIS_TIME}|仅{_THIS_TIME}|{_THIS_TIME}(?:有效|为限)",
    r"仅限今[天晚日]|今[天晚](?:就先|先这|先跳过|先不)",
    r"下不为例|权宜之计|(?<![打突])破个?例|暂且|姑且|先凑合|先将就|先这样(?:[吧了]|(?![\u4e00-\u9fff]))|先这么着",
    r"(?:临时|暂时)(?:性地?|地)?(?:先|跳过|绕过|绕开|忽略|规避|这样|这么)",
    r"(?:临时|暂时)性?的?(?:解决|处理|规避)?(?:方案|办法|措施|做法)|临时的? ?(?:workaround|fix)",
    r"(?:只是|这是)(?:临时|暂时)的(?![\u4e00-\u9fff])",
    # As in English, 可以临时调大 and 会暂时关闭 tell what is possible, not what was done.
    rf"(?<![可会能被])(?<!可以)(?<!通过)(?<!需要)(?:临时|暂时){_CHANGE_ZH}",
)

# Not `rows[temp]`, a Markdown link, or the optional word in `CREATE [TEMPORARY] TABLE`.
_LABEL = r"(?<![a-z0-9_\].])[\[【] ?(?:temp|temporary|one[- ]off|临时|暂时) ?[\]】](?![(.]| (?:table|view|sequence)\b)"

_ONE_OFF = re.compile("|".join((rf"\b(?:{'|'.join(_ENGLISH)})\b", *_CHINESE, _LABEL)), re.ASCII)
_DENIAL = re.compile(
    r"(?:(?:\bnot|n't|\bnever|\bno|\bno longer|\bmore than|\brather than|\binstead of|\bavoid)"
    r"(?: (?:just|only|even|merely|really|an?|as|be|meant|intended|to|treat|use|it|this))* "
    r"|(?:不是|并非|而非|不算|不止|不只是?|不仅仅?是?|不要|不能|不可以?|不得|不允许|不应该?|禁止|严禁|避免|切勿|[不别])"
    r"(?:什么|一个|一种|只是|使用|采用|用|当成|当作)* ?)\Z",
    re.ASCII,
)
_DENIAL_REACH = 40
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(ord("！"), ord("～") + 1)}
_LOWER_CASE = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_CHARACTER_OR_GAP = re.compile(r"\S|\s+")
_SPELLINGS = str.maketrans("這僅臨暫時為過繞關閉權計辦決處調’‐–", "这仅临暂时为过绕关闭权计办决处调'--")


def find_one_off(text: str) -> str:
    """The first words which say that something was done as an exception, or only for now, or "" if none do."""
    text = text.strip()
    # Only the ASCII letters are lowered, since lowering some others changes the text's length.
    words = " ".join(text.translate(_HALF_WIDTH | _SPELLINGS).translate(_LOWER_CASE).split())
    for phrase in _ONE_OFF.finditer(words):
        if not _DENIAL.search(words, max(0, phrase.start() - _DENIAL_REACH), phrase.start()):
            origins = [character.start() for character in _CHARACTER_OR_GAP.finditer(text)]
            return text[origins[phrase.start()] : origins[phrase.end() - 1] + 1]
    return ""


def is_one_off(text: str) -> bool:
    """Whether the text says that something was done as an exception, or only for now."""
    return bool(find_one_off(text))
