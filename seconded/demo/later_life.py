"""What happens to the demo's knowledge after it is published: a trial, a conflict, reports and a retraction."""

from datetime import timedelta
from functools import partial

from governance.actors import Actor
from knowledge.actions.conflicts import mark_conflict
from knowledge.actions.retract import retract_entry
from memory.actions.remember import remember
from memory.lessons import Lesson
from recall.actions.outcomes import report_outcome
from recall.actions.recall import recall
from recall.delivery.corrections import acknowledge
from recall.models import Receipt, Result
from seconded.demo.people import Team
from seconded.demo.published import publish_in

STAGING = {"env": "staging", "instance": "db-staging-01"}


def add(team: Team) -> None:
    publish = partial(publish_in, team)
    trial = {"until": team.calendar.today + timedelta(days=21), "applies_when": ["env!=prod"]}
    eager = publish(
        title="Flush eagerly on SSDs", body="On SSDs, raise `innodb_io_capacity` to 4000.", trial=trial, hours=1.5
    )
    gentle = publish(
        team.developer, title="Flush gently", body="Leave `innodb_io_capacity` at 1000, to spare reads.", trial=trial
    )
    mark_conflict(actor=team.reviewer, entries=(eager, gentle), note="We are trying both on staging.")
    for agent, entry, result, comment in [
        (team.operators_agent, eager, Result.HELPED, "Checkpoint stalls stopped."),
        (team.developers_agent, gentle, Result.FAILED, "批量导入时脏页堆积，写入停顿了两次。"),
    ]:
        receipt = _ask(agent, "innodb_io_capacity")
        report_outcome(actor=agent, receipt=receipt, item=entry.pk, result=result, comment=comment)

    team.calendar.go_to(days_ago=5)
    wrong = publish(title="Skip a stuck replication error", body="When replication stops on an error, skip that event.")
    for agent in (team.operators_agent, team.developers_agent):
        _ask(agent, "replication stops on an error")
    remember(actor=team.developers_agent, lesson=Lesson(text="If replication stops on an error, just skip the event."))
    team.calendar.go_to(days_ago=1)
    retract_entry(
        actor=team.reviewer, entry=wrong, reason="Skipping leaves the replica with different data. Rebuild it."
    )
    acknowledge(actor=team.operators_agent, receipt=_ask(team.operators_agent, "disk space"))


def _ask(agent: Actor, query: str) -> Receipt:
    return Receipt.objects.get(pk=recall(actor=agent, query=query, context=STAGING, session="demo").receipt)
