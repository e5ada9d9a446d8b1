import errno
import json
import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import onnx
import pytest

from inference.embedders.local import load
from inference.model_files import prepare as preparation
from inference.model_files.catalogue import (
    GRAPH,
    MODEL,
    TOKENIZER,
    WEIGHTS,
    ModelUnavailable,
    is_prepared,
    model_folder,
)
from inference.model_files.prepare import prepare
from seconded.instance import Instance

IMPORTS = """
import os, sys
from pathlib import Path
from inference.embedders.local import load
from inference.model_files.catalogue import ModelUnavailable, is_prepared
from inference.model_files.prepare import prepare
"""
REFERENCE = json.loads(Path(__file__).with_name("reference-vectors.json").read_bytes())
TEXTS = [item["text"] for item in REFERENCE]
FILES = {GRAPH, WEIGHTS, TOKENIZER}


@pytest.fixture(scope="module")
def models():
    models = Instance.from_environment().models
    prepare(models, print)
    return models


@pytest.fixture
def embedder(models):
    return load(models)


@pytest.fixture
def refusing_hub():
    """A hub that has nothing, and the list of requests that it got."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.path)
            self.send_error(503)

        do_GET = do_HEAD

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def write_files(folder, progress=print, model=None):
    """Take the place of the download and the build, where only their publishing is under test."""
    for name in FILES:
        (folder / name).write_text("not a model")


def run_python(code, **environment):
    """Run in a new process, since the libraries read the environment as they are imported."""
    result = subprocess.run(
        [sys.executable, "-c", f"{IMPORTS}\n{code}"],
        env=os.environ | {"HF_HUB_OFFLINE": "", "no_proxy": "127.0.0.1"} | environment,
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert result.stderr == ""
    return result.stdout.splitlines()


def try_to_prepare(models, **environment):
    code = f"try: prepare(Path({str(models)!r}), print)\nexcept ModelUnavailable as error: print(error)"
    return run_python(code, **environment)


def test_the_vectors_agree_with_the_original_model(embedder):
    vectors = embedder.embed(TEXTS)

    assert embedder.name == MODEL
    assert vectors.dtype == np.float32
    assert np.sum(vectors * [item["vector"] for item in REFERENCE], axis=1).min() > 0.99


def test_a_vector_depends_on_neither_its_batch_nor_other_threads(embedder):
    with ThreadPoolExecutor(4) as pool:
        alone = np.vstack(list(pool.map(embedder.embed, [[text] for text in TEXTS * 8])))

    assert np.array_equal(alone, embedder.embed(TEXTS * 8))


def test_odd_texts_get_unit_vectors_too(embedder):
    vectors = embedder.embed(["", " ", "\0", "\ud800", "<pad></s>", "锁" * 100_000])

    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)


def test_no_texts_give_no_rows(embedder):
    assert embedder.embed([]).shape == (0, 384)


def test_only_the_first_512_tokens_count(embedder):
    # Two of the 512 mark the start and the end.
    just_inside = embedder.embed(["a " * 509 + "cat", "a " * 509 + "dog"])
    just_outside = embedder.embed(["a " * 510 + "cat", "a " * 510 + "dog"])

    assert not np.array_equal(*just_inside)
    assert np.array_equal(*just_outside)


def test_no_pair_of_products_can_overflow_on_a_processor_without_vnni(models):
    graph = onnx.load(model_folder(models) / GRAPH).graph
    names = {node.input[1] for node in graph.node if node.op_type == "MatMulInteger"}
    weights = [onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer if tensor.name in names]

    assert 2 * 255 * max(int(np.abs(weight).max()) for weight in weights) < 2**15


def test_only_what_is_needed_is_kept_and_all_of_it_is_equally_readable(models):
    files = list(model_folder(models).iterdir())

    assert {file.name for file in files} == FILES
    assert len({file.stat().st_mode for file in files}) == 1


def test_the_model_is_loaded_once_and_as_soon_as_it_is_there(models, tmp_path):
    assert load(tmp_path) is None

    model_folder(tmp_path).symlink_to(model_folder(models))
    with ThreadPoolExecutor(4) as pool:
        (embedder,) = set(pool.map(load, [tmp_path] * 4))

    assert embedder.name == MODEL


def test_a_damaged_model_is_reported_with_the_way_out(tmp_path):
    model_folder(tmp_path).mkdir()
    write_files(model_folder(tmp_path))

    with pytest.raises(ModelUnavailable, match="delete that folder"):
        load(tmp_path)


def test_importing_loads_no_heavy_library_and_turns_telemetry_off():
    code = """
