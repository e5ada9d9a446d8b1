"""Work that waits for the entailment model. Each app says what it has, and one job a workspace works through it."""

from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic
from typing import Any

from django.db.models import QuerySet
from django_stubs_ext import StrOrPromise

from governance import jobs
from governance.actors import AnyActor, SystemActor
from governance.jobs import lanes
from governance.models import Job
from governance.tenancy import workspace_scope
from inference.entailment.entailer import Entailer
from inference.entailment.lifetime import Availability, availability, borrowed_entailer

# Then it goes to the back of the queue, to let other workspaces in.
TURN_SECONDS = 15

_backlogs: list["Backlog"] = []


@dataclass(frozen=True, kw_only=True)
class Backlog:
    """`work` is given one row's id, with no transaction open. With no model it is given None, and must do without."""

    job_kind: str
    label: StrOrPromise
    waiting: Callable[[bool], QuerySet[Any]]  # Is told whether there is a model.
    work: Callable[[SystemActor, Any, Entailer | None], None]

    def __post_init__(self) -> None:
        jobs.job_kind(self.job_kind, self.label, private=True, lane=lanes.Lane(self.job_kind, lanes.ENTAILMENT))(
            self._run
        )
        _backlogs.append(self)

    def _run(self, job: Job) -> dict[str, Any]:
        actor, done, until = SystemActor(job.workspace, "entailment"), 0, monotonic() + TURN_SECONDS
        if availability() is Availability.COMING:
            return {"count": done}
        with borrowed_entailer() as entailer:
            while monotonic() < until:
                with workspace_scope(job.workspace_id):
                    pk = self.waiting(entailer is not None).values_list("pk", flat=True).first()
                if pk is None:
                    return {"count": done}
                self.work(actor, pk, entailer)
                done += 1
        with workspace_scope(job.workspace_id):
            jobs.start_once(actor, self.job_kind)
        return {"count": done}


def resume(actor: AnyActor, *, has_model: bool) -> None:
    """Start on what was left while the model was being fetched, or could not be had."""
    for backlog in _backlogs:
        if backlog.waiting(has_model).exists() and not Job.objects.unfinished().filter(kind=backlog.job_kind).exists():
            jobs.start(actor, backlog.job_kind)
