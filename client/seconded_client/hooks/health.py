"""How an agent's hooks have been doing, for `seconded doctor`. Nothing here holds a word of a conversation."""

import time
from contextlib import suppress
from typing import NamedTuple

from seconded_client import settings
from seconded_client.errors import ApiError, SecondedError, SettingsError
from seconded_client.hooks import key_change, storage
from seconded_client.hooks.errors import HookError
from seconded_client.hooks.spool import destination_of, waiting


class Failure(NamedTuple):
    at: float
    code: str
    detail: str


class Report(NamedTuple):
    """Times are Unix seconds."""

    last_contact: float | None  # When a hook last had a good answer from the server.
    last_failure: Failure | None
    spooled_events: int
    stranded_events: int  # Those among the spooled that today's key will not send.

    @property
    def failing(self) -> bool:
        """Whether no hook has done well since the last failure."""
        return self.last_failure is not None and self.last_failure.at >= (self.last_contact or 0)


def report(agent: str) -> Report:
    folder, batches = storage.folder_of(agent), waiting(agent)
    noted = storage.read(folder / "failure.json")
    stranded = {batch.destination for batch in batches}
    with suppress(SettingsError):
        login = settings.resolve(None, None, agent)
        stranded -= {destination_of(login), *key_change.candidates(agent, login, stranded).values()}
    return Report(
        last_contact=storage.read(folder / "contact.json").get("at"),
        last_failure=Failure(**noted) if noted.keys() == set(Failure._fields) else None,
        spooled_events=sum(batch.events for batch in batches),
        stranded_events=sum(batch.events for batch in batches if batch.destination in stranded),
    )


def note_contact(agent: str) -> None:
    storage.write(storage.folder_of(agent) / "contact.json", {"at": time.time()})


def note_failure(agent: str, failure: Failure) -> None:
    storage.write(storage.folder_of(agent) / "failure.json", failure._asdict())


def failure_from(error: BaseException) -> Failure:
    """The words of the server and of other people's exceptions are left out: they may quote what was said."""
    match error:
        case HookError():
            code, detail = error.code, error.detail
        case ApiError(status=429):
            code, detail = "limited", f"A limit is used up ({error.code}). Events wait here until it resets."
        case ApiError(code="disk_full"):
            code, detail = "disk_full", "The server's disk is full. Events wait here until it has room."
        case ApiError():
            code, detail = "refused", f"The server answered {error.status} ({error.code})."
        case SettingsError():
            code, detail = "settings", str(error)
        case SecondedError():
            code, detail = "unreachable", str(error)
        case OSError():
            code, detail = "files", f"A file cannot be read or written: {error.strerror}."
        case _:
            code, detail = "internal", f"The hook failed with {type(error).__name__}."
    return Failure(time.time(), code, detail)
