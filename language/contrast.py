"""Whether two short statements say opposite things about the same matter.

Two statements are about the same matter when the same words are left, in the same order, once negations, opposites,
values and reasons are set aside. Another service, version or environment is another word, and so another matter.
They contrast when exactly one of the things set aside differs. Precision comes first: this misses most paraphrases.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from language.folding import caseless, simplified
from language.terms import index_terms

MAX_LENGTH = 600

# The two ends of each scale. Steps that follow one another, such as "stop" and "start", are no opposites.
_OPPOSITES = (
    (
        "enable enables enabled enabling on 开启 打开 启用",
        "disable disables disabled disabling off 关闭 关掉 禁用 停用",
    ),
    ("allow allows allowed permit permitted 允许", "forbid forbids forbidden deny denied prohibited disallowed"),
    (
        "increase increases raise raises 调大 调高 增大 增加 提高",
        "decrease decreases reduce reduces lower 调小 调低 减小 减少 降低",
    ),
    ("safe harmless 安全", "unsafe dangerous risky harmful 危险 有风险"),
    ("required mandatory necessary 必需 必填", "optional unnecessary 可选 选填"),
    ("supported", "unsupported"),
    ("compatible", "incompatible"),
    ("reversible", "irreversible"),
    ("possible", "impossible"),
    ("valid 有效", "invalid 无效"),
    ("true", "false"),
    ("include includes included 包含", "exclude excludes excluded 排除"),
    ("accept accepts accepted 接受", "reject rejects rejected 拒绝"),
    ("faster 更快", "slower 更慢"),
    ("before 之前", "after 之后"),
    ("synchronous synchronously 同步", "asynchronous asynchronously 异步"),
    ("keep retain 保留", "delete remove discard 删除 删掉"),
)
_NEGATIONS = """
    not no never cannot nobody none avoid
    不要 不能 不可以 不可 不得 不应该 不应 不用 不必 不需要 不再 不会 无需 无须 无法 没有
    禁止 严禁 切勿 请勿 避免 不 没 别 勿 未
"""
_FILLERS = """
    a an the this that there it its we you i is are was were be been being am do does did has have had some any
    can could should shall will would must may need needs please always ever now still longer also just very
    to of for in at by with and set use uses using turn turned switch
    应该 应当 可以 需要 必须 务必 一定 建议 总是 始终 已经 千万 设置为 设置成 设为 设成 使用
    的 了 是 为 要 请 会 能 应 需 可 有 把 将 在 都 也 很 得 用
