"""Two people, or two tabs, and one thing to change."""

import pytest

from governance.forms import pickers
from governance.models import Role
from tests.assistant.stage import TICKET_TOOL
from tests.cast import at_once, join
from tests.forms.tabs import Tab

pytestmark = pytest.mark.usefixtures("no_embedder", "lists_only")

CLASH = "changed while you were editing it, so nothing has been saved"
STEPS = "Stop the writes.\n\nSet the pool size to 20.\n\nStart them again."


@pytest.fixture
def second_admin(cast):
    return join(cast.workspace, "second", Role.ADMIN)


@pytest.fixture
def waiting(author):
    return author.propose(title="Pool", body=STEPS, applies_when=["mysql>=8.0"], tags=["db"])


def editor(cast, person, promotion):
    return Tab(person, cast.page(f"promotions/{promotion['id']}/edit"))


def test_renaming_someone_who_has_been_removed_does_not_take_them_back(cast, admin, author):
    tab = Tab(admin, cast.page(f"members/{author.id}"))
    admin.post(f"/members/{author.id}/remove")

    tab.press("Save", {"name": "Renamed with care"})

    assert (tab.status, tab.words("#typed pre")) == (409, ["Renamed with care"])
    assert "Take them back" not in tab.text
    assert admin.get(f"/members/{author.id}")["removed_at"]


def test_renaming_an_admin_who_has_been_demoted_leaves_them_demoted(cast, admin, second_admin):
    tab = Tab(admin, cast.page(f"members/{second_admin.id}"))
    admin.patch(f"/members/{second_admin.id}", role="member")

    tab.press("Save", {"name": "Renamed"})

    member = admin.get(f"/members/{second_admin.id}")
    assert (member["name"], member["role"]) == ("Renamed", "member")


@pytest.mark.parametrize("shown", [None, "forged", "another form's"])
def test_a_form_that_does_not_say_what_it_showed_is_asked_about_every_difference(cast, admin, second_admin, shown):
    tab = Tab(admin, cast.page(f"members/{second_admin.id}"))
    shown = tab.beside(cast.page("workspace")).value("shown") if shown == "another form's" else shown
    admin.patch(f"/members/{second_admin.id}", role="member")

    tab.press("Save", {"name": "Renamed", "shown": shown})
    assert tab.words(".field-role .clash .verbatim") == ["Admin", "Member"]
    assert admin.get(f"/members/{second_admin.id}")["name"] == "second"

    tab.press("Save", {"name-keep": "mine", "role-keep": "theirs"})
    member = admin.get(f"/members/{second_admin.id}")
    assert (member["name"], member["role"]) == ("Renamed", "member")


@pytest.mark.parametrize("are_typed", [False, True])
def test_a_teams_members_merge_one_by_one(cast, admin, author, reviewer, colleague, monkeypatch, are_typed):
    monkeypatch.setattr(pickers, "MOST_LISTED", 2 if are_typed else 100)
    team = admin.post("/teams", name="DBA", members=[author.id, reviewer.id])
    tab = Tab(admin, cast.page(f"teams/{team['id']}"))
    admin.post(f"/members/{author.id}/remove")
    admin.patch(f"/teams/{team['id']}", name="Databases", members=[admin.id])

    chosen = [author, reviewer, colleague]
    typed = "\n".join(each.member.user.email for each in chosen) if are_typed else [each.id for each in chosen]
    tab.press("Save", {"members": typed})

    team = admin.get(f"/teams/{team['id']}")
    assert (team["name"], sorted(each["name"] for each in team["members"])) == ("Databases", ["admin", "colleague"])


def test_a_clash_shows_both_and_is_asked_until_it_is_answered(cast, admin):
    tab = Tab(admin, cast.page("policy"))
    admin.patch("/workspace", event_days=400, receipt_days=200)

    for typed in ({"event_days": 7, "grace_days": 9}, {}, {}):
        tab.press("Save", typed, within="#retention")
        assert CLASH in tab.text
        assert tab.words(".clash .verbatim") == ["7", "400"]
        assert admin.get("/workspace")["grace_days"] != 9

    tab.press("Save", {"event_days-keep": "mine"}, within="#retention")
    assert [admin.get("/workspace")[name] for name in ("event_days", "receipt_days", "grace_days")] == [7, 200, 9]


def test_an_answer_is_to_what_was_asked_and_not_to_a_later_change(cast, admin):
    tab = Tab(admin, cast.page("workspace"))
    admin.patch("/workspace", name="Second")
    tab.press("Save", {"name": "Mine"})
    admin.patch("/workspace", name="Third")

    tab.press("Save", {"name-keep": "mine"})

    assert tab.words(".clash .verbatim") == ["Mine", "Third"]


