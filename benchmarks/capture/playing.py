"""Playing written sessions through the installed hook command and MCP, as Claude Code would, each as its own person."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

import httpx2

from benchmarks.recall.api import wait_for
from benchmarks.recall.report import Failure
from benchmarks.recall.server import Server

SECONDED = Path(sys.executable).with_name("seconded")
Row = Mapping[str, Any]


class Player:
    def __init__(self, server: Server, key: str, session: Row, home: Path) -> None:
        self.session, self.home, self.owner = session, home, server.caller(key)
        self.url, self.key = f"http://127.0.0.1:{server.port}", self.owner.post("/keys", agent="claude")["key"]
        self.transcript = home / ".claude/projects/project/transcript.jsonl"
        self.notes = self.transcript.with_name("memory")
        self.notes.mkdir(parents=True)
        self.prompts = [at for at, turn in enumerate(session["turns"]) if turn["role"] == "user"]
        self.heard: list[str] = []  # What the hooks have added, from the briefing on.
        self.heard.append(self.hook("SessionStart", source="startup"))

    def exchange(self, number: int) -> Sequence[Row]:
        """One of the person's messages, and all that follows before their next."""
        return self.session["turns"][slice(*[*self.prompts, None][number : number + 2])]  # type: ignore[no-any-return]

    def begin(self, number: int) -> None:
        self.heard.append(self.hook("UserPromptSubmit", prompt=self.exchange(number)[0]["text"]))
        for turn in self.exchange(number):
            if turn["role"] != "tool":
                self._write(turn["role"], [{"type": "text", "text": turn["text"]}])
                continue
            use = {"type": "tool_use", "id": "t", "name": turn["name"], "input": {"command": turn["command"]}}
            result = {"type": "tool_result", "tool_use_id": "t", "content": turn["output"]}
            self._write("assistant", [use])
            self._write("user", [result | {"is_error": turn["is_error"]}])

    def act(self, deed: Row) -> None:
        """A deed is a call of `remember`, or the new `content` of a `file` among the agent's notes."""
        if "file" not in deed:
            call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
            call |= {"params": {"name": "remember", "arguments": deed["remember"]}}  # type: ignore[dict-item]
            headers = {"Authorization": f"Bearer {self.key}", "Accept": "application/json, text/event-stream"}
            httpx2.post(f"{self.url}/mcp", json=call, headers=headers, trust_env=False, timeout=60).raise_for_status()
        elif deed["content"] is None:
            (self.notes / deed["file"]).unlink()
        else:
            (self.notes / deed["file"]).write_text(deed["content"], "utf-8")

    def hook(self, event: str, **fields: str) -> str:
        payload = {"hook_event_name": event, "session_id": "played", "transcript_path": str(self.transcript)}
        environment = {"HOME": str(self.home), "PATH": os.environ["PATH"], "SECONDED_URL": self.url}
        environment |= {"SECONDED_KEY": self.key, "SECONDED_CONTEXT": f"project={self.session['project']}"}
        done = subprocess.run(
            [SECONDED, "hook", "claude", "--notes"],
            input=json.dumps(payload | {"cwd": str(self.home), **fields}),
            env=environment,
            text=True,
            capture_output=True,
            check=True,
        )
        if done.stderr:
            raise Failure(f"{self.session['id']}: {done.stderr}")
        return json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"] if done.stdout.strip() else ""

    def _write(self, role: str, content: list[Any]) -> None:
        with self.transcript.open("a") as file:
            record = {"type": role, "uuid": str(uuid4()), "timestamp": datetime.now(UTC).isoformat()}
            print(json.dumps(record | {"message": {"content": content}}), file=file)


def play(
    server: Server, sessions: Sequence[Row], folder: Path, deeds: Callable[[int, list[Player]], Sequence[Row]]
) -> list[Player]:
    """All in step, with capture caught up between turns. `deeds` says what the agents do in each exchange."""
    keys = server.new_workspace([session["id"] for session in sessions])

    def settle() -> None:
        wait_for("capture", lambda: not server.backstage("captures_waiting", key=keys[sessions[0]["id"]]))

    with ThreadPoolExecutor(2) as pool:
        players = list(pool.map(lambda each: Player(server, keys[each["id"]], each, folder / uuid4().hex), sessions))
        by_id = {player.session["id"]: player for player in players}
        for number in range(max(len(player.prompts) for player in players)):
            playing = [player for player in players if number < len(player.prompts)]
            list(pool.map(Player.begin, playing, [number] * len(playing)))
            for deed in deeds(number, playing):
                by_id[deed["session"]].act(deed)
            list(pool.map(lambda player: player.hook("Stop"), playing))
            settle()
        list(pool.map(lambda player: player.hook("SessionEnd", reason="other"), players))
    settle()
    return players
