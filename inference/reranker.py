"""A cross-encoder reads a query and a passage together. It is much slower than comparing vectors, and more exact."""

import threading
from collections.abc import Sequence
from pathlib import Path

from django.conf import settings

from inference.embedders.local import damaged_model_error, warn_once
from inference.model_files.background import prepare_soon
from inference.model_files.catalogue import (
    DEFAULT_RERANKER,
    TOKENIZER,
    Model,
    ModelUnavailable,
    is_prepared,
    model_folder,
)
from inference.model_files.chosen import chosen_reranker
from inference.model_files.recipe import Recipe
from inference.runtime import ModelRunner


class Reranker:
    """Threads may share one."""

    def __init__(self, name: str, network: ModelRunner) -> None:
        self.name = name
        self._network = network

    def score(self, query: str, passages: Sequence[str]) -> list[float]:
        """A logit for each passage, higher the better it answers. The time taken grows with the pairs' lengths."""
        question = _single_spaced(query)
        return [result.item() for result in self._network.run_each([(question, _single_spaced(p)) for p in passages])]


_rerankers: dict[tuple[Path, Model], Reranker] = {}
_loading = threading.Lock()


def current_reranker() -> Reranker | None:
    """None when it is off, cannot be used, or is not ready yet. Asking for it is what has it fetched."""
    try:
        model = chosen_reranker()
        return _load(settings.SECONDED_MODELS, model) if model else None
    except ModelUnavailable as error:
        warn_once(str(error))
        return None


def _load(models: Path, model: Model) -> Reranker | None:
    with _loading:
        if (models, model) not in _rerankers:
            if not is_prepared(models, model):
                prepare_soon(models, model)
                return None
            folder = model_folder(models, model)
            try:
                network = ModelRunner(folder, Recipe.read(folder), tokenizer=_borrowed_tokenizer(models, model))
            except Exception as error:  # onnxruntime's errors share no narrower base.
                raise damaged_model_error(folder) from error
            _rerankers[models, model] = Reranker(model.label, network)
        return _rerankers[models, model]


def _borrowed_tokenizer(models: Path, model: Model) -> Path | None:
    """The two default models have one vocabulary, which takes 300 MB. They differ only in how they treat spaces."""
    return model_folder(models) / TOKENIZER if model == DEFAULT_RERANKER and is_prepared(models) else None


def _single_spaced(text: str) -> str:
    return " ".join(text.split())
