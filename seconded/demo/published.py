"""What the demo's team already knows."""

from datetime import timedelta
from functools import partial
from typing import Any

from governance.actors import Actor, SystemActor
from knowledge.actions.entries import expire_entry
from knowledge.models import Entry, Kind
from reviews.actions.decide import sign_off, submit
from reviews.actions.propose import propose
from seconded.demo.people import Team

LOCK_WAITS = """\
## Versions

MySQL 8.0 and later.

## Privileges

You need the `PROCESS` privilege to look, and `CONNECTION_ADMIN` to end a session.

## Steps

1. Take a snapshot of the instance before you change anything.
2. List who waits for whom:

   ```sql
   SELECT waiting_pid, blocking_pid, wait_age, locked_table FROM sys.innodb_lock_waits;
   ```

3. Follow the chain to the session at its head, and ask its owner before you end it.

## When it does not apply

Metadata locks are not listed there. For those, read `sys.schema_table_lock_waits`.

## Rollback

Ending a session rolls its transaction back. Wait for that to finish, however long it takes.
"""

REPLICATION_LAG = """\
## 适用版本

MySQL 5.7 及以上。

## 所需权限

需要 `REPLICATION CLIENT` 权限。

## 步骤

1. 在从库上查看复制状态，分清是接收 binlog 慢，还是回放慢。
2. 接收慢，检查主从之间的网络带宽。
3. 回放慢，查找大事务和缺少主键的表。

## 不适用情形

延迟从库是故意落后的，它的延迟属于正常现象。

## 回滚

以上步骤都是只读操作，无需回滚。
"""


def publish_in(
    team: Team, proposer: Actor | None = None, signers: tuple[Actor, ...] = (), hours: float = 0.4, **draft: Any
) -> Entry:
    """`hours` is how long it waits for its last sign-off."""
    proposer = proposer or team.operator
    promotion = propose(actor=proposer, **{"collection": team.general, **draft})
    submit(actor=proposer, promotion=promotion, revision=1)
    first, last = signers or (proposer, team.reviewer)
    sign_off(actor=first, promotion=promotion, revision=1)
    team.calendar.wait(hours=hours)
    promotion = sign_off(actor=last, promotion=promotion, revision=1)
    assert promotion.version, f"The demo's “{promotion.current.title}” did not publish."
    return promotion.version.entry


def add(team: Team) -> Entry:
    """Returns the entry that has two versions."""
    publish, calendar = partial(publish_in, team), team.calendar
    runbook: dict[str, Any] = {"collection": team.runbooks, "kind": Kind.PROCEDURE}
    publish(
        **runbook,
        title="Find the session behind a lock wait",
        body=LOCK_WAITS,
        applies_when=["mysql>=8.0"],
        tags=["locks"],
        hours=5,
    )
    publish(**runbook, title="排查 MySQL 主从延迟", body=REPLICATION_LAG, applies_when=["mysql>=5.7"], tags=["复制"])
    publish(
        signers=(team.reviewer, team.admin),
        collection=team.production_access,
        title="Emergency access to the primary",
        body="Ask the second person on call to open the emergency account. It closes by itself after an hour.",
        hours=19,
    )
    pool = publish(title="Connection pool for the order service", body="Keep the order service's pool size at 20.")

    calendar.go_to(days_ago=28)
    lapsed = publish(
        title="Schema changes wait for the quarter-end freeze",
        body="Hold schema changes on the billing cluster until finance has closed the quarter.",
        expires_at=calendar.today - timedelta(days=9),
    )
    publish(
        title="Snapshot before any change on production",
        body="Take a full snapshot before a schema change or a bulk update, and check that it finished.",
        applies_when=["env=prod"],
        tags=["backups"],
        hours=3,
    )
    publish(
        signers=(team.operator, team.admin),
        title="Add a column in place",
        body="Add a column with `ALGORITHM=INSTANT`. It changes only the metadata, so the table is not rebuilt.",
        applies_when=["mysql>=8.0.12"],
        not_when=["the table has a full-text index"],
        hours=21,
    )
    publish(
        title="Add a column through a shadow table",
        body="Add a column to a large table with an online schema change tool, since `ALTER TABLE` rebuilds it.",
        applies_when=["mysql<8.0"],
        expires_at=calendar.today + timedelta(days=45),
        hours=4 * 24 + 2,
    )
    calendar.go_to(days_ago=21)
    publish(
        team.developer,
        kind=Kind.PROFILE,
        title="订单库的正常状态",
        body="订单库白天的 QPS 通常在 3000 到 5000 之间。每天 02:00 的对账任务会让 CPU 升高约二十分钟，属于正常现象。",
        expires_at=calendar.today + timedelta(days=24),
        hours=6,
    )
    publish(
        team.developer,
        signers=(team.developer, team.admin),
        kind=Kind.CASE,
        title="Deadlocks during the coupon campaign",
        body="Checkout and the coupon job updated two tables in opposite order. Locking coupons first ended it.",
        hours=47,
    )
    calendar.go_to(days_ago=16)
    publish(
        title="Nightly backups read from the second replica",
        body="Until the first replica has its new disks, nightly backups read from db-orders-03.",
        expires_at=calendar.today + timedelta(days=9),
        hours=2,
    )
    publish(
        title="FLUSHALL logs every customer out",
        body="The cache also holds the login sessions, so `FLUSHALL` logs every customer out. "
        "To clear stale pages, remove only the keys that start with `page:`.",
        triggers=["command:redis-cli flushall"],
        ask_first=True,
    )
    pool = publish(entry=pool, base_version=1, body="Keep the order service's pool size at 50.", hours=26)

    calendar.go_to(days_ago=8)
    expire_entry(actor=SystemActor(team.admin.workspace, "sweep"), entry=lapsed)
    return pool
