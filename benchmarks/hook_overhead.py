"""How long the installed hook command takes, as a multiple of a bare `python -c pass`.

python -m benchmarks.hook_overhead [--rounds N]

Each run of a hook is paired with a bare run just before it, so that the machine's load falls on both. The server is a
stub on the loopback interface that answers at once.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from statistics import median
from typing import Any

SECONDED = Path(sys.executable).with_name("seconded")
ANSWER = json.dumps(
    {"receipt": "r", "items": [{}], "corrections": [], "text": "A lesson. " * 200, "stored": 1}
).encode()

# A prompt, a command, its output and the reply. Masking does more work on some words than on others.
TURNS = {
    "plain": ("Why is the nightly export slow?", "ls -l exports", "export-1.csv\n" * 60, "It reads the table twice."),
    "Chinese": ("夜间导出为什么这么慢？", "ls -l exports", "导出完成\n" * 60, "它把整张表读了两遍。"),
    "about keys": ("Do the auth tests pass?", "pytest -k token", "9 passed\n" * 60, "They pass with the new key."),
    "with secrets": (
        "Log in to mysql. The password is FAKEpass123",
        "mysql -u demo -pFAKEpass123 && curl -H 'Authorization: Bearer FAKEtoken123' https://db.invalid",
        "url=postgres://demo:FAKEpass123@db.invalid/x\n" + "Query OK, 0 rows affected\n" * 60,
        "The login works.",
    ),
    "long": ("Read the package and tidy it.", "cat module.py", Path(argparse.__file__).read_text()[:8_000], "Done."),
    "long, about keys": ("Tidy the login.", "cat login.py", "def check(key, token):\n    return True\n" * 200, "Done."),
}


class Stub(BaseHTTPRequestHandler):
    requests = 0

    def do_POST(self) -> None:
        Stub.requests += 1
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Length", str(len(ANSWER)))
        self.end_headers()
        self.wfile.write(ANSWER)

    def log_message(self, *arguments: Any) -> None:
        pass


def session(folder: Path, number: int) -> Iterator[tuple[str, dict[str, str]]]:
    """The hooks of one Claude Code session, whose transcript grows between them."""
    transcript = folder / f"{number}.jsonl"
    common = {"session_id": str(number), "transcript_path": str(transcript), "cwd": str(folder)}
    yield "session start", {**common, "hook_event_name": "SessionStart", "source": "startup"}
    for name, (prompt, command, output, reply) in TURNS.items():
        yield f"prompt, {name}", {**common, "hook_event_name": "UserPromptSubmit", "prompt": prompt}
        call = ("assistant", [{"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": command}}])
        result = ("user", [{"type": "tool_result", "tool_use_id": "t", "content": output}])
        uses = [call, result] * (40 if name.startswith("long") else 5)
        with transcript.open("a") as file:
            for line, (role, content) in enumerate([("user", prompt), *uses, ("assistant", reply)]):
                record = {"type": role, "uuid": f"{hash(name)}-{line}", "message": {"content": content}}
                print(json.dumps(record), file=file)
        yield f"stop, {name}", {**common, "hook_event_name": "Stop", "last_assistant_message": reply}
    yield "session end", {**common, "hook_event_name": "SessionEnd", "reason": "other"}


def timed(command: list[str | Path], stdin: str, environment: dict[str, str]) -> float:
    started = time.perf_counter()
    result = subprocess.run(command, input=stdin, env=environment, text=True, capture_output=True, check=True)
    if result.stderr:
        sys.exit(result.stderr)
    return time.perf_counter() - started


def measure(rounds: int, folder: Path, url: str) -> dict[str, list[tuple[float, float]]]:
    (folder / ".git").mkdir()
    (folder / ".seconded.toml").write_text('[context]\nenv = "test"\n')
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    environment |= {"SECONDED_URL": url, "SECONDED_KEY": "stub", "XDG_STATE_HOME": str(folder)}
    pairs = defaultdict(list)
    for number in range(rounds + 1):
        for name, payload in session(folder, number):
            bare, before = timed([sys.executable, "-c", "pass"], "", environment), Stub.requests
            hook = timed([SECONDED, "hook", "claude"], json.dumps(payload), environment)
            if Stub.requests == before:
                sys.exit(f"The hook for “{name}” did not call the server.")
            # The first round writes the bytecode.
            if number:
                pairs[name].append((bare, hook))
    return pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    rounds = max(parser.parse_args().rounds, 1)
    with tempfile.TemporaryDirectory() as folder, HTTPServer(("127.0.0.1", 0), Stub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        pairs = measure(rounds, Path(folder), f"http://127.0.0.1:{server.server_port}")
        server.shutdown()

    ratios = {name: median(hook / bare for bare, hook in each) for name, each in pairs.items()}
    print(f"{f'Medians of {rounds}':24}{'bare ms':>9}{'hook ms':>9}{'ratio':>7}")
    for name, each in pairs.items():
        bare, hook = (median(times) * 1000 for times in zip(*each, strict=True))
        print(f"{name:24}{bare:9.1f}{hook:9.1f}{ratios[name]:7.1f}")


if __name__ == "__main__":
    main()
