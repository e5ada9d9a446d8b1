"""Making a preview's items and storing them: inside a request's transaction, or in a job's short ones."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _

from governance import audit
from governance.actors import Actor, private_action
from governance.db import locks
from governance.errors import Invalid
from governance.models import Scope
from governance.tenancy import ensure_scope
from knowledge.models import Collection
from memory.models import Session
from reviews.actions.propose import require_may_propose
from transfer.imports.erased_texts import Erasures
from transfer.imports.formats.contents import Cells, FileWarning, Header, Upload
from transfer.imports.formats.fields import FIELDS
from transfer.imports.formats.progress import Progress, Stage
from transfer.imports.formats.readers import read_uploads
from transfer.imports.items import AT_ONCE, as_label, batched, in_steps, skip_repeats
from transfer.imports.models import FORGOTTEN, Import, Item
from transfer.imports.plans.dispatch import plan
from transfer.imports.verbs import Verb

MOST_WARNINGS = 100
BLANKED_AT_ONCE = 50


class Planned(NamedTuple):
    items: list[Item]
    erasures: Erasures  # Those that the plan knew of.


def require_may_import(actor: Actor, collection: Collection | None) -> None:
    actor.require(Scope.PROPOSE if collection else Scope.REMEMBER)
    if collection:
        require_may_propose(actor, collection, None)


def plan_files(
    actor: Actor, preview: Import, uploads: Sequence[Upload], columns: Mapping[str, str], progress: Progress
) -> Planned:
    """It also gives the preview its columns and warnings. Nothing is written."""
    found = read_uploads(uploads, to_memory=preview.collection is None, progress=progress)
    headers = [each.columns for each in found if isinstance(each, Header)]
    guessed = {as_label(name): field for header in headers for name, field in header.items()}
    preview.columns = corrected_columns(guessed, columns)
    cautions = list(dict.fromkeys(each for each in found if isinstance(each, FileWarning)))[:MOST_WARNINGS]
    preview.warnings = [as_label(f"{each.file}: {each.message}") for each in cautions]
    with ensure_scope(actor.workspace.pk):
        erasures = Erasures.of(actor)
    return Planned(plan(actor, preview, found, erasures, progress), erasures)


def plan_again(actor: Actor, preview: Import, earlier: Import, progress: Progress) -> Planned:
    """The earlier preview's items, with its tables' rows read by this one's columns. Nothing is written."""
    with ensure_scope(actor.workspace.pk):
        pks = list(earlier.items.values_list("pk", flat=True))
        progress.expect(items=len(pks))
        erasures = Erasures.of(actor)
    items: list[Item] = []

    def fetch(batch: list[int]) -> None:
        items.extend(fetched := Item.objects.filter(pk__in=batch))
        progress.expect(text=sum(len(each.text) for each in fetched))

    in_steps(actor, list(batched(pks, AT_ONCE)), fetch, progress, Stage.READ)
    cells = [Cells(each.location, dict(each.cells)) for each in items if each.cells]
    rows = iter(plan(actor, preview, cells, erasures, progress))
    return Planned([next(rows) if each.cells else each for each in items], erasures)


def corrected_columns(columns: Mapping[str, str], corrections: Mapping[str, str]) -> list[list[str]]:
    corrected = dict(columns)
    for given, field in corrections.items():
        if not (names := [name for name in columns if name.casefold() == as_label(given).casefold()]):
            message = _("No table has a column called “%(name)s”. The columns are: %(known)s.")
            raise Invalid(message % {"name": as_label(given)[:80], "known": ", ".join(columns) or "-"}, field="columns")
        if field and field not in FIELDS and field != columns[names[0]]:
            message = _("A column cannot be read as “%(field)s”. The fields are: %(known)s.")
            raise Invalid(message % {"field": as_label(field)[:80], "known": ", ".join(FIELDS)}, field="columns")
        corrected |= dict.fromkeys([given] if given in columns else names, field)
    return [[name, field] for name, field in corrected.items()]


def store(actor: Actor, preview: Import, planned: Planned, progress: Progress) -> None:
    """Store the items of a saved preview, and then mark it as read. The owner's other writes go on meanwhile."""
    items = planned.items
    skip_repeats(items)
    for position, item in enumerate(items):
        item.pk, item.parent, item.position = None, preview, position

    def insert(batch: list[Item]) -> None:
        Import.objects.locked().find(preview.pk)
        Item.objects.bulk_create(batch)

    in_steps(actor, list(batched(items, AT_ONCE)), insert, progress, Stage.STORE)
    with ensure_scope(actor.workspace.pk):
        # Once this has had its turn, each erasure has either left its tombstones, or is yet to find the items.
        locks.lock_private(actor.member.pk)
    with ensure_scope(actor.workspace.pk):
        missed = planned.erasures.later_than(preview.created_at)
        blanked = _blank_erased_sessions(items)
    for batch in batched([*blanked, *missed.blank_quoting(items)], BLANKED_AT_ONCE):
        with ensure_scope(actor.workspace.pk):
            locks.lock_private(actor.member.pk)
            Item.objects.bulk_update(batch, FORGOTTEN)
    _mark_as_read(actor=actor, preview=preview, missed=missed, count=len(items))


def _blank_erased_sessions(items: Sequence[Item]) -> list[Item]:
    known = {item.session_id: item.title for item in items if item.session_id}
    kept = set(Session.objects.filter(pk__in=known).values_list("pk", flat=True))
    gone = {pk: name for pk, name in known.items() if pk not in kept}
    blanked = [
        item
        for item in items
        if item.session_id in gone or (item.details.get("said") and item.details["session"] in gone.values())
    ]
    for item in blanked:
        item.forget(_("It was erased, and stays erased."))
    return blanked


@private_action
def _mark_as_read(*, actor: Actor, preview: Import, missed: Erasures, count: int) -> None:
    require_may_import(actor, preview.collection)
    stored = Import.objects.locked().find(preview.pk)
    preview.columns = [column for column in stored.columns if not missed.is_quoted(column[0])]
    preview.warnings = [warning for warning in stored.warnings if not missed.is_quoted(warning)]
    preview.is_read = True
    preview.save(update_fields=["columns", "warnings", "is_read"])
    preview.upload_parts.all().delete()
    audit.record(actor, Verb.PREVIEWED, preview, collection=preview.collection_id, items=count)
