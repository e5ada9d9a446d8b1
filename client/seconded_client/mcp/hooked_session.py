"""Where the session that calls a tool is working. An agent names its session only to its hooks."""

import os
import time
from contextlib import suppress
from pathlib import Path

from seconded_client.hooks import session_notes, storage, transcript
from seconded_client.hooks.agents import AGENTS
from seconded_client.hooks.session_notes import SessionNotes
from seconded_client.hooks.trail import MAX_MOVES
from seconded_client.moves import as_context

# In seconds. A session that was killed never says that it has ended.
_SIDE_BY_SIDE = 2 * 3600


def moves_for(agent: str, *, is_reading: bool) -> dict[str, str]:
    """Those of the session that was last active, in this process's parent or else in its folder.

    That may be the wrong one. So a read also takes the moves of those beside it, as ones that may have failed.
    """
    recent = [notes for name in AGENTS if agent in (name, "") for notes in session_notes.since(name, storage.DAY)]
    running = [notes for notes in recent if notes.folder]
    ours = [notes for notes in running if notes.parent == os.getppid()] or list(filter(_is_in_our_folder, running))
    if not ours:
        return {}
    *others, latest = sorted(ours, key=_last_active)
    trail = transcript.trail_now(latest)
    beside = [each for each in others if is_reading and _last_active(each) > time.time() - _SIDE_BY_SIDE]
    doubtful = [move._replace(is_sure=False) for each in beside for move in transcript.trail_now(each).moves]
    if not (doubtful := [move for move in doubtful if move._replace(is_sure=True) not in trail.moves]):
        return trail.as_context()
    return as_context([move._replace(is_host=False) for move in [*trail.moves, *doubtful[-MAX_MOVES // 2 :]]], {})


def _is_in_our_folder(notes: SessionNotes) -> bool:
    with suppress(OSError, ValueError):
        return Path.cwd().samefile(notes.folder)
    return False


def _last_active(notes: SessionNotes) -> float:
    with suppress(OSError, ValueError, RuntimeError):
        if notes.transcript:
            return max(notes.active_at, Path(notes.transcript).expanduser().stat().st_mtime)
    return notes.active_at
