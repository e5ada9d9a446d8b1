"""A DeBERTa-v2 classifier as an ONNX graph that gives its logits, and then the states of its upper layers.

The graph is built from the weights, or taken from a published one.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper
from safetensors.numpy import load_file

from inference.graphs.builder import Graph, save_with_weights
from inference.graphs.encoder import Encoder
from inference.model_files.catalogue import GRAPH, READ_LAYERS, SOURCE_CONFIG, SOURCE_WEIGHTS, WEIGHTS
from inference.model_files.recipe import MAX_TOKENS, read_json


def write_classifier(source: Path, target: Path) -> None:
    graph = Graph()
    logits, layers = _Deberta(graph, read_json(source / SOURCE_CONFIG), _weights(source)).classify()
    graph.save(
        target / GRAPH,
        weights=WEIGHTS,
        takes=[helper.make_tensor_value_info("ids", TensorProto.INT64, ["tokens"])],
        gives=[_output(name) for name in (logits, *(layers[number] for number in READ_LAYERS))],
    )


def adopt_classifier(published: Path, target: Path) -> None:
    """A layer ends where the bias of its last normalisation is added, however the exporter named that step."""
    model = onnx.load(published)
    for number in READ_LAYERS:
        bias = f"encoder.layer.{number}.output.LayerNorm.bias"
        [last] = [node for node in model.graph.node if any(name.endswith(bias) for name in node.input)]
        model.graph.output.append(_output(last.output[0]))
    save_with_weights(model, target / GRAPH, WEIGHTS)


def _weights(source: Path) -> dict[str, NDArray[Any]]:
    return {name.removeprefix("deberta."): weight for name, weight in load_file(source / SOURCE_WEIGHTS).items()}


def _output(name: str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, None)


@dataclass(frozen=True)
class _Deberta(Encoder):
    """BERT's layers, but positions count only in attention, and only as distances."""

    def classify(self) -> tuple[str, list[str]]:
        graph = self.graph
        layers = [
            self._normalise("embeddings", graph.look_up(self.weights["embeddings.word_embeddings.weight"], "ids"))
        ]
        for number in range(self.config["num_hidden_layers"]):
            layers.append(self._layer(f"encoder.layer.{number}", layers[-1], context=layers[-1]))
        first = graph.apply("Gather", layers[-1], graph.integers(0))
        return self._exact_linear("classifier", graph.apply("Gelu", self._exact_linear("pooler.dense", first))), layers[
            1:
        ]

    def _attend(self, name: str, states: str, context: str) -> str:
        graph = self.graph
        query, key, value = (
            self._by_head(f"{name}.{part}_proj", states, [1, 0, 2]) for part in ("query", "key", "value")
        )
        distances, nearest, farthest = self._distances

        def by_distance(content: str, projection: str, indices: str) -> str:
            table = graph.floats(self._positions(f"{name}.{projection}_proj"))
            in_use = graph.apply("Slice", table, nearest, farthest, graph.integers(2))
            return graph.apply("GatherElements", graph.apply("MatMul", content, in_use), indices, axis=2)

        def turned(values: str) -> str:
            return graph.apply("Transpose", values, perm=[0, 2, 1])

        scores = graph.apply(
            "Sum",
            graph.apply("MatMul", query, turned(key)),
            by_distance(query, "key", distances),
            turned(by_distance(key, "query", turned(distances))),
        )
        return self._mix(scores, value, terms=3)

    def _linear(self, name: str, values: str) -> str:
        return self.graph.linear_in_blocks(values, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    @cached_property
    def _distances(self) -> tuple[str, str, str]:
        """Each pair of tokens' row in the part of the table of distances that this text needs, and that part's ends."""
        graph, buckets = self.graph, self.config["position_buckets"]
        apart, exact = np.arange(MAX_TOKENS)[:, None] - np.arange(MAX_TOKENS), buckets // 2
        # Far distances share rows, on a logarithmic scale.
        share = np.log(np.maximum(abs(apart), exact) / exact) / np.log(
            (self.config["max_position_embeddings"] - 1) / exact
        )
        rows = np.where(abs(apart) <= exact, apart, (np.ceil(share * (exact - 1)) + exact) * np.sign(apart))
        table = graph.constant(np.clip(rows + buckets, 0, 2 * buckets - 1).astype(np.int64))
        length = graph.apply("Shape", "ids")
        rows_in_use = graph.apply("Slice", table, graph.integers(0, 0), graph.apply("Concat", length, length, axis=0))
        first, last = (
            graph.apply("Reshape", graph.apply(end, rows_in_use), graph.integers(1))
            for end in ("ReduceMin", "ReduceMax")
        )
        for_each_head = graph.integers(self.config["num_attention_heads"], 1, 1)
        indices = graph.apply("Expand", graph.apply("Sub", rows_in_use, first), for_each_head)
        return indices, first, graph.apply("Add", last, graph.integers(1))

    def _positions(self, projection: str) -> NDArray[Any]:
        """They do not depend on the text, so they are projected here and not on each run."""
        names = ("encoder.rel_embeddings.weight", "encoder.LayerNorm.weight", "encoder.LayerNorm.bias")
        table, scale, shift, weight, bias = (
            self.weights[name].astype(np.float32) for name in (*names, f"{projection}.weight", f"{projection}.bias")
        )
        spread = np.sqrt(table.var(axis=1, keepdims=True) + self.config["layer_norm_eps"])
        projected: NDArray[Any] = (
            (table - table.mean(axis=1, keepdims=True)) / spread * scale + shift
        ) @ weight.T + bias
        return projected.reshape(len(table), self.config["num_attention_heads"], -1).transpose(1, 2, 0)
