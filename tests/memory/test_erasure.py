"""What is erased stays erased."""

import json

import pytest

from search.models import Corpus, Frequency, Passage, Posting, Vector
from tests.cast import open_doubts, run_jobs, tables_holding
from tests.gateways.callers import Mem0

PRIVATE = "The vault rota is kept by the zanzibar desk."
SOUND = "Read the wait chain before ending a session."


def erase(caller, memory):
    caller.delete(f"/memories/{memory['id']}", expect=204)


@pytest.mark.guards("9.index", "9.receipts")
def test_nothing_of_an_erased_memory_is_left_in_any_table(cast, agent):
    retry = {"Idempotency-Key": "one"}
    memory = agent.post("/memories", text=PRIVATE, quote="ask zanzibar", tags=["zanzibar"], headers=retry)
    agent.remember(PRIVATE, quote="zanzibar again", evidence=["zanzibar log"])
    agent.patch(f"/memories/{memory['id']}", text="The zanzibar desk has the rota.")
    cast.embed()
    agent.recall("who is zanzibar")
    assert len(tables_holding("zanzibar")) == 7

    erase(agent, memory)

    assert tables_holding("zanzibar") == []
    assert not any(model.objects.exists() for model in (Passage, Posting, Frequency, Vector))
    assert set(Corpus.objects.values_list("passages", "length")) == {(0, 0)}
    agent.get(f"/memories/{memory['id']}", expect=404)


@pytest.mark.guards("9.retry")
def test_no_retry_or_recapture_brings_it_back_but_its_owner_can(author, agent):
    retry = {"Idempotency-Key": "one"}
    memory = author.post("/memories", text=PRIVATE, headers=retry)
    author.patch(f"/memories/{memory['id']}", text="A later wording.")
    erase(author, memory)

    refusals = [
        author.post("/memories", text=PRIVATE, headers=retry, expect=409),
        author.post("/memories", text=PRIVATE, occurred_at="2026-01-01T00:00:00Z", expect=409),
        agent.post("/memories", text=f" {PRIVATE}\n", expect=409),
        agent.post("/memories/batch", memories=[{"text": "fine"}, {"text": "A later wording."}], expect=409),
    ]

    assert {refusal["code"] for refusal in refusals} == {"erased"}
    assert tables_holding("zanzibar") == []
    author.post("/memories", text=PRIVATE, expect=201)


@pytest.mark.parametrize("stage", ["drafting", "draft", "in_review", "rejected"])
@pytest.mark.guards("9.artifacts")
def test_a_promotion_with_no_other_source_is_emptied(cast, author, reviewer, stage):
    memory = author.remember(PRIVATE, quote="only on test, says zanzibar", tags=["zanzibar"])
    promotion = author.post("/promotions", collection="general", memories=[memory["id"]])
    if stage != "drafting":
        run_jobs(cast.workspace)
        promotion = author.edit(promotion, body="Ask zanzibar for it.")
    if stage in ("in_review", "rejected"):
        reviewer.do("comments", author.do("submit", promotion), comment=f"You wrote “{PRIVATE}” Is that right?")
    if stage == "rejected":
        reviewer.do("reject", promotion, comment="No.")

    erase(author, memory)
    run_jobs(cast.workspace)

    assert tables_holding("zanzibar") == []
    assert author.read(promotion)["status"] == ("rejected" if stage == "rejected" else "withdrawn")


def test_a_promotion_keeps_its_other_sources_and_must_be_signed_afresh(author, reviewer):
    private, sound = author.remember(PRIVATE, tags=["zanzibar"]), author.remember(SOUND)
    promotion = author.do("sign-off", author.propose([private, sound]))
    reviewer.do("doubts", promotion, statement=1, comment="Really?")

    erase(author, private)

    after = reviewer.read(promotion)
    assert tables_holding("zanzibar") == []
    assert (after["status"], after["body"], after["signoffs"]) == ("in_review", f"- {SOUND}", [])
    assert open_doubts(after) == []
    reviewer.do("sign-off", promotion, expect=409)


def test_a_memory_that_was_pasted_into_a_typed_draft_is_erased_there_too(author):
    memory = author.remember(PRIVATE)
    draft = author.draft(title="Notes", body=f"{SOUND}\n\n{PRIVATE}")

    erase(author, memory)

    assert tables_holding("zanzibar") == []
    assert author.read(draft)["body"] == SOUND


def test_published_knowledge_drawn_from_it_goes_back_to_its_reviewers(author, reviewer, colleagues_agent):
    memory = author.remember(SOUND, quote="as zanzibar showed me")
    entry = reviewer.do("sign-off", author.do("sign-off", author.propose([memory])))["entry"]

    erase(author, memory)

    [again] = reviewer.all("/promotions?status=in_review")
    assert (again["entry"], again["re_review"]) == (entry, "source_erased")
    assert tables_holding("zanzibar") == []
    assert colleagues_agent.found("wait chain") == [entry]

    reviewer.do("reject", again, comment="It rested on that memory alone.")
    assert colleagues_agent.found("wait chain") == []


