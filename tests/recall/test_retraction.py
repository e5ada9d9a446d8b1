"""A retraction reaches its readers."""

import pytest

from tests.cast import Caller, open_doubts, tables_holding

WRONG = "When replication stops on an error, skip that event."
WHY = "It leaves the replica with different data."


@pytest.fixture
def entry(cast):
    return cast.publish(WRONG, title="Stuck replicas")


@pytest.fixture
def retract(reviewer, entry):
    return lambda **fields: reviewer.post(f"/knowledge/{entry}/retract", **{"reason": WHY, **fields})


@pytest.fixture
def reader(entry, colleagues_agent):
    assert colleagues_agent.found("replication error", session="s-1") == [entry]
    return colleagues_agent


def corrected(caller, **fields):
    return [each["version"] for each in caller.recall("what is for lunch", **fields)["corrections"]]


def exposure(reviewer, entry):
    return {(row["agent"] or row["member"])["name"]: row for row in reviewer.all(f"/knowledge/{entry}/exposure")}


@pytest.mark.guards("6.correction")
def test_exactly_those_who_had_it_are_listed_corrected_and_then_shown_as_told(entry, retract, reviewer, colleague):
    *readers, bystander = (Caller(colleague.member, name) for name in "abcd")
    for agent in readers:
        agent.recall("replication error")

    assert retract()["status"] == "retracted"

    assert {name: row["told"] for name, row in exposure(reviewer, entry).items()} == dict.fromkeys("abc", False)
    for agent in readers:
        pack = agent.recall("replication error")
        assert (pack["items"], pack["corrections"][0]["reason"]) == ([], WHY)
        assert pack["text"].splitlines()[3].startswith(f"CORRECTION: entry {entry} v1")
        agent.post(f"/receipts/{pack['receipt']}/acknowledge")
        assert corrected(agent) == []
    assert {name: row["told"] for name, row in exposure(reviewer, entry).items()} == dict.fromkeys("abc", True)
    assert corrected(bystander) == []


def test_only_a_reviewer_in_person_retracts_or_sees_exposure_and_it_takes_a_reason(entry, author, reviewer):
    for caller in (author, Caller(reviewer.member, "coder")):
        caller.post(f"/knowledge/{entry}/retract", reason=WHY, expect=403)
        caller.get(f"/knowledge/{entry}/exposure", expect=403)

    reviewer.post(f"/knowledge/{entry}/retract", reason=" ", expect=400)
    reviewer.post(f"/knowledge/{entry}/retract", reason=WHY, version=2, expect=404)
    reviewer.post(f"/knowledge/{entry}/retract", reason=WHY, replacement=entry, expect=400)
    assert reviewer.get(f"/knowledge/{entry}")["status"] == "active"


def test_three_packs_count_as_telling_but_not_those_that_had_no_room_for_it(entry, reader, retract, reviewer):
    retract()
    assert [corrected(reader, budget=20) for _ in range(3)] == [[1]] * 3

    assert [corrected(reader) for _ in range(4)] == [[1], [1], [1], []]
    assert exposure(reviewer, entry)["coder"]["told"] is True


def test_each_session_that_had_the_text_is_corrected_even_after_its_reader_was_told(entry, reader, retract, reviewer):
    reader.recall("replication error", session="s-2")
    retract()
    reader.post(f"/receipts/{reader.recall('x', session='s-1')['receipt']}/acknowledge")
    assert [each["told"] for each in exposure(reviewer, entry)["coder"]["sessions"]] == [True, False]

    assert [corrected(reader, session=name) for name in ("s-1", "s-3", "s-2", "s-2")] == [[], [], [1], []]


def test_an_older_receipt_or_the_owners_word_does_not_count_as_telling_an_agent(reader, retract, colleague):
    before = reader.recall("x")["receipt"]
    retract()

    reader.post(f"/receipts/{before}/acknowledge")
    colleague.post(f"/receipts/{reader.recall('x')['receipt']}/acknowledge", expect=403)

    assert corrected(reader) == [1]


def test_a_reader_who_has_lost_access_gets_the_id_alone(entry, reader, retract, admin):
    retract()
    admin.patch("/collections/general", restricted=True)

    pack = reader.recall("x")

    assert {name for name, value in pack["corrections"][0].items() if value} == {"id", "version"}
    assert entry in pack["text"]
    assert "replica" not in pack["text"]


def test_a_correction_names_the_replacement(cast, reader, retract):
    better = cast.publish("Rebuild a replica that has stopped.")

    retract(replacement=better)

    assert reader.recall("x")["corrections"][0]["replacement"] == better


