"""Cut Markdown into passages that can be ranked and served on their own."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from language.tokens import estimate_tokens

TARGET_TOKENS = 250
_MAX_HEADING_LENGTH = 200

# Only the outline of the blocks is needed, so link definitions and tables are read as paragraphs. The parser's own
# table rule pads short rows, which lets a few kilobytes cost it seconds.
_PARSER = MarkdownIt("commonmark").disable(["inline", "reference"])
# A quote ends at its first line without ">". Looking further for lines that continue it takes quadratic time.
_PARSER.block.ruler.push("end_of_quote", lambda _state, _start, _end, probing: probing, {"alt": ["blockquote"]})

_CONTAINERS = {"blockquote", "bullet_list", "ordered_list", "list_item"}
_LINE_END = re.compile(r"\r\n?|\n")
_LEADING_BLANK_LINES = re.compile(r"\A\s*[\r\n]")
_TABLE_DELIMITER_ROW = re.compile(r"\n(?=.*\|)(?=.*-)[-|: \t]+$", re.MULTILINE)
_ANCHOR = re.compile(r"<a [^<>]*></a>")

# What over-long prose is split after, best first.
_BREAKS = (
    re.compile(r"(?<!\d)[.!?][\"'”’)*]*\s+(?=[^\sa-z])|[。！？]+[”’」）*]*\s*"),  # a sentence; not "1." or "e.g. this"
    _LINE_END,
    re.compile(r"[,;:]\s+|[，；：、]"),
    re.compile(r"\s+"),
    re.compile(r".{50}"),
)


@dataclass(frozen=True)
class PassageText:
    """A stretch of the source, verbatim, and the path of the headings above it."""

    heading: str
    text: str


@dataclass(frozen=True)
class _Block:
    node: SyntaxTreeNode
    source: str
    children: Sequence["_Block"]


@dataclass(frozen=True)
class _Section:
    level: int = 0
    title: str = ""
    heading_source: str = ""
    blocks: list[_Block] = field(default_factory=list)


def cut_into_passages(markdown: str) -> list[PassageText]:
    """Cut at headings, then into passages of up to about TARGET_TOKENS. Code blocks and tables are never cut.

    A heading with neither text nor headings under it becomes a passage's text, since no path would hold it.
    """
    cuts: list[PassageText] = []
    path: list[_Section] = []
    for section, following in pairwise([*_sections(markdown), _Section()]):
        above = [outer for outer in path if 0 < outer.level < section.level]
        path = [*above, section]
        if texts := _passages(section.blocks):
            cuts += (PassageText(_heading(path), text) for text in texts)
        elif section.level and following.level <= section.level:
            cuts.append(PassageText(_heading(above), section.heading_source.strip()))
    return cuts


def _heading(path: Iterable[_Section]) -> str:
    return " > ".join(section.title for section in path if section.title)


def _sections(markdown: str) -> list[_Section]:
    lines = _split_after(_LINE_END, markdown)
    root = SyntaxTreeNode(_PARSER.parse(markdown))
    sections = [_Section()]
    for block in _blocks(root, lines, 0, len(lines)):
        if _is_heading(block.node):
            title = " ".join(_ANCHOR.sub("", block.node.children[0].content).split())
            sections.append(_Section(int(block.node.tag.removeprefix("h")), title, block.source))
        else:
            sections[-1].blocks.append(block)
    return sections


def _blocks(parent: SyntaxTreeNode, lines: list[str], start: int, end: int) -> list[_Block]:
    """Share the parent's lines among its children, each up to where the next begins, so that none is left out."""
    edges = [start, *(node.map[0] for node in parent.children[1:] if node.map), end]
    return [
        _Block(node, "".join(lines[first:last]), _blocks(node, lines, first, last) if node.type in _CONTAINERS else ())
        for node, (first, last) in zip(parent.children, pairwise(edges), strict=False)
    ]


def _passages(blocks: Sequence[_Block]) -> list[str]:
    """Join neighbouring pieces for as long as they fit."""
    groups: list[list[str]] = []
    room = 0
    for piece in _pieces(blocks):
        size = estimate_tokens(piece)
        if not groups or size > room:
            groups.append([])
            room = TARGET_TOKENS
        groups[-1].append(piece)
        room -= size
    texts = (_LEADING_BLANK_LINES.sub("", "".join(group)).rstrip() for group in groups)
    return [text for text in texts if text]


def _pieces(blocks: Sequence[_Block]) -> list[str]:
    """Split the blocks' source into the pieces that a passage holds whole or not at all."""
    pieces: list[str] = []
    for previous, block in zip([None, *blocks], blocks, strict=False):
        first, *rest = _split_block(block)
        if previous and _introduces(previous, block):
            first = pieces.pop() + first
        pieces += [first, *rest]
    return pieces


def _split_block(block: _Block) -> Iterable[str]:
    if _is_code_or_table(block.node) or _fits(block.source):
        return [block.source]
    return _pieces(block.children) or _split_prose(block.source, _BREAKS)


def _introduces(block: _Block, following: _Block) -> bool:
    if _is_code_or_table(following.node):
        return not _is_code_or_table(block.node)
    announces = block.node.type == "paragraph" and block.source.rstrip().endswith((":", "："))
    return announces and following.node.type in _CONTAINERS


def _is_heading(node: SyntaxTreeNode) -> bool:
    """A long or multi-line one is text that happens to sit on a rule, and would be repeated in every passage below."""
    if node.type != "heading":
        return False
    title = node.children[0].content
    return len(title) <= _MAX_HEADING_LENGTH and "\n" not in title


def _is_code_or_table(node: SyntaxTreeNode) -> bool:
    match node.type:
        case "paragraph" | "heading":  # A table with a rule right under it is parsed as a heading.
            return bool(_TABLE_DELIMITER_ROW.search(node.children[0].content))
        case "html_block":
            return node.content.lstrip().startswith(("<pre", "<table"))
    return node.type in {"fence", "code_block"}


def _split_prose(text: str, breaks: Sequence[re.Pattern[str]]) -> Iterator[str]:
    if _fits(text) or not breaks:
        yield text
    else:
        for part in _split_after(breaks[0], text):
            yield from _split_prose(part, breaks[1:])


def _split_after(pattern: re.Pattern[str], text: str) -> list[str]:
    edges = [0, *(match.end() for match in pattern.finditer(text)), len(text)]
    return [text[start:end] for start, end in pairwise(edges) if start < end]


def _fits(text: str) -> bool:
    return estimate_tokens(text.rstrip()) <= TARGET_TOKENS
