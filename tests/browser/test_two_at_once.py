"""Two people, or two tabs, or two clicks."""

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import serious_findings
from tests.browser.live import workspace_with

STEPS = "Stop the writes.\n\nSet the pool size to 20.\n\nStart them again."


@pytest.fixture(scope="module")
def admins(server):
    return workspace_with(server, first="admin", second="admin", demoted="admin", leaver="member")


def press(page, name, within="main"):
    with page.expect_navigation():
        page.locator(within).get_by_role("button", name=name, exact=True).click()


def go(page, person, path):
    page.goto(f"{person.server.url}/w/{person.slug}/{path}")
    return page


def id_of(person):
    return person.get("/me")["member"]["id"]


def test_a_stale_page_gives_no_access_back_and_undoes_no_setting(chromium, admins):
    first, second, demoted, leaver = admins
    leaving, stepping_down = id_of(leaver), id_of(demoted)
    team = first.post("/teams", name="DBA", members=[stepping_down])["id"]
    stale, other, theirs = (each.signed_in(chromium) for each in (first, second, leaver))

    def both_open(path):
        return go(stale, first, path), go(other, second, path)

    both_open(f"members/{leaving}")
    other.get_by_role("link", name="Remove…").click()
    other.locator("main button.danger").click()
    expect(other.get_by_role("status")).to_contain_text("has been removed")
    stale.get_by_label("Name").fill("Renamed")
    press(stale, "Save")
    expect(stale.locator("main")).to_contain_text("leaver has been removed")
    assert theirs.reload().status == 404

    both_open(f"members/{stepping_down}")
    other.get_by_role("radio", name="Member").check()
    press(other, "Save")
    stale.get_by_label("Name").fill("Renamed")
    press(stale, "Save")
    assert [demoted.get("/me")["member"][name] for name in ("name", "role")] == ["Renamed", "member"]

    both_open(f"teams/{team}")
    other.get_by_role("checkbox", name="Renamed").uncheck()
    press(other, "Save")
    stale.get_by_role("checkbox", name="second").check()
    press(stale, "Save")
    assert [each["name"] for each in first.get(f"/teams/{team}")["members"]] == ["second"]

    both_open("policy")
    other.get_by_label("Days that events are kept").fill("400")
    press(other, "Save", within="#retention")
    stale.get_by_label("Days that receipts are kept").fill("200")
    press(stale, "Save", within="#retention")
    assert [first.get("/workspace")[name] for name in ("event_days", "receipt_days")] == [400, 200]

    both_open("collections/general")
    other.get_by_role("button", name="independent").click()
    press(other, "Save")
    stale.get_by_label("Description").fill("Everything else.")
    press(stale, "Save")
    general = first.get("/collections/general")
    assert (general["description"], general["rule"]["preset"]) == ("Everything else.", "independent")


def test_two_people_edit_a_draft_and_saving_again_drops_nothing(chromium, people):
    owner, _colleague, reviewer, _admin = people
    draft = owner.propose(title="Pool size", body=STEPS)
    first, second = (each.signed_in(chromium, at=f"promotions/{draft['id']}/edit") for each in (reviewer, owner))

    first.get_by_label("Text").fill(STEPS.replace("20", "50") + "\n\nTell the on-call.")
    first.get_by_label("Not when").fill("env=prod")
    press(first, "Save")
    second.get_by_label("Text").fill(STEPS.replace("20", "80").replace("Stop", "Pause"))
    for _try in "12":
        press(second, "Save")
        expect(second.locator(".clash .verbatim")).to_have_text(
            ["Set the pool size to 80.", "Set the pool size to 50."]
        )
    assert serious_findings(second) == []
    second.get_by_label("Keep mine").check()
    press(second, "Save")

    merged = owner.read(draft)
    assert merged["body"] == "Pause the writes.\n\nSet the pool size to 80.\n\nStart them again.\n\nTell the on-call."
    assert merged["not_when"] == ["env=prod"]


def test_a_memory_is_edited_in_two_tabs_and_a_change_is_proposed_over_a_new_version(chromium, people):
    owner, colleague, reviewer, _admin = people
    memory = owner.remember("先做快照。再加列。")
    first = owner.signed_in(chromium, at=f"memories/{memory['id']}/edit")
    second = go(first.context.new_page(), owner, f"memories/{memory['id']}/edit")
    for page, text in [(first, "先做全量快照。再加列。"), (second, "先做快照。再加索引。")]:
        page.get_by_label("Lesson").fill(text)
        press(page, "Save")
    assert owner.get(f"/memories/{memory['id']}")["text"] == "先做全量快照。再加索引。"

    def publish(**fields):
        return reviewer.do("sign-off", owner.do("sign-off", owner.propose(title="Kilns", **fields)))["entry"]

    entry = publish(body="Light the kiln.\n\nLet it cool.")
    page = colleague.signed_in(chromium, at=f"knowledge/{entry}/change")
    publish(body="Light the kiln.\n\nLet it cool overnight.", entry=entry, base_version=1)
    page.get_by_label("Text").fill("Load the kiln.\n\nLet it cool.")
    press(page, "Save")
    expect(page.locator("#draft .text")).to_have_text(["Load the kiln.", "Let it cool overnight."])


