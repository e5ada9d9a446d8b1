"""Markdown and plain text. In front matter, a mask goes in quotes, or YAML would take it for a list."""

import json
import re
from collections.abc import Iterator

import yaml

from seconded_client.cli.redaction.decoded_text import Edit, edited
from seconded_client.cli.redaction.texts import emptied, is_a_named_secret, with_masks
from seconded_client.masking import MASK, mask

_FRONT_MATTER = re.compile(
    r"\s*+(?:-{3,}+|\+\+\+)[^\S\n]*+(?:yaml)?\n((?s:.{0,200000}?))^(?:-{3,}+|\.\.\.|\+\+\+)[^\S\n]*+$", re.MULTILINE
)
_PLAIN_SPACES = str.maketrans("\xa0\u3000\t", "   ")
_END_OF_A_SKILLS_TERMS = "<!-- The signed text follows. -->"


def redacted_markdown(text: str) -> str:
    text = text if _is_ours(text) else emptied(text)
    front = _FRONT_MATTER.match(text)
    if not front or not _keys(front[1]):
        return with_masks(text)
    return text[: front.start(1)] + edited(front[1], _edits(front[1])) + with_masks(text[front.end(1) :])


def _is_ours(text: str) -> bool:
    front = _FRONT_MATTER.match(text) if "seconded:" in text else None
    keys = _keys(front[1]) if front else {}
    is_a_skill = _END_OF_A_SKILLS_TERMS in text and "seconded" in _pairs(keys.get("metadata"))
    return is_a_skill or ("seconded" in keys and str(keys["seconded"].value).isdigit())


def _keys(block: str) -> dict[str, yaml.Node]:
    """Empty if it is not YAML, or has no keys. The server then reads it as text."""
    try:
        return _pairs(yaml.compose(block.translate(_PLAIN_SPACES), yaml.BaseLoader))
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
        return {}


def _pairs(node: yaml.Node | None) -> dict[str, yaml.Node]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return {key.value: value for key, value in pairs if isinstance(key, yaml.ScalarNode)}


def _edits(block: str) -> Iterator[Edit]:
    position, top_key, key, before = 0, "", "", None
    for token in yaml.scan(block.translate(_PLAIN_SPACES), yaml.BaseLoader):
        if isinstance(token, yaml.ScalarToken):
            start, end = token.start_mark.index, token.end_mark.index
            yield from _in_comments(block, position, start)
            is_named = isinstance(before, yaml.ValueToken) and is_a_named_secret(key, token.value, within=top_key)
            if (kept := MASK if is_named else mask(token.value)) != token.value:
                yield (start, end), json.dumps(kept, ensure_ascii=False) + "\n" * block.count("\n", start, end)
            if isinstance(before, yaml.KeyToken):
                key, top_key = token.value, top_key if token.start_mark.column else token.value
            position = end
        before = token
    yield from _in_comments(block, position, len(block))


def _in_comments(block: str, start: int, end: int) -> Iterator[Edit]:
    return ((comment.span(), with_masks(comment[0])) for comment in re.compile(r"#.*").finditer(block, start, end))
