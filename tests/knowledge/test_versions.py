from datetime import datetime, timedelta

import pytest
from django.db import DatabaseError, transaction
from django.utils import timezone

from knowledge.models import Version


def test_recall_gives_the_latest_version_only_and_history_keeps_both(cast, colleague, colleagues_agent):
    entry = cast.publish("pool size 20", title="Pool")
    cast.publish("pool size 50", title="Pool", entry=entry, base_version=1)
    cast.embed()

    [item] = colleagues_agent.recall("pool size 20")["items"]

    assert (item["id"], item["text"], item["source"]["version"]) == (entry, "pool size 50", 2)
    assert [each["body"] for each in colleague.all(f"/knowledge/{entry}/versions")] == ["pool size 50", "pool size 20"]
    assert [each["body"] for each in colleagues_agent.all(f"/knowledge/{entry}/versions")] == ["pool size 50", None]


def test_the_current_version_serves_while_its_change_waits(cast, author, colleagues_agent):
    entry = cast.publish("pool size 20")

    author.do("sign-off", author.propose(entry=entry, base_version=1, body="pool size 50"))

    assert colleagues_agent.recall("pool size")["items"][0]["text"] == "pool size 20"


def test_the_database_refuses_to_change_a_version(cast):
    cast.publish("pool size 20")

    with pytest.raises(DatabaseError, match="Cannot"), transaction.atomic():
        Version.objects.update(body="pool size 2000")


def test_every_entry_has_an_owner_an_expiry_and_a_copy_of_its_signers(cast, admin, author, reviewer):
    admin.patch("/collections/general", term_days=30)
    entry = cast.publish("pool size 20")
    admin.patch(f"/members/{reviewer.id}", name="renamed")

    read = author.get(f"/knowledge/{entry}")

    assert read["owner"]["id"] == author.id
    assert abs(datetime.fromisoformat(read["expires_at"]) - timezone.now() - timedelta(days=30)) < timedelta(hours=1)
    assert [(signer["name"], signer["via"]) for signer in read["signers"]] == [("author", "api"), ("reviewer", "api")]


@pytest.mark.guards("5.entry", "5.entries")
def test_an_entry_stops_at_its_expiry_with_no_worker_and_the_sweep_opens_one_re_review(cast, reviewer, agent, later):
    entry = cast.publish("pool size 20", expires_at=(timezone.now() + timedelta(hours=1)).isoformat())
    later(minutes=59)
    assert agent.found("pool size") == [entry]

    later(minutes=1)
    assert agent.found("pool size") == agent.all("/knowledge") == []
    assert (agent.get(f"/knowledge/{entry}")["status"], agent.get(f"/knowledge/{entry}")["body"]) == ("expired", None)
    assert "20" not in str(
        [agent.get(f"/knowledge/{entry}")["title"], agent.all("/knowledge?status=expired")[0]["title"]]
    )
    agent.post("/promotions", entry=entry, base_version=1, expect=409)
    assert cast.sweep(preview=True)["expire_entries"] == 1
    assert reviewer.all("/promotions?status=in_review") == []

    assert [cast.sweep()["expire_entries"] for _ in range(2)] == [1, 0]
    [again] = reviewer.all("/promotions?status=in_review")
    assert (again["entry"], again["re_review"]) == (entry, "expired")


def test_an_expired_entry_comes_back_only_under_the_rule(cast, author, reviewer, agent, later):
    entry = cast.publish("pool size 20")
    later(days=181)
    cast.sweep()
    [again] = reviewer.all("/promotions?status=in_review")

    author.do("withdraw", again, expect=409)
    reviewer.do("sign-off", again)
    assert agent.found("pool size") == []

    author.do("sign-off", again)
    assert agent.found("pool size") == [entry]


def test_a_published_change_closes_the_re_review_that_it_makes_needless(cast, reviewer, later):
    entry = cast.publish("pool size 20")
    later(days=181)
    cast.sweep()

    cast.publish("pool size 50", entry=entry, base_version=1)

    assert reviewer.all("/promotions?status=in_review") == []
    assert reviewer.get(f"/knowledge/{entry}")["status"] == "active"
