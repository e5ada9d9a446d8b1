"""./run bench upkeep DATA_FOLDER [PART ...]"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from benchmarks.recall import synthetic
from benchmarks.recall.helper import helper
from benchmarks.recall.report import Failure, Figure, Report, say
from benchmarks.recall.server import scratch_folder
from seconded.embedded import services
from seconded.instance import Instance

PAIR_SETS = ("sick", "stsb-en", "stsb-zh", "ocnli")
MEMORIES = 100_000

Call = Callable[..., Any]


@contextmanager
def instance_in(folder: Path, name: str, **settings: str) -> Iterator[Call]:
    """Real Postgres and Valkey. Each call is a new process, which runs jobs as a worker does."""
    instance = Instance(folder / name, Instance.from_environment().cache)
    environment = {key: value for key, value in os.environ.items() if not key.startswith("SECONDED")}
    environment |= {"SECONDED_HOME": str(instance.home), "SECONDED_CACHE": str(instance.cache)}
    environment |= {"SECONDED_SNAPSHOTS": str(folder / "store"), **settings}

    def call(method: str, **arguments: Any) -> Any:
        with helper(sys.executable, "benchmarks.upkeep.backstage", environment) as backstage:
            return backstage(method, **arguments)

    with services(instance):
        subprocess.run([sys.executable, "-P", "-m", "seconded", "migrate"], env=environment, check=True, stdout=2)
        yield call


def pairs(report: Report, folder: Path, data: Path, size: int) -> None:
    with instance_in(folder, "pairs") as call:
        for name in PAIR_SETS:
            found = call("dedup_pairs", path=str(data / name / "pairs.jsonl"))
            for kind, counts in found["kinds"].items():
                if counts["labelled"]:
                    precision = counts["right"] / max(counts["suggested"], 1)
                    report.add(
                        Figure(f"{name}, {kind}: precision, of {counts['suggested']}", precision),
                        Figure(
                            f"{name}, {kind}: recall, of {counts['labelled']}", counts["right"] / counts["labelled"]
                        ),
                    )
                else:
                    report.add(Figure(f"{name}, {kind}: suggested, where none is labelled", counts["suggested"]))
            report.add(
                Figure(f"{name}: suggested pairs that have no label", found["unlabelled"]),
                Figure(
                    f"{name}: different or contradictory, and merged", found["wrongly_merged"], target=("at most", 0)
                ),
            )
    report.note("All of a set's sentences are one member's memories, and one sweep has to find the pairs among them.")


def scale(report: Report, folder: Path, data: Path, size: int) -> None:
    small, large = (_steps(folder, data, count) for count in (size // 10, size))
    for step in small:
        (few, less), (many, more) = ((each[step]["seconds"], each[step]["megabytes"]) for each in (small, large))
        report.add(
            Figure(f"{step}: {size // 10:,} memories", few, "s"),
            Figure(f"  {size:,} memories", many, "s"),
            Figure("  time, the second over the first", many / few, target=("at most", 12)),
            Figure(f"  peak memory, {more:.0f} MB over {less:.0f} MB", more / less, target=("at most", 2)),
        )
    report.note(synthetic.DESCRIPTION.partition(" It is stored")[0], "Each memory has a sighting and an audit record.")
    report.note("Dedup is timed without the entailment model.")
    report.note("A restore's time includes the keyword index, and not the embedding that follows in the background.")


def _steps(folder: Path, data: Path, count: int) -> dict[str, Any]:
    steps = {}
    with instance_in(folder, f"old-{count}", SECONDED_ENTAILMENT="off") as call:
        say(f"Loading {count:,} memories")
        workspace = call("fill", path=str(data / "locomo/corpus.jsonl"), count=count)
        steps["Dedup, all new"] = call("sweep", workspace=workspace, rules=["compare_memories"], expect=count)
        call("add", workspace=workspace, path=str(data / "locomo/corpus.jsonl"), count=1000)
        steps["Dedup, 1,000 new"] = call("sweep", workspace=workspace, rules=["compare_memories"], expect=1000)
        content, whole = call("content", workspace=workspace), call("content", workspace=workspace, whole=True)
        steps["Snapshot"] = taken = call("snapshot", workspace=workspace)
        steps["Sweep, archiving half"] = call("sweep", workspace=workspace, rules=[], expect=count // 2)
        call("lose_memories", workspace=workspace)
        steps["Restore in place, all missing"] = call("restore", workspace=workspace, snapshot=taken["snapshot"])
        _require_equal(content, call("content", workspace=workspace))
    with instance_in(folder, f"new-{count}") as call:
        steps["Restore on a new instance"] = call("load", workspace=workspace, name=taken["name"])
        _require_equal(whole, call("content", workspace=workspace, whole=True))
    return steps


def _require_equal(before: dict[str, str], after: dict[str, str]) -> None:
    if differing := [table for table in before if before[table] != after[table]]:
        raise Failure(f"After a restore, these differ: {', '.join(differing)}.")


PARTS = {"pairs": pairs, "scale": scale}


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--split", default="dev", show_default=True, help="The folder in DATA that holds the data sets.")
@click.option("--memories", type=click.IntRange(100), default=MEMORIES, show_default=True, help="The larger size.")
def main(data: Path, parts: tuple[str, ...], split: str, memories: int) -> None:
    """Measure dedup, sweeps, snapshots and restores. Exits with 1 if a restore is not equal, or a job fails.

    DATA holds SPLIT/{sick,stsb-en,stsb-zh,ocnli}/pairs.jsonl and SPLIT/locomo/corpus.jsonl.
    """
    report = Report(is_sample=memories < MEMORIES)
    with scratch_folder() as folder:
        for name in dict.fromkeys(parts or PARTS):
            try:
                PARTS[name](report, folder, data / split, memories)
            except Failure as failure:
                report.failures.append(f"The {name} part did not finish. {failure}")
    click.echo(report.as_text())
    sys.exit(bool(report.failures))


if __name__ == "__main__":
    main(prog_name="./run bench upkeep")
