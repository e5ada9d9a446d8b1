"""Django's settings for the services that an operator may add, from the environment. See docs/running.md."""

import shlex
from argparse import ArgumentParser
from collections.abc import Mapping
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from seconded.instance import StartupError

# Most of them only ever wait for a turn.
WEB_THREADS = 200
# docs/production.md says which jobs take each.
QUEUES = ("interactive", "bulk", "routine", "outbound", "models")

_MAIL_PORTS = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}


def snapshot_storage(environment: Mapping[str, str], home: Path) -> dict[str, Any]:
    place = environment.get("SECONDED_SNAPSHOTS", "").strip() or str(home / "snapshots")
    if "://" not in place:
        if not (folder := Path(place).expanduser()).is_absolute():
            raise StartupError("SECONDED_SNAPSHOTS is a relative path: give the whole path, or s3://BUCKET/FOLDER.")
        options = {"location": folder, "file_permissions_mode": 0o600, "directory_permissions_mode": 0o700}
        return {"BACKEND": "governance.snapshots.store.DurableFolder", "OPTIONS": options}
    url = urlsplit(place)
    if url.scheme != "s3" or not url.hostname or url.netloc.lower() != url.hostname:
        raise StartupError("SECONDED_SNAPSHOTS is malformed: give a folder, or s3://BUCKET/FOLDER.")
    names = {"endpoint_url": "ENDPOINT", "region_name": "REGION", "access_key": "KEY_ID", "secret_key": "SECRET"}
    names |= {"addressing_style": "ADDRESSING"}
    given = {option: value for option, name in names.items() if (value := environment.get(f"SECONDED_S3_{name}"))}
    return {
        "BACKEND": "governance.snapshots.bucket.Bucket",
        "OPTIONS": {"bucket_name": url.netloc, "location": url.path.strip("/"), **given},
    }


def email_settings(environment: Mapping[str, str]) -> dict[str, Any]:
    if not (given := environment.get("SECONDED_EMAIL_URL", "").strip()):
        return {}
    try:
        url = urlsplit(given)
        port = url.port or _MAIL_PORTS[url.scheme]
    except (KeyError, ValueError):
        port = 0
    if not (port and url.scheme in _MAIL_PORTS and url.hostname):
        raise StartupError("SECONDED_EMAIL_URL is malformed: write it as smtp+starttls://USER:PASSWORD@HOST:587.")
    if not (sender := environment.get("SECONDED_EMAIL_FROM", "").strip()):
        raise StartupError("SECONDED_EMAIL_URL is set but SECONDED_EMAIL_FROM is not: give the sender's address.")
    return {
        "SECONDED_SENDS_EMAIL": True,
        "DEFAULT_FROM_EMAIL": sender,
        "EMAIL_HOST": url.hostname,
        "EMAIL_PORT": port,
        "EMAIL_HOST_USER": unquote(url.username or ""),
        "EMAIL_HOST_PASSWORD": unquote(url.password or ""),
        "EMAIL_USE_TLS": url.scheme == "smtp+starttls",
        "EMAIL_USE_SSL": url.scheme == "smtps",
        "EMAIL_TIMEOUT": 20,
    }


def private_networks(environment: Mapping[str, str]) -> list[IPv4Network | IPv6Network]:
    try:
        listed = environment.get("SECONDED_PRIVATE_NETWORKS", "").replace(",", " ").split()
        return [ip_network(each, strict=False) for each in listed]
    except ValueError:
        raise StartupError("SECONDED_PRIVATE_NETWORKS is malformed: list networks such as 10.1.0.0/16.") from None


def limit_caps(environment: Mapping[str, str]) -> dict[str, int]:
    """The most that a workspace's admins may allow, by the name of their setting."""
    names = ("key_requests_per_minute", "requests_per_minute", "key_writes_per_day", "writes_per_day")
    return {name: cap for name in names if (cap := number(environment, f"SECONDED_MAX_{name.upper()}", least=1))}


def web_threads(environment: Mapping[str, str]) -> int:
    """As many as gunicorn was told to have."""
    options = ArgumentParser(add_help=False)
    options.add_argument("--threads", type=int, default=WEB_THREADS)
    return int(options.parse_known_args(shlex.split(environment.get("GUNICORN_CMD_ARGS", "")))[0].threads)


def number(environment: Mapping[str, str], name: str, *, least: int = 0) -> int:
    """0 if it is not set."""
    if not (given := environment.get(name, "").strip().replace(",", "").replace("_", "")):
        return 0
    if not given.isdecimal() or int(given) < least:
        raise StartupError(f"{name} is malformed: set it to a whole number, {least} or more.")
    return int(given)


def choice(environment: Mapping[str, str], name: str, *choices: str) -> str:
    """Empty if it is not set."""
    given = environment.get(name, "").strip().lower()
    if given not in ("", *choices):
        raise StartupError(f"{name} is malformed: set it to {' or '.join(choices)}.")
    return given


def secret(environment: Mapping[str, str], name: str, *, length: int) -> str:
    """Empty if it is not set."""
    given = environment.get(name, "").strip()
    if given and (len(given) < length or len(set(given)) < 5):
        raise StartupError(f"{name} is too easy to guess: use the output of `openssl rand -hex 32`.")
    return given


def switch(environment: Mapping[str, str], name: str, *, default: bool) -> bool:
    given = environment.get(name, "").strip().lower()
    if given not in ("", "on", "off", "true", "false", "yes", "no", "1", "0"):
        raise StartupError(f"{name} is malformed: set it to on or off.")
    return given in ("on", "true", "yes", "1") if given else default
