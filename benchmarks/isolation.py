"""./run bench isolation DATA"""

import csv
import io
import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import count, cycle
from pathlib import Path

import click

from benchmarks.recall.api import Caller, wait_for
from benchmarks.recall.datasets import Dataset
from benchmarks.recall.metrics import percentile
from benchmarks.recall.report import Failure, Figure, Report, say
from benchmarks.recall.server import Server, scratch_folder
from seconded_client.client import Client

WRITERS, COLLEAGUES = 40, 4
ERASED, CHANGED, QUIET_MEMORIES, SINGLY_ERASED = 500, 300, 1000, 9
IDLE_RECALLS, IDLE_RETRACTIONS, ENTRIES = 200, 15, 80
# Between the quiet workspace's recalls, its hooks, and the busy one's retractions.
PAUSES = 0.1, 2, 2.5
HOOKS_QUESTION, HOOKS_MEMORY = "Which port does kiln listen on?", "The kiln service listens on port 7412."


@dataclass
class Samples:
    recalls: list[float] = field(default_factory=list)
    retractions: list[float] = field(default_factory=list)
    packs: list[bool] = field(default_factory=list)


@dataclass
class Stage:
    server: Server
    folder: Path
    questions: Sequence[str]
    quiet_key: str
    owners_key: str
    entries: Iterator[str]

    def samplers(self, samples: Samples) -> list[Callable[[], None]]:
        quiet, owner, questions = (
            self.server.caller(self.quiet_key),
            self.server.caller(self.owners_key),
            cycle(self.questions),
        )

        def retract() -> None:
            if entry := next(self.entries, None):
                taken = owner.timed("POST", f"/knowledge/{entry}/retract", {"reason": "It was wrong."})
                samples.retractions.append(taken.milliseconds)

        return [
            lambda: samples.recalls.append(quiet.recall(next(questions)).milliseconds),
            lambda: samples.packs.append(self.hook_gets_a_pack()),
            retract,
        ]

    def idle(self) -> Samples:
        """Each by itself, with nothing else going on."""
        recall, _hook, retract = self.samplers(samples := Samples())
        for step in [recall] * IDLE_RECALLS + [retract] * IDLE_RETRACTIONS:
            step()
            time.sleep(PAUSES[0])
        return samples

    def until(self, is_over: Callable[[], bool]) -> Samples:
        def repeat(step: Callable[[], None], pause: float) -> None:
            while not is_over():
                step()
                time.sleep(pause)

        with ThreadPoolExecutor(len(PAUSES)) as pool:
            list(pool.map(repeat, self.samplers(samples := Samples()), PAUSES))
        return samples

    def hook_gets_a_pack(self) -> bool:
        environment = {"SECONDED_URL": f"http://127.0.0.1:{self.server.port}", "SECONDED_KEY": self.quiet_key}
        environment |= {"HOME": str(self.folder), "XDG_STATE_HOME": str(self.folder), "PATH": os.environ["PATH"]}
        payload = {"session_id": str(time.time()), "cwd": str(self.folder), "prompt": HOOKS_QUESTION}
        stdin = json.dumps(payload | {"hook_event_name": "UserPromptSubmit"})
        command = [Path(sys.executable).with_name("seconded"), "hook", "claude"]
        return "7412" in subprocess.run(command, input=stdin, env=environment, text=True, capture_output=True).stdout


def write_until(stop: Path, port: int, keys: Sequence[str], texts: Sequence[str]) -> Counter[str]:
    """In a process of its own, so that it takes no time from the measuring. Writers never pause, unless told “busy”."""

    def write(seed: int, key: str) -> Counter[str]:
        caller, chance, answers = Caller(port, key), random.Random(seed), Counter[str]()
        for number in count():
            if stop.exists():
                break
            text = f"{chance.choice(texts)} (writer {seed}, note {number})"
            try:
                if number % 2:
                    caller.post("/memories", text=text)
                else:
                    caller.post("/events", session=f"writer-{seed}", events=[{"role": "user", "text": text}])
                answers["stored"] += 1
            except Failure as failure:
                answers["busy" if '"busy"' in str(failure) else str(failure)] += 1
                time.sleep(1)
        return answers

    with ThreadPoolExecutor(WRITERS) as pool:
        return sum(pool.map(write, range(WRITERS), cycle(keys)), Counter())


def import_rows(server: Server, key: str, texts: Sequence[str], rows: int, *, batch: str) -> None:
    table = io.StringIO()
    lines = ([f"{texts[n % len(texts)]} ({batch} {n})", f"{batch}-{n % (rows // ERASED)}"] for n in range(rows))
    csv.writer(table).writerows([["text", "tags"], *lines])
    with Client(f"http://127.0.0.1:{server.port}", key) as client:
        preview = client.upload("/imports", [("file", table.getvalue().encode())], path=[f"{batch}.csv"], to="memory")
    caller = server.caller(key)
    if job := preview.get("job"):
        caller.finish(job)
    if (
        made := caller.finish(_patiently(caller, f"/imports/{preview['id']}/confirm"))["counts"]["create"]
    ) < rows * 0.99:
        raise Failure(f"Only {made} rows were imported.")


def _patiently(caller: Caller, path: str, **body: object) -> dict[str, str]:
    while True:
        try:
            return caller.post(path, **body)
        except Failure as failure:
            if '"busy"' not in str(failure):
                raise
            time.sleep(1)


