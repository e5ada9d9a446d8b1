from contextlib import closing
from http import HTTPStatus

from seconded_client.doctor.findings import Finding, Verdict
from seconded_client.errors import ApiError, UnreachableError
from seconded_client.settings import Login
from seconded_client.transport import Transport
from seconded_client.types import Json

TIMEOUT = 10


def holder_of(login: Login) -> Json | None:
    """None if the server answers, and refuses the key."""
    # Not through `Client`, which a malformed context would stop.
    with closing(Transport(login, TIMEOUT)) as server:
        try:
            holder = server.send("GET", "/me")
        except ApiError as error:
            if error.status == HTTPStatus.UNAUTHORIZED:
                return None
            raise
    if not holder.keys() >= {"workspace", "member", "agent", "scopes"}:
        raise UnreachableError(f"{login.url} answered, and not as Seconded does.")
    return holder


def check_key(name: str, holder: Json | None, *, remedy: str) -> Finding:
    if holder is None:
        return Finding(name, Verdict.WRONG, f"The key is unknown, expired or revoked: run `{remedy}`.")
    who = f"{holder['agent']['name']} for " if holder["agent"] else ""
    summary = f"{who}{holder['member']['email']} in {holder['workspace']['slug']}, may {', '.join(holder['scopes'])}"
    if lacking := [scope for scope in ("recall", "remember") if scope not in holder["scopes"]]:
        return Finding(name, Verdict.WARNING, f"{summary}, but not {' or '.join(lacking)}")
    return Finding(name, Verdict.OK, summary)
