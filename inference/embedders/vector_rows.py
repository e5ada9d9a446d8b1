"""What every embedder returns: one row of length one for each text."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inference.model_files.catalogue import ModelUnavailable

Rows = NDArray[np.float32]

# At two bytes each, no more fit in one of PostgreSQL's pages.
MAX_DIMENSIONS = 3900


def unit_rows(vectors: ArrayLike) -> Rows:
    rows = np.asarray(vectors, np.float32)
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12), np.float32)


def require_storable(dimensions: int) -> None:
    if dimensions > MAX_DIMENSIONS:
        raise ModelUnavailable(
            f"The model's vectors have {dimensions} dimensions, and at most {MAX_DIMENSIONS} can be stored; "
            "choose a smaller model, or ask an endpoint for fewer with SECONDED_EMBEDDER_DIMENSIONS."
        )
