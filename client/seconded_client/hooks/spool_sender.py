"""Empties the spool into the server: one hook at a time, and each session's events in order, and then the notes."""

from itertools import groupby
from typing import Any

from seconded_client.errors import ApiError
from seconded_client.hooks import key_change, spool, storage
from seconded_client.hooks.api_client import ApiClient
from seconded_client.hooks.deadline import Deadline
from seconded_client.hooks.errors import ErrorList, HookError
from seconded_client.hooks.spool import Batch

_NEVER_ACCEPTED = (400, 409, 410, 413, 422)
# These may be about one session and may pass. Any other failure means that the server takes nothing for now.
_NOT_THIS_SESSION = (403, 404, 500)
_CANNOT_MATCH_KEYS = (*_NEVER_ACCEPTED, *_NOT_THIS_SESSION, 405)
# With less time than this, an answer is unlikely to arrive.
_LEAST_SECONDS = 0.15


def send(agent: str, server: ApiClient, patience: Deadline, errors: ErrorList) -> None:
    """`patience` is how long to wait for another hook that is sending."""
    with storage.locked(storage.folder_of(agent) / "sending.lock", patience) as held:
        if held:
            _take_over(agent, server, errors)
        stuck: set[str] = set()
        destination = spool.destination_of(server.login)
        # Listed again, because a hook that found the lock taken has left its events to this one.
        while held and (
            ready := [
                each for each in spool.waiting(agent) if each.destination == destination and each.session not in stuck
            ]
        ):
            for session in dict.fromkeys(batch.session for batch in sorted(ready, key=lambda each: each.has_notes)):
                try:
                    if not _send_session([batch for batch in ready if batch.session == session], server, errors):
                        return
                except ApiError as error:
                    if error.status not in _NOT_THIS_SESSION:
                        raise
                    errors.append(error)
                    stuck.add(session)


def _take_over(agent: str, server: ApiClient, errors: ErrorList) -> None:
    """If the server cannot be asked just now, newer events wait too, so that each session stays in order."""
    try:
        key_change.take_over(agent, server)
    except ApiError as error:
        if error.status not in _CANNOT_MATCH_KEYS:
            raise
        errors.append(error)
    except (OSError, LookupError) as error:
        errors.append(error)


def _send_session(batches: list[Batch], server: ApiClient, errors: ErrorList) -> bool:
    """Whether there was time for them all. A refusal is narrowed down to the one event that caused it."""
    groups = _grouped(batches)
    while groups and server.deadline.left() > _LEAST_SECONDS:
        group = groups.pop(0)
        try:
            _post(group, server, errors)
        except ApiError as error:
            if error.status not in _NEVER_ACCEPTED:
                raise
            if len(group) > 1 or group[0].events > 1:
                parts = group if len(group) > 1 else spool.halve(group[0])
                groups[:0] = [parts[: len(parts) // 2], parts[len(parts) // 2 :]]
                continue
            errors.append(
                HookError("dropped", f"An event was refused with {error.status} ({error.code}), and dropped.")
            )
        for batch in group:
            batch.remove()
    return not groups


def _grouped(batches: list[Batch]) -> list[list[Batch]]:
    groups: list[list[Batch]] = []
    for batch in batches:
        joined = [*groups[-1], batch] if groups else []
        events, size = sum(each.events for each in joined), sum(each.size for each in joined)
        # Changes to notes depend on one another, so none is sent again once a later one may have arrived.
        if joined and not batch.has_notes and events <= spool.BATCH_EVENTS and size <= spool.BATCH_BYTES:
            groups[-1] = joined
        else:
            groups.append([batch])
    return groups


def _post(group: list[Batch], server: ApiClient, errors: ErrorList) -> None:
    documents = [document for batch in group if "events" in (document := storage.read(batch.path))]
    if len(documents) < len(group):
        errors.append(HookError("dropped", "A batch in the spool was damaged, and dropped."))
    events = [event for document in documents for event in document["events"]]
    if group[0].has_notes:
        _deliver(server, "/notes", {"changes": events}, expecting="added")
        return
    for context, same in groupby(events, key=lambda event: event["context"]):
        body = {"session": documents[0]["session"], "context": context, "events": list(same)}
        _deliver(server, "/events", body, expecting="stored")


def _deliver(server: ApiClient, path: str, body: dict[str, Any], *, expecting: str) -> None:
    if expecting not in server.post(path, body):
        raise HookError("unreachable", f"{server.login.url} answered, but not as Seconded does.")
