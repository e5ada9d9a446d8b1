from datetime import timedelta

import pytest
from django.utils import timezone

from tests.cast import open_doubts

TEST = {"env": "test"}


def in_days(days):
    return str(timezone.localdate() + timedelta(days=days))


def publish_despite_doubts(cast, **fields):
    promotion = cast.author.propose(**fields)
    for doubt in open_doubts(promotion):
        cast.reviewer.post(f"/promotions/{promotion['id']}/doubts/{doubt['id']}/resolve", comment="We are trying both.")
    return cast.reviewer.do("sign-off", cast.author.do("sign-off", promotion))["entry"]


@pytest.fixture
def opposed(cast):
    trial = {"until": in_days(20), "applies_when": ["env!=prod"]}
    return [publish_despite_doubts(cast, body=f"Set innodb_io_capacity to {n}.", trial=trial) for n in (1000, 4000)]


@pytest.fixture
def conflict(author, opposed):
    return author.post("/conflicts", entries=opposed, note="Trying both.", expect=201)


def test_opposed_values_on_trial_go_together_to_test_and_to_nobody_else(agent, opposed, conflict):
    pack = agent.recall("innodb_io_capacity", context=TEST)

    assert {item["id"]: item["conflicts_with"] for item in pack["items"]} == {
        opposed[0]: opposed[1:],
        opposed[1]: opposed[:1],
    }
    assert {(item["role"], item["trial"]) for item in pack["items"]} == {("lead", True)}
    assert pack["text"].count("IN CONFLICT") == pack["text"].count("ON TRIAL") == 2
    for context, reason in [({"env": "production"}, "here env=prod"), ({}, "here env is not set")]:
        pack = agent.recall("innodb_io_capacity", context=context)
        assert (pack["items"], {each["reason"] for each in pack["withheld"]}) == (
            [],
            {f"on trial where env!=prod; {reason}"},
        )


def test_the_date_ends_a_trial_and_brings_its_review_back_with_the_outcomes(
    cast, agent, author, reviewer, opposed, later
):
    receipt = agent.recall("innodb_io_capacity", context=TEST)["receipt"]
    for entry, result in zip(opposed, ("failed", "helped"), strict=True):
        author.post("/outcomes", receipt=receipt, item=entry, result=result)
    later(days=19)
    cast.sweep()
    assert reviewer.all("/promotions?status=in_review") == []

    later(days=3)
    assert agent.found("innodb_io_capacity", context=TEST) == []
    cast.sweep()

    worse, better = (reviewer.read(reviewer.all(f"/promotions?status=in_review&entry={each}")[0]) for each in opposed)
    assert (worse["re_review"], worse["outcomes"]["failed"], better["outcomes"]["helped"]) == ("trial_ended", 1, 1)
    assert reviewer.do("sign-off", better, expect=409)["code"] == "trial_ended"
    reviewer.do("reject", worse, comment="It failed.")
    reviewer.browser().post(cast.page(f"promotions/{better['id']}/widen"), {"revision": 1})
    reviewer.do("sign-off", author.do("sign-off", reviewer.read(better)))
    assert [(item["id"], item["role"]) for item in agent.recall("innodb_io_capacity")["items"]] == [
        (opposed[1], "standard")
    ]


def test_a_trial_can_be_extended(cast, agent, author, reviewer, later):
    entry = cast.publish("Turn on the adaptive hash index.", trial={"until": in_days(5), "applies_when": "env=test"})
    later(days=7)
    cast.sweep()
    [again] = reviewer.all("/promotions?status=in_review")

    reviewer.browser().post(cast.page(f"promotions/{again['id']}/extend"), {"revision": 1, "until": in_days(30)})
    reviewer.do("sign-off", author.do("sign-off", reviewer.read(again)))

    assert (agent.found("adaptive hash", context=TEST), agent.found("adaptive hash")) == ([entry], [])


def test_a_trial_for_a_team_reaches_only_its_members_agents(cast, admin, author, agent, colleagues_agent):
    team = admin.post("/teams", name="Pilots", members=[author.id])
    entry = cast.publish("Turn on the adaptive hash index.", trial={"until": in_days(5), "teams": [team["id"]]})
    assert agent.get(f"/knowledge/{entry}")["body"] is None

    assert (agent.found("adaptive hash"), colleagues_agent.found("adaptive hash")) == ([entry], [])

    assert agent.get(f"/knowledge/{entry}")["status"] == "trial"
    assert agent.get(f"/knowledge/{entry}")["body"] is not None
    assert colleagues_agent.get(f"/knowledge/{entry}")["body"] is None


@pytest.mark.parametrize(
    "trial", [{}, {"until": "2020-01-01"}, {"until": "2099-01-01", "applies_when": ["not on Fridays"]}, True]
)
def test_a_trial_needs_a_future_date_and_conditions_that_a_machine_can_check(author, trial):
    assert "trial" in str(author.post("/promotions", collection="general", body="b", trial=trial, expect=400))