def test_text_that_the_back_button_brings_back_is_still_merged_against_what_it_was_typed_over(chromium, people):
    owner, _colleague, reviewer, _admin = people
    draft = owner.propose(title="Going back", body=STEPS)
    page = owner.signed_in(chromium, at=f"promotions/{draft['id']}/edit")
    page.get_by_label("Text").fill(STEPS.replace("Stop", "Pause"))
    page.get_by_role("link", name="Cancel").click()
    expect(page.locator("#draft")).to_be_visible()
    reviewer.edit(draft, body=f"{STEPS}\n\nTell the on-call.")

    page.go_back()
    expect(page.get_by_label("Text")).to_have_value(STEPS.replace("Stop", "Pause"))
    press(page, "Save")

    assert owner.read(draft)["body"] == STEPS.replace("Stop", "Pause") + "\n\nTell the on-call."


def test_a_tick_stays_on_its_statement(chromium, people):
    owner, _colleague, reviewer, admin = people
    draft = owner.propose(title="Nodes", body="- Drain it.\n- Skip the snapshot.\n- Restart it.\n- Check the logs.")
    slow, quick = (each.signed_in(chromium, at=f"promotions/{draft['id']}") for each in (reviewer, admin))

    for page, number in [(slow, 2), (quick, 1)]:
        page.get_by_label(f"Strike statement {number}").check()
        page.get_by_label("Why strike them?").fill("Not this.")
    press(quick, "Strike the ticked")
    press(slow, "Strike the ticked")
    expect(slow.locator("#overtaken del")).to_contain_text("Drain it.")
    assert serious_findings(slow) == []
    press(slow, "Strike the ticked")

    assert owner.read(draft)["body"] == "- Restart it.\n- Check the logs."


def test_a_reason_outlives_a_colleagues_decision_and_can_be_copied(chromium, people):
    owner, _colleague, reviewer, admin = people
    draft = owner.propose(title="Glaze", body="Glaze dries overnight.")
    slow, quick = (each.signed_in(chromium, at=f"promotions/{draft['id']}") for each in (reviewer, admin))
    slow.context.grant_permissions(["clipboard-read", "clipboard-write"])

    slow.locator("#decision").fill("Not in winter.\n冬天不行。")
    quick.locator("#decision").fill("Which glaze?")
    press(quick, "Ask for changes")
    press(slow, "Reject")

    slow.get_by_role("button", name="Copy Comment").click()
    expect(slow.get_by_role("button", name="Copied")).to_be_visible()
    assert slow.evaluate("navigator.clipboard.readText()") == "Not in winter.\n冬天不行。"
    assert serious_findings(slow) == []


def test_a_signer_is_told_and_their_comment_stays(chromium, people):
    owner, _colleague, reviewer, admin = people
    draft = owner.propose(title="Shelves", body="The kiln has three shelves.")
    signer, other = (each.signed_in(chromium, at=f"promotions/{draft['id']}") for each in (reviewer, admin))
    signer.locator("#decision").fill("I counted them.")
    press(signer, "Sign off")

    other.get_by_role("link", name="Edit").click()
    other.get_by_label("Text").fill("The kiln has four shelves.")
    press(other, "Save")
    expect(other.locator("#discussion")).to_contain_text("I counted them.")
    other.locator("#decision").fill("Count again.")
    press(other, "Ask for changes")

    go(signer, reviewer, "inbox").get_by_role("link", name="A promotion that you signed has changed").click()
    expect(signer.locator("main .verbatim")).to_have_text(["I counted them.", "Count again."])


def double_click(page, name):
    """The first click reaches the server, and its answer is still on its way when the second comes."""
    held = []

    def hold(route):
        if route.request.method == "POST" and not held:
            held.append(route)
            route.fetch(max_redirects=0)
        else:
            route.continue_()

    page.route("**/w/**", hold)
    button = page.get_by_role("button", name=name)
    button.scroll_into_view_if_needed()
    box = button.bounding_box()
    with page.expect_request(lambda request: request.method == "POST"):
        page.mouse.click(box["x"] + 5, box["y"] + 5)
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.mouse.click(box["x"] + 5, box["y"] + 5)
    page.wait_for_load_state()


@pytest.mark.parametrize(
    ("path", "label", "typed", "button", "listed"),
    [
        ("invitations", "Email addresses", "new@guests.example", "Invite", "/invitations"),
        ("keys", "Agent's name", "reader", "Make its key", "/agents"),
        ("upkeep/webhooks", "Address", "https://hooks.invalid/", "Add it", "/webhooks"),
    ],
)
def test_a_double_click_and_a_reload_show_the_same_secret(chromium, admins, path, label, typed, button, listed):
    page, keys = admins[0].signed_in(chromium, at=path), len(admins[0].all("/keys"))
    page.get_by_label(label).fill(typed)

    double_click(page, button)
    secret = page.locator(".secret code, .notice code").inner_text()
    page.reload()

    expect(page.locator(".secret code, .notice code")).to_have_text(secret)
    assert [each.get("status", "open") for each in admins[0].all(listed)] == ["open"]
    assert len(admins[0].all("/keys")) == keys + (path == "keys")


def test_a_double_click_makes_one_workspace(chromium, admins):
    page = admins[1].signed_in(chromium, at="workspace/new")
    page.get_by_label("Workspace name").fill("Annex")

    double_click(page, "Make the workspace")

    page.wait_for_url("**/w/annex-*/home")
    expect(page.locator(".menu a[href$='/home']")).to_have_count(1)
