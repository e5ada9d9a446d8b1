"""The one door for users' text. What comes through is storable, within its limit, and has its secrets masked."""

import re
from collections.abc import Iterable, Mapping

from django.utils.translation import gettext as _

from governance import conditions
from governance.errors import Invalid
from seconded_client.masking import mask, mask_value

MAX_LINES = 50
MAX_TAG = 100
MAX_CONDITION = 500
MAX_CONTEXT_VALUE = 200
MAX_SESSION = 200

_LINE_BREAKS = re.compile(r"\r\n|[\r\v\f\x1c-\x1e\x85\u2028\u2029]")
# Terminal colour codes first, or removing their escape character would leave the rest behind.
_CONTROLS = re.compile(r"\x1b\[[0-9;]{0,30}m|[\x00-\x08\x0e-\x1f\x7f-\x9f\ufeff]")
_SENTENCE_END = re.compile(r"\n|。|(?<=\w\w)\.(?:\s|$)")
_SURROGATES = re.compile(r"[\ud800-\udfff]")


def printable(text: str) -> str:
    """One kind of line break, no control characters, and nothing that UTF-8 or Postgres would refuse."""
    return _SURROGATES.sub("\ufffd", _CONTROLS.sub("", _LINE_BREAKS.sub("\n", text)))


def headline(text: str, limit: int = 80) -> str:
    """A title for a text that has none: its first sentence, cut to length."""
    first = _SENTENCE_END.split(text.strip().lstrip("#>*- ")[: limit + 1] or text[:limit], maxsplit=1)[0]
    if len(first) <= limit:
        return first
    words, _space, _cut = first[:limit].rpartition(" ")
    return (words if len(words) > limit // 2 else first[: limit - 1]) + "…"


def clean_text(text: str, *, field: str, limit: int, required: bool = False) -> str:
    _require_within(text, field=field, limit=limit)
    cleaned = mask(printable(text).strip())
    # A mask can be longer than the secret that it replaces.
    _require_within(cleaned, field=field, limit=limit)
    if required and not cleaned:
        raise Invalid(_("“%(field)s” cannot be empty.") % {"field": field}, field=field)
    return cleaned


def clean_line(text: str, *, field: str, limit: int, required: bool = False) -> str:
    return clean_text(" ".join(printable(text).split()), field=field, limit=limit, required=required)


def clean_lines(lines: Iterable[str], *, field: str, limit: int) -> list[str]:
    """Distinct, non-empty single lines, in their order."""
    lines = list(lines)
    _require_few(len(lines), field=field)
    return list(dict.fromkeys(filter(None, (clean_line(line, field=field, limit=limit) for line in lines))))


def clean_tags(tags: Iterable[str]) -> list[str]:
    return clean_lines(tags, field="tags", limit=MAX_TAG)


def clean_conditions(lines: Iterable[str], *, field: str) -> list[str]:
    """One condition a line, as it was first spelled. Two that came in one string would be taken for prose."""
    split = clean_lines([part for line in lines for part in line.splitlines()], field=field, limit=MAX_CONDITION)
    spellings: dict[str, str] = {}
    for line in split:
        spellings.setdefault(conditions.canonical(line), line)
    return list(spellings.values())


def clean_context(context: Mapping[str, str], *, field: str = "context") -> dict[str, str]:
    _require_few(len(context), field=field)
    cleaned = {}
    for name, value in context.items():
        key = clean_line(name, field=field, limit=MAX_TAG, required=True)
        cleaned[key] = mask_value(key, clean_line(value, field=field, limit=MAX_CONTEXT_VALUE))
    return {key: value for key, value in cleaned.items() if value}


def clean_session(session: str) -> str:
    return clean_line(session, field="session", limit=MAX_SESSION)


def _require_within(text: str, *, field: str, limit: int) -> None:
    if len(text) > limit:
        message = _("“%(field)s” has %(length)d characters; the limit is %(limit)d.")
        raise Invalid(message % {"field": field, "length": len(text), "limit": limit}, field=field, code="too_long")


def _require_few(count: int, *, field: str) -> None:
    if count > MAX_LINES:
        message = _("“%(field)s” has %(count)d items; the limit is %(limit)d.")
        raise Invalid(message % {"field": field, "count": count, "limit": MAX_LINES}, field=field, code="too_long")