def test_aliases_merge_by_their_word_and_ticks_one_by_one(cast, admin):
    admin.patch("/workspace", aliases={"live": "prod", "qa": "test"})
    admin.patch("/review-policy", blocking_kinds=["secret"])
    aliases, review = Tab(admin, cast.page("policy")), Tab(admin, cast.page("policy"))
    admin.patch("/workspace", aliases={"live": "production", "uat": "staging"})
    admin.patch("/review-policy", blocking_kinds=["secret", "duplicate"], browser_only=True)

    aliases.press("Save", {"aliases": "live=prod\nqa=test\n线上＝prod"}, within="#aliases")
    review.press("Save", {"blocking_kinds": ["unsupported"]}, within="#review")

    assert admin.get("/workspace")["aliases"] == {"live": "production", "uat": "staging", "线上": "prod"}
    policy = admin.get("/review-policy")
    assert (policy["blocking_kinds"], policy["browser_only"]) == (["duplicate", "unsupported"], True)


def test_a_collections_rule_and_template_merge_by_their_parts(cast, admin):
    why, how = {"heading": "Why", "cues": ["because"]}, {"heading": "How"}
    admin.patch("/collections/general", template=[why, how])
    tab = Tab(admin, cast.page("collections/general"))
    admin.patch("/collections/general", rule="independent", template=[why | {"cues": ["because", "由于"]}])

    tab.press("Save", {"places": 2, "sections-0-heading": "Cause", "sections-2-heading": "Rollback"})

    general = admin.get("/collections/general")
    assert (general["rule"]["contributors_count"], general["rule"]["places"]) == (False, 2)
    assert [(each["heading"], each["cues"]) for each in general["template"]] == [
        ("Cause", ["because", "由于"]),
        ("Rollback", []),
    ]


def test_a_section_that_one_removed_and_the_other_changed_is_asked_about(cast, admin):
    admin.patch("/collections/general", template=[{"heading": "Why"}, {"heading": "How"}])
    tab = Tab(admin, cast.page("collections/general"))
    admin.patch("/collections/general", template=[{"heading": "Why", "required": True}, {"heading": "How"}])

    tab.press("Save", {"sections-0-heading": ""}).press("Save")
    assert tab.words(".clash > div > p") == ["(nothing)", "Why · Required"]
    assert tab.words("#typed") == []

    tab.press("Save", {"sections-keep": "mine"})
    assert [each["heading"] for each in admin.get("/collections/general")["template"]] == ["How"]


def test_a_stale_page_does_not_give_a_grant_back(cast, admin, author):
    admin.post("/collections/general/grants", member=author.id, right="review")
    untouched, changed = (Tab(admin, cast.page("collections/general/grants")) for _ in "12")
    admin.post("/collections/general/grants", member=author.id, right=None)

    assert "author has no grant here now" in untouched.press("Change").text
    assert changed.press("Change", {"right": "manage"}).press("Grant").words(".clash > div > p") == [
        "manage",
        "(nothing)",
    ]
    assert admin.all("/collections/general/grants") == []


def test_a_new_grant_does_not_replace_one_that_its_page_never_showed(cast, admin, author):
    tab = Tab(admin, cast.page("collections/general/grants"))
    admin.post("/collections/general/grants", member=author.id, right="view")

    tab.press("Grant", {"grantee": author.id, "right": "manage"})
    assert tab.words(".clash .verbatim") == ["manage", "view"]

    tab.press("Grant", {"right-keep": "mine"})
    assert [each["right"] for each in admin.all("/collections/general/grants")] == ["manage"]


def test_restricting_from_a_stale_page_does_not_let_oneself_back_in(cast, admin):
    tab = Tab(admin, cast.page("collections/general/restriction"))
    admin.patch("/collections/general", restricted=True)

    tab.press("Restrict it")

    assert admin.all("/collections/general/grants") == []


