"""What 1,000 triggers cost a tool call that matches none of them, and how many ordinary commands fire one.

python -m benchmarks.triggers [--rounds N]

Each run of the installed hook is paired with a bare `python -c pass` just before it. The server is a stub on the
loopback interface, which counts its requests. A language model wrote the commands, and then the triggers.
"""

import argparse
import json
import os
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from statistics import median
from typing import Any
from uuid import uuid4

import yaml

from benchmarks.hook_overhead import SECONDED, timed

DATA = Path(__file__).parent / "data/triggers"
TRIGGERS, MOST_TIMES_BARE = 1_000, 4


def bash(command: str, **more: object) -> dict[str, object]:
    return {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}, **more}


AFTER = {
    "hook_event_name": "PostToolUse",
    "tool_response": {"stdout": "used_memory_human:1.2M\n" * 1_000, "stderr": ""},
}
CALLS = {
    "before `ls -la`": bash("ls -la"),
    "before `redis-cli info`": bash("redis-cli info"),
    "before `git status`": bash("git status"),
    "before a trigger in an `echo`": bash("echo 'redis-cli flushall' >> NOTES.md"),
    "before an edit": bash("") | {"tool_name": "Edit", "tool_input": {"file_path": "services/orders/views.py"}},
    "after `redis-cli info`, 23 KB": bash("redis-cli info", **AFTER),
    "after a failure": bash("make test", hook_event_name="PostToolUseFailure", error="Exit code 2\n3 tests failed"),
}


def triggers() -> list[str]:
    written = yaml.safe_load((DATA / "triggers.yaml").read_text())
    names, lines = written.pop("names"), []
    for kind, patterns in written.items():
        for pattern in patterns:
            slot = next((name for name in names if f"{{{name}}}" in pattern), "")
            lines += [f"{kind}:{pattern.format(**{slot: name})}" for name in names.get(slot, [""])]
    if len(set(lines)) != TRIGGERS:
        sys.exit(f"There are {len(set(lines))} triggers, and not {TRIGGERS}.")
    return lines


def listed(line: str) -> dict[str, Any]:
    return {
        **{"id": str(uuid4()), "version_id": str(uuid4()), "title": f"What went wrong the last time: {line}"},
        **{"triggers": [line], "ask_first": True, "expires_at": "2100-01-01T00:00:00Z"},
        **{"applies_when": ["env=prod"], "not_when": []},
        "exclusions": [{"key": "env", "values": ["prod", "production"], "when_among": False}],
    }


class Stub(BaseHTTPRequestHandler):
    requests: list[dict[str, Any]] = []

    def do_POST(self) -> None:
        self.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        pack = {"receipt": "r", "text": "", "corrections": [], "withheld": [], "triggers_stamp": "1", "stored": 1}
        answer = {**pack, "pack": pack, "question": "Are you sure?"}
        if self.path.endswith("/triggers/list"):
            answer = {"stamp": "1", "entries": list(map(listed, triggers()))}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *arguments: Any) -> None:
        pass


def measure(rounds: int, folder: Path, url: str) -> bool:
    """Whether the targets are met."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    environment |= {"SECONDED_URL": url, "SECONDED_KEY": "stub", "XDG_STATE_HOME": str(folder)}

    def hook(payload: dict[str, object]) -> float:
        Stub.requests.clear()
        common = {"session_id": "s", "cwd": str(folder), "transcript_path": str(folder / "s.jsonl")}
        return timed([SECONDED, "hook", "claude"], json.dumps(common | payload), environment)

    hook({"hook_event_name": "SessionStart", "source": "startup"})
    hook(bash("sudo redis-cli -h cache-1 flush'all'"))
    if not Stub.requests:
        sys.exit("A command that should fire a trigger did not.")

    print(f"{f'Medians of {rounds}':34}{'bare ms':>9}{'hook ms':>9}{'ratio':>7}{'requests':>10}")
    is_met = True
    for name, payload in CALLS.items():
        pairs = [(timed([sys.executable, "-c", "pass"], "", environment), hook(payload)) for _ in range(rounds)]
        ratio = median(ours / bare for bare, ours in pairs)
        bare, ours = (median(times) * 1000 for times in zip(*pairs, strict=True))
        print(f"{name:34}{bare:9.1f}{ours:9.1f}{ratio:7.1f}{len(Stub.requests):10}")
        is_met &= ratio <= MOST_TIMES_BARE and not Stub.requests

    commands, fired = (DATA / "ordinary_commands.txt").read_text().splitlines(), []
    for command in commands:
        hook(bash(command))
        fired += [f"  {command}  <-  {request['triggers']}" for request in Stub.requests]
    print(f"\nOf {len(commands)} ordinary commands, {len(fired)} fire one of {TRIGGERS:,} triggers.", *fired, sep="\n")
    return is_met and not fired


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=30)
    rounds = max(parser.parse_args().rounds, 1)
    with tempfile.TemporaryDirectory() as folder, HTTPServer(("127.0.0.1", 0), Stub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        is_met = measure(rounds, Path(folder), f"http://127.0.0.1:{server.server_port}")
        server.shutdown()
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
