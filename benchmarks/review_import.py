"""./run bench review_import RUNBOOKS EARLIER_CHECKOUT"""

import os
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from benchmarks.recall.api import Caller, wait_for
from benchmarks.recall.report import Failure, Figure, Report, say
from benchmarks.recall.server import Server, scratch_folder
from inference.entailment.lifetime import IDLE_SECONDS
from seconded_client.client import Client

STEPS = ("imported and checked", "and signed off twice", "and embedded")


@contextmanager
def sampled_memory(server: Server) -> Iterator[list[float]]:
    samples, stop = [server.proportional_megabytes()], threading.Event()

    def sample() -> None:
        while not stop.wait(1):
            samples.append(server.proportional_megabytes())

    threading.Thread(target=sample, daemon=True).start()
    try:
        yield samples
    finally:
        stop.set()


def publish(server: Server, runbooks: Path) -> list[float]:
    """The seconds from the upload until each step is over."""
    keys = list(server.new_workspace(["first", "second"], role="admin").values())
    first, second = map(server.caller, keys)
    first.recall("warm up")
    files = sorted(runbooks.rglob("*.md"))
    started, seconds = time.perf_counter(), []

    with Client(f"http://127.0.0.1:{server.port}", keys[0]) as client:
        uploads, names = [("file", each.read_bytes()) for each in files], [each.name for each in files]
        previewed = client.upload("/imports", uploads, path=names, to="general")
    first.finish(first.post(f"/imports/{previewed['id']}/confirm"))
    wait_for("the checks", lambda: all(each.get("model_check") != "pending" for each in _waiting(first)))
    seconds.append(time.perf_counter() - started)

    named = [{"id": each["id"], "revision": each["revision"]} for each in _waiting(first)]
    results = [signer.post("/promotions/sign-off", promotions=named)["results"] for signer in (first, second)][-1]
    if [each["status"] for each in results] != ["published"] * len(files):
        raise Failure(f"Not all were published: {[each for each in results if each['status'] != 'published']}")
    seconds.append(time.perf_counter() - started)
    first.until_embedded(every=0.2)
    return [*seconds, time.perf_counter() - started]


def with_the_model_loaded(server: Server) -> None:
    [key] = server.new_workspace(["writer"], role="admin").values()
    caller = server.caller(key)
    memories = caller.remember([{"text": "Stateless jobs can be retried blindly."}])
    opened = caller.post("/promotions", collection="general", memories=memories, body="Jobs can be retried blindly.")
    wait_for("the check", lambda: caller.get(f"/promotions/{opened['id']}")["model_check"] == "done")


def _waiting(caller: Caller) -> list[dict[str, str]]:
    return caller.get("/promotions?status=in_review&limit=200")["results"]


@click.command()
@click.argument("runbooks", type=click.Path(exists=True, path_type=Path))
@click.argument("earlier", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--rounds", default=3)
def main(runbooks: Path, earlier: Path, rounds: int) -> None:
    """Import a folder of Markdown for review and publish it, in turns with a checkout of an earlier release."""
    report, seconds = Report(is_sample=rounds < 3), {"now": [], "earlier": []}
    with scratch_folder() as folder:
        for number in range(rounds):
            for side in ("earlier", "now"):
                server = Server(folder / f"{side}-{number}")
                if side == "earlier":
                    server.environment["PYTHONPATH"] = os.pathsep.join(map(str, [earlier, earlier / "client"]))
                with server.running():
                    seconds[side].append(publish(server, runbooks))
                    say(f"  {side}: {seconds[side][-1]}")
        with (server := Server(folder / "memory")).running(), sampled_memory(server) as megabytes:
            with_the_model_loaded(server)
            publish(server, runbooks)
            server.dismiss_backstage()
            in_use = server.proportional_megabytes()
            time.sleep(2.5 * IDLE_SECONDS)  # A sweep first compares the new entries, within a minute.
    for at, step in enumerate(STEPS):
        now, then = (statistics.median(each[at] for each in seconds[side]) for side in ("now", "earlier"))
        report.add(Figure(f"{step}: {now:.1f} s over {then:.1f} s", now / then, target=("at most", 2)))
    report.add(
        Figure("peak PSS of `up`", max(megabytes), "MB", target=("at most", 3000)),
        Figure("PSS with the entailment model loaded", in_use, "MB"),
        Figure("PSS once it has been idle", megabytes[-1], "MB"),
    )
    click.echo(report.as_text())


if __name__ == "__main__":
    main()
