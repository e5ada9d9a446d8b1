"""Sign-offs, edits, erasures, retractions and revocations race on real threads and connections.

Whatever order they land in, the audit log must tell one story in which every promise holds.
SECONDED_TEST_RACES=N runs N races of each kind.
"""

import os
import random
import time

import pytest

from governance.models import AuditRecord
from governance.tenancy import workspace_scope
from knowledge.models import Version
from reviews.models import Promotion, SignOff
from tests.cast import at_once, run_jobs, tables_holding

SEEDS = range(int(os.environ.get("SECONDED_TEST_RACES", "4")))
PRIVATE = "The vault rota is kept by the zanzibar desk."
SOUND = "Read the wait chain before ending a session."


def race(seed, **requests):
    """Each starts a little after the gun, so that seeds give different orders. Returns each one's status."""
    chance = random.Random(seed)

    def runner(caller, *request, delay):
        return lambda: time.sleep(delay) or caller.send(*request).status_code

    runners = [runner(*request, delay=chance.random() * 0.15) for request in requests.values()]
    statuses = dict(zip(requests, at_once(*runners), strict=True))
    assert max(statuses.values()) < 500, statuses
    return statuses


def story(cast):
    assert cast.admin.get("/audit/verify")["intact"]
    with workspace_scope(cast.workspace.pk):
        return list(AuditRecord.objects.order_by("sequence"))


def after(records, verb):
    return records[[record.verb for record in records].index(verb) + 1 :]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_promotion_that_is_signed_edited_and_erased_while_its_signer_is_suspended(committed, lists_only, seed):
    cast, author = committed, committed.author
    private = author.remember(PRIVATE)
    promotion = author.do("sign-off", author.propose([private, author.remember(SOUND)]))
    path, signing = f"/promotions/{promotion['id']}", {"revision": promotion["revision"]}

    statuses = race(
        seed,
        sign=(cast.reviewer, "POST", f"{path}/sign-off", signing),
        sign_too=(cast.admin, "POST", f"{path}/sign-off", signing),
        edit=(cast.admin, "PATCH", path, signing | {"body": f"{promotion['body']}\n- Page the on-call first."}),
        quote=(author, "POST", "/promotions", {"collection": "general", "memories": [private["id"]]}),
        erase=(author, "DELETE", f"/memories/{private['id']}"),
        suspend=(cast.admin, "PATCH", f"/members/{cast.reviewer.id}", {"is_active": False}),
    )
    run_jobs(cast.workspace)

    records = story(cast)
    assert (statuses["erase"], statuses["suspend"]) == (204, 200)
    assert cast.reviewer.member.pk not in {record.member_id for record in after(records, "member.changed")}
    with workspace_scope(cast.workspace.pk):
        versions, now = list(Version.objects.all()), Promotion.objects.get(pk=promotion["id"])
        if versions:
            assert [version.body for version in versions] == [promotion["body"]]
            assert statuses["edit"] == 409
            assert SignOff.objects.filter(revision=now.current).count() == 2
            assert "memory.erased" in [record.verb for record in after(records, "entry.published")]
            assert Promotion.objects.filter(re_review="source_erased").exists()
        else:
            assert tables_holding("zanzibar") == []
            assert not now.current.signoffs.exists()
            assert ("Page the on-call" in now.current.body) is (statuses["edit"] == 200)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_agent_that_writes_while_its_lesson_is_retracted_erased_and_its_key_revoked(committed, lists_only, seed):
    cast, author, agent = committed, committed.author, committed.agent
    entry = cast.publish(SOUND)
    agent.recall("wait chain")
    echo, private = agent.remember(SOUND), agent.remember(PRIVATE)
    [key] = [each for each in author.all("/keys") if each["agent"]]

    statuses = race(
        seed,
        echo=(author, "POST", "/memories", {"text": SOUND}),
        edit_echo=(author, "PATCH", f"/memories/{echo['id']}", {"text": f"{SOUND} Always."}),
        again=(agent, "POST", "/memories", {"text": PRIVATE, "evidence": ["zanzibar log"]}),
        edit=(agent, "PATCH", f"/memories/{private['id']}", {"tags": ["zanzibar"]}),
        log=(agent, "POST", "/events", {"session": "s1", "events": [{"role": "user", "text": "hello"}]}),
        erase=(cast.author, "DELETE", f"/memories/{private['id']}"),
        retract=(cast.reviewer, "POST", f"/knowledge/{entry}/retract", {"reason": "Wrong."}),
        revoke=(cast.admin, "DELETE", f"/keys/{key['id']}"),
    )
    run_jobs(cast.workspace)

    assert [statuses[name] for name in ("echo", "edit_echo", "erase", "retract", "revoke")] == [201, 200, 204, 200, 204]
    assert agent.actor.agent.pk not in {record.agent_id for record in after(story(cast), "key.revoked")}
    assert [memory["status"] for memory in author.all("/memories")] == ["flagged", "flagged"]
    assert len(author.all("/sessions")) == (statuses["log"] < 300)
    with workspace_scope(cast.workspace.pk):
        assert tables_holding("zanzibar") == []
