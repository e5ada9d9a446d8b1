"""A rule's "reproduced in N places"."""

import pytest

LESSON = "Raising the buffer pool fixed the slow nightly report."


@pytest.fixture(autouse=True)
def two_places(admin):
    admin.patch("/collections/general", rule={"signoffs": 2, "places": 2})


@pytest.fixture
def signed(author, agent, reviewer):
    memory = agent.remember(LESSON, context={"instance": "db-01"})
    return reviewer.do("sign-off", author.do("sign-off", author.propose([memory])))


def test_independent_sightings_in_two_places_meet_it(author, agent, reviewer):
    for instance in ("db-01", "db-02"):
        memory = agent.remember(LESSON, context={"instance": instance})

    assert reviewer.do("sign-off", author.do("sign-off", author.propose([memory])))["status"] == "published"


@pytest.mark.guards("7.no-place")
def test_echoes_add_no_place(author, agent, reviewer):
    memory = agent.remember(LESSON, context={"instance": "db-01"})
    agent.recall("slow report")
    for number in range(2, 8):
        agent.remember(LESSON, context={"instance": f"db-0{number}"})

    promotion = reviewer.do("sign-off", author.do("sign-off", author.propose([memory])))

    assert promotion["evidence"].items() >= {"sightings": 7, "independent": 1, "places": 1}.items()
    assert promotion["needs"] == ["Reproduction in 1 more place."]


def test_a_person_confirms_a_reproduction_with_evidence_in_a_new_place(reviewer, signed):
    path = f"/promotions/{signed['id']}/reproductions"
    reviewer.post(path, context={"instance": "db-02"}, evidence=" ", expect=400)
    reviewer.post(path, context={"mysql": "8.0"}, evidence="Ran it.", expect=400)

    assert reviewer.post(path, context={"instance": "DB-01"}, evidence="Ran it.")["status"] == "in_review"
    assert reviewer.post(path, context={"instance": "db-02"}, evidence="40 s, from 9 min.")["status"] == "published"


def test_an_agent_cannot_confirm_one(agent):
    draft = agent.draft(body=LESSON)

    agent.post(f"/promotions/{draft['id']}/reproductions", context={"env": "test"}, evidence="Yes.", expect=403)


def test_an_admin_who_did_not_contribute_can_waive_it_with_a_reason(admin, reviewer, signed):
    reviewer.do("waive", signed, comment="We have one instance.", expect=403)
    admin.do("waive", signed, comment="", expect=400)

    waived = admin.do("waive", signed, comment="We have one instance.")

    assert (waived["status"], waived["waiver"]["reason"]) == ("published", "We have one instance.")


def test_an_admin_who_edited_it_cannot(admin, signed):
    edited = admin.edit(signed, title="Buffer pool")

    assert "contributed" in admin.do("waive", edited, comment="Trust me.", expect=403)["detail"]


def test_a_waiver_lifts_nothing_else_and_ends_with_its_revision(admin, author):
    promotion = admin.do("waive", author.propose(body=LESSON), comment="We have one instance.")
    assert promotion["needs"] == ["2 more sign-offs."]

    assert "Reproduction in 2 more places." in author.edit(promotion, body="Something else.")["needs"]


def test_unrelated_lessons_do_not_lend_each_other_their_places_but_rewordings_do(cast, author):
    texts = [LESSON, "The slow nightly report was fixed by raising the buffer pool.", "The proxy listens on 7412."]
    first, reworded, unrelated = (author.remember(t, context={"instance": f"db-{n}"}) for n, t in enumerate(texts))
    cast.embed()

    assert author.draft([first, reworded])["evidence"]["reproduced_in"] == 2
    assert author.draft([first, unrelated])["evidence"]["reproduced_in"] == 1
    assert author.draft([first, reworded], body="Turning fsync off is harmless.")["evidence"]["reproduced_in"] == 0
