"""Renewing, disabling, handing over, rolling back, finding, and promoting the same thing again."""

import pytest

from tests.cast import run_jobs
from tests.forms.tabs import saved


@pytest.fixture
def entry(cast):
    return cast.publish("Keep the pool size at 20.")


def in_review(caller):
    return caller.all("/promotions?status=in_review")


def test_owners_are_asked_before_the_term_ends_most_used_first_and_one_click_each_renews(cast, author, reviewer, later):
    rare, busy = cast.publish("Backups go to tape."), cast.publish("Keep the pool size at 20.")
    for _ in range(3):
        cast.agent.recall("pool size")
    later(days=160)
    assert cast.sweep()["open_renewals"] == 0
    later(days=10)
    assert [cast.sweep()["open_renewals"] for _ in range(2)] == [2, 0]

    page = author.browser().get(cast.page("promotions?tab=renewals"))
    listed = list(page.context["page"])
    assert [(str(each.entry_id), each.assignee) for each in listed] == [(busy, author.member), (rare, author.member)]
    assert page.content.decode().count("Still true") == 2
    for signer in (author, reviewer):
        signer.browser().post(cast.page(f"promotions/{listed[0].pk}/sign-off"), {"revision": 1, "back": "renewals"})

    later(days=20)
    assert (cast.agent.found("pool size"), cast.agent.found("backups tape")) == ([busy], [])
    cast.sweep()
    assert [(each["entry"], each["re_review"]) for each in in_review(reviewer)] == [(rare, "expired")]


def test_a_short_term_is_not_renewed_without_end(cast, admin):
    admin.patch("/collections/general", term_days=7)
    cast.publish("Keep the pool size at 20.")

    assert cast.sweep()["open_renewals"] == 0


def test_a_re_review_follows_a_new_owner_and_goes_to_a_manager_when_the_owner_leaves(
    cast, entry, admin, colleague, later
):
    later(days=170)
    cast.sweep()
    colleague.post(f"/knowledge/{entry}/hand-over", owner=colleague.id, expect=403)

    assert cast.author.post(f"/knowledge/{entry}/hand-over", owner=colleague.id)["owner"]["id"] == colleague.id
    assert in_review(admin)[0]["assignee"]["id"] == colleague.id

    admin.patch(f"/members/{colleague.id}", is_active=False)
    assert in_review(admin)[0]["assignee"]["id"] == admin.id


def test_one_reviewer_disables_and_it_takes_the_rule_to_enable(entry, author, agent, reviewer):
    author.post(f"/knowledge/{entry}/disable", expect=403)
    reviewer.post(f"/knowledge/{entry}/enable", expect=409)

    reviewer.post(f"/knowledge/{entry}/disable")
    asked = reviewer.do("sign-off", reviewer.post(f"/knowledge/{entry}/enable", expect=201))
    assert agent.found("pool size") == []

    author.do("sign-off", asked)
    assert agent.found("pool size") == [entry]


def test_disabling_closes_a_half_signed_renewal(cast, entry, author, reviewer, later):
    later(days=170)
    cast.sweep()
    renewal = reviewer.do("sign-off", in_review(reviewer)[0])

    reviewer.post(f"/knowledge/{entry}/disable")

    author.do("sign-off", renewal, expect=409)


def test_a_rollback_is_a_promotion_and_versions_have_diffs(cast, entry, author, agent, reviewer):
    cast.publish("Keep the pool size at 50.", entry=entry, base_version=1)
    assert "-Keep the pool size at 20.\n+Keep the pool size at 50." in author.get(f"/knowledge/{entry}/diff")["diff"]
    assert "<ins>50</ins>" in author.browser().get(cast.page(f"knowledge/{entry}/versions/2?diff")).content.decode()

    rollback = author.do("sign-off", author.propose(entry=entry, base_version=2, rollback_to=1))
    assert agent.recall("pool size")["items"][0]["text"] == "Keep the pool size at 50."
    reviewer.do("sign-off", rollback)

    [item] = agent.recall("pool size")["items"]
    assert (item["text"], item["source"]["version"]) == ("Keep the pool size at 20.", 3)


def test_entries_are_filtered_by_collection_kind_tag_status_and_owner(cast, entry, admin, author):
    admin.post("/collections", slug="cases")
    case = cast.publish("The outage was DNS.", collection="cases", kind="case", tags=["dns"])
    admin.post(f"/knowledge/{case}/disable")
    admin.post(f"/knowledge/{case}/hand-over", owner=admin.id)

    for wanted in ("collection=cases", "kind=case", "tag=dns", "status=disabled", f"owner={admin.id}"):
        assert [each["id"] for each in author.all(f"/knowledge?{wanted}")] == [case]
        assert [str(each.pk) for each in author.browser().get(cast.page(f"knowledge?{wanted}")).context["page"]] == [
            case
        ]


