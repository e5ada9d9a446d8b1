"""Making a preview, and correcting, confirming or discarding it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from time import monotonic

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

from governance import audit, jobs, limits
from governance.actors import Actor, private_action
from governance.errors import Conflict
from governance.inputs.text import clean_conditions, clean_line
from governance.models import Job, JobStatus
from governance.tenancy import workspace_scope
from knowledge.actions.collections import collection_called
from seconded_client.rule_files import holds_rules
from transfer.imports.actions import apply, preview_job
from transfer.imports.actions.preview_items import corrected_columns, plan_again, plan_files, require_may_import, store
from transfer.imports.formats.contents import Upload
from transfer.imports.formats.progress import Progress, Stage
from transfer.imports.items import as_label
from transfer.imports.limits import IN_A_REQUEST
from transfer.imports.models import CHANGES, TO_MEMORY, Import, Status
from transfer.imports.uploads import store_uploads
from transfer.imports.verbs import Verb

MAX_PROJECT = 200
KEPT_BY_A_CORRECTION = ("member", "agent", "collection", "applies_when", "projects", "warnings", "created_at")


class _TooLong(Exception):
    pass


class _InRequest(Progress):
    """A web process has one interpreter for every workspace's requests, so it gives up on what is large or slow."""

    def __init__(self) -> None:
        self._deadline = monotonic() + float(settings.SECONDED_PREVIEW_SECONDS)
        self._expected = Counter[str]()

    @property
    def seconds_left(self) -> float:
        return self._deadline - monotonic()

    def expect(self, **amounts: int) -> None:
        self._expected.update(amounts)
        if any(self._expected[name] > IN_A_REQUEST[name] for name in amounts):
            raise _TooLong

    def advance(self, stage: Stage, share: float) -> None:
        if self.seconds_left <= 0:
            raise _TooLong


def preview_import(
    *,
    actor: Actor,
    to: str,
    uploads: Sequence[Upload],
    columns: Mapping[str, str] | None = None,
    date_order: str = "",
    applies_when: Sequence[str] = (),
) -> Import:
    """Say what each thing in the files would become, and change nothing else. If that takes long, a job reads them."""
    with workspace_scope(actor.workspace.pk):
        collection = None if to.strip().lower() == TO_MEMORY else collection_called(actor, to)
        require_may_import(actor, collection)
        preview = Import(member=actor.member, agent=actor.agent, collection=collection, date_order=date_order)
        preview.applies_when = clean_conditions(applies_when, field="applies_when")
        preview.projects = {
            as_label(each.path): clean_line(each.project, field="project", limit=MAX_PROJECT)
            for each in uploads
            if each.project is not None and holds_rules(PurePosixPath(each.path))
        }
        try:
            planned = plan_files(actor, preview, uploads, columns or {}, _InRequest())
        except _TooLong:
            preview.columns, preview.warnings = [], []
            preview.save()
            store_uploads(preview, uploads, columns or {})
            _hand_over(actor=actor, preview=preview)
        else:
            preview.save()
            store(actor, preview, planned, Progress())
        return preview


def correct_import(
    *, actor: Actor, preview: Import, columns: Mapping[str, str], date_order: str | None = None
) -> Import:
    """Read a preview's tables another way. A new preview takes its place, so that nobody confirms one unseen."""
    with workspace_scope(actor.workspace.pk):
        earlier = _require_read(_unconfirmed(actor, preview))
        require_may_import(actor, earlier.collection)
        corrected = Import(
            **{name: getattr(earlier, name) for name in KEPT_BY_A_CORRECTION},
            columns=corrected_columns(dict(earlier.columns), columns),
            date_order=earlier.date_order if date_order is None else date_order,
        )
        corrected.save()
        try:
            planned = plan_again(actor, corrected, earlier, _InRequest())
        except _TooLong:
            _hand_over(actor=actor, preview=corrected, replacing=earlier)
        else:
            store(actor, corrected, planned, Progress())
            discard_import(actor=actor, preview=earlier)
        return corrected


@private_action
def confirm_import(*, actor: Actor, preview: Import) -> Job:
    """Have a worker do what the preview listed. Confirming again gives the same job, unless that one failed."""
    preview = _require_read(Import.objects.visible_to(actor).find(preview.pk))
    require_may_import(actor, preview.collection)
    if preview.job is None:
        limits.spend_writes(actor, preview.items.filter(action__in=CHANGES).count())
    if preview.job is None or preview.job.status == JobStatus.FAILED:
        preview.job = jobs.start(actor, apply.JOB_KIND, id=str(preview.pk))
        preview.save()
        audit.record(actor, Verb.CONFIRMED, preview)
    return preview.job


@private_action
def discard_import(*, actor: Actor, preview: Import) -> None:
    preview = _unconfirmed(actor, preview)
    audit.record(actor, Verb.DISCARDED, preview)
    Import.objects.filter(pk=preview.pk).delete()


@private_action
def _hand_over(*, actor: Actor, preview: Import, replacing: Import | None = None) -> None:
    if replacing:
        Import.objects.filter(pk=_unconfirmed(actor, replacing).pk).update(successor=preview)
        audit.record(actor, Verb.DISCARDED, replacing)
    language = translation.get_language() or settings.LANGUAGE_CODE
    preview.reader = jobs.start(actor, preview_job.JOB_KIND, id=str(preview.pk), language=language)
    preview.save(update_fields=["reader"])
    audit.record(actor, Verb.STARTED, preview, collection=preview.collection_id)


def _unconfirmed(actor: Actor, preview: Import) -> Import:
    preview = Import.objects.visible_to(actor).find(preview.pk)
    if preview.job:
        raise Conflict(_("This import has been confirmed already."), code="confirmed")
    return preview


def _require_read(preview: Import) -> Import:
    if preview.status == Status.READING:
        raise Conflict(_("The files are still being read. Wait for the preview."), code="still_reading")
    if preview.status == Status.FAILED:
        raise Conflict(_("The files could not be read, so there is no preview."), code="not_read")
    return preview
