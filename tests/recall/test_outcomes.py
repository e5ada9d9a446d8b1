import pytest

from tests.cast import tables_holding


@pytest.fixture
def entry(cast):
    return cast.publish("Keep the pool size at 20.")


@pytest.fixture
def report(entry):
    def report(caller, result, place="db-01", **fields):
        receipt = caller.recall("pool size", context={"instance": place})["receipt"]
        return caller.post("/outcomes", receipt=receipt, item=entry, result=result, expect=201, **fields)

    return report


def record(caller, entry):
    return {name: count for name, count in caller.get(f"/knowledge/{entry}")["outcomes"].items() if count}


def test_a_member_and_their_agents_count_once_for_each_place(entry, report, author, agent, colleague):
    for caller in (agent, agent, author):
        report(caller, "failed")
    assert record(author, entry) == {"failed": 1}

    report(agent, "failed", place="db-02")
    report(colleague, "outdated")
    report(colleague, "helped")

    assert record(author, entry) == {"failed": 2, "helped": 1}


@pytest.mark.guards("7.helped")
def test_an_agents_helped_is_no_proof_until_a_person_confirms_it(entry, report, author, agent):
    outcome = report(agent, "helped")
    assert record(author, entry) == {"unconfirmed": 1}
    assert author.draft(entry=entry, base_version=1)["evidence"]["places"] == 0
    agent.post(f"/outcomes/{outcome['id']}/confirm", expect=403)

    author.post(f"/outcomes/{outcome['id']}/confirm")

    assert record(author, entry) == {"helped": 1}
    assert author.draft(entry=entry, base_version=1)["evidence"]["places"] == 1


def test_a_report_must_be_about_something_on_the_callers_own_receipt(entry, agent, colleagues_agent):
    served, empty = agent.recall("pool size")["receipt"], agent.recall("lunch")["receipt"]

    colleagues_agent.post("/outcomes", receipt=served, item=entry, result="failed", expect=404)
    agent.post("/outcomes", receipt=empty, item=entry, result="failed", expect=404)
    agent.post("/outcomes", receipt=served, item=entry, expect=400)


def test_enough_failures_open_one_re_review_and_take_nothing_out_of_service(entry, report, agent, colleague, reviewer):
    report(agent, "failed")
    report(agent, "outdated", place="db-02")
    assert reviewer.all("/promotions?status=in_review") == []

    for place in ("db-01", "db-02"):
        report(colleague, "failed", place=place)

    [again] = reviewer.all("/promotions?status=in_review")
    assert (again["re_review"], reviewer.read(again)["outcomes"]["failed"]) == ("failures", 3)
    assert agent.found("pool size") == [entry]


def test_reviewers_dismiss_and_reopen_and_saying_it_again_does_not_undo_them(entry, report, agent, author, reviewer):
    path = f"/outcomes/{report(agent, 'failed')['id']}"
    author.post(f"{path}/dismiss", expect=403)

    reviewer.post(f"{path}/dismiss", comment="That was the network.")
    assert (report(agent, "failed")["status"], record(author, entry)) == ("dismissed", {})

    reviewer.post(f"{path}/reopen")
    assert record(author, entry) == {"failed": 1}


def test_accepting_a_correction_opens_a_promotion_that_still_needs_its_rule(entry, report, agent, reviewer, colleague):
    outcome = report(agent, None, correction="Keep the pool size at 50.")
    assert colleague.all("/outcomes") == []

    draft = reviewer.post(f"/outcomes/{outcome['id']}/accept", expect=201)

    assert (draft["status"], draft["entry"], draft["body"]) == ("draft", entry, "Keep the pool size at 50.")
    assert [each["promotion"] for each in reviewer.all("/outcomes?status=accepted")] == [draft["id"]]
    assert agent.recall("pool size")["items"][0]["text"] == "Keep the pool size at 20."
    reviewer.post(f"/outcomes/{outcome['id']}/accept", expect=409)


def test_a_report_on_a_memory_is_private_and_is_erased_with_it(agent, admin):
    memory = agent.remember("The proxy listens on 7412.")
    receipt = agent.recall("proxy")["receipt"]
    agent.post("/outcomes", receipt=receipt, item=memory["id"], result="failed", comment="zanzibar moved it")
    assert admin.all("/outcomes") == []

    agent.delete(f"/memories/{memory['id']}")

    assert tables_holding("zanzibar") == []


def test_a_person_reports_from_the_entrys_page_and_a_reviewer_accepts_in_the_pool(cast, entry, colleague, reviewer):
    browser = colleague.browser()
    receipt = browser.get(cast.page(f"knowledge/{entry}")).context["detail"].reading.receipt

    browser.post(cast.page(f"receipts/{receipt.pk}/report/{entry}"), {"result": "outdated", "comment": "It is 50 now."})

    [outcome] = reviewer.all("/outcomes")
    assert "It is 50 now." in reviewer.browser().get(cast.page("outcomes")).content.decode()
    assert "/promotions/" in reviewer.browser().post(cast.page(f"outcomes/{outcome['id']}/accept"))["Location"]


def test_a_report_takes_only_the_place_from_its_receipt_and_a_correction_keeps_its_result(entry, agent, reviewer):
    about = {
        "receipt": agent.recall("pool size", context={"env": "prod", "customer": "zanzibar"})["receipt"],
        "item": entry,
    }
    agent.post("/outcomes", **about, result="failed")

    agent.post("/outcomes", **about, correction="Keep it at 50.")

    assert [(each["result"], each["context"]) for each in reviewer.all("/outcomes")] == [("failed", {"env": "prod"})]
