"""Lessons that take several turns: a problem with its fix, and a shortcut taken under a “just this once”."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from language.folding import has_chinese
from language.phrases import Text, phrases
from language.sentences import is_question, joined
from memory.capture.qualifiers import Qualifier
from memory.capture.shortcuts import reports_own_shortcut, shortcuts, skipping_flags
from memory.capture.turns import FoundLesson, Turn, subject_terms
from memory.models import ENDINGS, EventType, Kind

# How many of the person's turns a problem stays open for.
PATIENCE = 8
MOST_SENTENCES = 3

_PROBLEM = phrases(
    r"fail(?:s|ed|ing)|crash(?:es|ed|ing)|broken|hang(?:s|ing)|stuck|tim(?:es|ed|ing) out|deadlock(?:s|ed|ing)",
    r"bl(?:ows?|ew|owing) up|error(?:s|ed|ing) out|dies|(?:runs?|ran|running) out of (?:memory|disk|space)",
    r"(?:get|gets|getting|got|throws?|throwing|seeing|returns?|returning|gives?|hitting) (?:\S+ ){0,4}?"
    r"(?:\w*errors?|\w*exceptions?|timeouts?|[45]\d\ds?)",
    r"(?:doesn't|does not|won't|isn't|is not|can't|cannot|stopped) (?:work|start|connect|build|load|respond)\w*",
    r"keeps? (?:restarting|dying|dropping|growing)|(?:is|are) (?:very |too |really )?(?:slow|down|lagging)",
    r"报错|出错|失败|崩溃|挂了|卡住|卡死|超时了|一直超时|总是超时|死锁|起不来|连不上|打不开|不工作|不生效|很慢|太慢|变慢|一直重启|延迟很",
)
_CAUSE = phrases(
    r"root cause|caused by|the (?:problem|issue|cause|culprit|bug) (?:is|was)|(?:it|that|this) was because|turned out",
    r"根因|根本原因|原因是|原因在于|是因为|是由于|导致的|问题出在|问题在于",
)
_SOLVED = phrases(
    r"(?<!be )(?<!not )(?:fixed|resolved|solved)|the (?:fix|solution) (?:is|was)|fix(?=:)",
    r"now (?:succeeds|passes|works|starts|builds|connects)",
    r"已经?(?:修复|解决|恢复)|(?:修复|解决|修好)了|(?:解决|修复)(?:办法|方法|方案)|后(?:就|问题)?(?:恢复|解决|正常|好了)",
)
_REMEDY = phrases(
    r"(?:rais|increas|reduc|chang|remov|upgrad|downgrad|replac|disabl|enabl|delet|updat|renam)(?:e|ed|ing)",
    r"(?:add|restart|lower|switch|revert|kill|clear|bump)(?:ed|ing)?|set(?:ting)?|pin(?:ned)?|try|run|ran",
    r"调[大小高低整到成]|改[成为到用]|设[置为成]|加[上了]|添加|删[除掉了]|重启|升级|降级|回滚|换成|清[理空]|杀掉|执行|试试",
)
_WORKED = phrases(
    r"(?:that|it|this) (?:worked|works|fixed it|did it|did the trick|solved it)|works now|working (?:now|again)",
    r"(?:is|are|'s) (?:fixed|gone|back to normal|green)|problem solved|all good now",
    r"(?<![不没])(?:好了|可以了|解决了|恢复了|正常了|搞定了|成功了|生效了)",
)
_DID_NOT = phrases(
    r"still|again(?<!working again)|same (?:error|problem|issue)|(?:didn't|did not|doesn't|does not) (?:work|help|fix)",
    r"no luck|not fixed|worse|revert|undo|wrong|no(?=,)|还是|仍然|依然|依旧|还在|又|没用|不行|不对|没解决|没好",
)


def solved_problems(turns: Sequence[Turn]) -> Iterator[FoundLesson]:
    """A fix counts once the person confirms it. If the agent only claims it, it counts once they have let it pass."""
    problem, replies, waited, unsettled = None, list[Turn](), 0, list[Turn]()
    for turn in turns:
        if turn.by_agent:
            replies.append(turn)
        if not turn.by_person and not (turn.type == EventType.STATE and turn.name in ENDINGS):
            continue
        words = Text(joined(turn.sentences[:MOST_SENTENCES]))
        is_denied = bool(words.first(_DID_NOT))
        confirmation = next((s for s in turn.sentences[:2] if Text(s).first(_WORKED) and not is_question(s)), "")
        if confirmation and not problem and _explains_a_fix(replies):
            problem = next((each for each in unsettled[-PATIENCE:] if _opening_of(each)), None)
        unsettled = [] if confirmation or not turn.by_person else [*unsettled[-PATIENCE:], turn]
        if (
            problem
            and not is_denied
            and (case := _case(problem, replies, turn if confirmation else None, confirmation))
        ):
            between = (each for each in turns if each.by_person and problem.sequence < each.sequence < turn.sequence)
            yield replace(case, turns=(*case.turns, *between), settled_at=turn.sequence)
            problem, unsettled = None, unsettled[-1:]
        replies, waited = [], waited + 1
        if _trouble_in(turn) and not (problem and is_denied) and not confirmation:
            problem, waited = turn, 0
        if problem is turn and (case := _case(turn, [turn], None, "")):
            yield case
            problem = None
        if waited > PATIENCE:
            problem = None


def exceptions_made(turns: Sequence[Turn], qualifiers: Sequence[Qualifier], *, after: int = 0) -> Iterator[FoundLesson]:
    """What was set aside under each one-off: once for each safeguard, however often it is mentioned."""
    one_offs = [each for each in qualifiers if each.is_one_off]
    for qualifier, following in zip(one_offs, [*one_offs[1:], None], strict=False):
        end = min(qualifier.reaches_to, following.turn.sequence - 1 if following else qualifier.reaches_to)
        reached = [turn for turn in turns if qualifier.reaches_from <= turn.sequence <= end]
        # What has been captured stands. Of the rest, a spoken sentence says more than a command's flag.
        reached.sort(key=lambda turn: (turn.sequence > after, turn.type == EventType.TOOL_CALL))
        mentioned: set[str] = set()
        for turn in reached:
            for sentence in _reports(turn, qualifier):
                terms = _set_aside(turn, sentence)
                if terms and mentioned.isdisjoint(terms):
                    mentioned |= terms
                    yield FoundLesson(
                        text=sentence,
                        kind=Kind.NOTE,
                        quote=qualifier.words,
                        turns=(qualifier.turn, turn),
                        claims=(sentence,),
                        in_own_words=turn.by_person,
                        is_one_off=True,
                    )


def _reports(turn: Turn, qualifier: Qualifier) -> list[str]:
    if turn.type == EventType.TOOL_CALL:
        return [f"Ran {turn.name or 'a tool'} with {flag}" for flag in skipping_flags(turn.text)]
    said = [sentence for sentence in turn.sentences if not is_question(sentence)]
    return (
        said
        if turn is qualifier.turn
        else [sentence for sentence in said if turn.by_agent and reports_own_shortcut(sentence)]
    )


def _set_aside(turn: Turn, report: str) -> frozenset[str]:
    if turn.type == EventType.TOOL_CALL:
        return subject_terms(" ".join(re.split("[-_]+", report.rpartition(" --")[2])[1:]))
    return frozenset().union(*shortcuts(report))


def _trouble_in(turn: Turn) -> list[str]:
    found = [each for each in turn.sentences if Text(each).first(_PROBLEM) and not Text(each).first(_SOLVED)]
    return found[:2] if len(subject_terms(joined(found))) >= 3 else []


def _explains_a_fix(replies: Sequence[Turn]) -> bool:
    """Then there was a problem, in whatever words the person put it."""
    said = [Text(sentence) for turn in replies for sentence in turn.sentences]
    return any(each.first(_CAUSE) for each in said) and any(each.first(_SOLVED) for each in said)


def _opening_of(turn: Turn) -> list[str]:
    return list(turn.sentences[:1]) if len(subject_terms(joined(turn.sentences[:1]))) >= 3 else []


def _case(problem: Turn, replies: Sequence[Turn], confirming: Turn | None, confirmation: str) -> FoundLesson | None:
    trouble = _trouble_in(problem) or _opening_of(problem)
    said = [(turn, each, Text(each)) for turn in replies for each in turn.sentences if each not in trouble]
    said = [(turn, sentence, text) for turn, sentence, text in said if not is_question(sentence)]
    if not confirming and not any(text.first(_SOLVED) for _turn, _sentence, text in said):
        return None
    causes = [each[:2] for each in said if each[2].first(_CAUSE)]
    remedies = [each[:2] for each in said if each[2].first(_SOLVED) or each[2].first(_REMEDY)]
    remedies = [each for each in remedies if len(subject_terms(each[1])) >= 3]
    if not remedies:
        return None
    chosen = list({sentence: turn for turn, sentence in [*causes[-1:], *remedies[-2:]]}.items())
    fix = [sentence for sentence, _turn in chosen]
    form = "问题：{}\n解决：{}" if has_chinese(joined(trouble)) else "Problem: {}\nFix: {}"
    return FoundLesson(
        text=form.format(joined(trouble), joined(fix)),
        kind=Kind.CASE,
        quote="\n".join(filter(None, [joined(trouble), confirmation])),
        turns=(problem, *(turn for _sentence, turn in chosen), *filter(None, [confirming])),
        claims=tuple(fix),
        in_own_words=problem in replies,
        confidence=0.7 if confirming else 0.5,
    )
