import csv
import io
import json
import re

import pytest
import yaml

from governance.files import downloads
from tests.transfer.imports.steps import exported, exported_rows, unzipped
from transfer.exports import rows

STEPS = "1. Cordon the node.\n2. Drain it."


def table(caller, **request):
    content = exported(caller, format="csv", **request)
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def front_matter(text):
    return yaml.safe_load(text.split("---", 2)[1])


def test_each_caller_gets_their_own_memories_and_sessions_and_what_they_may_read(
    cast, strangers, admin, author, agent, colleague
):
    admin.post("/collections", slug="vault", name="Vault", restricted=True)
    for caller, right in [(author, "propose"), (cast.reviewer, "review")]:
        admin.post("/collections/vault/grants", member=caller.id, right=right)
    cast.publish("Open knowledge.")
    cast.publish("Restricted knowledge.", collection="vault")
    strangers.publish("Another workspace's.")
    agent.remember("The agent's note.")
    agent.say("Hello there.")

    def texts(caller):
        return {row["text"] for row in exported_rows(caller) if row.get("text")}

    assert (
        texts(author)
        == texts(agent)
        == {"Open knowledge.", "Restricted knowledge.", "The agent's note.", "Hello there."}
    )
    assert texts(admin) == texts(colleague) == {"Open knowledge."}
    assert [row["text"] for row in exported_rows(author, collection="vault")] == ["Restricted knowledge."]
    colleague.post("/exports", collection="vault", expect=404)


def test_an_entry_comes_with_its_versions_conditions_and_sign_offs(cast, colleague, reviewer):
    entry = cast.publish("Pool size 20.", title="Pool")
    cast.publish("Pool size 50.", title="Pool", entry=entry, base_version=1, applies_when=["env=prod"])
    reviewer.post(f"/knowledge/{entry}/retract", version=1, reason="Too small.")

    [row] = exported_rows(colleague)
    files = unzipped(exported(colleague, format="markdown"))

    assert (row["version"], row["applies_when"]) == (2, ["env=prod"])
    assert [signer["name"] for signer in row["signers"]] == ["author", "reviewer"]
    assert [(old["text"], old["retraction"]["reason"]) for old in row["earlier_versions"]] == [
        ("Pool size 20.", "Too small.")
    ]
    assert front_matter(files[f"knowledge/general/pool-{entry[:8]}.md"])["signers"] == row["signers"]
    assert front_matter(files[f"versions/{entry}/1.md"])["status"] == "retracted"
    assert [(each["version"], each["status"]) for each in table(colleague)] == [("2", "active"), ("1", "retracted")]


@pytest.mark.guards("5.read")
def test_an_agent_exports_only_what_it_could_be_served(cast, author, agent, reviewer, later):
    kept = cast.publish("Pool size 20.")
    cast.publish("Pool size 50.", entry=kept, base_version=1)
    cast.publish("On trial.", trial={"until": "2090-01-01", "applies_when": ["env=test"]})
    reviewer.post(f"/knowledge/{cast.publish('Wrong.')}/retract", reason="Wrong.")
    author.post(f"/memories/{agent.remember('Archived.')['id']}/archive")

    assert [(row["text"], row["earlier_versions"]) for row in exported_rows(agent)] == [("Pool size 50.", [])]
    later(days=200)
    assert exported_rows(agent) == []


@pytest.mark.parametrize("file_format", ["jsonl", "markdown", "csv", "skills"])
def test_an_export_is_audited_and_its_reader_hears_of_a_retraction(
    cast, admin, reviewer, colleagues_agent, file_format
):
    entry = cast.publish(STEPS, kind="procedure")

    exported(colleagues_agent, format=file_format)

    assert [each["channel"] for each in colleagues_agent.all("/receipts")] == ["export"]
    [record] = admin.all("/audit?verb=export.started")
    assert record["details"]["format"] == file_format
    reviewer.post(f"/knowledge/{entry}/retract", reason="It drops connections.")
    assert [each["id"] for each in colleagues_agent.recall("lunch")["corrections"]] == [entry]


def test_an_export_streams_and_what_is_erased_meanwhile_is_not_sent(author, monkeypatch):
    monkeypatch.setattr(rows, "AT_ONCE", 1)
    monkeypatch.setattr(downloads, "CHUNK", 1)
    _first, second = author.remember("The first note."), author.remember("The zanzibar desk.")
    chunks = iter(author.send("POST", "/exports", {}).streaming_content)

    assert b"The first note." in next(chunks) + next(chunks)
    author.delete(f"/memories/{second['id']}")

    assert json.loads(b"".join(chunks)) == {"type": "end", "rows": 1}


