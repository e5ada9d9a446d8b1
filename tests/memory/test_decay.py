"""What a person wrote does not fade, and an owner hears of the rest before it goes."""

import pytest
from django.utils import timezone

from governance.actors import SystemActor
from governance.models import Dispatch
from memory.actions.archive import archive
from memory.models import Memory
from tests.gateways.callers import Mcp, Mem0
from tests.mailbox import mail_server
from tests.memory.test_sweeps import statuses
from tests.pages.test_console import text_of
from tests.transfer.imports.steps import imported

pytestmark = pytest.mark.usefixtures("no_embedder")


@pytest.fixture
def night(cast, admin, later):
    """So many days on, the scheduled sweep runs."""
    admin.patch("/schedules/snapshot", every="never")

    def night(days):
        later(days=days, minutes=1)
        cast.tick()

    return night


def texts(owner, status="active"):
    return sorted(each["text"] for each in owner.all(f"/memories?status={status}"))


def due(owner):
    return sorted((each["title"], each["cause"]) for each in owner.all("/memories/due"))


@pytest.mark.guards("9.by_hand")
def test_what_a_person_wrote_edited_kept_brought_back_or_imported_outlives_every_sweep(cast, author, agent, night):
    author.remember("typed at the command line")
    author.browser().post(cast.page("memories/new"), {"text": "typed in the browser", "kind": "note"})
    imported(author, {"notes.csv": "text\nimported from a file\n"}, to="memory")
    edited, kept, back, _left = (agent.remember(text) for text in ("draft", "kept", "brought back", "left alone"))
    author.patch(f"/memories/{edited['id']}", text="edited")
    author.patch(f"/memories/{kept['id']}", expires_at=None)
    for verb in ("archive", "unarchive"):
        author.post(f"/memories/{back['id']}/{verb}")
    theirs = [text for text in texts(author) if text != "left alone"]
    cast.admin.patch("/upkeep-policy", episodic_cap=1)

    for days in (400, 8, 400, 8):
        night(days)
        cast.sweep()

    assert (texts(author), texts(author, "archived")) == (theirs, [])
    assert len(theirs) == 6


def test_a_program_with_a_persons_key_is_no_person_until_they_write_the_same(cast, author, later):
    Mem0(author.key).add("A customer likes the kiln", user_id="u1")
    for text in ("The loom jams", "The forge smokes"):
        Mcp(author.key)("remember", text=text)
    author.say("Remember that the mill needs a warm-up.")
    author.remember("The forge smokes")
    Memory.objects.update(layer="episodic", confidence=0.5)
    later(days=200)

    assert cast.sweep()["archive_stale_memories"] == 3
    assert texts(author) == ["The forge smokes"]


def test_an_import_over_the_cap_costs_no_note_of_a_persons(cast, admin, author, later):
    admin.patch("/upkeep-policy", episodic_cap=2)
    author.remember("Close the ledger before the year ends", confidence=0.1)
    Mcp(author.key)("remember", text="The loom jams")
    later(days=30)
    imported(author, {"notes.csv": "text\nkiln note\nforge note\nmill note\n"}, to="memory")

    assert cast.sweep()["archive_over_cap"] == 1
    assert texts(author, "archived") == ["The loom jams"]


def test_a_persons_expiry_and_one_off_still_end_even_if_kept(author, later):
    dated = author.remember("The kiln lease runs out", expires_at=f"{timezone.now().year + 1}-06-01")
    one_off = author.remember("Skip the kiln check, just this once")
    author.post("/memories/keep", ids=[dated["id"], one_off["id"]])
    later(days=600)

    assert (statuses(author, dated, one_off), author.found("kiln")) == (["expired", "expired"], [])


def test_choosing_between_two_memories_keeps_the_chosen(cast, author, agent, later):
    _wrong, right = agent.remember("Enable the query cache"), agent.remember("Do not enable the query cache")
    cast.sweep()
    author.post(f"/pairs/{author.all('/pairs')[0]['id']}/keep", memory=right["id"])
    later(days=200)

    assert cast.sweep()["archive_stale_memories"] == 0


def test_a_persons_note_that_is_merged_into_a_programs_protects_that(cast, admin, author, later):
    Mcp(author.key)("remember", text="Drain the kiln first", applies_when=["env=prod"])
    author.remember("Drain the kiln first", applies_when=["env=live"])
    admin.patch("/workspace", aliases={"live": "prod"})
    assert cast.sweep()["merge_memories"] == 1

    for days in (400, 8):
        later(days=days)
        cast.sweep()

    assert texts(author) == texts(author, "merged") == ["Drain the kiln first"]


def test_a_note_that_an_earlier_release_archived_is_never_deleted_but_one_its_owner_archived_is(cast, author, night):
    swept, put_away = author.remember("year-end procedure"), author.remember("an old idea")
    archive(SystemActor(cast.workspace, "sweep"), [Memory.objects.get(pk=swept["id"])])
    author.post(f"/memories/{put_away['id']}/archive")

    night(400)
    assert due(author) == [("an old idea", "long_archived")]
    night(8)

    assert texts(author, "archived") == ["year-end procedure"]