def test_a_utc_filter_finds_a_time_given_with_an_offset_and_a_date_ends_with_its_day(cast, author, agent, time_machine):
    by_time = cast.publish("Backups go to tape.", expires_at="2097-03-01T00:30+08:00")
    by_date = cast.publish("Keep the pool size at 20.", expires_at="2097-03-01")
    memory = author.remember("a", occurred_at="2027-03-01T00:30+08:00")

    def found(path):
        return [each["id"] for each in author.all(path)]

    assert found("/knowledge?expires_after=2097-02-28T16:00:00Z&expires_before=2097-02-28T17:00:00Z") == [by_time]
    assert found("/knowledge?expires_before=2097-03-01T00:31+08:00") == [by_time]
    assert found("/memories?occurred_after=2027-02-28T16:00:00Z&occurred_before=2027-02-28T17:00:00Z") == [memory["id"]]
    time_machine.move_to("2097-03-01T15:59:58+00:00")
    assert agent.found("pool size") == [by_date]
    time_machine.move_to("2097-03-01T16:00:00+00:00")
    assert agent.found("pool size") == []


def test_promoting_the_same_memory_again_does_nothing_until_it_changes_and_then_updates_its_entry(
    cast, author, reviewer
):
    memory = author.remember("Keep the pool size at 20.")
    first = reviewer.do("sign-off", author.do("sign-off", author.propose([memory])))
    again = {"collection": "general", "memories": [memory["id"]]}
    assert author.post("/promotions", **again, expect=200)["id"] == first["id"]

    author.patch(f"/memories/{memory['id']}", text="Keep the pool size at 50.")
    change = author.post("/promotions", **again, expect=201)
    run_jobs(cast.workspace)
    reviewer.do("sign-off", author.do("sign-off", author.do("submit", change)))

    [entry] = author.all("/knowledge")
    assert (entry["version"], entry["title"], entry["body"]) == (
        2,
        "Keep the pool size at 50",
        "- Keep the pool size at 50.",
    )


@pytest.mark.parametrize(
    ("question", "title"),
    [
        ("What is Seconded?", "What Seconded is"),
        ("how do I retract an entry in seconded", "Report an outcome"),
        ("how do I promote a memory", "Promote a memory"),
        ("Seconded 里怎么签署", "提升记忆"),
    ],
)
@pytest.mark.guards("3.help-marked")
def test_built_in_help_is_recalled_when_asked_about_and_is_marked(agent, question, title):
    pack = agent.recall(question)

    assert (pack["items"][0]["title"].startswith(title), pack["items"][0]["builtin"]) == (True, True)
    assert "built-in help, not signed by your team" in pack["text"]
    assert agent.get(f"/knowledge/{pack['items'][0]['id']}")["builtin"] is True
    assert agent.get(f"/receipts/{pack['receipt']}")["items"][0]["text"] == pack["items"][0]["text"]


@pytest.mark.parametrize("question", ["memory", "out of memory on the replica", "wait a second", "内存不足怎么办"])
def test_built_in_help_is_not_recalled_otherwise(agent, question):
    assert agent.found(question) == agent.all("/knowledge") == []


def test_built_in_help_is_read_only_and_can_be_copied_into_a_promotion(admin):
    article = admin.all("/help")[0]

    admin.post(f"/knowledge/{article['id']}/retract", reason="No.", expect=404)
    copy = admin.draft(help=article["id"])

    assert (copy["status"], copy["body"]) == ("draft", article["body"])


def test_the_console_hands_over_marks_a_conflict_disables_and_purges(cast, entry, admin, colleague):
    other, browser = cast.publish("Backups go to tape."), admin.browser()

    for page, typed in [
        ("hand-over", {"owner": colleague.id}),
        ("conflict", {"other": other}),
        ("retract", {"reason": "No."}),
        ("purge", {}),
    ]:
        assert browser.get(cast.page(f"knowledge/{entry}/{page}")).status_code == 200
        assert saved(browser, cast.page(f"knowledge/{entry}/{page}"), typed).status_code == 302
    browser.post(cast.page(f"knowledge/{other}/disable"))
    browser.post(cast.page(f"knowledge/{other}/enable"))

    purged = admin.get(f"/knowledge/{entry}")
    assert (purged["owner"]["id"], purged["title"]) == (colleague.id, "[purged]")
    assert admin.all("/conflicts")[0]["settlement"] == "retire"
    assert in_review(admin)[0]["re_review"] == "enabling"
