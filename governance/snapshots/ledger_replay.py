"""A database that was put back from a backup holds what has since been ended. The ledgers end it again."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from django.contrib.sessions.models import Session
from django.db import DatabaseError, connection, transaction

from governance.actions import close_workspace
from governance.actors import SystemActor, whole_workspace_action
from governance.errors import Refusal, Unavailable
from governance.models import DatabaseCopy, LedgerLine, LoginAnswer, Member, SignInLink, Workspace
from governance.snapshots import ledger, ledger_files
from governance.snapshots.store import Folder
from governance.tenancy import workspace_scope

logger = logging.getLogger(__name__)

# No database has this identity, so it is taken for a restored one until it has caught up.
_RESTORED = "restored"
# Loading a dump changes the first two or the third, and recovering to a point in time changes the fourth.
_IDENTITY = (
    "select oid, 'governance_ledgerline'::regclass::oid from pg_database where datname = current_database()",
    "select system_identifier from pg_control_system()",
    "select timeline_id from pg_control_checkpoint()",
)


@dataclass
class Report:
    """Workspaces go by their slugs."""

    is_restored: bool
    applied: int = 0
    unread: dict[str, Refusal] = field(default_factory=dict)
    with_no_ledger: list[str] = field(default_factory=list)
    with_no_admin: list[str] = field(default_factory=list)


def replay_ledgers(*, is_restored: bool = False, regardless: bool = False) -> Report:
    """Apply each stored line that the database lacks. If it lacks none, this only lists each workspace's files.

    A restored database counts as one until every ledger has been read, unless it is to go on `regardless`.
    """
    identity, report = _identity(), Report(is_restored=False)
    if is_restored or DatabaseCopy.objects.exclude(identity=identity).exists():
        _take_as_restored(report)
    for workspace in Workspace.objects.order_by("slug"):
        try:
            _catch_up_with(workspace, report)
        except Refusal as refusal:
            report.unread[workspace.slug] = refusal
            if refusal.code == "newer_format" and not _is_behind():  # Those are lines that it lacks.
                _take_as_restored(report)
            if isinstance(refusal, Unavailable):  # Each further workspace would wait for the store in turn.
                break
    if regardless or not (report.is_restored and report.unread):
        DatabaseCopy.objects.update_or_create(pk=1, defaults={"identity": identity, "is_behind": bool(report.unread)})
    return report


def replay_if_behind() -> None:
    if _is_behind() and (report := replay_ledgers(regardless=True)).applied:
        logger.warning("Applied %d lines of the ledger, which could not be read at the start.", report.applied)


def _is_behind() -> bool:
    return DatabaseCopy.objects.filter(is_behind=True).exists()


def _catch_up_with(workspace: Workspace, report: Report) -> None:
    known = ledger_files.known_names(workspace.pk)
    stored = ledger_files.read(Folder.of(workspace.pk), but=known)
    if not stored.names:
        report.with_no_ledger.append(workspace.slug)
    operator = SystemActor.operator(workspace)
    if lines := ledger.unknown_among(stored.lines, workspace.pk):
        _take_as_restored(report)
        report.applied += _apply(actor=operator, lines=lines)
        if any(line.kind == close_workspace.DELETED for line in lines):
            close_workspace.delete_now(operator)
            return
    with workspace_scope(workspace.pk):
        if lines and not Member.objects.admins().exists():
            report.with_no_admin.append(workspace.slug)
        ledger_files.note_known(set(stored.names) - known - set(stored.damaged))
        if gone := known - set(stored.names):
            ledger_files.store_all_again(gone)
    stored.require_sound()


@whole_workspace_action
def _apply(*, actor: SystemActor, lines: Sequence[LedgerLine]) -> int:
    return ledger.apply(actor, lines)


@transaction.atomic
def _take_as_restored(report: Report) -> None:
    """Which browsers have signed out since the backup is not known, so all are signed out."""
    if not report.is_restored:
        report.is_restored = True
        DatabaseCopy.objects.update_or_create(pk=1, defaults={"identity": _RESTORED})
        for model in (Session, SignInLink, LoginAnswer):
            model.objects.all().delete()


def _identity() -> str:
    parts: list[object] = []
    for query in _IDENTITY:
        # A hosted PostgreSQL may withhold its control data.
        with suppress(DatabaseError), transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(query)
            parts += cursor.fetchone()
    return "/".join(map(str, parts))
