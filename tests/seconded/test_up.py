import signal
import socket
import subprocess
from unittest.mock import patch

import psycopg

from seconded.instance import Instance
from tests.browser.live import agent_of, workspace_with
from tests.seconded.running import eventually, free_port


def database_of(server):
    return psycopg.connect(Instance(home=server.home, cache=server.home).database_url)


def cache_without_models(folder):
    folder.mkdir()
    (folder / "programs").symlink_to(Instance.from_environment().cache / "programs")
    return str(folder)


def test_it_prints_its_address_and_then_a_link(live):
    assert live.lines[0] == f"Seconded is running at {live.url}"
    assert any(f"{live.url}/" in line for line in live.lines[1:])


def test_the_doctor_finds_nothing_wrong(live):
    report = live.run("doctor").stdout.splitlines()

    assert {line.split()[0] for line in report} == {"ok"}


def test_every_part_is_ready_and_a_probe_need_not_know_the_sites_name(live):
    eventually(lambda: live.is_ready(Host="10.1.2.3:8470"))


def test_a_second_start_in_the_same_home_is_refused_and_changes_nothing(live):
    result = live.run("up", "--port", str(free_port()), check=False)

    [line] = result.stderr.splitlines()
    assert f"already running in {live.home}, at {live.url}" in line
    assert result.returncode == 1
    assert Instance(home=live.home, cache=live.home).local_url() == live.url


def test_data_survives_a_kill_and_with_no_model_to_be_had_it_starts_with_keyword_search(live, tmp_path):
    with database_of(live) as connection:
        connection.execute("CREATE TABLE kept AS SELECT 'snapshot first' AS lesson")
    first_run = live.processes().keys()
    cache = cache_without_models(tmp_path / "cache")
    offline = {"SECONDED_CACHE": cache, "SECONDED_EMBEDDER": "default", "HF_HUB_OFFLINE": "1"}

    live.stop(signal.SIGKILL)
    with patch.dict(live.environment, offline):
        live.start()

    assert not first_run & live.processes().keys()
    with database_of(live) as connection:
        assert connection.execute("SELECT lesson FROM kept").fetchone() == ("snapshot first",)
    assert "Starting with keyword search only. Cannot download" in live.log


def test_a_backup_brings_back_nothing_that_was_ended_since_although_there_was_no_snapshot(live, tmp_path):
    admin, member = workspace_with(live, admin="admin", member="member")
    agent = agent_of(admin)
    kept, erased = admin.remember("Drain first."), admin.remember("The door code is on the wall.")
    live.run("backup", tmp_path / "backup")
    assert "exists" in live.run("backup", tmp_path / "backup", check=False).stderr

    admin.remember("Said after the backup.")
    admin.delete(f"/memories/{erased['id']}")
    admin.delete(f"/keys/{next(key['id'] for key in admin.all('/keys') if key['agent'])}")
    admin.patch(f"/members/{admin.all('/members?q=member@')[0]['id']}", is_active=False)

    live.stop()
    (live.home / "postgres").rename(live.home / "postgres.before")
    subprocess.run(["cp", "-a", f"{tmp_path}/backup/.", live.home], check=True)
    live.start()

    assert [memory["id"] for memory in admin.all("/memories")] == [kept["id"]]
    for shut_out in (agent, member):
        shut_out.get("/me", expect=401)
    assert admin.get("/audit/verify")["intact"]
    assert not (live.home / "from-backup").exists()


def test_ctrl_c_leaves_no_process(live):
    assert live.stop(signal.SIGINT) == 0
    assert live.processes() == {}


def test_a_stop_in_the_middle_of_starting_leaves_no_process(server):
    for step in ["Starting PostgreSQL", "Migrating"]:
        server.launch()
        eventually(lambda step=step: step in server.log and server.processes())

        assert server.stop() == 0
        assert server.processes() == {}
        assert "Traceback" not in server.log


def test_a_busy_port_gets_one_line_with_the_remedy(server):
    with socket.create_server(("127.0.0.1", server.port)):
        result = server.run(*server.arguments, check=False)

    [line] = result.stderr.splitlines()
    assert f"Port {server.port} on 127.0.0.1 is in use" in line
    assert "--port" in line
    assert result.returncode == 1
