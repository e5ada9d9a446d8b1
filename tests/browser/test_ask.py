"""Ask on a real server and worker, with a scripted model and two tool servers: in Chromium, and at a terminal."""

import httpx2
import pytest
from playwright.sync_api import expect

from tests.assistant.stage import LOG_TOOL, QUESTION, RUNBOOK, TICKET, TICKET_TOOL, Script, tool_server
from tests.browser.chromium import serious_findings
from tests.browser.live import agent_of, workspace_with
from tests.client.shell import Shell
from tests.seconded.operator import operator_of
from tests.seconded.running import running

PATIENCE = 60_000


@pytest.fixture(scope="module")
def model():
    with Script() as script:
        yield script


@pytest.fixture(scope="module")
def server(template, model):
    environment = {
        "SECONDED_LLM_URL": model.url,
        "SECONDED_LLM_MODEL": "scripted",
        "SECONDED_PRIVATE_NETWORKS": "127.0.0.1/32",
        "SECONDED_EMBEDDER": "off",
    }
    with running(environment=environment, template=template) as server, httpx2.Client(trust_env=False) as server.http:
        with operator_of(server) as server.operator:
            server.people = workspace_with(server, asker="member", admin="admin")
            asker, admin = server.people
            server.agent = agent_of(asker)
            server.links = {each: server.operator("member", "link", each.slug, each.email) for each in server.people}
        admin.do("sign-off", asker.do("sign-off", asker.propose(title="Order service timeouts", body=RUNBOOK)))
        yield server


@pytest.fixture
def desk(server):
    with tool_server('{"ticket": "OPS-17"}') as desk:
        tool = server.people[1].post("/tools", **TICKET_TOOL, url=desk.url, for_agents=True)
        yield desk
        server.people[1].delete(f"/tools/{tool['id']}")


def opened(server, chromium, person, at):
    page = chromium.new_context().new_page()
    page.goto(server.links[person])
    page.wait_for_url("**/home")
    page.goto(f"{server.url}/w/{person.slug}/{at}")
    return page


def test_an_incident_opens_exactly_one_ticket_once_confirmed_even_across_a_restart(server, chromium, model, desk):
    asker, admin = server.people
    model.calls("query_logs", service="orders")
    model.calls("open_ticket", **TICKET)
    model.answers("212 timeouts an hour is an incident [1], so I opened OPS-17.", calls=["call-2", "call-3"])

    with tool_server("212 timeouts in the last hour") as logs:
        admin.post("/tools", **LOG_TOOL, url=logs.url)
        page = opened(server, chromium, asker, "ask")
        page.get_by_label("Question").fill(QUESTION)
        page.get_by_role("button", name="Ask").click()

        expect(page.locator(".confirmation pre")).to_contain_text(TICKET["title"], timeout=PATIENCE)
    expect(page.locator(".trace")).to_contain_text("212 timeouts in the last hour")
    assert RUNBOOK in model.shown()["evidence"][0]
    assert ([each.path for each in logs.got], desk.got) == (["/tool?service=orders"], [])

    server.stop()
    server.start()
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    page.get_by_role("button", name="Confirm the call").click()
    other_tab.get_by_role("button", name="Confirm the call").click()

    for tab in (page, other_tab):
        expect(tab.locator(".answer")).to_contain_text("I opened OPS-17", timeout=PATIENCE)
    expect(page.get_by_role("link", name="Order service timeouts")).to_be_visible()
    assert [each.json for each in desk.got] == [TICKET]
    assert serious_findings(page) == []


def test_the_command_asks_before_a_call_and_never_without_a_person(server, chromium, model, desk):
    asker, admin = server.people
    person, agent = (Shell({"SECONDED_URL": server.url, "SECONDED_KEY": each.key}) for each in (asker, server.agent))
    model.calls("open_ticket", **TICKET)
    model.answers("It is an incident [1].")

    paused = agent.json("ask", QUESTION, types="y\n", exits=5)
    assert (paused["status"], paused["call"]["arguments"], desk.got) == ("waiting", TICKET, [])
    assert "A person must confirm" in person.error("ask", "--resume", paused["id"], exits=5)
    said = person("ask", "--resume", paused["id"][:8], "--trace", types="y\n").stdout

    expected = ['"priority": "high"', "It is an incident [1].", "[1] Order service timeouts", "open_ticket: succeeded"]
    assert ([words for words in expected if words not in said], len(desk.got)) == ([], 1)

    model.drafts("No idea.")
    assert "not enough evidence" in person("ask", "Who feeds the cat?", types="y\n").stdout
    page = opened(server, chromium, admin, "ask/gaps")
    expect(page.get_by_text("Who feeds the cat?")).to_be_visible()