def test_changing_a_trials_terms_clears_sign_offs(author):
    promotion = author.do(
        "sign-off", author.propose(body="Use Redis.", trial={"until": in_days(5), "applies_when": "env=test"})
    )

    assert author.edit(promotion, trial=None)["signoffs"] == []


def test_the_other_side_comes_along_unasked_and_beyond_the_limit_or_neither_fits(cast, agent, author):
    asked = cast.publish("Restart the proxy when it hangs.")
    other = cast.publish("Leave everything running and page the network team.")
    author.post("/conflicts", entries=[asked, other])

    assert agent.found("proxy hangs", limit=1) == [asked, other]
    tight = agent.recall("proxy hangs", budget=300)
    assert (tight["items"], len(tight["withheld"])) == ([], 2)


def test_a_side_that_does_not_apply_or_cannot_be_read_is_not_mentioned(cast, admin, author, reviewer, colleague):
    admin.post("/collections", slug="vault", restricted=True)
    for member in (author, reviewer):
        admin.post("/collections/vault/grants", member=member.id, right="review")
    asked = cast.publish("Restart the proxy when it hangs.")
    for other in (cast.publish("Page the team.", collection="vault"), cast.publish("Wait.", applies_when=["env=prod"])):
        author.post("/conflicts", entries=[asked, other])

    [item] = colleague.recall("proxy hangs", context=TEST)["items"]

    assert (item["conflicts_with"], len(colleague.all("/conflicts"))) == ([], 1)


def test_a_sweep_suggests_a_conflict_which_changes_no_pack_until_a_person_agrees(
    cast, agent, author, reviewer, opposed
):
    cast.sweep()
    [suggested] = reviewer.all("/conflicts?status=suggested")
    assert "IN CONFLICT" not in agent.recall("innodb_io_capacity", context=TEST)["text"]
    agent.post("/conflicts", entries=opposed, expect=403)

    author.browser().post(cast.page(f"conflicts/{suggested['id']}"), {"button": "confirm"})

    assert "IN CONFLICT" in agent.recall("innodb_io_capacity", context=TEST)["text"]


def test_a_reviewer_keeps_both_and_the_sweep_does_not_bring_it_back(cast, agent, author, reviewer, conflict):
    path = f"/conflicts/{conflict['id']}/settle"
    author.post(path, settlement="keep_both", expect=403)

    reviewer.post(path, settlement="keep_both")
    cast.sweep()

    assert [item["conflicts_with"] for item in agent.recall("innodb_io_capacity", context=TEST)["items"]] == [[], []]
    assert [each["status"] for each in reviewer.all("/conflicts")] == ["settled"]


def test_a_reviewer_retires_one(agent, reviewer, opposed, conflict):
    reviewer.post(f"/conflicts/{conflict['id']}/settle", settlement="retire", expect=400)

    reviewer.post(f"/conflicts/{conflict['id']}/settle", settlement="retire", retire=opposed[0])

    assert agent.found("innodb_io_capacity", context=TEST) == opposed[1:]


def test_narrowing_takes_a_signed_change_and_then_settles_it(cast, reviewer, opposed, conflict):
    assert (
        reviewer.post(f"/conflicts/{conflict['id']}/settle", settlement="narrow", expect=409)["code"]
        == "still_overlapping"
    )

    for entry, disk in zip(opposed, ("hdd", "ssd"), strict=True):
        publish_despite_doubts(cast, entry=entry, base_version=1, applies_when=[f"disk={disk}"])

    assert reviewer.get(f"/conflicts/{conflict['id']}")["settlement"] == "narrow"


def test_a_conflict_returns_with_the_side_that_was_retired(author, reviewer, cast):
    sides = [cast.publish("Restart the proxy when it hangs."), cast.publish("Page the network team.")]
    path = f"/conflicts/{author.post('/conflicts', entries=sides)['id']}"
    reviewer.post(f"{path}/settle", settlement="retire", retire=sides[0])

    author.do("sign-off", reviewer.do("sign-off", reviewer.post(f"/knowledge/{sides[0]}/enable")))

    assert reviewer.get(path)["status"] == "open"


def test_a_rollback_to_a_trial_is_on_trial(cast, author):
    entry = cast.publish("Turn it on.", trial={"until": in_days(5), "applies_when": "env=test"})
    cast.publish("Leave it alone.", entry=entry, base_version=1, trial=None)

    assert author.draft(entry=entry, base_version=2, rollback_to=1)["trial"]["applies_when"] == ["env=test"]


@pytest.mark.guards("6.conflict")
def test_the_page_of_a_conflict_leaves_a_receipt_for_both_sides(cast, admin, opposed, conflict):
    page = admin.browser().get(cast.page(f"conflicts/{conflict['id']}"))

    assert "innodb_io_capacity to 4000" in page.text
    for entry in opposed:
        assert admin.id in [row["member"]["id"] for row in admin.all(f"/knowledge/{entry}/exposure")]
