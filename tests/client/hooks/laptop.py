"""An agent on someone's machine, which runs the real hook command."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from itertools import count

from seconded_client.hooks import storage
from tests.client.homes import write

COMMAND = [sys.executable, "-m", "seconded", "hook"]
_WITH_NO_NETWORK = """
import socket
def refuse(*arguments): raise ConnectionRefusedError
socket.getaddrinfo = refuse
from seconded.__main__ import main
main()
"""


class Laptop:
    def __init__(self, folder, url, key, session="s1"):
        self.folder = folder
        self.session = session
        self.transcript = folder / f"{session}.jsonl"
        self.environment = {"SECONDED_URL": url, "SECONDED_KEY": key}
        self.command = COMMAND
        self._numbers = count(1)

    def payload(self, event, **fields):
        common = {"session_id": self.session, "transcript_path": str(self.transcript), "cwd": str(self.folder)}
        return json.dumps({**common, "hook_event_name": event, **fields}).encode()

    def start(self, *arguments, command=COMMAND):
        inherited = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([*command, *arguments], env=inherited | self.environment, cwd="/", **pipes)

    def run(self, *arguments, stdin=b"", command=COMMAND):
        with self.start(*arguments, command=command) as process:
            try:
                # Far beyond the hook's own deadline, and far short of what it would otherwise wait for.
                stdout, stderr = process.communicate(stdin, timeout=10)
            finally:
                process.kill()
        assert process.returncode == 0, stderr
        self.complaint = stderr.decode()
        return json.loads(stdout) if stdout else None

    def hook(self, event, *arguments, agent="claude", **fields):
        return self.run(agent, *arguments, stdin=self.payload(event, **fields), command=self.command)

    def prompt(self, text, *arguments, **fields):
        """What is added to the prompt."""
        output = self.hook("UserPromptSubmit", *arguments, prompt=text, **fields)
        return output and output["hookSpecificOutput"]["additionalContext"]

    def before(self, command, *arguments, **fields):
        """What the agent's program is told before it runs a command."""
        output = self.hook("PreToolUse", *arguments, tool_name="Bash", tool_input={"command": command}, **fields)
        return output and output["hookSpecificOutput"]

    @contextmanager
    def cut_off(self):
        """Its hooks can open no connection."""
        self.command = [sys.executable, "-c", _WITH_NO_NETWORK, "hook"]
        yield
        self.command = COMMAND

    def write(self, role, content, **fields):
        record = {"type": role, "uuid": f"u{next(self._numbers)}", "message": {"role": role, "content": content}}
        with self.transcript.open("a") as file:
            print(json.dumps(record | fields), file=file)

    def use_tool(self, command, output):
        self.write("assistant", [{"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": command}}])
        self.write("user", [{"type": "tool_result", "tool_use_id": "t", "content": output}])

    def note(self, text, name="MEMORY.md"):
        """The agent writes a file of its own notes."""
        path = write(self.folder / "memory" / name, text)
        self.write("assistant", [{"type": "tool_use", "id": "t", "name": "Write", "input": {"file_path": str(path)}}])
        return path

    def brief(self, *arguments):
        """What the session opens with."""
        output = self.hook("SessionStart", *arguments, source="startup")
        return output["hookSpecificOutput"]["additionalContext"] if output else ""

    def turn(self, prompt, reply, *arguments):
        self.prompt(prompt, *arguments)
        self.write("user", prompt)
        self.write("assistant", [{"type": "text", "text": reply}])
        self.hook("Stop", *arguments, last_assistant_message=reply)

    @property
    def kept(self):
        """Everything that the hooks have left on disk."""
        return "".join(path.read_text(errors="replace") for path in storage.root().rglob("*") if path.is_file())
