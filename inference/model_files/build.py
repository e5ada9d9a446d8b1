"""Turn a model's published files into the ones that we run, or say why that cannot be done."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from inference.embedders.vector_rows import require_storable
from inference.graphs.deberta import adopt_classifier, write_classifier
from inference.graphs.encoder import can_build, usable_files, write_encoder
from inference.model_files.catalogue import (
    DEFAULT_EMBEDDER,
    DEFAULTS,
    GRAPH,
    SOURCE_CONFIG,
    SOURCE_GRAPHS,
    SOURCE_WEIGHTS,
    STAMP,
    TOKENIZER,
    Model,
    ModelUnavailable,
    Role,
    files_stamp,
    short_digest,
)
from inference.model_files.recipe import published_recipe, read_json
from inference.runtime import ModelRunner


def build(model: Model, source: Path, target: Path, progress: Callable[[str], None]) -> None:
    try:
        _build(model, source, target, progress)
    except ModelUnavailable:
        raise
    except Exception as error:  # The files can hold anything, and the libraries that read them share no narrower base.
        if isinstance(error, OSError) and error.errno and not str(error.filename).startswith(str(source)):
            raise  # The cache's fault, which has another remedy.
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).strip().partition("\n")[0][:200]
        raise ModelUnavailable(f"Cannot use {model.label} ({cause}); replace its files, or choose another.") from error


def _build(model: Model, source: Path, target: Path, progress: Callable[[str], None]) -> None:
    if not source.is_dir():
        raise ModelUnavailable(f"There is no folder {source}; give the one that holds the model's {SOURCE_CONFIG}.")
    for name in (SOURCE_CONFIG, TOKENIZER):
        if not (source / name).is_file():
            raise ModelUnavailable(f"{model.source} has no {name}; choose a model that has one.")
    stamped = files_stamp(model)
    recipe = published_recipe(model, source)
    weights = _weights(model, source)

    progress(f"Building {model.label} for the CPU")
    is_from_weights = weights[0].name == SOURCE_WEIGHTS
    if model.role == Role.ENTAILMENT and is_from_weights:
        write_classifier(source, target)
    elif model.role == Role.ENTAILMENT:
        adopt_classifier(weights[0], target)
    elif is_from_weights:
        write_encoder(source, target, pooling=recipe.pooling, reranks=model.reranks)
    else:
        for path in weights:
            shutil.copyfile(path, target / (GRAPH if path == weights[0] else path.name))
    shutil.copyfile(source / TOKENIZER, target / TOKENIZER)
    if model == DEFAULT_EMBEDDER:
        return

    fingerprint = short_digest(*(_digest(path) for path in (*weights, source / TOKENIZER, source / SOURCE_CONFIG)))
    replace(recipe, fingerprint=fingerprint).write(target)
    (target / STAMP).write_text(stamped)
    if files_stamp(model) != stamped:
        raise ModelUnavailable(f"{source} changed while it was being read; start again once it is complete.")
    if model not in DEFAULTS.values():
        _try_out(model, ModelRunner(target, recipe, share_tokenizer=False))


def _weights(model: Model, source: Path) -> list[Path]:
    config = read_json(source / SOURCE_CONFIG)
    for path in (source / name for name in usable_files(model, config)):
        if path.is_file():
            return [path, *sorted(path.parent.glob(f"{path.name}?data"))]
    if can_build(config):
        raise ModelUnavailable(f"{model.source} has neither {SOURCE_WEIGHTS} nor {SOURCE_GRAPHS[0]}; add one of them.")
    raise ModelUnavailable(
        f"{model.source} is not a plain BERT or RoBERTa model (its type is {config.get('model_type')}) and has no "
        f"{SOURCE_GRAPHS[0]}; export it to ONNX, or choose another."
    )


def _try_out(model: Model, network: ModelRunner) -> None:
    longest = "a trial " * 512
    result = network.run((longest, longest) if model.reranks else longest)
    if not np.isfinite(result).all() or (model.reranks and result.size != 1):
        raise ValueError("its output is not usable")
    require_storable(result.size)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
