import hashlib
import json
import resource
import secrets
import sys
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any
from uuid import UUID

import numpy as np
from django.conf import settings
from django.db import connection
from django.utils import timezone

from benchmarks.recall.synthetic import Blender
from governance import audit
from governance.actions.members import add_member
from governance.actions.workspaces import create_workspace
from governance.actors import Actor, SystemActor
from governance.jobs import runner
from governance.models import AuditHead, AuditRecord, Job, Member, Role, Snapshot, Via
from governance.snapshots import restore_whole, tables
from governance.snapshots.actions import start_restore, start_snapshot
from governance.snapshots.store import Folder
from governance.sweeps.policy import change_upkeep_policy
from governance.sweeps.runner import start_sweep
from governance.tenancy import workspace_scope
from inference.model_files.prepare import prepare
from memory import lessons
from memory.actions.remember import MAX_BATCH, remember_all
from memory.models import Memory, Pair, Sighting
from memory.sightings import sighting_of
from memory.verbs import Verb
from search import index, vectors
from search.embedder_status import current_embedder
from search.models import Corpus, Frequency, Passage, Posting, Vector

CHUNK = 2000
KINDS = {"duplicate": "duplicate", "conflict": "contradiction"}
# A restore in place counts as writing a memory today, and has it compared again.
TOUCHED = ("updated_at", "is_compared")


def dedup_pairs(path: str) -> dict[str, Any]:
    pairs, actor = _lines(path), _new_member()
    texts, ids = list(dict.fromkeys(pair[side] for pair in pairs for side in "ab")), {}
    for start in range(0, len(texts), MAX_BATCH):
        batch = texts[start : start + MAX_BATCH]
        results = remember_all(actor=actor, batch=[lessons.Lesson(text=text) for text in batch])
        ids |= {text: result.memory.pk for text, result in zip(batch, results, strict=True)}
    after: int | None = 0
    while after is not None:
        after = vectors.embed_batch(actor.workspace.pk, current_embedder(), after=after)
    _finish(start_sweep(actor=actor, preview=False))

    with workspace_scope(actor.workspace.pk):
        survivor = {memory.pk: memory.survivor.pk for memory in Memory.objects.all()}
        suggested = {frozenset((a, b)): kind for a, b, kind in Pair.objects.values_list("first", "second", "kind")}
    sides = [(frozenset(survivor[ids[pair[side]]] for side in "ab"), pair["label"]) for pair in pairs]
    verdicts = Counter(("duplicate" if len(each) == 1 else suggested.get(each), label) for each, label in sides)
    return {
        "kinds": {
            kind: {
                "right": verdicts[kind, wanted],
                "suggested": sum(count for (found, _label), count in verdicts.items() if found == kind),
                "labelled": sum(count for (_found, label), count in verdicts.items() if label == wanted),
            }
            for kind, wanted in KINDS.items()
        },
        "unlabelled": len(suggested.keys() - {each for each, _label in sides}),
        "wrongly_merged": sum(len(each) == 1 and label in ("different", "contradiction") for each, label in sides),
    }


def fill(path: str, count: int) -> str:
    """Every other memory is stale."""
    actor = _new_member()
    change_upkeep_policy(actor=actor, episodic_cap=2 * count + CHUNK)
    _fill(actor, path, count, seed=0, stale_every=2)
    return str(actor.workspace.pk)


def add(workspace: str, path: str, count: int) -> None:
    _fill(_member_of(workspace), path, count, seed=1, stale_every=0)


def sweep(workspace: str, rules: list[str], expect: int) -> dict[str, Any]:
    job = start_sweep(actor=_member_of(workspace), preview=False, only=rules)
    measured = _measured(lambda: _finish(job))
    assert sum(measured["rules"].values()) == expect, measured
    return measured


def snapshot(workspace: str) -> dict[str, Any]:
    actor = _member_of(workspace)
    with workspace_scope(actor.workspace.pk):
        job = start_snapshot(actor=actor)
    measured = _measured(lambda: _finish(job))
    with workspace_scope(actor.workspace.pk):
        return measured | {"name": Snapshot.objects.get(pk=measured["snapshot"]).name}


def restore(workspace: str, snapshot: str) -> dict[str, Any]:
    with workspace_scope(UUID(workspace)):
        job = start_restore(actor=_member_of(workspace), snapshot=Snapshot.objects.get(pk=snapshot), preview=False)
    return _measured(lambda: _finish(job))


