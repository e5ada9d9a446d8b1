"""Triggers: the commands, paths and errors that bring up an entry. The server and the hooks match them by this code."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from seconded_client.shell import Command

KINDS = ("command", "path", "error")

# These take a statement as one argument or as their input, and its words count one by one.
_QUERY_CLIENTS = {
    "psql",
    "mysql",
    "mariadb",
    "sqlite3",
    "redis-cli",
    "valkey-cli",
    "mongosh",
    "mongo",
    "clickhouse-client",
}
# In these, the word after such a flag is prose, and no part of the command.
_TAKE_PROSE = {"git", "gh", "glab", "hg", "svn"}
_BEFORE_PROSE = {"-m", "--message", "--grep", "--title", "--body"}


class _Arguments(NamedTuple):
    flags: set[str]
    words: list[tuple[str, str]]  # Each with the flag just before it, if there is one.


class Trigger(NamedTuple):
    kind: str
    pattern: str

    def __str__(self) -> str:
        return f"{self.kind}:{self.pattern}"

    @property
    def program(self) -> str:
        return self.pattern.partition(" ")[0].rpartition("/")[2].casefold() if self.kind == "command" else ""

    def matches_command(self, commands: Iterable["Command"]) -> bool:
        """The same program, with the trigger's flags in any order, and its other words in theirs and in any case."""
        wanted = _sorted_out(self.pattern.split()[1:])
        # The word after a long flag is its value, and goes wherever the flag does.
        values = [(flag, word) for flag, word in wanted.words if flag.startswith("--")]
        words = [word for flag, word in wanted.words if not flag.startswith("--")]

        def is_met_by(given: _Arguments) -> bool:
            in_order = (word for _flag, word in given.words)
            return (
                wanted.flags <= given.flags
                and all(any(_is_like(each, word) for each in in_order) for word in words)
                and all(any(its == flag and _is_like(each, word) for its, each in given.words) for flag, word in values)
            )

        own = (each for each in commands if self.program and each.program.casefold() == self.program)
        return any(is_met_by(_sorted_out(_arguments(each))) for each in own)

    def matches_path(self, path: str) -> bool:
        """It may begin in any folder, unless it starts with `/`. `*` stays within a name, and `**` spans folders."""
        wanted = self.pattern.removeprefix("./").removesuffix("/").split("/") + ["**"] * self.pattern.endswith("/")
        names = [name for name in path.replace("\\", "/").split("/") if name not in ("", ".")]
        reached = {0}
        for part in wanted[1:] if wanted[0] == "" else ["**", *wanted]:
            if part == "**":
                reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
            else:
                reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}
        return self.kind == "path" and len(names) in reached

    def matches_error(self, output: str) -> bool:
        return self.kind == "error" and self.pattern.casefold() in " ".join(output.casefold().split())


def trigger_from(line: str) -> Trigger | None:
    """None unless it is `command:`, `path:` or `error:`, and then something."""
    kind, *rest = re.split("[:：]", line, maxsplit=1)
    trigger = Trigger(kind.strip().lower(), " ".join("".join(rest).split()))
    return trigger if trigger.kind in KINDS and trigger.pattern else None


def _arguments(command: "Command") -> Iterator[str]:
    if command.program in _QUERY_CLIENTS:
        parted = [
            f"{each[:2]} {each[2:]}" if each[:2] in ("-e", "-c") and " " in each else each for each in command.arguments
        ]
        yield from re.findall(r"""[^\s;,()'"`]+""", " ".join([*parted, command.input]))
    else:
        after = zip(["", *command.arguments], command.arguments, strict=False)
        yield from (word for before, word in after if before not in _BEFORE_PROSE or command.program not in _TAKE_PROSE)


def _sorted_out(arguments: Iterable[str]) -> _Arguments:
    """`-rf` is `-r` and `-f`, and `--a=b` is `--a b`."""
    found, last_flag = _Arguments(set(), []), ""
    for argument in arguments:
        name, is_given, value = argument.partition("=")
        is_flag = name.startswith("-") and bool(name.strip("-"))
        if is_flag:
            found.flags.update({f"-{letter}" for letter in name[1:]} if name[1:].isalpha() else {name})
        if not is_flag or is_given:
            found.words.append((name, value.casefold()) if is_flag else (last_flag, argument.casefold()))
        last_flag = name if is_flag and not is_given else ""
    return found


def _is_like(word: str, wanted: str) -> bool:
    return word == wanted or ("*" in wanted and fnmatchcase(word, wanted))
