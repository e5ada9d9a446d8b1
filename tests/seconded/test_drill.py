"""The fault drill: under write load, each part of a real `seconded up` is killed in turn.

SECONDED_TEST_DRILLS=N goes round N times. Later rounds kill a random share of each part's processes, in a random order.
"""

import os
import random
import signal
import time
from collections import Counter
from contextlib import suppress

from seconded.embedded.postgres import connect_as_superuser
from seconded.instance import Instance
from tests.seconded.load import Load
from tests.seconded.running import eventually

ROUNDS = int(os.environ.get("SECONDED_TEST_DRILLS", "1"))
SEED = int(os.environ.get("SECONDED_TEST_SEED", "0"))
# Each part, by a word that is in the command lines of all its processes.
PARTS = {
    "the web server": "gunicorn",
    "the worker": "seconded.celery",
    "Valkey": "valkey-server",
    "PostgreSQL": "postgres",
}


def kill(pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def freeze_in_the_middle_of_a_job(server, worker):
    with connect_as_superuser(Instance(home=server.home, cache=server.home), "seconded") as database:

        def is_caught():
            os.kill(worker, signal.SIGSTOP)
            time.sleep(0.02)  # For a statement that it has already sent.
            # A job's claim is an advisory lock, which tells it from one that an earlier death left running.
            busy = database.execute(
                "select from governance_job, pg_locks where status = 'running' and locktype = 'advisory'"
            )
            return busy.rowcount or os.kill(worker, signal.SIGCONT)

        eventually(is_caught)


def await_new_processes(server, name, killed):
    eventually(lambda: (now := server.pids(PARTS[name])) and not set(killed) & set(now))


def blows(server):
    """The name of each part to kill, and which of its processes."""
    chance = random.Random(SEED)
    for name, word in PARTS.items():
        yield name, server.pids(word)
    for _ in range(ROUNDS - 1):
        for name, word in chance.sample(list(PARTS.items()), len(PARTS)):
            time.sleep(chance.random())
            while not (pids := server.pids(word)):  # The last blow may have taken it along.
                time.sleep(0.5)
            yield name, chance.choice([pids, pids[:1], [chance.choice(pids)]])


def test_nothing_acknowledged_is_lost_and_nothing_happens_twice(live):
    with Load(live, SEED) as load:
        load.await_more()
        for name, pids in blows(live):
            if name == "the worker":
                freeze_in_the_middle_of_a_job(live, *pids)
            kill(pids)
            await_new_processes(live, name, pids)
            # What was in flight may still be acknowledged, so it takes two more of each to show that the part is back.
            load.await_more()
            load.await_more()

    agent, admin = load.agent, load.admin
    eventually(live.is_ready)
    assert load.interruptions > 0
    assert all(f"Restarting {name} in 1 s (killed by signal 9)" in live.log for name in PARTS)

    lessons = [said.removeprefix("Remember that ") for said in load.sessions.values()]
    eventually(lambda: agent.get("/memories/statistics")["captured"] == len(lessons), seconds=180)
    memories = agent.every("/memories")
    assert sorted(each["text"].lower() for each in memories) == sorted([*load.memories.values(), *lessons])
    assert load.memories.items() <= {each["id"]: each["text"] for each in memories}.items()
    assert {each["id"]: each["events"] for each in agent.every("/sessions")} == dict.fromkeys(load.sessions, 2)
    assert set(load.receipts) <= {each["id"] for each in agent.every("/receipts")}
    entries = [(each["title"], each["version"]) for each in admin.every("/knowledge")]
    assert sorted(entries) == sorted((title, 1) for title in load.promotions.values())

    verbs = Counter(each["verb"] for each in admin.every("/audit"))
    assert (verbs["memory.remembered"], verbs["memory.seen_again"]) == (len(memories), 0)
    assert verbs["promotion.published"] == verbs["entry.published"] == len(entries)
    assert admin.get("/audit/verify")["intact"]
    assert admin.all("/jobs?status=failed") == []
    print(f"{4 * ROUNDS} kills, {load.interruptions} requests sent again, acknowledged: {dict(load.acknowledged)}")
