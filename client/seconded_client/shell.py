"""The commands that a line of shell runs, as far as that can be told without running it."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

LONGEST, DEEPEST = 100_000, 6

_BASH = Language(tree_sitter_bash.language())
_SHELLS = {"sh", "bash", "zsh", "dash", "ash", "ksh", "su"}
# Programs that run their arguments: the options of theirs that take a value, and how many other words come first.
_RUNNERS = {
    "sudo": ("-u -g -h -p -C -D -R -T -U --user --group --chdir", 0),
    "doas": ("-u -C", 0),
    "env": ("-u -C --unset --chdir", 0),
    "nice": ("-n", 0),
    "ionice": ("-c -n", 0),
    "timeout": ("-k -s --signal --kill-after", 1),
    "xargs": ("-I -n -P -L -d -a -E -s", 0),
    "watch": ("-n --interval", 0),
    "sshpass": ("-p -f -d", 0),
    "ssh": ("-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w", 1),
    "docker exec": ("-e -u -w --env --user --workdir --env-file", 1),
    "docker run": ("-e -u -w -v -p --env --user --workdir --volume --name --network --env-file --entrypoint", 1),
    "docker compose exec": ("-e -u -w --env --user --workdir --index", 1),
    "uv run": ("--with --python --project --env-file", 0),
    **dict.fromkeys(
        ["nohup", "time", "exec", "command", "stdbuf", "eval", "npx", "poetry run", "bundle exec"], ("", 0)
    ),
}
_ALIASES = {"podman": ["docker"], "docker-compose": ["docker", "compose"]}
_TAKE_ONE_STRING = {"ssh", "watch", "eval"}
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


class Command(NamedTuple):
    program: str  # Without its folder. Empty for a bare assignment.
    arguments: tuple[str, ...]
    variables: dict[str, str]  # Those set before it, or by it if it is `export`.
    input: str = ""  # From a here-document, or from `echo` through a pipe.
    within: "Command | None" = None  # The one that runs it, such as `sudo` or `ssh`.


def commands_in(line: str, within: Command | None = None, depth: int = 0) -> list[Command]:
    """In the order in which they are written. One that runs another comes before it."""
    if depth > DEEPEST:
        return []
    found, waiting = list[Command](), [Parser(_BASH).parse(line[:LONGEST].encode(errors="replace")).root_node]
    while waiting:
        node = waiting.pop()
        waiting += reversed(node.named_children)
        is_a_statement = node.parent is None or node.parent.type not in ("command", "declaration_command")
        if node.type in ("command", "declaration_command") or (node.type == "variable_assignment" and is_a_statement):
            found += _with_what_it_runs(_command(_words(node), _input_of(node), within), depth)
    return found


def operands_of(command: Command) -> Sequence[str]:
    """For a program that runs another, its words after its options: for `ssh`, the host and the command."""
    name, words = _as_a_runner(command)
    return _after_options(words, _RUNNERS[name][0].split()) if name else ()


def _command(words: Sequence[str], given: str, within: Command | None) -> Command:
    start = next((at for at, word in enumerate(words) if not _ASSIGNMENT.match(word)), len(words))
    program, *arguments = words[start:] or [""]
    assigned = [*words[:start], *(filter(_ASSIGNMENT.match, arguments) if program == "export" else ())]
    variables = {name: value for name, _is, value in (word.partition("=") for word in assigned)}
    return Command(program.rpartition("/")[2], tuple(arguments), variables, given, within)


def _with_what_it_runs(command: Command, depth: int) -> Iterator[Command]:
    yield command
    arguments, (name, _words) = command.arguments, _as_a_runner(command)
    inner: Sequence[str] = ()
    if command.program in _SHELLS:
        flag = next((at for at, word in enumerate(arguments) if re.fullmatch(r"-[a-z]*c|--command", word)), None)
        script = command.input if flag is None else "".join(arguments[flag + 1 : flag + 2])
        yield from commands_in(script, command, depth + 1)
    elif command.program in ("kubectl", "oc") and "--" in arguments:
        inner = arguments[arguments.index("--") + 1 :]
    elif name and not (name == "command" and {"-v", "-V"} & set(arguments)):
        valued, own = _RUNNERS[name]
        inner = _after_options(operands_of(command)[own:], valued.split())
    if name in _TAKE_ONE_STRING:
        for each in commands_in(" ".join(inner) or command.input, command, depth + 1):
            yield each._replace(input=each.input or command.input) if inner else each
    elif inner and depth < DEEPEST:
        yield from _with_what_it_runs(_command(inner, command.input, command), depth + 1)


def _as_a_runner(command: Command) -> tuple[str, Sequence[str]]:
    words = [*_ALIASES.get(command.program, [command.program]), *command.arguments]
    return next(
        ((name, words[count:]) for count in (3, 2, 1) if (name := " ".join(words[:count])) in _RUNNERS), ("", ())
    )


def _after_options(words: Sequence[str], valued: Sequence[str]) -> Sequence[str]:
    at = 0
    while at < len(words) and words[at].startswith("-"):
        is_valued = words[at] in valued or (
            words[at][1:2] != "-" and len(words[at]) <= 3 and f"-{words[at][-1]}" in valued
        )
        at += 2 if is_valued else 1
    return words[at:]


def _words(node: Node) -> list[str]:
    parts = [node] if node.type == "variable_assignment" else node.children
    words = [_unquoted(part) for part in parts if not part.type.endswith("redirect")]
    # The grammar takes the words after `2>/dev/null` for more places to write to.
    later = [each.children_by_field_name("destination")[1:] for each in _redirects(node)]
    return [*words, *(_unquoted(word) for each in later for word in each)]


def _redirects(node: Node) -> list[Node]:
    outer = node
    while outer.parent and outer.parent.type in ("pipeline", "list") and outer.next_named_sibling is None:
        outer = outer.parent
    around = outer.parent.children if outer.parent and outer.parent.type == "redirected_statement" else []
    return [each for each in [*node.children, *around] if each.type.endswith("redirect")]


def _input_of(node: Node) -> str:
    for redirect in _redirects(node):
        if redirect.type == "herestring_redirect":
            return " ".join(map(_unquoted, redirect.named_children))
        if body := [each for each in redirect.children if each.type == "heredoc_body"]:
            return _text(body[0])
    source = node.prev_named_sibling if node.parent and node.parent.type == "pipeline" else None
    if (
        source is None
        or source.type != "command"
        or not source.children
        or _text(source.children[0]) not in ("echo", "printf")
    ):
        return ""
    return " ".join(_after_options(_words(source)[1:], ()))


def _unquoted(node: Node) -> str:
    text = _text(node)
    with suppress(ValueError):
        if len(words := shlex.split(text)) == 1:
            return words[0]
    return text


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
