"""The login, the server, the context, and then each connected agent."""

import os
from collections.abc import Iterator

from seconded_client import context, settings
from seconded_client.agent_config.agents import AGENTS
from seconded_client.agent_config.records import connected
from seconded_client.doctor import agents
from seconded_client.doctor.findings import Finding, Verdict, skipped
from seconded_client.doctor.keys import check_key, holder_of
from seconded_client.errors import ApiError, SecondedError, SettingsError
from seconded_client.masking import mask_value


def is_set_up() -> bool:
    return _has_login() or bool(connected())


def examine() -> Iterator[Finding]:
    names = connected()
    if names and not _has_login():
        yield Finding("login", Verdict.WARNING, "None is saved. The agents have keys of their own.")
    else:
        yield from _login()
    yield _context()
    for name in names:
        yield from agents.examine(AGENTS[name])
    if not names:
        yield Finding("agents", Verdict.OK, f"none is connected: `seconded connect {'|'.join(AGENTS)}`")


def _has_login() -> bool:
    return bool(os.environ.get("SECONDED_KEY")) or settings.login_file().exists()


def _login() -> Iterator[Finding]:
    try:
        login = settings.resolve(None, None)
    except SettingsError as error:
        yield Finding("login", Verdict.WRONG, str(error))
        yield from (skipped(name, needs="login") for name in ("server", "key"))
        return
    path, is_saved = settings.login_file(), "SECONDED_KEY" not in settings.overrides()
    if is_saved and os.name == "posix" and path.stat().st_mode & 0o077:
        yield Finding("login", Verdict.WARNING, f"Other users may be able to read {path}: give it mode 600.")
    else:
        yield Finding("login", Verdict.OK, str(path) if is_saved else "from SECONDED_KEY")

    try:
        holder = holder_of(login)
    except SecondedError as error:
        remedy = "Run `seconded doctor` on the server." if isinstance(error, ApiError) else "Is it running there?"
        yield Finding("server", Verdict.WRONG, f"{str(error).rstrip('.')}. {remedy}")
        yield skipped("key", needs="server")
        return
    if login.url.startswith("http:") and not settings.is_loopback(login.url):
        yield Finding("server", Verdict.WARNING, f"{login.url} answers, but keys go to it unencrypted.")
    else:
        yield Finding("server", Verdict.OK, login.url)
    yield check_key("key", holder, remedy=f"seconded login {login.url}")


def _context() -> Finding:
    try:
        here = context.current()
    except SettingsError as error:
        return Finding("context", Verdict.WRONG, str(error))
    shown = ", ".join(f"{key}={mask_value(key, value)}" for key, value in here.items())
    hint = "" if "env" in here else f" (no env: set it in {context.PROJECT_FILE} or SECONDED_CONTEXT)"
    return Finding("context", Verdict.OK, (shown or "none") + hint)
