"""Words which say that a safeguard was set aside."""

import re
from collections.abc import Iterator

from language.negation import is_denied
from language.phrases import Text, one_of, phrases
from memory.capture.turns import subject_terms

_SAFEGUARD = one_of(
    "snapshots? | backups? | reviews? | approvals? | dry[- ]runs? | checks? | validation | verification"
)
_SAFEGUARD_ZH = one_of("快照 | 备份 | 审批 | 评审 | 校验 | 灰度 | 回归 | 单测")
_ACT = one_of(r"""
    (?<!\d )skip(?:s|ped|ping)? | bypass\w* | disabl(?:e|es|ed|ing) | ignor(?:e|es|ed|ing) | waiv(?:e|ed|ing) | omit\w*
    (?:turn|switch)(?:s|ed|ing)? (?:\S+ ){0,3}?off | comment(?:ed|ing)? out | force[- ]push\w* | hard-?cod\w+
    set(?:ting)? \S+ to (?:0|off|false)(?!\.\d)
""")
_ACT_ZH = one_of(r"""
    跳过 | 绕过 | 绕开 | 略过 | 忽略 | 省略 | 省掉 | 禁用 | 关闭 | 关掉 | 关了 | 注释掉 | 写死 | 强制
    [改设][成为]了? ?(?:0|off|false)(?!\.\d)
""")
_SHORTCUT = phrases(
    _ACT,
    _ACT_ZH,
    rf"(?:without|no need (?:to|for)|not taking|won't take|didn't take|did not take|no) (?:\S+ ){{0,3}}?{_SAFEGUARD}",
    rf"{_SAFEGUARD} (?:\S+ ){{0,3}}?(?:unnecessary|optional|not (?:needed|required|necessary))",
    r"(?:don't|do not|doesn't|does not) (?:need|have to)|(?:isn't|aren't) (?:needed|required|necessary)",
    r"不用|不必|无需|不需要",
    rf"(?:不|没有?|未)(?:再|先)?(?:做|打|跑|走|等|创建|进行)?{_SAFEGUARD_ZH}|{_SAFEGUARD_ZH}(?:就|先|可以)*不[做打跑走]",
)

_NAMES_A_SAFEGUARD = phrases(_SAFEGUARD, _SAFEGUARD_ZH)
_ADVERB = r"(?:now|also|just|then|simply|temporarily|already)"
_OWN_DEED = phrases(
    rf"(?:i|we|let me|let's)(?:'ll|'ve|'m|'re| will| have| am| are)?(?: going to)?(?: {_ADVERB})? ?{_ACT}",
    rf"(?:i|we)(?:'ll|'ve)? .{{0,80}}? (?:and|then|but) (?:{_ADVERB} )?{_ACT}",
    rf"(?:^|(?<=[,:;—] )|(?<=—))(?:{_ADVERB} )?(?=[a-z-]+(?:ed|ing)\b|set\b){_ACT}",
    rf"(?:(?:^|(?<=[,:;]))|我|已|先|直接|暂时|临时|[把将])(?:(?:(?<=[我已先把将])|(?<=[暂临]时))[^,;会]{{0,30}}?)?{_ACT_ZH}",
    rf"{_ACT_ZH}了",
)
_OFFER = phrases(
    r"(?:i|we|you) (?:could|might|would)|(?:i|you) can|if you|let me know|(?:an|one|another) option",
    r"如果|要是|要不要|[我你您]也?可以|建议",
)
_SKIPPING_FLAG = re.compile(r"--(?:skip[-_][a-z][a-z_-]{1,40}|no[-_](?:verify|backup|snapshot)\b)")
# A flag is in English, whatever is spoken around it.
_IN_ENGLISH = {"快照": "snapshot", "备份": "backup", "校验": "verify", "审批": "approval", "评审": "review"}


def shortcuts(sentence: str) -> Iterator[frozenset[str]]:
    """For each safeguard that a sentence sets aside, the terms which say what it is."""
    text = Text(sentence)
    for match in text.find(_SHORTCUT):
        if not is_denied(text, match.start()):
            start, end = text.clause(match.start())
            clause = text.folded[start:end]
            verb = subject_terms(match[0]) if len(subject_terms(match[0])) == 1 else frozenset()
            translated = " ".join(english for chinese, english in _IN_ENGLISH.items() if chinese in clause)
            yield subject_terms(clause) - verb | subject_terms(translated)


def reports_own_shortcut(sentence: str) -> bool:
    """Whether an agent tells what it does itself. Mostly, “skips” and “disabled” describe code, or are an offer."""
    text = Text(sentence)
    if not text.first(_SHORTCUT) or text.first(_OFFER) or sentence.startswith("|"):
        return False
    return bool(text.first(_OWN_DEED) or text.first(_NAMES_A_SAFEGUARD))


def skipping_flags(command: str) -> list[str]:
    return _SKIPPING_FLAG.findall(command)
