"""JSON and JSON Lines, string by string, so that the layout stays as it is and a damaged file is masked too."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from seconded_client.cli.redaction.decoded_text import Edit, edited
from seconded_client.cli.redaction.texts import is_a_named_secret, is_our_row, redacted, redacted_together
from seconded_client.masking import MASK, Span

# The last choice takes what is not JSON, such as a comment or a string that is cut off, to the end of its line.
_TOKEN = re.compile(
    r"""(?P<string>"(?>(?:[^"\\\n]++|\\.)*)")(?P<colon>\s*+:)?|(?P<number>-?\d[\d.eE+-]*+)(?=[\s,\]}]|\Z)"""
    r"|(?P<opens>[{\[])|(?P<closes>[}\]])|true|false|null|NaN|-?Infinity|(?P<other>[^\s,:].*)"
)


class _Scalar(NamedTuple):
    span: Span
    value: str
    key: str


@dataclass(eq=False)
class _Container:
    key: str = ""
    scalars: list[_Scalar] = field(default_factory=list)
    inner: list["_Container"] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)
    is_closed: bool = False

    def add(self, scalar: _Scalar) -> None:
        self.scalars.append(scalar)
        self.fields[scalar.key] = scalar.value

    def get(self, key: str) -> str:
        return self.fields.get(key, "")


def redacted_json(text: str) -> str:
    root, edits = _parsed(text)
    waiting = [(root, False)]
    joined: set[Span] = set()
    while waiting:
        container, is_ours = waiting.pop()
        is_ours = is_ours or (container.is_closed and is_our_row(container.get("type"), container.get("id")))
        if not is_ours and (blocks := _text_blocks(container)):
            edits += _changes(blocks, redacted_together([block.value for block in blocks]))
            joined.update(block.span for block in blocks)
        scalars = [scalar for scalar in container.scalars if scalar.span not in joined]
        edits += _changes(scalars, [_kept(container, scalar, is_ours=is_ours) for scalar in scalars])
        waiting += [(inner, is_ours) for inner in container.inner]
    return edited(text, sorted(edits))


def _parsed(text: str) -> tuple[_Container, list[Edit]]:
    """The strings and numbers by where they stand, and the edits to everything else."""
    stack, key = [_Container()], ""
    edits: list[Edit] = []
    for token in _TOKEN.finditer(text):
        if token["opens"]:
            stack[-1].inner.append(inner := _Container(key or stack[-1].key))
            stack.append(inner)
        elif token["closes"] and len(stack) > 1:
            stack.pop().is_closed = True
        elif token["other"]:
            edits.append((token.span(), redacted(token[0])))
        elif token["number"]:
            stack[-1].add(_Scalar(token.span(), token[0], key))
        elif token["string"]:
            value = _decoded(token["string"])
            stack[-1].add(_Scalar(token.span("string"), value, "" if token["colon"] else key))
        key = stack[-1].scalars[-1].value if token["colon"] else ""
    return stack[0], edits


def _decoded(literal: str) -> str:
    try:
        return str(json.loads(literal, strict=False)) if "\\" in literal else literal[1:-1]
    except ValueError:
        return literal[1:-1]


def _text_blocks(container: _Container) -> list[_Scalar]:
    """A message in a transcript is its blocks of text, joined."""
    blocks = (each for each in container.inner if container.key == "content" and each.get("type") == "text")
    return [scalar for block in blocks for scalar in block.scalars if scalar.key == "text"]


def _kept(container: _Container, scalar: _Scalar, *, is_ours: bool) -> str:
    name = (container.get("name") or container.get("key")) if scalar.key == "value" else scalar.key
    if name and is_a_named_secret(name, scalar.value, within=container.key):
        return MASK
    return redacted(scalar.value, is_ours=is_ours)


def _changes(scalars: list[_Scalar], kept: list[str]) -> Iterator[Edit]:
    for scalar, value in zip(scalars, kept, strict=True):
        if value != scalar.value:
            yield scalar.span, json.dumps(value, ensure_ascii=False)
