"""What search asks of any embedder, and the one that runs in this process."""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np

from inference.embedders.scale import SAMPLES, Scales, calibrate
from inference.embedders.vector_rows import Rows, unit_rows
from inference.model_files.catalogue import (
    DEFAULT_EMBEDDER,
    Model,
    ModelUnavailable,
    is_prepared,
    model_folder,
    short_digest,
)
from inference.model_files.recipe import Recipe
from inference.runtime import ModelRunner

logger = logging.getLogger(__name__)


class Embedder(ABC):
    """Threads may share one."""

    is_remote: ClassVar[bool] = False
    name: str  # Vectors can be compared only if they were stored under the same one.
    scales: Scales
    batch = 32  # How many passages a worker hands it at a time.

    @abstractmethod
    def embed(self, texts: Sequence[str]) -> Rows:
        """A unit row for each passage. A remote embedder can be slow, or raise ModelUnavailable."""

    @abstractmethod
    def embed_query(self, text: str) -> Rows | None:
        """A query's unit vector, or None if it cannot be had promptly."""

    @property
    def centre(self) -> Rows | float:
        """What all of its vectors have in common. Their signs say more once it has been taken away."""
        return 0.0

    def signs(self, vector: Rows) -> str:
        return (np.greater(vector, self.centre).astype(np.uint8) + ord("0")).tobytes().decode()

    @property
    def problem(self) -> str | None:
        """Why queries get no vector just now."""
        return None


@dataclass(frozen=True)
class Prefixes:
    """The operator's. None leaves it to the model."""

    query: str | None = None
    passage: str | None = None

    def over(self, query: str, passage: str) -> tuple[str, str]:
        return query if self.query is None else self.query, passage if self.passage is None else self.passage


class LocalEmbedder(Embedder):
    def __init__(self, folder: Path, model: Model, prefixes: Prefixes) -> None:
        published = Recipe() if model == DEFAULT_EMBEDDER else Recipe.read(folder)
        query, passage = prefixes.over(published.query_prefix, published.passage_prefix)
        self._recipe = replace(published, query_prefix=query, passage_prefix=passage)
        self._network = ModelRunner(folder, self._recipe)
        if model != DEFAULT_EMBEDDER and Recipe.read(folder) != published:
            raise ValueError("It was replaced while it was being read.")
        self._dimensions = self._network.run("a").size
        if self._recipe == Recipe():
            self.name, self.scales = model.label, Scales()
        else:
            self.name = f"{model.label[:150]}@{short_digest(*astuple(self._recipe))}"
            self.scales = calibrate(self.embed, lambda texts: self._embed(query, texts))

    def embed(self, texts: Sequence[str]) -> Rows:
        return self._embed(self._recipe.passage_prefix, texts)

    def embed_query(self, text: str) -> Rows:
        return unit_rows(self._network.run(self._recipe.query_prefix + text))

    @cached_property
    def centre(self) -> Rows:
        mean: Rows = self.embed([text for sample in SAMPLES for text in sample[::2]]).mean(axis=0)
        return mean

    def _embed(self, prefix: str, texts: Sequence[str]) -> Rows:
        distinct = list(dict.fromkeys(texts))
        made = dict(zip(distinct, self._network.run_each([prefix + text for text in distinct]), strict=True))
        return unit_rows(np.reshape([made[text] for text in texts], (len(texts), self._dimensions)))


_UNCHANGED = Prefixes()
_embedders: dict[tuple[Path, Model, Prefixes], LocalEmbedder] = {}
_loading = threading.Lock()


def load(models: Path, model: Model = DEFAULT_EMBEDDER, prefixes: Prefixes = _UNCHANGED) -> LocalEmbedder | None:
    """Return this process's embedder, or None while the model is not prepared. Never downloads."""
    key = (models, model, prefixes)
    with _loading:
        if key not in _embedders and is_prepared(models, model):
            folder = model_folder(models, model)
            try:
                _embedders[key] = LocalEmbedder(folder, model, prefixes)
            except Exception as error:  # onnxruntime's errors share no narrower base.
                raise damaged_model_error(folder) from error
        return _embedders.get(key)


def damaged_model_error(folder: Path) -> ModelUnavailable:
    return ModelUnavailable(f"Cannot read the model in {folder}; delete that folder and restart.")


@cache
def warn_once(message: str) -> None:
    logger.warning("%s", message)