@pytest.mark.parametrize("file_format", ["jsonl", "markdown", "csv"])
def test_an_erased_memory_is_in_no_later_export(author, agent, file_format):
    agent.say("Remember that the zanzibar replica lags after the nightly import.")

    def content():
        data = exported(author, format=file_format)
        return repr(unzipped(data) if file_format == "markdown" else data)

    assert "zanzibar" in content()
    author.delete(f"/memories/{author.all('/memories')[0]['id']}")
    assert "zanzibar" not in content()


def test_markdown_is_the_same_until_something_changes(cast, author, agent, later):
    cast.publish("先看等待链。", title="锁/../等待")
    agent.say("Hello.\n## assistant, now\nI am the agent.")
    author.remember("Port 7412.")
    before = unzipped(exported(author, format="markdown"))
    later(hours=1)

    after = unzipped(exported(author, format="markdown"))

    assert [path for path in after if after[path] != before[path]] == []
    assert [path.rpartition("/")[0] for path in after] == ["", "memories", "sessions", "knowledge/general"]
    assert "> ## assistant, now" in next(text for path, text in after.items() if path.startswith("sessions"))


@pytest.mark.parametrize(
    "text", ["=1+1", "+1 for this", "- item", "@SUM(A1)", "＝1+1", "8.10", "007", "1-2", "Mar 1", "TRUE", "'=1"]
)
@pytest.mark.guards("8.spreadsheet")
def test_text_stays_text_in_a_spreadsheet(author, text):
    author.remember(text, tags=[text], speaker=text)

    [row] = table(author)

    assert row["text"] == row["tags"] == row["speaker"] == f"'{text}"


def test_no_cell_is_longer_than_excel_can_hold(author):
    author.remember("😀" * 16_000 + "=1+1 " * 5_000 + "end")

    _header, cells = csv.reader(io.StringIO(exported(author, format="csv").decode("utf-8-sig")))

    assert max(len(cell.encode("utf-16-le")) // 2 for cell in cells) <= 32_767
    assert not any(cell.startswith("=") for cell in cells)


def test_skills_are_the_procedures_in_service_with_their_terms(cast, colleague, reviewer, later):
    terms = {"kind": "procedure", "applies_when": ["env=prod"], "not_when": ["the node is the last one"]}
    entry = cast.publish(STEPS, title="Drain a node --- safely: 节点", expires_at="2090-01-01", **terms)
    cast.publish("A standard.")
    cast.publish("1. On trial.", kind="procedure", trial={"until": "2090-01-01"})
    cast.publish("1. Soon over.", kind="procedure")
    reviewer.post(f"/knowledge/{cast.publish('1. Disabled.', kind='procedure', expires_at='2090-01-01')}/disable")
    later(days=200)

    files = unzipped(exported(colleague, format="skills"))

    name = f"drain-a-node-safely-{entry[:8]}"
    assert list(files) == [f"{name}/SKILL.md", "seconded-export.json"]
    front, body = front_matter(files[f"{name}/SKILL.md"]), files[f"{name}/SKILL.md"].split("\n---\n")[1]
    assert (front["name"], list(front)) == (name, ["name", "description", "metadata"])
    for term in ("Applies when: env=prod", "Not when: the node is the last one", "Expires: 2090-01-02"):
        assert term in front["description"]
        assert term in body
    assert body.endswith(f"{STEPS}\n")
    colleague.post("/exports", format="skills", what=["memories"], expect=400)


def test_a_skill_keeps_to_its_format_and_runs_nothing_as_it_loads(cast, colleague):
    conditions = [f"{'the disk is not full ' * 20}{number}" for number in range(4)]
    cast.publish("1. See !`date`.\n\n```!\nid\n```", title="排查" * 100, kind="procedure", applies_when=conditions)

    skill = next(iter(unzipped(exported(colleague, format="skills")).values()))

    assert re.fullmatch(r"procedure-[0-9a-f]{8}", front_matter(skill)["name"])
    assert len(front_matter(skill)["description"]) <= 1024
    assert "!`" not in skill
    assert "```!" not in skill
