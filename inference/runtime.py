"""Run a prepared model's tokenizer and graph."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np
import tokenizers
from numpy.typing import NDArray

from inference.model_files.catalogue import GRAPH, TOKENIZER
from inference.model_files.recipe import Recipe

Text = str | tuple[str, str]
T = TypeVar("T")
R = TypeVar("R")

MAX_THREADS = 4
# Few tokens are longer, so a huge text need not be tokenised only to be truncated.
_CHARACTERS_PER_TOKEN = 16
_INTEGERS = {"tensor(int64)": np.int64, "tensor(int32)": np.int32}

_compiling = threading.Lock()


class ModelRunner:
    """Threads may share one. Texts go through one at a time, so none is padded, or changed by its neighbours."""

    def __init__(
        self, folder: Path, recipe: Recipe, *, tokenizer: Path | None = None, share_tokenizer: bool = True
    ) -> None:
        import onnxruntime  # type: ignore[import-untyped]  # noqa: PLC0415

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # What goes wrong is raised as well.
        self._session = onnxruntime.InferenceSession(folder / GRAPH, options, providers=["CPUExecutionProvider"])
        self._inputs = {each.name: _INTEGERS[each.type] for each in self._session.get_inputs()}
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        self._recipe = recipe
        self._truncation = tokenizers.Truncation(recipe.max_tokens)
        path = (tokenizer or folder / TOKENIZER).resolve()
        with _compiling:
            self._tokenizer = _shared(path, path.stat().st_ctime_ns) if share_tokenizer else _compile(path)
        self._pool = ThreadPoolExecutor(min(_cores(), MAX_THREADS), thread_name_prefix="model")

    def map(self, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Several items share the cores. A single one stays on its caller's thread, so it waits behind no batch."""
        return [work(items[0])] if len(items) == 1 else list(self._pool.map(work, items))

    def run_each(self, texts: Sequence[Text]) -> list[NDArray[np.float32]]:
        return self.map(self.run, texts)

    def run_whole(self, pair: tuple[str, str]) -> tuple[tokenizers.Encoding, list[NDArray[np.float32]]]:
        """A pair's tokens, and all of the graph's outputs. A "[SEP]" that someone typed is only text."""
        encoding = self._tokenizer.encode(
            tuple(map(self._clean, pair)), truncation=self._truncation, encode_special_tokens=True
        )
        return encoding, self._session.run(None, self._feed(encoding))

    def pieces(self, ids: Sequence[int]) -> list[str]:
        return [self._tokenizer.id_to_token(each) or "" for each in ids]

    def run(self, text: Text) -> NDArray[np.float32]:
        """The pooled state of a text, or a cross-encoder's score for a pair."""
        cleaned = self._clean(text) if isinstance(text, str) else [self._clean(part) for part in text]
        encoding = self._tokenizer.encode(cleaned, truncation=self._truncation)
        [states] = self._session.run([self._output], self._feed(encoding))
        states = states.reshape(-1, states.shape[-1])
        pooling = self._recipe.pooling
        pooled = states[0] if pooling == "cls" else states.max(axis=0) if pooling == "max" else states.mean(axis=0)
        return np.array(pooled, np.float32)

    def _feed(self, encoding: tokenizers.Encoding) -> dict[str, NDArray[np.integer]]:
        return {name: np.array(_input(name, encoding), kind) for name, kind in self._inputs.items()}

    def _clean(self, text: str) -> str:
        start = text[: _CHARACTERS_PER_TOKEN * self._recipe.max_tokens]
        without_surrogates = start.encode(errors="replace").decode().strip()
        return without_surrogates.lower() if self._recipe.lower_case else without_surrogates


def _input(name: str, encoding: tokenizers.Encoding) -> list[int] | list[list[int]]:
    """The first two names are our own graphs'. The rest are those of published ones, which take a batch."""
    match name:
        case "ids":
            return encoding.ids
        case "types":
            return encoding.type_ids
        case "input_ids":
            return [encoding.ids]
        case "token_type_ids":
            return [encoding.type_ids]
        case "attention_mask":
            return [encoding.attention_mask]
    raise ValueError(f"its graph takes {name}, which we cannot supply")


@cache
def _shared(path: Path, changed_at: int) -> tokenizers.CompiledTokenizer:
    return _compile(path)


def _compile(path: Path) -> tokenizers.CompiledTokenizer:
    tokenizers.set_max_threads(1)
    tokenizer = tokenizers.Tokenizer.from_file(path)
    tokenizer.padding = None
    return tokenizer.compile()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
