"""What a server command does about the ledgers: it applies them before it serves, and completes them before it ends."""

from django.db import DatabaseError

from governance.errors import Refusal
from governance.snapshots import ledger_files, ledger_replay
from seconded.embedded.progress import say
from seconded.instance import Instance, StartupError


def apply_ledgers(instance: Instance, *, after_restore: bool = False, without_ledger: bool = False) -> None:
    """A store that is away stops only a database which is known to be restored, or any outage of it would stop us."""
    is_restored = after_restore or instance.restored_mark.exists()
    report = ledger_replay.replay_ledgers(is_restored=is_restored, regardless=without_ledger)
    for slug, refusal in report.unread.items():
        trouble = f"The ledger of “{slug}” cannot be applied. {refusal.detail}"
        if report.is_restored and not without_ledger:
            raise StartupError(
                f"The database has been restored. {trouble} Mend the store or, to serve what was erased or revoked "
                "since the backup, run `up` or `migrate` once with --without-ledger."
            )
        say(f"{trouble} Going on; the worker will keep trying")
    if report.is_restored:
        _say_what_was_done(report)
    instance.restored_mark.unlink(missing_ok=True)


def store_ledgers() -> None:
    try:
        ledger_files.store_what_is_left()
    except (Refusal, DatabaseError):
        say("The newest lines of the ledger could not be stored. Start again before you restore a backup")


def _say_what_was_done(report: ledger_replay.Report) -> None:
    for slug in report.with_no_ledger:
        say(f"The snapshot store has no ledger for “{slug}”, so it stays as it was backed up")
    say(f"Applied what was erased, revoked or withdrawn after the backup ({report.applied}), and signed everyone out")
    for slug in report.with_no_admin:
        say(f"“{slug}” has no admin now. Name one with: seconded admin member make-admin {slug} EMAIL")
