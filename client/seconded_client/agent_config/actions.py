"""Connecting and disconnecting: an agent's key and its config, changed together."""

import shutil
from contextlib import ExitStack, suppress
from http import HTTPStatus
from typing import NamedTuple

from seconded_client import settings
from seconded_client.agent_config import entries, records
from seconded_client.agent_config.agents import Agent
from seconded_client.agent_config.plans import Change, Plan
from seconded_client.client import Client
from seconded_client.errors import ApiError, SecondedError, SettingsError, UnreachableError
from seconded_client.hooks import health, key_change, storage
from seconded_client.hooks.own_notes import changes
from seconded_client.hooks.state_folder import trigger_folder
from seconded_client.hooks.tool_calls import trigger_list
from seconded_client.settings import Login
from seconded_client.types import Json

TIMEOUT = 30


class Result(NamedTuple):
    changes: list[Change]
    key: str  # created, kept, revoked or none
    warnings: list[str]
    reads_notes: bool = False


def connect(agent: Agent, *, dry_run: bool, notes: bool) -> Result:
    plan = Plan(agent, as_recorded=False)
    read_before = plan.installed().reads_notes
    plan.add(entries.this_program(), notes=notes)
    plan.check()
    reads_notes = plan.installed().reads_notes
    old, warnings = _saved_key(agent), plan.unreadable() + plan.obstacles()
    if dry_run:
        return Result(plan.changes, "kept" if old else "created", warnings, reads_notes)

    with Client(timeout=TIMEOUT) as client, ExitStack() as undo:
        is_kept = _still_fits(old, agent, client.url, client.get("/me"))
        new = None if is_kept else _new_key(client, agent)
        if new:
            undo.callback(_try_to_revoke, new)
        try:
            # Before the files, so that `disconnect` can clear up after a crash.
            if not records.record_file(agent.name).exists():
                undo.callback(plan.forget)
            plan.remember(notes=notes)
            if new:
                key_change.note_keys_in_use(agent.name)
                settings.save_login(new, agent.name)
                undo.callback(_put_back, old, agent)
        except OSError as error:
            raise SettingsError(f"{settings.config_folder()} cannot be written: {error.strerror}.") from error
        plan.write()
        undo.pop_all()
    if reads_notes != read_before:
        changes.forget(agent.name)
    if old and new:
        with suppress(OSError):
            trigger_list.forget(agent.name, old)
    if old and new and not _try_to_revoke(old):
        warnings.append(f"The key that {agent.title} had for {old.url} ({old.key_id}) could not be revoked.")
    return Result(plan.changes, "kept" if is_kept else "created", warnings, reads_notes)


def disconnect(agent: Agent, *, dry_run: bool) -> Result:
    """The config goes first, so that an agent can be freed from a server that is down."""
    plan = Plan(agent, as_recorded=True)
    plan.remove()
    plan.check()
    key, key_file = _saved_key(agent), settings.login_file(agent.name)
    warnings = plan.leftovers()
    if key_file.exists() and not (key and key.key_id):
        warnings.append(f"{key_file} does not say which key it held. Revoke it with `seconded key revoke`.")
    if unsent := health.report(agent.name).spooled_events:
        warnings.append(
            f"Events that never reached the server cannot be sent without the key, and go with it: {unsent}."
        )
    if not dry_run:
        plan.write()
        plan.forget()
        shutil.rmtree(trigger_folder(agent.name), ignore_errors=True)
        try:
            if key:
                _revoke(key)
        except (ApiError, UnreachableError) as error:
            raise UnreachableError(
                f"Seconded is out of {agent.title}'s config, but its key is not revoked ({error}). Run this again "
                f"later or, if that server is gone for good, delete {key_file}."
            ) from error
        key_file.unlink(missing_ok=True)
        shutil.rmtree(storage.folder_of(agent.name), ignore_errors=True)
    return Result(plan.changes, "revoked" if key and key.key_id else "none", warnings)


def _saved_key(agent: Agent) -> Login | None:
    with suppress(SettingsError):
        return settings.saved_login(agent.name)
    return None


def _still_fits(saved: Login | None, agent: Agent, url: str, owner: Json) -> bool:
    """Whether the saved key works, for this agent of the person who is logged in now."""
    if saved is None or saved.url != url:
        return False
    try:
        with Client(saved.url, saved.key, timeout=TIMEOUT) as client:
            holder = client.get("/me")
    except ApiError as error:
        if error.status != HTTPStatus.UNAUTHORIZED:
            raise
        return False
    return (
        holder["member"]["id"] == owner["member"]["id"]
        and (holder["agent"] or {}).get("name") == agent.name
        and set(holder["scopes"]) >= set(owner["scopes"]) & {"recall", "remember", "propose"}
    )


def _new_key(client: Client, agent: Agent) -> Login:
    try:
        issued = client.post("/keys", {"agent": agent.name})
    except ApiError as error:
        if error.code == "person_required":
            raise SettingsError("Your key is an agent's, and cannot make another. Log in as yourself.") from error
        raise
    return Login(client.url, issued["key"], issued["id"])


def _put_back(old: Login | None, agent: Agent) -> None:
    if old:
        settings.save_login(old, agent.name)
    else:
        settings.login_file(agent.name).unlink(missing_ok=True)


def _revoke(login: Login) -> None:
    """With the key itself, so that it works after `logout` too. One that is refused is dead already."""
    if login.key_id is None:
        return
    try:
        with Client(login.url, login.key, timeout=TIMEOUT) as client:
            client.delete(f"/keys/{login.key_id}")
    except ApiError as error:
        if error.status != HTTPStatus.UNAUTHORIZED:
            raise


def _try_to_revoke(login: Login) -> bool:
    try:
        _revoke(login)
    except SecondedError:
        return False
    return True
