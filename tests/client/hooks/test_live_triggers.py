"""From a signed trigger to a colleague's tool call, through the real command and a real server."""

import re

import pytest

from seconded_client import Client
from tests.client.hooks.laptop import Laptop

TITLE, BODY = "FLUSHALL logs every customer out", "Sessions live in this Redis. Delete keys by prefix instead."
FLUSH = "sudo redis-cli -h cache-1 FLUSHALL"


@pytest.fixture
def sign(author, publish):
    def sign(**fields):
        fields = {"title": TITLE, "body": BODY, "triggers": ["command:redis-cli flushall"], "ask_first": True, **fields}
        with Client(author.url, author.key) as client:
            draft = client.post("/promotions", {"collection": "general", **fields})
        author("promotion", "submit", draft["id"], "--revision", 1)
        return publish(draft["id"])

    return sign


@pytest.fixture
def laptop(admin, tmp_path):
    """A colleague's, who signed nothing."""
    return Laptop(tmp_path, admin.url, admin("key", "create", "--agent", "coder").stdout.strip())


def retract(reviewer, entry):
    reviewer("knowledge", "retract", entry, "-m", "Sessions have moved to Postgres.", "--yes")


def test_a_colleague_is_asked_first_until_the_entry_is_retracted(sign, laptop, reviewer):
    entry = sign()
    assert laptop.prompt("Good morning") is None

    assert laptop.before("redis-cli info") is None
    first, again = laptop.before(FLUSH), laptop.before(FLUSH)

    for answer in (first, again):
        assert answer["permissionDecision"] == "ask"
        assert all(words in answer["permissionDecisionReason"] for words in (TITLE, BODY, "Reviewer"))
    assert (BODY in first["additionalContext"], "additionalContext" in again) == (True, False)

    retract(reviewer, entry)

    assert f"CORRECTION: entry {entry}" in (laptop.prompt("Carry on") or "")
    assert "flushall" not in laptop.kept.lower()
    assert laptop.before(FLUSH) is None


@pytest.mark.guards("6.offline")
def test_whoever_was_asked_by_title_is_corrected_too(sign, laptop, reviewer):
    entry = sign()
    laptop.prompt("Good morning")

    with laptop.cut_off():
        reason = laptop.before(FLUSH)["permissionDecisionReason"]
    assert (TITLE in reason, BODY in reason) == (True, False)
    retract(reviewer, entry)

    assert f"CORRECTION: entry {entry}" in (laptop.prompt("Carry on") or "")


def test_it_asks_only_where_the_conditions_may_hold(sign, laptop):
    sign(applies_when=["env=prod"])
    laptop.prompt("Good morning")

    def asks():
        places = ["env=test", "env=Production", "env="]
        return [bool(laptop.before("redis-cli flushall", "--context", place)) for place in places]

    assert asks() == [False, True, True]
    with laptop.cut_off():
        assert asks() == [False, True, True]


def test_a_command_that_names_production_is_judged_there(sign, laptop):
    sign(applies_when=["env=prod"])
    laptop.prompt("Good morning")

    def asks(host):
        return bool(laptop.before(f"redis-cli -h {host} flushall", "--context", "env=test"))

    assert [asks("cache-prod-1"), asks("cache-test-1")] == [True, False]


def test_an_edit_and_an_error_bring_their_entries_once_and_then_a_report_is_asked_for(sign, laptop):
    sign(title="Migrations", body="Never edit a released one.", triggers=["path:/migrations/**"], ask_first=False)
    sign(
        title="PgBouncer",
        body="Turn off prepared statements.",
        triggers=["error:DuplicatePreparedStatement"],
        ask_first=False,
    )
    laptop.prompt("Good morning")
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(laptop.folder / "migrations/0001.py")}}
    failure = {"tool_name": "Bash", "tool_input": {"command": "pytest"}, "error": "E DuplicatePreparedStatement: x"}

    for event, call, words in [("PreToolUse", edit, "Never edit"), ("PostToolUseFailure", failure, "Turn off")]:
        answer = laptop.hook(event, **call)["hookSpecificOutput"]
        assert (words in answer["additionalContext"], "permissionDecision" in answer) == (True, False)
        assert laptop.hook(event, **call) is None

    laptop.hook("Stop", last_assistant_message="Done.")
    assert len(re.findall(r"receipt [\w-]{36}, item [\w-]{36}", laptop.prompt("Thanks"))) == 2
    laptop.hook("Stop", last_assistant_message="You are welcome.")
    assert laptop.prompt("Thanks again") is None


def test_a_subagent_is_asked_too_and_leaves_the_entry_for_its_parent(sign, laptop):
    sign()
    laptop.prompt("Good morning")

    for answer in (laptop.before(FLUSH, agent_id="a1"), laptop.before(FLUSH)):
        assert (answer["permissionDecision"], BODY in answer["additionalContext"]) == ("ask", True)


def test_a_question_for_production_follows_the_session_there_with_the_server_or_without(sign, laptop):
    sign(applies_when=["env=prod"])
    laptop.environment["SECONDED_CONTEXT"] = "env=staging"
    laptop.prompt("Good morning")
    assert laptop.before("redis-cli flushall") is None

    laptop.use_tool("kubectl config use-context prod-eu", 'Switched to context "prod-eu".')

    assert laptop.before("redis-cli flushall")["permissionDecision"] == "ask"
    with laptop.cut_off():
        assert laptop.before("redis-cli flushall")["permissionDecision"] == "ask"
