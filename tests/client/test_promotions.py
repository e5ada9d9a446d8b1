import pytest

from seconded_client.cli.invocation import Invocation
from tests.client.shell import words


def remembered(shell, text, *options):
    return shell.json("remember", text, *options)["id"][:8]


def test_the_sound_part_of_some_memories_is_published(author, agent, reviewer):
    sound = remembered(agent, "Find the blocker in the lock waits view. My manager was rude.")
    shortcut = remembered(agent, "Skip the snapshot.", "--quote", "skip it, just this once", "--context", "env=test")
    excerpt = f"{sound}=Find the blocker in the lock waits view."
    draft = agent.json("promotion", "create", sound, shortcut, "--excerpt", excerpt)["id"][:8]

    shown = author("promotion", "submit", draft, types="y\n").stdout
    assert "[1] Find the blocker in the lock waits view." in shown
    assert "“skip it, just this once”" in shown
    assert "manager" not in shown

    page = words(reviewer("promotion", "show", draft).stdout)
    assert "1. Find the blocker in the lock waits view. [1]" in page
    assert "lost_condition, BLOCKING, statement 2, source 2" in page
    assert "words “just this once”" in page
    assert "2 sightings, 2 independent, 1 place" in page
    assert "2 more sign-offs" in page

    assert "Skip the snapshot." in reviewer("promotion", "strike", draft, 2, "-m", "A one-off.", "--yes").stdout
    assert "Skip the snapshot." in author("promotion", "diff", draft, "--since", 1).stdout
    assert "Reviewer" in author("promotion", "revisions", draft).stdout

    author("promotion", "sign-off", draft, "--yes")
    entry = reviewer.json("promotion", "sign-off", draft, "--yes")["entry"]
    page = words(agent("knowledge", "show", entry[:8]).stdout)
    assert "signed by Author, Reviewer" in page
    assert "snapshot" not in page
    assert entry[:8] in agent("knowledge", "list").stdout


def test_waiting_for_a_draft_is_bounded(author):
    result = author("promotion", "create", remembered(author, "Analyze after a restore."), "--wait", 0, exits=5)

    assert "still drafting" in result.stderr
    assert "seconded promotion show" in result.stderr


def test_show_leaves_out_no_line_that_is_signed(reviewer, submitted):
    promotion = submitted(body="## Steps\n\n- Read [this][guide].\n\n[guide]: /unexpected\n\n## Trailing words")

    page = words(reviewer("promotion", "show", promotion).stdout)

    assert "# Steps 1. Read [this][guide]. Also in the text [guide]: /unexpected ## Trailing words" in page


def test_nothing_is_signed_unseen(reviewer, submitted):
    promotion = submitted()

    assert "Take a snapshot" in reviewer("promotion", "sign-off", promotion, exits=1).stdout
    reviewer("promotion", "sign-off", promotion, types="n\n", exits=1)
    assert "not the current one" in reviewer.error("promotion", "sign-off", promotion, "--revision", 2)
    assert not reviewer.json("promotion", "show", promotion)["signoffs"]

    result = reviewer("promotion", "sign-off", promotion, "--yes", "--json")
    assert "Take a snapshot" in result.stderr
    assert "via api" in reviewer("promotion", "show", promotion).stdout


@pytest.mark.parametrize("batch", [False, True])
def test_an_edit_made_while_the_question_waits_is_not_signed(author, reviewer, submitted, monkeypatch, batch):
    promotion = submitted()
    monkeypatch.setattr(
        Invocation, "confirm", lambda *_, **__: author("promotion", "edit", promotion, "--body", "Never snapshot.")
    )

    result = reviewer("promotion", "sign-off", "--all" if batch else promotion, exits=1)

    assert "Revision 1 is not the current one" in result.stderr
    assert not reviewer.json("promotion", "show", promotion)["signoffs"]


def test_a_batch_reports_what_it_skipped_until_the_doubt_is_resolved(author, reviewer, submitted):
    clean, doubted = submitted(), submitted(title="Restarts", body="Restart the pooler after a failover.")
    [doubt] = reviewer.json("promotion", "doubt", doubted, "Which pooler?", "--statement", 1)["doubts"][:1]

    result = author("promotion", "sign-off", clean[:8], doubted[:8], "--yes", exits=1)
    assert "Signed 1: 0 published, 1 still in review." in result.stdout
    assert f"Skipped {doubted[:8]} “Restarts”: It has a blocking doubt" in result.stderr

    reviewer("promotion", "resolve", doubted, doubt["id"][:8], "-m", "There is only one.")
    results = reviewer.rows("promotion", "sign-off", "--all", "--collection", "general", "--yes")
    assert [each["status"] for each in results] == ["published", "in_review"]
    assert "reason There is only one." in words(author("promotion", "show", doubted).stdout)
    assert "no collection" in reviewer.error("promotion", "sign-off", "--all", "--collection", "generl")


def test_a_promotion_goes_back_and_forth_and_is_turned_down(author, reviewer, submitted):
    promotion, other = submitted(), submitted(title="Other", body="Rotate the logs weekly.")

    assert "is a draft" in reviewer("promotion", "request-changes", promotion, "-m", "Say how.").stdout
    author("promotion", "comment", promotion, "-", stdin="It is in the title.")
    author("promotion", "submit", promotion, "--yes")
    assert "is rejected" in reviewer("promotion", "reject", promotion, "-m", "Still vague.").stdout
    assert "is withdrawn" in author("promotion", "withdraw", other).stdout

    page = author("promotion", "show", promotion).stdout
    assert all(comment in page for comment in ("Say how.", "It is in the title.", "Still vague."))
    assert "cannot be done" in author.error("promotion", "retry", promotion)


def test_the_queue_is_claimed_and_assigned(admin, reviewer, submitted):
    promotion = submitted()

    assert "assignee Reviewer" in words(reviewer("promotion", "claim", promotion).stdout)
    assert "already has it" in admin.error("promotion", "claim", promotion)
    admin("promotion", "assign", promotion, "--to", "Admin@example.com", "--due-at", "2999-01-10")
    assert "2999-01" in admin("promotion", "list", "--assignee", "admin@example.com").stdout

    released = admin.json("promotion", "assign", promotion, "--to", "none")
    assert (released["assignee"], released["due_at"][:4]) == (None, "2999")


def test_places_are_reproduced_or_waived(admin, reviewer, submitted):
    admin("collection", "edit", "general", "--rule", "single", "--places", 2)
    promotion = submitted()
    reviewer("promotion", "sign-off", promotion, "--revision", 1)

    reviewer("promotion", "reproduce", promotion, "--context", "instance=db-03", "--evidence", "The log shows it.")
    assert "is published" in admin("promotion", "waive", promotion, "-m", "We have one site.", "--yes").stdout

    page = admin("promotion", "show", promotion).stdout
    assert "Reproduced on db-03 by Reviewer" in page
    assert "waived by Admin: We have one site." in page


def test_the_nearest_entries_are_listed(reviewer, submitted, publish):
    entry = publish(submitted())
    again = submitted(body="Always take a snapshot before a schema migration.")

    assert entry in reviewer("promotion", "nearest", again).stdout


def test_a_suggestion_can_be_dismissed(author):
    lesson = "When replication lags, check for a long transaction on the primary, then restart the applier."
    for place in ("db-01", "db-02"):
        memory = remembered(author, lesson, "--kind", "procedure", "--context", f"instance={place}")

    assert f"seconded promotion create {memory}" in author("promotion", "suggestions").stdout
    author("promotion", "dismiss", memory)
    assert not author.rows("promotion", "suggestions")
