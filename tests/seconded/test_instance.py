import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dj_database_url
import pytest

from seconded.instance import Instance, StartupError


@pytest.fixture(autouse=True)
def bare_environment(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("SECONDED_", "XDG_"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def instance(tmp_path):
    return Instance(home=tmp_path / "home", cache=tmp_path / "cache")


def test_a_user_gets_the_xdg_folders(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "scratch"))

    instance = Instance.from_environment()

    assert instance.home == tmp_path / ".local/share/seconded"
    assert instance.models == tmp_path / "scratch/seconded/models"
    assert list(tmp_path.iterdir()) == []


def test_root_gets_the_system_folders(monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 0)

    instance = Instance.from_environment()

    assert (instance.home, instance.cache) == (Path("/var/lib/seconded"), Path("/var/cache/seconded"))


def test_a_relative_home_is_made_absolute(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SECONDED_HOME", "data")

    assert Instance.from_environment().home == tmp_path / "data"


def test_a_bare_database_url_is_never_read(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgresql://production.invalid/orders")
    monkeypatch.setenv("SECONDED_HOME", "/srv/我的 Data")

    database = dj_database_url.parse(Instance.from_environment().database_url)

    assert (database["HOST"], database["NAME"]) == ("/srv/我的 Data/sockets", "seconded")


def test_long_homes_get_short_socket_folders_of_their_own(tmp_path):
    first, second = (Instance(home=tmp_path / (letter * 40), cache=tmp_path) for letter in "甲乙")

    assert len(bytes(first.sockets / ".s.PGSQL.5432")) <= 103
    assert first.sockets != second.sockets


def test_racing_first_starts_agree_on_one_private_secret(instance):
    with ThreadPoolExecutor(8) as pool:
        keys = set(pool.map(lambda _: instance.secret_key(), range(8)))

    [file] = instance.home.iterdir()
    assert keys == {file.read_text().strip()}
    assert file.stat().st_mode & 0o777 == 0o600


def test_a_home_that_cannot_be_made_is_explained(instance):
    instance.home.touch()

    with pytest.raises(StartupError, match="set SECONDED_HOME"):
        instance.secret_key()


def test_the_public_url_is_the_setting_then_the_recorded_address_then_the_default(instance, monkeypatch):
    assert instance.public_url() == "http://127.0.0.1:8470"

    instance.record_address("0.0.0.0", 9000)
    assert instance.public_url() == "http://127.0.0.1:9000"

    instance.record_address("::1", 9001)
    assert instance.public_url() == "http://[::1]:9001"

    monkeypatch.setenv("SECONDED_PUBLIC_URL", "https://seconded.example.com/")
    assert instance.public_url() == "https://seconded.example.com"


def test_the_repr_holds_no_password(monkeypatch):
    monkeypatch.setenv("SECONDED_DATABASE_URL", "postgresql://seconded:hunter2@db/seconded")

    assert "hunter2" not in repr(Instance.from_environment())
