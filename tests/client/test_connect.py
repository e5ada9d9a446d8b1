import codecs
import json
import shlex
import stat
import sys
import tomllib

import pytest

from seconded_client.agent_config import files
from seconded_client.agent_config.environment import SHARED
from seconded_client.agent_config.json_syntax import parse, value_of
from seconded_client.agent_config.records import connected, record_file
from seconded_client.settings import config_folder, login_file, save_login, saved_login
from tests.client.homes import CONFIGS, contents, furnish, move_in, write

SAVED_AS = {
    "unix": lambda content: content,
    "windows": lambda content: codecs.BOM_UTF8 + content.rstrip().replace(b"\n", b"\r\n"),
    "empty": lambda content: b"",
}
CLAUDE_EVENTS = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "PreCompact", "SessionEnd"]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, stranger):
    return move_in(tmp_path, monkeypatch)


@pytest.fixture
def install(tmp_path, monkeypatch):
    def at(folder):
        path = write(tmp_path / folder / "seconded", "#!/bin/sh\n")
        path.chmod(0o755)
        monkeypatch.setattr(sys, "argv", [str(path)])
        return str(path)

    return at


@pytest.fixture(autouse=True)
def program(install):
    return install("it's my 工具")


@pytest.fixture
def person(caller, canned):
    """Calls a server that gives any agent a key, for the stories that are about files."""
    canned.answer("/me", {"member": {"id": "m"}, "agent": None, "scopes": ["recall"]})
    canned.answer("/keys", {"id": "k", "key": "the-agents-key"})
    canned.answer("/keys/k", "", status=204)
    return caller


def read(path):
    text = path.read_text("utf-8-sig")
    return tomllib.loads(text) if path.suffix == ".toml" else value_of(text, parse(text))


def is_within(part, whole):
    rest = iter(whole)
    return all(byte in rest for byte in part)


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("name", CONFIGS)
def test_connecting_only_adds_and_undoing_gives_back_every_byte(person, home, name, saved_as):
    furnish(home, name, SAVED_AS[saved_as])
    before = contents(home)

    shown = person("connect", name).output
    after = contents(home)
    again = person.json("connect", name)
    person("disconnect", name)

    for place in CONFIGS[name]:
        assert before[place] != after[place]
        assert is_within(before[place], after[place])
        assert after[place].count(b"\r\n") == after[place].count(b"\n") * (b"\r\n" in before[place])
        assert b"the-agents-key" not in after[place]
        assert place in shown
    assert "not-ours-to-show" not in shown
    assert "the-agents-key" not in shown
    assert again["changes"] == []
    assert contents(home) == before
    assert [path for path in config_folder().rglob("*") if path.is_file()] == []


@pytest.mark.parametrize("name", CONFIGS)
def test_in_an_empty_home_it_makes_the_files_and_undoing_takes_them_away(person, home, name):
    person("connect", name)
    made = {place for place, content in contents(home).items() if content}
    person("connect", name, "--undo")

    assert made == set(CONFIGS[name])
    assert contents(home) == {}


