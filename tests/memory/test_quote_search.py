"""An erasure finds its quotes, keeps what others wrote, and reads only so much before it answers."""

import pytest
from django.db import connection

from governance.models import Job
from memory.actions import erase as erasing
from memory.erasure import quote_search
from memory.erasure.redaction import Eraser
from memory.models import Erasure
from tests.cast import open_doubts, run_jobs, tables_holding

PRIVATE = "The vault rota is kept by the zanzibar desk."
TWO = "The vault rota is kept by the zanzibar desk. Ring zanzibar twice, then wait."
CHINESE = "金库的值班表放在桑给巴尔小组。先打两次电话，然后等着。"
SOUND = "Read the wait chain before ending a session."
THEIRS = "Page the on-call engineer before you touch the vault rota."


def erase(caller, memory):
    caller.delete(f"/memories/{memory['id']}", expect=204)


@pytest.mark.parametrize(
    ("memory", "quoted", "left"),
    [
        (PRIVATE, "Note: The vault rota is kept by the zanzibar desk", "Note: [erased]"),
        (PRIVATE, "So the vault rota\nis kept, by the **Zanzibar** desk! Odd.", "So [erased]! Odd."),
        (PRIVATE, "> The vault rota is\n> kept by the zanzibar desk.\n\nWhy?", "> [erased]\n\nWhy?"),
        (
            TWO,
            "1. Ring zanzibar twice; then wait\n2. Log it.\n3. The vault rota is kept by the zanzibar desk",
            "1. [erased]\n2. Log it.\n3. [erased]",
        ),
        (
            CHINESE,
            "注意：金庫的值班表 放在桑給巴爾小組\n另外，先打两次电话,然后等着!",
            "注意：[erased]\n另外，[erased]!",
        ),
        (
            "Use port 5433. Skip the pooler.",
            "Use port 5433, and later: skip the pooler",
            "[erased], and later: [erased]",
        ),
        (f"{TWO}\n\n{SOUND}", f"See: {TWO}", "See: [erased]"),
        ("Use it when mysql > 8.0, never before.", "> Use it when mysql > 8.0\n> never before", "> [erased]"),
        ("$$##@@ 7 !!&&^^", "It is $$##@@ 7 !!&&^^ now", "It is [erased] now"),
    ],
)
def test_a_quote_is_found_whatever_its_punctuation_and_line_breaks(memory, quoted, left):
    assert Eraser([memory]).cut_from(quoted) == left


@pytest.mark.parametrize(
    ("memory", "other"),
    [
        (f"{PRIVATE} Check the logs.", "If the deploy hangs: check the logs."),
        (f"{PRIVATE}\n```\nkubectl get pods --all-namespaces\n```", "Start with kubectl get pods --all-namespaces"),
        ("ok then", "ok then, go ahead"),
        (
            f"{TWO}\n```\ngit pull --ff\nrm -rf .cache\nmake test-all\n```",
            "Run git pull --ff on main. Then run make test-all.",
        ),
        ("Use instant DDL when mysql < 8.0.", "Use instant DDL when mysql >= 8.0."),
        ("Set the lock timeout to 15 seconds.", "Set the lock timeout to 1.5 seconds."),
        ("Set the pool size to 10.", "Set the pool size to 100."),
        ("Upgrade the proxy to 8", "Upgrade the proxy to 8.4"),
        ("Lock the table first.", "Unlock the table first."),
        ("把连接池大小设为 10", "把连接池大小设为 100"),
    ],
)
def test_a_common_phrase_a_command_or_a_correction_is_no_quote(memory, other):
    assert not Eraser([memory]).quotes(other)


def test_a_draft_that_quotes_it_sentence_by_sentence_loses_those_sentences(author):
    memory = author.remember(TWO)
    draft = author.draft(
        title="Notes", body=f"- Ring zanzibar twice then wait\n- {SOUND}\n- the vault rota is kept by the zanzibar desk"
    )

    erase(author, memory)

    assert tables_holding("zanzibar") == []
    assert author.read(draft)["body"] == f"- {SOUND}"


def test_erasing_the_only_source_keeps_what_a_reviewer_added(cast, author, reviewer):
    memory = author.remember(PRIVATE)
    promotion = author.propose([memory])
    promotion = reviewer.edit(promotion, body=f"{promotion['body']}\n\n{THEIRS}", not_when=["env=prod"])
    author.edit(promotion, body=promotion["body"].replace("engineer", "DBA"))
    page = author.browser().get(cast.page(f"memories/{memory['id']}/erase")).text

    erase(author, memory)

    after = reviewer.read(promotion)
    assert (after["status"], after["not_when"]) == ("in_review", ["env=prod"])
    assert after["body"] == THEIRS.replace("engineer", "DBA")
    assert tables_holding("zanzibar") == []
    assert f"<s>{PRIVATE}</s>" in page
    assert "What other people wrote stays" in page
    assert "<s>Page" not in page


def test_a_reviewers_touch_up_of_it_goes_and_their_own_sentence_beside_it_stays(author, reviewer):
    memory = author.remember(PRIVATE)
    promotion = author.propose([memory])
    reviewer.edit(promotion, body=f"The vault rota is held by the zanzibar desk. {THEIRS}")

    erase(author, memory)

    assert reviewer.read(promotion)["body"] == f"[erased] {THEIRS}"
    assert tables_holding("zanzibar") == []


