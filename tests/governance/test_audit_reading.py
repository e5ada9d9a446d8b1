"""The audit log's sentences, filters, pages and exports."""

import ast
import codecs
import csv
import io
import json
import re
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from django.db import connection
from django.db.models import TextChoices
from django.test.utils import CaptureQueriesContext
from django.utils import translation
from django.utils.functional import Promise
from django.utils.html import strip_tags

from governance import audit
from governance.actions import workspaces
from governance.audit import export, templates
from governance.audit.sentences import as_sentences
from governance.forms.audit import AuditFilterForm
from governance.models import AuditRecord
from governance.sweeps import policy
from governance.verbs import Verb
from memory.actions.restore import CONTENT

ROOT = Path(__file__).parents[2]


def exported(caller, headers=None, **body):
    response = caller.send("POST", "/audit/export", body, headers)
    assert response.status_code == 200
    return response.getvalue()


def texts(caller, query):
    return [record["text"] for record in caller.all(f"/audit?{query}")]


def sequences(response):
    return [told.record.sequence for told in response.context["page"].rows]


def test_every_verb_in_the_project_has_a_sentence_in_both_languages():
    packages = [path.parent for path in ROOT.glob("*/__init__.py") if path.parent.name not in ("tests", "benchmarks")]
    sources = (path.read_text() for package in packages for path in package.rglob("*.py"))
    classes = (node for source in sources if "\nclass Verb(" in source for node in ast.parse(source).body)
    written = "".join(ast.unparse(node) for node in classes if getattr(node, "name", "") == "Verb")
    assert sorted(re.findall(r"'(\w+\.\w+)'", written)) == list(templates.labels())

    assert [verb for verb, label in templates.labels().items() if not isinstance(label, Promise)] == []
    with translation.override("zh-hans"):
        assert [verb for verb, label in templates.labels().items() if not re.search("[一-鿿]", str(label))] == []


def test_every_detail_family_and_system_actor_has_a_word():
    packages = [path.parent for path in ROOT.glob("*/__init__.py") if path.parent.name not in ("tests", "benchmarks")]
    source = "".join(path.read_text() for package in packages for path in package.rglob("*.py"))
    details = re.findall(
        r"(\w+)=(?!=)", "".join(re.findall(r"audit\.record\((?:\n.+?\n +\)|[^\n]+)", source, re.DOTALL))
    )
    said = re.findall(r"%\((\w+)\)s", "".join(map(str, templates.labels().values())))
    systems = re.findall(r'SystemActor\([\w.]+, "(\w+)"', source)
    codes = {
        *details,
        *systems,
        *map(templates.family_of, templates.labels()),
        *workspaces.BOUNDS,
        *policy.BOUNDS,
        *CONTENT,
    }

    with translation.override("zh-hans"):
        assert {code for code in codes - {*said, "via", "score_floor"} if templates.word_for(code) == code} == set()


def test_the_page_in_chinese_shows_no_codes(cast, admin, agent):
    admin.patch(f"/members/{admin.id}", name="管理员")
    cast.publish("先做快照。")
    agent.patch(f"/memories/{agent.remember('端口是 7412')['id']}", tags=["端口"])
    admin.patch("/schedules/sweep", every="week", weekday=2, at="04:05")
    admin.patch("/upkeep-policy", stale_days=9)
    admin.post("/invitations", emails="new@example.com", role="reviewer")
    cast.restore(cast.snapshot())

    with translation.override("zh-hans"):
        told = as_sentences(admin.actor, AuditRecord.objects.exclude(verb="key.created").order_by("sequence"))
        details = " ".join(f"{name} {value}" for each in told for name, value in each.details)
        menus = [label for label, _verbs in AuditFilterForm({}, admin.actor).fields["verb"].choices[1:]]

    assert "时间 04:05" in details
    assert "星期二" in details
    assert re.findall(r"\b(?![0-9a-f]{8}\b)[a-z_]{3,}\b", f"{details} {menus}") == []


