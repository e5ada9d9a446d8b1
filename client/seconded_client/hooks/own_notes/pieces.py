"""A file of notes in pieces, so that one can be sent without its neighbours. The server reads each as Markdown."""

import re
from itertools import zip_longest
from typing import NamedTuple

from seconded_client.hooks.storage import digest

# A paragraph that the list below it depends on.
LEADS_IN = re.compile(r"[:：][*_]*\Z|\A\*\*[^*]+\*\*\Z|\b(?:only|unless)\b|[仅只]", re.IGNORECASE)
LONGEST_LEAD = 300

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w-]+:)(?:.*\n)*?---[ \t]*(?:\n|\Z)")
# Claude Code writes this anew at every save.
_MODIFIED = re.compile(r"^[ \t]*modified:.*\n", re.MULTILINE)
_ONE_NOTE = re.compile(r"""^[ \t]*type:[ \t]*["']?(?:user|feedback|project|reference)\b""", re.MULTILINE)
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_ITEM = re.compile(r"[ \t]*(?:[-*+][ \t]|[•·●▪–]|[-*](?=[\u4e00-\u9fff\[【])|\d{1,3}(?:[.)][ \t]|[、．）]))")
_COMMENT = re.compile(r"<!--.*-->")
_FENCES = ("```", "~~~")


class Piece(NamedTuple):
    own: str
    above: tuple[str, ...] = ()  # The front matter, headings and lead-in that it depends on.

    @property
    def text(self) -> str:
        return "\n\n".join([*self.above, self.own])

    @property
    def id(self) -> str:
        return digest(self.text)

    @property
    def own_id(self) -> str:
        """The same under any heading."""
        return digest(self.own)


def pieces_of(text: str, sections: tuple[str, ...] = ()) -> list[Piece]:
    """With `sections`, only the list items right under those headings."""
    front = _FRONT_MATTER.match(text)
    head, body = (_MODIFIED.sub("", front[0]).strip(), text[front.end() :]) if front else ("", text)
    if _ONE_NOTE.search(head):
        return [Piece(f"{head}\n{body}".strip())]
    headings: list[re.Match[str]] = []
    pieces, lead, blocks = [], "", _blocks(body)
    for block, following in zip_longest(blocks, blocks[1:], fillvalue=""):
        if heading := _HEADING.match(block):
            headings, lead = [*(each for each in headings if len(each[1]) < len(heading[1])), heading], ""
        elif not _is_item(block) and _is_item(following) and len(block) <= LONGEST_LEAD and LEADS_IN.search(block):
            lead = block
        else:
            lead = lead if _is_item(block) else ""
            if not sections or (_is_item(block) and headings and headings[-1][2] in sections):
                pieces.append(Piece(block, tuple(filter(None, [head, *(each[0] for each in headings), lead]))))
    return list(dict.fromkeys(pieces))


def _is_item(block: str) -> bool:
    return bool(_ITEM.match(_COMMENT.sub("", block).lstrip("\n")))


def _blocks(text: str) -> list[str]:
    """Headings, paragraphs and list items, each with the comment above it and the code, table or quote below it."""
    blocks: list[list[str]] = []
    fence = ""
    for line in map(str.rstrip, text.split("\n")):
        if line and not fence and (not blocks or _ends_before(blocks[-1], line)):
            blocks.append([])
        if blocks:
            blocks[-1].append(line)
        if line.lstrip().startswith(fence or _FENCES) and line.count(line.lstrip()[:3]) == 1:
            fence = "" if fence else line.lstrip()[:3]
    return ["\n".join(block).rstrip() for block in blocks]


def _ends_before(block: list[str], line: str) -> bool:
    if _HEADING.match(block[0]) or (_HEADING.match(line) and not _indent(line)):
        return True
    if _indent(line) > _indent(block[0]) or line.lstrip().startswith((*_FENCES, "|", ">")):
        return False
    if _COMMENT.fullmatch(block[0]) and not any(block[1:]):
        return False
    return not block[-1] or bool(_ITEM.match(line) or _COMMENT.fullmatch(line))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
