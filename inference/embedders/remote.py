"""An embedder at an endpoint, which can be down or slow, or be given another model under the same name."""

import logging
import threading
import time
from collections.abc import Sequence

import numpy as np

from inference.embedders.endpoint import Endpoint, Rejected, in_background
from inference.embedders.local import Embedder
from inference.embedders.scale import Scales, calibrate
from inference.embedders.vector_rows import Rows
from inference.model_files.catalogue import ModelUnavailable

logger = logging.getLogger(__name__)

# Sent along with everything. A model is known by the vector that it gives this sentence, so changing it re-embeds all.
PROBE = "The replica lags behind the primary."
# Not nearer to 1, since a quantised server's vectors vary with their batch.
SAME_MODEL_COSINE = 0.98

BATCH_SECONDS = 120
PROBE_SECONDS = 10
REST_SECONDS = 10
_SHORTEST_RETRY = 64


def is_same_model(one: Rows, other: Rows) -> bool:
    """Given the vectors that they gave PROBE."""
    return one.shape == other.shape and float(one @ other) >= SAME_MODEL_COSINE


def probe(endpoint: Endpoint) -> Rows:
    return np.array(endpoint.ask([PROBE], seconds=PROBE_SECONDS)[0])


class RemoteEmbedder(Embedder):
    is_remote = True

    def __init__(self, endpoint: Endpoint, name: str, signature: Rows, scales: Scales) -> None:
        self.name, self.scales = name, scales
        self._endpoint, self._signature = endpoint, signature
        self.batch = endpoint.batch * max(self.batch // endpoint.batch, 1) - 1  # PROBE fills the last request.
        self._problem: str | None = None
        self._next_check = 0.0
        self._checking = threading.Lock()

    def calibrated(self) -> Scales:
        prefix = self._endpoint.query_prefix
        return calibrate(self.embed, lambda texts: self._patiently([prefix + text for text in texts]))

    @property
    def problem(self) -> str | None:
        """Once it has failed, only a check in the background tries it again, so no second recall waits for it."""
        if self._problem and time.monotonic() >= self._next_check:
            self._check_soon()
        return self._problem

    def embed_query(self, text: str) -> Rows | None:
        if self.problem:
            return None
        try:
            return np.array(self._ask([self._endpoint.query_prefix + text], self._endpoint.query_timeout)[0])
        except Rejected:
            self._check_soon()  # One person's odd query must not turn meaning off for everyone.
        except ModelUnavailable as error:
            self._note(error)
        return None

    def embed(self, texts: Sequence[str]) -> Rows:
        if not texts:
            return np.empty((0, self._signature.size), np.float32)
        return self._patiently([self._endpoint.passage_prefix + text for text in texts])

    def _patiently(self, texts: Sequence[str]) -> Rows:
        """Halve what is rejected, first the batch and then the text, so that no passage holds up the others."""
        try:
            return self._ask(texts, BATCH_SECONDS)
        except Rejected:
            self._ask([], PROBE_SECONDS)  # If this is rejected too, the texts were not to blame.
        if len(texts) > 1:
            half = len(texts) // 2
            return np.vstack([self._patiently(texts[:half]), self._patiently(texts[half:])])
        if len(texts[0]) > _SHORTEST_RETRY:
            return self._patiently([texts[0][: len(texts[0]) // 2]])
        logger.warning("The embedding endpoint rejects a passage, which only keywords will find.")
        return np.zeros((1, self._signature.size), np.float32)

    def _ask(self, texts: Sequence[str], seconds: float) -> Rows:
        rows = self._endpoint.ask([*texts, PROBE], seconds=seconds)
        if not is_same_model(rows[-1], self._signature):
            raise ModelUnavailable("The embedding endpoint now serves another model; a worker will embed afresh.")
        return rows[:-1]

    def _note(self, error: ModelUnavailable) -> None:
        if self._problem is None:
            logger.warning("Searching by keyword only. %s", error)
        self._next_check = time.monotonic() + REST_SECONDS
        self._problem = str(error)

    def _check_soon(self) -> None:
        if self._checking.acquire(blocking=False):
            in_background(self._check)

    def _check(self) -> None:
        try:
            self._ask([], self._endpoint.query_timeout)
            self._problem = None
        except ModelUnavailable as error:
            self._note(error)
        finally:
            self._checking.release()
