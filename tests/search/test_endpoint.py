import numpy as np
import pytest

from inference.model_files.catalogue import ModelUnavailable
from inference.model_files.chosen import chosen_embedder


def test_it_sends_the_key_the_model_and_batches_of_the_chosen_size(endpoint, settings):
    settings.SECONDED_EMBEDDER_OPTIONS |= {"SECONDED_EMBEDDER_BATCH": "2", "SECONDED_EMBEDDER_DIMENSIONS": "64"}

    rows = chosen_embedder().ask(["disk", "", "storage"], seconds=30)

    usual = {"model": "small", "encoding_format": "float", "dimensions": 64}
    assert endpoint.requests == [usual | {"input": ["disk", "."]}, usual | {"input": ["storage"]}]
    assert endpoint.keys == {"Bearer sesame"}
    assert np.sum(rows * rows[[2, 1, 0]], axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    "reply",
    ["<html>", "[]", '{"data": []}', '{"data": [1]}']
    + [f'{{"data": [{{"embedding": {vector}}}]}}' for vector in ["[]", "[NaN]", "[1e99]", '"AAAA"', "[[1]]", "null"]],
)
def test_a_reply_that_is_not_vectors_is_refused(endpoint, reply):
    endpoint.reply = reply

    with pytest.raises(ModelUnavailable, match="not one vector for each text"):
        chosen_embedder().ask(["disk"], seconds=30)


def test_vectors_too_large_to_store_are_refused(endpoint):
    endpoint.dimensions = 4096

    with pytest.raises(ModelUnavailable, match="SECONDED_EMBEDDER_DIMENSIONS"):
        chosen_embedder().ask(["disk"], seconds=30)


@pytest.mark.parametrize(
    ("option", "value"), [("MODEL", " "), ("KEY", "sesame\nx"), ("BATCH", "0"), ("BATCH", "1.5"), ("TIMEOUT", "nan")]
)
def test_a_bad_option_is_named(settings, option, value):
    settings.SECONDED_EMBEDDER = "http://127.0.0.1/v1"
    settings.SECONDED_EMBEDDER_OPTIONS = {"SECONDED_EMBEDDER_MODEL": "small", f"SECONDED_EMBEDDER_{option}": value}

    with pytest.raises(ModelUnavailable, match=f"SECONDED_EMBEDDER_{option} must"):
        chosen_embedder()


@pytest.mark.parametrize("setting", ["http://me:sesame@127.0.0.1", "me:sesame@127.0.0.1", "./sesame", "http://"])
def test_a_bad_setting_is_not_quoted(settings, setting):
    settings.SECONDED_EMBEDDER = setting
    settings.SECONDED_EMBEDDER_OPTIONS = {"SECONDED_EMBEDDER_MODEL": "small"}

    with pytest.raises(ModelUnavailable, match="SECONDED_EMBEDDER") as raised:
        chosen_embedder()

    assert "sesame" not in str(raised.value)
