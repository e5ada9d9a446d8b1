"""Which model a setting names, and where its prepared files are kept."""

import hashlib
import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

MODEL = "ibm-granite/granite-embedding-107m-multilingual"

SOURCE_CONFIG = "config.json"
SOURCE_WEIGHTS = "model.safetensors"
SOURCE_GRAPHS = ("onnx/model.onnx", "model.onnx")
GRAPH = "encoder.onnx"
WEIGHTS = "encoder.weights"
TOKENIZER = "tokenizer.json"
RECIPE = "recipe.json"
STAMP = "source.stamp"

_ON_THE_HUB = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@(\w[\w.-]*))?", re.ASCII)


class ModelUnavailable(Exception):
    """The model cannot be fetched, built, read or reached. The message is one line: the cause, then the remedy."""


class Role(StrEnum):
    EMBEDDER = "embedder"
    RERANKER = "reranker"
    ENTAILMENT = "entailment"


@dataclass(frozen=True)
class Model:
    """A model that runs in our own processes."""

    source: str | Path  # Its name on the hub, or a folder.
    revision: str = "main"
    role: Role = Role.EMBEDDER

    @classmethod
    def named(cls, setting: str, role: Role = Role.EMBEDDER) -> "Model":
        default = DEFAULTS[role]
        if setting in ("default", default.source, f"{default.source}@{default.revision}"):
            return default
        if setting.startswith(("/", "~/")):
            return cls(Path(setting).expanduser(), role=role)
        if found := _ON_THE_HUB.fullmatch(setting):
            return cls(found[1], found[2] or "main", role)
        # The value is not quoted, since it could be a mistyped address with a password in it.
        variable, more = (
            ("SECONDED_RERANKER", "") if role == Role.RERANKER else ("SECONDED_EMBEDDER", ", an http(s) address")
        )
        raise ModelUnavailable(
            f"{variable} names no model: set it to default, off, a hub's OWNER/NAME{more} or a folder's absolute path."
        )

    @property
    def reranks(self) -> bool:
        return self.role == Role.RERANKER

    @property
    def label(self) -> str:
        """What users are shown, so not the whole of a path."""
        return self.source.name if isinstance(self.source, Path) else self.source


# Pinned, because vectors stored under the model's name must stay comparable with new ones.
DEFAULT_EMBEDDER = Model(MODEL, "d6cffd338414d6a1c1f5decfad5fec62eebc90d5")
DEFAULT_RERANKER = Model(
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", "1427fd652930e4ba29e8149678df786c240d8825", Role.RERANKER
)
# There is no choice of another, because `inference.entailment.heads` was fitted to these weights and these layers.
ENTAILMENT_MODEL = Model(
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    Role.ENTAILMENT,
)
READ_LAYERS = (8, 9, 10, 11)
DEFAULTS = {model.role: model for model in (DEFAULT_EMBEDDER, DEFAULT_RERANKER, ENTAILMENT_MODEL)}


def model_folder(models: Path, model: Model = DEFAULT_EMBEDDER) -> Path:
    name = model.label.replace("/", "--")[:150]
    if model in DEFAULTS.values():
        return models / f"{name}-int8"
    return models / f"{name}-{short_digest(str(model.source), model.revision, model.reranks)}"


def is_prepared(models: Path, model: Model = DEFAULT_EMBEDDER) -> bool:
    folder = model_folder(models, model)
    try:
        if model == DEFAULT_EMBEDDER:
            return all((folder / name).is_file() for name in (GRAPH, WEIGHTS, TOKENIZER))
        is_whole = all((folder / name).is_file() for name in (GRAPH, TOKENIZER, RECIPE))
        return is_whole and (folder / STAMP).read_text() == files_stamp(model)
    except OSError:
        return False


def files_stamp(model: Model) -> str:
    """Changes whenever a file in the model's folder does, without reading any."""
    if not isinstance(model.source, Path):
        return model.revision
    paths = sorted(path for pattern in ("*", "*/*") for path in model.source.glob(pattern))
    files = [path for path in paths if path.suffix in (".json", ".safetensors", ".onnx", ".onnx_data", ".data")]
    return short_digest(*((str(path), path.stat().st_size, path.stat().st_ctime_ns) for path in files))


def short_digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
