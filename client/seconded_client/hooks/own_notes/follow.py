"""Spools what has changed in an agent's notes, tied to the session that wrote it."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from seconded_client.context import merged
from seconded_client.hooks import spool
from seconded_client.hooks.agents import Call, Moment
from seconded_client.hooks.deadline import Deadline
from seconded_client.hooks.errors import ErrorList
from seconded_client.hooks.own_notes import folders
from seconded_client.hooks.own_notes.changes import Change, ChangedFile, Watch, watched

MAX_SESSIONS = 20
MAX_TRANSCRIPT = 2_000_000
# In seconds. A transcript is written a little before the tool that it records has run, and a person may be asked first.
_LAG = 600


def follow(call: Call, context: dict[str, str], destination: str, deadline: Deadline, errors: ErrorList) -> None:
    for folder in folders.of_session(call):
        with watched(call.agent, folder, deadline) as watch:
            files = [file for file in watch.changed_files(deadline, errors) if file.changes]
            if folder.is_global:
                changes = [change for file in files for change in file.changes]
            else:
                changes = _with_sessions(files, watch, call, context, is_done=bool(deadline.left()))
            if changes:
                spool.add(call.agent, destination, spool.NOTES, changes)


def _with_sessions(
    files: list[ChangedFile], watch: Watch, call: Call, context: dict[str, str], *, is_done: bool
) -> list[Change]:
    transcript, size = Path(call.text("transcript_path")).expanduser(), 0
    with suppress(OSError, ValueError):
        size = transcript.stat().st_size
    is_opening = call.moment in (Moment.START, Moment.PROMPT) and call.text("source") != "compact"
    # The agent may move to another repository, and the folder stays that of the project where it was first seen.
    project = {key: context[key] for key in ("project", "project_folder") if key in context}
    own = watch.sessions.pop(call.session, None) or {"project": project, "offset": size if is_opening else 0}
    own |= {"transcript": str(transcript), "context": merged(context, own["project"])}
    watch.sessions = sessions = dict([*watch.sessions.items(), (call.session, own)][-MAX_SESSIONS:])

    changes = []
    for file in files:
        author = _author_of(file, sessions, "" if is_opening else call.session)
        origin = {"session": author, "context": sessions[author]["context"] if author else own["project"]}
        changes += [change | origin for change in file.changes]
    if is_done:
        own["offset"] = size
        if call.moment is Moment.END:
            del sessions[call.session]
    return changes


def _author_of(file: ChangedFile, sessions: dict[str, dict[str, Any]], current: str) -> str:
    """Of sessions side by side, the one whose transcript has named the file since its last look. It may be none."""
    latest = {name: _since_last_look(session, file.written) for name, session in sessions.items()}
    naming = [name for name, said in latest.items() if os.fsencode(file.name) in said]
    if naming:
        return naming[-1]
    return current or next((name for name in reversed(latest) if latest[name]), "")


def _since_last_look(session: dict[str, Any], written: float) -> bytes:
    """Nothing, for a session that had gone quiet before the file was written."""
    with suppress(OSError, ValueError):
        path = Path(session["transcript"])
        if path.is_file() and (status := path.stat()).st_mtime >= written - _LAG:
            with path.open("rb") as file:
                file.seek(max(session["offset"], status.st_size - MAX_TRANSCRIPT))
                return file.read(MAX_TRANSCRIPT)
    return b""
