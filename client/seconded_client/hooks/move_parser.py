"""The places that a line of shell names. Only names come out of it: of a URL or a DSN, the host."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from seconded_client.masking import mask
from seconded_client.moves import LOOPBACK, UNREADABLE, Move
from seconded_client.privacy import without_private
from seconded_client.shell import Command, commands_in, operands_of

_DATABASES = {
    **dict.fromkeys(["psql", "pg_dump", "pg_dumpall", "pg_restore", "pg_basebackup", "pg_isready"], "postgres"),
    **dict.fromkeys(["mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump"], "mysql"),
    **dict.fromkeys(["mongo", "mongosh", "mongodump", "mongorestore"], "mongodb"),
    "redis-cli": "redis",
}
# Each program's tool, and its options that name a place for one command.
_PROGRAMS = {
    "kubectl": ("kubernetes", "--context --kubeconfig"),
    "kubectx": ("kubernetes", ""),
    "helm": ("kubernetes", "--kube-context --kubeconfig"),
    "aws": ("aws", "--profile"),
    "gcloud": ("gcloud", "--project --configuration"),
    "az": ("azure", "--subscription"),
    "terraform": ("terraform", ""),
    "tofu": ("terraform", ""),
    **{program: (server, "-h --host") for program, server in _DATABASES.items()},
}
# The name follows these words, and holds until the next such command.
_SWITCHES = (
    *("kubectl config use-context", "kubectl config use", "kubectl ctx", "kubectx"),
    *("gcloud config set project", "gcloud config configurations activate"),
    *("az account set --subscription", "az account set --name", "az account set -s", "az account set -n"),
    *(f"{program} workspace {verb}" for program in ("terraform", "tofu") for verb in ("select", "new")),
)
_VARIABLES = {
    **dict.fromkeys(["KUBECONFIG", "HELM_KUBECONTEXT"], "kubernetes"),
    **dict.fromkeys(["AWS_PROFILE", "AWS_DEFAULT_PROFILE"], "aws"),
    **dict.fromkeys(["CLOUDSDK_CORE_PROJECT", "CLOUDSDK_ACTIVE_CONFIG_NAME"], "gcloud"),
    "TF_WORKSPACE": "terraform",
    "PGHOST": "postgres",
    "MYSQL_HOST": "mysql",
}
# Options whose value is a query or a password, whatever it looks like.
_OPAQUE = {
    "postgres": ("-c", "--command", "-v", "--set"),
    "mysql": ("-e", "--execute"),
    "mongodb": ("--eval", "-p", "--password"),
    "redis": ("-a", "--pass"),
}
_GOES_NOWHERE = {"--help", "--version", "-V"}
_NAME = re.compile(r"[\w:][\w.:/@-]{0,119}")
_URL = re.compile(r"(?:--\w+=)?((?:postgres(?:ql)?|mysql|rediss?|mongodb(?:\+srv)?)://.*)", re.DOTALL)
_DSN = re.compile(r"(?:--dbname=)?(?:\w+ ?= ?(?:'[^']*'|[^\s']*)\s+)*?(?:host|hostaddr|service) ?= ?'?([^\s',]+)")
_CODE_HOST = re.compile(r"^git@|(?:^|[@.])(?:git|github|gitlab|gitee|gitea|gerrit|bitbucket|codeberg)\.")
_ASKS_VERSION = re.compile(r"(?i)version|\b(?:info|status)\b")


def moves_of(line: str) -> list[Move]:
    moves: list[Move] = []
    known: dict[str, str] = {}
    # Quoted, `unset` is parsed as any other command is.
    for written in commands_in(re.sub(r"\bunset\b", r"\\unset", without_private(line))):
        if written.program in ("", "export"):
            known |= written.variables
        command = written._replace(arguments=tuple(_expanded(word, known) for word in written.arguments))
        outer = list(_around(command))
        is_remote = any(each.program in ("ssh", "kubectl", "docker", "podman") for each in outer)
        asks = _ASKS_VERSION.search(" ".join([*command.arguments, command.input]))
        found = [*_by_variables(command, is_nested=bool(outer)), *_by_arguments(command)]
        if is_remote:
            # A switch there changes nothing here, and its localhost is the host that was reached.
            found = [move._replace(lasts=False) for move in found if move.name not in ("", *LOOPBACK)]
        moves += found
        is_on_a_host = any(move.is_host or not move.name for move in found) or any(e.program == "ssh" for e in outer)
        if asks and is_on_a_host and moves and command.program in _DATABASES:
            moves[-1] = moves[-1]._replace(asks_version_of=_DATABASES[command.program])
    return moves


def _by_variables(command: Command, *, is_nested: bool) -> Iterator[Move]:
    """A variable is a tool of its own, since it goes on holding beside its program's saved choice."""
    if command.program == "unset":
        yield from (
            Move("unset", "", tool=name, lasts=not is_nested) for name in command.arguments if name in _VARIABLES
        )
    elif command.program not in ("", "echo", "printf", "grep"):
        is_export = command.program == "export"
        for variable, value in command.variables.items():
            if tool := _VARIABLES.get(variable):
                by = f"export {variable}" if is_export else variable
                yield _move(by, value, tool)._replace(
                    tool=variable if is_export else tool, lasts=is_export and not is_nested
                )


