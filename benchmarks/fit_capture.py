"""./run bench fit_capture

Writes inference/entailment/messages.npz, from the model-labelled examples in `data/fitting`. No session is used.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.resources import files
from random import Random

import numpy as np

from benchmarks.examples import DATA, rows, set_up_django
from benchmarks.fit_heads import LANGUAGES, logistic
from inference.entailment import Entailer, messages
from inference.entailment.heads import Floats
from inference.model_files.catalogue import ENTAILMENT_MODEL, model_folder
from inference.model_files.prepare import prepare
from seconded.instance import Instance

PENALTY = 300
MIXED, EVERYDAY = 250, 400
# Each classifier's label, and those that it is told from. One who takes a rule back may give another.
AGAINST = {
    "lesson": ("other", "failed", "task"),
    "failed": ("other", "lesson", "taken_back"),
    "taken_back": ("other", "lesson", "failed", "task"),
    "finding": ("reply",),
}


def examples() -> dict[str, str]:
    random, labels = Random(0), {}
    for language in LANGUAGES:
        said = {row["text"]: row["label"] for row in rows(DATA / "fitting" / f"messages-{language}.jsonl")}
        lessons, others = ([text for text in said if said[text] == label] for label in ("lesson", "other"))
        labels |= said
        # People say several things in one message.
        for texts, label in [(lessons, "lesson"), (others, "other")]:
            stop = ". " if language == "en" else "。"
            pairs = (random.sample([random.choice(texts), random.choice(others)], 2) for _ in range(MIXED))
            labels |= {f"{first.rstrip('.。')}{stop}{second}": label for first, second in pairs}
    everyday = (files("search") / "ordinary_prompts.txt").read_text(encoding="utf-8").splitlines()
    tasks = [row["text"] for name in ("tuning", "in_projects") for row in rows(DATA / "prompts" / f"{name}.jsonl")]
    labels |= dict.fromkeys([*random.sample(everyday, EVERYDAY), *(each for each in tasks if "\n" not in each)], "task")
    replies = rows(DATA / "fitting" / "replies.jsonl")
    return labels | {row["text"]: row["label"].replace("other", "reply") for row in replies}


def fit(features: Floats, labels: np.ndarray, wanted: str) -> tuple[Floats, float]:
    chosen = np.isin(labels, [wanted, *AGAINST[wanted]])
    mean, spread = features[chosen].mean(axis=0), features[chosen].std(axis=0)
    standard = np.c_[(features[chosen] - mean) / spread, np.full(chosen.sum(), 10)].astype(np.float32)
    *weights, bias = logistic(standard, labels[chosen] == wanted, np.ones(len(standard), np.float32), penalty=PENALTY)
    scaled = np.array(weights) / spread
    return scaled, 10 * bias - mean @ scaled


def main() -> None:
    set_up_django()
    models = Instance.from_environment().models
    prepare(models, print, ENTAILMENT_MODEL)
    entailer, labelled = Entailer(model_folder(models, ENTAILMENT_MODEL)), examples()
    with ThreadPoolExecutor(2) as pool:
        features = np.array(list(pool.map(partial(messages.features_of, entailer), labelled)))
    labels = np.array(list(labelled.values()))
    weights, biases = zip(*(fit(features, labels, name) for name in messages.Reading._fields), strict=True)
    np.savez(messages.FILE, weights=np.array(weights, np.float32).T, bias=np.array(biases, np.float32))


if __name__ == "__main__":
    main()
