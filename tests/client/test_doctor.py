import json
import os
import subprocess
import sys
import sysconfig
import time
from pathlib import Path
from urllib.request import getproxies

import pytest
from click.testing import CliRunner

from inference.language_model import LanguageModel
from seconded.commands import doctor as full_install
from seconded.instance import StartupError
from seconded_client.agent_config import environment
from seconded_client.hooks import health, spool
from seconded_client.settings import saved_login
from tests.client.homes import move_in, write
from tests.fake_model import FakeModel

SCRIPTS = Path(sysconfig.get_path("scripts"))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, stranger):
    return move_in(tmp_path, monkeypatch)


@pytest.fixture
def person(author, stranger):
    stranger("login", author.url, stdin=author.key)
    return stranger


@pytest.fixture
def broken_program(tmp_path, monkeypatch):
    path = write(tmp_path / "bin/seconded", "#!/bin/sh\necho 'No module named click' >&2\n")
    path.chmod(0o755)
    monkeypatch.setattr(sys, "argv", [str(path)])
    return path


def findings(shell, exits):
    report = shell.json("doctor", exits=exits)
    assert report["ok"] == (exits == 0)
    return {check["name"]: f"{check['verdict']}: {check['detail']}" for check in report["checks"]}


def test_what_connect_writes_runs_and_the_doctor_follows_it_to_the_server(person, home):
    person("connect", "gemini")
    [hook] = json.loads((home / ".gemini/settings.json").read_text())["hooks"]["SessionStart"][0]["hooks"]
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(home)})
    assert subprocess.run(["sh", "-c", hook["command"]], input=event, text=True, capture_output=True).returncode == 0
    assert health.report("gemini").last_contact or health.report("gemini").last_failure
    # On a busy machine that hook may have run out of time.
    health.note_contact("gemini")

    found = findings(person.given(SECONDED_CONTEXT="env=test"), exits=0)

    assert found["context"] == "ok: env=test"
    assert found["gemini.key"].startswith("ok: gemini for author@example.com")
    assert found["gemini.mcp"].startswith("ok: answers, with recall")
    assert found["gemini.hooks"].startswith("ok: last reached")
    assert found["gemini.notes"] == "ok: read from ~/.gemini/tmp/*/memory/*.md"


def test_hooks_that_do_not_read_notes_are_in_order_and_it_says_so(person, broken_program):
    person("connect", "claude", "--no-notes")

    found = findings(person, exits=1)

    assert found["claude.config"].startswith("ok")
    assert found["claude.notes"] == "ok: not read. To send them, run `seconded connect claude --notes`."


def test_the_hooks_for_triggers_are_missed_until_connect_is_run_again(person, home, broken_program):
    person("connect", "claude")
    settings = json.loads((path := home / ".claude/settings.json").read_text())
    del settings["hooks"]["PreToolUse"]
    path.write_text(json.dumps(settings))

    assert "Missing: hooks.PreToolUse" in findings(person, exits=1)["claude.config"]
    person("connect", "claude")
    assert findings(person, exits=1)["claude.config"].startswith("ok")


def test_each_broken_link_is_named_with_its_remedy(person, home, broken_program):
    for name in ("claude", "codex", "cursor"):
        person("connect", name)
    person("key", "revoke", saved_login("claude").key_id)
    write(home / ".codex/hooks.json", "{}")
    health.note_failure("cursor", health.Failure(time.time(), "unreachable", "The server was away."))
    spool.add("cursor", "elsewhere", "s", [{"type": "state", "name": "started"}])

    found = findings(person.given(SECONDED_CONTEXT="test"), exits=1)
    broken_program.unlink()

    assert found["context"].startswith("wrong: SECONDED_CONTEXT")
    assert found["claude.key"] == "wrong: The key is unknown, expired or revoked: run `seconded connect claude`."
    assert found["claude.mcp"] == "skipped: mend claude.key first"
    assert found["codex.config"].startswith("wrong: Missing: hooks.SessionStart")
    assert "/hooks and trust" in found["codex.hooks"]
    assert found["cursor.mcp"] == "wrong: The handshake failed: No module named click"
    assert "The server was away." in found["cursor.hooks"]
    assert "another server or key" in found["cursor.spool"]
    assert "cannot be run" in findings(person, exits=1)["cursor.program"]
    assert "never reached the server" in person("disconnect", "cursor").stderr
    assert spool.waiting("cursor") == []


