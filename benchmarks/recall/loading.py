"""Putting the data into Seconded, through the REST API."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import httpx2

from benchmarks.recall.api import Caller, wait_for
from benchmarks.recall.datasets import Dataset
from benchmarks.recall.report import Failure
from benchmarks.recall.server import Server
from inference.model_files.catalogue import DEFAULT_RERANKER, is_prepared


@dataclass(frozen=True)
class Loaded:
    keys: dict[str, str]  # By group.
    sources: dict[str, list[str]]  # The corpus ids that each memory stands for.

    def ranking(self, pack: Mapping[str, Any]) -> list[list[str]]:
        return [self.sources.get(item["id"], []) for item in pack["items"]]


def as_memories(server: Server, dataset: Dataset) -> Loaded:
    """Each group becomes one member's memories."""

    def load() -> dict[str, Any]:
        keys, sources = server.new_workspace(list(dataset.groups)), defaultdict(list)
        for group, texts in dataset.groups.items():
            ids = server.caller(keys[group]).remember([text.as_memory() for text in texts])
            for memory, text in zip(ids, texts, strict=True):
                sources[memory].append(text.id)
        return {"keys": keys, "sources": sources}

    loaded = Loaded(**server.once(dataset.name, dataset.texts, load))
    for key in loaded.keys.values():
        server.caller(key).until_embedded()
    return loaded


def as_knowledge(server: Server, files: Mapping[str, str], name: str = "runbooks") -> tuple[str, dict[str, str]]:
    """Imports the files and has two people sign each off. Returns a reader's key, and each entry's file."""

    def load() -> tuple[str, dict[str, str]]:
        keys = server.new_workspace(["proposer", "reviewer", "reader"], role="reviewer")
        proposer, reviewer = server.caller(keys["proposer"]), server.caller(keys["reviewer"])
        preview = _upload(proposer, files)
        if preview["status"] == "reading":
            proposer.finish(proposer.get(f"/jobs/{preview['job']}"))
        promotions = proposer.finish(proposer.post(f"/imports/{preview['id']}/confirm"))["promotions"]
        if len(promotions) != len(files):
            raise Failure(f"Only {len(promotions)} of {len(files)} runbooks could be imported.")
        made = [item for item in proposer.get(f"/imports/{preview['id']}")["items"] if item["promotion"]]
        entries = {_publish(f"/promotions/{item['promotion']}", proposer, reviewer): item["file"] for item in made}
        return keys["reader"], entries

    key, entries = server.once(name, files, load)
    server.caller(key).until_embedded()
    return key, entries


def fetch_reranker(server: Server, caller: Caller) -> None:
    """Asking for `deep` is what has a server fetch it."""
    caller.recall("What happened last week?", deep=True)
    wait_for("the reranker", lambda: is_prepared(server.instance.models, DEFAULT_RERANKER), seconds=900)


def _upload(caller: Caller, files: Mapping[str, str]) -> Any:
    parts = [("file", (path, text.encode())) for path, text in files.items()]
    form = httpx2.Request("POST", "/", data={"to": "general", "path": list(files)}, files=parts)
    return caller.timed("POST", "/imports", form.read(), {"Content-Type": form.headers["Content-Type"]}).answer


def _publish(path: str, proposer: Caller, reviewer: Caller) -> str:
    wait_for("a draft's checks", lambda: proposer.get(path)["status"] != "drafting")
    promotion = proposer.get(path)
    for doubt in promotion["doubts"]:
        if doubt["blocking"] and not doubt["resolved"]:
            reviewer.post(f"{path}/doubts/{doubt['id']}/resolve", comment="Published unchanged, for a benchmark.")
    for signer in (proposer, reviewer):
        promotion = signer.post(f"{path}/sign-off", revision=promotion["revision"])
    if promotion["status"] != "published":
        raise Failure(f"“{promotion['title']}” is {promotion['status']} after two sign-offs.")
    return promotion["entry"]
