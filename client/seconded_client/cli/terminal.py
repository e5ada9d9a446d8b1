"""The one door to the terminal. Others wrote the text that passes it, so none of it may move the cursor or hide."""

import json
import re
import sys
import unicodedata

import click

# Controls, invisible formatting such as a change of direction, lone surrogates, and line and paragraph separators.
_UNSAFE_CATEGORIES = {"Cc", "Cf", "Cs", "Zl", "Zp"}
# Anything but plain ASCII, and the two joiners that emoji and some scripts are spelled with.
_SUSPECT = re.compile(r"[^\t\n -~\u200c\u200d]")


def escape_controls(text: str) -> str:
    """Spell out each unsafe character as JSON does, so that it can be seen and JSON keeps its meaning."""
    return _SUSPECT.sub(lambda match: _spelled(match[0]), text)


def one_line(text: str) -> str:
    return re.sub(r"[\t\n ]+", " ", escape_controls(text)).strip()


def say(text: str, *, err: bool = False) -> None:
    if text:
        click.echo(escape_controls(text), err=err)


def note(text: str) -> None:
    """Say one line beside the answer, where it stays out of a pipe."""
    say(one_line(text), err=True)


def is_interactive() -> bool:
    return sys.stdin.isatty()


def _spelled(character: str) -> str:
    if unicodedata.category(character) not in _UNSAFE_CATEGORIES:
        return character
    return json.dumps(character).strip('"')
