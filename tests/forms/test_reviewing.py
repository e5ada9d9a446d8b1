"""The review page, when a colleague gets there first."""

from importlib import import_module

import pytest
from django.db import connection

from governance.tenancy import person_scope
from reviews.models import Comment
from tests.cast import tables_holding
from tests.forms.tabs import Tab

pytestmark = pytest.mark.usefixtures("no_embedder", "lists_only")

STEPS = "- Drain the node.\n- Skip the snapshot.\n- Restart it.\n- Check the logs."


@pytest.fixture
def waiting(author):
    return author.propose(title="Restarts", body=STEPS)


def review_page(cast, person, promotion):
    return Tab(person, cast.page(f"promotions/{promotion['id']}"))


def anchor(tab, number):
    return tab.page.select("[name=statements]")[number - 1]["value"]


def test_two_peoples_changes_to_the_triggers_are_merged(cast, author, reviewer):
    waiting = author.propose(title="Restarts", body=STEPS, triggers=["command:kubectl drain", "path:nodes/**"])
    tab = Tab(reviewer, cast.page(f"promotions/{waiting['id']}/edit"))
    author.edit(waiting, triggers=["path:nodes/**"], ask_first=True)

    tab.press("Save", {"triggers": "command:kubectl drain\npath:nodes/**\nerror:NodeNotReady"})

    saved = reviewer.read(waiting)
    assert (saved["triggers"], saved["ask_first"]) == (["path:nodes/**", "error:NodeNotReady"], True)


def test_a_tick_follows_its_statement(cast, admin, reviewer, waiting):
    tab = review_page(cast, reviewer, waiting)
    admin.do("strike", waiting, statements=[1], comment="Not needed.")

    tab.press("Strike the ticked", {"statements": anchor(tab, 2), "comment": "Never skip it."})
    assert tab.words(".claim:has([checked]) .text") == ["Skip the snapshot."]
    tab.press("Strike the ticked")

    assert reviewer.read(waiting)["body"] == "- Restart it.\n- Check the logs."


@pytest.mark.parametrize("body", [STEPS, "- Drain the node.\n- Wait.\n- Restart it.\n- Wait."])
def test_a_tick_whose_statement_has_gone_moves_to_no_other_not_even_a_twin(cast, admin, author, reviewer, body):
    waiting = author.propose(title="Restarts", body=body)
    tab = review_page(cast, reviewer, waiting)
    admin.do("strike", waiting, statements=[2], comment="No.")

    tab.press("Strike the ticked", {"statements": anchor(tab, 2), "comment": "No."})
    assert "has been reworded or struck meanwhile" in tab.text
    tab.press("Strike the ticked")

    assert reviewer.read(waiting)["revision"] == 2


def test_a_doubt_stays_about_its_statement_and_as_blocking_as_it_was(cast, admin, reviewer, waiting):
    tab, other = (review_page(cast, reviewer, waiting) for _ in "12")
    admin.do("strike", waiting, statements=[1], comment="Not needed.")

    tab.press("Raise as a doubt", {"comment": "Why?", "statement": anchor(tab, 2), "blocking": None})
    tab.press("Raise as a doubt")
    other.press("Raise as a doubt", {"comment": "Which?", "statement": anchor(other, 1)}).press("Raise as a doubt")

    [doubt] = [each for each in reviewer.read(waiting)["doubts"] if each["kind"] == "reviewer"]
    assert (doubt["statement"], doubt["blocking"]) == (1, False)
    assert other.words("[name=statement] [selected]") == ["about a statement that has gone"]


def test_a_refused_sign_off_shows_what_changed_even_if_another_tab_has_seen_it(cast, author, reviewer, waiting):
    tab = review_page(cast, reviewer, waiting)
    author.edit(waiting, body=STEPS.replace("Check", "Delete"))
    tab.beside()

    tab.press("Sign off", {"comment": "Tried it."})

    assert (tab.words("#overtaken del"), tab.words("#overtaken ins")) == (["Check"], ["Delete"])
    assert "The buttons below now act on revision 2" in tab.text
    assert (tab.value("comment"), reviewer.read(waiting)["signoffs"]) == ("Tried it.", [])


def publish(cast, promotion):
    cast.admin.do("sign-off", cast.author.do("sign-off", promotion))


@pytest.mark.parametrize("button", ["Reject", "Ask for changes", "Sign off"])
@pytest.mark.parametrize(
    "meanwhile",
    [
        publish,
        lambda cast, promotion: cast.admin.do("request-changes", promotion, comment="Shorter."),
        lambda cast, promotion: cast.admin.do("reject", promotion, comment="No."),
        lambda cast, promotion: cast.author.do("withdraw", promotion),
    ],
)
def test_a_reason_outlives_a_colleagues_decision(cast, reviewer, waiting, meanwhile, button):
    tab = review_page(cast, reviewer, waiting)
    meanwhile(cast, waiting)

    tab.press(button, {"comment": "My <careful> reason,\n写了很久。"})

    assert tab.status in (400, 404)
    assert (tab.words("#typed b"), tab.words("#typed pre")) == (["Comment"], ["My <careful> reason, 写了很久。"])


