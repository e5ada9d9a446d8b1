import pytest
from django.db import connection

from governance import keys
from knowledge.models import Collection
from recall.pack import candidates
from recall.pack.scope import ScopeFilter, search_scope
from search import vectors
from search.models import Passage, Vector
from tests.cast import Cast, workspace_scope


def remember_all(caller, texts, **fields):
    memories = [{"text": text, **fields} for text in texts]
    for start in range(0, len(memories), 500):
        caller.post("/memories/batch", memories=memories[start : start + 500])


def test_a_write_is_found_by_keyword_at_once_and_by_meaning_once_embedded(cast, agent):
    memory = agent.remember("The ferry to the island leaves at dawn.")
    agent.remember("Coffee is on the third floor.")
    assert (agent.found("island ferry"), agent.found("去岛上的渡轮几点开")) == ([memory["id"]], [])
    assert agent.get("/status")["pending_embeddings"] == 2

    cast.embed()

    assert agent.found("去岛上的渡轮几点开") == [memory["id"]]
    assert agent.get("/status")["pending_embeddings"] == 0


@pytest.mark.parametrize("query", ["锁等待", "等待链", "锁"])
def test_chinese_is_found_by_any_of_its_words_with_the_embedder_off(agent, no_embedder, query):
    memory = agent.remember("排查锁等待时先查看等待链")
    agent.remember("主从延迟需要检查网络")

    pack = agent.recall(query)

    assert [item["id"] for item in pack["items"]] == [memory["id"]]
    assert "keyword only" in pack["notices"][0]


@pytest.mark.parametrize("embedder", ["default", "off"])
@pytest.mark.parametrize("query", ["MySQL主从延迟怎么办", "ＭｙＳＱＬ"])
def test_mixed_and_full_width_queries_find_mixed_text(cast, agent, settings, embedder, query):
    settings.SECONDED_EMBEDDER = embedder
    memory = agent.remember("MySQL 主从延迟需要检查 binlog")
    cast.embed()

    assert agent.found(query) == [memory["id"]]


def test_each_identifier_ranks_its_own_note_first(cast, agent):
    notes = {
        "ORA-00060": agent.remember("出现ORA-00060时先看死锁跟踪文件"),
        "ORA-00600": agent.remember("ORA-00600 is an internal error, so open a ticket."),
        "innodb_lock_wait_timeout": agent.remember("把innodb_lock_wait_timeout调到10秒"),
    }
    agent.remember("A lock wait timeout in InnoDB rolls back the statement.")
    cast.embed()

    assert {name: agent.found(name)[0] for name in notes} == {name: note["id"] for name, note in notes.items()}


def test_an_unrelated_question_gets_an_empty_pack_that_says_so(cast, agent):
    cast.publish("Take a snapshot before a schema change.")
    cast.embed()

    pack = agent.recall("What should we cook for the birthday dinner?")

    assert pack["items"] == []
    assert "Nothing relevant" in pack["text"]


@pytest.mark.parametrize("count", [60, 300])
def test_expired_matches_do_not_crowd_out_a_live_one(cast, agent, count):
    live = agent.remember("When there is a lock wait on the orders table, read the chain before you do anything else.")
    remember_all(agent, (f"lock wait {n}" for n in range(count)), expires_at="2020-01-01")
    cast.embed()

    pack = agent.recall("lock wait")

    assert ([item["id"] for item in pack["items"]], pack["withheld"]) == ([live["id"]], [])


def test_withheld_matches_do_not_crowd_out_one_that_applies(agent, no_embedder):
    applies = agent.remember("When there is a lock wait on the orders table, read the chain before anything else.")
    remember_all(agent, (f"lock wait {n}" for n in range(300)), applies_when=["env=test"])

    assert agent.found("lock wait", context={"env": "prod"}) == [applies["id"]]


def test_a_small_workspace_beside_a_large_one_always_gets_its_ten(committed):
    large = Cast.assemble()
    remember_all(large.agent, (f"replication lag on replica {n}" for n in range(5000)))
    embedder = vectors.current_embedder()
    [near] = embedder.embed(["主从复制延迟"])
    with workspace_scope(large.workspace.pk):
        rows = Passage.objects.values_list("pk", "corpus")
        Vector.objects.bulk_create(
            Vector(passage_id=p, corpus_id=c, model=embedder.name, embedding=near) for p, c in rows
        )
    remember_all(committed.agent, (f"replication lag on replica {n}" for n in range(12)))
    committed.embed()
    with connection.cursor() as cursor:
        cursor.execute("analyze")

    # Half of them share no word with the notes, so only the vectors can answer.
    counts = {len(committed.agent.found(query)) for query in ["replication lag", "副本上的复制延迟"] * 50}

    assert counts == {10}


def test_vectors_of_another_model_are_never_compared(cast, agent):
    memory = agent.remember("The disk on the primary database is almost full.")
    cast.embed()
    Vector.objects.update(model="another", embedding=[1, 0, 0])

    assert agent.found("disk full") == [memory["id"]]
    assert agent.get("/status")["pending_embeddings"] == 1


def test_a_recall_makes_the_same_number_of_queries_however_much_it_finds(cast, agent):
    def queries():
        cast.embed()
        sent = []
        with connection.execute_wrapper(lambda execute, sql, *rest: sent.append(sql) or execute(sql, *rest)):
            agent.recall("lock wait")
        return sum("SAVEPOINT" not in sql for sql in sent)

    agent.remember("lock wait 0")
    cast.publish("A lock wait needs a look.")
    few = queries()
    remember_all(agent, (f"lock wait {n}" for n in range(1, 6)))
    cast.publish("Each lock wait has a blocker.")

    assert queries() == few == 11


@pytest.mark.guards("1.statements")
def test_with_no_row_level_security_a_recall_still_searches_only_its_own_workspace(cast, strangers):
    connection.check_constraints()
    with connection.cursor() as cursor:
        cursor.execute("alter table knowledge_collection disable row level security")
    actor = keys.holder_of(cast.agent.key)

    searchable = search_scope(actor, ScopeFilter()).searchable

    assert set(searchable.corpora) == {Collection.objects.get().pk, actor.member.pk, actor.agent.pk}


@pytest.mark.guards("5.search")
def test_what_expires_in_the_middle_of_a_recall_is_not_served(cast, agent, later, monkeypatch):
    cast.publish("The kiln listens on port 7412.")
    agent.remember("The kiln needs a day to cool.", expires_at="2099-01-01")
    assert len(agent.found("kiln")) == 2

    def slow_search(*arguments, real=candidates.search, **options):
        results = real(*arguments, **options)
        later(days=365 * 100)
        return results

    monkeypatch.setattr(candidates, "search", slow_search)

    assert agent.found("kiln") == []


@pytest.mark.parametrize(("stored", "asked"), [("数据库备份", "數據庫備份"), ("數據庫備份", "数据库备份")])
def test_traditional_and_simplified_chinese_find_each_other(agent, no_embedder, stored, asked):
    memory = agent.remember(f"{stored}在凌晨三点")

    assert agent.found(asked) == [memory["id"]]
