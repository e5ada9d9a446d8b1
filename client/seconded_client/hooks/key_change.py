"""Passes waiting events from an agent's old key to its new one, when the server says that both are that agent's.

The old key may be revoked and gone by then, so each key that has events here leaves a record of its hash.
"""

import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from seconded_client import settings
from seconded_client.errors import SettingsError
from seconded_client.hooks import spool, storage
from seconded_client.hooks.agents import AGENTS
from seconded_client.hooks.api_client import ApiClient
from seconded_client.settings import Login

KEYS_AT_ONCE = 100


def note_key(agent: str, login: Login) -> None:
    path = _record_of(agent, spool.destination_of(login))
    if not storage.read(path):
        storage.write(path, {"url": login.url, "digest": sha256(login.key.encode()).hexdigest(), "unlike": []})


def note_keys_in_use(*agents: str) -> None:
    """For events whose key has no record. Call it before a saved key is replaced."""
    for agent in agents or AGENTS:
        with suppress(OSError):
            destinations = {batch.destination for batch in spool.waiting(agent)}
            for login in _logins_of(agent):
                if spool.destination_of(login) in destinations:
                    note_key(agent, login)


def candidates(agent: str, login: Login, destinations: set[str]) -> dict[str, str]:
    """Those whose events may be this key's to send, by the hash of their own key."""
    ours = spool.destination_of(login)
    records = {each: storage.read(_record_of(agent, each)) for each in destinations - {ours}}
    return {
        record["digest"]: destination
        for destination, record in records.items()
        if record.get("url") == login.url and ours not in record["unlike"]
    }


def take_over(agent: str, server: ApiClient) -> None:
    ours, batches = spool.destination_of(server.login), spool.waiting(agent)
    if not (others := {batch.destination for batch in batches} - {ours}):
        return
    note_keys_in_use(agent)
    if not (asked := dict(list(candidates(agent, server.login, others).items())[:KEYS_AT_ONCE])):
        return
    matching = server.post("/keys/match", {"digests": list(asked)})["digests"]
    for digest, destination in asked.items():
        if digest in matching:
            for batch in batches:
                if batch.destination == destination:
                    batch.readdress(ours)
        else:
            record = storage.read(path := _record_of(agent, destination))
            storage.write(path, record | {"unlike": [*record["unlike"], ours]})


def prune(agent: str, login: Login) -> None:
    needed = {spool.destination_of(login), *(batch.destination for batch in spool.waiting(agent))}
    for name, status in storage.files(_folder(agent)):
        if name.partition(".")[0] not in needed and status.st_mtime < time.time() - spool.MAX_DAYS * storage.DAY:
            (_folder(agent) / name).unlink(missing_ok=True)


def _logins_of(agent: str) -> list[Login]:
    logins = []
    for name in (agent, ""):
        with suppress(SettingsError):
            logins += [saved] if (saved := settings.saved_login(name)) else []
    with suppress(SettingsError):
        logins.append(settings.resolve(None, None, agent))
    return logins


def _record_of(agent: str, destination: str) -> Path:
    return _folder(agent) / f"{destination}.json"


def _folder(agent: str) -> Path:
    return storage.folder_of(agent) / "keys"