def test_records_read_as_sentences(cast, admin, agent, reviewer):
    memory = agent.remember("Use Redis.")["id"]
    entry = cast.publish("Snapshot first.")
    admin.post(f"/knowledge/{entry}/grants", member=reviewer.id, right="manage")
    admin.post(f"/knowledge/{entry}/grants", member=reviewer.id, right=None)

    assert texts(admin, f"target={memory[:8].upper()}") == [f"coder (an agent of author) wrote the memory {memory[:8]}"]
    assert texts(admin, f"target={entry}") == [
        "admin took away the grant of “reviewer” on “Snapshot first.”",
        "admin granted “manage” on “Snapshot first.” to “reviewer”",
        "reviewer published version 1 of the entry “Snapshot first.”",
    ]
    assert texts(admin, "verb=workspace.created") == ["The server's operator created the workspace"]
    in_chinese = admin.browser().get(cast.page(f"audit?target={entry}"), headers={"Accept-Language": "zh-hans"})
    assert "admin 授予 “reviewer” 对 “Snapshot first.” 的“管理”权限" in strip_tags(in_chinese.text)


def test_a_verb_from_another_release_is_still_read_and_found(admin):
    retired = TextChoices("Retired", [("WAVED", "member.waved")])
    audit.record(admin.actor, retired.WAVED, admin.member)

    assert texts(admin, "verb=member.waved") == ["admin: member.waved “admin”"]


def test_nothing_private_or_out_of_sight_is_named_not_even_the_readers_own(cast, admin, author, reviewer):
    for writer in (admin, author):
        writer.remember("marker-memory")
        writer.draft(title="marker-draft", body="marker-body")
    author.propose(title="Submitted", body="marker-body")
    admin.post("/collections", slug="vault", restricted=True)
    for caller in (author, reviewer):
        admin.post("/collections/vault/grants", member=caller.id, right="review")
    entry = cast.publish("marker-restricted", collection="vault")
    browser = admin.browser()

    shown = [browser.get(cast.page(f"audit{query}")).text for query in ("", f"?target={entry}")]
    shown += [str(admin.all("/audit")), exported(admin).decode(), exported(admin, format="csv").decode()]

    assert "marker" not in "".join(shown)
    assert "“Submitted”" in shown[0]


@pytest.mark.guards("10.recorded")
def test_the_page_the_api_and_the_export_filter_alike(cast, admin, author, agent, time_machine):
    time_machine.move_to(datetime(2040, 3, 1, 15, 59, tzinfo=UTC))  # A minute to midnight in Shanghai.
    memory = agent.remember("one")["id"]
    first = AuditRecord.objects.count()
    time_machine.move_to(datetime(2040, 3, 1, 16, 0, tzinfo=UTC))
    author.delete(f"/memories/{memory}")
    browser = admin.browser()
    browser.post(cast.page("teams"), {"name": "DBA"})
    cases = [
        ({"member": author.id}, [first + 1, first]),
        ({"verb": "memory"}, [first + 1, first]),
        ({"verb": "memory.erased"}, [first + 1]),
        ({"target_type": "team"}, [first + 2]),
        ({"target": memory}, [first + 1, first]),
        ({"via": "console"}, [first + 2]),
        ({"created_after": "2040-03-01", "created_before": "2040-03-01"}, [first]),
        ({"created_after": "2040-03-02", "member": author.id}, [first + 1]),
        ({"target_type": "topic"}, []),
    ]

    for wanted, expected in cases:
        query = "&".join(f"{name}={value}" for name, value in wanted.items())
        assert sequences(browser.get(cast.page(f"audit?{query}"))) == expected
        assert [record["sequence"] for record in admin.all(f"/audit?{query}")] == expected
        assert [json.loads(line)["sequence"] for line in exported(admin, **wanted).splitlines()[-2:0:-1]] == expected
    assert len(admin.all("/audit?verb= Memory")) == 2
    assert len(browser.post(cast.page("audit/export?target_type=team"), {"csv": ""}).getvalue().splitlines()) == 2


@pytest.mark.parametrize(
    "query", ["verb=memory.erazed", "target_type=entries", "target=abc", "via=fax", "created_before=9999-12-31"]
)
def test_a_filter_that_makes_no_sense_is_refused_and_not_dropped(cast, admin, query):
    browser, field = admin.browser(), query.partition("=")[0]

    page = browser.get(cast.page(f"audit?{query}"))

    refusal = admin.get(f"/audit?{query}", expect=400)
    assert field in refusal.get("field", refusal["detail"])
    assert (list(page.context["form"].errors), "page" in page.context) == ([field], False)
    assert browser.post(cast.page(f"audit/export?{query}")).status_code == 400


