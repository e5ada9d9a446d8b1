"""Runs in a workspace that is loaded whole from its snapshot."""

import pytest

from tests.assistant.stage import RUNBOOK, TICKET, TICKET_TOOL, ask, calls_in, decide, later_on
from tests.cast import Cast
from tests.governance.snapshots.conftest import store  # noqa: F401 (a fixture)
from tests.governance.snapshots.files import archives
from tests.governance.snapshots.test_restore_whole import lost_afterwards, restore


@pytest.mark.django_db
def test_answers_come_back_but_no_tool_no_waiting_call_and_nothing_erased(store, model):  # noqa: F811
    model.answers("Read the logs [1].")
    model.calls("open_ticket", **TICKET)
    model.drafts("No idea.")
    with lost_afterwards():
        cast = Cast.assemble()
        cast.publish(RUNBOOK)
        cast.admin.post("/tools", **TICKET_TOOL, url="http://127.0.0.1:9/")
        cast.admin.patch("/ask-policy", max_steps=5)
        answered, paused = ask(cast.author), ask(cast.author)
        cast.author.patch("/capture", paused=True)  # So that no session's erasure takes the run with it.
        erased = ask(cast.author, "Who feeds the cat?")
        cast.snapshot()
        cast.author.delete(f"/ask/{erased['id']}")
        cast.tick()

    restore(archives(store)[0])

    assert later_on(cast.author, answered) == answered
    assert calls_in(later_on(cast.author, paused)) == [("open_ticket", "unknown")]
    decide(cast.author, paused, expect=409)
    cast.author.get(f"/ask/{erased['id']}", expect=404)
    assert (cast.admin.all("/tools"), cast.admin.get("/ask-policy")["max_steps"]) == ([], 5)
