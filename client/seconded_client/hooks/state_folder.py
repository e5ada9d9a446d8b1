"""Where the hooks keep their files. It does without `pathlib`, which takes a tool call too long to load."""

import os


def state_folder() -> str:
    home = os.environ.get("XDG_STATE_HOME", "")
    return f"{home if os.path.isabs(home) else os.path.expanduser('~/.local/state')}/seconded/hooks"


def trigger_folder(agent: str) -> str:
    return f"{state_folder()}/{agent}/triggers"
