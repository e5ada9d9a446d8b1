"""Making a preview, and correcting, confirming or discarding it."""

from collections.abc import Mapping, Sequence

from django.utils.translation import gettext as _

from governance import audit, jobs, limits
from governance.actors import Actor, private_action
from governance.errors import Conflict, Invalid
from governance.models import Job, JobStatus, Scope
from governance.tenancy import workspace_scope
from knowledge.actions.collections import collection_called
from knowledge.models import Collection
from memory.models import Tombstone, audiences_of
from reviews.actions.propose import require_may_propose
from seconded.imports.applying import JOB_KIND
from seconded.imports.formats.fields import FIELDS
from seconded.imports.formats.found import Caution, Cells, Header, Upload
from seconded.imports.formats.reading import read_uploads
from seconded.imports.items import AT_ONCE, as_label, skip_repeats
from seconded.imports.models import CHANGES, TO_MEMORY, Import, Item
from seconded.imports.planning.plans import plan
from seconded.imports.verbs import Verb

MOST_WARNINGS = 100


def preview_import(
    *, actor: Actor, to: str, uploads: Sequence[Upload], columns: Mapping[str, str] | None = None, date_order: str = ""
) -> Import:
    """Say what each thing in the files would become, and change nothing else."""
    with workspace_scope(actor.workspace.pk):
        collection = None if to.strip().lower() == TO_MEMORY else collection_called(actor, to)
        _require_may_import(actor, collection)
        # Reading and planning are the slow parts, so they are done before other writers are made to wait.
        found = read_uploads(uploads, to_memory=collection is None)
        headers = [each.columns for each in found if isinstance(each, Header)]
        guessed = {as_label(name): field for header in headers for name, field in header.items()}
        preview = Import(member=actor.member, agent=actor.agent, collection=collection, date_order=date_order)
        preview.columns = _corrected(guessed, columns or {})
        cautions = list(dict.fromkeys(each for each in found if isinstance(each, Caution)))[:MOST_WARNINGS]
        preview.warnings = [as_label(f"{each.file}: {each.message}") for each in cautions]
        erasures = _count_erasures(actor)
        return _store(actor, preview, plan(actor, preview, found), erasures)


def correct_import(
    *, actor: Actor, preview: Import, columns: Mapping[str, str], date_order: str | None = None
) -> Import:
    """Read a preview's tables another way. A new preview takes its place, so that nobody confirms one unseen."""
    with workspace_scope(actor.workspace.pk):
        erasures = _count_erasures(actor)
        earlier, corrected = _unconfirmed(actor, preview), _unconfirmed(actor, preview)
        _require_may_import(actor, earlier.collection)
        corrected.pk, corrected._state.adding = Import().pk, True
        corrected.columns = _corrected(dict(earlier.columns), columns)
        corrected.date_order = earlier.date_order if date_order is None else date_order
        items = list(earlier.items.all())
        rows = iter(plan(actor, corrected, [Cells(each.location, dict(each.cells)) for each in items if each.cells]))
        _store(actor, corrected, [next(rows) if each.cells else each for each in items], erasures)
        discard_import(actor=actor, preview=earlier)
        return corrected


@private_action
def confirm_import(*, actor: Actor, preview: Import) -> Job:
    """Have a worker do what the preview listed. Confirming again gives the same job, unless that one failed."""
    preview = Import.objects.visible_to(actor).find(preview.pk)
    _require_may_import(actor, preview.collection)
    if preview.job is None:
        limits.spend_writes(actor, preview.items.filter(action__in=CHANGES).count())
    if preview.job is None or preview.job.status == JobStatus.FAILED:
        preview.job = jobs.start(actor, JOB_KIND, id=str(preview.pk))
        preview.save()
        audit.record(actor, Verb.CONFIRMED, preview)
    return preview.job


@private_action
def discard_import(*, actor: Actor, preview: Import) -> None:
    preview = _unconfirmed(actor, preview)
    audit.record(actor, Verb.DISCARDED, preview)
    preview.delete()


def _require_may_import(actor: Actor, collection: Collection | None) -> None:
    actor.require(Scope.PROPOSE if collection else Scope.REMEMBER)
    if collection:
        require_may_propose(actor, collection, None)


def _unconfirmed(actor: Actor, preview: Import) -> Import:
    preview = Import.objects.visible_to(actor).find(preview.pk)
    if preview.job:
        raise Conflict(_("This import has been confirmed already."), code="confirmed")
    return preview


def _corrected(columns: Mapping[str, str], corrections: Mapping[str, str]) -> list[list[str]]:
    corrected = dict(columns)
    for given, field in corrections.items():
        if not (names := [name for name in columns if name.casefold() == as_label(given).casefold()]):
            message = _("No table has a column called “%(name)s”. The columns are: %(known)s.")
            raise Invalid(message % {"name": given[:80], "known": ", ".join(columns) or "-"}, field="columns")
        if field and field not in FIELDS and field != columns[names[0]]:
            message = _("A column cannot be read as “%(field)s”. The fields are: %(known)s.")
            raise Invalid(message % {"field": field[:80], "known": ", ".join(FIELDS)}, field="columns")
        corrected |= dict.fromkeys([given] if given in columns else names, field)
    return [[name, field] for name, field in corrected.items()]


def _count_erasures(actor: Actor) -> int:
    """Planning takes no turn to write, so this is compared before and after it."""
    return Tombstone.objects.filter(audience__in=audiences_of(actor)).count()


def _store(actor: Actor, preview: Import, items: Sequence[Item], erasures: int) -> Import:
    skip_repeats(items)
    preview.save()
    for position, item in enumerate(items):
        item.pk, item.parent, item.position = None, preview, position
    Item.objects.bulk_create(items, AT_ONCE)
    _record(actor=actor, preview=preview, count=len(items), erasures=erasures)
    return preview


@private_action
def _record(*, actor: Actor, preview: Import, count: int, erasures: int) -> None:
    if _count_erasures(actor) != erasures:  # The erasure could not see this preview, which may hold its words.
        raise Conflict(_("A memory was erased while the files were being read. Try again."), code="erased_meanwhile")
    audit.record(actor, Verb.PREVIEWED, preview, collection=preview.collection_id, items=count)
