"""Reads JSON5, and so JSON with or without comments, keeping where each value is in the text."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

MAX_DEPTH = 200

COMMENT = r"//[^\r\n]*+|/\*(?s:.*?)\*/"
_GAP = re.compile(rf"(?>(?:[\s\ufeff]++|{COMMENT})*)")
_STRING = r""""(?>(?:[^"\\\r\n]++|\\\r\n|\\(?s:.))*)"|'(?>(?:[^'\\\r\n]++|\\\r\n|\\(?s:.))*)'"""
_NUMBER = r"[+-]?(?:0[xX][0-9a-fA-F]+|(?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|Infinity|NaN)"
_SCALAR = re.compile(rf"{_STRING}|{_NUMBER}|true|false|null")
_KEY = re.compile(rf"{_STRING}|(?!\d)(?:[\w$]|\\u[0-9a-fA-F]{{4}})+")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(\r\n|(?s:.)))")
_ESCAPED = dict(zip("bfnrtv0", "\b\f\n\r\t\v\0", strict=True)) | dict.fromkeys(["\n", "\r", "\r\n"], "")


class JsonSyntaxError(ValueError):
    def __init__(self, expected: str, position: int) -> None:
        super().__init__(expected)
        self.position = position


@dataclass(slots=True)
class Node:
    start: int
    end: int = 0
    key: str | int = 0
    head: int = 0  # Where its key starts, or in a list, where it does.
    comma: int | None = None
    children: list["Node"] = field(default_factory=list)

    def child(self, key: str | int) -> "Node | None":
        """The last of that name, which is the one that agents read."""
        return next((child for child in reversed(self.children) if child.key == key), None)


def parse(text: str) -> Node | None:
    """None for a text of nothing but space and comments."""
    if (start := skip(text, 0)) == len(text):
        return None
    root = _value(text, start, depth=0)
    if (rest := skip(text, root.end)) < len(text):
        raise JsonSyntaxError("the end of the file", rest)
    return root


def value_of(text: str, node: Node) -> Any:
    match text[node.start]:
        case "{":
            return {child.key: value_of(text, child) for child in node.children}
        case "[":
            return [value_of(text, child) for child in node.children]
        case '"' | "'":
            return _unquoted(text[node.start : node.end])
    try:
        return json.loads(text[node.start : node.end])
    except ValueError:
        return text[node.start : node.end]  # A number that only JSON5 has. Nothing here calculates.


def skip(text: str, position: int) -> int:
    """Past any space and comments."""
    return _expect(_GAP, text, position, "").end()


def _value(text: str, start: int, depth: int) -> Node:
    closer = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if closer is None:
        return Node(start, _expect(_SCALAR, text, start, "a value").end())
    if depth == MAX_DEPTH:
        raise JsonSyntaxError(f"at most {MAX_DEPTH} levels", start)
    node, position = Node(start), skip(text, start + 1)
    while not text.startswith(closer, position):
        head = position
        key, position = _key(text, position) if closer == "}" else (len(node.children), position)
        child = _value(text, position, depth + 1)
        child.key, child.head = key, head
        node.children.append(child)
        position = skip(text, child.end)
        if text.startswith(",", position):
            child.comma, position = position, skip(text, position + 1)
        elif not text.startswith(closer, position):
            raise JsonSyntaxError(f"a comma or {closer}", position)
    node.end = position + 1
    return node


def _key(text: str, start: int) -> tuple[str | int, int]:
    key = _expect(_KEY, text, start, "a name or }")
    if not text.startswith(":", colon := skip(text, key.end())):
        raise JsonSyntaxError("a colon", colon)
    return _unquoted(key[0]), skip(text, colon + 1)


def _expect(pattern: re.Pattern[str], text: str, position: int, expected: str) -> re.Match[str]:
    if match := pattern.match(text, position):
        return match
    raise JsonSyntaxError(expected, position)


def _unquoted(token: str) -> str:
    inner = token[1:-1] if token[0] in "\"'" else token
    return _ESCAPE.sub(lambda m: _ESCAPED.get(m[3], m[3]) if m[3] else chr(int(m[1] or m[2], 16)), inner)
