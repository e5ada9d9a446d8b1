"""Fitting ranked items into a token budget. Pure: it needs no database."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from uuid import UUID

from governance.whereabouts import Whereabouts
from language.tokens import estimate_tokens
from recall.pack import render
from recall.pack.items import Correction, Item, Pack, Turn, Withheld, WithheldCause
from recall.pack.selection import leaders_first

# A long text is served whole only if that leaves most of the budget to others.
FAIR_SHARE = 0.4
# Room for the line that says what was withheld, or that nothing was found.
_LAST_WORD = 24
# The most that the session's turns can take from items. They also get whatever the items leave.
TURNS_SHARE = 1 / 3
ADVICE_SHARE = 1 / 2


def fit_to_budget(
    *,
    receipt: UUID,
    items: Sequence[Item],
    withheld: Sequence[Withheld],
    budget: int,
    corrections: Sequence[Correction] = (),
    turns: Sequence[Turn] = (),
    notices: Sequence[str] = (),
    advice: Sequence[str] = (),
    here: Whereabouts | None = None,
) -> Pack:
    """Corrections, advice, then items best first, less any that does not fit. All of the text stays in the budget."""
    # That a copy was left out tells an agent nothing, so the text does not mention it.
    copies = [each for each in withheld if each.cause == WithheldCause.COPY]
    withheld = [each for each in withheld if each.cause != WithheldCause.COPY]
    opening = render.opening(receipt)
    printed = _fit_corrections(corrections, budget - _cost(opening) - _cost(render.CLOSING) - _LAST_WORD)
    opening = "\n".join([opening, *printed.values()])
    room = budget - _cost(opening) - _cost(render.CLOSING)
    advice = _fit_advice(advice, int((room - _LAST_WORD) * ADVICE_SHARE))
    opening, room = "\n".join([opening, *advice]), room - sum(map(_cost, advice))
    here = here or Whereabouts({})
    located = render.context_lines(here)
    for_items = room - sum(map(_cost, located)) - sum(map(_cost, _fit_turns(turns, int(room * TURNS_SHARE))[1]))
    fitted, left_out = _fit(items, for_items - _summary_cost(withheld), budget)
    if left_out:
        # Saying that something was left out takes room too.
        fitted, left_out = _fit(items, for_items - _summary_cost([*withheld, *map(_no_room, items)]), budget)

    withheld = [*withheld, *left_out]
    blocks = [f"\n[{number}] {each.body}" for number, each in enumerate(fitted, start=1)]
    last = [render.withheld_summary(withheld)] if withheld else [] if blocks or advice else [render.NOTHING]
    located = located if blocks else []
    lines = [*located, *blocks, *last]
    room -= sum(each.cost for each in fitted) + sum(map(_cost, [*located, *last]))
    turns, said = _fit_turns(turns, room)
    room -= sum(map(_cost, said))
    for reason in dict.fromkeys(
        render.withheld_reason(each) for each in withheld if each.cause != WithheldCause.BUDGET
    ):
        if _cost(reason) <= room:
            lines.append(reason)
            room -= _cost(reason)

    text = "\n".join([opening, *lines, *said, render.CLOSING])
    # Each part was costed with the line end after it, and the last has none.
    tokens = budget - room - 1
    if tokens > budget:
        text, tokens = "", 0  # Not even the frame fits.
    return Pack(
        receipt=receipt,
        corrections=list(corrections),
        printed=list(printed),
        items=[each.item for each in fitted],
        withheld=[*withheld, *copies],
        turns=turns,
        notices=list(notices),
        advice=advice,
        context=here.context,
        context_source=here.source,
        text=text,
        tokens=tokens,
    )


def _fit_corrections(corrections: Sequence[Correction], room: int) -> dict[Correction, str]:
    printed = {}
    for correction in corrections:
        forms = (f"\n{render.correction_block(correction, brief=brief)}" for brief in (False, True))
        if block := next((form for form in forms if _cost(form) <= room), None):
            printed[correction] = block
            room -= _cost(block)
    return printed


def _fit_advice(advice: Sequence[str], room: int) -> list[str]:
    kept = []
    for lines in advice:
        if _cost(lines) <= room:
            kept.append(lines)
            room -= _cost(lines)
    return kept


def _fit_turns(turns: Sequence[Turn], room: int) -> tuple[list[Turn], list[str]]:
    """As many of the latest as fit, with no gap among them, and their lines."""
    room -= _cost(render.TURNS)
    kept: list[Turn] = []
    for turn in reversed(turns):
        if (room := room - _cost(render.turn_block(turn))) < 0:
            break
        kept.insert(0, turn)
    return kept, [render.TURNS, *map(render.turn_block, kept)] if kept else []


class _Fitted(NamedTuple):
    item: Item
    body: str
    cost: int


def _fit(items: Sequence[Item], room: int, budget: int) -> tuple[list[_Fitted], list[Withheld]]:
    """Room goes to the best of each role first. What fits comes back in order of rank."""
    fitted: dict[UUID, _Fitted] = {}
    left_out: list[Withheld] = []
    numbering = estimate_tokens(f"\n[{len(items)}]")  # The most that any item's number can cost.
    for group in _inseparable(leaders_first(items)):
        fullest_first = range(max(len(item.extracts) for item in group))
        for step in fullest_first:
            forms = [_in_form(item, step, numbering) for item in group]
            allowed = room if step == fullest_first[-1] else min(room, budget * FAIR_SHARE * len(group))
            if (cost := sum(form.cost for form in forms)) <= allowed:
                fitted |= {form.item.id: form for form in forms}
                room -= cost
                break
        else:
            left_out += map(_no_room, group)
    return [fitted[item.id] for group in _inseparable(items) for item in group if item.id in fitted], left_out


def _in_form(item: Item, step: int, numbering: int) -> _Fitted:
    if len(item.extracts) > 1:
        item = replace(item, extracts=(item.extracts[min(step, len(item.extracts) - 1)],))
    body = render.item_body(item)
    return _Fitted(item, body, numbering + _cost(body))


def _inseparable(items: Sequence[Item]) -> list[list[Item]]:
    """The sides of a conflict are served together or not at all, in the place of the best of them."""
    waiting = {item.id: item for item in items}
    groups = []
    while waiting:
        group = [waiting.pop(next(iter(waiting)))]
        for item in group:
            group += [waiting.pop(other) for other in item.conflicts_with if other in waiting]
        groups.append(group)
    return groups


def _no_room(item: Item) -> Withheld:
    return Withheld(item.id, item.type, WithheldCause.BUDGET, "does not fit in the token budget")


def _summary_cost(withheld: Sequence[Withheld]) -> int:
    return _cost(render.withheld_summary(withheld)) if withheld else 0


def _cost(line: str) -> int:
    return estimate_tokens(line) + 1
