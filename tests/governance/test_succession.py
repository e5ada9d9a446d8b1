"""A removal that would leave an entry or a review with nobody."""

import pytest

from governance.snapshots import ledger_files
from governance.snapshots.ledger_replay import replay_ledgers
from tests.governance.snapshots.test_restore_whole import lost_afterwards
from tests.mailbox import mail_server
from tests.pages.test_console import text_of

pytestmark = pytest.mark.usefixtures("no_embedder")


@pytest.fixture
def entry(admin, reviewer):
    """In a restricted collection, by its only reviewer."""
    admin.post("/collections", slug="vault", name="Vault", restricted=True, rule="single")
    admin.post("/collections/vault/grants", member=reviewer.id, right="review")
    promotion = reviewer.propose(title="marker-plum-71", body="The vault's port is 8200.", collection="vault")
    return reviewer.do("sign-off", promotion)["entry"]


def remove(by, member, **body):
    return by.post(f"/members/{member.id}/remove", **body)


def owner_of(entry, reader):
    return reader.get(f"/knowledge/{entry}")["owner"]["id"]


def verbs(admin):
    return [record["verb"] for record in admin.all("/audit")]


def followed(cast, reader):
    """Where each of their notices leads, by its link and from the inbox. Every one must open."""
    browser, paths = reader.browser(), {}
    for notice in reader.all("/notices"):
        for link in (notice["link"], cast.page(f"inbox/{notice['id']}")):
            page = browser.get(link, follow=True)
            assert page.status_code == 200, notice
            paths[notice["kind"]] = page.request["PATH_INFO"].removeprefix(cast.page(""))
    return paths


def test_it_is_refused_until_a_successor_is_named_and_granted_access(admin, reviewer, colleague, entry):
    for body in ({}, {"successor": colleague.id}):
        refusal = remove(admin, reviewer, expect=409, **body)
        assert refusal["code"] == "successor_needed"
        assert all(word in refusal["detail"] for word in ("Vault", "suspend"))
    remove(admin, reviewer, grant_access=True, expect=400)
    reviewer.get("/me")

    remove(admin, reviewer, successor=colleague.id, grant_access=True)

    assert owner_of(entry, colleague) == colleague.id
    admin.get(f"/knowledge/{entry}", expect=404)
    [grant] = admin.all("/audit?verb=grant.changed")[:1]
    assert grant["details"] == {"grantee": colleague.id, "right": "review"}


def test_suspending_needs_no_successor_and_a_later_removal_still_does(admin, reviewer, entry):
    admin.patch(f"/members/{reviewer.id}", is_active=False)

    reviewer.get("/me", expect=401)
    remove(admin, reviewer, expect=409)


def test_nobody_is_granted_anything_where_another_reviewer_is_left(admin, reviewer, author, colleague, entry):
    admin.post("/collections/vault/grants", member=author.id, right="review")

    remove(admin, reviewer, successor=colleague.id, grant_access=True)

    assert owner_of(entry, author) == author.id
    colleague.get(f"/knowledge/{entry}", expect=404)


def test_someone_elses_review_that_only_they_could_sign_goes_to_the_successor(cast, admin, reviewer, author, colleague):
    admin.post("/collections", slug="vault", restricted=True)
    for member, right in ((reviewer, "review"), (author, "propose")):
        admin.post("/collections/vault/grants", member=member.id, right=right)
    promotion = author.propose(title="Port", body="The vault's port is 8200.", collection="vault")
    remove(admin, reviewer, expect=409)

    remove(admin, reviewer, successor=colleague.id, grant_access=True)

    assert colleague.read(promotion)["assignee"]["id"] == colleague.id
    assert followed(cast, colleague) == {"review_needed": f"promotions/{promotion['id']}"}


def test_the_successor_of_someone_who_had_one_entry_gets_only_that(admin, reviewer, colleague, entry):
    admin.post("/collections/vault/grants", member=admin.id, right="manage")
    admin.post(f"/knowledge/{entry}/grants", member=reviewer.id, right="review")
    for member in (reviewer, admin):
        admin.post("/collections/vault/grants", member=member.id, right=None)

    remove(admin, reviewer, successor=colleague.id, grant_access=True)

    assert owner_of(entry, colleague) == colleague.id
    colleague.get("/collections/vault", expect=404)


def test_the_page_says_what_would_be_left_and_asks_before_it_grants(cast, admin, reviewer, colleague, entry):
    browser, path = admin.browser(), cast.page(f"members/{reviewer.id}/remove")
    page = text_of(browser.get(path))
    assert ("Vault · 1 entry" in page, "plum" in page) == (True, False)

    assert "would be left with nobody. Name" in text_of(browser.post(path, {"successor": colleague.id}))
    browser.post(path, {"successor": colleague.id, "grant_access": "on"})

    assert owner_of(entry, colleague) == colleague.id


def test_a_reviewer_can_leave_but_grant_nothing_and_the_admins_find_someone(cast, admin, reviewer, colleague, entry):
    reviewer.post(f"/knowledge/{entry}/disable")
    re_review = reviewer.post(f"/knowledge/{entry}/enable")

    remove(reviewer, reviewer, successor=colleague.id, grant_access=True)

    colleague.get(f"/knowledge/{entry}", expect=404)
    assert "entry.handed_over" not in verbs(admin)
    assert followed(cast, admin) == dict.fromkeys(["ownerless", "review_needed"], "collections/vault/grants")
    assert "Nobody can review here" in text_of(admin.browser().get(cast.page("collections/vault/grants")))

    admin.post("/collections/vault/grants", member=colleague.id, right="review")

    assert owner_of(entry, colleague) == colleague.read(re_review)["assignee"]["id"] == colleague.id


def test_a_manager_who_leaves_can_hand_on_their_access(admin, reviewer, colleague, entry):
    admin.post("/collections/vault/grants", member=reviewer.id, right="manage")

    remove(reviewer, reviewer, successor=colleague.id, grant_access=True)

    assert owner_of(entry, colleague) == colleague.id


def test_a_restore_repeats_the_removal_and_grants_nothing(cast, admin, reviewer, colleague, entry):
    with lost_afterwards():
        remove(admin, reviewer, successor=colleague.id, grant_access=True)
        ledger_files.store_new_lines(cast.workspace.pk)

    replay_ledgers()

    reviewer.get("/me", expect=401)
    colleague.get(f"/knowledge/{entry}", expect=404)
    assert "entry.handed_over" not in verbs(admin)
    assert followed(cast, admin) == {"ownerless": "collections/vault/grants"}


def test_a_sweep_leads_the_admins_to_the_grants_of_an_entry_that_they_cannot_open(cast, admin, reviewer, entry):
    admin.patch(f"/members/{reviewer.id}", is_active=False)

    assert [cast.sweep()["find_ownerless_entries"] for _night in range(2)] == [1, 0]
    assert followed(cast, admin) == {"ownerless": "collections/vault/grants"}


def test_a_notice_whose_subject_has_been_closed_to_its_reader_leads_to_the_inbox(
    cast, admin, reviewer, colleague, entry, settings, later
):
    colleague.patch("/notices/settings", emails="at_once")
    admin.post("/collections/vault/grants", member=colleague.id, right="view")
    colleague.recall("vault port")
    admin.post("/collections/vault/grants", member=colleague.id, right=None)

    reviewer.post(f"/knowledge/{entry}/retract", reason="It moved.")

    with mail_server(settings) as mailbox:
        later(minutes=3)
        cast.tick()
        assert mailbox.take_link().endswith(cast.page("inbox"))
    assert followed(cast, colleague) == {"retracted": "inbox"}
