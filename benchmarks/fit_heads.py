"""Fit what reads the entailment model's layers, on the model-labelled examples in `data/fitting`.

python -m benchmarks.fit_heads heads             writes inference/entailment/heads.npz
python -m benchmarks.fit_heads conflicts DATA    prints the weights for search/similarity/conflicts.py
"""

import argparse
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from benchmarks.examples import DATA, rows, set_up_django
from inference.entailment import Entailer, Pair, heads
from inference.entailment.heads import Floats
from inference.model_files.catalogue import ENTAILMENT_MODEL, model_folder
from inference.model_files.prepare import prepare
from language.sentences import joined
from memory.remarks import lines_not_in
from search.similarity.conflicts import WordingSignals, question_about, signals_of
from seconded.instance import Instance

LANGUAGES = ("en", "zh")
KINDS = ("contradicts", "other_thing", "compatible")
HIDDEN, EPOCHS, BATCH, RATE, DECAY, DROPOUT = 96, 5, 16, 1e-3, 0.1, 0.3
# The weight of a pair's own label, beside those of its tokens.
WHOLE_PAIR = 0.5
OPPOSITION_PENALTY = 700
# How much each set counts in fitting the weights of `Signs`.
PUBLIC_SETS = {"ocnli": 1.0, "sick": 1.6}


class Example(NamedTuple):
    tokens: Floats
    labels: Floats  # NaN where it is known only that there is a limit somewhere.


def limit_examples() -> Iterator[tuple[Pair, list[str] | None]]:
    """A faithful draft serves as a source too, whose limit is in words that nobody has marked."""
    random = Random(0)
    for language in LANGUAGES:
        lessons = rows(DATA / "fitting" / f"limits-{language}.jsonl")
        for row in lessons:
            yield (row["lost"], row["source"]), [row["words"]]
            yield (row["kept"], row["source"]), []
            yield (row["lost"], row["kept"]), None
            yield (row["source"], row["kept"]), []
        for row in rows(DATA / "fitting" / f"spoken-{language}.jsonl"):
            drafts = [(row["draft"], row["words"]), *([(row["kept"], [])] if row["kept"] else [])]
            yield from (((" ".join(draft.split()), joined(row["said"])), words) for draft, words in drafts)
            # One session teaches several things, and none of them limits another.
            said = [*row["said"]]
            said.insert(random.randint(0, len(said)), random.choice(lessons)["source"])
            draft, words = random.choice(drafts)
            yield (" ".join(draft.split()), joined(said)), words
        for row in rows(DATA / "fitting" / f"sessions-{language}.jsonl"):
            for lesson in row["lessons"]:
                for said in (row["said"], [each for each in row["said"] if _is_kept(each, lesson["words"], random)]):
                    yield (lesson["draft"], joined(lines_not_in(lesson["draft"], said) or row["said"])), lesson["words"]
        for at in range(0, len(lessons) - 3, 6):
            yield (lessons[at]["source"], joined([each["source"] for each in lessons[at + 1 : at + 3]])), []


def _is_kept(message: str, words: Sequence[str], random: Random) -> bool:
    return any(each in message for each in words) or random.random() < 0.6


def conflict_examples(*, for_the_head: bool) -> list[tuple[Pair, bool]]:
    """One in four is kept from the head, so that the weights of `Signs` do not trust it more than it deserves."""
    examples = []
    for language in LANGUAGES:
        for number, row in enumerate(rows(DATA / "fitting" / f"conflicts-{language}.jsonl")):
            if bool(number % 4) != for_the_head:
                continue
            examples += [(question_about(row["a"], row[kind]), kind == "contradicts") for kind in KINDS]
            if not for_the_head:  # Or the weights would learn that a long text conflicts with nothing.
                longer = joined([row["a"], row["compatible"]])
                examples += [(question_about(longer, row[kind]), kind == "contradicts") for kind in KINDS[:2]]
    return examples


def fit_heads(entailer: Entailer) -> None:
    def labelled(pair: Pair, words: Sequence[str] | None) -> Example:
        states = entailer.states(pair)
        limits = [(at, at + len(each)) for each in words or () if (at := pair[1].find(each)) >= 0]
        labels = [any(start < last and end > first for first, last in limits) for start, end in states.spans]
        return Example(
            states.hypothesis.astype(np.float16), np.array(labels, np.float32) + (np.nan if words is None else 0)
        )

    def summed_up(pair: Pair) -> Floats:
        states = entailer.states(pair)
        return heads.summary(states.premise, states.hypothesis)

    pairs, opposed = zip(*conflict_examples(for_the_head=True), strict=True)
    with ThreadPoolExecutor(2) as pool:
        examples = list(pool.map(lambda example: labelled(*example), limit_examples()))
        summaries = np.array(list(pool.map(summed_up, pairs)))
    weights = fit_limits(examples) | fit_opposition(summaries, np.array(opposed))
    np.savez(
        heads.FILE, **{name: each.astype(np.float16) if each.ndim == 2 else each for name, each in weights.items()}
    )


