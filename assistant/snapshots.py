from collections.abc import Sequence

from assistant.actions.erase import wipe_conversation
from assistant.actions.steps import cut_short
from assistant.models import AskPolicy, Call, CallStatus, Evidence, Gap, Run, Shortfall, Spending, Step, Tool
from assistant.verbs import Verb
from governance import audit
from governance.actors import SystemActor
from governance.snapshots import ledger, tables
from governance.snapshots.restore_whole import rebuilds

tables.keep(AskPolicy, Spending, Run, Evidence, Step, Call, Gap)
# Only this instance can decrypt their secrets, and a rehearsed restore must not open a real ticket.
tables.omit(Tool)


@rebuilds
def end_unfinished_runs(actor: SystemActor) -> None:
    """A call that was still to be made when the snapshot was taken may have been made since."""
    Call.objects.filter(status__in=[CallStatus.WAITING, CallStatus.READY]).update(status=CallStatus.UNKNOWN)
    for run in Run.objects.unfinished():
        cut_short(actor=actor, run=run, shortfall=Shortfall.INTERRUPTED)


@ledger.replays("runs_erased")
def erase_again(actor: SystemActor, runs: Sequence[str]) -> None:
    wipe_conversation(actor, Run.objects.filter(pk__in=runs))


@ledger.replays("tool_deleted")
def delete_tool_again(actor: SystemActor, tool: str) -> None:
    for each in Tool.objects.filter(pk=tool):
        audit.record(actor, Verb.TOOL_DELETED, each)
        each.delete()
