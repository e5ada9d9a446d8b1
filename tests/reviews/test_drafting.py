import json

import pytest

from inference.language_model import LanguageModel
from reviews.drafts import pipeline
from reviews.models import Artifact
from tests.cast import open_doubts, run_jobs, tables_holding
from tests.fake_model import FakeModel

CHAIN = "Read the wait chain before ending a session."
WRITTEN = {
    "title": "Lock waits",
    "statements": [{"section": "", "text": "Before you end a session, read the wait chain.", "sources": [1]}],
}


@pytest.fixture
def model(settings):
    with FakeModel() as fake:
        settings.SECONDED_LANGUAGE_MODEL = LanguageModel(url=fake.url, name="scripted", key="", timeout=2)
        yield fake


def test_a_promotion_is_drafting_until_a_worker_has_been_and_cannot_be_acted_on(cast, author):
    opened = author.post("/promotions", collection="general", memories=[author.remember(CHAIN)["id"]], expect=201)
    assert opened["status"] == "drafting"
    assert author.do("submit", opened, expect=409)["code"] == "drafting"
    author.edit(opened, title="Early", expect=409)

    run_jobs(cast.workspace)

    draft = author.read(opened)
    assert (draft["status"], draft["body"], draft["drafted_by"]) == ("draft", f"- {CHAIN}", "")
    assert [(each["stage"], each["schema_version"]) for each in draft["stages"]] == [
        ("gather", 1),
        ("draft", 1),
        ("check", 1),
    ]


def test_a_plain_draft_sorts_sentences_under_the_headings_and_leaves_the_rest_empty(admin, author):
    admin.patch("/collections/general", template="runbook")
    first = author.remember("Tested on MySQL 8.0. Raise the limit. Watch the graph. To roll back, lower it again.")
    second = author.remember("Run this:\n\n```sql\nselect 1;\n```")

    draft = author.draft([first, second])

    assert [(each["headings"], each["text"], each["sources"]) for each in draft["statements"]] == [
        (["Versions"], "Tested on MySQL 8.0.", [1]),
        (["Steps"], "Raise the limit. Watch the graph.", [1]),
        (["Steps"], second["text"], [2]),
        (["Rollback"], "To roll back, lower it again.", [1]),
    ]
    assert "## Privileges\n\n## Steps" in draft["body"]
    assert [each["words"] for each in open_doubts(draft)] == ["Privileges", "When it does not apply"]


def test_chinese_sources_get_chinese_headings(admin, author):
    admin.patch("/collections/general", template="incident")

    draft = author.draft([author.remember("下单接口超时。原因是缺少索引。加索引后解决。")])

    assert [each["headings"] for each in draft["statements"]] == [["现象"], ["原因"], ["处理"]]


def test_a_template_can_be_edited(admin, author):
    admin.patch(
        "/collections/general", template=[{"heading": "What"}, {"heading": "Cost", "required": True, "cues": ["euro"]}]
    )

    draft = author.draft([author.remember("Use the big machine. It is nine euros a day.")])

    assert draft["body"] == "## What\n\n- Use the big machine.\n\n## Cost\n\n- It is nine euros a day."
    admin.patch("/collections/general", template=[{"heading": "What"}, {"heading": "what"}], expect=400)


def test_a_change_drawn_from_memories_adds_to_its_entry(cast, author):
    entry = cast.publish("Take a snapshot first.")

    draft = author.draft([author.remember(CHAIN)], entry=entry, base_version=1)

    assert (draft["body"], open_doubts(draft)) == (f"Take a snapshot first.\n\n- {CHAIN}", [])


def test_a_model_writes_the_draft_and_the_critic_checks_it(author, model):
    model.says(f"<think>Let me see.</think>{json.dumps(WRITTEN)}")
    model.says({"doubts": [{"statement": 1, "words": "read the wait chain", "why": "Which view shows it?"}]})

    draft = author.draft([author.remember(CHAIN)])

    assert (draft["title"], draft["drafted_by"], draft["notices"]) == ("Lock waits", "scripted", [])
    assert [(each["text"], each["sources"]) for each in draft["statements"]] == [
        (WRITTEN["statements"][0]["text"], [1])
    ]
    [doubt] = open_doubts(draft)
    assert (doubt["kind"], doubt["message"], doubt["words"]) == (
        "critic",
        "Which view shows it?",
        "read the wait chain",
    )
    assert len(open_doubts(author.do("submit", draft))) == 1


def test_the_model_gets_only_masked_excerpts_as_data_and_is_told_their_language(author, model):
    memory = author.remember("先查看等待链，密码是 FAKEpass123。工位在 zanzibar。")

    author.draft([memory], excerpts={memory["id"]: "先查看等待链，密码是 FAKEpass123。"})

    sent = json.loads(model.requests[0]["messages"][-1]["content"])
    assert (sent["language"], sent["sources"][0]["text"]) == ("Chinese", "先查看等待链，密码是 [secret]。")
    assert "zanzibar" not in str(model.requests)