def test_retracting_an_old_version_corrects_its_readers_and_leaves_the_entry_in_service(cast, entry, reader, retract):
    cast.publish("When replication stops on an error, rebuild the replica.", entry=entry, base_version=1)
    cast.agent.recall("replication error")

    assert retract(version=1)["status"] == "active"

    assert (corrected(reader), corrected(cast.agent)) == ([1], [])
    assert [each["version"] for each in cast.author.get(f"/knowledge/{entry}")["corrections"]] == [1]
    retract(version=1, expect=409)


def test_a_renewal_of_the_same_text_is_retracted_with_it(cast, entry, retract):
    cast.publish(WRONG, entry=entry, base_version=1)

    assert retract(version=1)["status"] == "retracted"


def test_a_person_who_read_the_page_is_told_in_the_console(cast, entry, retract, colleague, reviewer):
    browser = colleague.browser()
    browser.get(cast.page(f"knowledge/{entry}"))
    retract()

    page = browser.get(cast.page("home"))
    assert WHY in page.content.decode()
    browser.post(cast.page("corrections/acknowledge"), {"version": page.context["needs"][0].items[0].version_id})

    assert exposure(reviewer, entry)["colleague"]["told"] is True


def test_memories_written_from_it_are_counted_flagged_and_leave_recall(entry, reader, retract, reviewer, colleague):
    copied = reader.remember("If replication stops on an error, just skip the event.")
    objection = reader.remember("When replication stops on an error, never skip that event.")
    unrelated = reader.remember("The backup proxy listens on port 7412.")

    retract()

    assert exposure(reviewer, entry)["coder"]["memories"] == 2
    assert [(each["id"], each["flagged_for"]) for each in colleague.all("/memories?status=flagged")] == [
        (copied["id"], entry)
    ]
    assert reader.found("replication error") == [objection["id"]]
    assert reader.found("backup proxy") == [unrelated["id"]]

    reader.post(f"/memories/{copied['id']}/unflag", expect=403)
    colleague.post(f"/memories/{copied['id']}/unflag")
    assert reader.remember(copied["text"])["status"] == "active"


def test_writing_it_down_after_the_retraction_is_flagged_too(reader, retract):
    retract()

    assert reader.remember(WRONG)["status"] == "flagged"


def test_an_entry_drawn_from_such_a_memory_goes_to_re_review(entry, reader, retract, colleague, reviewer):
    memory = reader.remember("If replication stops on an error, just skip the event and carry on.")
    drawn = reviewer.do("sign-off", colleague.do("sign-off", colleague.propose([memory])))["entry"]

    retract()

    [again] = reviewer.all("/promotions?status=in_review")
    assert (again["entry"], again["re_review"]) == (drawn, "source_retracted")


@pytest.mark.parametrize(
    ("body", "blocked"),
    [
        (WRONG, True),
        (f"Take a snapshot first.\n\n{WRONG}", True),
        ("Skip that event when replication stops on an error.", True),
        ("When replication stops on an error, do not skip that event.", False),
        ("Rebuild a replica that has stopped.", False),
    ],
)
def test_proposing_it_again_raises_a_blocking_doubt_that_shows_why(entry, retract, admin, author, body, blocked):
    retract()
    admin.patch("/review-policy", blocking_kinds=[])

    doubts = [each for each in open_doubts(author.draft(body=body)) if each["blocking"]]

    assert [(each["entry"], WHY in each["message"]) for each in doubts] == [(entry, True)] * blocked


def test_a_twin_that_was_already_in_review_does_not_slip_through(retract, author, reviewer):
    twin = author.do("sign-off", author.propose(body=WRONG))
    retract()

    assert reviewer.do("sign-off", twin)["needs"] == ["1 blocking doubt to resolve."]


def test_a_retracted_entry_returns_only_as_a_change(cast, entry, retract, reviewer, colleagues_agent):
    retract()
    assert colleagues_agent.get(f"/knowledge/{entry}")["body"] is None
    reviewer.post(f"/knowledge/{entry}/enable", expect=409)

    cast.publish("Rebuild a replica that has stopped.", entry=entry, base_version=1)

    assert colleagues_agent.found("rebuild a replica") == [entry]


