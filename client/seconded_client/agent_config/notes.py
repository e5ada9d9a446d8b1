"""The notes that an agent has on this machine, for `connect` to name and to import."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from seconded_client import context
from seconded_client.agent_config.agents import Agent, chosen_path, openclaw_state
from seconded_client.agent_config.documents import dig
from seconded_client.agent_config.files import ConfigFile
from seconded_client.agent_config.records import WrittenEntries
from seconded_client.client import Client
from seconded_client.errors import SecondedError
from seconded_client.hooks import health
from seconded_client.hooks.deadline import Deadline
from seconded_client.hooks.errors import ErrorList
from seconded_client.hooks.own_notes.changes import watched
from seconded_client.hooks.own_notes.folders import Folder, as_shown, claude_name_for, of_codex
from seconded_client.masking import mask_value
from seconded_client.settings import Login

SECONDS = 300


class Imported(NamedTuple):
    notes: int
    warnings: list[str]


def places(agent: Agent) -> list[str]:
    """The files that may be read, as patterns."""
    return [as_shown(folder.path / name) for folder in _patterns(agent) for name in folder.names or ["*.md"]]


def count_files(agent: Agent) -> int:
    return sum(len(folder.files() or ()) for folder in _folders(agent))


def import_existing(agent: Agent, login: Login) -> Imported:
    """Send every note as the agent's own, tied to no session. One that was sent before is passed over."""
    count, errors, deadline = 0, ErrorList(), Deadline(SECONDS)
    with Client(login.url, login.key, timeout=SECONDS) as client:
        if client.get("/capture")["paused"]:
            return Imported(0, ["No notes were imported, because capture is paused."])
        for folder in _folders(agent):
            where = {} if folder.is_global else _project_of(agent, folder.path.parent)
            with watched(agent.name, folder, deadline) as watch:
                changes = [
                    each for file in watch.changed_files(deadline, errors, importing=True) for each in file.changes
                ]
                # Deletions first, so that a note which has moved to another file gets its own memory back.
                for change in sorted(changes, key=lambda change: bool(change["added"])):
                    answer = client.post("/notes", {"changes": [change | {"context": where}]})
                    count += answer["added"] + answer["edited"]
    late = [] if deadline.left() else ["There was no time for all the notes. Import them again."]
    return Imported(count, [*(health.failure_from(error).detail for error in errors), *late])


def _patterns(agent: Agent) -> list[Folder]:
    match agent.name, agent.files():
        case "claude", (_, Path() as settings):
            return [Folder(settings.parent / "projects/*/memory")]
        case "gemini", (settings, _):
            return [Folder(settings.parent / "tmp/*/memory")]
        case "codex", _:
            return of_codex()
        case "openclaw", (config, _):
            chosen = dig(_setting(config, "agents"), "defaults", "workspace")
            usual = chosen_path("OPENCLAW_WORKSPACE_DIR", openclaw_state() / "workspace")
            workspace = Path(chosen).expanduser() if chosen and isinstance(chosen, str) else usual
            curated = Folder(workspace, ("MEMORY.md", "USER.md"), is_global=True)
            return [curated, Folder(workspace / "memory", is_global=True)]
    return []


def _folders(agent: Agent) -> Iterator[Folder]:
    for folder in _patterns(agent):
        paths = [folder.path] if folder.is_global else sorted(folder.path.parents[1].glob("*/memory"))
        yield from (each for path in paths if (each := folder._replace(path=path)).files() is not None)


def _project_of(agent: Agent, folder: Path) -> dict[str, str]:
    """One whose checkout cannot be found goes by the agent's name for it, so that its notes do not hold everywhere."""
    found = {"project": folder.name.strip("-")[-context.MAX_VALUE :]}
    with suppress(OSError, ValueError, SecondedError):
        if agent.name == "gemini":
            roots = [(folder / ".project_root").read_text("utf-8").strip()]
        else:
            known = _setting(agent.files().mcp, "projects")
            roots = [each for each in known if claude_name_for(Path(each)) == folder.name] if known else []
        if roots and Path(roots[0]).is_dir():
            found = context.of_files_in(Path(roots[0]))
    return {key: mask_value(key, value) for key, value in found.items() if key in ("project", "project_folder")}


def _setting(path: Path, name: str) -> dict[str, object]:
    value = ConfigFile(path, WrittenEntries()).document.get((name,))
    return value if isinstance(value, dict) else {}
