"""Which triggers a revision may have."""

import re
from collections.abc import Iterable

from django.utils.translation import gettext as _

from governance.errors import Invalid
from governance.inputs.text import clean_line, clean_lines
from knowledge.models import Content
from seconded_client.masking import MASK
from seconded_client.shell import commands_in
from seconded_client.triggers import Trigger, trigger_from

MAX_TRIGGER = 200

_REGULAR_EXPRESSION = re.compile(r"^\w+:\^|\\[dsw][+*]|\([^()]*\|[^()]*\)|^error:.*\.[*+]")


def clean_triggers(lines: Iterable[str]) -> list[str]:
    """One to a line, each spelled as the hooks read it."""
    split = clean_lines([part for line in lines for part in line.splitlines()], field="triggers", limit=MAX_TRIGGER)
    return list(dict.fromkeys(clean_line(str(_usable(line)), field="triggers", limit=MAX_TRIGGER) for line in split))


def parsed(lines: Iterable[str]) -> list[Trigger]:
    return list(filter(None, map(trigger_from, lines)))


def can_ask_first(lines: Iterable[str]) -> bool:
    """An error is seen only once the command has run."""
    return any(trigger.kind != "error" for trigger in parsed(lines))


def set_triggers(content: Content, lines: Iterable[str]) -> None:
    """For a change that nobody typed. With nothing left to ask about, it no longer asks."""
    content.triggers = list(lines)
    content.ask_first = content.ask_first and can_ask_first(content.triggers)


def _usable(line: str) -> Trigger:
    trigger = trigger_from(line)
    if trigger is None:
        message = _("“%(line)s” is not a trigger. Write command:, path: or error:, and then what to match.")
    elif _REGULAR_EXPRESSION.search(str(trigger)):
        message = _("“%(line)s” looks like a regular expression. Give each form in plain words, as its own trigger.")
    elif trigger.kind == "command" and MASK not in line and not trigger.matches_command(commands_in(trigger.pattern)):
        message = _("“%(line)s” would not match that command. Give one program and its words, with no quotes or pipes.")
    else:
        return trigger
    raise Invalid(message % {"line": line}, field="triggers")
