"""Runs in mem0's own environment, and times mem0's calls from inside its process."""

import os
import time
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import spacy
from mem0 import Memory
from mem0.embeddings.base import EmbeddingBase
from mem0.utils.entity_extraction import extract_entities
from mem0.utils.lemmatization import lemmatize_for_bm25
from mem0.utils.spacy_models import get_nlp_full, get_nlp_lemma

from benchmarks.recall.helper import serve
from benchmarks.recall.metrics import DEPTH
from inference.embedders.local import load


class SameEmbedder(EmbeddingBase):
    """Seconded's own code, model files and thread settings."""

    def __init__(self) -> None:
        super().__init__()
        self._embedder = load(Path(os.environ["BENCHMARK_MODELS"]))

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return self._embedder.embed_query(text).tolist()

    def embed_batch(self, texts: list[str], memory_action: str = "add") -> list[list[float]]:
        return self._embedder.embed(texts).tolist()


@cache
def memory_for(collection: str) -> Memory:
    embedder = SameEmbedder()
    store = {
        "connection_string": os.environ["BENCHMARK_DATABASE"],
        "collection_name": collection,
        "embedding_model_dims": len(embedder.embed("a")),
    }
    # mem0 builds both of these clients, and with `infer=False` and our embedder it calls neither.
    unused = {"provider": "openai", "config": {"api_key": "unused"}}
    memory = Memory.from_config(
        {"vector_store": {"provider": "pgvector", "config": store}, "llm": unused, "embedder": unused}
    )
    memory.embedding_model = embedder
    return memory


class Driver:
    def __init__(self) -> None:
        # Without its pipeline mem0 would try to download it, and then quietly do without.
        assert spacy.util.is_package("en_core_web_sm")
        assert get_nlp_full()
        assert get_nlp_lemma()

    def versions(self) -> dict[str, str]:
        return {name: version(name) for name in ("mem0ai", "spacy", "en_core_web_sm")}

    def add(self, collection: str, user: str, messages: list[dict[str, str]]) -> tuple[list[str], float]:
        memory = memory_for(collection)
        started = time.perf_counter()
        added = memory.add(messages, user_id=user, infer=False)
        return [each["id"] for each in added["results"]], _since(started)

    def search(self, collection: str, user: str, query: str) -> tuple[list[Any], float]:
        memory = memory_for(collection)
        started = time.perf_counter()
        found = memory.search(query, filters={"user_id": user}, top_k=DEPTH)
        return [each["id"] for each in found["results"]], _since(started)

    def time_spacy(self, query: str) -> float:
        started = time.perf_counter()
        lemmatize_for_bm25(query)
        extract_entities(query)
        return _since(started)


def _since(started: float) -> float:
    return (time.perf_counter() - started) * 1000


if __name__ == "__main__":
    serve(Driver)
