import json

import pytest

from seconded_client import Client, SettingsError, context


@pytest.fixture
def repository(stranger, tmp_path):
    (tmp_path / "kiln/.git").mkdir(parents=True)
    (tmp_path / "kiln/src").mkdir()
    return tmp_path / "kiln"


def test_flags_beat_the_environment_which_beats_the_nearest_file(repository, caller, canned, monkeypatch):
    (repository.parent / ".seconded.toml").write_text("[context]\nregion = 'far'")
    (repository / ".seconded.toml").write_bytes(
        b"\xef\xbb\xbf# Ours.\r\nurl = 'http://elsewhere.invalid'\r\n"
        b"[context]\r\nEnv = 'dev'\r\ninstance = 'a'\r\nmysql = 8.10\r\nshard = 3\r\nreplica = true\r\n"
    )
    monkeypatch.chdir(repository / "src")
    canned.answer("/memories", {})

    shell = caller.given(SECONDED_CONTEXT="env=test,instance=b,shard=")
    shell.json("remember", "Vacuum<private> db-7</private> first.", "--context", "instance=c")

    assert json.loads(canned.requests[0].body) == {
        "text": "Vacuum first.",
        "context": {"project": "kiln", "env": "test", "instance": "c", "mysql": "8.10", "replica": "true"},
    }


def test_a_worktree_is_named_after_its_repository(repository, tmp_path):
    own = repository / ".git/worktrees/fix"
    own.mkdir(parents=True)
    (own / "commondir").write_text("../..\n")
    (tmp_path / "fix").mkdir()
    (tmp_path / "fix/.git").write_text(f"gitdir: {own}\n")

    assert context.current(tmp_path / "fix") == {"project": "kiln"}


def with_remotes(folder, **urls):
    (folder / ".git").mkdir(parents=True, exist_ok=True)
    remotes = "".join(f'[remote "{name}"]\n\tfetch = +refs/*\n\turl = {url}\n' for name, url in urls.items())
    (folder / ".git/config").write_text(f"[core]\n\tbare = false\n{remotes}")
    return folder


@pytest.mark.parametrize(
    "remotes",
    [
        {"origin": "git@git.example:Acme/API.git"},
        {"origin": "https://robot:token@git.example:8443/acme/api/"},
        {"origin": "ssh://git@work-alias/acme/api.git"},
        {"origin": "git@git.example:me/api.git", "upstream": "https://git.example/acme/api"},
        {"company": "https://git.example/acme/_git/api"},
    ],
)
def test_clones_of_one_repository_agree_on_its_name(stranger, tmp_path, remotes):
    clone = with_remotes(tmp_path / "api", **remotes)
    copy = with_remotes(tmp_path / "copy", origin=clone)

    assert context.current(clone) == {"project": "acme/api"}
    assert context.current(copy) == {"project": "acme/api", "project_folder": "copy"}


def test_a_project_that_is_named_by_hand_does_not_answer_to_its_folder(stranger, tmp_path):
    clone = with_remotes(tmp_path / "backend", origin="git@git.example:other/api.git")
    (clone / ".seconded.toml").write_text("[context]\nproject = 'shop'")

    assert context.current(clone) == {"project": "shop"}


def test_an_empty_file_and_no_repository_give_no_context(stranger, tmp_path):
    (tmp_path / ".seconded.toml").touch()

    assert context.current() == context.current(tmp_path / "gone") == {}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"[context]\nmysql = 8.0.36", "line 2.*in quotes"),
        (b"env = 'test'", r"under a \[context\] line"),
        (b"[context]\nenv = ['a', 'b']", "one value"),
        ("[context]\nenv = '测试'".encode("gbk"), "UTF-8"),
        (b"[context]\nenv = '" + b"x" * 201 + b"'", "at most 200"),
        (b"#" * 70_000, "over 65536 bytes"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named_with_the_cause(stranger, canned, tmp_path, content, cause):
    (tmp_path / ".seconded.toml").write_bytes(content)

    with pytest.raises(SettingsError, match=rf"\.seconded\.toml.*{cause}"):
        Client(canned.url, "any-key")
