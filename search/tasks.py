import time
from uuid import UUID

from celery import shared_task
from celery.signals import worker_ready

from governance.actors import SystemActor
from governance.jobs.lanes import Slots
from governance.models import Workspace
from governance.tenancy import workspace_scope
from inference.embedders.local import Embedder
from inference.entailment import Availability, availability, backlogs
from inference.model_files.catalogue import ModelUnavailable
from search import embedder_status, vectors

BATCHES_PER_TURN = 10
# By then the scheduler has started another run, and runs must not pile up behind a long backlog.
RUN_SECONDS = 35
# What was just written gets a batch at once, even while its workspace has a long backlog.
_EMBEDDING = Slots("embedding", queue="models", share=2)
_BACKLOG = Slots("embedding-backlog", queue="models", share=1, size=4)


@shared_task
def embed(workspace_id: str, after: int | str = 0, until: float | None = None) -> None:
    """Embed a workspace's waiting passages, going to the back of the queue now and then to let other work in."""
    until = until or time.time() + RUN_SECONDS
    workspace = UUID(workspace_id)
    # What finds no room is embedded by the task that has it, which goes on to the end.
    with _EMBEDDING.take(workspace) as has_room:
        last = _embed_some(workspace, int(after), batches=1) if has_room else None
    with _BACKLOG.take(workspace) as has_room:
        last = _embed_some(workspace, last, batches=BATCHES_PER_TURN) if has_room else None
    if last is not None and time.time() < until:
        embed.delay(workspace_id, last, until)


def _embed_some(workspace_id: UUID, last: int | None, *, batches: int) -> int | None:
    """Returns how far it got, or None if there is no going on."""
    try:
        for _batch in range(batches):
            if last is None or (embedder := embedder_status.embedder_for_worker()) is None:
                return None
            last = vectors.embed_batch(workspace_id, embedder, after=last)
    except ModelUnavailable as error:
        embedder_status.note_failure(error)
        return None
    return last


@shared_task
def resume_embedding() -> None:
    """Find what was written while Redis, the worker or the model was away, or was embedded by another model."""
    try:
        embedder = embedder_status.embedder_for_worker(verify=True)
    except ModelUnavailable as error:
        embedder_status.note_failure(error)
        return
    if embedder is None:
        return
    replaced = embedder_status.unused_models().exclude(name=embedder.name)
    names = list(replaced.values_list("name", flat=True))
    are_done = [_resume(workspace, embedder, names) for workspace in Workspace.objects.values_list("pk", flat=True)]
    if names and all(are_done):
        replaced.filter(name__in=names).delete()


@shared_task
def resume_entailment() -> None:
    """Have the entailment model fetched, and start on what has been waiting for it."""
    if (state := availability()) is not Availability.COMING:
        for workspace in Workspace.objects.all():
            with workspace_scope(workspace.pk):
                backlogs.resume(SystemActor(workspace, "entailment"), has_model=state is Availability.READY)


@worker_ready.connect
def _resume_at_once(**signal: object) -> None:
    resume_embedding.delay()
    resume_entailment.delay()


def _resume(workspace_id: UUID, embedder: Embedder, replaced: list[str]) -> bool:
    """Returns whether the workspace has all of the embedder's vectors, and none of those that they replace."""
    with workspace_scope(workspace_id):
        first = vectors.pending(embedder).order_by("pk").values_list("pk", flat=True).first()
    if first is not None:
        embed.delay(str(workspace_id), first - 1)
        return False
    for name in replaced:
        there_are_more = True
        while there_are_more:
            with workspace_scope(workspace_id):
                there_are_more = vectors.drop(name)
    return True
