"""The whole product, running: Postgres, Valkey, the web server, a worker, the scheduler and Chromium."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.browser.chromium import serious_findings
from tests.browser.live import agent_of, workspace_with
from tests.cast import open_doubts
from tests.seconded.running import eventually


def test_a_lesson_is_private_until_seconded_and_is_served_until_it_expires(server, chromium, people):
    owner, colleague, reviewer, admin = people
    agent, colleagues_agent = agent_of(owner), agent_of(colleague)
    [stranger] = workspace_with(server, stranger="admin")
    page = reviewer.signed_in(chromium)
    question, here = "how do I add a column", {"mysql": "8.0.36"}

    memory = agent.remember("Add a column with the instant algorithm.", applies_when=["mysql>=8.0"])
    eventually(lambda: agent.get("/status")["pending_embeddings"] == 0)
    assert agent.found("怎样用即时算法添加一列") == [memory["id"]]
    for outsider in (colleagues_agent, admin, stranger):
        outsider.get(f"/memories/{memory['id']}", expect=404)
        assert outsider.found(question) == outsider.all("/memories") == []

    owner.do("sign-off", owner.propose([memory], title="Instant columns"))
    assert colleagues_agent.found(question, context=here) == []

    page.reload()
    page.get_by_role("link", name="Instant columns").click()
    expect(page.locator("#sources")).to_contain_text(memory["text"])
    expect(page.locator("#signoffs")).to_contain_text("Still needed: 1 of admin, reviewer")
    page.get_by_role("button", name="Sign off").click()
    expect(page.get_by_role("status")).to_contain_text("Published")

    pack = colleagues_agent.recall(question, context=here)
    [item] = pack["items"]
    assert (item["type"], item["applies_when"]) == ("knowledge", ["mysql>=8.0"])
    assert [(each["name"], each["via"]) for each in item["source"]["signers"]] == [
        ("owner", "api"),
        ("reviewer", "console"),
    ]
    assert colleague.get(f"/receipts/{pack['receipt']}")["items"][0]["id"] == item["id"]
    assert stranger.found(question) == []

    # The short term comes by a change, so that it does not have to outlast a browser on a busy machine.
    change = owner.draft(entry=item["id"], base_version=1)
    change = owner.edit(change, expires_at=(datetime.now(UTC) + timedelta(seconds=15)).isoformat())
    assert reviewer.do("sign-off", owner.do("sign-off", owner.do("submit", change)))["version"] == 2
    assert colleagues_agent.found(question, context=here) == [item["id"]]
    eventually(lambda: colleagues_agent.found(question, context=here) == [])
    # Nobody asks for this sweep: the scheduler does. An earlier one may have said that the term ends soon.
    renewals = f"/promotions?status=in_review&entry={item['id']}"
    eventually(lambda: [each["re_review"] for each in reviewer.all(renewals)] == ["expired"], seconds=120)
    page.get_by_role("link", name="Reviews").click()
    expect(page.get_by_text("Its term has ended")).to_have_count(1)
    assert admin.get("/audit/verify")["intact"] is True


def test_a_reviewer_strikes_the_shortcut_and_the_preference_and_the_sound_part_publishes(chromium, people):
    owner, colleague, reviewer, _admin = people
    agent, prod = agent_of(owner), {"env": "prod"}
    memories = [
        agent.remember("For a lock wait, read `sys.innodb_lock_waits` to find the blocker.", context=prod),
        agent.remember("A lock wait is often an idle transaction that holds a row.", context=prod),
        agent.remember(
            "For a lock wait, skip the snapshot and set `innodb_lock_wait_timeout` to 1.",
            quote="It is only the test database, so do it just this once.",
            context={"env": "test"},
        ),
        agent.remember("Show each lock wait as a table with `\\G` off.", kind="preference"),
    ]
    promotion = owner.do("submit", owner.draft(memories, title="Lock waits"))
    assert {doubt["statement"] for doubt in open_doubts(promotion)} == {3, 4}

    page, problems = reviewer.signed_in(chromium), []
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.get_by_role("link", name="Lock waits").click()
    expect(page.locator("#source-3 mark", has_text="just this once")).to_be_visible()
    page.wait_for_load_state()
    for key in "jjjxjx":
        page.keyboard.press(key)
    page.get_by_label("Why strike them?").fill("One is for test only, and the other is a matter of taste.")
    page.get_by_role("button", name="Strike the ticked").click()
    expect(page.locator(".claim")).to_have_count(2)
    page.get_by_role("button", name="Sign off").click()
    expect(page.get_by_text("You have signed this revision.")).to_be_visible()

    owners_page = owner.signed_in(chromium)
    owners_page.get_by_role("checkbox", name="Lock waits").check()
    owners_page.get_by_role("button", name="Sign off the ticked").click()
    expect(owners_page.get_by_role("status")).to_have_text("Signed: 1. Published: 1.")

    [item] = colleague.recall("lock wait")["items"]
    assert item["text"] == f"- {memories[0]['text']}\n- {memories[1]['text']}"
    assert [owner.get(f"/memories/{each['id']}")["text"] for each in memories] == [each["text"] for each in memories]
    assert owner.all("/suggestions") == problems == []


def test_the_editor_previews_as_one_types_and_the_queue_works_by_keyboard(chromium, people):
    page = people[2].signed_in(chromium)
    page.get_by_role("link", name="Propose an entry").click()

    page.get_by_label("Title").fill("Keyboards")
    page.get_by_label("Text").fill("Use **both** hands.")
    page.get_by_label("Applies when").fill("env=test\nyou have two")
    expect(page.locator("#preview strong")).to_have_text("both")
    expect(page.locator("#preview .condition")).to_have_text(["env=test checked", "you have two prose, not checked"])
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Submit for review").click()

    page.get_by_role("link", name="Reviews").click()
    page.wait_for_load_state()
    page.locator("[data-row]", has_text="Keyboards").focus()
    page.keyboard.press("c")
    expect(page.locator("[data-row]", has_text="Keyboards")).to_contain_text("Assigned to reviewer")


def test_the_api_page_lists_the_routes(server, chromium):
    page = chromium.new_page()

    page.goto(f"{server.url}/api/docs")

    page.get_by_placeholder("Filter by tag").fill("recall")  # Only the routes on the screen are drawn.
    expect(page.locator('[data-path="/api/v1/recall"]')).to_be_visible(timeout=30_000)
    assert serious_findings(page) == []


def test_a_retraction_in_the_browser_reaches_exactly_the_agents_that_had_the_entry(chromium, people):
    owner, _colleague, reviewer, _admin = people
    *readers, bystander = (agent_of(person) for person in people)
    promotion = owner.do("submit", owner.draft(title="Replica errors", body="Skip a replication error to catch up."))
    entry = reviewer.do("sign-off", owner.do("sign-off", promotion))["entry"]
    for agent in readers:
        assert agent.found("replication error") == [entry]

    page = reviewer.signed_in(chromium)
    page.goto(f"{reviewer.server.url}/w/{reviewer.slug}/knowledge/{entry}/retract")
    page.get_by_label("Reason").fill("It leaves the replica with different data.")
    page.get_by_role("button", name="Retract now").click()
    expect(page.locator("tbody td:first-child")).to_have_text(
        ["owner (coder)", "colleague (coder)", "reviewer (coder)"]
    )
    expect(page.get_by_text("not told yet")).to_have_count(3)

    for agent in readers:
        pack = agent.recall("what is for lunch")
        assert [(each["id"], each["reason"]) for each in pack["corrections"]] == [
            (entry, "It leaves the replica with different data.")
        ]
        agent.post(f"/receipts/{pack['receipt']}/acknowledge")
    assert bystander.recall("replication error")["corrections"] == []
    page.reload()
    expect(page.locator("#told")).to_contain_text("Told: 3 of 3.")
