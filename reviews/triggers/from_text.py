"""The triggers that a text suggests. A wrong one interrupts every agent, so in doubt there is none."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from reviews.triggers.breadth import why_too_broad
from reviews.triggers.cleaning import parsed
from seconded_client.shell import Command, commands_in
from seconded_client.triggers import Trigger

MOST_PROPOSED = 3
_LONGEST_TEXT = 20_000

_DESTROYS = "flushall|flushdb|destroy|delete|drop|truncate|purge|prune|uninstall|drain"
_FORCES = {"--force", "--hard", "--no-verify"}
_NOT_PROGRAMS = {"alter", "create", "delete", "drop", "insert", "on", "select", "set", "truncate", "update", "echo"}
_WORD = re.compile(r"[a-z][a-z0-9_.-]{0,29}")
_WORD_OR_FLAG = re.compile(r"-{0,2}[A-Za-z][\w.:-]{0,29}", re.ASCII)

_CODE = re.compile(r"(?<!`)`([^`\n]{1,200})`(?!`)")
_UNQUOTED = re.compile(rf"(?<![a-z`-])(?:redis-cli|kubectl|terraform|helm) (?:{_DESTROYS})(?![a-z`-])", re.IGNORECASE)
_WARNS = re.compile(
    r"(?:\b(?:never|do not|don['’]t|avoid|before)(?: you)?(?: run| running| use| using)?"
    r"|(?:不要|禁止|切勿|不能|别)(?:直接)?(?:执行|运行|使用|用|跑)?) ?$",
    re.IGNORECASE,
)
_EDITS = re.compile(
    r"(?:\b(?:edit|editing|change|changing|modify|modifying|touch|touching)(?: (?:a |any |the )?(?:files?|anything))?"
    r"(?: in| under)?|修改|改动|编辑) ?$",
    re.IGNORECASE,
)
_PATH = re.compile(r"(?:[\w.*-]{1,40}/){1,4}(?:\*\*|[\w*-]{1,20}\.\w{1,8})?", re.ASCII)
_NAME = r"(?:[A-Z][a-z0-9]{1,20}){2,6}"
_ERRORS = re.compile(
    rf"\b({_NAME}(?:Error|Exception)|ORA-\d{{5}}|ERROR \d{{4}}|ER_[A-Z_]{{4,60}})\b"
    rf"|(?:(?:fails|failed|fail) with|raises|raised|throws|报错|抛出) ?`?(?:[a-z0-9_]+\.){{0,4}}"
    rf"((?:[A-Z][a-z0-9]{{1,20}}){{3,6}})\b",
    re.ASCII,
)


def proposed_for(texts: Iterable[str]) -> list[str]:
    found = dict.fromkeys(trigger for text in texts for trigger in _named_in(text[:_LONGEST_TEXT]))
    return list(islice((str(trigger) for trigger in found if not why_too_broad(trigger)), MOST_PROPOSED))


def only_in(text: str, lines: Iterable[str], *, rest: str) -> set[str]:
    """The triggers whose words are all in this text, and not all in the rest. They go when the text does."""

    def is_in(whole: str, trigger: Trigger) -> bool:
        words = re.findall(r"\w+", trigger.pattern.casefold())
        return all(word in whole for word in words)

    text, rest = text.casefold(), rest.casefold()
    return {str(trigger) for trigger in parsed(lines) if is_in(text, trigger) and not is_in(rest, trigger)}


def _named_in(text: str) -> Iterator[Trigger]:
    for code in _CODE.finditer(text):
        before = text[max(code.start() - 60, 0) : code.start()]
        if _PATH.fullmatch(code[1]):
            if _EDITS.search(before):
                yield Trigger("path", code[1] + "**" * code[1].endswith("/"))
        # The last is the one that `sudo` or `ssh` runs.
        elif commands := commands_in(code[1])[-1:]:
            words = _what_destroys(commands[0]) or (_whole(commands[0]) if _WARNS.search(before) else [])
            trigger = Trigger("command", " ".join([commands[0].program, *words]))
            is_a_program = _WORD.fullmatch(commands[0].program) and trigger.program not in _NOT_PROGRAMS
            if words and is_a_program and trigger.matches_command(commands):
                yield trigger
    yield from (Trigger("command", named.lower()) for named in _UNQUOTED.findall(_CODE.sub("", text)))
    # A text that lists several errors is about none of them.
    if len(errors := {named or thrown for named, thrown in _ERRORS.findall(text)}) == 1:
        yield Trigger("error", errors.pop())


def _what_destroys(command: Command) -> list[str]:
    """Its first two words, less any host or other value of a flag, if they destroy something or are forced."""
    given = [word.lower() for word in command.arguments]
    own = [word for before, word in zip(["", *given], given, strict=False) if "-" not in (before[:1], word[:1])]
    words = list(takewhile(_WORD.fullmatch, own))[:2]
    if any(re.fullmatch(_DESTROYS, word) for word in words):
        return words
    forces = [flag for flag in given if flag in _FORCES]
    return [words[0], *forces] if words and forces else []


def _whole(command: Command) -> list[str]:
    words = list(command.arguments)
    return words if len(words) <= 3 and all(map(_WORD_OR_FLAG.fullmatch, words)) else []