def test_each_agent_gets_its_own_shapes_names_and_units(person, home, program):
    for name in CONFIGS:
        furnish(home, name)
    said = {name: person("connect", name).stdout for name in CONFIGS}

    def last_hooks(place, name):
        last = {event: items[-1].get("hooks", items)[-1] for event, items in read(home / place)["hooks"].items()}
        command = [program, "hook", name, *([] if name == "cursor" else ["--notes"])]
        words = {event: shlex.split(hook["command"].removesuffix(" --no-record")) for event, hook in last.items()}
        ours = {event: hook for event, hook in last.items() if words[event] == command}
        return {event: hook["timeout"] for event, hook in ours.items()}

    servers = {
        "claude": read(home / ".claude.json")["mcpServers"],
        "codex": read(home / ".codex/config.toml")["mcp_servers"],
        "cursor": read(home / ".cursor/mcp.json")["mcpServers"],
        "gemini": read(home / ".gemini/settings.json")["mcpServers"],
        "openclaw": read(home / ".openclaw/openclaw.json")["mcp"]["servers"],
    }
    for name, entries in servers.items():
        assert [entries["seconded"]["command"], *entries["seconded"]["args"]] == [program, "mcp", "--agent", name]
        assert entries["seconded"]["env"]["XDG_CONFIG_HOME"] == str(config_folder().parent)
    assert last_hooks(".claude/settings.json", "claude") == dict.fromkeys([*CLAUDE_EVENTS, "PostToolUseFailure"], 5)
    assert last_hooks(".codex/hooks.json", "codex") == dict.fromkeys(CLAUDE_EVENTS, 5) | {"SessionEnd": 3}
    assert last_hooks(".gemini/settings.json", "gemini") == dict.fromkeys(
        ["SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "PreCompress", "SessionEnd"], 5000
    )
    assert last_hooks(".cursor/hooks.json", "cursor") == dict.fromkeys(
        ["sessionStart", "beforeSubmitPrompt", "postToolUse", "afterAgentResponse", "stop", "preCompact", "sessionEnd"],
        5,
    ) | {"postToolUseFailure": 5, "beforeShellExecution": 5}
    after_a_tool = read(home / ".codex/hooks.json")["hooks"]["PostToolUse"][-1]
    assert (after_a_tool["matcher"], after_a_tool["hooks"][0]["command"].split()[-1]) == ("^Bash$", "--no-record")
    assert read(home / ".cursor/hooks.json")["hooks"]["stop"][1].keys() == {"command", "timeout"}
    assert read(home / ".openclaw/openclaw.json")["hooks"] == {"enabled": False}
    assert "/hooks and trust" in said["codex"]


def test_codex_and_gemini_are_told_to_pass_variables_on_and_no_value_is_written(person, home):
    for name in ("codex", "gemini"):
        person.given(HTTPS_PROXY="http://me:FAKEpass@127.0.0.1:9")("connect", name)

    assert read(home / ".codex/config.toml")["mcp_servers"]["seconded"]["env_vars"] == list(SHARED)
    passed = read(home / ".gemini/settings.json")["mcpServers"]["seconded"]["env"]
    assert [passed[name] for name in SHARED] == [f"${{{name}:-}}" for name in SHARED]
    assert {"SECONDED_KEY", "HTTPS_PROXY", "https_proxy", "SSL_CERT_FILE"} < set(SHARED)
    assert "FAKEpass" not in str(contents(home))


def test_connecting_again_adds_what_an_entry_lacks_and_keeps_what_the_user_set(person, home, program):
    codex = f'[mcp_servers.seconded]\ncommand = "{program}"\nargs = ["mcp", "--agent", "codex"]\n'
    write(home / ".codex/config.toml", codex + 'env_vars = ["OWN", { name = "SECONDED_URL" }]\n')
    server = {"command": program, "args": ["mcp", "--agent", "gemini"], "env": {"NO_PROXY": "*"}}
    hooks = {"PreCompress": [{"hooks": [{"type": "command", "command": shlex.join([program, "hook", "gemini"])}]}]}
    write(home / ".gemini/settings.json", json.dumps({"mcpServers": {"seconded": server}, "hooks": hooks}))

    for name in ("codex", "gemini"):
        person("connect", name)
        assert person.json("connect", name)["changes"] == []

    listed = read(home / ".codex/config.toml")["mcp_servers"]["seconded"]["env_vars"]
    assert listed == ["OWN", {"name": "SECONDED_URL"}, *SHARED[1:]]
    gemini = read(home / ".gemini/settings.json")
    passed = gemini["mcpServers"]["seconded"]["env"]
    assert (passed["NO_PROXY"], passed["SECONDED_KEY"]) == ("*", "${SECONDED_KEY:-}")
    assert [group["matcher"] for group in gemini["hooks"]["PreCompress"]] == ["manual"]


def test_values_that_gemini_has_written_over_the_references_are_taken_out_again(person, home):
    behind_a_proxy, path = person.given(HTTPS_PROXY="http://me:FAKEpass@127.0.0.1:9"), home / ".gemini/settings.json"
    behind_a_proxy("connect", "gemini")
    before = path.read_text()
    write(path, before.replace("${HTTPS_PROXY:-}", "http://me:FAKEpass@127.0.0.1:9").replace("${SECONDED_KEY:-}", ""))

    said = behind_a_proxy("connect", "gemini").stdout

    assert path.read_text() == before
    assert "FAKEpass" not in said


def test_undoing_keeps_what_was_added_since(person, home):
    person("connect", "claude")
    path = home / ".claude/settings.json"
    settings, theirs = read(path), {"type": "command", "command": "make lint"}
    settings["hooks"]["Stop"][0]["hooks"].append(theirs)
    settings["hooks"]["SessionEnd"].insert(0, {"hooks": [theirs]})
    path.write_text(json.dumps(settings | {"model": "any"}))

    person("disconnect", "claude")

    kept = [{"hooks": [theirs]}]
    assert json.loads(path.read_text()) == {"hooks": {"Stop": kept, "SessionEnd": kept}, "model": "any"}


@pytest.mark.parametrize("name", CONFIGS)
def test_a_moved_program_is_followed_and_not_doubled(person, home, install, name):
    furnish(home, name)
    before = contents(home)
    person("connect", name)
    install("elsewhere")

    assert {change["action"] for change in person.json("connect", name)["changes"]} == {"updated"}
    assert not any("工具".encode() in content for content in contents(home).values() if content)
    person("disconnect", name)
    assert contents(home) == before


def test_a_hook_that_the_user_wrote_is_neither_doubled_nor_removed(person, home):
    own = [{"command": "SECONDED_CONTEXT=env=test seconded hook cursor"}]
    path = write(home / ".cursor/hooks.json", json.dumps({"hooks": {"stop": own}}))

    person("connect", "cursor")
    assert read(path)["hooks"]["stop"] == own
    assert read(path)["version"] == 1

    assert "Remove that by hand" in person("disconnect", "cursor").stderr
    assert read(path) == {"hooks": {"stop": own}}


def test_context_that_the_user_adds_to_our_hook_stays_until_it_is_undone(person, home, install):
    person("connect", "cursor")
    path = home / ".cursor/hooks.json"
    path.write_text(path.read_text().replace("hook cursor", "hook cursor --context env=test"))
    moved = install("elsewhere")

    person("connect", "cursor")
    assert read(path)["hooks"]["stop"][0]["command"] == f"{moved} hook cursor --context env=test"
    person("disconnect", "cursor")

    assert contents(home) == {}


def test_links_and_modes_survive(person, home):
    kept = write(home / "dotfiles/settings.json", "{}\n")
    kept.chmod(0o640)
    link = home / ".claude/settings.json"
    link.parent.mkdir()
    link.symlink_to("../dotfiles/settings.json")
    (home / ".claude.json").hardlink_to(write(home / "dotfiles/claude.json", "{}"))

    person("connect", "claude")

    assert link.is_symlink()
    assert "Stop" in read(kept)["hooks"]
    assert stat.S_IMODE(kept.stat().st_mode) == 0o640
    assert "seconded" in read(home / "dotfiles/claude.json")["mcpServers"]


@pytest.mark.parametrize(
    ("name", "variable", "expected"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", {"x/.claude.json", "x/settings.json"}),
        ("codex", "CODEX_HOME", {"x/config.toml", "x/hooks.json"}),
        ("cursor", "CURSOR_CONFIG_DIR", {"x/mcp.json", "x/hooks.json"}),
        ("gemini", "GEMINI_CLI_HOME", {"x/.gemini/settings.json"}),
        ("openclaw", "OPENCLAW_HOME", {"x/.openclaw/openclaw.json"}),
        ("openclaw", "OPENCLAW_STATE_DIR", {"x/openclaw.json"}),
        ("openclaw", "OPENCLAW_CONFIG_PATH", {"x"}),
    ],
)
def test_an_agents_own_variable_is_honoured_and_not_needed_to_undo(person, home, name, variable, expected):
    person.given(**{variable: "~/x"})("connect", name)
    made = {place for place, content in contents(home).items() if content}
    person("disconnect", name)

    assert made == expected
    assert contents(home) == {}


@pytest.mark.parametrize(
    ("name", "place", "content", "complaint"),
    [
        ("claude", ".claude/settings.json", '{\n"a": "not-ours-to-show"\n"b": 1}', "line 3: this is not valid JSON"),
        ("claude", ".claude/settings.json", '{"hooks": {\n"Stop": {}}}', "line 2: hooks.Stop has to be a list"),
        ("claude", ".claude.json", '{"mcpServers": {"seconded": {"type": "http"}}}', "did not write it"),
        ("codex", ".codex/config.toml", "a = 1\nb = not-ours-to-show\n", "line 2: this is not valid TOML"),
        ("codex", ".codex/config.toml", "[a]\nb = 1\nb = 2\n", "line 3: this is not valid TOML"),
        ("codex", ".codex/config.toml", "\nmcp_servers = 1\n", "line 2: mcp_servers has to be a table"),
        ("cursor", ".cursor/hooks.json", "[]", "line 1: the whole file has to be an object"),
        ("gemini", ".gemini/settings.json", "{}".encode("utf-16"), "line 1: this is not UTF-8"),
        ("openclaw", ".openclaw/openclaw.json", "{\n\nmcp: null}", "line 3: mcp has to be an object"),
    ],
)
def test_a_config_that_cannot_be_merged_is_named_and_nothing_is_made(
    person, canned, home, name, place, content, complaint
):
    path = write(home / place, content)
    before = contents(home)

    error = person.error("connect", name)

    assert str(path) in error
    assert complaint in error
    assert "not-ours-to-show" not in error
    assert (contents(home), canned.requests, config_folder().exists()) == (before, [], False)


def test_a_read_only_config_is_left_alone(person, home):
    write(home / ".claude/settings.json", "{}").chmod(0o444)

    assert "read-only" in person.error("connect", "claude")
    assert not (home / ".claude.json").exists()


def test_when_the_second_file_cannot_be_written_everything_is_put_back(person, canned, home, monkeypatch):
    def fill_the_disk(path, content, write_whole=files.write_whole):
        if path.name == "hooks.json":
            raise OSError(28, "No space left on device")
        write_whole(path, content)

    furnish(home, "codex")
    before = contents(home)
    monkeypatch.setattr(files, "write_whole", fill_the_disk)

    assert "No space left" in person.error("connect", "codex")
    assert (contents(home), connected()) == (before, [])
    assert canned.requests[-1][:2] == ("DELETE", "/api/v1/keys/k")


def test_a_dry_run_shows_the_changes_and_makes_none(person, canned, home):
    planned = person.json("connect", "gemini", "--dry-run")
    assert (contents(home), canned.requests, connected()) == ({}, [], [])

    assert person.json("connect", "gemini")["changes"] == planned["changes"]
    assert "- hooks.BeforeAgent" in person("disconnect", "gemini", "--dry-run").stdout
    assert connected() == ["gemini"]


def test_it_says_what_would_keep_the_agent_from_running_the_hooks(person, home):
    write(home / ".claude/settings.json", '{"disableAllHooks": true} // For now.')

    said = person("connect", "claude").stderr

    assert "disableAllHooks" in said
    assert "until it is plain JSON" in said
    write(home / ".gemini/settings.json", codecs.BOM_UTF8 + b"{}")
    assert "byte-order mark" in person("connect", "gemini").stderr


def test_with_its_record_lost_it_still_finds_its_entries(person, home):
    furnish(home, "claude")
    person("connect", "claude")
    record_file("claude").write_text("[")

    person("disconnect", "claude")

    assert not any(b"seconded" in content for content in contents(home).values() if content)
    assert "not connected" in person("disconnect", "claude").stdout


def test_with_the_server_down_the_config_is_freed_and_the_key_waits(person, canned, home):
    person("connect", "claude")
    canned.answer("/keys/k", "Bad gateway", status=502)

    assert "its key is not revoked" in person.error("disconnect", "claude", exits=4)
    assert contents(home) == {}
    canned.answer("/keys/k", "", status=204)
    assert person.json("disconnect", "claude")["key"] == "revoked"


def test_an_agent_gets_one_private_key_and_loses_it_when_disconnected(admin):
    first, second = admin.json("connect", "claude"), admin.json("connect", "claude")
    claude = admin.given(SECONDED_KEY=saved_login("claude").key)
    me = claude.json("whoami")

    assert (first["key"], second["key"]) == ("created", "kept")
    assert (me["agent"]["name"], me["scopes"]) == ("claude", ["recall", "remember", "propose"])
    assert len([key for key in admin.rows("key", "list") if key["agent"]]) == 1
    assert stat.S_IMODE(login_file("claude").stat().st_mode) == 0o600
    assert "Log in as yourself" in claude.error("connect", "codex", exits=3)
    admin("disconnect", "claude")
    assert "revoked" in claude.error("whoami", exits=3)


def test_a_key_that_is_dead_or_someone_elses_is_replaced(author, reviewer):
    author("connect", "codex")
    save_login(saved_login("codex")._replace(key="sec_dead"), "codex")
    assert author.json("connect", "codex")["key"] == "created"
    authors = author.given(SECONDED_KEY=saved_login("codex").key)

    assert reviewer.json("connect", "codex")["key"] == "created"
    assert "revoked" in authors.error("whoami", exits=3)
