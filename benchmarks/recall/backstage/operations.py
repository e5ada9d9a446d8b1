import hashlib
import time
from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import Sum
from django.test import Client
from django.utils import timezone

from benchmarks.recall.backstage import filling
from benchmarks.recall.metrics import DEPTH
from benchmarks.recall.synthetic import Blender
from governance import keys
from governance.actions.keys import create_key
from governance.actors import Actor
from governance.db.prepared import PreparedQuery
from governance.models import Job, Scope
from governance.tenancy import workspace_scope
from inference.embedders.local import Embedder
from knowledge.models import Entry
from language.prompts import has_no_subject, readings
from memory.models import Memory, Session
from recall.pack.scope import ScopeFilter, search_scope
from search.embedder_status import current_embedder
from search.models import Corpus
from search.nearest import scan_for
from search.query import search
from search.questions import QueryVector, Question
from search.synonyms import with_glosses
from seconded.commands import admin_actions


def new_workspace(slug: str, names: list[str], role: str) -> dict[str, str]:
    admin_actions.new_workspace(slug=slug, name="", time_zone="UTC", language="en")
    made = {}
    for number, name in enumerate(names):
        email = f"{slug}-{number}@example.com"
        admin_actions.new_member(slug=slug, email=email, role=role, name=name)
        made[name] = admin_actions.new_key(slug=slug, email=email, agent="")
    return made


def time_embedder(query: str) -> float:
    embedder = current_embedder()
    started = time.perf_counter()
    embedder.embed_query(query)
    return (time.perf_counter() - started) * 1000


def count_statements(key: str, body: dict[str, Any]) -> int:
    """For a whole request, from the key's look-up to the receipt, without BEGIN and COMMIT."""
    client = Client(headers={"Authorization": f"Bearer {key}", "Host": "127.0.0.1"})
    statements = []
    with connection.execute_wrapper(lambda execute, sql, *rest: statements.append(sql) or execute(sql, *rest)):
        response = client.post("/api/v1/recall", body, content_type="application/json")
    assert response.status_code == 200, response.content
    return len(statements)


def keep_vectors(texts: list[str], folder: str) -> str:
    """The path of a file with the texts' real vectors."""
    embedder = current_embedder()
    path = Path(folder, f"vectors-{hashlib.sha256(repr([embedder.name, texts]).encode()).hexdigest()[:16]}.npy")
    if not path.exists():
        np.save(path, embedder.embed(texts))
    return str(path)


def fill(key: str, turns: list[dict[str, Any]], real: str, count: int, seed: int) -> None:
    blender = Blender([turn["text"] for turn in turns], np.load(real))
    filling.fill(_holder(key), turns, blender, count=count, seed=seed)


def reading_key(key: str) -> str:
    actor = _holder(key)
    with workspace_scope(actor.workspace.pk):
        return create_key(actor=actor, member=actor.member, scopes=[Scope.RECALL]).token


def captures_waiting(key: str) -> int:
    with workspace_scope(_holder(key).workspace.pk):
        return Job.objects.unfinished().filter(kind="capture").count()


def add_entries(key: str, entries: list[tuple[str, str, list[str]]]) -> None:
    filling.add_entries(_holder(key), entries)


def evidence(key: str, prompts: list[tuple[str, list[str]]]) -> list[dict[str, list[list[Any]]]]:
    """For each prompt and the turns before it: its candidates' evidence, with meaning and by keyword alone.

    An entry is named by its id and a memory by its text. Entries with conditions are left out.
    """
    actor = _holder(key)

    def weigh(text: str, before: list[str], embedder: Embedder | None) -> Iterator[list[Any]]:
        for reading in with_glosses(readings(text, before)[has_no_subject(text) :]):
            results = search(Question.read(reading, embedder, translated=True), searchable, unasked=True)
            yield from ([str(names[pk]), each] for pk, each in results.evidence().items() if pk in names)

    with workspace_scope(actor.workspace.pk):
        searchable = search_scope(actor, ScopeFilter()).searchable
        names = dict(Entry.objects.filter(current__applies_when=[]).values_list("current", "pk"))
        names |= dict(Memory.objects.values_list("pk", "text"))
        embedders = {"meaning": current_embedder(), "keywords": None}
        return [{name: list(weigh(*prompt, each)) for name, each in embedders.items()} for prompt in prompts]


def nearest(key: str, queries: list[str]) -> list[list[list[int]]]:
    """For each query, the nearest of the holder's passages as recall finds them, and then exactly."""
    actor, embedder = _holder(key), current_embedder()
    with workspace_scope(actor.workspace.pk):
        corpora = [Corpus.objects.get(key=actor.caller_id).pk]
        return [
            [nearest_passages(corpora, QueryVector(embedder, vector), DEPTH, exact=exact) for exact in (False, True)]
            for vector in map(embedder.embed_query, queries)
        ]


def silence_sessions(key: str) -> None:
    """Gives the next sweep something to do."""
    with workspace_scope(keys.workspace_of(key)):
        Session.objects.update(active_at=timezone.now() - timedelta(days=1))


def _holder(key: str) -> Actor:
    with workspace_scope(keys.workspace_of(key)):
        return keys.holder_of(key)


def nearest_passages(corpora: Sequence[int], meaning: QueryVector, depth: int, *, exact: bool = False) -> list[int]:
    """The scan by itself, so that it can be checked against the exact one."""
    passages = Corpus.objects.filter(pk__in=corpora).aggregate(total=Sum("passages", default=0))["total"]
    sql, values = scan_for(meaning, passages, depth, exact=exact)
    return [pk for (pk,) in PreparedQuery(sql.format(allowed="")).rows(corpora=list(corpora), **values)]
