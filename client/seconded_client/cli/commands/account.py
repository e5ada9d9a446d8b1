"""Logging in and out, and asking the server about oneself."""

from contextlib import suppress

import click

from seconded_client import settings
from seconded_client.agent_config.records import connected
from seconded_client.cli import browser, layout, options, terminal
from seconded_client.cli.failures import Exit, Failure
from seconded_client.cli.invocation import Command, Invocation
from seconded_client.client import Client
from seconded_client.errors import SecondedError, SettingsError
from seconded_client.hooks import key_change
from seconded_client.settings import Login
from seconded_client.types import Json

# An agent with a shell can read the saved key, and must not be able to sign or to change policy with it.
ONLY_IF_ASKED = ("review", "admin")
EVERYDAY = ("recall", "remember", "propose")


@click.command(cls=Command)
@click.argument("url")
@click.option("--scope", "asked", multiple=True, type=click.Choice(ONLY_IF_ASKED), help="Keep this scope too.")
@click.option("--browser", "in_browser", is_flag=True, help="Sign in through the browser, and ask for no key.")
def login(run: Invocation, url: str, in_browser: bool, asked: tuple[str, ...] = ()) -> None:
    """Sign in, and save a key for the other commands.

    Press Enter to sign in through the browser, paste a key at the prompt, or pipe one in. Any agent with a shell can
    read what is saved, so it has the `review` or `admin` scope only if you ask for them.
    """
    url = settings.clean_url(url)
    if url.startswith("http:") and not settings.is_loopback(url):
        terminal.note(f"{url} is not encrypted: whoever is on the way there can read the key.")
    key = "" if in_browser else _pasted_key()
    given = Login(url, key) if key else browser.sign_in(url, [*EVERYDAY, *dict.fromkeys(asked)])
    with Client(given.url, given.key) as client:
        me = client.get("/me")
        scopes = _scopes_to_keep(me["scopes"], asked)
        dropped = [scope for scope in me["scopes"] if scope not in scopes]
        made = client.post("/keys", {"scopes": scopes}) if dropped else None
    _replace_login(Login(url, made["key"], made["id"]) if made else given)

    run.answer({**me, "scopes": scopes}, lambda me: _identity(url, me))
    if dropped:
        terminal.note(
            f"Saved a new key without {' and '.join(dropped)}, because an agent with a shell can read it. The key that "
            f"you pasted still works, and was not saved. To keep more, add --scope {' or --scope '.join(dropped)}."
        )
    terminal.note(f"The login is in {settings.login_file()}.")
    for name in settings.overrides():
        terminal.note(f"{name} is set, and overrides it.")


@click.command(cls=Command)
def logout(run: Invocation) -> None:
    """Forget the saved key, and revoke it if `login` made it."""
    was_logged_in = settings.login_file().exists()
    _replace_login(None)
    run.tell("Logged out." if was_logged_in else "No login was saved.")
    for name in connected():
        terminal.note(f"{name} still has a key of its own. `seconded disconnect {name}` revokes it.")


@click.command(cls=Command)
def whoami(run: Invocation) -> None:
    """Say who the key stands for, and what it may do."""
    run.answer(run.me, lambda me: _identity(run.client.url, me))


@click.command(cls=Command)
def status(run: Invocation) -> None:
    """Say how far behind search is, and how near the limits are."""
    run.answer(run.client.get("/status"), lambda status: _status(run.client.url, status))


def _status(url: str, status: Json) -> str:
    embedder = status["embedder"] or "none: search is by keyword only"
    usage = {
        name: f"{each['limit']:,}, not being counted"
        if each["used"] is None
        else f"{each['used']:,} of {each['limit']:,}"
        for name, each in status["usage"].items()
    }
    return layout.fields({"server": url, **status, "embedder": embedder, "usage": None, **usage})


def _pasted_key() -> str:
    """Empty when the person would rather use the browser."""
    if terminal.is_interactive():
        question = "Press Enter to sign in through the browser, or paste a key"
        return str(click.prompt(question, default="", show_default=False, hide_input=True, err=True)).strip()
    if not (key := options.text_or_stdin("-").strip()):
        raise Failure("No key came on standard input. To sign in through the browser, add --browser.", Exit.USAGE)
    return key


def _scopes_to_keep(held: list[str], asked: tuple[str, ...]) -> list[str]:
    if lacking := [scope for scope in asked if scope not in held]:
        raise Failure(f"This key lacks the “{lacking[0]}” scope, so the saved one cannot have it.")
    if not (scopes := [scope for scope in held if scope in asked or scope not in ONLY_IF_ASKED]):
        raise Failure("This key has no scope but those that are saved only when asked for with --scope.")
    return scopes


def _replace_login(new: Login | None) -> None:
    old = None
    with suppress(SettingsError):
        old = settings.saved_login()
    if old and new and old[:2] == new[:2]:
        new = old
    key_change.note_keys_in_use()
    try:
        if new:
            settings.save_login(new)
        else:
            settings.login_file().unlink(missing_ok=True)
    except OSError as error:
        raise Failure(f"{settings.login_file()} cannot be changed: {error.strerror}.", Exit.SETTINGS) from error
    if old and old.key_id and old != new:
        _revoke(old)


def _revoke(old: Login) -> None:
    try:
        with Client(old.url, old.key, timeout=10) as client:
            client.delete(f"/keys/{old.key_id}")
    except SecondedError as error:
        terminal.note(f"The key that was saved before ({old.key_id}) could not be revoked: {error}")


def _identity(url: str, me: Json) -> str:
    return layout.fields(
        {
            "server": url,
            "workspace": me["workspace"]["slug"],
            **layout.pick(me["member"], "name email role"),
            "agent": me["agent"],
            "scopes": layout.one_line_value(me["scopes"]),
        }
    )
