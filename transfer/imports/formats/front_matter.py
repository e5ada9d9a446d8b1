"""The YAML at the top of a Markdown file.

It is composed into nodes and never constructed, so `No` and `8.10` stay as they were typed, and every value knows its
line.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import yaml
from django.utils.translation import gettext as _
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from transfer.imports.formats.contents import Unreadable
from transfer.imports.formats.dates import read_date
from transfer.imports.formats.decoding import PLAIN_SPACES
from transfer.imports.formats.fields import LIMITS, condition_of, field_called, split_conditions, split_tags

_MAX_LENGTH = 200_000
_MAX_DEPTH = 20
_MAX_ALIASES = 10

_OPENING = re.compile(r"\s*+(?:-{3,}+|\+\+\+)[^\S\n]*+(?:yaml)?\n")
_CLOSING = re.compile(r"^(?:-{3,}+|\.\.\.|\+\+\+)[^\S\n]*+$", re.MULTILINE)
_FIRST_KEY = re.compile(r"""\s*+["']?\w[\w -]{0,40}["']?[:：=]""")
_ANY_KEY = re.compile(r"^(\w[\w -]{0,40})[:：=]", re.MULTILINE)
_OURS = re.compile(r"^seconded: \d", re.MULTILINE)
# Agents write a description with a colon in it and no quotes, which is not YAML.
_BARE_DESCRIPTION = re.compile(r"""^((?:name|description): )([^\s"'|>].*)$""", re.MULTILINE)
# The keys that limit where or how long a lesson is served. To overlook one would publish it without its limits.
_LIMIT_KEY = re.compile(
    r"""(?:^|[{,])[^\S\n]*+(?:- )?["']?"""
    r"""(?P<key>(?:applies|not)[ _-]?when|不?适用条件|expires(?:[ _-]?at)?)["']?[^\S\n]*+(?:[:：=]|$)""",
    re.IGNORECASE | re.MULTILINE,
)
_OUR_SKILL = re.compile(r"^  seconded: .*$", re.MULTILINE)


@dataclass(frozen=True)
class FrontMatter:
    pairs: tuple[tuple[Node, Node], ...] = ()

    def text(self, *keys: str) -> str:
        given = (_text(value) for key, value in self.pairs if _text(key).casefold() in keys)
        return " ".join(next(given, "").split())

    def gives(self, field: str) -> bool:
        return bool(self._values(field))

    def within(self, key: str) -> "FrontMatter":
        inner = (value for name, value in self.pairs if _text(name) == key and isinstance(value, MappingNode))
        return FrontMatter(tuple(pair for node in inner for pair in node.value))

    def plain(self, *fields: str) -> dict[str, Any]:
        """As strings, lists and dicts: those that give these fields, or else all."""
        wanted = (pair for pair in self.pairs if not fields or field_called(_text(pair[0])) in fields)
        return {_text(key): _plain(value) for key, value in wanted}

    def tags(self) -> tuple[str, ...]:
        items = (item for node in self._values("tags") for item in _items(node))
        return tuple(dict.fromkeys(tag for item in items for tag in split_tags(_text(item))))

    def conditions(self, field: str) -> tuple[str, ...]:
        return tuple(line for node in self._values(field) for line in _conditions(node))

    def expiry(self) -> datetime | date | None:
        nodes = [node for node in self._values("expires_at") if _text(node) or not isinstance(node, ScalarNode)]
        if len(dates := set(map(_date, nodes))) > 1:
            message = _("Line %(line)s gives a second, different expiry date. Keep one of them.")
            raise Unreadable(message % {"line": _line_of(nodes[-1])}, _line_of(nodes[-1]))
        return next(iter(dates), None)

    def _values(self, field: str) -> list[Node]:
        """Every value given for it. YAML alone would keep only the last of a repeated key."""
        return [value for key, value in self.pairs if field_called(_text(key)) == field]


def split(text: str) -> tuple[FrontMatter, str]:
    """The front matter and what follows it. An opening block that is not YAML is part of the text."""
    opening = _OPENING.match(text)
    if not opening:
        return FrontMatter(), text
    closing = _CLOSING.search(text, opening.end())
    # Blank lines stand in for the opening, so that YAML's line numbers are those of the file.
    block = "\n" * opening[0].count("\n") + text[opening.end() : closing.start() if closing else None]
    named = (key for key in _ANY_KEY.finditer(block) if field_called(key[1]) in LIMITS)
    limit = _LIMIT_KEY.search(block) or next(named, None)
    if not closing:
        if limit and _FIRST_KEY.match(block):
            raise Unreadable(_("The front matter is never closed. End it with a line of three hyphens (---)."), 1)
        return FrontMatter(), text
    try:
        root = _compose_leniently(block)
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        if limit or (limit := _OURS.search(block)):
            mark = getattr(error, "problem_mark", None)
            raise _broken(mark.line + 1 if mark else block.count("\n", 0, limit.start()) + 1) from error
        return FrontMatter(), text
    front = FrontMatter(tuple(root.value) if isinstance(root, MappingNode) else ())
    if limit and not front.pairs:
        raise _broken(block.count("\n", 0, limit.start()) + 1)
    if not _OURS.search(block):
        _require_limits_read(_OUR_SKILL.sub("", block), front)
    return front, text[closing.end() :] if front.pairs or not block.strip() else text


def _compose_leniently(block: str) -> Node | None:
    try:
        return _compose(block)
    except yaml.YAMLError:
        if not _BARE_DESCRIPTION.search(block):
            raise
    return _compose(_BARE_DESCRIPTION.sub(lambda pair: f"""{pair[1]}'{pair[2].replace("'", "''")}'""", block))


def _compose(block: str) -> Node | None:
    too_complex = Unreadable(
        _("The front matter is too long, too deeply nested or has too many aliases. Keep to plain keys and lists."), 1
    )
    if len(block) > _MAX_LENGTH:
        if _FIRST_KEY.match(block):
            raise too_complex
        return None
    block = block.translate(PLAIN_SPACES).expandtabs(4)
    aliases = 0
    still_open: list[str | None] = []
    for event in yaml.parse(block, yaml.BaseLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            still_open.append(event.anchor)
        elif isinstance(event, yaml.CollectionEndEvent):
            still_open.pop()
        elif isinstance(event, yaml.AliasEvent):
            aliases += _MAX_ALIASES + 1 if event.anchor in still_open else 1  # One inside itself has no end.
        if len(still_open) > _MAX_DEPTH or aliases > _MAX_ALIASES:
            raise too_complex
    root: Node | None = yaml.compose(block, yaml.BaseLoader)
    return root


def _require_limits_read(block: str, front: FrontMatter) -> None:
    """Refuse a condition or expiry that YAML took for something else, such as part of the value above it."""
    keys = {_line_of(key) for key, _value in front.pairs if _LIMIT_KEY.fullmatch(_text(key))}
    for number, line in enumerate(block.split("\n"), 1):
        if number not in keys and _LIMIT_KEY.search(line):
            raise _broken(number)


def _text(node: Node) -> str:
    if not isinstance(node, ScalarNode) or (node.style is None and node.value in ("~", "null", "Null", "NULL")):
        return ""
    # Escapes in double quotes can spell characters that no database will store.
    return re.sub("[\0\ud800-\udfff]", "", node.value).strip()


def _plain(node: Node) -> Any:
    if isinstance(node, MappingNode):
        return {_text(key): _plain(value) for key, value in node.value}
    return list(map(_plain, node.value)) if isinstance(node, SequenceNode) else _text(node)


def _items(node: Node) -> list[Node]:
    return list(node.value) if isinstance(node, SequenceNode) else [node]


def _line_of(node: Node) -> int:
    return node.start_mark.line + 1


def _conditions(node: Node) -> Iterator[str]:
    for item in _items(node):
        if not isinstance(item, MappingNode):
            yield from split_conditions(_condition_text(item))
            continue
        for key, value in item.value:
            name, alternatives = _condition_text(key), [_condition_text(each) for each in _items(value)]
            if not (name and alternatives and all(alternatives)):
                raise _unclear_condition(key)
            yield condition_of(name, alternatives)


def _condition_text(node: Node) -> str:
    # YAML takes an unquoted `!=prod` for a tag, and leaves it out of the value.
    if not isinstance(node, ScalarNode) or node.tag.startswith("!"):
        raise _unclear_condition(node)
    return _text(node)


def _date(node: Node) -> datetime | date:
    try:
        return read_date(_text(node))
    except Unreadable as error:
        message = _("Line %(line)s: %(cause)s") % {"line": _line_of(node), "cause": error}
        raise Unreadable(message, _line_of(node)) from error


def _broken(line: int) -> Unreadable:
    message = _(
        "The front matter has conditions or an expiry date, but line %(line)s cannot be read as YAML. "
        "Write each key as “key: value” with no indentation, and put quotes around values that contain signs."
    )
    return Unreadable(message % {"line": line}, line)


def _unclear_condition(node: Node) -> Unreadable:
    message = _("Line %(line)s: this condition cannot be read. Write each one as a list item, like “- env!=prod”.")
    return Unreadable(message % {"line": _line_of(node)}, _line_of(node))
