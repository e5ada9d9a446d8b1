"""What `seconded import` lets leave the laptop, as a server on loopback receives it."""

import io
import zipfile

import pytest

from seconded_client.cli import redaction
from tests.transfer.imports.samples import docx, paragraph
from tests.transfer.imports.sensitive_files import FILES
from tests.transfer.imports.steps import zipped

DOCUMENT = docx(paragraph("The password is FAKEpass123"))


@pytest.fixture(autouse=True)
def previews(canned):
    canned.answer("/imports", {"id": "1", "to": "memory", "items": [], "columns": {}, "warnings": []}, 201)


def received(canned):
    """Each file of the form, and each file in those that are zips."""
    [request] = canned.requests
    body = request.body.encode(errors="surrogateescape")
    parts = body.split(body.partition(b"\r\n")[0])
    files = [part.partition(b"\r\n\r\n")[2].removesuffix(b"\r\n") for part in parts if b"filename=" in part[:100]]
    return [each for file in files for each in unpacked(file)]


def unpacked(content):
    if not content.startswith(b"PK") or content == DOCUMENT:
        return [content]
    archive = zipfile.ZipFile(io.BytesIO(content))
    return [each for name in archive.namelist() for each in unpacked(archive.read(name))]


@pytest.mark.parametrize("name", FILES)
def test_no_secret_and_no_private_span_leaves(caller, canned, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(FILES[name])

    caller("import", name, "--to", "memory")

    assert received(canned)
    assert [sent for sent in received(canned) if b"FAKE" in sent.replace(b"\0", b"")] == []


def test_it_names_the_files_in_which_it_masked_something(caller, tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"one.md": "password=FAKEpass123", "two.md": "Restart it."}))

    assert caller("import", "a.zip", "--to", "memory").stderr == "Secrets are masked before sending, in one.md.\n"


def test_a_file_that_only_the_server_can_read_is_not_sent_until_the_person_agrees(caller, canned, tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"plan.docx": DOCUMENT}))

    refused = caller("import", "a.zip", "--to", "memory", types="n\n", exits=1)

    assert refused.stderr.startswith("Only the server can read plan.docx. Any secrets and <private> spans there leave")
    assert canned.requests == []

    caller("import", "a.zip", "--to", "memory", types="y\n")
    assert received(canned) == [DOCUMENT]


def test_a_script_is_told_so_and_goes_on(caller, canned, tmp_path):
    (tmp_path / "plan.docx").write_bytes(DOCUMENT)

    assert "Only the server can read plan.docx." in caller("import", "plan.docx", "--to", "memory").stderr
    assert received(canned) == [DOCUMENT]


def test_a_member_that_cannot_be_unpacked_stays_behind_and_the_rest_is_sent(caller, canned, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("odd.md", "password=FAKEpass123", zipfile.ZIP_BZIP2)
        archive.writestr("plain.md", "Restart it.")

    result = caller("import", "a.zip", "--to", "memory", exits=1)

    assert "odd.md cannot be imported: It is compressed in an unusual way." in result.stderr
    assert received(canned) == [b"Restart it."]


def test_a_zip_that_unpacks_to_too_much_is_refused_unread(caller, canned, tmp_path, monkeypatch):
    monkeypatch.setattr(redaction, "MAX_UNPACKED", 2**20)
    (tmp_path / "a.zip").write_bytes(zipped({"big.md": "\n" * 2**21}))

    assert "It unpacks to more than 1 MB." in caller("import", "a.zip", "--to", "memory", exits=1).stderr
    assert canned.requests == []
