"""Fails any test in which an action writes to a table without the lock that guards it."""

import re

from governance import actors, tenancy
from governance.db import locks

_WRITE = re.compile(r'(?:INSERT INTO|UPDATE|DELETE FROM) "(\w+)"( SET "flagged_for" = %s WHERE)?')
_TEAMS = re.compile(r"knowledge_|reviews_(?!dismissal|answer)|governance_(member|team|key|workspace)|assistant_tool")
_PRIVATE = re.compile(
    r"memory_(?!served|unrecognised)|assistant_(run|step|call|evidence)|imports_(import|item)|gateways_"
)


def watch(execute, sql, params, many, context):
    if actors._is_acting.get() and (write := _WRITE.match(sql)):
        table, is_flagging = write.groups()
        held = tenancy.current_transaction().locks
        after_the_teams = held[held.index("team") + 1 :] if "team" in held else []
        assert not after_the_teams, f"{after_the_teams} was locked after the team's data, which can deadlock"
        assert locks.holds_team() or not _TEAMS.match(table), f"{table} was written without the team's lock"
        assert is_flagging or set(held) - {"team"} or not _PRIVATE.match(table), (
            f"{table} was written without its owner's lock"
        )
    return execute(sql, params, many, context)
