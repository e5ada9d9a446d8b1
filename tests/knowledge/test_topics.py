"""Topics and synonyms, as admins keep them. What recall does with them is tested with recall."""

from uuid import uuid4

import pytest

from governance.actions.keys import create_key
from governance.actors import SystemActor
from knowledge.actions import topics as actions
from knowledge.models import Topic
from knowledge.topics import guess_topic, topic_called
from search.models import Passage
from search.ranking import Match
from tests.cast import Role, join, tables_holding
from tests.forms.tabs import Tab, saved

pytestmark = pytest.mark.usefixtures("no_embedder")


@pytest.fixture
def lag(admin):
    examples = ["Why is the replica behind?", "从库读到旧数据"]
    return admin.post("/topics", slug="lag", name="Replication lag", examples=examples, tags=["复制"], expect=201)


def indexed(cast):
    return dict(Passage.objects.filter(corpus__key=cast.workspace.pk).values_list("text", "pk"))


def match(slug, score, example=0):
    return Match(Topic.objects.get(slug=slug).documents[example], score, ())


def text_of(response):
    assert response.status_code == 200
    return response.content.decode()


def test_admins_write_topics_and_everyone_in_the_workspace_reads_them(admin, reviewer, agent, strangers, lag):
    assert agent.all("/topics") == [reviewer.get("/topics/lag")] == [lag]
    for caller in (reviewer, agent):
        caller.post("/topics", slug="mine", expect=403)
        caller.patch("/topics/lag", name="Mine", expect=403)
        caller.delete("/topics/lag", expect=403)
    assert strangers.admin.all("/topics") == []
    strangers.admin.delete("/topics/lag", expect=404)

    assert admin.patch("/topics/lag", tags=[]) == lag | {"tags": []}
    admin.delete("/topics/lag", expect=204)

    assert [each["verb"] for each in admin.all("/audit")[:3]] == ["topic.deleted", "topic.changed", "topic.created"]


def test_the_index_follows_edits_and_keeps_what_did_not_change(cast, admin, lag):
    before = indexed(cast)
    assert set(before) == {"Replication lag", *lag["examples"]}

    admin.patch("/topics/lag", name="Lag", examples=["从库读到旧数据", "Lag", "marker-quince"])

    assert set(indexed(cast)) == {"Lag", "从库读到旧数据", "marker-quince"}
    assert indexed(cast)["从库读到旧数据"] == before["从库读到旧数据"]
    admin.delete("/topics/lag")
    assert tables_holding("quince") == []


def test_a_topic_is_called_by_slug_or_name_and_no_two_share_either(admin, lag):
    admin.post("/topics", slug="slow", name="Écritures")

    assert {topic_called(name).slug for name in ("LAG", " replication  LAG ", "ｌａｇ")} == {"lag"}
    assert topic_called("écritures").slug == "slow"
    assert topic_called("replication") is topic_called("\x00") is None
    assert admin.post("/topics", slug="lag", expect=409)["field"] == "slug"
    for name in ("LAG", "replication lag"):
        assert admin.patch("/topics/slow", name=name, expect=409)["field"] == "name"


def test_a_bad_topic_is_refused_by_field(cast, admin, lag, monkeypatch):
    standard = cast.publish("Snapshot first.")

    assert admin.post("/topics", slug="Slow Query", expect=400)["field"] == "slug"
    assert admin.patch("/topics/lag", examples=["x " * 300], expect=400)["field"] == "examples"
    assert admin.patch("/topics/lag", profile=standard, expect=400)["field"] == "profile"
    assert admin.patch("/topics/lag", procedure=str(uuid4()), expect=404)["field"] == "procedure"
    monkeypatch.setattr(actions, "MAX_TOPICS", 1)
    assert admin.post("/topics", slug="slow", expect=400)["code"] == "too_long"
    assert admin.all("/topics") == [lag]


def test_the_guess_is_the_clear_leader_in_one_query(admin, lag, django_assert_num_queries):
    admin.post("/topics", slug="slow")
    clear = [Match(uuid4(), 0.9, ()), match("lag", 0.8, 1), match("lag", 0.79), match("slow", 0.5)]
    close = [match("lag", 0.8), match("slow", 0.75)]

    with django_assert_num_queries(1):
        assert guess_topic([]) is None
        topic, score = guess_topic(clear)

    assert (topic.slug, score) == ("lag", 0.8)
    assert guess_topic(close) is guess_topic(clear[:1]) is None


def test_an_entry_that_the_reader_cannot_see_is_neither_shown_nor_lost(cast, admin, agent, lag):
    entry = cast.publish("Orders peak at noon.", title="Orders", kind="profile")
    assert admin.patch("/topics/lag", profile=entry)["profile"] == agent.get("/topics/lag")["profile"] == entry
    admin.patch("/collections/general", restricted=True)
    admin.post("/collections/general/grants", member=admin.id, right="view")
    other = join(cast.workspace, "other", Role.ADMIN)

    assert agent.all("/topics") == other.all("/topics") == [lag]
    other.patch("/topics/lag", profile=entry, expect=404)
    browser = other.browser()
    for page in ("topics", "topics/lag"):
        html = text_of(browser.get(cast.page(page)))
        assert entry not in html
        assert "Orders" not in html

    saved(browser, cast.page("topics/lag"), {"name": "Lag", "examples": "", "tags": "", "profile": ""})
    assert admin.get("/topics/lag") == lag | {"name": "Lag", "examples": [], "tags": [], "profile": entry}


