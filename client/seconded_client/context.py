"""Where the caller is working: the repository's name, under a project file, under SECONDED_CONTEXT.

A project file arrives with whatever was cloned, so nothing but context is ever read from it.
"""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from seconded_client import remotes
from seconded_client.errors import SettingsError
from seconded_client.settings import split_pair

PROJECT_FILE = ".seconded.toml"
MAX_FILE = 65_536
MAX_GIT_CONFIG = 1_000_000
MAX_KEYS = 40
MAX_KEY = 100
MAX_VALUE = 200


def current(folder: Path | None = None) -> dict[str, str]:
    """The context in a folder, by default the working directory. A malformed source raises SettingsError."""
    return merged(*(source(folder) for source in SOURCES))


def of_files_in(folder: Path) -> dict[str, str]:
    """Without the environment, which says where the caller is and nothing about that folder."""
    return merged(_from_repository(folder), _from_project_file(folder))


def merged(*layers: Mapping[str, str]) -> dict[str, str]:
    """Later layers win. Keys match whatever their case, as on the server. An empty value takes its key away."""
    merged: dict[str, str] = {}
    for layer in ({key.lower(): value for key, value in each.items()} for each in layers):
        if layer.get("project", merged.get("project")) != merged.get("project"):
            merged.pop("project_folder", None)
        merged |= layer
    return {key: value for key, value in merged.items() if value not in ("", None)}


def within_limits(context: dict[str, str], origin: object) -> dict[str, str]:
    if len(context) > MAX_KEYS:
        raise SettingsError(f"{origin} has {len(context)} keys; the limit is {MAX_KEYS}.")
    if any(not 0 < len(key.strip()) <= MAX_KEY or len(value) > MAX_VALUE for key, value in context.items()):
        raise SettingsError(f"In {origin}, a key must have 1 to {MAX_KEY} characters, and a value at most {MAX_VALUE}.")
    return context


def project_file(folder: Path | None = None) -> Path | None:
    return _nearest(PROJECT_FILE, folder, os.path.isfile)


def main_checkout(folder: Path) -> Path | None:
    """The root of the repository that a folder is in, or for a linked worktree, of the one that it belongs to."""
    git = _nearest(".git", folder, os.path.exists)
    return git and (_shared_by_worktrees(git) or git).parent


def _from_repository(folder: Path | None) -> dict[str, str]:
    if not (git := _nearest(".git", folder, os.path.exists)):
        return {}
    shared = _shared_by_worktrees(git) or git
    own = (shared.parent.name if shared.name.startswith(".") else shared.name.removesuffix(".git"))[:MAX_VALUE]
    name = _named_by_remote(shared)[-MAX_VALUE:] or own
    return {"project": name} | ({} if name.rpartition("/")[2].lower() == own.lower() else {"project_folder": own})


def _named_by_remote(git: Path, *, follows: bool = True) -> str:
    try:
        # In a submodule `.git` is a file, and leads to its own repository.
        own = git.parent / _read(git).removeprefix("gitdir:").strip() if git.is_file() else git
        url = remotes.chief_url(_read(own / "config", MAX_GIT_CONFIG))
    except (OSError, ValueError):
        return ""
    if (name := remotes.name_on_host(url)) or not url:
        return name
    source = Path(os.path.normpath(git.parent / url.removeprefix("file://")))
    source = source.parent if source.name == ".git" else source
    return (follows and _named_by_remote(source / ".git", follows=False)) or remotes.as_a_name(source.parts[1:][-2:])


def _shared_by_worktrees(git: Path) -> Path | None:
    """In a linked worktree `.git` is a file, and leads to the repository that the worktree belongs to."""
    try:
        own = git.parent / _read(git).removeprefix("gitdir:").strip()
        return (own / _read(own / "commondir").strip()).resolve()
    except (OSError, ValueError, RuntimeError):
        return None


def _from_project_file(folder: Path | None) -> dict[str, str]:
    if not (path := project_file(folder)):
        return {}
    import tomllib  # noqa: PLC0415 (slow to load, and hooks run on every prompt)

    try:
        # As a float, the version 8.10 would become 8.1.
        document = tomllib.loads(_read(path), parse_float=str)
    except OSError as error:
        raise SettingsError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise SettingsError(f"{path} is not in UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise SettingsError(f'{path} cannot be read: {error}. Write each value in quotes, as env = "test".') from error
    table = document.get("context") if document else {}
    if not isinstance(table, dict):
        raise SettingsError(f"{path} gives context only, and its keys go under a [context] line.")
    if any(isinstance(value, dict | list) for value in table.values()):
        raise SettingsError(f"In {path}, each key under [context] takes one value. Quote a key that has a dot in it.")
    texts = {key: str(value).lower() if isinstance(value, bool) else str(value).strip() for key, value in table.items()}
    return within_limits(texts, path)


def _from_environment(_folder: Path | None) -> dict[str, str]:
    pairs = [pair for pair in re.split("[,，]", os.environ.get("SECONDED_CONTEXT", "")) if pair.strip()]
    try:
        return within_limits(dict(map(split_pair, pairs)), "SECONDED_CONTEXT")
    except ValueError:
        raise SettingsError("SECONDED_CONTEXT must look like env=test,mysql=8.0.36.") from None


def _nearest(name: str, folder: Path | None, is_there: Callable[[Path], bool]) -> Path | None:
    try:
        start = (folder or Path.cwd()).resolve()
    except (OSError, ValueError, RuntimeError):
        return None
    return next((each / name for each in (start, *start.parents) if is_there(each / name)), None)


def _read(path: Path, limit: int = MAX_FILE) -> str:
    if not path.is_file():
        raise FileNotFoundError(path)
    with path.open("rb") as file:
        content = file.read(limit + 1)
    if len(content) > limit:
        raise ValueError(f"it is over {limit} bytes")
    return content.decode("utf-8-sig")


SOURCES = (_from_repository, _from_project_file, _from_environment)
