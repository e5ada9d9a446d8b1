"""What a person reads before a command that `ask_first` holds up. Pure: it needs no database."""

from collections.abc import Sequence
from dataclasses import replace

from recall.pack import render
from recall.pack.items import Extract, Item

# In characters, for all the entries together. A permission prompt is small.
ROOM = 2_500


def as_shown(items: Sequence[Item]) -> list[Item]:
    """Each in its fullest form that has room, or else by its title. None is left out."""
    shown, room = [], ROOM
    for item in items:
        forms = [replace(item, extracts=(extract,)) for extract in (*item.extracts, Extract("", ()))]
        shown.append(next((form for form in forms if len(render.question_block(form)) <= room), forms[-1]))
        room -= len(render.question_block(shown[-1]))
    return shown


def question_about(items: Sequence[Item]) -> str:
    return "\n\n".join(map(render.question_block, items))