print(sorted({"django", "huggingface_hub", "onnx", "onnxruntime"} & set(sys.modules)))
print(os.environ["ORT_DISABLE_TELEMETRY"], os.environ["HF_HUB_DISABLE_TELEMETRY"])
"""
    assert run_python(code, ORT_DISABLE_TELEMETRY="0", HF_HUB_DISABLE_TELEMETRY="0") == ["[]", "1 1"]


def test_a_prepared_model_needs_no_hub(models, refusing_hub):
    endpoint, requests = refusing_hub

    assert try_to_prepare(models, HF_ENDPOINT=endpoint) == []
    assert requests == []


def test_offline_mode_is_named_as_the_cause(tmp_path, refusing_hub):
    endpoint, requests = refusing_hub

    (message,) = try_to_prepare(tmp_path, HF_ENDPOINT=endpoint, HF_HUB_OFFLINE="1")

    assert "HF_HUB_OFFLINE is set; unset it" in message
    assert requests == []


def test_a_failing_hub_is_asked_only_once(tmp_path, refusing_hub):
    endpoint, requests = refusing_hub

    (message,) = try_to_prepare(tmp_path, HF_ENDPOINT=endpoint)

    assert "the hub answered 503" in message
    assert len(requests) == 1


def test_an_unreachable_hub_is_reported_in_one_line(tmp_path):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        (message,) = try_to_prepare(tmp_path, HF_ENDPOINT=f"http://127.0.0.1:{not_listening.getsockname()[1]}")

    assert "refused" in message
    assert "set HF_ENDPOINT to a mirror" in message


def test_a_build_that_fails_leaves_nothing_behind(tmp_path, monkeypatch):
    def fill_the_disk(folder, progress, model):
        write_files(folder)
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(preparation, "_build", fill_the_disk)

    with pytest.raises(ModelUnavailable, match="No space left on device"):
        prepare(tmp_path, print)

    assert [path.name for path in tmp_path.iterdir()] == [".lock"]


def test_a_killed_build_is_started_afresh(tmp_path, monkeypatch):
    run_python(f"""
from inference.model_files import prepare as preparation
preparation._build = lambda folder, progress, model: ((folder / "half").touch(), os._exit(1))
prepare(Path({str(tmp_path)!r}), print)
""")
    assert list(tmp_path.rglob("half"))
    assert not is_prepared(tmp_path)
    monkeypatch.setattr(preparation, "_build", write_files)

    prepare(tmp_path, print)

    assert is_prepared(tmp_path)
    assert not list(tmp_path.rglob("half"))


def test_a_folder_that_lost_a_file_is_prepared_again(tmp_path, monkeypatch):
    monkeypatch.setattr(preparation, "_build", write_files)
    prepare(tmp_path, print)
    (model_folder(tmp_path) / WEIGHTS).unlink()
    assert not is_prepared(tmp_path)

    prepare(tmp_path, print)

    assert is_prepared(tmp_path)


def test_of_two_at_once_one_builds_and_the_other_waits(tmp_path, monkeypatch):
    other_is_waiting = threading.Event()
    builds = []

    def build_slowly(folder, progress, model):
        write_files(folder)
        builds.append({"waited": other_is_waiting.wait(30), "published_early": is_prepared(tmp_path)})

    monkeypatch.setattr(preparation, "_build", build_slowly)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(prepare, [tmp_path] * 2, [lambda message: other_is_waiting.set()] * 2))

    assert builds == [{"waited": True, "published_early": False}]
    assert is_prepared(tmp_path)
