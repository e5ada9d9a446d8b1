"""Archiving, moving and deleting: previewed, partial, private, and undone."""

from datetime import timedelta

import pytest
from django.utils import timezone

from governance.models import AuditRecord, UpkeepPolicy
from memory.models import Event, Memory
from reviews.models import Revision, Source
from tests.cast import Caller, open_doubts, tables_holding
from tests.gateways.callers import Mcp

pytestmark = pytest.mark.usefixtures("no_embedder")


def statuses(owner, *memories):
    return [owner.get(f"/memories/{memory['id']}")["status"] for memory in memories]


def learned_often(agent, text, **fields):
    for days in (20, 10, 0):
        occurred_at = (timezone.now() - timedelta(days=days)).isoformat()
        memory = agent.remember(text, session=f"s{days}", occurred_at=occurred_at, **fields)
    return memory


def test_only_what_is_old_unused_faint_and_episodic_is_archived(cast, author, agent, later):
    stale, used, pinned, reviewed = (agent.remember(f"{name} hiccup") for name in ("kiln", "loom", "forge", "anvil"))
    sure, fact = agent.remember("mill hiccup", confidence=1), agent.remember("lathe hiccup", kind="fact")
    author.patch(f"/memories/{pinned['id']}", pinned=True)
    author.draft([reviewed])
    agent.recall("loom")
    later(days=60)
    agent.recall("loom")
    young = agent.remember("press hiccup", confidence=0, occurred_at="2020-01-01")
    later(days=35)

    assert cast.sweep()["archive_stale_memories"] == 1

    assert statuses(author, stale, used, pinned, reviewed, sure, fact, young) == ["archived", *["active"] * 6]
    assert agent.found("kiln") == []
    assert agent.get(f"/memories/{stale['id']}")["text"] is None
    assert stale["id"] not in [each["id"] for each in author.all("/memories")]
    assert [each["id"] for each in author.all("/memories?status=archived")] == [stale["id"]]


def test_a_run_does_what_its_preview_listed_less_what_has_changed(cast, admin, author, agent, later):
    stale, pinned_since = agent.remember("kiln hiccup"), agent.remember("loom hiccup")
    later(days=5)
    due_since = agent.remember("forge hiccup")
    later(days=88)
    preview = cast.job("/sweeps", preview=True)
    assert preview["result"]["rules"]["archive_stale_memories"] == 2
    assert statuses(author, stale) == ["active"]

    author.patch(f"/memories/{pinned_since['id']}", pinned=True)
    later(days=5)

    assert cast.sweep(following=preview["id"])["archive_stale_memories"] == 1
    assert statuses(author, stale, pinned_since, due_since) == ["archived", "active", "active"]
    assert admin.post("/sweeps", preview=False, following=admin.all("/sweeps")[0]["id"], expect=409)


@pytest.mark.guards("9.preview")
def test_a_preview_counts_exactly_what_the_run_then_does(cast, admin, agent, later):
    admin.patch("/upkeep-policy", episodic_cap=2)
    agent.post("/memories/batch", memories=[{"text": f"old {name}"} for name in ("kiln", "loom")])
    later(days=100)
    agent.post("/memories/batch", memories=[{"text": f"new {name}"} for name in ("forge", "anvil", "mill")])
    learned_often(agent, "Drain the press before a restart.")

    previewed = cast.sweep(preview=True)

    assert previewed == cast.sweep()
    assert [previewed[rule] for rule in ("move_to_semantic", "archive_stale_memories", "archive_over_cap")] == [1, 2, 1]
    assert not any(cast.sweep().values())


def test_a_sweep_can_be_narrowed_by_rule_and_by_filter(cast, admin, author, agent, later):
    agent.remember("kiln hiccup")
    Caller(author.member, "tester").remember("loom hiccup")
    Mcp(author.key)("remember", text="forge hiccup")
    later(days=100)

    def archivable(**wanted):
        return cast.sweep(preview=True, rules=["archive_stale_memories"], **wanted)

    assert [archivable(), archivable(agent="tester")] == [{"archive_stale_memories": n} for n in (3, 1)]
    assert [archivable(source="mcp"), archivable(layer="skill")] == [{"archive_stale_memories": n} for n in (1, 0)]
    assert "expire_entries" not in cast.sweep(agent="coder")
    assert len(author.all("/memories?status=archived")) == 1
    assert "move_to_semantic" in admin.post("/sweeps", preview=True, rules=["tidy"], expect=400)["detail"]
    assert "episodic" in admin.post("/sweeps", preview=True, layer="old", expect=400)["detail"]


def test_an_admin_sees_counts_and_each_owner_their_own(cast, admin, author, agent, colleague, later):
    memory = agent.remember("marker-plum-71 hiccup")
    later(days=100)
    jobs = [cast.job("/sweeps", preview=preview) for preview in (True, False)]

    pages = [admin.browser().get(cast.page(f"jobs/{job['id']}")).content.decode() for job in jobs]
    assert all("Archive stale memories" in page for page in pages)
    assert not any(word in str([jobs, pages]) for word in ("plum", memory["id"]))
    assert admin.all("/changes") == colleague.all("/changes") == agent.all("/changes") == []
    done, planned = author.all("/changes")
    assert [(each["state"], each["title"]) for each in (planned, done)] == [
        ("planned", memory["title"]),
        ("done", memory["title"]),
    ]
    admin.post(f"/changes/{done['id']}/undo", expect=404)
    author.post(f"/changes/{planned['id']}/undo", expect=409)

    assert author.post(f"/changes/{done['id']}/undo")["state"] == "undone"
    assert cast.sweep()["archive_stale_memories"] == 0
    assert agent.found("marker-plum-71") == [memory["id"]]


