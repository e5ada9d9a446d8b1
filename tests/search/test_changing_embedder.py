from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from governance.tenancy import workspace_scope
from inference.embedders import remote
from search import embedder_status, index, vectors
from search.models import EmbeddingModel, Passage, Vector
from tests.cast import at_once
from tests.seconded.running import eventually

BY_MEANING = "storage exhausted"
LONG = "\n\n".join(f"Part {n}. " + f"Check replica {n} before the switch. " * 20 for n in range(4))


def progress(caller):
    status = caller.get("/status")
    return status["finished_embeddings"], status["pending_embeddings"]


def stored_models():
    return set(Vector.objects.values_list("model", flat=True))


def is_by_keyword(pack):
    return any("keyword only" in notice for notice in pack["notices"])


def test_the_embedder_changes_to_another_size_and_then_to_another_model_of_that_size(
    cast, agent, settings, endpoint, scheduler, later
):
    settings.SECONDED_EMBEDDER = "default"
    disk = agent.remember("disk full")["id"]
    scheduler()
    names = {agent.get("/status")["embedder"]}

    for count, model in enumerate(["small", "other"], start=2):
        settings.SECONDED_EMBEDDER = endpoint.url
        settings.SECONDED_EMBEDDER_OPTIONS = {"SECONDED_EMBEDDER_MODEL": model}
        meanwhile = agent.remember(f"Written under {model}.")["id"]
        embedder_status.embedder_for_worker()
        assert progress(agent) == (0, count)
        assert (agent.found("disk"), agent.found(model), agent.found(BY_MEANING)) == ([disk], [meanwhile], [])

        scheduler()

        assert progress(agent) == (count, 0)
        assert agent.found(BY_MEANING) == [disk]
        names.add(agent.get("/status")["embedder"])

    assert len(names) == 3
    scheduler()
    assert stored_models() == names
    later(minutes=11)
    scheduler()
    assert stored_models() == {agent.get("/status")["embedder"]}


def test_another_model_behind_the_same_name_is_noticed(agent, endpoint, scheduler):
    disk = agent.remember("disk full")["id"]
    scheduler()
    before = agent.get("/status")["embedder"]

    endpoint.seed += 1

    assert is_by_keyword(agent.recall("disk"))
    scheduler()
    assert agent.get("/status")["embedder"] != before
    assert agent.found(BY_MEANING) == [disk]


@pytest.mark.parametrize("field", ["chosen_at", "used_at"], ids=["chosen since this process started", "still in use"])
def test_a_stale_process_leaves_another_models_vectors_alone(agent, endpoint, scheduler, field):
    agent.remember("disk full")
    scheduler()
    long_ago = embedder_status.STARTED_AT - timedelta(days=1)
    EmbeddingModel.objects.create(name="new", **{"chosen_at": long_ago, "used_at": long_ago, field: timezone.now()})
    Vector.objects.create(passage=Passage.objects.get(), model="new", embedding=[1, 0])

    scheduler()

    assert "new" in stored_models()


@pytest.mark.parametrize("fault", ["down", "slow"])
def test_a_failing_endpoint_is_waited_for_once_and_never_by_a_write(
    cast, agent, settings, endpoint, scheduler, monkeypatch, caplog, fault
):
    disk = agent.remember("disk full")["id"]
    if fault == "slow":
        settings.SECONDED_EMBEDDER_OPTIONS["SECONDED_EMBEDDER_TIMEOUT"] = "0.5"
    scheduler()
    monkeypatch.setattr(remote, "REST_SECONDS", 3600)
    endpoint.take_texts()
    if fault == "slow":
        endpoint.awake.clear()
    else:
        endpoint.refuses = lambda texts: 503

    packs = [agent.recall("disk") for _ in range(3)]
    agent.remember("The disk is full again.")
    agent.patch(f"/memories/{disk}", text="storage exhausted")
    cast.publish("Take a snapshot first.")

    assert all(is_by_keyword(pack) and pack["items"] for pack in packs)
    eventually(lambda: endpoint.requests)
    assert endpoint.take_texts() == ["disk"]
    told = agent.get("/status")["embedder_problem"] + caplog.text
    assert "endpoint" in told
    assert "sesame" not in told
    assert "disk" not in told

    endpoint.refuses = lambda texts: None
    endpoint.awake.set()
    monkeypatch.setattr(remote, "REST_SECONDS", 0)
    monkeypatch.setattr(embedder_status.current_embedder(), "_next_check", 0)
    eventually(lambda: agent.get("/status")["embedder_problem"] is None)
    assert not is_by_keyword(agent.recall("disk"))


