"""Memories that want tidying, and a sweep that has been through them."""

from governance.jobs import runner
from governance.sweeps.runner import start_sweep
from memory.actions.remember import remember
from memory.lessons import Lesson
from seconded.demo.people import Team


def add(team: Team) -> None:
    for agent, text in [
        (team.operators_agent, "Pause the archiver before you fail over the billing primary."),
        (team.operators_agent, "Before failing over the billing primary, pause the archiver."),
        (team.operators_agent, "Set the proxy's idle timeout to 30 s."),
        (team.operators_agent, "Set the proxy's idle timeout to 120 s."),
        (team.developers_agent, "订单库可以开启慢查询日志。"),
        (team.developers_agent, "订单库不可以开启慢查询日志。"),
    ]:
        remember(actor=agent, lesson=Lesson(text=text))
    sweep = start_sweep(actor=team.admin, preview=False, only=["compare_memories"])
    runner.run(sweep.workspace_id, sweep.pk)