def test_what_a_fluent_model_drops_or_invents_is_still_caught(author, model):
    statements = ["Restart the primary at noon.", "Backups go to tape on Fridays."]
    model.says({"title": "T", "statements": [{"section": "", "text": text, "sources": [1]} for text in statements]})
    model.says({"doubts": []})

    draft = author.draft([author.remember("Do not restart the primary at noon."), author.remember(CHAIN)])

    assert {each["kind"] for each in open_doubts(draft)} == {"lost_condition", "unsupported"}
    assert draft["statements"][-1]["text"] == CHAIN


def busy(model):
    for _ in range(3):
        model.fails(429, headers={"Retry-After": "0"})


@pytest.mark.parametrize(
    ("misbehave", "why"),
    [
        (lambda model: model.stalls(), "took too long"),
        (busy, "was busy"),
        (lambda model: model.says("Sure! Here is your draft: {"), "malformed"),
        (lambda model: model.says("<think>It never stops"), "malformed"),
        (lambda model: model.says(WRITTEN | {"title": " "}), "malformed"),
        (lambda model: model.says(json.dumps(WRITTEN).replace("[1]", "[7]")), "does not exist"),
        (lambda model: model.fails(401), "refused"),
    ],
    ids=["time-out", "429", "bad JSON", "endless thinking", "empty title", "invented citation", "bad key"],
)
def test_a_model_that_misbehaves_gives_the_plain_draft_and_says_so(author, model, misbehave, why):
    misbehave(model)

    draft = author.draft([author.remember(CHAIN)])

    assert (draft["status"], draft["body"], draft["drafted_by"]) == ("draft", f"- {CHAIN}", "")
    assert why in draft["notices"][0]


def test_a_model_that_is_not_there_gives_the_plain_draft(author, settings):
    with FakeModel() as gone:
        settings.SECONDED_LANGUAGE_MODEL = LanguageModel(url=gone.url, name="scripted", key="")

    assert "could not be reached" in author.draft([author.remember(CHAIN)])["notices"][0]


def test_one_429_is_waited_out_and_a_failed_critic_is_reported(author, model):
    model.fails(429, headers={"Retry-After": "0"})
    model.says(WRITTEN)
    model.says("not JSON")

    draft = author.draft([author.remember(CHAIN)])

    assert draft["drafted_by"] == "scripted"
    assert draft["notices"][0].startswith("The critic did not check")


def test_a_failed_stage_resumes_where_it_stopped(cast, author, model, monkeypatch):
    model.says(WRITTEN)
    with monkeypatch.context() as broken:
        broken.setattr(pipeline, "check", lambda *args, **kwargs: 1 / 0)
        failed = author.draft([author.remember(CHAIN)])
    assert failed["status"] == "failed"
    model.says({"doubts": []})

    author.post(f"/promotions/{failed['id']}/retry")
    run_jobs(cast.workspace)

    assert (author.read(failed)["status"], len(author.read(failed)["statements"])) == ("draft", 1)
    assert Artifact.objects.filter(stage="draft").count() == 1
    assert sum("You draft" in request["messages"][0]["content"] for request in model.requests) == 1


@pytest.mark.parametrize("is_withdrawn", [False, True])
def test_retrying_its_job_drafts_it_unless_it_was_withdrawn(cast, author, monkeypatch, later, is_withdrawn):
    with monkeypatch.context() as broken:
        broken.setattr(pipeline, "check", lambda *args, **kwargs: 1 / 0)
        failed = author.draft([author.remember(CHAIN)])
        for _ in range(3):
            later(minutes=1)
            run_jobs(cast.workspace)
    [job] = author.all("/jobs?status=failed")
    if is_withdrawn:
        author.do("withdraw", failed)

    author.post(f"/jobs/{job['id']}/retry", expect=409 if is_withdrawn else 202)
    run_jobs(cast.workspace)

    ended = (author.read(failed)["status"], author.get(f"/jobs/{job['id']}")["status"])
    assert ended == (("withdrawn", "failed") if is_withdrawn else ("draft", "done"))


def test_a_source_that_is_erased_while_the_model_writes_is_not_in_the_draft(author, monkeypatch):
    private = author.remember("The rota is at the zanzibar desk.")
    compose = pipeline.rule_based.compose

    def erase_meanwhile(sources, *rest):
        if len(sources) == 2:
            author.delete(f"/memories/{private['id']}")
        return compose(sources, *rest)

    monkeypatch.setattr(pipeline.rule_based, "compose", erase_meanwhile)

    assert author.draft([private, author.remember(CHAIN)])["body"] == f"- {CHAIN}"
    assert tables_holding("zanzibar") == []