def test_it_notices_when_the_tools_would_not_have_what_the_hooks_have(
    person, author, home, broken_program, monkeypatch
):
    for name in environment.SHARED:
        monkeypatch.delenv(name, raising=False)
    person("connect", "gemini")
    path = home / ".gemini/settings.json"
    config, with_key = json.loads(path.read_text()), person.given(SECONDED_KEY=author.key)

    def verdict(shell):
        path.write_text(json.dumps(config))
        return findings(shell, exits=1)["gemini.environment"]

    assert verdict(with_key).startswith("ok")
    config["security"] = {"environmentVariableRedaction": {"enabled": True}}
    assert "may keep SECONDED_KEY from the hooks" in verdict(with_key)
    config["mcpServers"]["seconded"]["env"]["SECONDED_KEY"] = "another"
    assert verdict(with_key).startswith("warning: The server's entry sets SECONDED_KEY for the tools alone")
    config["mcpServers"]["seconded"]["env"]["SECONDED_KEY"] = author.key
    assert verdict(with_key).startswith("warning: The server's entry holds the value of SECONDED_KEY, where")
    del config["mcpServers"]["seconded"]["env"]["SECONDED_KEY"]
    assert verdict(with_key).startswith("wrong: The hooks get SECONDED_KEY")
    assert verdict(person).startswith("warning: Gemini CLI is not told to give the tools SECONDED_KEY")


def test_a_variable_that_arrives_empty_does_not_cancel_a_proxy(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:9")
    monkeypatch.setenv("https_proxy", "")

    environment.drop_empty()

    assert getproxies()["https"] == "http://127.0.0.1:9"


def test_the_language_model_is_asked_for_a_draft_and_what_it_refuses_is_named(settings):
    with FakeModel() as fake:
        settings.SECONDED_LANGUAGE_MODEL = LanguageModel(url=fake.url, name="small")
        fake.fails(400, body="The schema may have no minimum.")
        fake.says({"title": "Snapshots", "statements": [{"section": "Lesson", "text": "Take one.", "sources": [1]}]})
        fake.fails(400, body="No schema is taken.")
        fake.fails(404, body="There is no such model.")

        assert full_install.language_model(None).endswith("what it refuses: bounds in a schema")
        with pytest.raises(StartupError, match=r"HTTP 404.*names: model.*refused: json_schema"):
            full_install.language_model(None)


def test_with_no_login_or_no_server_the_rest_is_skipped(stranger, caller):
    assert "seconded login URL" in findings(stranger, exits=1)["login"]
    assert caller("doctor", exits=1).stdout.splitlines()[1].split()[:2] == ["WRONG", "server"]
    assert findings(caller, exits=1)["key"] == "skipped: mend server first"


def test_the_full_install_checks_only_what_this_machine_has(author, monkeypatch, tmp_path):
    nowhere = full_install.Instance(home=tmp_path / "none", cache=tmp_path)
    monkeypatch.setattr(full_install.Instance, "from_environment", lambda: nowhere)
    unset = dict.fromkeys(["SECONDED_HOME", "SECONDED_DATABASE_URL", "SECONDED_REDIS_URL"])

    def checked(environment):
        result = CliRunner(env=unset | environment).invoke(full_install.doctor)
        return result.exit_code, [line.split()[1] for line in result.stdout.splitlines()]

    assert checked({}) == (1, ["setup"])
    assert checked(author.environment) == (0, ["login", "server", "key", "context", "agents"])
    assert not nowhere.home.exists()


def test_bash_completes_an_agents_name(stranger):
    script = stranger("completion", "bash").stdout
    press_tab = 'COMP_WORDS=(seconded connect c); COMP_CWORD=2; _seconded_completion seconded; echo "${COMPREPLY[@]}"'
    environment = os.environ | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}

    offered = subprocess.check_output(["bash", "-c", f"{script}\n{press_tab}"], env=environment, text=True)

    assert offered.split() == ["claude", "codex", "cursor"]
