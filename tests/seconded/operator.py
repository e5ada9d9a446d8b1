"""Someone who runs `seconded admin` on the server, in one process: starting Django for each command takes seconds."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from django.db import connection

from seconded.commands.admin import admin

ROOT = Path(__file__).parents[2]
END = "\0\n"


@contextmanager
def operator_of(server):
    """Gives a function from the arguments of `seconded admin` to what it prints."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-m", __name__], cwd=ROOT, env=server.environment, text=True, **pipes
    ) as run:

        def operator(*arguments):
            print(json.dumps(arguments), file=run.stdin, flush=True)
            printed = ""
            while (line := run.stdout.readline()) != END:
                assert line, f"seconded admin {arguments} failed"
                printed += line
            return printed.strip()

        yield operator


if __name__ == "__main__":
    for command in sys.stdin:
        admin(json.loads(command), standalone_mode=False)
        connection.close()  # The database may be restarted before the next.
        print(end=END, flush=True)
