"""`ETag` and `If-Match`, as RFC 9110 has them, for what a PATCH can change."""

import json
from collections.abc import Mapping
from dataclasses import asdict, is_dataclass
from datetime import datetime
from typing import Any

from django.db.models import Manager, Model
from django.utils.crypto import salted_hmac
from django.utils.http import parse_etags, quote_etag
from django.utils.translation import gettext as _

from governance.errors import Refusal


class Changed(Refusal):
    status = 412
    code = "precondition_failed"


def etag_of(values: Mapping[str, Any]) -> str:
    """Keyed, since not every reader may see every value."""
    state = json.dumps(values, sort_keys=True, default=_plain)
    return quote_etag(salted_hmac("seconded.etag", state, algorithm="sha256").hexdigest()[:32])


def why_unmet(header: str, tag: str) -> Changed | None:
    given = parse_etags(header)
    if given == ["*"] or tag in given:
        return None
    if f"W/{tag}" in given:
        return Changed(_("A weak ETag never matches. A proxy that compresses may have added the “W/”: leave it out."))
    return Changed(_("It has changed since that ETag was given. Read it again, and make your change to that."))


def _plain(value: Any) -> Any:
    """The same for a row that has just been changed as for one that has been read back."""
    match value:
        case datetime():
            return value.timestamp()
        case Model():
            return value.pk
        case Manager():
            return sorted(row.pk for row in value.all())
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else str(value)
