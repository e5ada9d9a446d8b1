"""Build a BERT or RoBERTa encoder as an ONNX graph, straight from its weights: exporting it would need PyTorch.

The graph takes the token ids of one text, or of one pair. It has no batches, because quantisation takes its scales
from all the values it sees, and a text's vector would then depend on its neighbours.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from onnx import TensorProto, helper
from safetensors.numpy import load_file

from inference.graphs.builder import Graph
from inference.model_files.catalogue import GRAPH, SOURCE_CONFIG, SOURCE_GRAPHS, SOURCE_WEIGHTS, WEIGHTS, Model, Role
from inference.model_files.recipe import first_position, read_json


def can_build(config: dict[str, Any]) -> bool:
    return (
        config.get("model_type") in ("bert", "roberta", "xlm-roberta")
        and config.get("hidden_act", "gelu") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and "auto_map" not in config  # It comes with code of its own, whatever type it claims.
    )


def usable_files(model: Model, config: dict[str, Any]) -> list[str]:
    """The published files that it could be made from, best first."""
    if model.role == Role.ENTAILMENT:
        return [*SOURCE_GRAPHS, SOURCE_WEIGHTS]
    return [SOURCE_WEIGHTS, *SOURCE_GRAPHS] if can_build(config) else list(SOURCE_GRAPHS)


def write_encoder(source: Path, target: Path, *, pooling: str, reranks: bool) -> None:
    graph = Graph()
    config = read_json(source / SOURCE_CONFIG)
    # NumPy can read bfloat16 weights because importing onnx has taught it the type.
    weights = {_usual_name(name): weight for name, weight in load_file(source / SOURCE_WEIGHTS).items()}
    encoder = Encoder(graph, config, weights)
    types = "types" if reranks and config.get("type_vocab_size", 2) > 1 else None
    states = encoder.encode("ids", types, first_only=pooling == "cls")
    result, width = (encoder.score(states), 1) if reranks else (states, config["hidden_size"])
    graph.save(
        target / GRAPH,
        weights=WEIGHTS,
        takes=[helper.make_tensor_value_info(name, TensorProto.INT64, ["tokens"]) for name in ("ids", types) if name],
        gives=[helper.make_tensor_value_info(result, TensorProto.FLOAT, ["rows", width])],
    )


def _usual_name(name: str) -> str:
    name = re.sub(r"^(bert|roberta)\.", "", name)
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")


@dataclass(frozen=True)
class Encoder:
    graph: Graph
    config: dict[str, Any]
    weights: dict[str, NDArray[Any]]

    def encode(self, ids: str, types: str | None, *, first_only: bool) -> str:
        *layers, last = (f"encoder.layer.{number}" for number in range(self.config["num_hidden_layers"]))
        states = self._embed(ids, types)
        for layer in layers:
            states = self._layer(layer, states, context=states)
        # When only the first token's state is read, the last layer need not compute the others.
        wanted = self.graph.apply("Gather", states, self.graph.integers(0)) if first_only else states
        return self._layer(last, wanted, context=states)

    def score(self, first: str) -> str:
        is_bert = self.config["model_type"] == "bert"
        hidden, output = ("pooler.dense", "classifier") if is_bert else ("classifier.dense", "classifier.out_proj")
        return self._exact_linear(output, self.graph.apply("Tanh", self._exact_linear(hidden, first)))

    def _embed(self, ids: str, types: str | None) -> str:
        graph = self.graph
        words = graph.look_up(self.weights["embeddings.word_embeddings.weight"], ids)
        positions = graph.floats(self.weights["embeddings.position_embeddings.weight"][first_position(self.config) :])
        positions = graph.apply("Slice", positions, graph.integers(0), graph.apply("Shape", ids))
        table = self.weights["embeddings.token_type_embeddings.weight"]
        token_type = graph.apply("Gather", graph.floats(table), types) if types else graph.floats(table[0])
        return self._add_and_normalise("embeddings", graph.apply("Add", words, token_type), positions)

    def _layer(self, name: str, states: str, *, context: str) -> str:
        attended = self._linear(
            f"{name}.attention.output.dense", self._attend(f"{name}.attention.self", states, context)
        )
        states = self._add_and_normalise(f"{name}.attention.output", attended, states)
        expanded = self.graph.apply("Gelu", self._linear(f"{name}.intermediate.dense", states))
        return self._add_and_normalise(f"{name}.output", self._linear(f"{name}.output.dense", expanded), states)

    def _attend(self, name: str, states: str, context: str) -> str:
        query, key = self._by_head(f"{name}.query", states, [1, 0, 2]), self._by_head(f"{name}.key", context, [1, 2, 0])
        scores = self.graph.apply("MatMul", query, key)
        return self._mix(scores, self._by_head(f"{name}.value", context, [1, 0, 2]))

    def _by_head(self, name: str, values: str, order: list[int]) -> str:
        graph, width, heads = self.graph, self.config["hidden_size"], self.config["num_attention_heads"]
        split = graph.apply("Reshape", self._linear(name, values), graph.integers(-1, heads, width // heads))
        return graph.apply("Transpose", split, perm=order)

    def _mix(self, scores: str, values: str, *, terms: int = 1) -> str:
        """`terms` is how many products each score is the sum of."""
        graph, width, heads = self.graph, self.config["hidden_size"], self.config["num_attention_heads"]
        shares = graph.apply("Softmax", graph.apply("Mul", scores, graph.floats((terms * width // heads) ** -0.5)))
        mixed = graph.apply("MatMul", shares, values)
        return graph.apply("Reshape", graph.apply("Transpose", mixed, perm=[1, 0, 2]), graph.integers(-1, width))

    def _linear(self, name: str, values: str) -> str:
        return self.graph.linear(values, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def _exact_linear(self, name: str, values: str) -> str:
        weight, bias = (self.graph.floats(self.weights[f"{name}.{part}"]) for part in ("weight", "bias"))
        return self.graph.apply("Gemm", values, weight, bias, transB=1)

    def _add_and_normalise(self, name: str, values: str, residual: str) -> str:
        return self._normalise(name, self.graph.apply("Add", values, residual))

    def _normalise(self, name: str, values: str) -> str:
        graph = self.graph
        scale, bias = (graph.floats(self.weights[f"{name}.LayerNorm.{part}"]) for part in ("weight", "bias"))
        return graph.apply("LayerNormalization", values, scale, bias, epsilon=self.config.get("layer_norm_eps", 1e-12))
