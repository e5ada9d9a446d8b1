"""Cleaning mem0's labels and metadata. Nothing here touches the database."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _

from gateways.models import Labels
from governance.errors import Invalid
from governance.inputs.text import MAX_TAG, clean_line, printable
from seconded_client.masking import mask_value
from seconded_client.privacy import without_private

ANY = "*"
MAX_LABEL = 200
MAX_METADATA = 10_000


def clean_label(name: str, value: object) -> str:
    """A label is refused rather than cleaned: two users whose ids were masked alike would share their memories."""
    if isinstance(value, bool) or not isinstance(value, str | int) or value in ("", ANY):
        raise Invalid(_("“%(field)s” must be a string that is neither empty nor “*”.") % {"field": name})
    if clean_line(str(value), field=name, limit=MAX_LABEL) != str(value):
        message = _("“%(field)s” looks like a secret, or has control characters or spare spaces.")
        raise Invalid(message % {"field": name})
    return str(value)


def partition_of(labels: Mapping[str, str]) -> str:
    # Stored digests and tombstones depend on this exact form.
    ordered = json.dumps([labels.get(name, "") for name in Labels.NAMES])
    return f"mem0:{hashlib.sha256(ordered.encode()).hexdigest()[:32]}" if labels else ""


def clean_metadata(metadata: Mapping[str, Any]) -> dict[str, Any]:
    if (length := len(json.dumps(metadata, ensure_ascii=False))) > MAX_METADATA:
        message = _("“%(field)s” has %(length)d characters; the limit is %(limit)d.")
        raise Invalid(message % {"field": "metadata", "length": length, "limit": MAX_METADATA}, code="too_long")
    return dict(_cleaned("", metadata))


def _cleaned(name: str, value: Any) -> Any:
    match value:
        case Mapping():
            keys = {key: clean_line(key, field="metadata", limit=MAX_TAG, required=True) for key in value}
            return {keys[key]: _cleaned(keys[key], each) for key, each in value.items()}
        case list():
            return [_cleaned(name, each) for each in value]
        case str():
            return mask_value(name, without_private(printable(value)))
        case int() if not isinstance(value, bool):
            masked = mask_value(name, str(value))
            return value if masked == str(value) else masked
    return value
