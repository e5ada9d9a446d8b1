"""The files of a large import while they wait for a worker. They are not masked yet, so they are kept encrypted."""

import json
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence

from django.utils.translation import gettext as _

from governance.encryption import decrypt, encrypt
from governance.errors import Conflict
from governance.tenancy import ensure_scope
from transfer.imports.formats.contents import Upload
from transfer.imports.limits import MEGABYTE
from transfer.imports.models import Import, UploadPart


def store_uploads(preview: Import, uploads: Sequence[Upload], columns: Mapping[str, str]) -> None:
    """The first part lists the files. Each is small, so that encrypting it holds up no other thread for long."""

    def add(position: int, text: str) -> None:
        UploadPart.objects.create(parent=preview, position=position, content=encrypt(text))

    add(0, json.dumps({"files": [[each.path, len(each.content)] for each in uploads], "columns": dict(columns)}))
    content = b"".join(each.content for each in uploads)
    for position, start in enumerate(range(0, len(content), MEGABYTE), 1):
        add(position, b64encode(content[start : start + MEGABYTE]).decode())


def stored_uploads(preview: Import) -> tuple[list[Upload], dict[str, str]]:
    """The files, and how their columns were asked to be read."""
    remedy = _("Upload the files again.")
    with ensure_scope(preview.workspace_id):
        encrypted = preview.upload_parts.order_by("position").values_list("content", flat=True)
        parts = (decrypt(each, remedy=remedy) for each in encrypted.iterator(10))
        if not (listing := json.loads(next(parts, "{}"))):
            raise Conflict(_("The files are no longer kept. Upload them again."), code="upload_gone")
        content = b"".join(map(b64decode, parts))
    uploads, start = [], 0
    for path, size in listing["files"]:
        uploads.append(Upload(path, content[start : (start := start + size)]))
    return uploads, listing["columns"]
