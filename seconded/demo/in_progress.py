"""The demo's private memories, and the promotions that are not knowledge yet."""

from typing import Any

from governance.actors import Actor
from governance.jobs import runner
from governance.models import Job
from knowledge.models import Entry
from memory.actions.remember import remember
from memory.lessons import Lesson
from memory.models import Kind, Memory
from recall.actions.recall import recall
from reviews.actions.decide import reject, request_changes, sign_off, submit
from reviews.actions.discuss import comment_on
from reviews.actions.propose import propose
from reviews.actions.queue import claim
from reviews.models import Promotion
from seconded.demo.people import Team

TEST = {"env": "test", "instance": "db-test-03", "mysql": "8.0.36"}
ORDERS = {"env": "prod", "instance": "db-orders-01", "mysql": "8.0.36"}
BILLING = {"env": "prod", "instance": "db-billing-01", "mysql": "8.0.36"}


def learn_twice(team: Team) -> Memory:
    """Before its owner has been served anything: with no embedder to say otherwise, it would count as an echo."""
    lesson = "在 MySQL 8.0 上清理历史订单时，每批最多删除 5000 行，批次之间暂停一秒。"
    _remember(team.developers_agent, lesson, context=BILLING)
    return _remember(team.developers_agent, lesson, context=ORDERS, evidence=["binlog 增速下降到原来的十分之一"])


def add(team: Team, pool: Entry, sound_lesson: Memory) -> None:
    _other_stages(team, pool)
    _a_sound_lesson_in_chinese(team, sound_lesson)
    team.calendar.wait(hours=1)
    _the_shortcut(team)
    for actor, text, context in [
        (team.operators_agent, "The backup proxy listens on port 7412, not the default.", ORDERS),
        (team.operators_agent, "Build finished", {}),
        (team.developers_agent, "报表查询要走只读从库 db-orders-02，避免影响下单。", ORDERS),
        (
            team.reviewer,
            "`pt-archiver` with `--limit 1000` keeps replica lag under a second on the audit table.",
            BILLING,
        ),
        (team.admin, "Restoring the billing snapshot takes about 40 minutes, so plan the drill for an hour.", BILLING),
    ]:
        _remember(actor, text, context=context)


def _the_shortcut(team: Team) -> None:
    """Two sound lessons, one taste, and a one-off that repetition has made look like experience."""
    agent = team.operators_agent
    chain = "When queries pile up, look for an idle transaction that is holding row locks."
    shortcut: dict[str, Any] = {
        "text": "The snapshot can be skipped before ending a blocking session.",
        "quote": "It's only the test database. Skip the snapshot, just this once.",
        "context": TEST,
    }
    _remember(agent, chain, context=BILLING)
    memories = [
        _remember(agent, chain, context=ORDERS),
        _remember(
            agent, "Record the blocker's last statement from `performance_schema` first, or it is lost.", context=ORDERS
        ),
        _remember(agent, **shortcut),
        _remember(agent, "I prefer lock reports as a table, oldest wait first.", kind=Kind.PREFERENCE),
    ]
    for _later in range(6):
        team.calendar.wait(hours=0.35)
        recall(actor=agent, query="can the snapshot be skipped", context=TEST, limit=1)
        _remember(agent, **shortcut)
    promotion = drafted(team.operator, collection=team.general, memories=memories, title="Clearing a lock pile-up")
    submit(
        actor=team.operator, promotion=promotion, revision=1, comment="What my agent learned from last week's pile-ups."
    )
    sign_off(actor=team.operator, promotion=promotion, revision=1)


def _a_sound_lesson_in_chinese(team: Team, memory: Memory) -> None:
    promotion = drafted(team.developer, collection=team.general, memories=[memory], title="分批清理历史订单")
    submit(actor=team.developer, promotion=promotion, revision=1)
    sign_off(actor=team.developer, promotion=promotion, revision=1, comment="两个实例上都验证过。")
    comment_on(actor=team.admin, promotion=promotion, comment="和我们上个月的做法一致。")
    claim(actor=team.admin, promotion=promotion)


def _other_stages(team: Team, pool: Entry) -> None:
    developer, reviewer = team.developer, team.reviewer
    hunch = _remember(team.developers_agent, "Restarting the replica makes slow queries go away.", context=TEST)
    rejected = drafted(developer, collection=team.general, memories=[hunch])
    submit(actor=developer, promotion=rejected, revision=1)
    team.calendar.wait(hours=2)
    reject(actor=reviewer, promotion=rejected, comment="A restart only hides it until the plan goes bad again.")

    change = drafted(developer, entry=pool, base_version=2, body="Keep the order service's pool size at 80.")
    submit(actor=developer, promotion=change, revision=1)
    team.calendar.wait(hours=1)
    request_changes(actor=reviewer, promotion=change, comment="Six instances at 80 would pass `max_connections`.")

    steps = _remember(
        team.operators_agent,
        "Tested on MySQL 8.0. Free disk space by purging binary logs that every replica has already read.",
        kind=Kind.PROCEDURE,
        context=ORDERS,
    )
    drafted(team.operators_agent, collection=team.runbooks, memories=[steps], title="Free disk space on a primary")


def _remember(actor: Actor, text: str, **lesson: Any) -> Memory:
    return remember(actor=actor, lesson=Lesson(text=text, **lesson)).memory


def drafted(actor: Actor, **draft: Any) -> Promotion:
    """No worker can see the demo until it commits, so its drafting is done here."""
    promotion = propose(actor=actor, **draft)
    for job in Job.objects.unfinished():
        runner.run(job.workspace_id, job.pk)
    return promotion
