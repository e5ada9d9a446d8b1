"""Whatever happens the hook exits with 0 and the prompt goes through. `Laptop.run` checks the first each time."""

import sys

import pytest

from seconded_client.hooks import health
from tests.client.hooks.stub import LESSON


def after(code):
    """The client's own command, in a process that has run some code first."""
    return [sys.executable, "-c", f"{code}\nfrom seconded_client.__main__ import main; main()", "hook"]


def failure():
    return health.report("claude").last_failure.code


@pytest.mark.parametrize("arguments", [[], ["emacs"], ["claude", "--bogus"], ["claude", "--context", "env"]])
def test_bad_arguments(laptop, stub, arguments):
    assert laptop.run(*arguments, stdin=laptop.payload("UserPromptSubmit", prompt="Why?")) is None
    assert "must be `seconded hook" in laptop.complaint
    assert not stub.requests


@pytest.mark.parametrize("stdin", [b"", b"\xff{]}", b'{"hook_event_name": "Stop", "session_id": []}'])
def test_bad_input(laptop, stdin):
    assert laptop.run("claude", stdin=stdin) is None
    assert failure() == "input"


def test_no_key(laptop):
    laptop.environment["SECONDED_KEY"] = ""

    assert laptop.prompt("Why?") is None
    assert failure() == "settings"


def test_input_that_never_closes(laptop, stub):
    stub.offer()
    with laptop.start("claude") as silent, laptop.start("claude") as complete:
        complete.stdin.write(laptop.payload("SessionStart"))
        complete.stdin.flush()

        assert (silent.wait(10), complete.wait(10)) == (0, 0)
        assert LESSON in complete.stdout.read().decode()


def test_a_server_that_is_down(laptop, stub):
    stub.shutdown()
    stub.server_close()

    assert laptop.prompt("Why?") is None
    assert (failure(), health.report("claude").spooled_events) == ("unreachable", 1)


def test_a_server_that_sends_a_byte_a_second(laptop, stub):
    stub.raw, stub.pause = b"HTTP/1.1 200 OK\r\n" * 9, 1

    assert laptop.prompt("Why?") is None
    assert (failure(), health.report("claude").spooled_events) == ("timeout", 1)


def test_a_name_look_up_that_hangs(laptop):
    hanging = after("import socket, time; socket.getaddrinfo = lambda *_: time.sleep(60)")

    assert laptop.run("claude", stdin=laptop.payload("SessionEnd"), command=hanging) is None
    assert (failure(), health.report("claude").spooled_events) == ("timeout", 1)


def test_with_nowhere_to_write_and_a_broken_project_file_there_is_still_a_pack(laptop, stub):
    stub.offer()
    (laptop.folder / "state").write_text("Not a folder.")
    (laptop.folder / ".seconded.toml").write_text("[context]\nenv = test")

    assert laptop.prompt("Why?") == LESSON
    assert ".seconded.toml cannot be read" in laptop.complaint


def test_no_slow_library_is_loaded(laptop, stub):
    slow = ["click", "httpx2", "django", "dataclasses"]
    stub.offer()

    without = after(f"import sys; sys.modules.update(dict.fromkeys({slow}))")

    assert laptop.run("claude", stdin=laptop.payload("SessionStart"), command=without)
    assert (stub.states, laptop.complaint) == (["started"], "")
