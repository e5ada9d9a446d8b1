"""What changes around a draft while it waits."""

import pytest

from tests.cast import open_doubts, tables_holding
from tests.reviews.test_widening import batch

ENABLE, DISABLE = "Enable the query cache on billing.", "Disable the query cache on billing."


def conflicts(reader, promotion):
    return [doubt["rival"] or doubt["entry"] for doubt in open_doubts(reader.read(promotion), "conflict")]


def test_two_waiting_drafts_that_disagree_each_get_a_doubt(author, colleague, reviewer):
    first, second = author.propose(body=ENABLE), colleague.propose(body=DISABLE)

    assert (conflicts(reviewer, first), conflicts(reviewer, second)) == ([second["id"]], [first["id"]])
    assert batch(reviewer, first) == batch(reviewer, second) == "blocking_doubt"


def test_the_model_finds_a_disagreement_in_other_words(author, colleague, reviewer):
    first = author.propose(body="Database backups are kept for thirty days before they are deleted.")
    second = colleague.propose(body="Database backups are never deleted.")
    assert (conflicts(reviewer, first), second["model_check"]) == ([], "pending")

    reviewer.checked(second)

    assert (conflicts(reviewer, first), conflicts(reviewer, second)) == ([second["id"]], [first["id"]])


@pytest.mark.parametrize("other", ["Disable the query cache on reporting.", "The query cache on billing holds 2 GB."])
def test_a_draft_about_something_else_is_no_rival(author, colleague, reviewer, other):
    author.propose(body=ENABLE)

    assert open_doubts(reviewer.checked(colleague.propose(body=other)), "conflict") == []


def test_a_proposer_is_not_shown_the_other_draft_and_a_private_draft_is_not_compared(author, colleague):
    author.propose(body=ENABLE)
    draft = colleague.draft(body=DISABLE)
    assert draft["doubts"] == []

    [doubt] = colleague.do("submit", draft)["doubts"]

    assert (doubt["kind"], doubt["rival"], "Enable" in doubt["message"]) == ("conflict", None, False)


def test_a_draft_in_a_restricted_collection_is_not_revealed_to_another(admin, author):
    admin.post("/collections", slug="vault")
    admin.propose(body=ENABLE, collection="vault")
    admin.patch("/collections/vault", restricted=True)

    assert author.propose(body=DISABLE)["doubts"] == []


def test_two_copies_are_pointed_out(author, colleague, reviewer):
    first = author.propose(body=ENABLE)

    [doubt] = reviewer.read(colleague.propose(body=ENABLE))["doubts"]

    assert (doubt["kind"], doubt["rival"]) == ("duplicate", first["id"])


def test_when_one_is_published_the_other_is_in_conflict_with_its_entry(author, colleague, reviewer):
    first, second = author.propose(body=ENABLE), colleague.propose(body=DISABLE)
    reviewer.do("sign-off", colleague.do("sign-off", second))
    [doubt] = open_doubts(reviewer.do("sign-off", author.do("sign-off", first)))

    published = reviewer.do(f"doubts/{doubt['id']}/resolve", first, comment="This one is right.")

    assert (published["status"], conflicts(reviewer, second)) == ("published", [published["entry"]])


@pytest.mark.parametrize("way", ["withdraw", "edit"])
def test_when_one_gives_way_the_other_is_free_to_publish(author, colleague, reviewer, way):
    first, second = author.propose(body=ENABLE), colleague.propose(body=DISABLE)
    reviewer.do("sign-off", author.do("sign-off", first))

    colleague.do("withdraw", second) if way == "withdraw" else colleague.edit(second, body="Rotate logs daily.")

    assert (reviewer.read(first)["status"], reviewer.read(first)["doubts"]) == ("published", [])


def test_a_draft_leaves_the_index_when_it_leaves_review(author, reviewer):
    promotion = author.propose(body=ENABLE)
    assert "search_passage" in tables_holding("billing")

    reviewer.do("request-changes", promotion, comment="Say why.")

    assert [table for table in tables_holding("billing") if table.startswith("search_")] == []


def test_a_section_that_is_required_while_a_draft_waits_raises_a_doubt(admin, author, reviewer, submitted):
    author.do("sign-off", submitted)

    admin.patch("/collections/general", template=[{"heading": "Rollback", "required": True}])

    assert [doubt["kind"] for doubt in open_doubts(reviewer.read(submitted))] == ["missing_section"]
    assert reviewer.do("sign-off", submitted)["status"] == "in_review"