@pytest.mark.parametrize("others", [[], [SOUND]])
def test_a_reviewers_questions_that_share_words_with_it_stay(author, reviewer, others):
    memory = author.remember(PRIVATE)
    promotion = author.propose([memory, *map(author.remember, others)])
    reviewer.do("comments", promotion, comment="Which desk kept the vault rota last year?")
    reviewer.do("doubts", promotion, statement=1, comment="Is the vault rota still kept by that desk?")

    erase(author, memory)

    after = author.read(promotion)
    assert "Which desk kept the vault rota last year?" in [comment["text"] for comment in after["comments"]]
    assert "Is the vault rota still kept by that desk?" in str(after["doubts"])
    assert open_doubts(after) == []
    assert tables_holding("zanzibar") == []


def test_a_title_that_a_reviewer_only_touched_up_goes_too(author, reviewer):
    memory = author.remember(PRIVATE)
    reviewer.edit(author.propose([memory]), title="Vault rota is kept by the zanzibar desk")

    erase(author, memory)

    assert tables_holding("zanzibar") == []


def test_a_colleagues_own_sentence_stays_though_the_owner_has_edited_their_draft(author, reviewer):
    memory = reviewer.remember(f"{PRIVATE} {SOUND}")
    promotion = reviewer.edit(author.propose(title="Locks", body=SOUND), tags=["locks"])

    erase(reviewer, memory)

    assert reviewer.read(promotion) == promotion


@pytest.fixture
def short_pages(monkeypatch):
    monkeypatch.setattr(quote_search, "PAGE", 3)


@pytest.mark.guards("9.older-quotes")
def test_quotes_in_older_rows_go_by_a_job_that_then_forgets_the_words(cast, author, agent, submitted, short_pages):
    memory = author.remember(PRIVATE)
    older = author.remember(SOUND, quote=PRIVATE, evidence=[PRIVATE])
    author.do("comments", submitted, comment=PRIVATE)
    agent.say({"type": "tool_result", "name": "cat", "text": PRIVATE}, session="old")
    for number in range(7):
        author.remember(f"Note {number}")
        author.do("comments", submitted, comment=f"Comment {number}")
        agent.say({"type": "tool_result", "name": "cat", "text": f"Line {number}"}, session="old")

    erase(author, memory)

    author.get(f"/memories/{memory['id']}", expect=404)
    assert {"memory_memory", "memory_event", "reviews_comment"} <= set(tables_holding("zanzibar"))
    assert "memory_erasure" not in tables_holding("zanzibar")
    run_jobs(cast.workspace)
    assert tables_holding("zanzibar") == []
    assert author.get(f"/memories/{older['id']}")["quote"] == "[erased]"
    assert not Erasure.objects.exists()


def test_the_search_goes_on_if_its_job_is_lost(cast, author, short_pages):
    memory = author.remember(PRIVATE)
    author.remember(SOUND, quote=PRIVATE)
    author.post("/memories/batch", memories=[{"text": f"Note {number}"} for number in range(4)])
    erase(author, memory)
    Job.objects.all().delete()

    cast.tick()

    assert tables_holding("zanzibar") == []


def test_what_the_person_said_goes_at_once_even_from_an_old_memory(cast, author, agent, short_pages):
    agent.say("The zanzibar box is wiped on Friday.", session="then")
    old = agent.remember(SOUND, session="then")
    author.post("/memories/batch", memories=[{"text": f"Note {number}"} for number in range(4)])
    assert "memory_memory" in tables_holding("zanzibar")

    author.delete(f"/sessions/{author.all('/sessions')[0]['id']}")

    assert "zanzibar" not in str(author.get(f"/memories/{old['id']}"))


def test_erasing_reads_no_more_rows_when_its_owner_has_more(author, short_pages, no_embedder):
    def rows_read(marker):
        author.post("/memories/batch", memories=[{"text": f"{marker} note {n}", "quote": "so"} for n in range(40)])
        memory, counts = author.remember(f"{marker}: {PRIVATE}"), []

        def count(execute, sql, params, many, context):
            execute(sql, params, many, context)
            counts.append(max(context["cursor"].rowcount, 0))

        with connection.execute_wrapper(count):
            erase(author, memory)
        return sum(counts)

    assert rows_read("first") == rows_read("other")


def test_many_are_gone_when_the_request_is_answered_and_their_job_shows_progress(cast, author, monkeypatch):
    monkeypatch.setattr(erasing, "IN_A_TRANSACTION", 2)
    made = author.post("/memories/batch", memories=[{"text": f"zanzibar note {n}", "tags": ["x"]} for n in range(5)])
    promotion = author.propose([made["results"][0], author.remember(SOUND)])

    forgotten = author.post("/memories/forget", tag="x", preview=False)

    assert (forgotten["count"], tables_holding("zanzibar")) == (5, [])
    assert author.read(promotion)["body"] == f"- {SOUND}"
    assert author.get(f"/jobs/{forgotten['job']['id']}")["progress"] == 0.5
    run_jobs(cast.workspace)
    assert author.get(f"/jobs/{forgotten['job']['id']}")["status"] == "done"


def test_the_job_erases_the_rest_if_the_requests_process_dies(cast, author, monkeypatch, later):
    monkeypatch.setattr(erasing, "IN_A_TRANSACTION", 2)
    monkeypatch.setattr(erasing, "_erase_before_the_job", lambda job, actor: None)
    author.post("/memories/batch", memories=[{"text": f"zanzibar note {n}", "tags": ["x"]} for n in range(5)])
    author.post("/memories/forget", tag="x", preview=False)

    later(seconds=30)
    run_jobs(cast.workspace)

    assert tables_holding("zanzibar") == []


def test_a_long_run_of_blank_lines_is_erased_like_any_other_text(author, submitted):
    text = "zanzibar first" + "\n" * 50_000 + "zanzibar last"
    memory = author.remember(text)
    author.do("comments", submitted, comment="zanzibar first, zanzibar last")

    erase(author, memory)

    assert tables_holding("zanzibar") == []
