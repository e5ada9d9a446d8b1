"""Write an ONNX graph one operator at a time, with its matrices in eight bits."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

_OPSETS = [helper.make_opsetid("", 20)]  # The first with Gelu.
_RUNTIMES_OWN = helper.make_opsetid("com.microsoft", 1)
_BLOCK, _IN_INTEGERS = 128, 4

# x86 processors without VNNI add pairs of products in 16 bits. Larger weights overflow there, and ruin every vector.
_WEIGHT_LIMIT = 63


class Graph:
    """Each method adds to the graph and returns the name of the value that it made."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def constant(self, array: NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name

    def floats(self, values: NDArray[Any] | float) -> str:
        return self.constant(np.asarray(values, np.float32))

    def integers(self, *values: int) -> str:
        return self.constant(np.asarray(values, np.int64))

    def apply(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"value_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def look_up(self, table: NDArray[Any], indices: str) -> str:
        """Pick rows of a table."""
        # In slices, since a second copy of a multilingual vocabulary would take 400 MB.
        slices = [_quantise(table[start : start + 10_000], limit=127) for start in range(0, len(table), 10_000)]
        rows, scales = (np.concatenate(parts) for parts in zip(*slices, strict=True))
        picked = self.apply("Cast", self.apply("Gather", self.constant(rows), indices), to=TensorProto.FLOAT)
        return self.apply("Mul", picked, self.apply("Gather", self.floats(scales), indices))

    def linear(self, values: str, weight: NDArray[Any], bias: NDArray[Any]) -> str:
        """Compute `values @ weight.T + bias` in integers, quantising the values as they come."""
        rows, scales = _quantise(weight, limit=_WEIGHT_LIMIT)
        quantised, scale, zero = (f"value_{len(self._nodes)}_{part}" for part in ("quantised", "scale", "zero"))
        self._nodes.append(helper.make_node("DynamicQuantizeLinear", [values], [quantised, scale, zero]))
        product = self.apply("MatMulInteger", quantised, self.constant(rows.T), zero)
        product = self.apply("Cast", product, to=TensorProto.FLOAT)
        product = self.apply("Mul", product, self.apply("Mul", scale, self.floats(scales.ravel())))
        return self.apply("Add", product, self.floats(bias))

    def linear_in_blocks(self, values: str, weight: NDArray[Any], bias: NDArray[Any]) -> str:
        """The same, with a scale for each block of weights and of values. A few huge values then spoil no others."""
        outputs, inputs = weight.shape
        rows, scales = _quantise(weight.reshape(-1, _BLOCK), limit=127)
        blocks = self.constant((rows.astype(np.int16) + 128).astype(np.uint8).reshape(outputs, -1, _BLOCK))
        sizes = {"K": inputs, "N": outputs, "bits": 8, "block_size": _BLOCK, "accuracy_level": _IN_INTEGERS}
        scaled_by = self.floats(scales.reshape(outputs, -1))
        product = self.apply("MatMulNBits", values, blocks, scaled_by, domain=_RUNTIMES_OWN.domain, **sizes)
        return self.apply("Add", product, self.floats(bias))

    def save(
        self, path: Path, *, weights: str, takes: list[onnx.ValueInfoProto], gives: list[onnx.ValueInfoProto]
    ) -> None:
        graph = helper.make_graph(self._nodes, path.stem, takes, gives, self._constants)
        model = helper.make_model_gen_version(graph, opset_imports=_OPSETS)
        model.opset_import.append(_RUNTIMES_OWN)
        save_with_weights(model, path, weights)


def save_with_weights(model: onnx.ModelProto, path: Path, weights: str) -> None:
    """Keep the weights in a file of their own, which onnxruntime maps, so that all processes share one copy."""
    onnx.save_model(model, path, save_as_external_data=True, location=weights)
    # onnx makes that file private, but an image may be built by one user and run by another.
    shutil.copymode(path, path.with_name(weights))


def _quantise(matrix: NDArray[Any], *, limit: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Return integers up to `limit`, and for each row the scale that turns them back."""
    rows = matrix.astype(np.float32)
    peaks = np.maximum(rows.max(axis=1, keepdims=True), -rows.min(axis=1, keepdims=True))
    scales = np.where(peaks > 0, peaks / limit, 1).astype(np.float32)
    rows /= scales
    return rows.round(out=rows).astype(np.int8), scales