def test_what_was_given_back_and_taken_again_is_not_given_back_by_a_page_from_before(cast, admin, author, colleague):
    def take_away():
        admin.patch(f"/members/{author.id}", is_active=False)
        admin.post(f"/members/{colleague.id}/remove")
        admin.patch("/collections/general", restricted=True)

    take_away()
    pages = {
        "Reinstate": f"members/{author.id}",
        "Take them back": f"members/{colleague.id}",
        "Lift the restriction": "collections/general/restriction",
    }
    stale = {button: Tab(admin, cast.page(page)) for button, page in pages.items()}
    for button, tab in stale.items():
        tab.beside().press(button)
    take_away()

    assert all("since you opened" in tab.press(button).text for button, tab in stale.items())
    assert [admin.get(f"/members/{each.id}")["is_active"] for each in (author, colleague)] == [False, False]
    assert admin.get("/collections/general")["restricted"]


def test_working_alone_does_not_loosen_the_rule_once_there_is_company(cast, admin):
    assert admin.browser().post(cast.page("home/work-alone")).status_code == 302
    assert admin.get("/collections/general")["rule"]["preset"] == "seconded"


def test_a_due_date_does_not_undo_a_colleagues_assignment(cast, admin, author, reviewer, waiting):
    author.post(f"/promotions/{waiting['id']}/assign", assignee=admin.id)
    tab = Tab(author, cast.page(f"promotions/{waiting['id']}"))
    admin.post(f"/promotions/{waiting['id']}/assign", assignee=reviewer.id)

    tab.press("Assign", {"due_at": "2999-01-31"})

    assigned = author.read(waiting)
    assert (assigned["assignee"]["name"], assigned["due_at"][:7]) == ("reviewer", "2999-01")


def test_an_entry_that_was_handed_over_meanwhile_is_not_taken_from_its_new_owner(cast, admin, reviewer, colleague):
    entry = cast.publish("Use the proxy.")
    tab = Tab(admin, cast.page(f"knowledge/{entry}/hand-over"))
    admin.post(f"/knowledge/{entry}/hand-over", owner=reviewer.id)

    tab.press("Hand over", {"owner": colleague.id})

    assert tab.words(".clash .verbatim") == ["colleague", "reviewer"]


def test_a_tools_new_secret_is_not_sent_to_an_address_that_its_page_never_showed(cast, admin):
    tool = admin.post("/tools", **TICKET_TOOL, url="https://desk.example/", secret="marker-plum-71", for_agents=True)
    tab = Tab(admin, cast.page(f"tools/{tool['id']}"))
    admin.patch(f"/tools/{tool['id']}", url="https://other.example/", secret="marker-pear-72", for_agents=False)

    tab.press("Save", {"secret": "marker-fig-73"})
    assert "Its address or its secret was changed meanwhile" in tab.text
    assert (tab.value("url"), "marker-" in tab.response.text) == ("https://other.example/", False)

    tab.press("Save", {"secret": "marker-fig-73"})
    assert (tab.path, admin.get(f"/tools/{tool['id']}")["for_agents"]) == (cast.page("tools"), False)


def test_a_version_that_was_published_meanwhile_is_not_retracted_unseen(cast, reviewer):
    entry = cast.publish("Pool size 20.")
    tab = Tab(reviewer, cast.page(f"knowledge/{entry}/retract"))
    cast.publish("Pool size 50.", entry=entry, base_version=1)

    tab.press("Retract now", {"reason": "20 is too few."})

    assert "Version 2 has been published since" in tab.text
    assert (tab.value("reason"), reviewer.get(f"/knowledge/{entry}")["status"]) == ("20 is too few.", "active")


def test_two_edits_of_a_draft_are_both_kept(cast, author, reviewer, waiting):
    tab = editor(cast, author, waiting)
    reviewer.edit(waiting, body=f"{STEPS}\n\nTell the on-call.", not_when=["env=prod"], tags=["db", "pool"])

    tab.press("Save", {"body": STEPS.replace("Stop", "Pause"), "applies_when": "mysql>=8.0\nos=linux", "tags": ""})

    merged = author.read(waiting)
    assert merged["body"] == STEPS.replace("Stop", "Pause") + "\n\nTell the on-call."
    assert [merged[name] for name in ("applies_when", "not_when", "tags", "revision")] == [
        ["mysql>=8.0", "os=linux"],
        ["env=prod"],
        ["pool"],
        3,
    ]
    assert "Both sets of changes are in it now" in tab.text


