"""Clauses that narrow a lesson in free words: "only if the queue is empty", "unless", "except", "前提是"."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from language.negation import RULES_OUT
from language.phrases import Text, one_of, phrases
from reviews.checks.text.comparison import MAX_CUES, Comparison, Draft, Finding, share, topics

_REPEATED = 0.8
_RETOLD = 0.5
_TOUCHED = 0.25

_MERELY = one_of("took | takes | just | found | noticed | reali[sz]ed | need")
_ONLY = one_of(rf"""
    (?<!not )(?<!the )(?<!-)(?<!read )(?<!\bi )(?<!my )only(?! {_MERELY})(?: (?:works?|appl(?:y|ies)))?
    (?:as|so) long as | provided(?! by) | providing that | on condition | assuming | solely | exclusively
    (?:limited|restricted|reserved) (?:to|for) | just (?:for|on)(?= the| [a-z]+s\b)
    只有 | 只要(?![把加改]) | 只[在对限能给针适允准许可用] | (?<!不)仅(?!仅|供|需|用了) | 限于
    前提(?:条件)?[是为] | 必须是
""")
_EXCEPT = one_of("""
    unless | except | excluding | apart from | other than | aside from | with the exception of
    除非 | (?<![删清排移解去消剔扣摘])除了? | 不含
""")
_IF = one_of(r"""
    (?<!even )(?<!as )(?<!see )(?<!check )if(?! (?:i|you (?:want|like|need|ask)|needed|necessary|so|not)\b)
    如果 | 假如 | 要是
""")

_PROVISO = phrases(
    rf"(?P<only>{_ONLY})",
    rf"(?P<exception>{_EXCEPT})",
    rf"(?P<condition>{_IF})",
    r"(?P<only_before>(?<![刚方人])才(?:能|可以?|行|允许|适用|生效|有效|安全)|的前提下)",
    r"(?P<exception_before>除外)",
    r"(?P<condition_before>的话|的情况下)",
)
_RESTRICTS = phrases(_ONLY, _EXCEPT, r"must (?:be|have)|requires?|make sure|ensure|confirm|须|确[保认]|才|方可|前提")
_CONDITIONAL = phrases(r"if|when(?:ever)?|once|after|while|where|for|should|until|如果?|若|当|时|后|对于|的话|情况")
_EXCLUDES = phrases(r"skip\w*|leav\w+|keep\w*|spar\w+|but|only|if|when|跳过|保留|其[他余]|只|仅|若|如")
_CONSEQUENCE = re.compile(
    r" (?:then|because|since|so|you can|can|may|should|otherwise) |才|就|(?<![功性可])能|即可|可以|否则|[以之]?外"
)


def compare_provisos(source: Text, draft: Draft) -> Iterator[Finding]:
    provisos = list(islice(source.find(_PROVISO), MAX_CUES))
    if not provisos:
        return
    mentions = Counter(topic for clause in source.clauses() for topic in topics(clause))
    known = frozenset(mentions)
    stated = topics(draft.says.folded) | topics(draft.excludes.folded)
    has_rewording = any(share(about, known) < 1 for about in _restrictions(draft) if about)
    is_conditional = draft.mentions(_CONDITIONAL) or draft.mentions(_RESTRICTS) or bool(draft.requires.folded)
    excludes = bool(draft.excludes.folded) or draft.mentions(RULES_OUT) or draft.mentions(_EXCLUDES)

    for cue in provisos:
        start, end, words = _scope(source, cue)
        # The words that the rest of the source has too would be in the draft with or without the proviso.
        about = frozenset(topic for topic in topics(words) if mentions[topic] < 2) or topics(words)
        if not about:
            continue
        repeated = share(about, stated)
        match (cue.lastgroup or "").removesuffix("_before"):
            case "condition":
                is_kept = repeated >= _TOUCHED or is_conditional
            case "exception":
                is_kept = repeated >= _TOUCHED and excludes
            case _:
                is_kept = repeated >= _REPEATED or (repeated >= _RETOLD and is_conditional)
        yield Finding(start, end, Comparison.KEPT if is_kept or has_rewording else Comparison.LOST)


def _restrictions(draft: Draft) -> Iterator[frozenset[str]]:
    """What each of the draft's own restrictions is about. One in new words is taken to reword one of the source's."""
    for line in (*draft.requires.sentences(), *draft.excludes.sentences()):
        if not line.startswith("env"):
            yield topics(line)
    for cue in islice(draft.says.find(_RESTRICTS), MAX_CUES):
        yield topics(draft.says.after(cue.start()))


def _scope(text: Text, cue: re.Match[str]) -> tuple[int, int, str]:
    """Where a proviso stands, and its words without the cue. Some cues follow them: "for admins only", "……的话"."""
    rest = _CONSEQUENCE.split(text.after(cue.end(), reach=80))[0]
    if rest.strip() and not (cue.lastgroup or "").endswith("_before"):
        return cue.start(), cue.end() + len(rest), rest
    lead = text.before(cue.start(), reach=30 if cue[0].isascii() else 12)
    return cue.start() - len(lead), cue.end(), lead
