"""Takes `seconded hook` past click, which is slow to load and exits with 2 on a usage error."""

import gc
import sys
import time


def run_if_hook() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        started = time.monotonic()
        # The process lives for two seconds at most.
        gc.disable()
        try:
            from seconded_client.hooks.command import main  # noqa: PLC0415
        except Exception as error:
            print(f"seconded hook: it cannot start here ({type(error).__name__}).", file=sys.stderr)
            sys.exit(0)
        main(arguments[1:], started)