"""
# Words that hold a negation or a filler without being one.
_LOOKALIKES = "不同 不断 不仅 不少 不错 不过 不管 不久 不足 别的 别人 别名 级别 区别 分别 特别 识别 类别 个别 未来"

_ENDS = {
    word: (scale, end)
    for scale, ends in enumerate(_OPPOSITES)
    for end, words in enumerate(ends)
    for word in words.split()
}
_NEGATING = frozenset(_NEGATIONS.split())
_IDLE = frozenset(_FILLERS.split())
_UNITS = {
    unit: (dimension, size)
    for dimension, size, units in (
        ("time", 1, "ms millisecond milliseconds 毫秒"),
        ("time", 1000, "s sec secs second seconds 秒"),
        ("time", 60_000, "m min mins minute minutes 分钟"),
        ("time", 3_600_000, "h hour hours 小时"),
        ("time", 86_400_000, "d day days 天"),
        ("size", 1, "kb kib"),
        ("size", 2**10, "mb mib mi"),
        ("size", 2**20, "g gb gib gi"),
        ("share", 1, "% percent"),
        ("", 1000, "k"),
        ("", 10_000, "万"),
    )
    for unit in units.split()
}


def _longest_first(words: set[str]) -> str:
    return "|".join(sorted(words, key=lambda word: (-len(word), word)))


_CHINESE_WORDS = {word for word in (*_ENDS, *_NEGATING, *_IDLE, *_LOOKALIKES.split()) if not word.isascii()}
_LATIN = r"[^\W\u3400-\u9fff]"
_TOKEN = re.compile(
    rf"""
      (?P<number>\d+(?:,\d\d\d)*(?:\.\d+)?) (?:\ ?(?P<unit>{_longest_first(set(_UNITS))}))? (?!{_LATIN}|[-.:/]\d)
    | {_LATIN}+ (?:(?:[-./'’]|:(?=\d)){_LATIN}+)*
    | {_longest_first(_CHINESE_WORDS)}
    | [\u3400-\u9fff<>]
    """,
    re.VERBOSE | re.IGNORECASE,
)
_GLIMPSE = re.compile(r"(?<![a-z])[a-z]{3}|[\u3400-\u9fff]")
_REASON = re.compile(
    r"""
      \b(?:because|otherwise|so\ that)\b
    | [,;:.—]\ ?(?:it|this|that|as\ it|since\ it|which)\b
    | [,，;；。]\ ?(?:因为|否则|以免|不然|它|这样|这会|会导致)
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_CONDITION = re.compile(
    r"""
      \b(?:if|when|whenever|unless|while|whether|until)\b [^,;]*
    | (?:如果|假如|若|当(?!前)|是否) [^,，;；]*
    | (?<![^,，;；]) [^,，;；]* (?<![超临同小实定耗])时(?![间区长钟])
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
# A question claims nothing, and neither does a line that was wrapped in the middle of a negation.
_NO_CLAIM = re.compile(r"[?？吗][\s\"”)）*]*\Z|\Anot\b|\bnot\Z")
_SWITCHES = re.compile(r"\b(?:turn|switch)\w*(?: \w+){0,4} \Z", re.IGNORECASE)
# A number after one of these tells which, not how much.
_LABEL = re.compile(
    r"""
    (?: \b(?:step|case|issue|error|code|node|shard|replica|worker|partition|build|option|phase|line|version)
      | \b(?:(?<!on\ )port|mysql|postgres|postgresql|pg|redis|java|jdk|python|ubuntu|debian|centos|oracle|kafka)
      | [#第] | 步骤 | 节点 | 分片 | 版本 | 错误码? | 报错 | 案例
    ) \ ?\Z
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_PASSIVE = re.compile(r"\bbe \w+ed\b", re.IGNORECASE)
_PREDICATE = re.compile(r" ?(?:(?:is|are|was|has|means|indicates|shows)\b|表示|代表|说明|是)", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"(?:\b(?:is|be|to|of)|[=:：是为成到]) ?\Z", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Contrast:
    """The words in which the first and the second statement differ. One side is "" if the other adds a negation."""

    left: str
    right: str


@dataclass(frozen=True)
class _Choice:
    """What a statement picks on some scale: an end such as "disable", or a value such as "30 s"."""

    scale: int | str
    value: float
    words: str


@dataclass
class _Claim:
    is_passive: bool
    matter: list[str] = field(default_factory=list)
    negations: list[str] = field(default_factory=list)
    choices: list[_Choice] = field(default_factory=list)


def contrast(a: str, b: str) -> Contrast | None:
    """The differing words, if two statements say opposite things about the same matter."""
    if max(len(a), len(b)) > MAX_LENGTH:
        return None
    a, b = simplified(a), simplified(b)
    if not _look_alike(a, b) or _NO_CLAIM.search(a) or _NO_CLAIM.search(b):
        return None
    left, right = _read(a), _read(b)
    if [choice.scale for choice in left.choices] != [choice.scale for choice in right.choices]:
        return None
    differing = [pair for pair in zip(left.choices, right.choices, strict=True) if pair[0].value != pair[1].value]
    if not differing:
        if _denies(left, right):
            return Contrast(left.negations[0], "")
        return Contrast("", right.negations[0]) if _denies(right, left) else None
    # "Do not raise it" agrees with "lower it", and with "do not lower it" too.
    if len(differing) == 1 and left.matter and left.matter == right.matter and not (left.negations or right.negations):
        return Contrast(differing[0][0].words, differing[0][1].words)
    return None


def _look_alike(a: str, b: str) -> bool:
    """A cheap test that nearly all unrelated pairs fail."""
    left, right = (set(_GLIMPSE.findall(caseless(text))) for text in (a, b))
    return 3 * len(left & right) >= min(len(left), len(right))


def _denies(denial: _Claim, claim: _Claim) -> bool:
    """A denial covers a claim that adds a detail to it. A denial that adds a detail is only an exception."""
    if len(denial.negations) != 1 or claim.negations or not denial.matter:
        return False
    if len(denial.matter) + len(denial.choices) < 2 or len(claim.matter) > 1.5 * len(denial.matter):
        return False
    # The verb may have moved to the end, as it does in the passive. Who does what to whom may not change.
    active, passive = (claim, denial) if denial.is_passive else (denial, claim)
    is_turned = passive.is_passive and passive.matter == active.matter[1:] + active.matter[:1]
    return is_turned or _follows(denial.matter, claim.matter)


def _follows(terms: list[str], longer: list[str]) -> bool:
    remaining = iter(longer)
    return all(term in remaining for term in terms)


def _read(statement: str) -> _Claim:
    statement = _REASON.split(statement, maxsplit=1)[0]
    claim = _Claim(is_passive=bool(_PASSIVE.search(statement)))
    for token, is_condition in _tokens(statement):
        word = caseless(token[0]).replace("’", "'")
        if word in _IDLE:
            continue
        if is_condition:
            claim.matter.append(_term(word))
        elif word in _NEGATING or word.endswith("n't"):
            claim.negations.append(token[0])
        elif word in _ENDS and not _is_preposition(token):
            claim.choices.append(_Choice(*_ENDS[word], token[0]))
        elif token["number"] and _is_value(token):
            dimension, size = _UNITS.get(caseless(token["unit"] or ""), ("", 1))
            claim.choices.append(_Choice(dimension, float(token["number"].replace(",", "")) * size, token[0]))
        else:
            claim.matter.append(_term(word))
    return claim


def _tokens(statement: str) -> Iterator[tuple[re.Match[str], bool]]:
    """Each token, and whether it is part of a condition, where a difference makes another case and no contrast."""
    conditions = [range(*found.span()) for found in _CONDITION.finditer(statement)]
    for token in _TOKEN.finditer(statement):
        yield token, any(token.start() in condition for condition in conditions)


def _is_preposition(token: re.Match[str]) -> bool:
    """Tells "on replicas" from "turn on the cache" and "the cache is on"."""
    if token[0].lower() != "on" or _SWITCHES.search(token.string, 0, token.start()):
        return False
    return bool(_TOKEN.search(token.string, token.end())) and not token.string.startswith(" by ", token.end())


def _is_value(token: re.Match[str]) -> bool:
    lead = token.string[: token.start()]
    if _PREDICATE.match(token.string, token.end()):
        return False
    if token["unit"]:
        return True
    if "." in token["number"]:
        return bool(_ASSIGNMENT.search(lead))
    return any(map(str.isalpha, lead)) and not _LABEL.search(lead)


def _term(word: str) -> str:
    return index_terms(word)[0] if word.isascii() and word.isalpha() else word
