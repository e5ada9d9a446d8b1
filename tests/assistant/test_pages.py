"""Ask's pages, without a browser."""

import json

from tests.assistant.stage import QUESTION, TICKET_TOOL, ask, work
from tests.forms.tabs import Tab, saved
from tests.pages.test_console import HOSTILE, text_of


def test_a_double_click_asks_once_and_the_page_polls_until_there_is_an_answer(cast, author, runbook, model):
    browser = author.browser()
    model.answers("Read the **logs** [1].")

    form = Tab(author, cast.page("ask")).form("Ask", {"question": QUESTION})
    first, again = (form.send()["Location"] for _ in "12")
    progress = f"{first.partition('#')[0]}/progress?seen=working-0"

    assert first == again
    assert f'hx-get="{progress}"' in text_of(browser.get(first))
    assert browser.get(progress).status_code == 204
    work(cast.workspace)
    assert "<strong>logs</strong>" in text_of(browser.get(progress))
    assert "hx-get" not in text_of(browser.get(progress))


def test_a_refused_question_is_still_in_its_box(cast, admin, author, model):
    admin.patch("/ask-policy", daily_tokens=0)

    page = text_of(author.browser().post(cast.page("ask"), {"question": QUESTION}))

    assert "used up its tokens" in page
    assert QUESTION in page


def test_what_people_models_and_tools_wrote_stays_text(cast, author, reviewer, runbook, logs, desk, model):
    logs.text = HOSTILE
    model.calls("query_logs", service="orders")
    model.answers(f"{HOSTILE} [1](https://example.com/x)\n\n[1]: https://example.com/y")
    model.calls("open_ticket", title=f"{HOSTILE} safe\u202eexe")
    run = ask(author, f"{QUESTION} {HOSTILE}")
    ask(author, session=run["session"])
    author.post(f"/ask/{run['id']}/gap")

    pages = [text_of(author.browser().get(cast.page(page))) for page in ("ask", f"ask/{run['id']}", "ask/gaps")]

    for page in (each.partition("<main")[2] for each in pages):
        assert "&lt;script&gt;" in page
        assert [tag for tag in ("<script", "<img", 'href="javascript', ">1</a>") if tag in page] == []
    assert "safe\\u202eexe" in pages[1]


def test_a_retraction_shows_on_the_old_answer_and_its_reader_then_counts_as_told(cast, author, reviewer, runbook):
    run = ask(author)
    reviewer.post(f"/knowledge/{runbook}/retract", reason="The limit is 500.")

    def is_told():
        return [each["told"] for each in reviewer.all(f"/knowledge/{runbook}/exposure") if each["agent"]]

    assert is_told() == [False]
    assert "The limit is 500." in text_of(author.browser().get(cast.page(f"ask/{run['id']}")))
    assert is_told() == [True]


def test_a_gap_goes_from_the_asker_to_a_reviewer_and_the_conversation_is_erased(cast, author, reviewer):
    run, browser = ask(author), author.browser()
    assert f"ask/{run['id']}/gap" in text_of(browser.get(cast.page(f"ask/{run['id']}")))
    text_of(reviewer.browser().get(cast.page(f"ask/{run['id']}")), 404)

    browser.post(cast.page(f"ask/{run['id']}/gap"), {"question": "Why the timeouts?"})
    [gap] = reviewer.all("/gaps")
    reviewer.browser().post(cast.page(f"ask/gaps/{gap['id']}"), {"comment": "Written up."})

    assert "Written up." in text_of(browser.get(cast.page("ask/gaps")))
    browser.post(cast.page(f"ask/{run['id']}/erase"))
    assert "No conversations yet" in text_of(browser.get(cast.page("ask")))


def test_an_admin_adds_edits_and_deletes_a_tool_and_never_sees_its_secret_again(cast, admin, reviewer):
    browser = admin.browser()
    typed = TICKET_TOOL | {"url": "https://desk.example/", "method": "POST", "timeout": 15, "risk": "confirm"}
    typed |= {"role": "member", "schema": json.dumps(typed["schema"]), "secret": "marker-plum-71"}

    refused = text_of(browser.post(cast.page("tools/new"), typed | {"schema": "{oops"}))
    assert [words in refused for words in ("{oops", "Type the secret again", "marker-plum")] == [True, True, False]
    browser.post(cast.page("tools/new"), typed)
    page = cast.page(f"tools/{admin.all('/tools')[0]['id']}")
    assert "marker-plum" not in text_of(browser.get(page)) + text_of(browser.get(cast.page("tools")))
    for changes, has_secret in [({"risk": "automatic"}, True), ({"drop_secret": "on"}, False)]:
        assert saved(browser, page, typed | {"secret": ""} | changes).status_code == 302
        assert admin.all("/tools")[0]["has_secret"] == has_secret

    saved(browser, cast.page("policy"), {"section": "ask", "daily_tokens": 5000, "max_steps": 4})
    assert admin.get("/ask-policy")["daily_tokens"] == 5000
    assert [reviewer.browser().get(each).status_code for each in (page, cast.page("tools"))] == [403, 403]
    browser.post(f"{page}/delete")
    assert admin.all("/tools") == []


def test_home_shows_a_call_that_waits_for_the_person(cast, admin, author, agent, desk, model):
    admin.patch(desk.tool, for_agents=True)
    model.calls("open_ticket", title="Timeouts")
    run = ask(agent)

    assert f"ask/{run['id']}" in text_of(author.browser().get(cast.page("home")))
    assert "open_ticket" not in text_of(admin.browser().get(cast.page("home")))
