"""Takes `seconded hook` past click, which is slow to load and exits with 2 on a usage error.

A tool call that matches no trigger ends here, before the rest of the hook is loaded.
"""

import gc
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from seconded_client.hooks.hook_input import HookInput

# In seconds. Input that is slower than this is read under the hook's own deadline.
_PATIENCE = 0.05


def run_if_hook() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        started = time.monotonic()
        # The process lives for two seconds at most.
        gc.disable()
        try:
            given = _input_unless_idle(arguments[1:])
            from seconded_client.hooks.command import main  # noqa: PLC0415
        except Exception as error:
            print(f"seconded hook: it cannot start here ({type(error).__name__}).", file=sys.stderr)
            sys.exit(0)
        main(arguments[1:], started, given)


def _input_unless_idle(arguments: list[str]) -> "HookInput":
    from seconded_client.hooks.hook_input import HookInput  # noqa: PLC0415
    from seconded_client.hooks.tool_calls.matches import is_idle  # noqa: PLC0415

    given = HookInput()
    try:
        given.read(_PATIENCE)
        if given.payload and is_idle(arguments, given.payload):
            os.write(1, b"{}\n" if "gemini" in arguments else b"")
            os._exit(0)
    except Exception:  # The rest of the hook meets the same trouble, and notes it.
        pass
    return given
