"""A memory is private to its audience."""

import pytest

from tests.cast import Caller

MARKER = "marker-plum-71"
LISTS = ["memories", "memories?status=expired", "suggestions", "promotions", "knowledge", "receipts", "audit", "jobs"]
PAGES = ["memories", "memories?words=plum", "suggestions", "promotions?tab=open", "knowledge"]


@pytest.fixture
def other_agent(author):
    return Caller(author.member, "other")


@pytest.fixture(params=["colleague", "colleagues_agent", "reviewer", "admin", "other agent", "other workspace"])
def outsider(request, cast):
    if request.param == "other workspace":
        return request.getfixturevalue("strangers").admin
    return request.getfixturevalue(request.param.replace(" ", "_"))


@pytest.mark.guards("2.agent", "2.drafts")
def test_no_route_gives_a_memory_to_anyone_outside_its_audience(cast, agent, outsider):
    memory = agent.remember(f"The rack label is {MARKER}", quote=MARKER, tags=[MARKER])
    draft = agent.draft([memory])
    receipt = agent.recall(MARKER)["receipt"]
    cast.embed()
    path = f"/memories/{memory['id']}"

    for hidden in [path, f"{path}/history", f"{path}/sightings", f"/promotions/{draft['id']}", f"/receipts/{receipt}"]:
        outsider.get(hidden, expect=404)
    outsider.patch(path, text="mine now", expect=404)
    outsider.delete(path, expect=404)
    outsider.post("/promotions", collection="general", memories=[memory["id"]], expect=404)
    outsider.post("/suggestions/dismiss", memories=[memory["id"]], expect=404)
    for listing in LISTS:
        assert MARKER not in outsider.send("GET", f"/{listing}").content.decode()
    pack = outsider.recall(f"rack label {MARKER}")
    assert pack["items"] == pack["withheld"] == []
    assert outsider.get("/status")["pending_embeddings"] == 0
    outsider.post("/memories", text=memory["text"], expect=201)


@pytest.mark.parametrize("who", ["colleague", "admin"])
@pytest.mark.guards("2.owner")
def test_no_page_shows_a_memory_to_anyone_but_its_owner(cast, author, agent, who):
    memory = agent.remember(f"Port 7412 is labelled {MARKER}")
    own, theirs = author.browser(), getattr(cast, who).browser()
    details = [f"memories/{memory['id']}{end}" for end in ("", "/edit", "/erase")]

    for page in [*details, f"promotions/from-memories?memory={memory['id']}"]:
        assert MARKER in own.get(cast.page(page)).content.decode()
        assert theirs.get(cast.page(page)).status_code == 404
    for page in PAGES:
        assert MARKER not in theirs.get(cast.page(page)).content.decode()
    assert "Port 7412" not in theirs.post(cast.page("recall"), {"query": MARKER, "budget": 2000}).content.decode()


@pytest.mark.guards("2.recall")
def test_the_owner_can_open_a_memory_to_their_other_agents_and_close_it(author, agent, other_agent, colleagues_agent):
    memory = agent.remember(MARKER)
    path = f"/memories/{memory['id']}"
    agent.patch(path, open=True, expect=403)

    author.patch(path, open=True)
    assert other_agent.found(MARKER) == agent.found(MARKER) == [memory["id"]]
    assert colleagues_agent.found(MARKER) == []

    author.patch(path, open=False)
    assert other_agent.found(MARKER) == []


def test_what_the_owner_wrote_all_their_agents_read_and_none_changes(author, agent):
    memory = author.remember(MARKER)

    assert agent.found(MARKER) == [memory["id"]]
    agent.patch(f"/memories/{memory['id']}", text="changed", expect=403)
    agent.delete(f"/memories/{memory['id']}", expect=403)


@pytest.mark.guards("2.statistics")
def test_other_peoples_memories_do_not_move_a_score(agent, colleagues_agent, strangers, no_embedder):
    for text in ("kiln plum timeout", "kiln restart", "loom plum"):
        agent.remember(text)

    def scores():
        # An item that has every word scores in full, whatever each word weighs. These have only some.
        items = [item for query in ("kiln plum", "plum timeout restart") for item in agent.recall(query)["items"]]
        return [(item["score"], item["source"]["signals"]) for item in items]

    before = scores()
    for other in (colleagues_agent, strangers.agent):
        other.post("/memories/batch", memories=[{"text": f"plum {n}"} for n in range(30)])

    assert scores() == before != []


@pytest.mark.guards("2.excerpts")
def test_reviewers_see_only_the_excerpt_that_the_owner_submitted(cast, author, reviewer):
    memory = author.remember(f"Restart the proxy first. My badge is {MARKER}.", quote=f"badge {MARKER}")
    draft = author.draft([memory])
    draft = author.edit(draft, body="Restart the proxy first.", excerpts={memory["id"]: "Restart the proxy first."})
    path = f"/promotions/{author.do('submit', draft)['id']}"

    for route in (path, f"{path}/revisions", f"{path}/diff?since=1"):
        assert MARKER not in reviewer.send("GET", route).content.decode()
    assert reviewer.browser().get(cast.page(f"{path[1:]}?since=1")).status_code == 404
    assert reviewer.get(path)["sources"][0]["excerpt"] == "Restart the proxy first."
    assert MARKER in author.get(f"{path}/diff?since=1")["diff"]


def test_an_excerpt_must_be_the_memorys_own_words(author):
    memory = author.remember("Restart the proxy.")
    forged = {memory["id"]: "Restart the primary."}

    author.post("/promotions", collection="general", memories=[memory["id"]], excerpts=forged, expect=400)
