"""The job that makes a large preview. A rerun starts again from the upload, or from the preview that it corrects."""

from time import monotonic
from typing import Any

from django.utils import translation
from django.utils.translation import gettext_lazy as _

from governance import jobs
from governance.actors import Actor
from governance.errors import Busy, Refusal, Unavailable
from governance.events import JobFailed, handles
from governance.jobs import lanes
from governance.models import Job, Via
from governance.tenancy import workspace_scope
from transfer.imports.actions.preview_items import plan_again, plan_files, require_may_import, store
from transfer.imports.formats.progress import Progress, Stage
from transfer.imports.models import Import, Item, UploadPart
from transfer.imports.uploads import stored_uploads

JOB_KIND = "import_preview"
SECONDS_BETWEEN_REPORTS = 0.5


class _InJob(Progress):
    def __init__(self, job: Job) -> None:
        self._job, self._next_report = job, 0.0

    def advance(self, stage: Stage, share: float) -> None:
        if monotonic() >= self._next_report:
            start, end = stage.value
            with workspace_scope(self._job.workspace_id):
                Import.objects.find(self._job.arguments["id"])  # It stops here if it has been discarded.
                jobs.report_progress(self._job, max(start + share * (end - start), self._job.progress), 1)
            self._next_report = monotonic() + SECONDS_BETWEEN_REPORTS


@jobs.job_kind(JOB_KIND, _("Import preview"), private=True, lane=lanes.PREVIEWS)
def make_preview(job: Job) -> dict[str, Any]:
    pk = job.arguments["id"]
    try:
        with translation.override(job.arguments["language"]):
            _read(job)
    except (Busy, Unavailable):
        raise
    except Refusal as refusal:
        with workspace_scope(job.workspace_id):
            is_there = Import.objects.filter(pk=pk).update(refusal={"status": refusal.status, "code": refusal.code})
        if is_there:
            raise
        return {"import": pk, "discarded": True}
    with workspace_scope(job.workspace_id):
        Import.objects.filter(successor=pk).delete()
    return {"import": pk, "discarded": False}


def _read(job: Job) -> None:
    assert job.member
    actor, progress = Actor.of(job.member, agent=job.agent, via=Via.JOB), _InJob(job)
    with workspace_scope(job.workspace_id):
        preview = Import.objects.select_related("collection").find(job.arguments["id"])
        if preview.is_read:
            return
        require_may_import(actor, preview.collection)
        preview.items.all().delete()
        earlier = Import.objects.filter(successor=preview).first()
    jobs.report_progress(job, 0, 1)
    if earlier:
        planned = plan_again(actor, preview, earlier, progress)
    else:
        planned = plan_files(actor, preview, *stored_uploads(preview), progress)
        with workspace_scope(job.workspace_id):
            Import.objects.filter(pk=preview.pk).update(columns=preview.columns, warnings=preview.warnings)
    store(actor, preview, planned, progress)


@handles(JobFailed)
def drop_what_it_had(event: JobFailed) -> None:
    """The preview that it was to correct comes back."""
    if event.job.kind == JOB_KIND:
        unread = list(Import.objects.locked().filter(reader=event.job, is_read=False))
        UploadPart.objects.filter(parent__in=unread).delete()
        Item.objects.filter(parent__in=unread).delete()
        Import.objects.filter(successor__in=unread).update(successor=None)