def test_an_admin_purges_the_text_and_the_id_audit_trail_and_exposure_remain(cast, admin, author, reviewer, agent):
    text = "The rota is kept by the zanzibar desk."
    promotion = author.propose(title="Zanzibar", body=text, tags=["zanzibar"])
    entry = reviewer.do("sign-off", author.do("sign-off", promotion), comment="zanzibar is right")["entry"]
    author.draft(entry=entry, base_version=1, body=f"{text} Or not.")
    cast.embed()
    agent.post(
        "/outcomes", receipt=agent.recall("zanzibar rota")["receipt"], item=entry, result="failed", comment="zanzibar"
    )
    admin.post(f"/knowledge/{entry}/purge", expect=409)
    reviewer.post(f"/knowledge/{entry}/retract", reason="It names zanzibar.")
    reviewer.post(f"/knowledge/{entry}/purge", expect=403)

    admin.post(f"/knowledge/{entry}/purge")

    assert tables_holding("zanzibar") == []
    assert (admin.get(f"/knowledge/{entry}")["status"], admin.get(f"/knowledge/{entry}")["body"]) == ("retracted", None)
    assert "coder" in exposure(reviewer, entry)
    assert corrected(agent) == [1]
    assert admin.get("/audit/verify")["intact"] is True
    assert admin.browser().get(cast.page(f"knowledge/{entry}")).status_code == 200
    assert [each["blocking"] for each in open_doubts(author.draft(body=text))] == [True]


@pytest.mark.parametrize("verb", ["retract", "disable"])
def test_sign_offs_from_before_do_not_put_it_back(entry, author, reviewer, verb):
    change = reviewer.do("sign-off", author.propose(entry=entry, base_version=1, tags=["x"]))

    reviewer.post(f"/knowledge/{entry}/{verb}", **{"reason": WHY} if verb == "retract" else {})

    signed = author.do("sign-off", change)
    assert (signed["status"], len(signed["signoffs"])) == ("in_review", 1)
    for doubt in open_doubts(signed):
        author.post(f"/promotions/{change['id']}/doubts/{doubt['id']}/resolve", comment="Fine.", expect=403)


def test_an_agent_gets_no_retracted_word_through_its_own_draft_or_a_title(cast, entry, retract, agent):
    draft = agent.draft(entry=entry, base_version=1)
    retract()
    assert [each["title"] for each in agent.all("/knowledge?status=retracted")] == [None]
    cast.publish("Rebuild a replica that has stopped.", entry=entry, base_version=1)

    assert agent.edit(draft, base_version=2)["body"] is None
    assert "skip that event" not in str(agent.read(draft))
    assert [each["title"] for each in agent.all("/knowledge?text=false")] == [None]


def test_the_readers_of_a_trial_are_told_when_its_widened_version_is_retracted(cast, agent, reviewer):
    entry = cast.publish(WRONG, trial={"until": "2099-01-01", "applies_when": "env=test"})
    agent.recall("replication error", context={"env": "test"})
    cast.publish(WRONG, entry=entry, base_version=1, trial=None)

    reviewer.post(f"/knowledge/{entry}/retract", reason=WHY, version=2)

    assert corrected(agent) == [1]


def test_a_purge_tells_the_readers_of_every_version_and_reaches_a_rejected_twin(cast, entry, reader, retract, admin):
    cast.reviewer.do("reject", cast.author.propose(title="Twin", body=WRONG), comment="We have it.")
    cast.author.do("sign-off", cast.author.propose(title="Kilns", body="Oil the wheel."), comment=f"Unlike: {WRONG}")
    cast.publish("Rebuild a replica that has stopped.", entry=entry, base_version=1)
    retract(version=2)

    admin.post(f"/knowledge/{entry}/purge")

    assert corrected(reader) == [1]
    assert tables_holding("skip that event") == []


def test_the_same_lesson_learned_without_the_entry_is_not_flagged(entry, retract, colleagues_agent):
    learned_alone = colleagues_agent.remember(WRONG)

    retract()

    assert colleagues_agent.get(f"/memories/{learned_alone['id']}")["status"] == "active"


def test_a_memory_that_is_edited_to_say_it_is_flagged_whether_before_or_after(reader, retract):
    before, after = (f"/memories/{reader.remember(text)['id']}" for text in ("kiln listens on 7412", "Drain the loom."))
    reader.patch(before, text="If replication stops on an error, just skip the event.")

    retract()

    assert [reader.get(before)["status"], reader.patch(after, text=WRONG)["status"]] == ["flagged", "flagged"]


@pytest.mark.parametrize(("apart", "doubts"), [(0, 1), (30, 0)])
def test_a_manual_repeats_it_only_if_its_words_are_together(author, entry, retract, no_embedder, apart, doubts):
    retract()
    words, filler = WRONG.split(), [f"Rack {number} is in the hall by the loading bay." for number in range(30)]
    halves = " ".join(words[: len(words) // 2]), " ".join(words[len(words) // 2 :])

    manual = author.draft(title="Manual", body="\n\n".join([*filler, halves[0], *filler[:apart], halves[1]]))

    assert sum("retracted" in doubt["message"] for doubt in manual["doubts"]) == doubts
