"""Email addresses, out of whatever was pasted: a To line, a spreadsheet's columns, a list with Chinese punctuation."""

import re
import unicodedata
from collections.abc import Iterator

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils.translation import gettext as _

from governance.errors import Invalid
from governance.inputs.text import printable

MAX_TEXT = 20_000
MAX_ADDRESS = 254

_BRACKETED = re.compile(r"<([^<>]*)>")
_QUOTED_NAME = re.compile(r'"[^"\n]*"\s*(?=<)')
_WORD = re.compile(r"""[^\s<>()\[\]"“”:|]+""")


def addresses_in(text: str, *, field: str) -> list[str]:
    """Distinct, in lower case and in order. Whatever was meant as an address and is none is refused, not skipped."""
    if len(text) > MAX_TEXT:
        raise Invalid(_("That is too much text. Paste only the addresses."), field=field, code="too_long")
    text = "".join(each for each in printable(text) if unicodedata.category(each) != "Cf")
    text = _QUOTED_NAME.sub("", unicodedata.normalize("NFKC", text))
    found = [candidate for line in re.split(r"[;\n]", text) for candidate in _candidates(line)]
    for candidate in found:
        if not is_address(candidate):
            raise Invalid(_("“%(email)s” is not an email address.") % {"email": candidate[:100]}, field=field)
    return list(dict.fromkeys(candidate.lower() for candidate in found))


def is_address(text: str) -> bool:
    try:
        validate_email(text)
    except ValidationError:
        return False
    # Mail programs decode `=?…?=`, and so could deliver to another address than the one that is being proved.
    return len(text) <= MAX_ADDRESS and "=?" not in text


def _candidates(line: str) -> Iterator[str]:
    pieces = [piece.strip() for piece in re.split("[,、]", line) if piece.strip()]
    for piece, following in zip(pieces, [*pieces[1:], ""], strict=False):
        words = [word.strip("'‘’.。") for word in _WORD.findall(piece) if "@" in word]
        brackets = _BRACKETED.findall(piece)
        yield from (each for each in brackets if "@" not in each)
        yield from words
        is_surname = "<" in following and "." not in piece  # As in: Lee, Ann <ann@example.com>
        if not (words or brackets or is_surname):
            yield piece
