import os
import signal
import sys
from pathlib import Path

import pytest

from seconded.embedded.part import Part
from seconded.embedded.supervisor import PartFailed, Supervisor, restart_delay


def shell(script, folder, **options):
    return Part(name="the part", command=["/bin/sh", "-c", script], folder=folder, log=folder / "part.log", **options)


def is_running(pid):
    try:
        return Path("/proc", pid, "cmdline").read_bytes() != b""
    except OSError:
        return False


def test_restarts_back_off_up_to_a_limit():
    delays = [0]
    for _ in range(7):
        delays.append(restart_delay(last_delay=delays[-1], ran_for=1))

    assert delays[1:] == [1, 2, 4, 8, 16, 30, 30]


def test_a_steady_run_forgives_earlier_deaths():
    assert restart_delay(last_delay=30, ran_for=3600) == 1


def test_parts_stop_in_reverse_order(tmp_path):
    with Supervisor() as supervisor:
        for name in ["database", "web"]:
            script = f"trap 'echo {name} >> stopped; exit' TERM; touch {name}; sleep 600 & wait"
            supervisor.start(shell(script, tmp_path), ready=(tmp_path / name).exists)

    assert (tmp_path / "stopped").read_text().split() == ["web", "database"]


def test_a_part_that_will_not_stop_is_killed_with_its_children(tmp_path):
    script = "trap '' TERM; sleep 600 & echo $$ $! > pids; touch ready; wait"

    with Supervisor() as supervisor:
        supervisor.start(shell(script, tmp_path, patience=0.1), ready=(tmp_path / "ready").exists)
        pids = (tmp_path / "pids").read_text().split()
        assert all(map(is_running, pids))

    assert not any(map(is_running, pids))


@pytest.mark.parametrize("leaves_the_group", [False, True], ids=["as initdb's do", "as PostgreSQL's do"])
def test_a_stop_returns_only_when_the_parts_descendants_have_ended(tmp_path, leaves_the_group):
    # A process that has much memory to give back takes a while to die.
    (tmp_path / "heavy.py").write_text(
        f"import os, time\n{'os.setsid()' * leaves_the_group}\n"
        "ballast = b'x' * 200_000_000\nopen('draft', 'w').write(str(os.getpid()))\nos.rename('draft', 'pid')\n"
        "time.sleep(30)"
    )

    with Supervisor() as supervisor:
        part = shell(f"({sys.executable} heavy.py; true) & wait", tmp_path)
        supervisor.start(part, ready=(tmp_path / "pid").exists)
        pid = (tmp_path / "pid").read_text()

    assert not Path("/proc", pid, "cwd").exists()


def test_a_part_that_does_one_job_leaves_nothing_behind(tmp_path):
    with Supervisor() as supervisor:
        supervisor.run(shell("sleep 30 & echo $! > pid", tmp_path))

    assert not Path("/proc", (tmp_path / "pid").read_text().strip(), "cwd").exists()


def test_a_stop_that_comes_while_a_part_is_being_launched_stops_that_part(tmp_path):
    launched = []

    class Interrupted(Part):
        def start(self, **options):
            launched.append(super().start(**options))
            os.kill(os.getpid(), signal.SIGTERM)
            return launched[0]

    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    try:
        with Supervisor() as supervisor:
            supervisor.exit_on_signals()
            with pytest.raises(SystemExit):
                supervisor.start(Interrupted(name="the part", command=["/bin/sleep", "30"]))
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)

    assert launched[0].poll() is not None


def test_a_part_whose_log_cannot_be_opened_is_started_once_it_can(tmp_path, monkeypatch):
    logs, said = tmp_path / "logs", []
    logs.mkdir()
    part = Part(name="the part", command=["/bin/rm", "-r", logs], log=logs / "part.log")

    def hear(line):
        said.append(line)
        if len(said) == 2:
            logs.mkdir()
        elif len(said) == 3:
            raise SystemExit

    monkeypatch.setattr("seconded.embedded.supervisor.say", hear)
    monkeypatch.setattr("seconded.embedded.supervisor.LONGEST_DELAY", 0)
    with Supervisor() as supervisor:
        supervisor.start(part)
        with pytest.raises(SystemExit):
            supervisor.keep_running()

    assert ["No such file" in line for line in said] == [False, True, False]


def test_a_part_that_dies_while_starting_is_reported_in_its_own_words(tmp_path):
    part = shell("echo 'FATAL: no space left'; echo 'shut down'; exit 1", tmp_path)

    with Supervisor() as supervisor, pytest.raises(PartFailed, match=r"\(FATAL: no space left\): see .*part\.log"):
        supervisor.start(part, ready=lambda: False)
