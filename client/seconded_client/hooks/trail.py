"""The moves of a session that are still in force.

One that lasts holds until its tool's next. One for a single command holds until a later command names a place, or
the same tool is run without it. One that may have failed is added to those, and takes none away.
"""

import re
from typing import Any

from seconded_client.hooks.whereabouts import could_move
from seconded_client.moves import UNREADABLE, Move, as_context, last_host

MAX_MOVES = 30
MAX_OUTPUT = 20_000

# Few hooks need these, so they are not compiled here.
# An exit status is that of a line's last command, and some agents give none.
_FAILURE = (
    r"(?im)^(?:\S+: )?(?:error|fatal)\b|^ssh: |^could not connect|^(?:exit|process exited with) code:? [1-9]"
    r"|command not found|(?:does not|doesn't) exist|could not be found|permission denied"
)
_SWITCHED = r'Switched to (?:context|workspace) "([\w.:/@-]{1,120})"'
_NUMBER = r"(\d{1,3}\.\d{1,3}(?:\.\d{1,3})?)(?![.\d])"
_ALONE = rf"^[ |]*{_NUMBER}(?:-\S+| \(.*\))?[ |]*$"
_VERSIONS = {
    "postgres": rf"^[ |]*PostgreSQL {_NUMBER}|{_ALONE}",
    "mysql": rf"^Server version:?\s+{_NUMBER}|^[ |]*version[ |\t]+{_NUMBER}|{_ALONE}",
    "redis": rf"^redis_version:{_NUMBER}",
    "mongodb": rf"^Using MongoDB:\s+{_NUMBER}|{_ALONE}",
}


class Trail:
    """It keeps all that it knows in `saved`, which is part of a session's notes."""

    def __init__(self, saved: dict[str, Any]) -> None:
        self.moves: list[Move] = saved.setdefault("moves", [])
        self.running: dict[str, list[Move]] = saved.setdefault("running", {})
        self._versions: dict[str, dict[str, str]] = saved.setdefault("versions", {})
        for moves in (self.moves, *self.running.values()):
            moves[:] = [Move(*each) for each in moves]

    def start(self, use: str, command: str) -> None:
        if moves := _moves_of(command):
            self.running[use] = moves

    def end(self, use: str, output: str, *, failed: bool) -> None:
        if not (moves := self.running.pop(use, None)):
            return
        output = output if len(output) <= 2 * MAX_OUTPUT else f"{output[:MAX_OUTPUT]}\n{output[-MAX_OUTPUT:]}"
        failed = failed or bool(re.search(_FAILURE, output))
        switched = re.findall(_SWITCHED, output)
        settled = []
        for written in moves:
            is_told = written.lasts and written.name == UNREADABLE and written.tool in ("kubernetes", "terraform")
            move = written._replace(name=switched[-1]) if is_told and switched else written
            if f'no context exists with the name: "{move.name}"' not in output:
                settled.append(move._replace(is_sure=not failed or (move.lasts and move.name in switched)))
        self._take(settled)
        self._read_version(settled, output)

    def give_up_waiting(self) -> None:
        for use in list(self.running):
            self.end(use, "", failed=True)

    def foresee(self, command: str) -> None:
        """A switch may yet fail, and leave the rest of the line to run where the session is now."""
        self._take([move._replace(is_sure=not move.lasts) for move in _moves_of(command)])

    def as_context(self) -> dict[str, str]:
        unended = [move._replace(is_sure=False) for moves in self.running.values() for move in moves if move.name]
        moves = [*self.moves, *(move for move in unended if not _repeats(move, self.moves))]
        host = last_host(moves := moves[-MAX_MOVES:])
        return as_context(moves, self._versions.get(host.name, {}) if host and host.is_sure else {})

    def _take(self, line: list[Move]) -> None:
        earlier, added = list(self.moves), list[Move]()
        for written in line:
            move = written._replace(asks_version_of="", is_sure=written.is_sure and written.name != UNREADABLE)
            if move.is_sure:
                earlier = [each for each in earlier if not _ends(move, each)]
            if move.is_sure and move.lasts:
                added = [each for each in added if not (each.lasts and each.tool == move.tool)]
                # The same host name may now lead to another server.
                self._versions.clear()
            if move.name and (move.is_sure or not _repeats(move, earlier)):
                added.append(move)
        moves = list(reversed(dict.fromkeys(reversed([*earlier, *added]))))
        spare = [each for each in moves if not (each.lasts and each.is_sure)][: max(len(moves) - MAX_MOVES, 0)]
        self.moves[:] = [each for each in moves if each not in spare]

    def _read_version(self, line: list[Move], output: str) -> None:
        """Only if one host can have printed it."""
        asking = {(move.name, move.asks_version_of) for move in line if move.asks_version_of}
        if len(asking) != 1 or not (host := last_host(self.moves)):
            return
        [(name, server)] = asking
        is_its_own = name == host.name or (not name and host.lasts)
        if is_its_own and (match := re.search(_VERSIONS[server], output, re.MULTILINE)):
            server = "mariadb" if server == "mysql" and "MariaDB" in output else server
            known = self._versions.pop(host.name, {})
            self._versions[host.name] = known | {server: match[match.lastindex or 0]}
            for oldest in list(self._versions)[:-MAX_MOVES]:
                del self._versions[oldest]


def _ends(move: Move, earlier: Move) -> bool:
    if earlier.lasts:
        return move.lasts and move.tool == earlier.tool
    return bool(move.name) or move.tool == earlier.tool


def _repeats(move: Move, moves: list[Move]) -> bool:
    return any((each.name, each.tool, each.lasts) == (move.name, move.tool, move.lasts) for each in moves)


def _moves_of(command: str) -> list[Move]:
    if not could_move(command):
        return []
    from seconded_client.hooks.move_parser import moves_of  # noqa: PLC0415 (the shell parser is slow to load)

    return moves_of(command)
