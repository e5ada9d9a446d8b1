"""Export, import into an empty workspace, sign off, export: the content is equal."""

import os
from datetime import UTC, datetime
from itertools import cycle

import pytest
from django.db import transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from governance.tenancy import workspace_scope
from tests.transfer.imports.steps import actions, exported, exported_rows, imported, preview, reasons, sign_all

pytestmark = pytest.mark.usefixtures("no_embedder")

FILE_NAMES = {"jsonl": "all.jsonl", "markdown": "all.zip", "csv": "all.csv"}
# What says where and when a row was made, and by whose sign-offs.
ITS_OWN = {"id", "of", "published_at", "signers", "sightings", "history"}

SCRAPS = ["lag", "锁等待", "café", "😀", "8.10", "no", "null", "=1", "---", "- ", *"'\",;:#\\| "]
line = st.lists(st.sampled_from(SCRAPS), min_size=1, max_size=4).map("".join).filter(str.strip)
text = st.tuples(line, st.sampled_from([" ", "\n", "\n\n", " \n\t", "\n---\n", "\n# "]), line).map(
    lambda parts: "".join(parts) + " ok"
)
conditions = st.lists(
    st.sampled_from(["env=test", "mysql>=8.10", "env!=prod", "at night, if idle", "仅限从库", "never", "- a=1 b=2"]),
    max_size=2,
)
expiry = st.sampled_from([None, "2090-03-01", "2090-03-01T00:30:00.123456+02:00"])
shared = {"tags": st.lists(line, max_size=2), "applies_when": conditions, "not_when": conditions, "expires_at": expiry}
MEMORY_FIELDS = {
    **shared,
    "kind": st.sampled_from(["fact", "preference", "case"]),
    "layer": st.sampled_from(["episodic", "skill"]),
    "quote": text | st.just("just this once"),
    "context": st.dictionaries(st.sampled_from(["env", "mysql", "a=b"]), line, max_size=2),
    "evidence": st.lists(line, max_size=2),
    "confidence": st.floats(0, 1),
    "temporary": st.booleans(),
    "speaker": line,
    "session": line,
    "occurred_at": st.datetimes(timezones=st.just(UTC))
    .filter(lambda at: 1990 < at.year < 3000)
    .map(datetime.isoformat),
}
ENTRY_FIELDS = {
    **shared,
    "kind": st.sampled_from(["case", "procedure"]),
    "trial": st.just({"until": "2089-01-01", "applies_when": ["env!=prod"]}),
}
FATES = [{}, {"pinned": True}, {"open": True}, {"expires_at": None}, {"temporary": False}, "archive"]
LONG = {"text": "Long " * 5_000 + "=end"}  # It does not fit in a spreadsheet's cell.

memories = st.fixed_dictionaries({"text": text}, optional=MEMORY_FIELDS)
full_memories = st.fixed_dictionaries({"text": text, **MEMORY_FIELDS})
entries = st.fixed_dictionaries({"title": line, "body": text.map("Check this.\n\n{}".format)}, optional=ENTRY_FIELDS)
full_entries = st.fixed_dictionaries({"title": line, "body": text.map("And that.\n\n{}".format), **ENTRY_FIELDS})


def content(caller, what):
    rows = [
        {name: value for name, value in row.items() if name not in ITS_OWN} for row in exported_rows(caller, what=what)
    ]
    return sorted((row | {"occurred_at": ""} if row["type"] == "session" else row for row in rows), key=repr)


def make_publishing_quick(cast, strangers):
    """Scraps raise doubts, and one sign-off shows as well as two that an import needs them."""
    for workspace in (cast, strangers):
        workspace.admin.patch("/review-policy", blocking_kinds=[])
    strangers.admin.patch("/collections/general", rule="single")


def remember_all(cast, written):
    for caller in (cast.agent, cast.author):
        own = [
            (fields, fate)
            for (fields, by_agent), fate in zip(written, cycle(FATES))
            if by_agent == (caller is cast.agent)
        ]
        stored = caller.post("/memories/batch", memories=[LONG, *(fields for fields, _fate in own)])["results"][1:]
        for memory, (_fields, fate) in zip(stored, own, strict=True):
            path = f"/memories/{memory['id']}"
            if fate:
                cast.author.send(*("POST", f"{path}/archive") if fate == "archive" else ("PATCH", path, fate))


@transaction.atomic
def round_trip(cast, strangers, file_format, original):
    what = ["memories", "knowledge", *["sessions"] * (file_format == "jsonl")]
    files = {FILE_NAMES[file_format]: exported(cast.author, format=file_format, what=what)}

    for to in ("memory", "general"):
        assert set(actions(preview(cast.author, files, to))) == {"skip"}, file_format
        with workspace_scope(strangers.workspace.pk):
            ended = imported(strangers.author, files, to)
        assert "error" not in actions(ended), reasons(ended)
    assert exported_rows(strangers.author, what=["knowledge"]) == []
    opened = [{"id": item["promotion"], "revision": 1} for item in ended["items"] if item["promotion"]]
    strangers.reviewer.post("/promotions/sign-off", promotions=opened)

    expected = [row for row in original if "sessions" in what or row["type"] not in ("session", "event")]
    assert content(strangers.author, what) == expected, file_format
    transaction.set_rollback(True)


