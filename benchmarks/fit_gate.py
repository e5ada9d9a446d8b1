"""./run bench fit_gate DATA_FOLDER

Prints the weights for search/gate.py. Each prompt's candidates compete with one more, "nothing", as in a
softmax. The real prompts and `data/prompts/tuning.jsonl` are used, and never `held_out.jsonl`.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from benchmarks.examples import rows, set_up_django
from benchmarks.recall import prompts
from benchmarks.recall.prompts import OURS, Prompt, Setting
from benchmarks.recall.report import Report, say
from benchmarks.recall.run import Run
from benchmarks.recall.server import Server, scratch_folder

PENALTY, STEPS = 1e-4, 30
LONGEST_STEP = 4  # In log-odds.
# The share of the real unrelated prompts that may pass the bar, in the worst setting.
FALSE_ALARMS = 0.028
TOGETHER = 3


class Example(NamedTuple):
    setting: str
    kind: str
    prompt: Prompt
    names: list[str]
    evidence: np.ndarray

    @property
    def is_wanted(self) -> np.ndarray:
        return np.isin(self.names, self.prompt.wanted)

    def ranked(self, weights: np.ndarray) -> dict[str, float]:
        odds = self.evidence @ weights if self.names else []
        ranked: dict[str, float] = {}
        for at in np.argsort(odds)[::-1]:
            ranked.setdefault(self.names[at], odds[at])
        return ranked

    def log_odds(self, weights: np.ndarray) -> float:
        return np.logaddexp.reduce([-99, *list(self.ranked(weights).values())[:TOGETHER]])


def examples(run: Run, server: Server) -> Iterator[tuple[str, Example]]:
    """Each with the model that it is for. Here every memory counts as general."""
    shared, memories = run.data / run.split / "prompts", rows(OURS / "memories.jsonl")
    common = {
        "troubles": prompts.troubles(shared / "runbooks.jsonl") + prompts.troubles(OURS / "tuning.jsonl"),
        "real": prompts.unrelated(shared / "unrelated.jsonl"),
        "ours": prompts.unrelated(OURS / "unrelated.jsonl"),
    }

    def about_memories(project: str | None = None) -> list[Prompt]:
        asked = [row for row in rows(OURS / "in_projects.jsonl") if project in (None, row["project"])]
        return [
            Prompt(row["text"], [] if row["memory"] is None else [memories[row["memory"]]["text"]]) for row in asked
        ]

    def weighed(setting: Setting, by_kind: dict[str, list[Prompt]]) -> Iterator[tuple[str, Example]]:
        say(f"Weighing {setting.title}")
        for kind, asked in by_kind.items():
            answers = server.backstage(
                "evidence", key=setting.key, prompts=[[each.text, each.before] for each in asked]
            )
            for prompt, answer in zip(asked, answers, strict=True):
                for model, found in answer.items():
                    names = [setting.names.get(name, name) for name, _evidence in found]
                    yield model, Example(setting.title, kind, prompt, names, np.array([each for _name, each in found]))

    yield from weighed(prompts.with_runbooks(run, server), common)
    yield from weighed(prompts.with_short_entries(run, server), common)
    yield from weighed(prompts.with_other_projects(run, server), common | {"memories": about_memories()})
    yield from weighed(prompts.with_many_entries(run, server), common)
    projects = sorted({row["project"] for row in memories} - {None})
    for at, project in enumerate(projects):
        few = prompts.with_few_memories(server, [row["text"] for row in memories if row["project"] == project])
        yield from weighed(few, {"memories": about_memories(project), "real": common["real"][at :: len(projects)]})


def fit(fitted: Sequence[Example]) -> np.ndarray:
    """By Newton's method. A prompt whose answer is not among its candidates can teach nothing."""
    usable = [each for each in fitted if each.names and (each.is_wanted.any() or not each.prompt.wanted)]
    evidence, wanted = (
        np.vstack([each.evidence for each in usable]),
        np.concatenate([each.is_wanted for each in usable]),
    )
    sizes = [len(each.names) for each in usable]
    starts, prompt = np.cumsum([0, *sizes[:-1]]), np.repeat(range(len(usable)), sizes)
    needs_nothing = np.array([not each.prompt.wanted for each in usable])
    penalty = np.diag(PENALTY * len(usable) * evidence.var(axis=0) + 1e-6)
    weights = np.zeros(evidence.shape[1])
    for _step in range(STEPS):
        odds = np.exp(evidence @ weights)
        likely = odds / (np.add.reduceat(odds, starts) + 1)[prompt]
        right = odds * wanted / (np.add.reduceat(odds * wanted, starts) + needs_nothing)[prompt]
        means = np.add.reduceat(evidence * likely[:, None], starts)
        curvature = (evidence.T * likely) @ evidence - means.T @ means + penalty
        step = np.linalg.solve(curvature, evidence.T @ (likely - right) + penalty @ weights)
        weights -= step / max(1, np.abs(evidence @ step).max() / LONGEST_STEP)
    return weights


def with_its_bar_at_zero(weights: np.ndarray, fitted: Sequence[Example]) -> np.ndarray:
    real = defaultdict(list)
    for each in fitted:
        real[each.setting] += [each.log_odds(weights)] if each.kind == "real" else []
    return np.array([weights[0] - max(np.quantile(each, 1 - FALSE_ALARMS) for each in real.values()), *weights[1:]])


def summary(fitted: Sequence[Example], weights: np.ndarray) -> Iterator[str]:
    for setting, kind in dict.fromkeys((each.setting, each.kind) for each in fitted):
        alike = [each for each in fitted if (each.setting, each.kind) == (setting, kind)]
        found = [
            each.log_odds(weights) >= 0 and not set(each.prompt.wanted).isdisjoint(list(each.ranked(weights))[:4])
            for each in alike
            if each.prompt.wanted
        ]
        alarms = [each.log_odds(weights) >= 0 for each in alike if not each.prompt.wanted]
        yield f"# {setting}, {kind}: {sum(found)} of {len(found)} found, {sum(alarms)} of {len(alarms)} false alarms"


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.option("--home", type=click.Path(file_okay=False, resolve_path=True, path_type=Path), help="As for `recall`.")
def main(data: Path, home: Path | None) -> None:
    with scratch_folder() as scratch:
        run = Run(data, "dev", home or scratch, None, 0, False, False, Report(is_sample=False))
        with run.server() as server:
            found = list(examples(run, server))
    set_up_django()
    from search.gate import Evidence  # noqa: PLC0415 (it needs Django)

    for model, name in [("meaning", "WEIGHTS"), ("keywords", "KEYWORD_WEIGHTS")]:
        fitted = [example for its_model, example in found if its_model == model]
        weights = with_its_bar_at_zero(fit(fitted), fitted)
        click.echo("\n".join([f"{name} = {Evidence(*weights.round(2).tolist())}", *summary(fitted, weights)]))


if __name__ == "__main__":
    main(prog_name="./run bench fit_gate")
