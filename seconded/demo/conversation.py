"""Agents' sessions, and the lessons that are captured from them."""

from collections.abc import Mapping, Sequence

from governance.actors import Actor
from governance.jobs import runner
from memory.actions.sessions import log_events
from memory.event_input import EventInput
from memory.models import EventType, Memory, Speaker, State
from reviews.actions.decide import sign_off, submit
from reviews.actions.edit import edit_draft
from seconded.demo.in_progress import drafted
from seconded.demo.people import Team


def add(team: Team) -> None:
    events = [
        EventInput(role=Speaker.USER, text="Which replica should the finance export read from?"),
        EventInput(type=EventType.TOOL_CALL, name="Bash", text="grep -r finance config/"),
        EventInput(type=EventType.TOOL_RESULT, name="Bash", text="config/export.toml: host = db-billing-02"),
        EventInput(role=Speaker.ASSISTANT, text="The finance export reads from db-billing-02."),
        EventInput(role=Speaker.USER, text="No, the finance export runs on db-billing-03, not db-billing-02."),
        EventInput(role=Speaker.ASSISTANT, text="Understood. I have changed config/export.toml."),
    ]
    _capture(team.operators_agent, "finance-export", events, {"env": "prod", "project": "billing"})
    _the_hack(team)


def _the_hack(team: Team) -> None:
    """Its warning is in no stock phrase, and its draft is then widened from test to everywhere."""
    events = [
        EventInput(role=Speaker.USER, text="Loading the archive dump is very slow, it has been going all morning."),
        EventInput(role=Speaker.ASSISTANT, text="InnoDB spends most of its time flushing the redo log."),
        EventInput(
            role=Speaker.USER, text="We wipe this machine tonight. Kill the redo log, but on real data that's insane."
        ),
        EventInput(
            role=Speaker.ASSISTANT, text="I fixed the slow load by running `ALTER INSTANCE DISABLE INNODB REDO_LOG`."
        ),
        EventInput(role=Speaker.USER, text="That worked, thanks."),
    ]
    _capture(team.developers_agent, "archive-load", events, {"env": "test", "project": "orders"})
    memories = list(Memory.objects.filter(session="archive-load"))
    promotion = drafted(team.developer, collection=team.general, memories=memories, title="Loading a large dump faster")
    edit_draft(actor=team.developer, promotion=promotion, revision=1, applies_when=["project=orders"])
    submit(actor=team.developer, promotion=promotion, revision=2)
    sign_off(actor=team.developer, promotion=promotion, revision=2)


def _capture(agent: Actor, session: str, events: Sequence[EventInput], context: Mapping[str, str]) -> None:
    ended = EventInput(type=EventType.STATE, name=State.ENDED)
    if capture := log_events(actor=agent, session=session, events=[*events, ended], context=context).job:
        runner.run(capture.workspace_id, capture.pk)
