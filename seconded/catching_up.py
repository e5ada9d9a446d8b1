"""A database that was put back from a backup holds what has since been erased, retracted or revoked."""

from collections.abc import Sequence

from governance.actors import SystemActor, whole_workspace_action
from governance.errors import Refusal
from governance.models import LedgerLine, Workspace
from governance.snapshotting import ledger
from governance.snapshotting.store import Folder
from seconded.embedded.progress import say
from seconded.instance import StartupError


def apply_ledgers(remedy: str) -> None:
    """Do those things again, from each workspace's ledger in the snapshot store."""
    applied = 0
    for workspace in Workspace.objects.order_by("slug"):
        try:
            folder = Folder.of(workspace.pk)
            if not folder.ledger.names():
                say(f"The snapshot store has no ledger for “{workspace.slug}”, so it stays as it was backed up")
            applied += _apply(actor=SystemActor.operator(workspace), lines=ledger.unknown_lines(folder, workspace.pk))
        except Refusal as refusal:
            raise StartupError(
                f"The ledger of “{workspace.slug}” cannot be applied. {refusal.detail} {remedy}"
            ) from None
    say(f"Applied the erasures, retractions and revocations that came after the backup ({applied})")


@whole_workspace_action
def _apply(*, actor: SystemActor, lines: Sequence[LedgerLine]) -> int:
    return ledger.apply(actor, lines)
