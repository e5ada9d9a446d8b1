"""One private text goes through every feature. Then every table, every file and the log are searched for it."""

import json
import logging

import pytest

from tests.assistant.stage import ask
from tests.cast import run_jobs, tables_holding
from tests.gateways.callers import Dify, Mcp, Mem0
from tests.transfer.imports.steps import imported, preview

MARKER = "zanzibar"
PRIVATE = f"The vault rota is kept by the {MARKER} desk."
SOUND = "Read the wait chain before ending a session."


def files_holding(text, home):
    """Not the database's own files, which keep a deleted row until its space is used again."""
    files = (path for path in home.rglob("*") if path.is_file() and not path.is_relative_to(home / "postgres"))
    return [path for path in files if text.encode() in path.read_bytes()]


@pytest.fixture
def everywhere(cast, author, agent, reviewer, caplog):
    caplog.set_level(logging.INFO)
    entry = cast.publish("Hand the vault rota over on Mondays.")
    agent.post("/memories", text=PRIVATE, tags=[MARKER], evidence=[PRIVATE], headers={"Idempotency-Key": PRIVATE})
    agent.say(f"Remember that t{PRIVATE[1:]}", f"A: Noted. {PRIVATE}")
    agent.say({"type": "tool_call", "name": "remember", "text": json.dumps({"text": PRIVATE})}, session="s2")
    Mcp(agent.key)("remember", text=PRIVATE, context={"env": "test"})
    Mem0(agent.key).keep(PRIVATE, user_id="potter", metadata={"said": PRIVATE}, infer=False)
    imported(author, {"rota.md": PRIVATE}, to="memory")
    preview(author, {"rota.csv": f"text\n{PRIVATE}"}, to="memory")
    cast.embed()

    Dify(agent.key).retrieve(PRIVATE)
    receipt = agent.recall(PRIVATE)["receipt"]
    agent.post("/outcomes", receipt=receipt, item=entry, correction=PRIVATE, comment=PRIVATE, evidence=[PRIVATE])
    author.post(f"/ask/{ask(author, PRIVATE)['id']}/gap", question=PRIVATE)
    agent.post("/memories", text=PRIVATE, kind=PRIVATE, expect=400)

    memory = author.all(f"/memories?words={MARKER}")[0]
    promotion = author.do("sign-off", author.propose([memory, author.remember(SOUND)]), comment=PRIVATE)
    reviewer.do("doubts", promotion, statement=1, comment=f"Is it so? {PRIVATE}")
    author.post(f"/memories/{memory['id']}/archive")
    cast.sweep()
    author.send("POST", "/exports", {"format": "jsonl"}).getvalue()


@pytest.mark.usefixtures("everywhere")
def test_an_erased_text_is_left_nowhere_even_after_a_restore(cast, admin, author, settings, caplog):
    holders = tables_holding(MARKER)
    snapshot = cast.snapshot()
    assert {table.partition("_")[0] for table in holders} == {
        *("memory", "search", "recall", "reviews", "assistant", "imports", "gateways")
    }, "Nothing of governance holds it: not the audit log, a job, a notice or a stored reply."

    for status in ("active", "archived"):
        author.post("/memories/forget", words=MARKER, status=status, preview=False)
    run_jobs(cast.workspace)
    assert tables_holding(MARKER) == []
    cast.restore(snapshot)
    cast.tick()

    assert tables_holding(MARKER) == []
    # The snapshot is a zip, and keeps the text until it is pruned.
    assert [path for path in files_holding(MARKER, settings.SECONDED_HOME) if path.suffix != ".zip"] == []
    assert MARKER not in caplog.text
    assert admin.get("/audit/verify")["intact"]