def test_a_key_that_cannot_recall_is_shown_no_entry(cast, admin, author, lag):
    admin.patch("/topics/lag", profile=cast.publish("Orders peak at noon.", kind="profile"))
    author.key = create_key(actor=SystemActor.operator(cast.workspace), member=author.member, scopes=["remember"]).token

    assert author.get("/topics/lag") == lag


def test_a_topic_outlives_a_purged_entry(cast, admin, reviewer, lag):
    entry = cast.publish("Restart marker-quince.", kind="procedure")
    admin.patch("/topics/lag", procedure=entry)
    reviewer.post(f"/knowledge/{entry}/retract", reason="Wrong.")
    admin.post(f"/knowledge/{entry}/purge")
    browser = admin.browser()

    assert tables_holding("quince") == []
    assert "It is not being served." in text_of(browser.get(cast.page("topics/lag")))
    assert saved(browser, cast.page("topics/lag"), {"name": "Lag", "procedure": entry}).status_code == 302
    assert admin.patch("/topics/lag", procedure=entry)["name"] == "Lag"
    assert admin.patch("/topics/lag", procedure=None)["procedure"] is None
    admin.patch("/topics/lag", procedure=entry, expect=400)


def test_the_console_makes_and_deletes_a_topic_and_keeps_what_was_refused(cast, admin, author):
    browser, reader, page = admin.browser(), author.browser(), cast.page("topics")
    typed = {"name": "<i>Slow</i>", "slug": "slow", "examples": "<i>one\r\n\r\n慢查询", "tags": "a，<i>b"}
    assert "An admin can add them" in text_of(reader.get(page))

    assert "慢查询" in text_of(browser.post(page, typed | {"slug": "Not a slug"}))
    browser.post(page, typed)
    saved(browser, page, {"synonyms": "<i>x, y"}, to=cast.page("synonyms"))

    assert admin.get("/topics/slow")["examples"] == ["<i>one", "慢查询"]
    for html in map(text_of, (reader.get(page), browser.get(f"{page}/slow"))):
        assert "&lt;i&gt;x, y" in html
        assert "<i>" not in html
    for path in ("topics", "topics/slow", "topics/slow/delete", "synonyms"):
        assert reader.post(cast.page(path), typed).status_code == 403
    browser.post(f"{page}/slow/delete")
    assert admin.all("/topics") == []


def test_synonyms_are_cleaned_audited_and_for_admins_to_change(admin, reviewer, agent):
    typed = [[" replication\n lag", "主从延迟", "Replication Lag", ""], [], ["主从延迟", "REPLICATION LAG"]]
    reviewer.patch("/workspace", synonyms=typed, expect=403)

    admin.patch("/workspace", synonyms=typed)
    assert admin.all("/audit")[0]["details"]["synonyms"] is True
    admin.patch("/workspace", name="Renamed")

    assert agent.get("/workspace")["synonyms"] == [["replication lag", "主从延迟"]]


def test_bad_synonyms_are_refused_with_the_cause(admin):
    admin.patch("/workspace", synonyms=[["pg", "postgres"]])
    causes = {
        "Group 2: “lag” needs another": [["a", "b"], ["lag", "LAG"]],
        "has a comma": [["a，b", "c"]],
        "no letter or digit": [["???", "c"]],
        "at most 20 phrases": [list(map(str, range(21)))],
        "at most 500 groups": [["a", "b"]] * 501,
        "40000 characters": [["a" * 50, "b" * 50]] * 401,
        "the limit is 100": [["a " * 60, "b"]],
        "list": ["lag", "delay"],
    }

    for cause, groups in causes.items():
        assert cause in admin.patch("/workspace", synonyms=groups, expect=400)["detail"]
    assert admin.get("/workspace")["synonyms"] == [["pg", "postgres"]]


def test_saving_a_stale_page_of_synonyms_keeps_what_changed_meanwhile(cast, admin):
    admin.patch("/workspace", synonyms=[["a", "b"], ["c", "d"], ["old", "gone"]])
    tab = Tab(admin, cast.page("topics"))
    assert "Group 3: “lonely”" in tab.press("Save synonyms", {"synonyms": "a, b\n\nlonely"}).text
    admin.patch("/workspace", synonyms=[["a", "b", "theirs"], ["c", "d"], ["new", "fresh"]])

    tab.press("Save synonyms", {"synonyms": "a, b, mine\nold, gone\n锁，lock、"})

    assert admin.get("/workspace")["synonyms"] == [["a", "b", "theirs", "mine"], ["new", "fresh"], ["锁", "lock"]]