def test_an_owner_is_told_a_week_ahead_and_what_is_kept_recalled_or_rewritten_stays(cast, admin, author, agent, night):
    admin.post("/webhooks", url="https://hooks.test/a")
    names = ("kiln", "loom", "forge", "anvil", "mill")
    kept, _recalled, edited, _relearned, _left = (agent.remember(f"{name} hiccup") for name in names)

    night(100)
    assert texts(author, "archived") == []
    assert due(author) == [(f"{name} hiccup", "stale") for name in sorted(names)]
    [notice] = author.all("/notices")
    assert (notice["kind"], notice["title"]) == ("archiving_soon", None)
    assert notice["link"].endswith(cast.page("memories/due"))
    assert (admin.notices(), due(admin), due(agent), Dispatch.objects.count()) == ([], [], [], 0)

    night(6)
    assert texts(author, "archived") == []
    assert author.post("/memories/keep", ids=[kept["id"]]) == {"kept": 1}
    agent.remember("anvil hiccup", session="later")
    agent.recall("loom")
    agent.patch(f"/memories/{edited['id']}", tags=["still-true"])
    assert due(author) == [("mill hiccup", "stale")]

    night(2)
    assert (texts(author, "archived"), due(author), author.notices()) == (["mill hiccup"], [], ["archiving_soon"])


def test_the_email_links_to_the_list_and_holds_no_memory(cast, author, agent, night, later, settings):
    author.patch("/notices/settings", emails="at_once")
    agent.remember("marker-plum-71 hiccup")
    with mail_server(settings) as mailbox:
        night(100)
        later(minutes=3)
        cast.tick()
        message = mailbox.take()

    assert cast.page("memories/due") in message.get_content()
    assert "plum" not in message.get_content() + message["Subject"]


def test_a_memory_that_was_saved_and_goes_stale_again_is_announced_afresh(author, agent, night, later):
    agent.remember("kiln hiccup")
    night(100)
    later(hours=1)
    agent.recall("kiln")

    night(200)

    assert (texts(author), due(author)) == (["kiln hiccup"], [("kiln hiccup", "stale")])


def test_memories_that_go_stale_day_by_day_make_one_notice_a_week(author, agent, night, later):
    for name in ("kiln", "loom"):
        agent.remember(f"{name} hiccup")
        later(days=3)
    night(86)
    author.post("/notices/read")

    night(4)
    assert (due(author), author.notices()) == ([("kiln hiccup", "stale")], [])
    night(4)
    assert (due(author), author.notices()) == ([("loom hiccup", "stale")], ["archiving_soon"])


def test_a_cap_takes_only_those_that_were_announced_and_the_list_follows_the_policy(admin, author, agent, night):
    admin.patch("/upkeep-policy", episodic_cap=2)
    for n in range(1, 5):
        agent.remember(f"note {n}", confidence=n / 5)
    night(1)
    assert due(author) == [("note 1", "over_cap"), ("note 2", "over_cap")]

    admin.patch("/upkeep-policy", episodic_cap=3)
    assert due(author) == [("note 1", "over_cap")]
    night(1)
    agent.remember("note 0", confidence=0)
    night(7)

    assert (texts(author, "archived"), due(author)) == (["note 1"], [("note 0", "over_cap")])


@pytest.mark.guards("9.told")
def test_an_admins_own_sweep_archives_at_once_and_says_so_but_deletes_only_after_notice(cast, author, agent, later):
    agent.remember("kiln hiccup")
    later(days=100)
    assert cast.sweep()["archive_stale_memories"] == 1
    [notice] = author.all("/notices")
    assert notice["kind"] == "memories_archived"
    assert "kiln hiccup" in text_of(author.browser().get(cast.page(f"inbox/{notice['id']}"), follow=True))

    later(days=400)
    only = {"rules": ["drop_archived_memories"]}
    preview = cast.job("/sweeps", preview=True, **only)
    assert "deleting_soon" not in author.notices()
    assert preview["result"]["rules"] == {"drop_archived_memories": 0, "warn_of_deletion": 1}
    assert cast.sweep(following=preview["id"], **only) == preview["result"]["rules"]
    assert "deleting_soon" in author.notices()

    later(days=6)
    assert cast.sweep(**only) == {"drop_archived_memories": 0, "warn_of_deletion": 0}
    later(days=2)
    assert (
        cast.sweep(preview=True, **only) == cast.sweep(**only) == {"drop_archived_memories": 1, "warn_of_deletion": 0}
    )


def test_the_page_lists_what_will_go_and_keeps_some_or_all(cast, author, agent, colleague, night):
    kiln, _loom, forge = (agent.remember(f"{name} hiccup") for name in ("kiln", "loom", "forge"))
    author.post(f"/memories/{forge['id']}/archive")
    night(360)
    browser, path = author.browser(), cast.page("memories/keep")
    assert "3 of your memories are due" in text_of(browser.get(cast.page("memories/tidying")))
    page = text_of(browser.get(cast.page("memories/due")))
    assert (page.count("archived on or after"), page.count("deleted on or after")) == (2, 1)

    colleague.browser().post(path, {"memory": kiln["id"]})
    assert len(due(author)) == 3
    assert "kiln hiccup" not in text_of(browser.post(path, {"memory": kiln["id"]}, follow=True))
    assert "Nothing is due to go" in text_of(browser.post(path, {"all": ""}, follow=True))

    for days in (400, 8):
        night(days)
    assert (texts(author), texts(author, "archived")) == (["kiln hiccup", "loom hiccup"], ["forge hiccup"])


def test_nothing_goes_while_its_owner_is_suspended_and_they_get_a_whole_week_afterwards(admin, author, agent, night):
    agent.remember("kiln hiccup")
    night(100)
    admin.patch(f"/members/{author.id}", is_active=False)
    night(30)
    admin.patch(f"/members/{author.id}", is_active=True)

    night(1)

    assert (texts(author), due(author)) == (["kiln hiccup"], [("kiln hiccup", "stale")])
