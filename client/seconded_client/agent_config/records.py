"""What `connect` wrote and where, so that it can be undone exactly. It holds no copy of anyone's config."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from seconded_client import settings
from seconded_client.agent_config.agents import AGENTS


@dataclass
class WrittenEntries:
    """In one config file."""

    has_server: bool = False
    has_hooks: bool = False
    has_our_version: bool = False
    made: list[str] = field(default_factory=list)  # The file itself and its folders, where they were missing.
    vacancies: dict[str, str | None] = field(default_factory=dict)


def record_file(agent: str) -> Path:
    return settings.config_folder() / "connections" / f"{agent}.json"


def load(agent: str) -> dict[Path, WrittenEntries]:
    """Without a record our entries are still known by their commands, and only empty lists are left behind."""
    try:
        files = json.loads(record_file(agent).read_bytes())["files"]
        return {Path(path): WrittenEntries(**traces) for path, traces in files.items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def wants_notes(agent: str) -> bool:
    """False once `--no-notes` was given, so that connecting again to mend something does not undo it."""
    try:
        return json.loads(record_file(agent).read_bytes())["notes"] is not False
    except (OSError, ValueError, LookupError, TypeError):
        return True


def serialised(record: dict[Path, WrittenEntries], *, notes: bool) -> bytes:
    files = {str(path): asdict(traces) for path, traces in record.items()}
    return json.dumps({"files": files, "notes": notes}, indent=2).encode()


def connected() -> list[str]:
    return [name for name in AGENTS if settings.login_file(name).exists() or record_file(name).exists()]