def publish(author: Caller, reviewer: Caller, reader: Caller) -> list[str]:
    author.timed("PATCH", "/collections/general", {"rule": "single"})
    author.timed("PATCH", "/review-policy", {"blocking_kinds": []})
    entries = []
    for number in range(ENTRIES):
        body = f"Service s{number} listens on port {7000 + number}."
        opened = author.post("/promotions", collection="general", title=f"Service s{number}", body=body)
        author.post(f"/promotions/{opened['id']}/submit", revision=1)
        entries.append(reviewer.post(f"/promotions/{opened['id']}/sign-off", revision=1)["entry"])
        reader.get(f"/knowledge/{entries[-1]}")
    return entries


def erase_one(caller: Caller, texts: Sequence[str]) -> float:
    """The median of several, in milliseconds."""
    ids = caller.remember([{"text": f"{text} (to be erased)"} for text in texts[-SINGLY_ERASED:]])
    return statistics.median(timed(partial(caller.delete, f"/memories/{each}")) * 1000 for each in ids)


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--rows", default=20_000)
def main(data: Path, rows: int) -> None:
    """Measure a quiet workspace, and retractions in a busy one, while that erases, imports and restores."""
    report, locomo = Report(is_sample=rows < 20_000), Dataset.read(data / "dev" / "locomo")
    texts = [turn.text for turn in locomo.texts]
    with scratch_folder() as folder, (server := Server(folder / "home")).running():
        [quiet_key] = server.new_workspace(["quiet"]).values()
        owners_key, *others = server.new_workspace(["owner", *map(str, range(COLLEAGUES))], role="admin").values()
        server.dismiss_backstage()
        quiet, owner = server.caller(quiet_key), server.caller(owners_key)
        quiet.remember([{"text": text} for text in [HOOKS_MEMORY, *texts[:QUIET_MEMORIES]]])
        entries = publish(owner, *map(server.caller, others[:2]))
        agents_key = owner.post("/keys", agent="coder")["key"]
        quiet.until_embedded()
        wait_for("the jobs", lambda: all(job["finished_at"] for job in owner.get("/jobs?limit=200")["results"]))
        questions = [question.text for question in locomo.questions]
        stage = Stage(server, folder, questions, quiet_key, owners_key, iter(entries))
        idle = stage.idle()

        say(f"Importing {rows} memories")
        import_rows(server, owners_key, texts, rows, batch="first")
        erasing = erase_one(owner, texts), erase_one(quiet, texts)
        snapshot = owner.finish(owner.post("/snapshots"))["snapshot"]
        for memory in owner.get(f"/memories?limit={CHANGED}")["results"]:
            owner.timed("PATCH", f"/memories/{memory['id']}", {"text": f"Since changed: {memory['text']}"})

        def run_job(path: str, job_in: Callable[[dict], dict] = lambda answer: answer, **body: object) -> None:
            caller = server.caller(owners_key)
            caller.finish(job_in(_patiently(caller, path, preview=False, **body)))

        bulk = {
            f"erasing {ERASED}": lambda: run_job("/memories/forget", lambda answer: answer["job"], tag="first-0"),
            f"importing {rows}": lambda: import_rows(server, owners_key, texts, rows, batch="second"),
            "restoring": lambda: run_job(f"/snapshots/{snapshot}/restore"),
        }
        say("Erasing, importing and restoring")
        with ProcessPoolExecutor(1) as writers, ThreadPoolExecutor(len(bulk)) as pool:
            # Half of the writers are the owner's agent, and so wait for the same lock as the bulk work.
            keys = [key for other in others for key in (agents_key, other)]
            answers = writers.submit(write_until, folder / "stop", server.port, keys, texts)
            try:
                working = {name: pool.submit(timed, work) for name, work in bulk.items()}
                busy = stage.until(lambda: all(each.done() for each in working.values()))
            finally:
                (folder / "stop").touch()
        is_intact = owner.get("/audit/verify")["intact"]
        errors = [
            line for line in server.log.read_text().splitlines() if '"level": "error"' in line or " ERROR " in line
        ]

    answered = answers.result()
    recalls = [percentile(each.recalls, 95) for each in (busy, idle)]
    usual = statistics.median(idle.retractions)
    report.add(
        Figure(
            "the other workspace's recall p95: {:.0f} over {:.0f} ms".format(*recalls),
            recalls[0] / recalls[1],
            target=("at most", 3),
        ),
        Figure(f"  the slowest of {len(busy.recalls)}", max(busy.recalls), "ms"),
        Figure(f"its hooks without a pack, of {len(busy.packs)}", busy.packs.count(False), target=("at most", 0)),
        Figure(
            f"a retraction in the busy one, over {usual:.0f} ms: the median",
            statistics.median(busy.retractions) / usual,
            target=("at most", 10),
        ),
        Figure(f"  the slowest of {len(busy.retractions)}", max(busy.retractions) / usual, target=("at most", 10)),
        Figure(f"erasing one of {rows}, over one of {QUIET_MEMORIES} ({erasing[1]:.0f} ms)", erasing[0] / erasing[1]),
        *(Figure(name, each.result(), "s") for name, each in working.items()),
        Figure("the writers' requests that were stored", answered.pop("stored", 0)),
        Figure("  answered “busy”", answered.pop("busy", 0)),
        Figure("  failed otherwise", answered.total(), target=("at most", 0)),
        Figure("errors in the server's log", len(errors), target=("at most", 0)),
        Figure("broken audit chains", int(not is_intact), target=("at most", 0)),
    )
    report.note(*list(answered)[:3], *(line[:600] for line in errors[:3]))
    click.echo(report.as_text())


if __name__ == "__main__":
    main()
