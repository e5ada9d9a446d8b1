"""./run bench recall DATA_FOLDER [PART ...]"""

import sys
from pathlib import Path

import click

from benchmarks.recall import hook, load, quality, scale, speed
from benchmarks.recall.report import Failure, Report
from benchmarks.recall.run import Run
from benchmarks.recall.server import scratch_folder

PARTS = {"quality": quality, "hook": hook, "speed": speed, "scale": scale, "load": load}
PASSAGES = 100_000
PASSAGES_PER_SAMPLE = 100


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--split", default="dev", show_default=True, help="The folder in DATA that holds the data sets.")
@click.option(
    "--sample",
    type=click.IntRange(1),
    metavar="N",
    help="A quick run: N questions of each set, 10 N timed writes, 100 N passages for `scale`, N seconds of `load`.",
)
@click.option("--passages", type=click.IntRange(100), help="The largest caller in `scale`, whatever --sample says.")
@click.option(
    "--home",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Keep the servers' homes in this folder, and reuse what they hold. Delete it when indexing changes.",
)
@click.option("--deep/--no-deep", default=True, help="Measure `deep` too, which is slow.")
@click.option("--mem0/--no-mem0", default=True, help="Measure mem0 too.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
def main(
    data: Path,
    parts: tuple[str, ...],
    split: str,
    sample: int | None,
    passages: int | None,
    home: Path | None,
    deep: bool,
    mem0: bool,
    as_json: bool,
) -> None:
    """Measure recall against its targets, in the parts named or in all. Exits with 1 if a part cannot be measured.

    DATA holds SPLIT/{locomo,cmrc,awsdocs}/{corpus,queries}.jsonl, SPLIT/prompts/, and Markdown under runbooks/.
    """
    passages = passages or min(PASSAGES, (sample or PASSAGES) * PASSAGES_PER_SAMPLE)
    report = Report(is_sample=bool(sample) or passages < PASSAGES)
    with scratch_folder() as scratch:
        homes = home or scratch
        homes.mkdir(parents=True, exist_ok=True)
        run = Run(data, split, homes, sample, passages, deep, mem0, report)
        for name in dict.fromkeys(parts or PARTS):
            try:
                PARTS[name].measure(run)
            except Failure as failure:
                report.failures.append(f"The {name} part did not finish. {failure}")
    click.echo(report.as_json() if as_json else report.as_text())
    sys.exit(bool(report.failures))


if __name__ == "__main__":
    main(prog_name="./run bench recall")