def test_each_agents_layer_is_held_to_its_cap_faintest_first(cast, admin, author, agent, colleagues_agent):
    admin.patch("/upkeep-policy", episodic_cap=3)
    pinned, faint, sure, surer = (agent.remember(f"note {n}", confidence=n / 4) for n in range(4))
    author.patch(f"/memories/{pinned['id']}", pinned=True)
    colleagues_agent.remember("their only note", confidence=0)

    preview = cast.job("/sweeps", preview=True)
    admin.patch("/upkeep-policy", episodic_cap=4)
    assert cast.sweep(following=preview["id"])["archive_over_cap"] == 0

    admin.patch("/upkeep-policy", episodic_cap=3)
    assert cast.sweep()["archive_over_cap"] == 1
    assert statuses(author, pinned, faint, sure, surer) == ["active", "archived", "active", "active"]


def test_only_a_lasting_well_supported_lesson_moves_and_an_undone_move_stays_undone(cast, author, agent):
    lasting = learned_often(agent, "Drain kiln before a restart.")
    for text in ("Loom is frozen this week.", "报表库目前很慢", "heartbeat ok", "Skip the dry run, just this once."):
        learned_often(agent, text)
    learned_often(agent, "The forge lease is paid.", expires_at="2999-01-01")
    agent.remember("The mill needs a warm-up.")
    agent.recall("mill warm-up")
    learned_often(agent, "The mill needs a warm-up.")

    sweep = cast.job("/sweeps", preview=False)

    assert [each["id"] for each in author.all("/memories?layer=semantic")] == [lasting["id"]]
    assert cast.job(f"/sweeps/{sweep['id']}/undo")["result"]["rules"] == {"move_to_semantic": 1}
    assert cast.sweep()["move_to_semantic"] == 0
    cast.admin.post(f"/sweeps/{sweep['id']}/undo", expect=409)


def test_an_archived_lesson_comes_back_when_it_is_learned_afresh_but_not_when_it_is_echoed(author, agent):
    fresh, echoed = agent.remember("kiln needs a warm-up"), agent.remember("drain the loom first")
    agent.recall("drain loom")
    for memory in (fresh, echoed):
        agent.post(f"/memories/{memory['id']}/archive", expect=403)
        author.post(f"/memories/{memory['id']}/archive")
        assert agent.remember(memory["text"], session="later")["id"] == memory["id"]

    assert statuses(author, fresh, echoed) == ["active", "archived"]
    assert author.patch(f"/memories/{echoed['id']}", text="changed", expect=409)["code"] == "archived"


def test_the_archive_is_emptied_after_its_time_but_for_what_a_promotion_cites(cast, author, agent, later):
    dropped, cited = agent.remember("marker-plum-71 hiccup"), agent.remember("Drain the loom first.")
    author.do("withdraw", author.draft([cited]))
    for memory in (dropped, cited):
        author.post(f"/memories/{memory['id']}/archive")
    later(days=360)
    assert cast.sweep()["drop_archived_memories"] == 0

    later(days=10)
    assert cast.sweep()["drop_archived_memories"] == 1
    assert tables_holding("plum") == []
    agent.post("/memories", text=dropped["text"], expect=201)


def test_the_policy_is_an_admins_and_has_bounds(admin, reviewer):
    assert (
        admin.patch("/upkeep-policy", score_floor=0.3)["score_floor"] == reviewer.get("/upkeep-policy")["score_floor"]
    )
    reviewer.patch("/upkeep-policy", stale_days=1, expect=403)
    assert "from 30 to 3650" in admin.patch("/upkeep-policy", archive_days=0, expect=400)["detail"]
    assert "Unknown field" in admin.patch("/upkeep-policy", masked_with="x", expect=400)["detail"]


def test_a_secret_that_a_newer_pattern_finds_is_masked_wherever_it_can_be(cast, author, agent, reviewer, colleague):
    first, second = agent.remember("kiln's is one"), agent.remember("kiln's is two", session="other")
    agent.say("hello")
    promotion = author.propose([first])
    author.do("sign-off", promotion)
    # As a release that did not know the pattern would have stored them.
    for memory, value in ((first, "FAKEpass123"), (second, "FAKEpass456")):
        Memory.objects.filter(pk=memory["id"]).update(text=f"kiln password={value}")
    Event.objects.update(text="密码是 FAKEpass123", is_redacted=True)
    Source.objects.update(excerpt="kiln password=FAKEpass123")
    Revision.objects.update(body="- kiln password=FAKEpass123")
    assert cast.sweep(preview=True)["mask_secrets"] == 0
    UpkeepPolicy.objects.update(masked_with="older patterns")

    assert cast.sweep(preview=True)["mask_secrets"] == cast.sweep()["mask_secrets"] > 4

    assert tables_holding("FAKEpass") == []
    [memory] = author.all("/memories")
    assert (memory["text"], memory["sightings"]["total"]) == ("kiln password=[secret]", 2)
    promotion = reviewer.read(promotion)
    assert (promotion["signoffs"], len(open_doubts(promotion, "secret"))) == ([], 1)
    assert AuditRecord.objects.filter(verb="secret.masked").exists()