# Most of an example's time is the same whatever it holds, so one large example does the work of many small ones.
@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("SECONDED_TEST_EXAMPLES", 0)) or 3,  # The first is always the plainest.
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],  # Shrinking would take minutes.
)
@given(
    published=st.tuples(entries, full_entries),
    said=st.lists(text, min_size=3, max_size=3),
    written=st.tuples(*(st.tuples(each, st.booleans()) for each in [memories, memories, full_memories] * 4)),
)
def test_the_content_is_equal(cast, strangers, published, said, written):
    with transaction.atomic():
        make_publishing_quick(cast, strangers)
        remember_all(cast, written)
        for entry in published:
            cast.publish(**entry)
        cast.agent.say(*said, context={"env": "test"})
        original = content(cast.author, ["memories", "knowledge", "sessions"])
        for file_format in FILE_NAMES:
            round_trip(cast, strangers, file_format, original)
        transaction.set_rollback(True)


def test_several_batches_of_memories_imported_twice_are_there_once(cast, strangers, monkeypatch):
    monkeypatch.setattr("transfer.exports.rows.AT_ONCE", 5)
    monkeypatch.setattr("transfer.imports.plans.memories.AT_ONCE", 5)
    monkeypatch.setattr("transfer.imports.actions.apply.MEMORIES_AT_ONCE", 2)
    cast.agent.post("/memories/batch", memories=[{"text": f"Host {n} is in rack {n % 7}."} for n in range(11)])
    cast.publish("Take a snapshot first.")
    files = {"all.jsonl": exported(cast.author)}

    counts = [imported(strangers.author, files, to)["counts"]["create"] for to in ["memory", "general"] * 2]

    assert counts == [11, 1, 0, 0]
    assert content(strangers.author, ["memories"]) == content(cast.author, ["memories"])
    assert strangers.colleague.found("snapshot") == []
    sign_all(strangers)
    assert strangers.colleague.found("snapshot")


def test_json_lines_keep_even_the_form_of_an_accent(cast, strangers):
    cast.author.remember("Cafe\u0301\n\u0303")

    imported(strangers.author, {"all.jsonl": exported(cast.author)}, "memory")

    assert strangers.author.all("/memories")[0]["text"] == "Cafe\u0301\n\u0303"


def test_an_agents_memories_wait_for_an_agent_of_its_name(cast, strangers):
    key = cast.author.post("/keys", agent="writer")["key"]
    cast.author.post("/memories", text="Port 7412.", headers={"Authorization": f"Bearer {key}"})

    imported(strangers.author, {"all.jsonl": exported(cast.author)}, "memory")

    key = strangers.author.post("/keys", agent="writer")["key"]
    assert strangers.agent.found("port 7412") == []
    assert strangers.agent.found("port 7412", headers={"Authorization": f"Bearer {key}"})


def test_an_old_export_undoes_nothing_and_an_edited_one_is_a_change(cast, author):
    memory, entry = author.remember("Port 7412."), cast.publish("Pool size 20.", title="Pool")
    old = exported(author)
    author.patch(f"/memories/{memory['id']}", text="Port 7413.")
    cast.publish("Pool size 50.", title="Pool", entry=entry, base_version=1)
    edited = exported(author).replace(b"7413", b"7414").replace(b"size 50", b"size 60")

    def previewed(content):
        return [actions(preview(author, {"all.jsonl": content}, to))[at] for at, to in enumerate(["memory", "general"])]

    assert previewed(old) == ["skip", "skip"]
    assert previewed(edited) == ["update", "update"]


def test_what_was_out_of_service_or_restricted_is_not_proposed_to_all(cast, strangers, admin, author, reviewer, later):
    admin.post("/collections", slug="vault", name="Vault", restricted=True)
    for caller, right in [(author, "propose"), (reviewer, "review")]:
        admin.post("/collections/vault/grants", member=caller.id, right=right)
    cast.publish("Restricted.", collection="vault", expires_at="2090-01-01")
    reviewer.post(f"/knowledge/{cast.publish('Wrong.')}/retract", reason="Wrong.")
    cast.publish("Old.")
    later(days=200)

    said = reasons(preview(strangers.author, {"all.jsonl": exported(author)}))

    for word, reason in zip(["restricted", "retracted", "expired"], said, strict=True):
        assert word in reason


def test_a_skill_comes_back_with_its_conditions(cast, strangers):
    cast.publish("1. Drain it.", title="Drain --- it", kind="procedure", applies_when=["env=prod"], tags=["k8s"])

    imported(strangers.author, {"skills.zip": exported(cast.author, format="skills")})
    sign_all(strangers)

    assert content(strangers.author, ["knowledge"]) == content(cast.author, ["knowledge"])
