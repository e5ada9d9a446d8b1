import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from inference.entailment import infer_if_ready, lifetime
from inference.graphs.deberta import adopt_classifier
from inference.model_files.catalogue import GRAPH, READ_LAYERS
from tests.seconded.running import eventually

# From transformers, in fp32.
REFERENCES = json.loads(Path(__file__).with_name("reference-logits.json").read_text(encoding="utf-8"))

pytestmark = pytest.mark.usefixtures("django_db_setup")


@pytest.mark.parametrize("reference", REFERENCES, ids=range(len(REFERENCES)))
def test_our_graph_agrees_with_the_published_model(reference):
    with lifetime.borrowed_entailer() as entailer:
        logits = entailer.states((reference["premise"], reference["hypothesis"])).logits

    assert logits == pytest.approx(reference["logits"], abs=0.3)


@pytest.mark.parametrize("pair", [("", ""), ("a", "\u200b"), ("word " * 5000, "字" * 5000), ("x [SEP] y", "🙂 [CLS]")])
def test_any_text_gets_an_answer_that_points_inside_it(pair):
    inference = infer_if_ready([pair])[pair]

    assert np.isfinite(inference).all()
    assert 0 <= inference.start <= inference.end <= len(pair[1])


def test_the_model_is_freed_when_idle_and_not_while_in_use(monkeypatch):
    monkeypatch.setattr(lifetime, "IDLE_SECONDS", 0)
    with lifetime.borrowed_entailer() as entailer:
        infer_if_ready([("a", "b")])
        lifetime._holder._timer.join()
        assert lifetime._holder.entailer is entailer

    eventually(lambda: lifetime._holder.entailer is None)


def test_a_published_graph_is_made_to_give_its_upper_layers_too(tmp_path):
    biases = [f"deberta.encoder.layer.{number}.output.LayerNorm.bias" for number in range(12)]
    nodes = [helper.make_node("Add", [f"s{at}", bias], [f"s{at + 1}"]) for at, bias in enumerate(biases)]
    first, last = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [1]) for name in ("s0", "s12"))
    constants = [numpy_helper.from_array(np.ones(1, np.float32), bias) for bias in biases]
    onnx.save(
        helper.make_model(helper.make_graph(nodes, "published", [first], [last], constants)), tmp_path / "in.onnx"
    )
    (tmp_path / "encoder.weights").touch()

    adopt_classifier(tmp_path / "in.onnx", tmp_path)

    assert [each.name for each in onnx.load(tmp_path / GRAPH).graph.output] == [
        "s12",
        *(f"s{n + 1}" for n in READ_LAYERS),
    ]
