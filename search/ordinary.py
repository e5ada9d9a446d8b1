"""What everyday prompts sound like. A prompt that is much like them is near every text, and about none of them.

`ordinary_prompts.txt` is model-written, and holds nothing of any workspace.
"""

import hashlib
import os
import threading
from collections import Counter
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import cache
from importlib.resources import files

import numpy as np
from django.conf import settings

from inference.embedders.endpoint import in_background
from inference.embedders.local import Embedder
from inference.embedders.vector_rows import Rows
from language.terms import index_terms

NEAREST = 5
# How long a recall waits for an endpoint to embed them, before it goes by keywords.
REMOTE_SECONDS = 0.2

_vectors: dict[str, Future[Rows]] = {}
_starting = threading.Lock()


def rarity(term: str) -> float:
    """From 1 for a term that no everyday prompt has, towards 0. Chinese terms overlap, so each counts half."""
    return float((1 if term.isascii() else 0.5) / (1 + _term_counts()[term]) ** 0.7)


def ordinariness(embedder: Embedder, vector: Rows) -> float | None:
    """Its mean cosine to the nearest of them. None while an endpoint has not embedded them."""
    if (known := vectors_by(embedder)) is None:
        return None
    return embedder.scales.between_texts(float(np.partition(known @ vector, -NEAREST)[-NEAREST:].mean()))


def vectors_by(embedder: Embedder) -> Rows | None:
    with _starting:
        made = _vectors.get(embedder.name)
        if made is None or (made.done() and made.exception()):
            made = _vectors[embedder.name] = in_background(lambda: _embed(embedder))
    wait([made], REMOTE_SECONDS if embedder.is_remote else None)
    return made.result() if made.done() and not made.exception() else None


@cache
def _prompts() -> list[str]:
    return (files(__package__) / "ordinary_prompts.txt").read_text(encoding="utf-8").splitlines()


@cache
def _term_counts() -> Counter[str]:
    return Counter(term for prompt in _prompts() for term in set(index_terms(prompt)))


def _embed(embedder: Embedder) -> Rows:
    """They are kept beside the models, since embedding them takes a few seconds."""
    prompts, name = _prompts(), hashlib.sha256(repr([embedder.name, _prompts()]).encode()).hexdigest()[:16]
    path = settings.SECONDED_MODELS / f"ordinary-prompts-{name}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(path), np.float32)
    made = np.vstack(
        [embedder.embed(prompts[at : at + embedder.batch]) for at in range(0, len(prompts), embedder.batch)]
    )
    with suppress(OSError):
        np.save(draft := path.with_suffix(f".{os.getpid()}.npy"), made)
        draft.replace(path)
    return made