def test_pages_stay_put_while_records_arrive_and_cost_the_same(cast, admin):
    browser = admin.browser()

    def page(query=""):
        with CaptureQueriesContext(connection) as captured:
            response = browser.get(cast.page(f"audit{query}"))
        return sequences(response), response.context["page"], len(captured)

    _few, only, cost = page()
    cast.publish("Snapshot first.")
    audit.record_all(admin.actor, [(Verb.MEMBER_CHANGED, admin.member, {})] * 40)
    newest, first, first_cost = page()
    admin.post("/teams", name="DBA")
    oldest, second, second_cost = page(f"?before={first.older}")

    assert newest + oldest == list(range(newest[0], 0, -1))
    assert (only.newer, only.older, first.newer, second.older) == (None, None, None, None)
    assert page(f"?after={second.newer}")[0] == newest
    assert cost == first_cost == second_cost
    assert page("?before=²")[0] == page(f"?after={'9' * 30}")[0] == page()[0]


def test_only_admins_open_the_pages_and_only_their_own_workspaces(cast, admin, reviewer, strangers):
    browser, theirs = reviewer.browser(), strangers.admin.id

    assert [browser.get(cast.page(page)).status_code for page in ("audit", "audit/verify")] == [403, 403]
    assert browser.post(cast.page("audit/export")).status_code == 403
    assert admin.all(f"/audit?target={theirs}") == []
    assert f"History of “{theirs[:8]}”" in admin.browser().get(cast.page(f"audit?target={theirs}")).text


def test_names_stay_text_on_the_page_and_in_a_spreadsheet(cast, admin):
    admin.patch(f"/members/{admin.id}", name='=HYPERLINK("x")<i>%(what)s')
    admin.post("/teams", name="＠数据库")

    content = exported(admin, {"Accept-Language": "zh-hans"}, format="csv", verb="team")

    [row] = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    assert content.startswith(codecs.BOM_UTF8)
    assert row["text"] == '\'=HYPERLINK("x")<i>%(what)s 创建了小组 “＠数据库”'
    assert (row["by"][:2], row["target"], row["created_at"][-6:]) == ("'=", "'＠数据库", "+08:00")
    assert "<i>" not in admin.browser().get(cast.page("audit")).text


@pytest.mark.guards("10.chain")
def test_the_documented_recipe_verifies_an_export_and_catches_tampering(cast, admin, agent, tmp_path, monkeypatch):
    monkeypatch.setattr(export, "AT_ONCE", 7)
    [recipe] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/audit.md").read_text(), re.DOTALL)
    cast.publish("先做快照。")
    kept = admin.get("/audit/verify")["head"]
    response = admin.send("POST", "/audit/export", {})
    now = admin.get("/audit/verify")
    agent.remember("Written while the export is being read.")
    lines = response.getvalue().splitlines(keepends=True)

    def verdict(lines, *heads):
        (tmp_path / "audit.jsonl").write_bytes(b"".join(lines))
        command = [sys.executable, "-I", "-S", "-c", recipe, tmp_path / "audit.jsonl", *heads]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        return done.stderr.strip() if done.returncode else done.stdout.strip()

    def ending(lines):
        return [*lines, json.dumps({"type": "end", "rows": len(lines) - 1}).encode()]

    assert json.loads(lines[-2])["verb"] == "audit.exported"
    assert verdict(lines, kept) == f"Intact: {now['records']} records, up to {now['head']}"
    assert verdict([*lines[:3], lines[3].replace(b"operator", b"job"), *lines[4:]]) == "Broken at record 3."
    assert verdict(ending(lines[:4] + lines[5:-1])) == "Broken at record 4."
    assert verdict(ending(lines[:6])) == "Broken at record 6."
    assert verdict(lines[:-1]) == "The file is not whole."
    assert "does not pass" in verdict(lines, "0" * 64)
    assert verdict([exported(admin, verb="promotion")]).startswith("Each record matches its hash")
