"""The steps that stories of importing and exporting share."""

import io
import json
import zipfile
from uuid import UUID

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from governance.jobs import runner
from transfer.imports.formats.contents import Cells, Header, LeftOut, Row, Upload
from transfer.imports.formats.readers import read_uploads
from transfer.imports.formats.tables import row_of


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def preview(caller, files, to="general", expect=201, headers=None, **form):
    form |= {
        "file": [SimpleUploadedFile("f", as_bytes(each)) for each in files.values()],
        "path": list(files),
        "to": to,
    }
    headers = {"Authorization": f"Bearer {caller.key}", **(headers or {})}
    response = Client().post("/api/v1/imports", form, headers=headers)
    assert response.status_code == expect, response.content.decode()
    return response.json()


def confirm(caller, previewed):
    job = caller.post(f"/imports/{previewed['id']}/confirm", expect=202)
    runner.run(caller.member.workspace_id, UUID(job["id"]))  # And not the snapshot that follows each import.
    job = caller.get(f"/jobs/{job['id']}")
    assert job["status"] == "done", job
    return job["result"]


def imported(caller, files, to="general", **form):
    """The import as it ended, which must be as it was previewed."""
    previewed = preview(caller, files, to, **form)
    confirm(caller, previewed)
    ended = caller.get(f"/imports/{previewed['id']}")
    assert actions(ended) == actions(previewed), reasons(ended)
    return ended


def actions(previewed):
    return [item["action"] for item in previewed["items"]]


def reasons(previewed):
    return [item["reason"] for item in previewed["items"]]


def sign_all(cast):
    for signer in (cast.author, cast.reviewer):
        waiting = signer.all("/promotions?status=in_review")
        signer.post(
            "/promotions/sign-off", promotions=[{"id": each["id"], "revision": each["revision"]} for each in waiting]
        )


def exported(caller, **request):
    response = caller.send("POST", "/exports", request)
    assert response.streaming, response.content.decode()
    return response.getvalue()


def exported_rows(caller, **request):
    """Without the first and the last line."""
    return [json.loads(line) for line in exported(caller, **request).split(b"\n")[1:-2]]


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def unzipped(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name).decode() for name in archive.namelist()}


def found_in(name, content, to_memory=True):
    """What the readers make of one file, with a table's columns read as they were guessed."""
    found, columns = [], {}
    for each in read_uploads([Upload(name, as_bytes(content))], to_memory=to_memory):
        if isinstance(each, Header):
            columns |= each.columns
        else:
            found.append(row_of(each, columns, "") if isinstance(each, Cells) else each)
    return found


def fields_in(name, content, to_memory=True):
    """Each row's fields that have a value. Nothing in the file may be left out."""
    found = found_in(name, content, to_memory)
    assert all(isinstance(each, Row) for each in found), found
    return [{field: value for field, value in row.fields.items() if value} for row in found]


def texts_in(name, content):
    return [fields["text"] for fields in fields_in(name, content)]


def problems_in(name, content):
    return [(str(each.location), each.reason) for each in found_in(name, content) if isinstance(each, LeftOut)]
