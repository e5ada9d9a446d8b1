"""Health's numbers, against stories whose answers are known."""

import re
from datetime import datetime, timedelta
from urllib.parse import urlsplit

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from dashboard.health.charts import percent, ring
from dashboard.health.counts import Count
from governance.models import Job, Snapshot

pytestmark = pytest.mark.usefixtures("no_embedder")


def numbers(counts):
    return {name: each["count"] for name, each in counts.items() if each["count"]}


def counts_in(document):
    if isinstance(document, dict) and "count" in document:
        yield document
    elif isinstance(document, dict | list):
        for each in document.values() if isinstance(document, dict) else document:
            yield from counts_in(each)


def path_of(count):
    return urlsplit(count["url"])._replace(scheme="", netloc="").geturl()


def opened(browser, path):
    response = browser.get(path)
    assert response.status_code == 200
    return response.content.decode()


def rows_in(html):
    """A list of private things has a number for each member."""
    return html.count("<li data-row") + sum(map(int, re.findall(r"</th><td>(\d+)</td>", html)))


def add_one_of_everything(cast, word, **where):
    admin, author, reviewer, agent = cast.admin, cast.author, cast.reviewer, cast.agent
    kept, rival, wrong = (cast.publish(f"{word} {end}", **where) for end in ("hums", "whirs", "smokes"))
    cast.publish(f"Oil the {word}", expires_at=(timezone.now() + timedelta(days=3)).isoformat(), **where)
    agent.recall(f"{word} hums whirs smokes")
    agent.recall(f"zz{word}zz")
    reviewer.post("/conflicts", entries=[kept, rival])
    reviewer.post(f"/knowledge/{wrong}/retract", reason=f"No {word} does.")
    author.draft([agent.remember(f"The {word} of mine is private.")], **where)
    waiting = author.propose(body=f"A {word} is waiting", **where)
    reviewer.post(f"/promotions/{waiting['id']}/claim")
    failed = {"status": "failed", "finished_at": timezone.now()}
    Job.objects.create(kind="capture", member=author.member, is_private=True, error=word, **failed)
    Job.objects.create(kind="sweep", member=admin.member, is_private=False, error="No room.", **failed)


def test_served_knowledge_is_counted_as_it_stands_today(cast, admin, agent, reviewer, later):
    cast.publish("kiln hums")
    cast.publish("loom whirs", expires_at=(timezone.now() + timedelta(days=2)).isoformat())
    wrong, unread = cast.publish("forge smokes"), cast.publish("lathe spins")
    for query in ("kiln", "kiln", "loom", "forge"):
        agent.recall(query)
    admin.get(f"/knowledge/{unread}")
    reviewer.post(f"/knowledge/{wrong}/retract", reason="It does not.")
    later(days=8)

    health, last_week = admin.get("/health"), admin.get("/health?days=7")

    assert numbers(health["served"]) == {"in_term": 1, "expired": 1, "taken_out": 1}
    assert health["share_in_term"] == pytest.approx(1 / 3)
    assert [(use["title"], use["packs"]["count"]) for use in health["most_used"]] == [("kiln hums", 2)]
    assert [(use["title"], use["packs"]["count"]) for use in health["least_used"]] == [("lathe spins", 0)]
    assert (health["unused"]["count"], last_week["unused"]["count"], last_week["share_in_term"]) == (1, 2, None)


def test_the_flow_its_time_and_its_load(cast, admin, author, reviewer, agent, later):
    promoted, _kept = agent.remember("kiln hums"), agent.remember("loom whirs")
    author.draft([promoted])
    author.do("withdraw", author.propose(body="forge smokes"))
    slow, waiting = author.propose(body="lathe spins"), author.propose(body="press thumps")
    author.propose(body="drill whines")
    admin.post(f"/promotions/{waiting['id']}/claim")
    cast.publish("anvil rings")
    later(days=8)
    reviewer.do("reject", slow, comment="No.")

    health = admin.get("/health")

    assert numbers(health["memories"]) == {"written": 2, "promoted": 1}
    assert numbers(health["promotions"]) == {
        **{"opened": 6, "submitted": 5, "published": 1},
        **{"drafts": 1, "in_review": 2, "rejected": 1, "withdrawn": 1},
    }
    assert numbers(health["review_time"]) == {"hour": 1, "longer": 1}
    assert round(health["median_review_seconds"] / 86_400) == 4
    assert numbers(health["queue"]) == {"unassigned": 1, "overdue": 2}
    loads = {
        each["member"]["name"]: (each["assigned"]["count"], each["signed"]["count"]) for each in health["reviewers"]
    }
    assert loads == {"admin": (1, 0), "reviewer": (0, 1)}


def test_a_last_day_falls_in_its_week_by_the_workspaces_calendar(cast, admin, time_machine):
    time_machine.move_to(datetime.fromisoformat("2031-03-02T17:00Z"))  # In Shanghai, it is the 3rd.
    for word, last_day in [("kiln", "2031-03-03"), ("loom", "2031-03-09"), ("forge", "2031-03-10")]:
        cast.publish(word, expires_at=last_day)

    weeks = admin.get("/health")["expiries"]

    assert [week["count"] for week in weeks] == [2, 1] + [0] * 10
    assert weeks[0]["title"] == "March 3 – March 9"