def test_a_worker_leaves_a_failing_endpoint_to_the_scheduler(cast, agent, endpoint, scheduler):
    endpoint.refuses = lambda texts: 401
    agent.remember("disk full")

    cast.embed()
    cast.embed()

    assert (len(endpoint.requests), progress(agent)) == (1, (0, 1))
    endpoint.refuses = lambda texts: None
    scheduler()
    assert progress(agent) == (1, 0)


def test_a_rejected_text_holds_up_no_other(agent, endpoint, scheduler):
    endpoint.refuses = lambda texts: 400 if any("forbidden" in text or len(text) > 300 for text in texts) else None
    odd, disk, _ = (agent.remember(text)["id"] for text in ["forbidden words", "disk full", "long " * 100])

    scheduler()

    assert progress(agent) == (3, 0)
    assert (agent.found("forbidden"), agent.found(BY_MEANING)) == ([odd], [disk])


def test_an_erasure_does_not_wait_for_the_endpoint_and_leaves_no_vector(committed, endpoint):
    memory = committed.agent.remember("disk full")
    embedder = embedder_status.embedder_for_worker()
    endpoint.take_texts()
    endpoint.awake.clear()

    def embed():
        return vectors.embed_batch(committed.workspace.pk, embedder)

    def erase():
        try:
            eventually(lambda: endpoint.requests)
            embed()  # A second worker passes over what the first has claimed.
            committed.agent.delete(f"/memories/{memory['id']}")
        finally:
            endpoint.awake.set()

    at_once(embed, erase)

    assert endpoint.take_texts() == ["disk full"]
    with workspace_scope(committed.workspace.pk), connection.cursor() as cursor:
        cursor.execute("select count(*) from pg_locks where locktype = 'advisory'")
        assert (Vector.objects.count(), cursor.fetchone()) == (0, (0,))


def test_an_edit_embeds_only_the_passages_that_changed(cast, agent, author, endpoint):
    memory = agent.remember(LONG)
    cast.embed()
    endpoint.take_texts()

    agent.patch(f"/memories/{memory['id']}", tags=["replication"])
    agent.patch(f"/memories/{memory['id']}", text=LONG + " And then rest.")
    cast.embed()

    [again] = endpoint.take_texts()
    assert again.endswith("And then rest.")
    assert Vector.objects.count() == Passage.objects.count() > 1
    agent.delete(f"/memories/{memory['id']}")
    assert not Vector.objects.exists()


def test_a_document_takes_its_vectors_to_another_corpus(cast, agent, author, endpoint):
    memory = agent.remember("disk full")
    cast.embed()

    index.replace(index.Document(memory["id"], author.member.pk, "disk full"))

    assert Vector.objects.get().corpus_id == Passage.objects.get(corpus__key=author.member.pk).corpus_id


def test_a_new_version_embeds_only_the_passages_that_changed(cast, endpoint):
    entry = cast.publish(LONG, title="Switching")
    cast.embed()
    endpoint.take_texts()

    cast.publish(LONG + " And then rest.", title="Switching", entry=entry, base_version=1)
    cast.embed()

    assert len(endpoint.take_texts()) == 1


def test_a_vector_is_shared_inside_one_audience_only(cast, agent, colleagues_agent, endpoint):
    agent.remember("disk full")
    cast.embed()

    agent.remember("disk full", applies_when=["env=test"])
    colleagues_agent.remember("disk full")

    assert (progress(agent), progress(colleagues_agent)) == ((2, 0), (0, 1))
