"""A Markdown or plain text file as one document, with or without front matter."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import pairwise
from pathlib import PureWindowsPath

from django.utils.translation import gettext as _
from markdown_it import MarkdownIt

from transfer.imports.formats import front_matter
from transfer.imports.formats.contents import Unreadable
from transfer.imports.formats.decoding import PLAIN_SPACES
from transfer.imports.formats.fields import kind_called
from transfer.imports.formats.front_matter import FrontMatter

_HEADING_REACH = 16_000
# One space at the end of a line means nothing. Two are a line break.
_STRAY_SPACE = re.compile(r"(?<=\S)[ \t]$", re.MULTILINE)


@dataclass(frozen=True)
class Document:
    title: str
    body: str
    kind: str | None = None
    tags: tuple[str, ...] = ()
    applies_when: tuple[str, ...] = ()
    not_when: tuple[str, ...] = ()
    expires_at: datetime | date | None = None

    front: FrontMatter = field(default_factory=FrontMatter, compare=False)
    text: str = field(default="", compare=False)  # The body with its opening heading, on the lines that it had.


def read_markdown(name: str, text: str) -> Document:
    if not text.strip():
        raise Unreadable(_("The file is empty. Add some text, or leave the file out."))
    front, rest = front_matter.split(text)
    rest = "\n" * (text.count("\n") - rest.count("\n")) + _STRAY_SPACE.sub("", rest)
    title, body = _take_title(front.text("title", "标题"), rest)
    if not body:
        raise Unreadable(_("The file has a title or front matter, but no text. Add some, or leave the file out."))
    return Document(
        title=title or front.text("name") or PureWindowsPath(name).stem,
        body=body,
        kind=kind_called(front.text("kind", "类型")),
        tags=front.tags(),
        applies_when=front.conditions("applies_when"),
        not_when=front.conditions("not_when"),
        expires_at=front.expiry(),
        front=front,
        text=rest,
    )


def trimmed(body: str) -> str:
    """Without blank lines at its ends, but with the indentation that makes a first line code."""
    indentation = body[: len(body) - len(body.lstrip())]
    return body[indentation.rfind("\n") + 1 :].rstrip()


def _take_title(title: str, body: str) -> tuple[str, str]:
    """The title, and the body without an opening heading that only repeats it."""
    body = trimmed(body)
    for opener, inline in pairwise(MarkdownIt().parse(body[:_HEADING_REACH].translate(PLAIN_SPACES))):
        if opener.type != "heading_open" or opener.level or not opener.map:
            continue
        words = (child.content or " " * child.type.endswith("break") for child in inline.children or ())
        heading = " ".join("".join(words).split())
        if opener.tag == "h1":
            title = title or heading
        first_line, next_line = opener.map
        if first_line == 0 and title.casefold() in (heading.casefold(), inline.content.casefold()):
            body = trimmed("\n".join(body.split("\n")[next_line:]))
        if title:
            break
    return title, body
