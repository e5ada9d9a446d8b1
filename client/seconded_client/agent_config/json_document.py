"""Changes JSON by splicing its text, so that every byte which is not ours stays as it is."""

import json
import re
from pathlib import Path
from typing import Any

from seconded_client.agent_config.documents import ConfigError, Route, dotted, newline_of
from seconded_client.agent_config.json_syntax import COMMENT, JsonSyntaxError, Node, parse, value_of

_COMMENT = re.compile(COMMENT)
_REST_OF_LINE = re.compile(rf"(?:[ \t]*(?:{COMMENT}))*(?:[ \t]+(?=[\r\n]))?")
_MARGIN = re.compile(r"[ \t]*")


class JsonDocument:
    """`vacancies` is what the text alone cannot tell `remove`, and is kept between runs.

    For each object or list that `put` made, it has None. For each that it found empty, it has the space inside.
    """

    def __init__(self, path: Path, text: str, vacancies: dict[str, str | None]) -> None:
        self._path, self._vacancies, self._newline = path, vacancies, newline_of(text)
        self._load(text)

    def get(self, route: Route) -> Any:
        nodes = self._walk(route)
        return value_of(self.text, nodes[-1]) if len(nodes) > len(route) else None

    def put(self, route: Route, value: Any) -> None:
        if self._root is None:
            self._vacancies[""] = None
            # In front, because a last line that is a comment may have no line break.
            self._load("{}" + self._newline + self.text)
        nodes = self._walk(route)
        if len(nodes) > len(route):
            self._splice((nodes[-1].start, nodes[-1].end, json.dumps(value, ensure_ascii=False)))
            return
        depth = len(nodes) - 1
        for inner in range(len(route) - 1, depth, -1):
            self._vacancies[dotted(route[:inner])] = None
            value = [value] if isinstance(route[inner], int) else {route[inner]: value}
        self._append(nodes[-1], route[: depth + 1], value)

    def remove(self, route: Route) -> None:
        *_outer, parent, node = self._walk(route)
        self._cut(parent, node)
        route = route[:-1]
        parent = self._walk(route)[-1]
        if self._inside(parent).strip() or dotted(route) not in self._vacancies:
            return
        if (space := self._vacancies.pop(dotted(route))) is not None:
            self._splice((parent.start + 1, parent.end - 1, space))
        elif route:
            self.remove(route)
        else:
            self._load(self.text[: parent.start] + self.text[parent.end :].removeprefix(self._newline))

    def _load(self, text: str) -> None:
        self.text = text
        try:
            self._root = parse(text)
        except JsonSyntaxError as error:
            raise self._error(f"this is not valid JSON (expected {error})", error.position) from None

    def _walk(self, route: Route) -> list[Node]:
        """The root, then the node at each step, as far as they exist."""
        nodes = [self._root] if self._root else []
        for depth, step in enumerate(route if nodes else ()):
            opener, kind = ("[", "a list") if isinstance(step, int) else ("{", "an object")
            if self.text[nodes[-1].start] != opener:
                raise self._error(f"{dotted(route[:depth]) or 'the whole file'} has to be {kind}", nodes[-1].start)
            if (child := nodes[-1].child(step)) is None:
                break
            nodes.append(child)
        return nodes

    def _append(self, parent: Node, route: Route, value: Any) -> None:
        name = "" if isinstance(route[-1], int) else f"{json.dumps(route[-1])}: "
        if not parent.children:
            inside, margin = self._inside(parent), self._margin(parent.start)
            item = self._lines(name, value, margin + self._indent())
            if inside.strip():
                after_comments = self._after(parent.start + 1 + len(inside.rstrip()))
                self._splice((after_comments, after_comments, item))
            else:
                self._vacancies.setdefault(dotted(route[:-1]), inside)
                self._splice((parent.start + 1, parent.end - 1, item + self._newline + margin))
            return
        last = parent.children[-1]
        end = last.end if last.comma is None else last.comma + 1
        if self._starts_line(last):
            end, item = self._after(end), self._lines(name, value, self._margin(last.head))
        else:
            item = f" {name}{json.dumps(value, ensure_ascii=False)}"
        if last.comma is None:
            self._splice((last.end, last.end, ","), (end, end, item))
        else:
            self._splice((end, end, f"{item},"))

    def _cut(self, parent: Node, node: Node) -> None:
        before = [child for child in parent.children if child.head < node.head]
        gap = before[-1].end if before else parent.start
        start = gap + len(self.text[gap : node.head].rstrip())
        comments = list(_COMMENT.finditer(self.text, gap, node.head))
        if comments and comments[-1].end() >= start and comments[-1][0].startswith("//"):
            # The line break that ends a comment can go only if another one follows.
            rest = self.text[node.end if node.comma is None else node.comma + 1 :]
            start = comments[-1].end() if rest.lstrip(" \t")[0] in "\r\n" else node.head
        elif line_break := re.search(r"\r?\n[ \t]*\Z", self.text[start : node.head]):
            start += line_break.start()
        comma = before[-1].comma if before and node.comma is None else node.comma
        self._splice(*sorted([(start, node.end, ""), *([] if comma is None else [(comma, comma + 1, "")])]))

    def _splice(self, *changes: tuple[int, int, str]) -> None:
        text = self.text
        for start, end, new in reversed(changes):
            text = text[:start] + new + text[end:]
        self._load(text)

    def _lines(self, name: str, value: Any, margin: str) -> str:
        lines = (name + json.dumps(value, indent=self._indent(), ensure_ascii=False)).split("\n")
        return "".join(self._newline + margin + line for line in lines)

    def _indent(self) -> str:
        children = self._root.children if self._root else []
        return next((self._margin(child.head) for child in children if self._starts_line(child)), "") or "  "

    def _inside(self, node: Node) -> str:
        return self.text[node.start + 1 : node.end - 1]

    def _after(self, position: int) -> int:
        """Past the comments on this line, which stay beside what they describe."""
        match = _REST_OF_LINE.match(self.text, position)
        return match.end() if match else position

    def _margin(self, position: int) -> str:
        match = _MARGIN.match(self.text, self.text.rfind("\n", 0, position) + 1)
        return match[0] if match else ""

    def _starts_line(self, node: Node) -> bool:
        return not self.text[self.text.rfind("\n", 0, node.head) + 1 : node.head].strip()

    def _error(self, problem: str, position: int) -> ConfigError:
        return ConfigError(self._path, problem, line=self.text.count("\n", 0, position) + 1)