def test_a_source_that_was_struck_in_private_is_erased_from_the_early_revisions(author):
    private = author.remember(f"{PRIVATE}\n\nAsk zanzibar first.", tags=["zanzibar"])
    draft = author.do("strike", author.draft([private, author.remember(SOUND)]), statements=[1])

    erase(author, private)

    assert tables_holding("zanzibar") == []
    assert (author.read(draft)["body"], author.read(draft)["revision"]) == (f"- {SOUND}", 2)


@pytest.mark.parametrize("text", [PRIVATE, "值班表在zanzibar组"])
def test_its_words_are_erased_from_a_title_a_rewrapped_body_and_a_comment_elsewhere(author, submitted, text):
    memory = author.remember(text)
    author.draft(title=text, body=f"{SOUND} " + text.replace(" ", "\n", 2))
    author.do("comments", submitted, comment=f"By the way: {text}")

    erase(author, memory)

    assert tables_holding("zanzibar") == []
    assert author.read(submitted)["comments"][-1]["text"] == "By the way: [erased]"


def test_erasing_a_copy_of_someone_elses_words_leaves_their_text_alone(cast, author, agent, reviewer):
    steps = "Restart the kiln service with systemctl.\n\nCheck the kiln service with systemctl."
    change = author.propose(entry=cast.publish(steps), base_version=1, body=f"{steps}\n\nPage the on-call.")

    erase(agent, agent.remember("Restart the kiln service with systemctl."))

    assert author.read(change) == change
    assert len(reviewer.all("/promotions?status=in_review")) == 1


def test_an_agent_cannot_edit_a_memory_into_what_its_owner_wrote_and_erased(author, agent):
    author.delete(f"/memories/{author.remember('marker-plum-71 is the code name')['id']}")
    path = f"/memories/{agent.remember('kiln listens on 7412')['id']}"

    assert agent.patch(path, text="marker-plum-71 is the code name", expect=409)["code"] == "erased"
    assert tables_holding("plum") == []


@pytest.mark.parametrize("ensure_ascii", [True, False])
def test_its_words_are_erased_from_the_json_of_a_logged_tool_call(agent, ensure_ascii):
    text = 'The "zanzibar" desk keeps the rota.\n值班表在那里。'
    memory = agent.remember(text)
    agent.say({"type": "tool_call", "name": "remember", "text": json.dumps({"text": text}, ensure_ascii=ensure_ascii)})

    erase(agent, memory)

    assert tables_holding("zanzibar") == []


def test_its_words_are_erased_from_what_another_memory_was_learned_from(author):
    memory = author.remember(PRIVATE)
    other = author.remember(SOUND, quote=f"{PRIVATE} So look first.", evidence=[f"ticket 12: {PRIVATE}", "ticket 13"])
    author.propose([other])
    author.patch(f"/memories/{other['id']}", text=f"{SOUND} Always.")

    erase(author, memory)

    assert tables_holding("zanzibar") == []
    kept = author.get(f"/memories/{other['id']}")
    assert (kept["quote"], kept["evidence"]) == ("[erased] So look first.", ["ticket 12: [erased]", "ticket 13"])


def test_its_words_are_erased_from_what_its_owner_typed_about_knowledge(cast, reviewer, agent):
    memory = reviewer.remember(PRIVATE)
    entries = [cast.publish(SOUND), cast.publish("Take a snapshot before a schema change.")]
    receipt = agent.recall("wait chain")["receipt"]
    report = agent.post("/outcomes", receipt=receipt, item=entries[0], result="failed", correction="Wait.")
    reviewer.post(f"/outcomes/{report['id']}/dismiss", comment=PRIVATE)
    conflict = reviewer.post("/conflicts", entries=entries, note=PRIVATE)
    reviewer.post(f"/conflicts/{conflict['id']}/settle", settlement="keep_both", comment=PRIVATE)
    reviewer.post(f"/knowledge/{entries[1]}/retract", reason=f"No. {PRIVATE}")

    erase(reviewer, memory)

    assert tables_holding("zanzibar") == []


def test_its_words_are_erased_from_the_draft_that_took_up_its_owners_correction(cast, colleague, reviewer):
    memory, entry = colleague.remember(PRIVATE), cast.publish(SOUND)
    receipt = colleague.recall("wait chain")["receipt"]
    report = colleague.post("/outcomes", receipt=receipt, item=entry, result="failed", correction=f"{SOUND} {PRIVATE}")
    reviewer.post(f"/outcomes/{report['id']}/accept")

    erase(colleague, memory)

    assert tables_holding("zanzibar") == []


def test_an_erasure_leaves_the_quotes_of_a_gateways_other_users(author, agent):
    Mem0(author.key).keep(SOUND, user_id="bob", infer=False)
    theirs = author.all("/memories")[0]
    author.patch(f"/memories/{theirs['id']}", quote=PRIVATE)

    erase(agent, agent.remember(PRIVATE))

    assert author.get(f"/memories/{theirs['id']}")["quote"] == PRIVATE
