"""A one-layer BERT or XLM-R with random weights, as a hub would publish it, and the same sums done in NumPy."""

import json
import math

import numpy as np
from safetensors.numpy import save_file

WORDS = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "query", "passage", ":", "disk", "full", "lock", "wait"]
WIDTH, HEADS, POSITIONS = 16, 2, 34
LAYER = "encoder.layer.0"
HEAD = {"bert": ("pooler.dense", "classifier"), "xlm-roberta": ("classifier.dense", "classifier.out_proj")}


class TinyModel:
    def __init__(self, folder, *, family="bert", reranks=False, seed=0):
        self.folder, self.family = folder, family
        random = np.random.default_rng(seed)
        tables = {"word": len(WORDS), "position": POSITIONS, "token_type": 2 if family == "bert" else 1}
        self.weights = {f"embeddings.{n}_embeddings.weight": random.normal(size=(r, WIDTH)) for n, r in tables.items()}
        dense = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"]
        rows = {f"{LAYER}.{name}": WIDTH for name in [*dense, "intermediate.dense", "output.dense"]}
        for name, count in (rows | dict(zip(HEAD[family], [WIDTH, 1], strict=True))).items():
            self.weights[f"{name}.weight"] = random.normal(size=(count, WIDTH)) / 4
            self.weights[f"{name}.bias"] = random.normal(size=count) / 4
        for name in ["embeddings", f"{LAYER}.attention.output", f"{LAYER}.output"]:
            self.weights[f"{name}.LayerNorm.weight"] = random.uniform(0.5, 1.5, WIDTH)
            self.weights[f"{name}.LayerNorm.bias"] = random.normal(size=WIDTH) / 4

        folder.mkdir(exist_ok=True)
        prefix = ("bert." if family == "bert" else "roberta.") if reranks else ""
        named = {("" if n.startswith("classifier") else prefix) + n: w for n, w in self.weights.items()}
        save_file({name: weight.astype(np.float32) for name, weight in named.items()}, folder / "model.safetensors")
        self.config = {
            "model_type": family,
            "architectures": ["TinyForSequenceClassification" if reranks else "TinyModel"],
            "hidden_size": WIDTH,
            "num_attention_heads": HEADS,
            "num_hidden_layers": 1,
            "max_position_embeddings": POSITIONS,
            "type_vocab_size": tables["token_type"],
            "pad_token_id": 1,
        }
        self.write("config.json", self.config)
        self.write("tokenizer.json", _TOKENIZER)

    def write(self, name, content):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(json.dumps(content), encoding="utf-8")

    def states(self, first, second=None):
        words = ["[CLS]", *first.split(), "[SEP]"]
        types = [0] * len(words)
        if second:
            words += [*second.split(), "[SEP]"]
            types += [int(self.family == "bert")] * (len(words) - len(types))
        places = np.arange(len(words)) + (0 if self.family == "bert" else 2)
        picks = {"word": [WORDS.index(word) for word in words], "position": places, "token_type": types}
        x = self._norm(
            "embeddings", sum(self.weights[f"embeddings.{n}_embeddings.weight"][p] for n, p in picks.items())
        )
        q, k, v = (
            self._dense(f"{LAYER}.attention.self.{name}", x).reshape(len(x), HEADS, -1)
            for name in ["query", "key", "value"]
        )
        shares = np.exp(np.einsum("ihd,jhd->hij", q, k) / math.sqrt(WIDTH / HEADS))
        mixed = np.einsum("hij,jhd->ihd", shares / shares.sum(-1, keepdims=True), v).reshape(x.shape)
        x = self._norm(f"{LAYER}.attention.output", x + self._dense(f"{LAYER}.attention.output.dense", mixed))
        wide = self._dense(f"{LAYER}.intermediate.dense", x)
        wide *= (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        return self._norm(f"{LAYER}.output", x + self._dense(f"{LAYER}.output.dense", wide))

    def logit(self, query, passage):
        hidden, output = HEAD[self.family]
        return self._dense(output, np.tanh(self._dense(hidden, self.states(query, passage)[0]))).item()

    def _dense(self, name, x):
        return x @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def _norm(self, name, x):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * self.weights[f"{name}.LayerNorm.weight"] + self.weights[f"{name}.LayerNorm.bias"]


_TOKENIZER = {
    "version": "1.0",
    "added_tokens": [],
    "pre_tokenizer": {"type": "BertPreTokenizer"},
    "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 0], "sep": ["[SEP]", 2]},
    "model": {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
        "vocab": {word: number for number, word in enumerate(WORDS)},
    },
}