def test_an_answer_outlives_a_colleagues_resolving_the_doubt(cast, admin, reviewer, waiting):
    doubt = reviewer.do("doubts", waiting, comment="Which logs?")["doubts"][0]
    tab = review_page(cast, reviewer, waiting)
    admin.do(f"doubts/{doubt['id']}/resolve", waiting, comment="The kubelet's.")

    tab.press("Resolve", {"comment": "journalctl"})

    assert "already resolved" in tab.text
    assert tab.words("#typed pre") == ["journalctl"]


def test_an_edit_outlives_the_drafts_being_published(cast, reviewer, waiting):
    tab = Tab(reviewer, cast.page(f"promotions/{waiting['id']}/edit"))
    publish(cast, waiting)

    tab.press("Save", {"body": "Hours of work.", "not_when": "env=prod"})

    assert (tab.status, tab.words("#typed pre")) == (409, ["Restarts", "Hours of work.", "env=prod"])


CLEARINGS = {
    "edit": lambda person, promotion: person.edit(promotion, title="Restarting"),
    "strike": lambda person, promotion: person.do("strike", promotion, statements=[2], comment="No."),
    "request": lambda person, promotion: person.do("request-changes", promotion, comment="Say which logs."),
}


@pytest.mark.parametrize("clearing", CLEARINGS)
def test_a_signers_comment_stays_and_they_are_told(cast, admin, author, reviewer, waiting, clearing):
    reviewer.do("sign-off", waiting, comment="Only tried on staging.")

    CLEARINGS[clearing](admin, waiting)

    [kept] = [each for each in author.read(waiting)["comments"] if each["kind"] == "signed"]
    assert (kept["member"]["name"], kept["revision"], kept["text"]) == ("reviewer", 1, "Only tried on staging.")
    assert "Only tried on staging." in review_page(cast, author, waiting).words("#discussion")[0]
    [notice] = reviewer.all("/notices?kind=signoff_cleared")
    followed = Tab(reviewer, cast.page(f"inbox/{notice['id']}"))
    assert (followed.status, "Only tried on staging." in followed.text) == (200, True)
    assert admin.all("/notices?kind=signoff_cleared") == []


def test_a_signer_is_not_told_of_their_own_edit_and_signing_again_settles_the_notice(admin, reviewer, waiting):
    edited = reviewer.edit(reviewer.do("sign-off", waiting), title="Restarting")
    assert reviewer.all("/notices?kind=signoff_cleared") == []

    edited = admin.edit(reviewer.do("sign-off", edited), title="Restart")
    assert "signoff_cleared" in reviewer.notices()
    reviewer.do("sign-off", edited)
    assert "signoff_cleared" not in reviewer.notices()


def test_disabling_an_entry_keeps_the_comments_of_those_who_had_signed_a_change(cast, admin, author, reviewer):
    entry = cast.publish("Pool size 20.")
    change = reviewer.do("sign-off", author.propose(entry=entry, base_version=1, body="Pool size 50."), comment="Yes.")

    admin.post(f"/knowledge/{entry}/disable")

    assert [each["text"] for each in author.read(change)["comments"] if each["kind"] == "signed"] == ["Yes."]
    assert "signoff_cleared" in reviewer.notices()


def test_the_signers_page_shows_nothing_of_the_private_draft(cast, admin, author, reviewer, colleague, waiting):
    reviewer.do("sign-off", waiting, comment="Tried it.")
    admin.do("request-changes", waiting, comment="Say which logs.")
    author.do("comments", author.edit(waiting, title="Private quince", body="Private quince."), comment="Quince.")
    page = cast.page(f"promotions/{waiting['id']}/cleared")

    text = Tab(reviewer, page).text
    assert [words in text for words in ("Restarts", "Say which logs.", "uince")] == [True, True, False]
    assert Tab(colleague, page).status == Tab(admin, page).status == 404

    admin.patch("/collections/general", restricted=True)
    text = Tab(reviewer, page).text
    assert [words in text for words in ("Tried it.", "Restarts", "Say which logs.")] == [True, False, False]


def test_erasure_reaches_a_comment_that_was_kept(admin, reviewer, waiting):
    memory = reviewer.remember("The quince kiln listens on port 7412.")
    admin.edit(reviewer.do("sign-off", waiting, comment=f"As I noted: {memory['text']}"), title="Restarting")
    assert "reviews_comment" in tables_holding("quince")

    reviewer.delete(f"/memories/{memory['id']}")

    assert tables_holding("quince") == []


def test_an_upgrade_brings_back_the_comments_of_sign_offs_that_edits_had_cleared(cast, admin, reviewer, waiting):
    edited = admin.edit(reviewer.do("sign-off", waiting, comment="Cleared."), title="Restarting")
    reviewer.do("sign-off", edited, comment="Standing.")
    Comment.objects.filter(kind="signed").delete()

    with person_scope(admin.member.user_id), connection.cursor() as cursor:
        cursor.execute(import_module("reviews.migrations.0004_signers_comments").KEEP_COMMENTS)

    assert [each["text"] for each in admin.read(waiting)["comments"] if each["kind"] == "signed"] == ["Cleared."]
