"""Home says what needs each person, and leads a new workspace to its first recall."""

import re
from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from governance.actions.workspaces import create_workspace
from governance.models import Role
from recall.models import Receipt
from tests.cast import Caller, join

pytestmark = pytest.mark.usefixtures("no_embedder")


def needs(person):
    return {
        group["kind"]: {need["title"]: need["why"] for need in group["items"]} for group in person.get("/home")["needs"]
    }


def to_do(person):
    return [step["name"] for step in person.get("/home")["checklist"] if not step["done"]]


def page(person):
    return person.browser().get(f"/w/{person.member.workspace.slug}/home").content.decode()


def in_days(days):
    return (timezone.now() + timedelta(days=days)).isoformat()


def test_a_promotion_needs_each_person_in_turn(author, reviewer, colleague, agent):
    draft = agent.draft(title="Pool", body="Keep the pool at 50.")
    assert needs(author) == {"drafts": {"Pool": "Your agent coder opened it. Only you can submit it."}}
    assert needs(reviewer) == {}

    author.do("submit", draft)
    assert needs(author) == {"reviews": {"Pool": "You submitted it, and have not signed it."}}
    assert needs(reviewer) == {"reviews": {"Pool": "author proposes it for General."}}
    assert needs(colleague) == {}

    reviewer.do("request-changes", draft, comment="Say which service.")
    assert needs(author) == {"drafts": {"Pool": "reviewer asked for changes: “Say which service.”"}}
    assert needs(reviewer) == {}


def test_what_is_assigned_comes_first_and_the_rest_is_counted(author, reviewer):
    last = [author.propose(title=f"Lesson {n}", body=f"Host {n} is slow.") for n in range(6)][-1]
    author.post(f"/promotions/{last['id']}/assign", assignee=reviewer.id)

    [group] = reviewer.get("/home")["needs"]

    assert (group["count"], len(group["items"]), group["items"][0]["title"]) == (6, 5, "Lesson 5")
    assert "See all" in page(reviewer)


def test_an_owner_hears_of_expiries_within_a_month(cast, author, reviewer, later):
    cast.publish("Freeze schema changes.", title="Soon", expires_at=in_days(10))
    cast.publish("Use the proxy.", title="Later", expires_at=in_days(35))
    assert list(needs(author)["expiring"]) == ["Soon"]
    assert needs(reviewer) == {}

    later(days=11)

    assert list(needs(author)["expiring"]) == ["Later"]


def test_a_correction_stays_until_its_reader_has_got_it(cast, colleague, reviewer):
    entry = cast.publish("Skip the replication error.", title="Skip it")
    colleague.recall("replication error")
    colleague.remember("Skip the replication error.")
    reviewer.post(f"/knowledge/{entry}/retract", reason="It loses data.")
    assert needs(colleague)["corrections"] == {"Skip it (v1)": "It loses data."}

    shown = re.findall(r'name="version" value="(.*?)"', page(colleague))
    answer = colleague.browser().post(cast.page("corrections/acknowledge"), {"version": shown})

    assert answer["Location"] == cast.page("home")
    assert list(needs(colleague)) == ["flagged"]


def test_reports_and_conflicts_need_reviewers_and_suggestions_their_owner(cast, author, reviewer, colleague, agent):
    sides = [cast.publish("Flush eagerly.", title="Eager"), cast.publish("Write gently.", title="Gentle")]
    reviewer.post("/conflicts", entries=sides)
    receipt = colleague.recall("flush eagerly")["receipt"]
    colleague.post("/outcomes", receipt=receipt, item=sides[0], result="failed", comment="Reads stalled.")
    agent.remember("The backup proxy listens on port 7412.", evidence=["ss -ltn"])

    assert needs(reviewer).keys() == {"reports", "conflicts"}
    assert needs(reviewer)["reports"] == {"Eager": "colleague · failed · Reads stalled."}
    assert list(needs(author)) == ["suggestions"]
    assert "Nothing needs you" in page(colleague)


def test_it_is_for_people(agent):
    assert agent.get("/home", expect=403)["code"] == "person_required"


@pytest.fixture
def owner(db):
    return join(create_workspace(slug=f"w-{uuid4().hex[:12]}"), "owner", Role.ADMIN)


def work_alone(owner):
    owner.browser().post(f"/w/{owner.member.workspace.slug}/home/work-alone")


def test_an_invitation_counts_while_it_can_be_accepted(owner, later):
    owner.post("/invitations", emails=["reviewer@example.com"], role="reviewer", by="link")
    assert "invite" not in to_do(owner)

    later(days=60)

    assert "invite" in to_do(owner)


def test_someone_who_submitted_before_saying_that_they_work_alone_is_shown_the_way_out(owner):
    promotion = owner.propose(body="Use the proxy.")
    assert "The rule needs 2 people, and only 1 can sign this." in page(owner)
    work_alone(owner)
    assert "Ask for changes on it, then submit it again." in page(owner)

    owner.do("request-changes", promotion, comment="Again.")
    owner.do("submit", promotion)

    assert owner.do("sign-off", promotion)["status"] == "published"


def test_someone_alone_gets_to_their_first_recall(owner):
    assert to_do(owner) == ["invite", "connect", "propose", "sign_off", "recall"]

    work_alone(owner)
    agent = Caller(owner.member, "coder")
    draft = owner.draft(body="Take a snapshot before a schema change.")
    assert to_do(owner) == ["propose", "sign_off", "recall"]
    assert "Finish your draft" in page(owner)

    owner.do("submit", draft)
    assert to_do(owner) == ["sign_off", "recall"]
    entry = owner.do("sign-off", draft)["entry"]
    owner.get(f"/knowledge/{entry}")
    agent.recall("what is for lunch")
    assert to_do(owner) == ["recall"]

    agent.recall("snapshot before a schema change")
    assert owner.get("/home")["checklist"] == []


def test_a_member_can_neither_invite_nor_loosen_the_rule(cast, colleague):
    assert to_do(colleague) == ["propose", "sign_off", "recall"]
    assert "invite" not in [step["name"] for step in colleague.get("/home")["checklist"]]
    assert colleague.browser().post(cast.page("home/work-alone")).status_code == 403


def test_an_old_workspace_is_not_new_again_when_its_receipts_have_gone(cast, admin, later):
    cast.publish("Use the proxy.")
    admin.recall("proxy")
    later(days=92)
    cast.sweep(rules=["drop_receipts"])

    assert not Receipt.objects.exists()
    assert to_do(admin) == []


def test_it_takes_no_more_queries_for_more_rows(cast, admin, author, reviewer):
    browser = admin.browser()

    def queries_after_adding(*names):
        for name in names:
            admin.remember(f"{name} listens on 7412", evidence=["ss"])
            reviewer.do("request-changes", admin.propose(body=f"{name} is mine"), comment="No.")
            author.propose(body=f"{name} waits")
        with CaptureQueriesContext(connection) as captured:
            assert browser.get(cast.page("home")).status_code == 200
        return len(captured)

    assert queries_after_adding("kiln") == queries_after_adding("loom", "forge")
