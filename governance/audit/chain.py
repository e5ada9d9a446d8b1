"""The hash-chained record of every change."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import Enum
from typing import Any
from uuid import UUID

from django.db import connection, models
from django.utils.translation import gettext as _

from governance.actors import Actor, AnyActor, require_admin
from governance.errors import Invalid
from governance.models import AuditHead, AuditRecord
from governance.tenancy import current_transaction, current_workspace_id, ensure_scope

VERIFIED_AT_ONCE = 500

# There is no `str` here: free text cannot reach the log, so private text cannot either.
Detail = bool | int | UUID | Enum | datetime | Sequence["Detail"] | Mapping[str, "Detail"] | None
Change = tuple[models.TextChoices, models.Model, Mapping[str, Detail]]


@dataclass(frozen=True)
class Verification:
    intact: bool
    records: int
    head: str
    broken_at: int | None = None
    kept_head_at: int | None = None


def record(actor: AnyActor, verb: models.TextChoices, target: models.Model, **details: Detail) -> None:
    """Append one change, as the last thing that the transaction which made it does."""
    record_all(actor, [(verb, target, details)])


def record_all(actor: AnyActor, changes: Iterable[Change]) -> None:
    with ensure_scope(actor.workspace.pk):
        for verb, target, details in changes:
            link = AuditRecord(
                workspace_id=current_workspace_id(),
                verb=verb.value,
                target_type=str(target._meta.model_name),
                target_id=target.pk,
                details=_plain(details),
                **_author(actor),
            )
            current_transaction().last_writes.append((_append, link))


def _append(links: Sequence[AuditRecord]) -> None:
    """All of a workspace's writes take turns here, until they commit. So whatever may be slow or may wait is done."""
    connection.check_constraints()
    head = AuditHead.objects.select_for_update().get()
    for link in links:
        link.sequence = head.sequence = head.sequence + 1
        head.memory_revision += link.verb.startswith("memory.")
        head.knowledge_revision += link.verb.startswith(("entry.", "workspace.restored"))
        link.hash = head.hash = _digest(link, previous=head.hash)
    AuditRecord.objects.bulk_create(links)
    head.save()


def verify(
    *, actor: AnyActor, kept_head: str = "", between_steps: Callable[[int, int], None] | None = None
) -> Verification:
    """Recompute the chain. It finds a changed, removed or reordered record, and a tail that was cut off.

    A chain that was rewritten whole verifies too, but no longer passes through a head that was kept from before.
    Unless the caller has a transaction open, each step has its own. `between_steps` is told how many of how many.
    """
    require_admin(actor)
    kept_head = clean_head(kept_head)
    with ensure_scope(actor.workspace.pk):
        head = AuditHead.objects.get()
    count, previous, kept_head_at = 0, "", None
    for link in _links_up_to(head, between_steps):
        if link.sequence != count + 1 or link.hash != _digest(link, previous=previous):
            break
        count, previous = link.sequence, link.hash
        kept_head_at = count if link.hash == kept_head else kept_head_at
    broken_at = None if (count, previous) == (head.sequence, head.hash) else count + 1
    intact = broken_at is None and (kept_head_at is not None or not kept_head)
    return Verification(intact, head.sequence, head.hash, broken_at, kept_head_at)


def clean_head(given: str) -> str:
    head = given.strip().lower()
    if head and not re.fullmatch("[0-9a-f]{64}", head):
        raise Invalid(_("A head is 64 characters, each 0 to 9 or a to f."), field="kept_head")
    return head


def _links_up_to(head: AuditHead, between_steps: Callable[[int, int], None] | None) -> Iterator[Any]:
    """As named tuples, which are quicker to make than instances."""
    records = AuditRecord.objects.order_by("sequence").values_list(named=True)
    for start in range(0, max(head.sequence, 1), VERIFIED_AT_ONCE):
        if start and between_steps:
            between_steps(start, head.sequence)
        stretch = records.filter(sequence__lte=min(start + VERIFIED_AT_ONCE, head.sequence))
        with ensure_scope(head.workspace_id):
            links = list(stretch.filter(sequence__gt=start) if start else stretch)
        yield from links
        if not links:
            return


def hashed_fields(link: AuditRecord) -> dict[str, Any]:
    """What a record's hash covers. Stored chains, and exports, depend on this exact form and order."""
    names = ("workspace_id", "sequence", "created_at", "member_id", "agent_id")
    return {
        **{name: _plain(getattr(link, name)) for name in names},
        "system": link.system,
        "via": link.via,
        "verb": link.verb,
        "target_type": link.target_type,
        "target_id": str(link.target_id),
        "details": link.details,
    }


def _author(actor: AnyActor) -> dict[str, Any]:
    if isinstance(actor, Actor):
        return {"member_id": actor.member.pk, "agent_id": actor.agent and actor.agent.pk, "via": actor.via.value}
    return {"system": actor.name, "via": actor.via.value}


def _plain(value: object) -> Any:
    match value:
        case Enum():
            return value.value
        case None | bool() | int():
            return value
        case UUID():
            return str(value)
        case datetime():
            return value.astimezone(UTC).isoformat(timespec="microseconds")
        case Mapping():
            return {name: _plain(item) for name, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
    raise TypeError(f"The audit log takes ids, numbers, times and choices, not {type(value).__name__}.")


def _digest(link: AuditRecord, *, previous: str) -> str:
    content = [previous, *hashed_fields(link).values()]
    return hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
