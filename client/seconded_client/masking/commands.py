"""A secret that a command takes by a short option, by position or on its standard input."""

from collections.abc import Iterator
from functools import cache

from seconded_client.masking import appearance
from seconded_client.masking.programs import SECRETS, is_given
from seconded_client.masking.text import Span, Text, compiled, holds, is_all
from seconded_client.masking.values import Test, Value, value_at

_LONGEST = 1000
_ARGUMENTS = r"""(?>(?:[^\n|;&。'"\\]++|\\\r?\n|'[^'\n]{0,200}'|"[^"\n]{0,200}"|['"\\]|&(?=\w))*)"""
# A command may go on over lines, or be a list of strings.
_ONLY_SEPARATES = r"""\\\r?\n|["'], ?["']"""
_IN_A_SENTENCE = r" (?:the|is|are|to|a(?= [a-z])|when|because|but|which|you|it|its|your)\b(?! *[=:])"
_ORACLES_DATABASE = r"@[A-Za-z/(][\w.:/()=-]*$|@\d+\.\S+$"
_ECHO = r"""\b(?:echo|printf) +(?:-\w+ +)?(?:["']%s(?:\\n)?["'] +)?"""
_READS_A_SECRET = (
    r"\s*(?:sudo (?:-\w+ )*-S\b|.{0,120}?(?:stdin|with-token|passphrase-fd|data-file=-)"
    r"|(?:sudo )?(?:kinit|passwd|smbpasswd|vncpasswd|cryptsetup|openconnect)\b"
    r"|.{0,60}?(?:secret (?:create|put|set)|login\b))"
)


def find(text: Text) -> Iterator[Span]:
    for command in text.words & _by_command().keys():
        for start, end in _uses(text, command):
            yield from (value.span for value in _in_arguments(text, command, start, end))
    if "echo" in text.words or "printf" in text.words:
        yield from (value.span for value in _echoed(text))
    if "<<<" in text.raw:
        yield from (value.span for value in _in_here_strings(text))
    if not text.words.isdisjoint(("-p", "-w", "-u", "--user")):
        yield from (value.span for value in _of_any_command(text))


@cache
def _by_command() -> dict[str, list[tuple[str, Test]]]:
    table: dict[str, list[tuple[str, Test]]] = {}
    for commands, lead, is_secret in SECRETS:
        for command in commands.split():
            table.setdefault(command, []).append((lead, is_secret))
    return table


def _uses(text: Text, command: str) -> Iterator[Span]:
    """The arguments of each use of a command, which end where the next use begins."""
    uses, position = [], 0
    while (start := text.lowered.find(command, position)) >= 0:
        position = start + len(command)
        is_whole = not holds(r"[\w-]\Z|/\.\Z", text.lowered[max(start - 2, 0) : start])
        if is_whole and (name := text.at(position, r"""(?:\.exe)?(?=[\s(]|["'], ?["'])""")):
            uses.append((start, name.end()))
    for (_start, end), (limit, _end) in zip(uses, [*uses[1:], (len(text.raw), 0)], strict=False):
        if arguments := compiled(_ARGUMENTS).match(text.raw, end, min(limit, end + _LONGEST)):
            yield arguments.span()


def _in_arguments(text: Text, command: str, start: int, end: int) -> Iterator[Value]:
    arguments = compiled(_ONLY_SEPARATES).sub(lambda gap: " " * len(gap[0]), text.raw[start:end])
    for lead, is_secret in _by_command()[command]:
        for found in compiled(lead).finditer(arguments):
            if not (value := value_at(text.raw, start + found.end())):
                continue
            if found[0].endswith("/") and (database := compiled(_ORACLES_DATABASE).search(value.text)):
                value = value.part(0, database.start())
            is_a_word = found[0].endswith(" ") and not value.quote and is_all(r"[a-z]+", value.text)
            if is_secret(value) and not (is_a_word and holds(_IN_A_SENTENCE, arguments)):
                yield value


def _echoed(text: Text) -> Iterator[Value]:
    for echo in compiled(_ECHO).finditer(text.raw):
        value = value_at(text.raw, echo.end())
        if not value or not (sink := text.at(value.after, r" *(\||>>?)([^\n;&]*)")):
            continue
        target = text.raw[sink.start(2) : sink.end(2)]
        has_the_look: Test
        if "chpasswd" in target:
            value, has_the_look = _without_the_user(value), appearance.is_literal
        elif ":" in value.text and holds(r"passwd|base64", target):
            value, has_the_look = _without_the_user(value), appearance.is_lettered_password
        elif sink[1] == "|" and compiled(_READS_A_SECRET).match(target) and " " not in value.text:
            has_the_look = is_given
        elif "=" not in value.text.rstrip("=") and holds(r"(?i)pass|secret|token|key\b|^ ?base64 *$", target):
            has_the_look = appearance.is_unmistakable if "base64" in target else appearance.is_lettered_password
        else:
            continue
        if has_the_look(value):
            yield value


def _in_here_strings(text: Text) -> Iterator[Value]:
    for string in compiled(r"(?:(chpasswd)|sudo -S|stdin|kinit|with-token)[^\n<]{0,100}<<< *").finditer(text.raw):
        if value := value_at(text.raw, string.end()):
            value = _without_the_user(value) if string[1] else value
            if is_given(value):
                yield value


def _without_the_user(value: Value) -> Value:
    return value.part(value.text.find(":") + 1)


def _of_any_command(text: Text) -> Iterator[Value]:
    """Most programs that take `-u` for a user take `-p` for the password."""
    for option in compiled(r"""\s-[pPw] +|\s(?:-u|--user)[ =]["']?[\w.@-]{1,60}:(?!//)""").finditer(text.raw):
        has_a_user = option[0].endswith(":") or holds(r"\s(?:-u|-l|--user\w*)[ =]", text.around(option.start(), 120))
        has_the_look = appearance.is_unmistakable if has_a_user else appearance.has_signs_or_is_random
        if (
            (value := value_at(text.raw, option.end()))
            and has_the_look(value)
            and (has_a_user or "-" not in value.text)
        ):
            yield value
