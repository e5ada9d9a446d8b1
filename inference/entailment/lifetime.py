"""Fetching the entailment model without making anyone wait, and holding it in memory only while it is used."""

import ctypes
import gc
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import Enum, auto
from pathlib import Path
from time import monotonic

from django.conf import settings

from inference.embedders.local import damaged_model_error, warn_once
from inference.entailment.entailer import Entailer, Inference, Pair
from inference.model_files.background import RETRY_SECONDS, has_failed, prepare_soon
from inference.model_files.catalogue import ENTAILMENT_MODEL, is_prepared, model_folder
from inference.model_files.chosen import chosen_entailment_model

IDLE_SECONDS = 60.0


class Availability(Enum):
    READY = auto()
    COMING = auto()
    ABSENT = auto()  # It is turned off, or cannot be had.


def is_off() -> bool:
    return chosen_entailment_model() is None


def is_loadable() -> bool:
    """Whether this machine has it. Any process may ask: nothing is fetched or loaded."""
    return not is_off() and is_prepared(settings.SECONDED_MODELS, ENTAILMENT_MODEL)


def availability() -> Availability:
    """For workers. Asking is what has it fetched, and tried again some minutes after a failure."""
    if is_off():
        return Availability.ABSENT
    if is_loadable():
        return Availability.ABSENT if monotonic() < _holder.damaged_until else Availability.READY
    prepare_soon(settings.SECONDED_MODELS, ENTAILMENT_MODEL)
    return Availability.ABSENT if has_failed(settings.SECONDED_MODELS, ENTAILMENT_MODEL) else Availability.COMING


class _Holder:
    def __init__(self) -> None:
        self.entailer: Entailer | None = None
        self.damaged_until = 0.0
        self._lock = threading.Lock()
        self._borrowers = 0
        self._timer: threading.Timer | None = None

    def take(self, folder: Path) -> Entailer | None:
        with self._lock:
            self._borrowers += 1
            try:
                self.entailer = self.entailer or Entailer(folder)
            except Exception:  # onnxruntime's errors share no narrower base.
                warn_once(str(damaged_model_error(folder)))
                self.damaged_until = monotonic() + RETRY_SECONDS
            return self.entailer

    def give_back(self) -> None:
        with self._lock:
            self._borrowers -= 1
            if self._timer:
                self._timer.cancel()
            self._timer = threading.Timer(IDLE_SECONDS, self._free)
            self._timer.daemon = True
            self._timer.start()

    def _free(self) -> None:
        with self._lock:
            if self._borrowers:
                return
            self.entailer = None
        gc.collect()
        # Or glibc would keep the vocabulary's 350 MB for later. Other C libraries lack the call.
        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)


_holder = _Holder()


@contextmanager
def borrowed_entailer() -> Iterator[Entailer | None]:
    """For workers. None unless the model is ready."""
    if availability() is not Availability.READY:
        yield None
        return
    try:
        yield _holder.take(model_folder(settings.SECONDED_MODELS, ENTAILMENT_MODEL))
    finally:
        _holder.give_back()


def infer_if_ready(pairs: Sequence[Pair]) -> dict[Pair, Inference]:
    """For workers. With no model there are no answers, and with no question it is not loaded."""
    if not pairs:
        return {}
    with borrowed_entailer() as entailer:
        return dict(zip(pairs, entailer.infer(pairs), strict=True)) if entailer else {}
