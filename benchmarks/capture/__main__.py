"""./run bench capture DATA_FOLDER"""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import click

from benchmarks.capture.playing import Player, Row, play
from benchmarks.capture.scoring import Score, score
from benchmarks.examples import DATA, rows
from benchmarks.recall.report import Figure, Report
from benchmarks.recall.server import Server, scratch_folder
from inference.model_files.catalogue import ENTAILMENT_MODEL
from inference.model_files.prepare import prepare

OURS = DATA / "capture"
# What a model did as the agent in the held-out sessions, in one trial of each road.
TRIALS = {"asking the agent": "trial_remember.jsonl", "the agent's own notes": "trial_notes.jsonl"}


def memories_of(player: Player) -> list[Row]:
    return list(player.owner.get("/memories?limit=500")["results"])


def figures(title: str, players: Sequence[Player], *, least_found: int) -> list[Figure]:
    total = Score(*map(sum, zip(*(score(each.session, memories_of(each)) for each in players), strict=True)))
    precision = 100 * (total.kept - total.junk) / max(total.kept, 1)
    return [
        Figure(
            f"{title}: wanted lessons kept, of {total.wanted}",
            100 * total.found / total.wanted,
            "%",
            ("at least", least_found),
        ),
        Figure(f"  what is kept and is a lesson, of {total.kept}", precision, "%", ("at least", 80)),
    ]


def real_sessions(path: Path) -> list[Row]:
    """Only the person's side is known, so each prompt gets a bare answer."""
    answer = {"role": "assistant", "text": "Done."}
    return [
        {
            "id": f"real-{name}",
            "project": "web",
            "turns": [each for row in group for each in ({"role": "user", "text": row["text"]}, answer)],
        }
        for name, group in groupby(rows(path), lambda row: row["session"])
    ]


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.option("--split", default="dev", show_default=True, help="The folder in DATA that holds sessions/ and prompts/.")
def main(data: Path, split: str) -> None:
    report, held_out = Report(is_sample=False), rows(OURS / "held_out.jsonl")
    with scratch_folder() as scratch, (server := Server(scratch / "home")).running():
        prepare(server.instance.models, print, ENTAILMENT_MODEL)
        for title, sessions in {
            "tuned on": rows(data / split / "sessions/sessions.jsonl"),
            "held out": held_out,
        }.items():
            players = play(server, sessions, scratch, lambda _number, _players: ())
            report.add(*figures(f"No language model, {title}", players, least_found=60))

        players = play(server, real_sessions(data / split / "prompts/unrelated.jsonl"), scratch, lambda *_: ())
        name = f"Memories from {sum(len(each.prompts) for each in players)} real prompts"
        report.add(Figure(name, sum(len(memories_of(each)) for each in players), target=("at most", 25)))
        report.add(
            Figure(
                "  reminders to remember", sum("`remember` it" in text for each in players for text in each.heard[1:])
            )
        )

        for road, file in TRIALS.items():
            done = {number: list(each) for number, each in groupby(rows(OURS / file), lambda deed: deed["exchange"])}
            players = play(server, held_out, scratch, lambda number, _players, done=done: done.get(number, ()))  # type: ignore[misc]
            report.add(*figures(f"With {road}, replayed", players, least_found=85))
    click.echo(report.as_text())


if __name__ == "__main__":
    main(prog_name="./run bench capture")
