"""Prompts to an agent, and the workspaces that they are tried in. Those in `data/prompts` are model-written."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import Any

from benchmarks.examples import DATA, rows
from benchmarks.recall import loading
from benchmarks.recall.run import Run
from benchmarks.recall.server import Server
from search.passages import cut_into_passages

OURS = DATA / "prompts"
ENTRIES = 5_000
SHORT = 450
# None of the memories or `AGENTS.md` files is of this project.
HERE = "acme/web"


@dataclass(frozen=True)
class Prompt:
    text: str
    wanted: Sequence[str] = ()  # Any one of these runbooks. None for a prompt that needs nothing.
    before: Sequence[str] = ()
    session: str = ""


@dataclass(frozen=True)
class Setting:
    title: str
    key: str
    names: dict[str, str] = field(repr=False)  # Of the runbooks, by their entries' ids.


def troubles(path: Path) -> list[Prompt]:
    def prompt(row: dict[str, Any]) -> Prompt:
        before = [turn if isinstance(turn, str) else turn["text"] for turn in row.get("before", [])]
        return Prompt(row["text"], [row["runbook"], *row.get("also", [])] if row["runbook"] else [], before)

    return list(map(prompt, rows(path)))


def unrelated(path: Path) -> list[Prompt]:
    """Each follows the one before it in its session."""
    prompts = []
    for session, group in groupby(rows(path), lambda row: row["session"]):
        texts = [row["text"] for row in group]
        prompts += [Prompt(text, (), texts[:at][-1:], str(session)) for at, text in enumerate(texts)]
    return prompts


def with_runbooks(run: Run, server: Server) -> Setting:
    return _setting(server, run.runbooks(), "50 runbooks", "runbooks")


def with_short_entries(run: Run, server: Server) -> Setting:
    """Each runbook's first lines, since most lessons are one paragraph long."""

    def shortened(text: str) -> str:
        passages = cut_into_passages(text.partition("\n---\n")[2] or text)
        return f"# {passages[0].heading.partition(' > ')[0]}\n\n{' '.join(each.text for each in passages)[:SHORT]}"

    files = {path: shortened(text) for path, text in run.runbooks().items()}
    return _setting(server, files, "50 short entries", "short")


def with_other_projects(run: Run, server: Server) -> Setting:
    setting = _setting(server, run.runbooks(), "beside 300 memories and ten AGENTS.md", "projects")

    def load() -> None:
        memories = [
            {"text": row["text"], "kind": row["kind"], "context": {"project": row["project"] or ""}}
            for row in rows(OURS / "memories.jsonl")
        ]
        server.caller(setting.key).remember(memories)
        files = [
            [row["project"], row["text"], [f"project={row['project']}"]] for row in rows(OURS / "agents_files.jsonl")
        ]
        server.backstage("add_entries", key=setting.key, entries=files)

    server.once("other projects", rows(OURS / "memories.jsonl"), load)
    server.caller(setting.key).until_embedded()
    return setting


def with_many_entries(run: Run, server: Server) -> Setting:
    """The others are the passages of AWS's docs and of CMRC, and then LoCoMo's turns."""
    setting = _setting(server, run.runbooks(), f"among {ENTRIES:,} entries", "many")
    pages = [text.text for name in ("awsdocs", "cmrc", "locomo") for text in run.dataset(name).texts]
    pieces = [piece for page in pages for piece in cut_into_passages(page)]
    entries = [[each.heading.rpartition(" > ")[2] or each.text[:60], each.text, []] for each in pieces]
    entries = entries[: ENTRIES - len(setting.names)]
    server.once("many entries", entries, lambda: server.backstage("add_entries", key=setting.key, entries=entries))
    server.caller(setting.key).until_embedded()
    return setting


def with_few_memories(server: Server, texts: Sequence[str]) -> Setting:
    """Someone who has just begun."""

    def load() -> str:
        [key] = server.new_workspace(["newcomer"]).values()
        server.caller(key).remember([{"text": text} for text in texts])
        return key

    key = server.once("a few memories", texts, load)
    server.caller(key).until_embedded()
    return Setting("a few memories", key, {})


def _setting(server: Server, files: dict[str, str], title: str, name: str) -> Setting:
    key, entries = loading.as_knowledge(server, files, name)
    return Setting(title, key, {pk: PurePosixPath(path).stem for pk, path in entries.items()})
