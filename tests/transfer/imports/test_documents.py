"""HTML, Word, PDF and zips."""

import io
import socket
import stat
import zipfile

import pypdf
import pytest

from governance.errors import TooLarge
from tests.transfer.imports.samples import RELATIONS, docx, paragraph, pdf
from tests.transfer.imports.steps import fields_in, found_in, problems_in, zipped
from transfer.imports import limits
from transfer.imports.formats.contents import LeftOut, Row

PAGE = """<html><head><title>Wiki</title><style>p {}</style></head><body><nav>Home</nav>
<h1>锁等待</h1><p>Check <code>innodb_trx</code>&nbsp;first.</p><ul><li>Find it<ul><li>by age</li></ul></li></ul>
<script>alert(1)</script></body></html>"""


def entries_in(files):
    return [(each["title"], each["text"]) for each in fields_in("all.zip", zipped(files), to_memory=False)]


def test_documents_become_markdown():
    word = docx(
        paragraph("Disk full", "Heading1")
        + paragraph("先删除旧日志。")
        + paragraph("Rollback", "Heading2")
        + paragraph("None.")
    )
    page = ("锁等待", "Check `innodb_trx` first.\n\n- Find it\n  - by age")
    files = {
        "a.html": PAGE,
        "b.htm": PAGE.replace("\n", "\r\n").encode("gb18030"),
        "c.html": "<title>Café</title><p>Open at 9 – 5.".encode("cp1252"),
        "d.DOCX": word,
        "e.pdf": pdf("Crash loops", "Read the last log.", "Then the events."),
    }

    assert entries_in(files) == [
        page,
        page,
        ("Café", "Open at 9 – 5."),
        ("Disk full", "先删除旧日志。\n\n## Rollback\n\nNone."),
        ("Crash loops", "Read the last log.\nThen the events."),
    ]


def test_each_document_that_cannot_be_read_says_why_and_the_next_is_still_read():
    locked, writer = io.BytesIO(), pypdf.PdfWriter(clone_from=io.BytesIO(pdf("Secret")))
    writer.encrypt("a password")
    writer.write(locked)
    files = {
        "a.pdf": pdf(),
        "b.pdf": locked.getvalue(),
        "c.docx": "text",
        "d.xlsx": zipped({"a": ""}),
        "e.html": "<div>" * 5000 + "x",
    }

    *refused, read = found_in("all.zip", zipped(files | {"f.pdf": pdf("Fine.")}))

    for each, cause in zip(refused, ["scan", "password", "damaged", "damaged", "too complex"], strict=True):
        assert each.is_error
        assert cause in each.reason
    assert read.fields["text"] == "Fine."


def test_a_document_that_runs_out_of_time_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "SECONDS_FOR_A_DOCUMENT", 0.000_001)

    assert "time and memory allowed" in problems_in("a.html", "<p>x</p>" * 100_000)[0][1]


def test_no_document_makes_us_read_a_file_or_fetch_a_url(tmp_path):
    (outside := tmp_path / "outside.txt").write_text("marker-plum-71")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        files = {
            "page.html": f'<p>Text</p><img src="{url}"><iframe src="{outside.as_uri()}"></iframe><link href="{url}">'
        }
        for name, target in {"file": outside.as_uri(), "url": url}.items():
            picture = '<w:p><w:r><w:pict><v:shape><v:imagedata r:id="p"/></v:shape></w:pict></w:r></w:p>'
            link = f'<Relationship Id="p" Type="{RELATIONS}/image" Target="{target}" TargetMode="External"/>'
            files[f"{name}-picture.docx"] = docx(paragraph("Text") + picture, relationships=link)
            files[f"{name}-entity.docx"] = docx(paragraph("Text &e;"), f'<!DOCTYPE d [<!ENTITY e SYSTEM "{target}">]>')

        found = found_in("all.zip", zipped(files))

        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert "marker-plum" not in repr(found)
    assert [each.remark for each in found if "entity" not in each.location.file] == ["Its pictures are left out."] * 3


def test_a_zip_is_read_like_its_folder():
    files = {
        "n/b.md": "B",
        "n/a.md": "A",
        "__MACOSX/n/._a.md": "\0",
        "n/.DS_Store": "\0",
        "n/p.png": "",
        "in.zip": zipped({"c.md": "C"}),
    }

    found = [(each.location.file, type(each)) for each in found_in("all.zip", zipped(files))]

    assert found == [("c.md", Row), ("n/a.md", Row), ("n/b.md", Row), ("n/p.png", LeftOut)]


@pytest.mark.parametrize("encoding", ["gb18030", "utf-8"])
def test_names_from_a_zip_that_does_not_say_its_encoding(encoding):
    name = "锁等待.md".encode(encoding)
    content = zipped({"x" * len(name): "Text"}).replace(b"x" * len(name), name)

    assert found_in("all.zip", content)[0].location.file == "锁等待.md"


def test_a_member_that_leads_outside_or_is_damaged_is_refused_alone():
    link = zipfile.ZipInfo("link.md")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    files = {"../up.md": "x", "/root.md": "x", link: "../up.md", "bad.md": "flip me", "good.md": "Fine."}

    problems = dict(problems_in("all.zip", zipped(files, zipfile.ZIP_STORED).replace(b"flip me", b"flip mE")))

    assert list(problems) == ["../up.md", "/root.md", "bad.md", "link.md"]
    assert "damaged" in problems["bad.md"]
    assert "damaged" in problems_in("all.zip", zipped(files)[:-30])[0][1]
    assert "unusual way" in problems_in("all.zip", zipped({"a.md": "x"}, zipfile.ZIP_BZIP2))[0][1]


def test_zips_nest_only_so_deep():
    [(place, reason)] = problems_in("1.zip", zipped({"2.zip": zipped({"3.zip": zipped({"a.md": "x"})})}))

    assert (place, "nest 2 deep" in reason) == ("3.zip", True)


@pytest.mark.parametrize(
    ("limit", "cause"), [("FILES", "at most 3 files"), ("UNPACKED", "unpacks to at most"), ("ITEMS", "at most 3 items")]
)
def test_an_import_past_a_limit_is_refused_whole(monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 3)

    with pytest.raises(TooLarge, match=cause):
        found_in("all.zip", zipped({f"{number}.md": "Text" for number in range(4)}))


def test_a_button_that_a_sentence_names_is_kept():
    page = "<button>Menu</button><p>Click <button>Cancel</button>, never <button>Force</button>.</p>"

    assert found_in("a.html", page)[0].fields["text"] == "Click Cancel, never Force."