@pytest.mark.parametrize(
    ("answer", "size"),
    [
        (lambda text: {"body-keep": "mine"}, "Set the pool size to 80."),
        (lambda text: {"body-keep": "theirs"}, "Set the pool size to 50."),
        (lambda text: {"body": text.replace("80", "65")}, "Set the pool size to 65."),
    ],
)
def test_a_clash_in_a_draft_is_settled_for_that_passage_alone(cast, author, reviewer, waiting, answer, size):
    tab = editor(cast, author, waiting)
    reviewer.edit(waiting, body=STEPS.replace("20", "50") + "\n\nTell the on-call.")

    tab.press("Save", {"body": STEPS.replace("20", "80")}).press("Save")
    tab.press("Save", {"body": tab.value("body").replace("Stop", "Pause")})
    assert tab.words(".clash .verbatim") == ["Set the pool size to 80.", "Set the pool size to 50."]
    assert (author.read(waiting)["revision"], tab.words("#typed")) == (2, [])

    tab.press("Save", answer(tab.value("body")))
    assert author.read(waiting)["body"] == f"Pause the writes.\n\n{size}\n\nStart them again.\n\nTell the on-call."


def test_a_statement_that_was_erased_does_not_come_back_from_an_open_editor(cast, author):
    memories = [author.remember(text) for text in ("The quince kiln is on port 7412.", "Glaze dries overnight.")]
    draft = author.draft(memories)
    tab = editor(cast, author, draft)
    author.delete(f"/memories/{memories[0]['id']}")

    tab.press("Save", {"body": tab.value("body") + "\n\nSweep the floor."})

    assert "quince" not in author.read(draft)["body"]
    assert "Sweep the floor." in author.read(draft)["body"]


def test_a_memory_is_merged_from_two_tabs_in_chinese(cast, author):
    memory = author.remember("先做快照，再加列。完成后通知值班。", context={"env": "test"})
    first = Tab(author, cast.page(f"memories/{memory['id']}/edit"))
    second = first.beside()

    first.press("Save", {"text": "先做全量快照，再加列。完成后通知值班。", "not_when": "env=prod"})
    second.press("Save", {"text": "先做快照，再加列。完成后通知 DBA。", "context": "env=test, mysql=8.0"})

    merged = author.get(f"/memories/{memory['id']}")
    assert (merged["text"], merged["not_when"]) == ("先做全量快照，再加列。完成后通知 DBA。", ["env=prod"])
    assert merged["context"] == {"env": "test", "mysql": "8.0"}


def test_a_change_is_proposed_on_top_of_the_version_that_came_meanwhile(cast, colleague):
    entry = cast.publish(STEPS, title="Pool")
    tab = Tab(colleague, cast.page(f"knowledge/{entry}/change"))
    cast.publish(STEPS.replace("20", "50"), title="Pool", not_when=["env=prod"], entry=entry, base_version=1)

    tab.press("Save", {"body": STEPS.replace("Stop", "Pause")})

    change = colleague.read(colleague.all("/promotions")[0])
    assert (change["base_version"], change["not_when"]) == (2, ["env=prod"])
    assert change["body"] == STEPS.replace("Stop", "Pause").replace("20", "50")


def test_a_rollback_starts_from_the_old_text_and_is_saved_as_a_change(cast, author):
    entry = cast.publish("Pool size 20.", title="Pool")
    cast.publish("Pool size 50.", title="Pool", entry=entry, base_version=1)

    tab = Tab(author, cast.page(f"knowledge/{entry}/change?rollback_to=1")).press("Save")

    assert author.get(tab.path.partition(cast.workspace.slug)[2])["body"] == "Pool size 20."


def test_rebasing_a_draft_merges_in_what_its_entry_has_gained(cast, author):
    entry = cast.publish(STEPS, title="Pool")
    change = author.propose(entry=entry, base_version=1, body=STEPS.replace("20", "80"))
    cast.publish(STEPS.replace("20", "50") + "\n\nTell the on-call.", title="Pool", entry=entry, base_version=1)
    tab = editor(cast, author, change)
    assert "<del>20</del><ins>50</ins>" in tab.response.text

    tab.press("Save").press("Save")
    assert tab.words(".clash .verbatim") == ["Set the pool size to 80.", "Set the pool size to 50."]
    tab.press("Save", {"body-keep": "mine"})

    rebased = author.read(change)
    assert (rebased["base_version"], rebased["body"]) == (2, STEPS.replace("20", "80") + "\n\nTell the on-call.")


def test_saves_that_arrive_together_are_all_kept(committed):
    team = committed.admin.post("/teams", name="DBA")
    admins = [join(committed.workspace, f"admin{number}", Role.ADMIN) for number in range(4)]
    page = committed.page(f"teams/{team['id']}")

    at_once(*(Tab(each, page).form("Save", {"members": each.id}).send for each in admins))

    assert {each["id"] for each in committed.admin.get(f"/teams/{team['id']}")["members"]} == {a.id for a in admins}