def fit_limits(examples: Sequence[Example]) -> dict[str, Floats]:
    """One hidden layer, by AdamW. The inputs' means and spreads end up folded into it."""
    random = np.random.default_rng(0)
    sample = np.concatenate([each.tokens for each in examples[::7]]).astype(np.float32)
    mean, spread = sample.mean(axis=0), sample.std(axis=0)
    start = [random.normal(0, 0.01, (len(mean), 2 * HIDDEN)), np.zeros(HIDDEN), random.normal(0, 0.05, HIDDEN), [-2]]
    weights = [np.array(each, np.float32) for each in start]
    momentum, energy = ([np.zeros_like(each) for each in weights] for _ in range(2))
    orders = (random.permutation(len(examples)) for _ in range(EPOCHS))
    batches = [batch for order in orders for batch in np.array_split(order, len(order) // BATCH)]
    for step, batch in enumerate(batches, 1):
        chosen = [examples[at] for at in batch]
        tokens = (np.concatenate([each.tokens for each in chosen]) - mean) / spread
        rate = RATE * (1 - step / len(batches))
        for at, slope in enumerate(_slopes(weights, tokens, [each.labels for each in chosen], random)):
            momentum[at] += 0.1 * (slope - momentum[at])
            energy[at] += 0.001 * (slope**2 - energy[at])
            direction = momentum[at] / (1 - 0.9**step) / (np.sqrt(energy[at] / (1 - 0.999**step)) + 1e-8)
            weights[at] -= rate * (direction + DECAY * weights[at])
    hidden, shift, output, bias = weights
    hidden = (hidden / spread[:, None]).astype(np.float16).astype(np.float32)
    shift -= (mean @ hidden).reshape(2, -1).sum(axis=0)
    return {"limit_hidden": hidden, "limit_shift": shift, "limit_output": output, "limit_bias": bias}


def _slopes(weights: list[Floats], tokens: Floats, labels: list[Floats], random: np.random.Generator) -> list[Floats]:
    hidden, shift, output, bias = weights
    ends = np.cumsum(list(map(len, labels)))[:-1]
    tokens = tokens * _dropout(tokens.shape, random)
    before = np.concatenate([heads.with_neighbours(each) for each in np.split(tokens @ hidden, ends)]) + shift
    passing = (before > 0) * _dropout(before.shape, random)
    scores = (before * passing) @ output + bias

    by_score = np.nan_to_num(_sigmoid(scores) - np.concatenate(labels)) / len(scores)
    for own, slope, wanted in zip(np.split(scores, ends), np.split(by_score, ends), labels, strict=True):
        best = own.argsort()[-heads.POOLED_TOKENS :]
        slope[best] += WHOLE_PAIR * (_sigmoid(own[best].mean()) - wanted.any()) / len(best) / len(labels)
    by_own = np.outer(by_score, output) * passing
    by_shared = np.concatenate([heads.neighbourhood(len(each)).T @ each for each in np.split(by_own, ends)])
    by_hidden = tokens.T @ np.hstack([by_own, by_shared])
    return [by_hidden, by_own.sum(axis=0), by_score @ (before * passing), by_score.sum(keepdims=True)]


def fit_opposition(summaries: Floats, opposed: Floats) -> dict[str, Floats]:
    mean, spread = summaries.mean(axis=0), summaries.std(axis=0)
    standard = np.c_[(summaries - mean) / spread, np.full(len(summaries), 10)]
    *weights, bias = logistic(standard, opposed, np.ones(len(opposed)), penalty=OPPOSITION_PENALTY)
    scaled = np.array(weights, np.float32) / spread
    return {"opposition": scaled, "opposition_bias": np.array(10 * bias - mean @ scaled, np.float32)}


def neighbours_among(texts: Sequence[str]) -> list[Pair]:
    """What a sweep mostly compares: texts that are near each other, and not at odds."""
    from search.embedder_status import current_embedder  # noqa: PLC0415

    vectors = current_embedder().embed(texts)
    cosines = vectors @ vectors.T - np.eye(len(texts))
    return sorted({question_about(text, texts[at]) for text, at in zip(texts, cosines.argmax(axis=1), strict=True)})


def fit_conflicts(entailer: Entailer, public: Path) -> None:
    examples = [(*example, 1.0) for example in conflict_examples(for_the_head=False)]
    for name, weight in PUBLIC_SETS.items():
        labelled = rows(public / "dev" / name / "pairs.jsonl")
        examples += [(question_about(row["a"], row["b"]), row["label"] == "contradiction", weight) for row in labelled]
    lessons = [row["source"] for each in LANGUAGES for row in rows(DATA / "fitting" / f"limits-{each}.jsonl")]
    talk = [row["text"] for row in rows(public / "dev/locomo/corpus.jsonl")][:600]
    examples += [(pair, False, 1.0) for texts in (lessons, talk) for pair in neighbours_among(texts)]
    pairs, opposed, weights = zip(*examples, strict=True)
    signs = np.array(list(map(signals_of, pairs, entailer.infer(pairs))), np.float64)
    print(WordingSignals(*logistic(signs, np.array(opposed), np.array(weights), penalty=0.1).round(2).tolist()))


def logistic(inputs: Floats, labels: Floats, counts: Floats, *, penalty: float) -> Floats:
    """By Newton's method."""
    weights = np.zeros(inputs.shape[1])
    for _ in range(10):
        chances = _sigmoid(inputs @ weights)
        curvature = (inputs.T * counts * chances * (1 - chances)) @ inputs + penalty * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, inputs.T @ (counts * (chances - labels)) + penalty * weights)
    return weights


def _dropout(shape: tuple[int, ...], random: np.random.Generator) -> Floats:
    return (random.random(shape, np.float32) >= DROPOUT) / np.float32(1 - DROPOUT)


def _sigmoid(logits: Floats) -> Floats:
    return (1 + np.tanh(logits / 2)) / 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["heads", "conflicts"])
    parser.add_argument("data", nargs="?", type=Path, help="the folder that holds dev/ocnli, dev/sick and dev/locomo")
    options = parser.parse_args()
    if options.part == "conflicts" and options.data is None:
        parser.error("conflicts needs DATA")
    set_up_django()
    models = Instance.from_environment().models
    prepare(models, print, ENTAILMENT_MODEL)
    entailer = Entailer(model_folder(models, ENTAILMENT_MODEL))
    if options.part == "heads":
        fit_heads(entailer)
    else:
        fit_conflicts(entailer, options.data)


if __name__ == "__main__":
    main()
