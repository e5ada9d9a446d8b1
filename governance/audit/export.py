"""The log as a file: JSON Lines to verify and to keep, CSV to read."""

from collections.abc import Iterable, Iterator
from typing import Any, Unpack

from django.db.models import TextChoices
from django.utils import timezone, translation

from governance import audit
from governance.actors import Actor, team_action_even_if_closed
from governance.audit import chain
from governance.audit.filters import Filters, records_for
from governance.audit.sentences import Sentence, as_sentences
from governance.files import spreadsheets
from governance.files.downloads import Export, json_lines
from governance.models import AuditHead, AuditRecord, TenantQuerySet
from governance.tenancy import current_transaction, workspace_scope
from governance.verbs import Verb

FORMAT_VERSION = 1
AT_ONCE = 1000
COLUMNS = "sequence created_at text by via verb target_type target target_id member_id agent_id details hash"


class Format(TextChoices):
    JSONL = "jsonl"
    CSV = "csv"


@team_action_even_if_closed
def start_export(*, actor: Actor, file_format: Format = Format.JSONL, **wanted: Unpack[Filters]) -> Export:
    """Put an export on the record, and return it unread. It ends with that record, whatever is written meanwhile."""
    records = records_for(actor, **wanted)
    filters = {name: str(value) for name, value in wanted.items() if value}
    audit.record(actor, Verb.AUDIT_EXPORTED, actor.workspace, format=Format(file_format), filtered=bool(filters))
    current_transaction().finish()
    head = AuditHead.objects.get()
    batches = _in_batches(actor, records, last=head.sequence)
    name = f"{actor.workspace.slug}-audit-{timezone.localdate(timezone=actor.workspace.zone)}"
    if file_format == Format.CSV:
        return Export(name, file_format, _table(actor, batches, translation.get_language()))
    first_line = {
        "type": "audit_export",
        "format_version": FORMAT_VERSION,
        "workspace": {"id": str(actor.workspace.pk), "slug": actor.workspace.slug},
        "filters": filters,
        "records": head.sequence,
        "head": head.hash,
    }
    return Export(name, file_format, json_lines(first_line, _links(actor, batches)))


def _links(actor: Actor, batches: Iterable[list[AuditRecord]]) -> Iterator[dict[str, Any]]:
    """Each carries the hash before it, so that it can be checked even where a filter has left out its neighbour."""
    for batch in batches:
        before = AuditRecord.objects.filter(sequence__range=(batch[0].sequence - 1, batch[-1].sequence - 1))
        with workspace_scope(actor.workspace.pk):
            hashes = dict(before.values_list("sequence", "hash"))
        for link in batch:
            previous = hashes.get(link.sequence - 1, "")
            yield {"type": "record", "previous": previous, **chain.hashed_fields(link), "hash": link.hash}


def _table(actor: Actor, batches: Iterable[list[AuditRecord]], language: str | None) -> Iterator[bytes]:
    zone = actor.workspace.zone
    yield spreadsheets.header(COLUMNS.split())
    for batch in batches:
        # The request, with its language and its clock, is over by the time that this runs.
        with workspace_scope(actor.workspace.pk), translation.override(language), timezone.override(zone):
            lines = [spreadsheets.line(_cells(told)) for told in as_sentences(actor, batch)]
        yield from lines


def _cells(told: Sentence) -> list[Any]:
    cells = chain.hashed_fields(told.record) | {
        "created_at": timezone.localtime(told.record.created_at).isoformat(timespec="seconds"),
        "text": told.text,
        "by": told.who,
        "target": told.names.get(str(told.record.target_id)),
        "hash": told.record.hash,
    }
    return [cells[column] for column in COLUMNS.split()]


def _in_batches(actor: Actor, records: TenantQuerySet[AuditRecord], last: int) -> Iterator[list[AuditRecord]]:
    """No transaction stays open while a slow reader catches up. Closed ranges stay quick whatever Postgres plans."""
    for start in range(0, last, AT_ONCE):
        with workspace_scope(actor.workspace.pk):
            batch = list(records.filter(sequence__range=(start + 1, min(start + AT_ONCE, last))).order_by("sequence"))
        if batch:
            yield batch
