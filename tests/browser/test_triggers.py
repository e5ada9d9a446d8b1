"""An entry with a trigger, from its draft to a colleague's command."""

from playwright.sync_api import expect

from tests.browser.chromium import serious_findings
from tests.browser.live import agent_of
from tests.client.hooks.laptop import Laptop

TITLE = "FLUSHALL logs every customer out"
TRIGGER = "command:redis-cli flushall"


def test_two_people_sign_an_entry_that_asks_before_flushall(server, chromium, people, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    owner, colleague, reviewer, _admin = people

    page = owner.signed_in(chromium)
    page.get_by_role("link", name="Propose an entry").click()
    page.get_by_label("Title").fill(TITLE)
    page.get_by_label("Text").fill("The cache also holds the login sessions. Remove only the keys that are stale.")
    page.get_by_label("Triggers").fill("command:redis-cli")
    page.get_by_label("Ask first").check()
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".doubt")).to_contain_text("matches everyday commands")
    page.get_by_role("link", name="Edit", exact=True).click()
    page.get_by_label("Triggers").fill(TRIGGER)
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Submit for review").click()
    page.get_by_role("button", name="Sign off").click()
    expect(page.get_by_text("You have signed this revision.")).to_be_visible()

    page = reviewer.signed_in(chromium)
    page.get_by_role("link", name=TITLE).click()
    expect(page.locator("#draft .triggers")).to_contain_text(TRIGGER)
    page.wait_for_load_state()
    box, answer = page.get_by_label("A command, a path or an error"), page.locator("#tried")
    box.fill("sudo redis-cli -h cache-1 FLUSHALL")
    box.press("Enter")
    expect(answer).to_contain_text(f"matches {TRIGGER} The agent asks its person before it runs this.")
    assert serious_findings(page) == []
    box.fill("redis-cli info")
    page.get_by_role("button", name="Try it").click()
    expect(answer).to_have_text("redis-cli info No trigger matches.")
    page.get_by_role("button", name="Sign off").click()
    expect(page.get_by_role("status")).to_contain_text("Published")

    [entry] = colleague.all("/knowledge")
    assert (entry["title"], entry["triggers"], entry["ask_first"]) == (TITLE, [TRIGGER], True)
    assert [signer["name"] for signer in entry["signers"]] == ["owner", "reviewer"]

    laptop = Laptop(tmp_path, server.url, agent_of(colleague).key)
    laptop.prompt("Good morning")
    assert laptop.before("redis-cli info") is None
    assert laptop.before("sudo redis-cli -h cache-1 FLUSHALL")["permissionDecision"] == "ask"

    reviewer.post(f"/knowledge/{entry['id']}/retract", reason="Sessions have moved to Postgres.")

    assert f"CORRECTION: entry {entry['id']}" in laptop.prompt("Carry on")
    assert laptop.before("sudo redis-cli -h cache-1 FLUSHALL") is None
