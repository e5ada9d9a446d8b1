"""Stores filler as one member's memories, without the checks and the embedding that make a real write slow."""

from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np

from benchmarks.recall.synthetic import Blender
from governance.actors import Actor
from governance.tenancy import workspace_scope
from knowledge.models import Collection, Entry, Status, Version
from memory import lessons
from memory.models import Memory
from search import index, vectors
from search.embedder_status import current_embedder
from search.models import Passage

CHUNK = 2000
TURNS_IN_A_SESSION = 20
FIRST_SESSION = datetime(2023, 1, 1, tzinfo=UTC)


def fill(actor: Actor, turns: list[dict[str, Any]], blender: Blender, *, count: int, seed: int) -> None:
    random = np.random.default_rng(seed)
    for start in range(0, count, CHUNK):
        memories, made = [], {}
        for number, blend in enumerate(blender.blend(min(CHUNK, count - start), random), start):
            session = number // TURNS_IN_A_SESSION
            memory = _memory(actor, blend.text, turns[blend.parent]["speaker"], session)
            memories.append(memory)
            made[memory.pk] = blend.vector
        # In one transaction, so that the worker finds nothing left to embed.
        with workspace_scope(actor.workspace.pk):
            Memory.objects.bulk_create(memories)
            index.add([lessons.as_document(memory, actor.workspace) for memory in memories])
            passages = Passage.objects.filter(document__in=made).values_list("pk", "document")
            vectors.store(current_embedder(), {pk: made[document] for pk, document in passages})


def add_entries(actor: Actor, entries: list[tuple[str, str, list[str]]]) -> None:
    """Each is a title, a text and its conditions. They go into service without a review, and are embedded as usual."""
    with workspace_scope(actor.workspace.pk):
        collection, ends = Collection.objects.get(), datetime.now(UTC) + timedelta(days=365)
        alike = {"number": 1, "kind": "standard", "tags": [], "not_when": [], "signers": [], "evidence": {}}
        versions = []
        for title, body, lines in entries:
            entry = Entry(owner=actor.member, collection=collection, status=Status.ACTIVE)
            entry.current = Version(entry=entry, title=title, body=body, applies_when=lines, expires_at=ends, **alike)
            versions.append(entry.current)
        Entry.objects.bulk_create([version.entry for version in versions])
        index.add([version.as_document() for version in Version.objects.bulk_create(versions)])


def _memory(actor: Actor, text: str, speaker: str, session: int) -> Memory:
    occurred_at = FIRST_SESSION + timedelta(hours=session * 2)
    lesson = lessons.Lesson(text="Filler", speaker=speaker, session=str(session), occurred_at=occurred_at)
    memory = lessons.fill_memory(Memory(owner=actor.member, audience=actor.caller_id), lesson, actor.workspace)
    memory.text = text  # Afterwards, since it has no secrets to look for.
    lessons.fingerprint(memory, actor.workspace)
    return memory
