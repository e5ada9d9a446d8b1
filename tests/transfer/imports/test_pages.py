from django.core.files.uploadedfile import SimpleUploadedFile

from tests.cast import run_jobs
from tests.transfer.imports.steps import exported_rows, preview, unzipped


def upload(cast, browser, name, text, to="memory"):
    return browser.post(cast.page("imports"), {"to": to, "file": SimpleUploadedFile(name, text.encode())})


def test_a_table_is_previewed_corrected_and_confirmed(cast, author):
    browser = author.browser()
    first = upload(cast, browser, "a.csv", "Finding,Date\n<b>The pool</b> holds 20.,03/04/2026\n").url
    assert "No column is known to hold the text" in browser.get(first).text
    assert "Finding:</span> &lt;b&gt;The pool" in browser.get(first).text

    second = browser.post(first, {"column0": "text", "column1": "occurred_at", "date_order": "day-first"}).url
    assert "&lt;b&gt;The pool&lt;/b&gt; holds 20." in browser.get(second).text
    assert (browser.get(first).status_code, author.all("/memories")) == (404, [])

    browser.post(f"{second}/confirm")
    run_jobs(cast.workspace)
    assert "Go to my memories" in browser.get(second).text
    assert [row["occurred_at"][:10] for row in exported_rows(author)] == ["2026-04-03"]


def test_a_preview_is_its_makers_alone_and_can_be_discarded(cast, author, admin):
    page = cast.page(f"imports/{preview(author, {'a.md': 'Port 7412.'}, 'memory')['id']}")

    theirs = admin.browser()
    answers = [theirs.get(page), theirs.post(f"{page}/confirm"), theirs.post(f"{page}/discard")]
    assert [answer.status_code for answer in answers] == [404] * 3
    assert page in author.browser().get(cast.page("imports")).text

    author.browser().post(f"{page}/discard")
    assert author.browser().get(page).status_code == 404


def test_a_form_with_no_file_says_so(cast, author):
    assert "Choose at least one file." in author.browser().post(cast.page("imports"), {"to": "general"}).text


def test_the_export_page_downloads_what_is_ticked(cast, author):
    author.remember("Port 7412.")
    cast.publish("1. Drain it.", title="Drain", kind="procedure")
    browser, page = author.browser(), cast.page("export")

    table = browser.post(page, {"what": ["memories"], "file_format": "csv"})
    skills = browser.post(page, {"what": ["memories", "knowledge"], "file_format": "skills"})

    assert table["Content-Disposition"].startswith("attachment")
    assert [b"Port 7412." in line for line in table.getvalue().splitlines()] == [False, True]
    assert next(iter(unzipped(skills.getvalue()))).endswith("/SKILL.md")
