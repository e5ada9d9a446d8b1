"""Turns the bytes of an uploaded file into text, whichever editor saved it."""

import re
import unicodedata

from django.utils.translation import gettext as _

from seconded_client.text_files import Binary, Undecodable, text_of
from transfer.imports.formats.contents import Unreadable

# Editors and input methods type these where YAML and Markdown accept only a space.
PLAIN_SPACES = str.maketrans("\xa0\u3000", "  ")

_OPENING_FENCE = re.compile(r"\s*+```\w*[ \t]*\n")
# Normalising is quadratic in a run of combining marks, so it is done in pieces that end between whole letters.
_PIECE = re.compile(r".{1,200}[^\x00-\x7f\u4e00-\u9fff]{0,100}", re.DOTALL)


def decode(data: bytes) -> str:
    """The text of a file, in NFC with LF line ends."""
    return composed(as_saved(data))


def as_saved(data: bytes) -> str:
    """The same, with its accents left as they are."""
    try:
        return text_of(data)
    except Binary as error:
        message = _("This is not a text file: line %(line)s holds binary data. Save it as text in UTF-8.")
        raise Unreadable(message % {"line": error.line}, error.line) from error
    except Undecodable as error:
        message = _("Line %(line)s is damaged, or in an encoding that cannot be recognised. Save the file as UTF-8.")
        raise Unreadable(message % {"line": error.line}, error.line) from error


def composed(text: str) -> str:
    return text if text.isascii() else _PIECE.sub(lambda piece: unicodedata.normalize("NFC", piece[0]), text)


def with_plain_spaces(text: str) -> str:
    """A no-break space comes with text from a web page, and would break a command that is copied out again."""
    return text.replace("\xa0", " ")


def unfenced(text: str) -> str:
    """A table or JSON that is copied from a chat comes inside a Markdown code fence. Its lines keep their numbers."""
    opening, ending = _OPENING_FENCE.match(text), text.rstrip()
    if not (opening and ending.endswith("\n```")):
        return text
    return "\n" * opening[0].count("\n") + ending[opening.end() :].removesuffix("```")
