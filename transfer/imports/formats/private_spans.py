"""What a file has between `<private>` and `</private>` is dropped before it is parsed, and the preview says so.

Our own exports are read as they are: their text has been stored once already, and must come back the same.
"""

from typing import Any

from django.utils.translation import gettext as _

from seconded_client.privacy import without_private
from transfer.imports.formats.contents import FileWarning


def without_private_spans(value: Any) -> Any:
    """For a row of JSON or of a table. A span that is never closed ends with its string."""
    match value:
        case str():
            return without_private(value)
        case list():
            return list(map(without_private_spans, value))
        case dict():
            return {without_private(key): without_private_spans(each) for key, each in value.items()}
    return value


def spans_dropped_from(path: str) -> FileWarning:
    return FileWarning(path, _("What follows <private> is left out, up to </private> or else to the end of that text."))
