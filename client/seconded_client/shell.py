"""The commands that a line of shell runs, as far as that can be told without running it."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

LONGEST, DEEPEST = 100_000, 8

_BASH = Language(tree_sitter_bash.language())
_COMMANDS = {"command", "declaration_command", "variable_assignment"}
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
    "docker compose run": ("-e -u -w -v -p --env --user --workdir --volume --name --entrypoint", 1),
    **dict.fromkeys(["python", "python3"], ("-c -W -X", 0)),
    "uv run": ("--with --python --project --env-file", 0),
    **dict.fromkeys(
        ["nohup", "time", "exec", "command", "stdbuf", "eval", "npx", "poetry run", "bundle exec"], ("", 0)
    ),
}
# Those whose next word may name a runner, with their own options that take a value.
_GROUPS = {
    "docker": "-c -H -l --context --host --config --log-level",
    "docker compose": "-f -p --file --project-name --profile --env-file --project-directory",
    **dict.fromkeys(["uv", "poetry", "bundle"], "-C --directory --project"),
}
_ALIASES = {"podman": ["docker"], "docker-compose": ["docker", "compose"]}
_TAKE_ONE_STRING = {"ssh", "watch", "eval"}
_SCRIPT_FLAG = re.compile(r"-[a-z]{0,4}c[a-z]{0,4}|--command")
_QUOTING = re.compile(r"""['"\\]""")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


class Command(NamedTuple):
    program: str  # Without its folder. Empty for a bare assignment.
    arguments: tuple[str, ...]
    variables: dict[str, str]  # Those set before it, or by it if it is `export`.
    input: str = ""  # From a here-document, or from `echo` through a pipe.
    within: "Command | None" = None  # The one that runs it, such as `sudo` or `ssh`.


class _Place(NamedTuple):
    """A node with what it has from those around it. Asking the tree for a parent is slow in a long line."""

    node: Node
    depth: int
    redirects: Sequence[Node] = ()
    piped: str = ""


def commands_in(line: str, within: Command | None = None, depth: int = 0) -> list[Command]:
    """In the order in which they are written. One that runs another comes before it."""
    if depth > DEEPEST or not line:
        return []
    source = line[:LONGEST].encode(errors="replace")
    found: list[Command] = []
    waiting = [_Place(Parser(_BASH).parse(source).root_node, depth)]
    while waiting:
        place = waiting.pop()
        if place.node.type in _COMMANDS:
            found += _with_what_it_runs(_command(_words(place), _input_of(place), within), place.depth)
        waiting += reversed([each for each in _inside(place) if each.depth <= DEEPEST])
    return found


def _inside(place: _Place) -> Iterator[_Place]:
    node, piped = place.node, place.piped
    children = node.named_children
    if node.type in ("command", "declaration_command"):
        children = [part for each in children for part in (each.named_children if each.type in _COMMANDS else [each])]
    depth = place.depth + node.type.endswith("_substitution")
    for child in children:
        if node.type == "redirected_statement" and child == children[0]:
            inner = _Place(child, depth, [*children[1:], *place.redirects], piped)
            piped = _printed_by(inner)  # The grammar puts the pipe of `cat <<EOF | psql` inside the here-document.
        elif node.type in ("pipeline", "list"):
            inner = _Place(child, depth, place.redirects if child == children[-1] else (), piped)
            piped = _printed_by(inner) if node.type == "pipeline" else ""
        else:
            is_fed = child.type == "heredoc_redirect" or (node.type, child.type) == ("heredoc_redirect", "pipeline")
            inner = _Place(child, depth, (), piped if is_fed else "")
        yield inner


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
        flag = next((at for at, word in enumerate(arguments) if _SCRIPT_FLAG.fullmatch(word)), None)
        script = command.input if flag is None else "".join(arguments[flag + 1 : flag + 2])
        for each in commands_in(script, command, depth + 1):
            yield each if flag is None else each._replace(input=each.input or command.input)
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
    name, *words = [*_ALIASES.get(command.program, [command.program]), *command.arguments]
    while name in _GROUPS and (rest := _after_options(words, _GROUPS[name].split())):
        name, words = f"{name} {rest[0]}", list(rest[1:])
    return (name, words) if name in _RUNNERS else ("", ())


def _after_options(words: Sequence[str], valued: Sequence[str]) -> Sequence[str]:
    at = 0
    while at < len(words) and words[at].startswith("-"):
        is_valued = words[at] in valued or (
            words[at][1:2] != "-" and len(words[at]) <= 3 and f"-{words[at][-1]}" in valued
        )
        at += 2 if is_valued else 1
    return words[at:]


def _words(place: _Place) -> list[str]:
    parts = [place.node] if place.node.type == "variable_assignment" else place.node.children
    words = [_unquoted(part) for part in parts if not part.type.endswith("redirect")]
    # The grammar takes the words after `2>/dev/null` for more places to write to.
    later = [each.children_by_field_name("destination")[1:] for each in _redirects(place)]
    return [*words, *(_unquoted(word) for each in later for word in each)]


def _redirects(place: _Place) -> list[Node]:
    return [each for each in [*place.node.children, *place.redirects] if each.type.endswith("redirect")]


def _input_of(place: _Place) -> str:
    for redirect in _redirects(place):
        if redirect.type == "herestring_redirect":
            return " ".join(map(_unquoted, redirect.named_children))
        if body := [each for each in redirect.children if each.type == "heredoc_body"]:
            return _text(body[0])
    return place.piped


def _printed_by(place: _Place) -> str:
    while place.node.type == "list":
        place = place._replace(node=place.node.children[-1])
    program = _text(place.node.children[0]) if place.node.type == "command" and place.node.children else ""
    if program in ("echo", "printf"):
        return _with_line_ends(" ".join(_after_options(_words(place)[1:], ())))
    return _input_of(place) if program == "cat" else ""


def _unquoted(node: Node) -> str:
    text = _text(node)
    if node.type == "ansi_c_string":
        return _with_line_ends(text[2:-1])
    if _QUOTING.search(text):
        with suppress(ValueError):
            if len(words := shlex.split(text.replace("\\\n", ""))) == 1:
                return words[0]
    return text


def _with_line_ends(text: str) -> str:
    return text.replace("\\r", "").replace("\\n", "\n")


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
