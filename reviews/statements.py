"""A draft as statements: the paragraphs and list items that cite sources, and that reviewers keep or strike."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from textwrap import dedent

from markdown_it import MarkdownIt

_BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")


@dataclass(frozen=True)
class Heading:
    text: str
    level: int


@dataclass(frozen=True)
class Statement:
    number: int
    markdown: str
    headings: tuple[str, ...]  # Those above it, outermost first.
    lines: range

    @cached_property
    def text(self) -> str:
        """Without a list item's marker."""
        marker = _MARKER.match(self.markdown)
        return dedent(" " * marker.end() + self.markdown[marker.end() :]) if marker else self.markdown

    @cached_property
    def key(self) -> str:
        return statement_key(self.text)


def statement_key(text: str) -> str:
    """Stays the same while the statement's words do, wherever it moves."""
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:16]


def outline(body: str) -> list[Heading | Statement]:
    lines = body.split("\n")
    parts: list[Heading | Statement] = []
    above: list[Heading] = []
    count = 0
    for block, span in _blocks(body):
        if isinstance(block, Heading):
            above = [*(heading for heading in above if heading.level < block.level), block]
            parts.append(block)
            continue
        if block == "code" and parts and isinstance(parts[-1], Statement):
            # A command means nothing without the sentence that introduces it.
            span, count = range(parts[-1].lines.start, span.stop), count - 1
            parts.pop()
        count += 1
        markdown = "\n".join(lines[span.start : span.stop]).strip("\n").rstrip()
        parts.append(Statement(count, markdown, tuple(heading.text for heading in above), span))
    return parts


def split(body: str) -> list[Statement]:
    return [part for part in outline(body) if isinstance(part, Statement)]


def by_anchor(listed: Sequence[Statement]) -> dict[str, Statement]:
    """By what a page names each, so that a tick stays on its statement when others come and go.

    Twins are told apart by their order, which holds only for as long as there are as many of them.
    """
    twins, seen = Counter(each.key for each in listed), Counter[str]()
    anchored = {}
    for each in listed:
        seen[each.key] += 1
        anchored[each.key if twins[each.key] == 1 else f"{each.key}-{seen[each.key]}-{twins[each.key]}"] = each
    return anchored


def without(body: str, struck: Collection[Statement]) -> str:
    gone = {line for statement in struck for line in statement.lines}
    kept: list[str] = []
    for number, line in enumerate(body.split("\n")):
        # A struck item takes the blank line after it along; its neighbours may still need one between them.
        if number not in gone or (not line.strip() and kept and kept[-1].strip()):
            kept.append(line)
    return "\n".join(kept).strip()


def _blocks(body: str) -> Iterator[tuple[Heading | str, range]]:
    tokens = _BLOCKS.parse(body)
    for index, token in enumerate(tokens):
        # A top-level list's items are at level 1, and nothing else that deep is a statement of its own.
        if token.map is None or token.level != (1 if token.type == "list_item_open" else 0):
            continue
        span = range(*token.map)
        match token.type:
            case "heading_open":
                yield Heading(tokens[index + 1].content, level=int(token.tag[1])), span
            case "fence" | "code_block":
                yield "code", span
            case "paragraph_open" | "list_item_open" | "table_open" | "blockquote_open":
                yield "text", span
