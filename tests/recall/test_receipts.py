"""Every delivery of a version's text leaves a receipt."""

import pytest

from recall.models import Delivery
from tests.cast import tables_holding

BODY = "Take a snapshot before a schema change."


@pytest.fixture
def entry(cast):
    return cast.publish(BODY, title="Snapshots")


def deliveries_to(caller):
    return Delivery.objects.filter(receipt__member=caller.member, version__body=BODY).count()


@pytest.mark.guards("6.pack")
def test_a_receipt_lists_exactly_what_its_pack_served(entry, colleague, colleagues_agent, admin):
    memory = colleagues_agent.remember("A snapshot takes ten minutes.")
    pack = colleagues_agent.recall("snapshot", session="s-1", context={"env": "prod"})

    receipt = colleague.get(f"/receipts/{pack['receipt']}")

    assert [item["id"] for item in receipt["items"]] == [item["id"] for item in pack["items"]]
    assert {item["id"]: item["version"] for item in receipt["items"]} == {entry: 1, memory["id"]: None}
    assert (receipt["query"], receipt["session"], receipt["agent"]["name"]) == ("snapshot", "s-1", "coder")
    assert admin.get(f"/receipts/{pack['receipt']}")["query"] is None


def test_what_was_withheld_is_not_on_the_receipt(cast, colleagues_agent):
    cast.publish(BODY, applies_when=["env=prod"])

    colleagues_agent.recall("snapshot", context={"env": "test"})
    colleagues_agent.recall("snapshot", budget=80)

    assert deliveries_to(colleagues_agent) == 0


@pytest.mark.parametrize(
    "path",
    [
        "/knowledge",
        "/knowledge/{entry}",
        "/knowledge/{entry}/versions",
        "/promotions/{promotion}",
        "/promotions/{promotion}/revisions",
    ],
)
@pytest.mark.guards("6.read", "6.review")
def test_each_route_that_shows_the_text_leaves_a_receipt(entry, admin, path):
    [promotion] = admin.all("/promotions")
    assert deliveries_to(admin) == 0

    response = admin.send("GET", path.format(entry=entry, promotion=promotion["id"]))

    assert BODY in response.content.decode()
    assert deliveries_to(admin) == 1


@pytest.mark.parametrize(
    "page", ["knowledge/{entry}", "knowledge/{entry}/versions/1", "knowledge/{entry}/change", "promotions/{promotion}"]
)
def test_each_page_that_shows_the_text_leaves_a_receipt(cast, entry, admin, page):
    [promotion] = admin.all("/promotions")
    browser = admin.browser()
    assert BODY not in browser.get(cast.page("knowledge")).content.decode()

    response = browser.get(cast.page(page.format(entry=entry, promotion=promotion["id"])))

    assert BODY in response.content.decode()
    assert deliveries_to(admin) == 1


def test_a_receipt_shows_the_words_as_they_were_served(agent):
    memory = agent.remember("A snapshot takes ten minutes.")
    receipt = agent.recall("snapshot")["receipt"]
    agent.patch(f"/memories/{memory['id']}", text="A snapshot takes an hour.")

    assert agent.get(f"/receipts/{receipt}")["items"][0]["text"] == "A snapshot takes ten minutes."


def test_a_reviewer_sees_the_entry_on_a_receipt_and_nothing_private(entry, colleagues_agent, reviewer, author):
    colleagues_agent.remember("A snapshot of the zanzibar schema takes ten minutes.")
    pack = colleagues_agent.recall("snapshot before a schema change on zanzibar", context={"instance": "zanzibar"})
    receipt = pack["receipt"]
    assert len(pack["items"]) == 2

    seen = reviewer.get(f"/receipts/{receipt}")

    assert [(item["id"], item["text"]) for item in seen["items"]] == [(entry, BODY)]
    assert "zanzibar" not in str(seen)
    assert reviewer.all("/receipts")[0]["id"] != receipt
    author.get(f"/receipts/{receipt}", expect=404)


def test_receipts_go_after_their_retention_and_exposure_stays(cast, entry, admin, reviewer, colleagues_agent, later):
    admin.patch("/workspace", receipt_days=5)
    receipt = colleagues_agent.recall("snapshot")["receipt"]
    later(days=7)

    assert cast.sweep()["drop_receipts"] == 1
    colleagues_agent.get(f"/receipts/{receipt}", expect=404)
    reviewer.post(f"/knowledge/{entry}/retract", reason="Wrong.")
    assert [each["id"] for each in colleagues_agent.recall("anything")["corrections"]] == [entry]


def test_opening_a_change_is_a_read(entry, colleagues_agent):
    opened = colleagues_agent.post("/promotions", entry=entry, base_version=1)

    assert opened["body"] == BODY
    assert deliveries_to(colleagues_agent) == 1


def test_an_erased_members_session_names_go_and_what_they_were_served_stays(cast, entry, admin, colleague, later):
    for session in ("marker-1", "marker-2", ""):
        cast.colleagues_agent.recall("schema change", session=session)
    colleague.post("/briefing", session="marker-3")
    cast.agent.recall("schema change", session="still here")
    before = admin.all(f"/knowledge/{entry}/exposure")
    admin.post(f"/members/{colleague.id}/remove")

    later(days=31)
    cast.tick()

    assert tables_holding("marker-") == []
    assert [(each["times"], len(each["sessions"])) for each in before] == [(3, 2), (1, 1), (1, 1)]
    assert admin.all(f"/knowledge/{entry}/exposure") == [
        before[0] | {"sessions": []},
        before[1] | {"sessions": []},
        before[2],
    ]
