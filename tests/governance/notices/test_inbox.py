import pytest

pytestmark = pytest.mark.usefixtures("no_embedder")


def test_reviewers_hear_of_a_submission_until_it_no_longer_needs_them(cast, admin, reviewer, author, agent, submitted):
    [notice] = reviewer.all("/notices")
    assert (notice["kind"], notice["title"], notice["target"]) == ("review_needed", "Snapshots", submitted["id"])
    assert notice["link"].endswith(cast.page(f"promotions/{submitted['id']}"))
    assert [each.notices() for each in (admin, author, agent, cast.colleague)] == [["review_needed"], [], [], []]

    reviewer.do("sign-off", submitted)
    assert [each.notices() for each in (admin, reviewer)] == [["review_needed"], []]

    admin.do("sign-off", submitted)
    assert [each.notices() for each in (admin, author)] == [[], ["published"]]


@pytest.mark.parametrize(("verb", "kind"), [("reject", "rejected"), ("request-changes", "changes_requested")])
def test_a_proposer_hears_the_decision(author, reviewer, admin, submitted, verb, kind):
    reviewer.do(verb, submitted, comment="No.")

    assert (author.notices(), admin.notices()) == ([kind], [])


def test_an_overdue_review_is_chased_every_few_days(cast, author, reviewer, admin, submitted, later):
    admin.do("sign-off", submitted)
    chased = []
    for days in (6, 2, 1, 3):
        later(days=days)
        chased.append(cast.sweep()["chase_reviews"])

    assert chased == [0, 1, 0, 1]
    assert (reviewer.notices(), admin.notices()) == (["review_needed", "review_overdue"], [])


def test_an_owner_hears_that_an_entry_is_unused_and_then_expiring(cast, author, colleague, later):
    unused, _used = cast.publish("Backups go to tape."), cast.publish("Drain the loom first.")
    author.post("/notices/read")
    later(days=80)
    colleague.recall("drain loom")
    later(days=15)

    assert [cast.sweep()["find_unused_entries"] for _ in range(2)] == [1, 0]
    assert [(each["kind"], each["target"]) for each in author.all("/notices?unread=true")] == [("unused", unused)]

    author.post("/notices/read")
    later(days=72)
    cast.sweep()
    assert author.notices() == ["expiring", "expiring"]


def test_managers_hear_of_an_entry_whose_owner_has_left(cast, admin, author):
    cast.publish("Backups go to tape.")
    assert cast.sweep()["find_ownerless_entries"] == 0
    admin.patch(f"/members/{author.id}", is_active=False)

    assert [cast.sweep()["find_ownerless_entries"] for _ in range(2)] == [1, 0]
    assert admin.notices() == ["ownerless"]


def test_readers_hear_of_a_retraction_and_lose_the_title_with_their_access(cast, admin, reviewer, colleague):
    entry = cast.publish("Restart the primary.")
    cast.colleagues_agent.recall("restart primary")

    reviewer.post(f"/knowledge/{entry}/retract", reason="It loses writes.")

    assert [each.notices("?kind=retracted") for each in (colleague, admin)] == [["retracted"], []]
    assert colleague.all("/notices")[0]["title"] == "Restart the primary."
    admin.patch("/collections/general", restricted=True)
    assert colleague.all("/notices")[0]["title"] is None


@pytest.mark.parametrize(
    ("path", "change", "is_looser"),
    [
        ("/collections/general", {"rule": "single"}, True),
        ("/collections/general", {"rule": "independent"}, False),
        ("/review-policy", {"blocking_kinds": ["secret"]}, True),
        ("/review-policy", {"review_days": 3}, False),
        ("/collections/general/auto-publishing", {"low_risk": True, "mode": "on"}, True),
        ("/collections/general/auto-publishing", {"mode": "shadow"}, False),
    ],
)
def test_reviewers_hear_when_a_rule_is_loosened(admin, reviewer, author, path, change, is_looser):
    admin.patch(path, **change)

    assert (reviewer.notices(), author.notices()) == (["rule_loosened"] * is_looser, [])


def test_an_inbox_is_its_persons_alone(cast, admin, reviewer, submitted):
    [notice] = reviewer.all("/notices")

    assert admin.post("/notices/read", ids=[notice["id"]]) == {"read": 0}
    assert admin.browser().get(cast.page(f"inbox/{notice['id']}")).status_code == 404
    cast.agent.patch("/notices/settings", emails="never", expect=403)
    followed = reviewer.browser().get(cast.page(f"inbox/{notice['id']}"))
    assert (followed["Location"], reviewer.notices()) == (cast.page(f"promotions/{submitted['id']}"), [])
