"""Notes in Markdown, cut into one for each list item or paragraph. Each keeps the headings and the date above it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from textwrap import dedent
from typing import NamedTuple

from markdown_it import MarkdownIt

from language.folding import has_chinese
from language.one_offs import is_one_off
from seconded_client.hooks.own_notes.pieces import LEADS_IN, LONGEST_LEAD
from transfer.imports.formats.contents import Unreadable
from transfer.imports.formats.dates import find_date, read_date
from transfer.imports.formats.decoding import PLAIN_SPACES

_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
_TYPED_BULLET = re.compile(r"^([ \t]*)(?:[•·●▪–]|[-*](?=[\u4e00-\u9fff\[【]))[ \t]*")
_TYPED_NUMBER = re.compile(r"^([ \t]*\d{1,3})[、．）][ \t]*")
_MARKER = re.compile(r"^[ \t]*(?:[-*+]|(?P<number>\d+)[.)])[ \t]*")
_COMMENT = re.compile(r"[ \t]?<!--((?:(?!<!--|-->).){0,500})-->", re.DOTALL)
_ANNOTATION = re.compile(r"(observed|status|project|trigger|importance)\s*:([^|]*)")
_SAYS_NOTHING = re.compile(
    r"\w+\.md(?: [-–—] .*)?|(?:my |long[- ]term |daily |project )?(?:memory|memories|notes?|log)"
    r"|(?:长期|每日|我的)?(?:记忆|笔记|日志)",
    re.IGNORECASE,
)
_WEEKDAY = re.compile(r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:星期|周).", re.IGNORECASE)
# Beside these, a date says when something holds, and not when it was written.
_BEFORE_A_TERM = re.compile(
    r"(?:\b(?:until|till|through|to|by|before|after|from|since|due|expires?)|[至到止自从])[\s:：]*\Z", re.IGNORECASE
)
_AFTER_A_TERM = re.compile(r"\s*(?:[之以][前后]|[前后起止](?![\u4e00-\u9fff]))")
_AROUND_A_DATE = " \t-–—:：,，()（）[]【】*_"


@dataclass(frozen=True)
class Note:
    line: int
    said: str
    under: tuple[str, ...] = ()
    day: date | None = None
    annotations: dict[str, str] = field(default_factory=dict)  # From OpenClaw's comments.
    remark: str = ""

    @property
    def text(self) -> str:
        heading = " › ".join(self.under)
        colon = "\n" if self.said.startswith(("```", "|", ">")) else "：" if has_chinese(heading[-1:]) else ": "
        return f"{heading}{colon}{self.said}" if heading else self.said


class _Block(NamedTuple):
    kind: str
    line: int
    text: str
    level: int = 0  # Of a heading.


def is_a_list(text: str) -> bool:
    """Bullets under headings, and not a document or a series of steps."""
    blocks = list(_blocks(text))
    items = sum(block.kind == "bullet" for block in blocks)
    prose = [block for block in blocks if block.kind not in ("bullet", "heading", "comment") and not _leads_in(block)]
    return items > 1 and items >= 3 * len(prose) and not any(block.kind in ("step", "exhibit") for block in prose)


def notes_in(text: str, day: date | None = None) -> list[Note]:
    notes: list[Note] = []
    sections, lead, waiting = [(0, Note(0, "", day=day))], "", {}
    blocks = list(_blocks(text))
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        section = sections[-1][1]
        said, annotations = _without_comments(block.text)
        if block.kind == "heading":
            sections, lead = [each for each in sections if each[0] < block.level], ""
            sections.append((block.level, _section(sections[-1][1], block.line, said)))
        elif block.kind == "comment":
            waiting = annotations
        elif block.kind == "exhibit" and notes and notes[-1].line > section.line:
            notes[-1] = replace(notes[-1], said=f"{notes[-1].said}\n\n{block.text}")
        elif _leads_in(block) and following and following.kind in ("bullet", "step"):
            lead = " ".join(said.split()).strip("*_:：.。 ")
        elif said:
            lead = lead if block.kind in ("bullet", "step") else ""
            under = (*section.under, lead) if lead else section.under
            note = replace(section, line=block.line, said=said, under=under, annotations=waiting | annotations)
            opening = find_date(said.lstrip(_AROUND_A_DATE))
            written = note.annotations.get("observed") or (opening[0] if opening and not opening.start() else "")
            notes.append(_dated(note, written))
            waiting = {}
    return notes


def _blocks(text: str) -> Iterator[_Block]:
    lines = text.split("\n")
    tidied = [_TYPED_NUMBER.sub(r"\1. ", _TYPED_BULLET.sub(r"\1- ", line.translate(PLAIN_SPACES))) for line in lines]
    tokens = _BLOCKS.parse("\n".join(tidied))
    for position, token in enumerate(tokens):
        is_item = token.type == "list_item_open" and token.level == 1
        if not token.map or not (is_item or token.level == 0) or token.type in ("hr", "bullet_list_open"):
            continue
        start, end = token.map
        if is_item:
            yield _item(start + 1, tidied[start], lines[start + 1 : end])
        elif token.type == "heading_open":
            yield _Block("heading", start + 1, tokens[position + 1].content, int(token.tag[1]))
        elif token.type != "ordered_list_open":
            whole = "\n".join(lines[start:end]).strip()
            is_comment = token.type == "html_block" and not _COMMENT.sub("", whole).strip()
            yield _Block("comment" if is_comment else "paragraph" if token.tag == "p" else "exhibit", start + 1, whole)


def _item(line: int, first: str, nested: list[str]) -> _Block:
    marker = _MARKER.match(first)
    number = marker and marker["number"]
    said = "\n".join([first[marker.end() if marker else 0 :], dedent("\n".join(nested).expandtabs(4))]).strip()
    return _Block("step", line, f"{number}. {said}") if number and said else _Block("bullet", line, said)


def _leads_in(block: _Block) -> bool:
    is_short = block.kind == "paragraph" and len(block.text) <= LONGEST_LEAD
    return is_short and bool(LEADS_IN.search(block.text) or is_one_off(block.text))


def _without_comments(text: str) -> tuple[str, dict[str, str]]:
    """Only the comments that annotate go. Another may be part of the lesson."""
    pairs = [pair for comment in _COMMENT.findall(text) for pair in _ANNOTATION.findall(comment)]
    said = _COMMENT.sub(lambda comment: "" if _ANNOTATION.search(comment[1]) else comment[0], text)
    return said.strip(), {name: value.strip() for name, value in pairs}


def _section(outer: Note, line: int, heading: str) -> Note:
    written = find_date(heading)
    before, after = (heading[: written.start()], heading[written.end() :]) if written else ("", "")
    if _BEFORE_A_TERM.search(before) or _AFTER_A_TERM.match(after):
        written = None
    section = _dated(replace(outer, line=line), written[0] if written else "")
    # A date in the middle of a heading is part of what it says.
    if written and not section.remark and not (before.strip(_AROUND_A_DATE) and after.strip(_AROUND_A_DATE)):
        heading = before.rstrip(" \t-–—:：,，(（[【*_") or after.lstrip(" \t-–—:：,，)）]】*_")
        bare = heading.strip(_AROUND_A_DATE)
        heading = "" if _SAYS_NOTHING.fullmatch(bare) or _WEEKDAY.fullmatch(bare) else heading
    heading = " ".join(heading.split()).strip("*_:： ")
    return (
        section if not heading or _SAYS_NOTHING.fullmatch(heading) else replace(section, under=(*outer.under, heading))
    )


def _dated(note: Note, written: str) -> Note:
    try:
        return replace(note, day=read_date(written), remark="") if written else note
    except Unreadable as error:
        return replace(note, day=None, remark=str(error))