def test_a_recall_found_nothing_only_if_it_searched_and_nothing_matched(admin, agent):
    memory = agent.remember("kiln hums")
    first = agent.recall("kiln", session="s")
    assert agent.found("kiln", session="s", seen=[first["receipt"]]) == []
    agent.recall("zebra")
    agent.post("/briefing")
    agent.delete(f"/memories/{memory['id']}")

    health = admin.get("/health")

    assert numbers(health["recalls"]) == {"found": 2, "found_nothing": 1}
    assert health["share_found_nothing"] == pytest.approx(1 / 3)


def test_a_retraction_is_undelivered_until_each_reader_who_is_still_here_is_told(
    cast, admin, reviewer, agent, colleague
):
    entry = cast.publish("kiln hums")
    agent.recall("kiln")
    colleague.recall("kiln")
    reviewer.post(f"/knowledge/{entry}/retract", reason="It does not.")
    agent.post(f"/receipts/{agent.recall('loom')['receipt']}/acknowledge")
    undelivered = admin.get("/health")["undelivered_retractions"]
    assert undelivered["count"] == 1
    assert "1 reader has not been told" in opened(admin.browser(), path_of(undelivered))

    admin.post(f"/members/{colleague.id}/remove")

    assert admin.get("/health")["undelivered_retractions"]["count"] == 0


def test_the_last_snapshot_is_the_last_that_was_verified(cast, admin):
    assert admin.get("/health")["last_verified_snapshot"] is None
    stored = {"occasion": "asked", "size": 1}
    verified = Snapshot.objects.create(name="a", status="verified", **stored)
    Snapshot.objects.create(name="b", status="damaged", **stored)

    assert admin.get("/health")["last_verified_snapshot"]["id"] == str(verified.pk)


def test_each_number_is_the_length_of_its_list_and_no_list_names_what_the_admin_cannot_read(
    cast, admin, author, reviewer
):
    admin.post("/collections", slug="vault", name="Vault", restricted=True)
    for person, right in [(author, "propose"), (reviewer, "review")]:
        admin.post("/collections/vault/grants", member=person.id, right=right)
    add_one_of_everything(cast, "plum", collection="vault")
    add_one_of_everything(cast, "kiln")
    browser, health = admin.browser(), admin.get("/health")
    shown = opened(browser, cast.page("health"))
    counts = [count for count in counts_in(health) if count["url"] and count["count"]]
    assert len(counts) > 18
    assert (health["failed_jobs"]["count"], numbers(health["conflicts"])) == (4, {"open": 2})

    for count in counts:
        assert f'href="{path_of(count)}"' in shown
        listed = opened(browser, path_of(count))
        assert rows_in(listed) == count["count"], count
        assert not re.search("plum|of mine|zzkiln", listed), count

    assert "kiln hums" in shown
    assert "An entry in Vault" in shown
    assert "plum" not in shown + str(health)
    hidden = reviewer.found("plum hums")[0]
    assert browser.get(cast.page(f"health/uses/{hidden}")).status_code == 404


def test_nothing_takes_more_queries_for_more_rows(cast, admin):
    browser = admin.browser()
    lists = ["served/in_term", "promotions/submitted", f"signed/{cast.reviewer.id}", "conflicts/open"]
    lists += ["retractions/undelivered", "jobs/failed", "recalls/found"]

    def queries(page):
        with CaptureQueriesContext(connection) as captured:
            opened(browser, cast.page(page))
        return len(captured)

    def queries_after_adding(word):
        add_one_of_everything(cast, word)
        return [queries(page) for page in ["health", *(f"health/{name}" for name in lists)]]

    assert queries_after_adding("kiln") == queries_after_adding("loom")


def test_it_is_for_this_workspaces_admins(cast, admin, reviewer, strangers):
    strangers.publish("kiln hums")
    strangers.agent.recall("kiln")

    assert not any(count["count"] for count in counts_in(admin.get("/health")))
    assert "None yet" in opened(admin.browser(), cast.page("health?days=never"))
    assert "days" in admin.get("/health?days=5", expect=400)["detail"]
    reviewer.get("/health", expect=403)
    for page in ("health", "health/jobs/failed"):
        assert reviewer.browser().get(cast.page(page)).status_code == 403
    for page in ("period/since", "jobs/done", "signed/nobody", f"signed/{strangers.reviewer.id}"):
        assert admin.browser().get(cast.page(f"health/{page}")).status_code == 404


def test_a_picture_never_rounds_a_few_away():
    few, many = ring([Count("few", "", 1, None), Count("many", "", 9_999, None)])

    assert few.size > 1
    assert (many.start, many.start + many.size) == (few.size, pytest.approx(100))
    assert [percent(share) for share in (0, 0.001, 0.5, 0.999, 1)] == [0, 1, 50, 99, 100]
