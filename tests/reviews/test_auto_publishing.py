from itertools import count

import pytest

from reviews import calibration
from tests.cast import open_doubts

SETTINGS = "/collections/general/auto-publishing"
NAMES = "kiln loom forge mill press lathe anvil spindle bellows crucible mortar quern".split()  # noqa: SIM905


@pytest.fixture
def on(admin):
    admin.patch(SETTINGS, low_risk=True, mode="on")


@pytest.fixture
def proven(author, no_embedder):
    """Makes a memory that was learned independently in some places."""
    numbers = count()

    def make(places=3, **fields):
        number = next(numbers)
        text = f"{NAMES[number % 12]}{number} greets {NAMES[number * 5 % 12]}x{number}."
        for place in range(places):
            memory = author.remember(text, context={"instance": f"db-{place}"}, **fields)
        return memory

    return make


def test_every_promotion_has_a_score_with_its_parts(author, proven):
    strong, weak = author.draft([proven()])["score"], author.draft(body="Trust me.")["score"]

    assert (strong["total"], weak["total"]) == (1, 0.25)
    assert [part["name"] for part in weak["parts"]] == ["support", "independence", "places", "doubts", "sections"]


@pytest.mark.guards("3.low-risk")
def test_it_is_off_by_default_and_takes_an_admin_and_a_low_risk_collection(admin, reviewer, author, proven):
    assert admin.get(SETTINGS) == {"low_risk": False, "mode": "off", "threshold": 0.7, "sample_percent": 20}
    assert "low-risk" in admin.patch(SETTINGS, mode="on", expect=400)["detail"]
    reviewer.patch(SETTINGS, low_risk=True, expect=403)

    assert author.propose([proven()])["status"] == "in_review"


@pytest.mark.guards("3.auto-marked")
def test_what_it_publishes_is_marked_and_served_as_a_lead(on, author, colleagues_agent, proven):
    memory = proven()

    promotion = author.propose([memory])

    pack = colleagues_agent.recall(memory["text"])
    assert (promotion["status"], pack["items"][0]["role"]) == ("published", "lead")
    assert "Auto-published: no person has reviewed it" in pack["text"]
    assert colleagues_agent.get(f"/knowledge/{promotion['entry']}")["auto_published"] is True


def test_one_sighting_is_under_the_default_threshold(on, author, proven):
    assert author.propose([proven(places=1)])["status"] == "in_review"


def test_no_threshold_passes_a_procedure_a_doubt_a_one_off_or_what_people_refused(cast, on, admin, author, proven):
    entry = author.propose([proven()])["entry"]
    refused = proven(places=1)
    admin.do("reject", author.propose([refused]), comment="No.")
    admin.patch(SETTINGS, threshold=0)
    explained = author.draft(body="I prefer tables.")
    author.post(f"/promotions/{explained['id']}/doubts/{open_doubts(explained)[0]['id']}/resolve", comment="Fine.")

    held = [
        author.propose([proven()], kind="procedure"),
        author.propose([proven(kind="procedure")], kind="standard"),
        author.propose(body="1. Stop the heron.\n2. Start the heron."),
        author.propose(body="In newer versions it is gone."),
        author.do("submit", explained),
        author.propose([author.remember("Just this once, skip the check.")]),
        author.propose([refused]),
        author.propose(entry=entry, base_version=1, body="Something else."),
    ]

    assert {promotion["status"] for promotion in held} == {"in_review"}
    assert author.propose(body="The office closes at six.")["status"] == "published"


def test_a_sample_goes_to_people_who_can_take_it_out_of_service(on, admin, author, reviewer, proven):
    admin.patch(SETTINGS, sample_percent=50)
    entries = [author.propose([proven()])["entry"] for _ in range(4)]

    samples = reviewer.all("/promotions?status=in_review")

    assert {each["entry"]: each["re_review"] for each in samples} == {entries[0]: "sample", entries[2]: "sample"}
    reviewer.do("reject", samples[0], comment="Wrong.")
    assert reviewer.get(f"/knowledge/{samples[0]['entry']}")["status"] == "disabled"
    assert [each["approved"] for each in admin.get("/collections/general/calibration")["decisions"]] == [False]


@pytest.mark.guards("3.auto-off")
def test_shadow_publishes_nothing_and_calibration_counts_the_rejections_that_would_have_passed(
    cast, admin, author, reviewer, proven, monkeypatch
):
    monkeypatch.setattr(calibration, "ENOUGH_DECISIONS", 4)
    monkeypatch.setattr(calibration, "ENOUGH_REJECTIONS", 2)
    admin.patch(SETTINGS, mode="shadow")
    admin.patch("/collections/general", rule="single")

    def decide(verb, places, times):
        for _ in range(times):
            promotion = author.propose([proven(places)])
            assert promotion["status"] == "in_review"
            reviewer.do(verb, promotion, comment="Read it.")

    def at(threshold):
        found = admin.get(f"/collections/general/calibration?threshold={threshold}")
        return found["too_few_to_tell"], found["rejections_let_through"], found["approvals_saved"]

    decide("sign-off", places=3, times=1)
    decide("reject", places=1, times=1)
    decide("reject", places=2, times=1)
    assert at(0.7) == (True, None, None)

    decide("reject", places=2, times=1)
    assert [at(0.5), at(0.7), at(0.9)] == [(False, 3, 1), (False, 2, 1), (False, 0, 1)]
    page = admin.browser().get(cast.page("collections/general/auto-publishing")).content.decode()
    assert "let through 2 of the 3" in page
    assert "would have published 3, and people rejected 2" in page
    reviewer.get("/collections/general/calibration", expect=403)


@pytest.mark.parametrize(("approved", "rejected", "too_few"), [(15, 5, False), (14, 5, True), (16, 4, True)])
def test_calibration_needs_twenty_decisions_of_which_five_are_rejections(approved, rejected, too_few):
    verdicts = [True] * approved + [False] * rejected
    decisions = [calibration.Decision(score=1, approved=verdict, eligible=True) for verdict in verdicts]

    assert calibration.Calibration(0.7, decisions).too_few_to_tell is too_few


@pytest.mark.guards("3.auto-asks")
def test_only_people_bring_asking_first_into_service(on, author, proven):
    triggers = ["command:redis-cli flushall"]

    assert author.checked(author.propose([proven()], triggers=triggers, ask_first=True))["status"] == "in_review"
    assert author.checked(author.propose([proven()], triggers=triggers))["status"] == "published"
