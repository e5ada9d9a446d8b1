"""How a run ends: with the model's answer or with the best passages, and with the caveats that no model can drop."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from assistant.drafts import Draft, faults_in, is_groundless
from assistant.evidence import Items
from assistant.models import Call, CallStatus, Shortfall
from assistant.run_state import RunState
from assistant.tools.builtin import LOOKUPS
from governance.inputs.text import headline
from language.sentences import is_question
from language.terms import is_stop_word
from recall.pack.items import Item, ItemType, Role

MOST_PASSAGES = 3
KEY_WORDS = 3


@dataclass(frozen=True, kw_only=True)
class RunResult:
    answer: str = ""
    is_quotation: bool = False
    cited: list[int] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    shortfall: Shortfall | None = None
    next_question: str = ""


def result_from_draft(state: RunState, draft: Draft, doubts: Sequence[str] | None) -> RunResult:
    """`doubts` are the critic's that still stand, or None if it could not be asked."""
    if faults_in(draft, state):
        return result_from_passages(state, Shortfall.UNSOUND)
    if is_groundless(draft, state):
        # Whatever the model said, it did not get it from here.
        return replace(result_from_passages(state, Shortfall.NO_EVIDENCE), next_question=_follow_up(state, draft))
    caveats = [*(doubts or ()), *_about_items(state.items, draft.cited)]
    if doubts is None:
        caveats.append(_("The critic could not check this answer."))
    shortfall = None if draft.is_enough else Shortfall.NO_EVIDENCE
    if doubts:
        shortfall = Shortfall.DOUBTED
    elif any(call.status != CallStatus.DECLINED for call in _let_downs(state.calls)):
        shortfall = Shortfall.CALL_FAILED
    follow_up = _follow_up(state, draft) if shortfall == Shortfall.NO_EVIDENCE else ""
    return RunResult(
        answer=draft.text, cited=draft.cited, caveats=caveats, shortfall=shortfall, next_question=follow_up
    )


def result_from_passages(state: RunState, shortfall: Shortfall | None = None) -> RunResult:
    """The best of the evidence, word for word. The other side of a conflict is never left out."""
    best = list(state.items.values())[:MOST_PASSAGES]
    wanted = {pk for item in best for pk in (item.id, *item.conflicts_with)}
    cited = [number for number, item in state.items.items() if item.id in wanted]
    if not cited:
        return _lacking(state, shortfall or Shortfall.NO_EVIDENCE)
    passages = [_quoted(number, state.items[number]) for number in cited]
    return RunResult(
        answer="\n\n".join([_("These passages match best:"), *passages]),
        is_quotation=True,
        cited=cited,
        caveats=list(_about_items(state.items, cited)),
        shortfall=shortfall,
        next_question=_broader(state.run.question) if shortfall in (Shortfall.OUT_OF_STEPS, Shortfall.UNSOUND) else "",
    )


def call_summaries(calls: Sequence[Call], *, also_successes: bool) -> Iterator[str]:
    """`also_successes` is for a result in which no model tells what was done."""
    messages = {
        CallStatus.FAILED: _("The call to %(tool)s failed."),
        CallStatus.UNKNOWN: _("The call to %(tool)s may or may not have taken effect. Check before you try again."),
        CallStatus.DECLINED: _("The call to %(tool)s was declined, and was not made."),
        CallStatus.REFUSED: _("The call to %(tool)s was not made."),
        CallStatus.SUCCEEDED: _("The call to %(tool)s succeeded."),
    }
    successes = [call for call in calls if call.status == CallStatus.SUCCEEDED and call.name not in LOOKUPS]
    told = [*_let_downs(calls), *(successes if also_successes else ())]
    yield from dict.fromkeys(messages[CallStatus(call.status)] % {"tool": call.name} for call in told)


def _let_downs(calls: Sequence[Call]) -> list[Call]:
    """Those that did not succeed. One that was refused does not count if the same tool was rightly called too."""
    tried = {call.name for call in calls if call.status != CallStatus.REFUSED}
    return [
        call
        for call in calls
        if call.name not in LOOKUPS
        and call.status != CallStatus.SUCCEEDED
        and not (call.status == CallStatus.REFUSED and call.name in tried)
    ]


def _lacking(state: RunState, shortfall: Shortfall) -> RunResult:
    caveats = []
    if count := state.run.withheld:
        message = ngettext(
            "%(count)d match was withheld, because its conditions do not hold in this context.",
            "%(count)d matches were withheld, because their conditions do not hold in this context.",
            count,
        )
        caveats.append(message % {"count": count})
    return RunResult(caveats=caveats, shortfall=shortfall, next_question=_broader(state.run.question))


def _about_items(items: Items, cited: Sequence[int]) -> Iterator[str]:
    numbers = {item.id: number for number, item in items.items()}
    for number in cited:
        item = items[number]
        if item.temporary:
            yield _("[%(number)d] was a one-off, not a rule. What was said: “%(quote)s”") % {
                "number": number,
                "quote": " ".join((item.quote or item.title).split()),
            }
        if item.said:
            yield _("Where [%(number)d] was learned, the person said: “%(words)s”") % {
                "number": number,
                "words": " / ".join(item.said),
            }
        if item.role == Role.LEAD:
            yield _("[%(number)d] is a lead: check it against today's evidence.") % {"number": number}
        if item.applies_when:
            yield _("[%(number)d] applies when: %(lines)s") % {"number": number, "lines": "; ".join(item.applies_when)}
        if item.not_when:
            yield _("[%(number)d] does not apply when: %(lines)s") % {
                "number": number,
                "lines": "; ".join(item.not_when),
            }
        for other in (numbers[pk] for pk in item.conflicts_with if pk in numbers):
            if other > number or other not in cited:
                message = _("[%(number)d] conflicts with [%(other)d], and people have not settled which is right.")
                yield message % {"number": number, "other": other}


def _quoted(number: int, item: Item) -> str:
    title = _("Your private memory") if item.type == ItemType.MEMORY else item.title
    return "\n".join([f"[{number}] {title}", "", *(f"> {line}".rstrip() for line in item.text.splitlines())])


def _follow_up(state: RunState, draft: Draft) -> str:
    """A weak model fills the field with noise, or with the question that it was asked."""
    is_usable = is_question(draft.next_question) and draft.next_question.casefold() != state.run.question.casefold()
    return draft.next_question if is_usable else _broader(state.run.question)


def _broader(question: str) -> str:
    """With no model to think of a better question, fewer words may find what all of them together did not."""
    words = [word for word in dict.fromkeys(re.findall(r"\w[\w.-]*\w", question)) if not is_stop_word(word.casefold())]
    longest = sorted(words, key=len, reverse=True)[:KEY_WORDS]
    subject = " ".join(word for word in words if word in longest) or question
    return _("What do we know about “%(subject)s”?") % {"subject": headline(subject)}