def load(workspace: str, name: str) -> dict[str, Any]:
    return _measured(lambda: {"lines": restore_whole.load(Folder.of(workspace), name, take_over=True)[1]})


def lose_memories(workspace: str) -> None:
    lost = (Pair, Sighting, Memory, Vector, Posting, Frequency, Passage, Corpus)
    connection.cursor().execute(f"truncate {', '.join(model._meta.db_table for model in lost)} cascade")


def content(workspace: str, whole: bool = False) -> dict[str, str]:
    """A checksum for each table that a restore of that sort must bring back as it was."""
    models = [each for each in tables.kept if each not in (AuditHead, AuditRecord)] if whole else [Memory, Sighting]
    checksums = {model.__name__: hashlib.sha256() for model in models}
    with workspace_scope(UUID(workspace)):
        for model in models:
            for row in map(json.loads, tables.as_lines(model.objects.all())):
                row |= dict.fromkeys(["user_id"] if whole else TOUCHED)
                checksums[model.__name__].update(json.dumps(row).encode())
    return {name: checksum.hexdigest() for name, checksum in checksums.items()}


def _fill(actor: Actor, path: str, count: int, *, seed: int, stale_every: int) -> None:
    texts, embedder = [turn["text"] for turn in _lines(path)], current_embedder()
    real = Path(settings.SECONDED_HOME).with_name("real-vectors.npy")
    if not real.exists():
        np.save(real, embedder.embed(texts))
    actor = replace(actor, via=Via.MCP)  # What a person writes never goes stale.
    blender, random = Blender(texts, np.load(real)), np.random.default_rng(seed)
    long_ago = timezone.now() - timedelta(days=200)
    for start in range(0, count, CHUNK):
        blends = blender.blend(min(CHUNK, count - start), random)
        memories = [_memory(actor, blend.text) for blend in blends]
        made = {memory.pk: blend.vector for memory, blend in zip(memories, blends, strict=True)}
        with workspace_scope(actor.workspace.pk):
            Memory.objects.bulk_create(memories)
            Sighting.objects.bulk_create(sighting_of(each, each, actor.workspace, is_echo=False) for each in memories)
            audit.record_all(actor, [(Verb.REMEMBERED, memory, {}) for memory in memories])
            index.add([lessons.as_document(memory, actor.workspace) for memory in memories])
            passages = Passage.objects.filter(document__in=made).values_list("pk", "document")
            vectors.store(embedder, {pk: made[document] for pk, document in passages})
            stale = list(made)[::stale_every] if stale_every else []
            Memory.objects.filter(pk__in=stale).update(updated_at=long_ago)
            Sighting.objects.filter(memory__in=stale).update(created_at=long_ago)
    # Now, and not by autovacuum in the middle of a measurement.
    for model in (Memory, Sighting, AuditRecord, Passage, Posting, Frequency, Vector):
        connection.cursor().execute(f"vacuum analyze {model._meta.db_table}")


def _memory(actor: Actor, text: str) -> Memory:
    blank = Memory(owner=actor.member, audience=actor.caller_id, source=actor.via)
    memory = lessons.fill_memory(blank, lessons.Lesson(text=text), actor.workspace)
    lessons.fingerprint(memory, actor.workspace)
    return memory


def _measured(work: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Of a process that has not loaded the model, unless the work does: its size would hide any growth."""
    started = time.perf_counter()
    result = work()
    seconds = time.perf_counter() - started
    print(f"  {seconds:.1f} s: {result}"[:160], file=sys.stderr)
    return result | {"seconds": seconds, "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6}


def _finish(job: Job) -> dict[str, Any]:
    runner.run(job.workspace_id, job.pk)
    with workspace_scope(job.workspace_id):
        job.refresh_from_db()
    assert job.status == "done", job.error
    return job.result


def _new_member() -> Actor:
    prepare(settings.SECONDED_MODELS, lambda line: print(line, file=sys.stderr))
    workspace = create_workspace(slug=f"bench-{secrets.token_hex(4)}")
    operator = SystemActor.operator(workspace)
    return Actor.of(add_member(actor=operator, email=f"{workspace.slug}@example.com", role=Role.ADMIN), via=Via.API)


def _member_of(workspace: str) -> Actor:
    with workspace_scope(UUID(workspace)):
        return Actor.of(Member.objects.select_related("workspace").get(), via=Via.API)


def _lines(path: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]
