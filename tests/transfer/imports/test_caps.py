"""A preview says when its import would pass a cap."""

from tests.transfer.imports.steps import confirm, preview

NOTES = {"MEMORY.md": "- The kiln listens on 7412.\n- The loom listens on 7413.\n- The press listens on 7414."}


def test_a_preview_counts_only_its_own_audience_and_layer_towards_a_cap(cast, author, agent, admin):
    admin.patch("/upkeep-policy", semantic_cap=4, episodic_cap=1)
    agent.remember("The pool holds 20.", kind="fact")
    author.remember("The queue holds 30.", kind="fact")
    author.remember("Lunch was late.")
    previewed = preview(author, NOTES, "memory")
    assert previewed["warnings"] == []
    assert previewed["caps"][0] == {"name": "semantic_cap", "agent": None, "limit": 4, "used": 1, "adds": 3}

    author.remember("The cache holds 40.", kind="fact")

    [warning] = author.get(f"/imports/{previewed['id']}")["warnings"]
    assert "your semantic memories to 5. Their cap is 4. None of them would be archived" in warning
    assert warning in author.browser().get(cast.page(f"imports/{previewed['id']}")).text
    confirm(author, previewed)
    assert author.get(f"/imports/{previewed['id']}")["warnings"] == []


def test_it_says_how_many_that_agents_wrote_would_be_archived(author, agent, admin):
    admin.patch("/upkeep-policy", semantic_cap=2)
    pinned = agent.remember("The pool holds 20.", kind="fact")
    author.patch(f"/memories/{pinned['id']}", pinned=True)
    agent.remember("The queue holds 30.", kind="fact")

    [warning] = preview(agent, NOTES, "memory")["warnings"]

    assert "memories of “coder” to 5" in warning
    assert "sweeps would archive 1 of those that agents wrote" in warning


def test_it_says_when_the_days_quota_has_no_room(author, admin):
    admin.patch("/workspace", key_writes_per_day=2)

    previewed = preview(author, NOTES, "memory")

    [warning] = previewed["warnings"]
    assert "It needs 3 writes, and this key's quota has room for 2 more today. To confirm it, split it up" in warning
    author.post(f"/imports/{previewed['id']}/confirm", expect=429)
    assert preview(author, NOTES)["warnings"] == []
