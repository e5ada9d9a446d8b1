"""How a model is meant to be run, as its published files tell it."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from inference.model_files.catalogue import RECIPE, SOURCE_CONFIG, Model, ModelUnavailable, Role

MAX_TOKENS = 512

_MODULES = "modules.json"
_POOLING = "1_Pooling/config.json"
_LENGTH = "sentence_bert_config.json"
_PROMPTS = "config_sentence_transformers.json"
_TOKENIZER_CONFIG = "tokenizer_config.json"
DESCRIPTIONS = (_MODULES, _POOLING, _LENGTH, _PROMPTS, _TOKENIZER_CONFIG)

_POOLING_FLAGS = {"cls_token": "cls", "mean_tokens": "mean", "mean_sqrt_len_tokens": "mean", "max_tokens": "max"}
_E5 = re.compile(r"(?<![a-z0-9])e5-(small|base|large)(?!.*instruct)", re.IGNORECASE)


@dataclass(frozen=True)
class Recipe:
    pooling: str = "cls"
    max_tokens: int = MAX_TOKENS
    lower_case: bool = False
    query_prefix: str = ""
    passage_prefix: str = ""
    fingerprint: str = ""  # Of the weights and the vocabulary.

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(**json.loads((folder / RECIPE).read_bytes()))

    def write(self, folder: Path) -> None:
        (folder / RECIPE).write_text(json.dumps(asdict(self)))


def published_recipe(model: Model, source: Path) -> Recipe:
    config = read_json(source / SOURCE_CONFIG)
    if model.role == Role.ENTAILMENT:
        return Recipe()
    if model.reranks:
        if not any(name.endswith("ForSequenceClassification") for name in config.get("architectures", [])):
            raise ModelUnavailable(f"{model.label} is not a cross-encoder; choose a reranking model.")
        if len(config.get("id2label", [0])) != 1:
            raise ModelUnavailable(f"{model.label} gives several scores for a pair; choose a model that gives one.")
        return Recipe(max_tokens=_max_tokens(source, config))

    if any(name.endswith("ForSequenceClassification") for name in config.get("architectures", [])):
        raise ModelUnavailable(f"{model.label} is a classifier or a reranker; choose an embedding model.")
    for module in read_json(source / _MODULES):
        if (step := module["type"].rpartition(".")[2]) not in ("Transformer", "Pooling", "Normalize"):
            raise ModelUnavailable(f"{model.label} has a {step} step, which we cannot run; serve it from an endpoint.")
    names = f"{model.label} {config.get('_name_or_path', '')}"
    prompts = read_json(source / _PROMPTS).get("prompts") or {}
    query, passage = customary_prefixes(names)
    return Recipe(
        pooling=_pooling(model, read_json(source / _POOLING), default="cls" if "bge-" in names.lower() else "mean"),
        max_tokens=_max_tokens(source, config),
        lower_case=bool(read_json(source / _LENGTH).get("do_lower_case")),
        query_prefix=prompts.get("query") or query,
        passage_prefix=prompts.get("document") or prompts.get("passage") or passage,
    )


def customary_prefixes(name: str) -> tuple[str, str]:
    """The E5 models were trained with these, but most of them say so only in prose."""
    return ("query: ", "passage: ") if _E5.search(name) else ("", "")


def read_json(path: Path) -> Any:
    """A file that is not there says nothing."""
    try:
        return json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError:
        raise ModelUnavailable(f"The model's {path.name} is not valid JSON; replace that file.") from None


def _pooling(model: Model, config: dict[str, Any], *, default: str) -> str:
    flags = [name.removeprefix("pooling_mode_") for name, on in config.items() if on is True and "_mode_" in name]
    modes = config.get("pooling_mode") or [_POOLING_FLAGS.get(flag, flag) for flag in flags] or default
    pooling = modes if isinstance(modes, str) else " and ".join(modes)
    if pooling not in _POOLING_FLAGS.values():
        raise ModelUnavailable(f"{model.label} pools by {pooling}, which we cannot do; serve it from an endpoint.")
    if config.get("include_prompt") is False:
        raise ModelUnavailable(
            f"{model.label} pools without its prompt, which we cannot do; serve it from an endpoint."
        )
    return pooling


def _max_tokens(source: Path, config: dict[str, Any]) -> int:
    declared = read_json(source / _LENGTH).get("max_seq_length")
    declared = declared or read_json(source / _TOKENIZER_CONFIG).get("model_max_length") or MAX_TOKENS
    positions = config.get("max_position_embeddings", MAX_TOKENS + 2) - first_position(config)
    return int(min(declared, positions, MAX_TOKENS))


def first_position(config: dict[str, Any]) -> int:
    """RoBERTa counts positions from just after the padding token's id."""
    return int(config.get("pad_token_id", 1)) + 1 if "roberta" in config.get("model_type", "") else 0
