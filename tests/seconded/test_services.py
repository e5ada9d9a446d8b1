import os

import kombu
import psycopg
import pytest

from seconded.embedded import services
from seconded.instance import Instance, StartupError


def instance_in(home, **urls):
    return Instance(home=home, cache=Instance.from_environment().cache, **urls)


@pytest.fixture(scope="module")
def instance(tmp_path_factory):
    """As awkward a home as we can think of: under a closed folder, too long for a socket, and in need of quoting."""
    parent = tmp_path_factory.mktemp("closed")
    parent.chmod(0o700)
    return instance_in(parent / f'我的 "data", {"x" * 100}')


def test_the_database_is_private_and_used_under_a_plain_role(instance):
    with services(instance), psycopg.connect(instance.database_url) as connection:
        role = connection.execute("SELECT rolsuper, rolbypassrls FROM pg_roles WHERE rolname = current_user")
        assert role.fetchone() == (False, False)
        assert connection.execute("SELECT '[0,3]'::vector <-> '[4,0]'").fetchone() == (5,)
        assert connection.execute("SELECT length('锁冲突'), upper('é')").fetchone() == (3, "É")
        assert connection.execute("SHOW listen_addresses").fetchone() == ("",)
        assert instance.sockets.stat().st_mode & 0o777 == 0o700

    assert instance.home.parent.stat().st_mode & 0o777 == 0o700
    assert not instance.sockets.exists()


def test_queued_work_survives_a_restart(instance):
    with services(instance), kombu.Connection(instance.redis_url) as broker, broker.SimpleQueue("jobs") as queue:
        queue.put("sweep")

    with services(instance), kombu.Connection(instance.redis_url) as broker, broker.SimpleQueue("jobs") as queue:
        message = queue.get(timeout=30)
        message.ack()

    assert message.payload == "sweep"


def test_a_failed_statement_leaves_no_text_in_the_log(instance):
    with services(instance), psycopg.connect(instance.database_url) as connection:
        connection.execute("CREATE TEMPORARY TABLE note (text text UNIQUE)")
        with pytest.raises(psycopg.IntegrityError):
            connection.execute("INSERT INTO note VALUES ('a private lesson'), ('a private lesson')")

    log = (instance.logs / "postgres.log").read_text()
    assert "duplicate key" in log
    assert "private lesson" not in log


def test_a_lock_left_by_a_power_cut_does_not_block_the_start(instance):
    lock = instance.home / "postgres/postmaster.pid"
    with services(instance):
        rest = lock.read_text().partition("\n")[2]
    lock.write_text(f"{os.getppid()}\n{rest}")

    with services(instance):
        assert not lock.read_text().startswith(f"{os.getppid()}\n")


def test_a_socket_folder_that_someone_else_put_there_is_refused(instance, tmp_path):
    instance.sockets.symlink_to(tmp_path)
    try:
        with pytest.raises(StartupError, match="is not a folder of uid"), services(instance):
            pass
    finally:
        instance.sockets.unlink()


def test_an_external_server_replaces_the_embedded_one(tmp_path):
    instance = instance_in(tmp_path, external_database_url="postgresql://db.invalid/seconded")

    with services(instance):
        assert list(instance.sockets.iterdir()) == [instance.redis_socket]
