import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from inference import reranker as reranking
from inference.embedders.local import Prefixes, load
from inference.embedders.scale import Scale, calibrate
from inference.embedders.vector_rows import unit_rows
from inference.model_files.catalogue import Model, ModelUnavailable, Role, is_prepared
from inference.model_files.prepare import prepare
from seconded.instance import Instance
from tests.inference.tiny_models import WORDS, TinyModel
from tests.seconded.running import eventually

FAMILIES = ["bert", "xlm-roberta"]


@pytest.fixture
def models(tmp_path, settings):
    settings.SECONDED_MODELS = tmp_path / "models"
    return settings.SECONDED_MODELS


def embedder_of(tiny, models, **prefixes):
    prepare(models, print, Model(tiny.folder))
    return load(models, Model(tiny.folder), Prefixes(**prefixes))


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("pooling", ["cls_token", "mean_tokens", "max_tokens"])
def test_a_folders_model_is_pooled_as_it_asks(tmp_path, models, family, pooling):
    tiny = TinyModel(tmp_path / "tiny", family=family)
    tiny.write("1_Pooling/config.json", {f"pooling_mode_{pooling}": True, "pooling_mode_lasttoken": False})
    states = tiny.states("disk full lock")
    expected = {"cls_token": states[0], "mean_tokens": states.mean(0), "max_tokens": states.max(0)}[pooling]

    [vector] = embedder_of(tiny, models).embed(["disk full lock"])

    assert vector @ unit_rows(expected) > 0.999


def test_prefixes_and_length_are_honoured(tmp_path, models):
    tiny = TinyModel(tmp_path / "e5-small-tiny")
    tiny.write("sentence_bert_config.json", {"max_seq_length": 6, "do_lower_case": True})

    embedder = embedder_of(tiny, models)

    assert embedder.embed_query("DISK full lock") @ unit_rows(tiny.states("query : disk full").mean(0)) > 0.999
    assert embedder.embed(["disk full lock"])[0] @ unit_rows(tiny.states("passage : disk full").mean(0)) > 0.999
    assert embedder_of(tiny, models, passage="").name != embedder.name


def test_a_model_of_another_type_runs_from_its_own_onnx(tmp_path, models):
    tiny = TinyModel(tmp_path / "tiny")
    tiny.write("config.json", {"model_type": "mpnet"})
    table = np.random.default_rng(0).normal(size=(len(WORDS), 8)).astype(np.float32)
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["last_hidden_state"])],
        "tiny",
        [
            helper.make_tensor_value_info(name, TensorProto.INT64, ["b", "t"])
            for name in ["input_ids", "attention_mask"]
        ],
        [helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, ["b", "t", 8])],
        [numpy_helper.from_array(table, "table")],
    )
    published = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 20)])
    onnx.save(published, tiny.folder / "model.onnx")

    [vector] = embedder_of(tiny, models).embed(["disk"])

    assert vector == pytest.approx(unit_rows(table[[0, WORDS.index("disk"), 2]].mean(0)), abs=1e-6)


def test_a_folders_name_follows_its_weights(tmp_path, models):
    first = embedder_of(TinyModel(tmp_path / "tiny"), models)
    same = embedder_of(TinyModel(tmp_path / "tiny"), tmp_path / "second process")
    changed = TinyModel(tmp_path / "tiny", seed=1)

    assert not is_prepared(models, Model(changed.folder))
    assert first.name == same.name != embedder_of(changed, tmp_path / "third process").name


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("tokenizer.json", None, "has no tokenizer.json"),
        ("model.safetensors", None, "has neither model.safetensors nor"),
        ("model.safetensors", "version https://git-lfs", "Cannot use tiny"),
        ("tokenizer.json", "{}", "Cannot use tiny"),
        ("config.json", "", "config.json is not valid JSON"),
        ("config.json", '{"model_type": "t5"}', "its type is t5"),
        ("config.json", '{"model_type": "bert"}', "it lacks 'num_hidden_layers'"),
        ("modules.json", '[{"type": "models.Dense"}]', "has a Dense step"),
    ],
)
def test_a_model_that_cannot_be_used_gets_one_line(tmp_path, models, file, content, cause):
    tiny = TinyModel(tmp_path / "tiny")
    (tiny.folder / file).unlink(missing_ok=True)
    if content is not None:
        (tiny.folder / file).write_text(content)

    with pytest.raises(ModelUnavailable, match=cause) as raised:
        embedder_of(tiny, models)

    assert "\n" not in str(raised.value)
    assert not is_prepared(models, Model(tiny.folder))


def test_a_model_whose_cosines_are_all_high_is_put_on_the_default_models_scale():
    prepare(Instance.from_environment().models, print)
    default = load(Instance.from_environment().models)

    def crowded(texts):
        """Turns a cosine of c into 0.75 + c / 4."""
        return np.hstack([default.embed(texts) / 2, np.full((len(texts), 1), 0.75**0.5)])

    scales = calibrate(crowded, crowded)

    assert default.scales.between_texts == default.scales.from_query == Scale(1, 0)
    for scale in (scales.between_texts, scales.from_query):
        assert [scale(0.75 + cosine / 4) for cosine in (0.5, 0.8)] == pytest.approx([0.5, 0.8], abs=0.01)
        assert scale(scale.raw(0.7)) == pytest.approx(0.7)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_reranker_scores_each_pair(tmp_path, models, settings, family):
    tiny = TinyModel(tmp_path / "tiny", family=family, reranks=True)
    settings.SECONDED_RERANKER = str(tiny.folder)
    prepare(models, print, Model(tiny.folder, role=Role.RERANKER))
    reranker = reranking.current_reranker()
    passages = ["lock wait lock wait", "disk", "full disk"]

    scores = reranker.score("disk full", passages)

    assert scores == pytest.approx([tiny.logit("disk full", passage) for passage in passages], abs=0.05)
    assert reranker.score("disk", []) == []
    assert np.isfinite(reranker.score("disk " * 999, ["", "\ud800", "lock " * 999])).all()


def test_the_reranker_is_prepared_in_the_background_when_first_asked_for(tmp_path, models, settings):
    assert reranking.current_reranker() is None
    assert not models.exists()
    settings.SECONDED_RERANKER = str(TinyModel(tmp_path / "tiny", reranks=True).folder)

    assert reranking.current_reranker() is None
    eventually(reranking.current_reranker)


def test_a_reranker_that_cannot_be_prepared_is_explained_in_the_log(tmp_path, models, settings, caplog):
    settings.SECONDED_RERANKER = str(TinyModel(tmp_path / "tiny").folder)

    eventually(lambda: reranking.current_reranker() or caplog.messages)

    assert caplog.messages == ["tiny is not a cross-encoder; choose a reranking model."]
