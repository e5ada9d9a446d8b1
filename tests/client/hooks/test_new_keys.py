"""Events that wait in the spool when a key is replaced, with the real command and a real server."""

from hashlib import blake2b

import pytest

from seconded_client import Client
from seconded_client.hooks import health, storage
from seconded_client.settings import saved_login
from tests.client.homes import move_in
from tests.client.hooks.laptop import Laptop


@pytest.fixture(autouse=True)
def home(stranger, tmp_path, monkeypatch):
    return move_in(tmp_path, monkeypatch)


def heard_by(person):
    with Client(person.url, person.key) as client:
        sessions = list(client.each("/sessions"))
        events = [event for each in sessions for event in client.each(f"/sessions/{each['id']}/events")]
    return [event["text"] for event in sorted(events, key=lambda event: event["sequence"]) if event["text"]]


def speak(laptop, text):
    laptop.prompt(text)
    laptop.hook("Stop")


def left_by_the_last_release(login, text):
    """That client kept nothing about a key but this name."""
    destination = blake2b(f"{login.url}\0{login.key}".encode(), digest_size=10).hexdigest()
    event = {"id": text, "type": "message", "role": "user", "text": text, "context": {}}
    path = storage.folder_of("claude") / f"spool/{1:020}-1.{destination}.{storage.digest('s1')}.1.json"
    storage.write(path, {"session": "s1", "events": [event]})


def test_they_go_in_order_under_the_next_key_though_the_old_ones_never_worked(author, tmp_path):
    first = author.json("key", "create", "--agent", "coder")
    second = author.json("key", "rotate", first["id"])
    third = author.json("key", "rotate", second["id"])

    for key, text in [(first, "One."), (second, "Two."), (third, "Three.")]:
        speak(Laptop(tmp_path, author.url, key["key"]), text)

    assert heard_by(author) == ["One.", "Two.", "Three."]
    assert health.report("claude").spooled_events == 0


def test_they_go_to_no_other_agent_person_or_workspace(author, reviewer, operator, tmp_path):
    old = author.json("key", "create", "--agent", "coder")
    new = author.json("key", "rotate", old["id"])
    speak(Laptop(tmp_path, author.url, old["key"]), "One.")
    slug = f"other-{old['id'][:8]}"
    operator("workspace", "create", slug)
    operator("member", "add", slug, "author@example.com", "--role", "member")
    elsewhere = author.given(SECONDED_KEY=operator("key", "create", slug, "author@example.com"))
    others = [(author, "helper"), (reviewer, "coder"), (elsewhere, "coder")]

    for key in [author.key, *(person.json("key", "create", "--agent", name)["key"] for person, name in others)]:
        Laptop(tmp_path, author.url, key, session="s2").hook("Stop")

    assert [heard_by(person) for person in (author, reviewer, elsewhere)] == [[], [], []]
    Laptop(tmp_path, author.url, new["key"]).hook("Stop")
    assert heard_by(author) == ["One."]


@pytest.mark.parametrize("how", ["key rotate", "connect", "SECONDED_KEY"])
def test_those_of_the_last_release_follow_a_saved_key_to_its_successor(author, tmp_path, how):
    author("connect", "claude")
    old = saved_login("claude")
    left_by_the_last_release(old, "One.")
    laptop = Laptop(tmp_path, "", "")

    if how == "key rotate":
        author("key", "rotate", old.key_id)
    else:
        with Client(author.url, author.key) as console:
            issued = console.post(f"/keys/{old.key_id}/rotate")
        if how == "connect":
            author("connect", "claude")
        else:
            laptop = Laptop(tmp_path, author.url, issued["key"])
    speak(laptop, "Two.")

    assert heard_by(author) == ["One.", "Two."]
