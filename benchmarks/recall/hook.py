"""What an agent gets without asking: each prompt goes through the installed hook command, in a session of its own."""

import json
import os
import re
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean

from benchmarks.recall import prompts
from benchmarks.recall.datasets import some
from benchmarks.recall.prompts import HERE, OURS, Prompt, Setting
from benchmarks.recall.report import Failure, Figure
from benchmarks.recall.run import Run
from benchmarks.recall.server import Server
from language.tokens import estimate_tokens

SECONDED = Path(sys.executable).with_name("seconded")


def measure(run: Run) -> None:
    shared = run.data / run.split / "prompts"
    unrelated = some(prompts.unrelated(shared / "unrelated.jsonl"), run.sample)
    troubles = {"tuned on": shared / "runbooks.jsonl", "held out": OURS / "held_out.jsonl"}
    with run.server() as server:
        for load in (prompts.with_runbooks, prompts.with_other_projects, prompts.with_many_entries):
            setting = load(run, server)
            alarms = fmean(map(bool, _packs(server, setting, unrelated)))
            name = f"{setting.title}: real unrelated prompts that get anything ({len(unrelated)})"
            run.report.add(Figure(name, 100 * alarms, "%", ("at most", 3)))
            _troubles(run, server, setting, troubles)


def _troubles(run: Run, server: Server, setting: Setting, files: dict[str, Path]) -> None:
    found, in_full, sizes = {}, [], []
    for name, path in files.items():
        asked = some([each for each in prompts.troubles(path) if each.wanted], run.sample)
        packs = list(zip(asked, _packs(server, setting, asked), strict=True))
        found[name] = [_has(setting, prompt, r"entry ([\w-]+)", pack) for prompt, pack in packs]
        in_full += [_has(setting, prompt, r"entry ([\w-]+) v\d", pack) for prompt, pack in packs]
        sizes += [estimate_tokens(pack) for _prompt, pack in packs if pack]
    run.report.add(
        Figure(
            f"  troubles that get their runbook ({len(in_full)})",
            100 * sum(map(sum, found.values())) / len(in_full),
            "%",
            ("at least", 90),
        ),
        *(Figure(f"    {name} ({len(each)})", 100 * fmean(each), "%") for name, each in found.items()),
        Figure("    with its text, and not as a hint", 100 * fmean(in_full), "%"),
        Figure("  tokens in such a pack, on average", round(fmean(sizes or [0])), target=("at most", 700)),
    )


def _has(setting: Setting, prompt: Prompt, pattern: str, pack: str) -> bool:
    return any(setting.names.get(pk) in prompt.wanted for pk in re.findall(pattern, pack))


def _packs(server: Server, setting: Setting, asked: Sequence[Prompt]) -> list[str]:
    """The key cannot write, so that no prompt is captured as a memory and served to a later one."""
    key = server.backstage("reading_key", key=setting.key)
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(lambda prompt: _pack(server, key, prompt), asked))


def _pack(server: Server, key: str, prompt: Prompt) -> str:
    with tempfile.TemporaryDirectory() as home:
        transcript, roles = Path(home, "transcript.jsonl"), ["user", "assistant"]
        lines = [
            json.dumps({"type": role, "uuid": role, "message": {"content": text}})
            for role, text in zip(roles, prompt.before[-2:], strict=False)
        ]
        transcript.write_text("".join(f"{line}\n" for line in lines))
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": secrets.token_hex(8), "prompt": prompt.text}
        payload |= {"transcript_path": str(transcript), "cwd": home}
        environment = {"HOME": home, "PATH": os.environ["PATH"], "SECONDED_CONTEXT": f"project={HERE}"}
        environment |= {"SECONDED_URL": f"http://127.0.0.1:{server.port}", "SECONDED_KEY": key}
        done = subprocess.run(
            [SECONDED, "hook", "claude"],
            input=json.dumps(payload),
            env=environment,
            text=True,
            capture_output=True,
            check=True,
        )
        # A hook that fails is silent too, and must not pass for one that had nothing to say.
        if not any(Path(home).rglob("contact.json")):
            raise Failure(f"The hook got no answer for “{prompt.text[:60]}”.")
    return json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"] if done.stdout.strip() else ""