def _by_arguments(command: Command) -> Iterator[Move]:
    program, words = command.program, command.arguments
    words = words[: words.index("--")] if "--" in words else words
    if program == "ssh":
        target = next(iter(operands_of(command)), "").removeprefix("ssh://")
        if target and not _CODE_HOST.search(target) and "-G" not in words[:1]:
            yield _move("ssh", target, "ssh")
    elif program in _PROGRAMS and _GOES_NOWHERE.isdisjoint(words):
        tool, options = _PROGRAMS[program]
        words = tuple(word for before, word in pairwise(["", *words]) if before not in _OPAQUE.get(tool, ()))
        named = [_move(f"{program} {flag}", value, tool) for flag, value in _values(words, options.split())]
        if program in _DATABASES:
            # The other words of redis-cli are keys and values.
            targets = [value for _flag, value in _values(words, ["-u"])] if tool == "redis" else words
            named += [_move(program, host, tool) for host in map(_host_in, targets) if host]
        if switch := _switch(program, words):
            is_elsewhere = "KUBECONFIG" in command.variables or any(word.startswith("--kubeconfig") for word in words)
            yield _move(*switch, tool)._replace(lasts=not is_elsewhere)
        elif named:
            yield from named
        elif tool not in map(_VARIABLES.get, command.variables):
            yield Move(program, "", tool=tool)


def _switch(program: str, words: Sequence[str]) -> tuple[str, str] | None:
    parts = [part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])]
    for switch in _SWITCHES:
        name, *lead = switch.split()
        starts = range(len(parts) if lead else 1) if name == program else ()
        for rest in (parts[at + len(lead) :] for at in starts if parts[at : at + len(lead)] == lead):
            # With an option, kubectx shows or deletes a context.
            operands = rest[:1] if switch.endswith("ctx") else rest
            if target := next((word for word in operands if word == "-" or not word.startswith("-")), ""):
                return switch, target
    return None


def _values(words: Sequence[str], options: Sequence[str]) -> Iterator[tuple[str, str]]:
    for word, following in pairwise([*words, ""]):
        for option in options:
            joined = option if len(option) == 2 else f"{option}="
            if value := following if word == option else word[len(joined) :] if word.startswith(joined) else "":
                yield option, value


def _host_in(word: str) -> str:
    if url := _URL.fullmatch(word):
        try:
            parts = urlsplit(url[1])
        except ValueError:
            return UNREADABLE
        # A password with a slash in it would be taken for the host.
        return UNREADABLE if "@" in parts.path + parts.query + parts.fragment else parts.netloc
    if dsn := _DSN.match(word[:2_000]):
        return dsn[1]
    return UNREADABLE if re.fullmatch(r"\$\{?\w*(?:URL|URI|DSN)\}?", word) else ""


def _move(by: str, name: str, tool: str) -> Move:
    is_host = tool == "ssh" or tool in _DATABASES.values()
    if is_host:
        name = "localhost" if name.startswith("/") else name.rpartition("@")[2].partition(",")[0].lower()
        name = re.sub(r"^\[(.*)\].*|^([^:]*):\d*$", r"\1\2", name)
    elif by.lower().endswith("kubeconfig"):
        path = PurePosixPath(name)
        name = (path.parent.name if path.name == "config" else path.name).lstrip(".")
    is_readable = not name or (_NAME.fullmatch(name) and mask(name) == name)
    return Move(by, name if is_readable else UNREADABLE, is_host=is_host, tool=tool)


def _expanded(word: str, known: dict[str, str]) -> str:
    match = re.fullmatch(r"\$\{?(\w+)\}?", word)
    return known.get(match[1], word) if match else word


def _around(command: Command) -> Iterator[Command]:
    outer = command.within
    while outer:
        yield outer
        outer = outer.within
