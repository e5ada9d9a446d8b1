"""Making a whole workspace from its snapshot, on an instance that does not have it. Only the operator can."""

from collections.abc import Callable, Mapping
from typing import Any
from uuid import uuid4

from django.contrib.auth.models import Group, Permission
from django.db.models import Model
from django.utils.translation import gettext as _

from governance import audit
from governance.actions.close_workspace import DELETED
from governance.actions.workspaces import require_slug
from governance.actors import SystemActor
from governance.audit import chain
from governance.errors import Conflict, NotFound
from governance.models import Occasion, Snapshot, Team, User, Workspace
from governance.snapshots import ledger, ledger_files, store, tables
from governance.snapshots.archive import PEOPLE, PERMISSIONS, WORKSPACE, Archive, Damaged
from governance.snapshots.store import Folder
from governance.tenancy import workspace_scope
from governance.verbs import Verb

_rebuilders: list[Callable[[SystemActor], None]] = []


def rebuilds(rebuild: Callable[[SystemActor], None]) -> Callable[[SystemActor], None]:
    """Register what makes an app's derived rows again, once all of a snapshot's own are in."""
    _rebuilders.append(rebuild)
    return rebuild


def load(
    folder: Folder, name: str, *, slug: str = "", without_ledger: bool = False, take_over: bool = False
) -> tuple[Workspace, int]:
    """All or nothing. Returns the workspace, and how many lines of the ledger were newer than the snapshot."""
    with folder.fetched(name) as file:
        archive = Archive(file)
        # Our own store's lines count too, as they would at the next start.
        stored = ledger_files.read(Folder.of(archive.workspace_id)).lines
        stored += [] if without_ledger else ledger_files.read(folder).require_sound().lines
        if any(line.kind == DELETED for line in stored):
            raise Conflict(_("That workspace was deleted by its admins, so it is not restored."), code="deleted")
        if not (without_ledger or folder.ledger.names()):
            message = _("There is no ledger beside the snapshot, so what was erased since would come back.")
            raise NotFound(message, code="no_ledger")
        workspace = _free_workspace(archive, slug)
        lines = ledger.unknown_among(stored, workspace.pk)
        found = _in_our_store(workspace)
        if found and not take_over:
            message = _(
                "This instance's store holds that workspace's snapshots, and two instances must not share them. If the "
                "old one is gone for good, add --take-over. To rehearse, use another store and give a file's path."
            )
            raise Conflict(message, code="shared_store")
        operator = SystemActor.operator(workspace)
        with workspace_scope(workspace.pk):
            workspace.save(force_insert=True)
            _insert_tables(archive)
            if not chain.verify(actor=operator).intact:
                raise Damaged(_("its audit chain is broken."))
            for rebuild in _rebuilders:
                rebuild(operator)
            applied = ledger.apply(operator, lines)
            ledger_files.store_all_again()
            Snapshot.objects.bulk_create(found)
            audit.record(operator, Verb.RESTORED, workspace, whole=True, taken_at=archive.taken_at, lines=applied)
    return workspace, applied


def _free_workspace(archive: Archive, slug: str) -> Workspace:
    """It keeps its id, which its keys, digests and audit chain all depend on."""
    workspace: Workspace = tables.as_instance(Workspace, next(archive.rows(WORKSPACE)))
    workspace.slug = require_slug(slug) if slug else workspace.slug
    if here := Workspace.objects.filter(pk=workspace.pk).first():
        message = _("That workspace is here already, as “%(slug)s”. Its admins can restore it in place.")
        raise Conflict(message % {"slug": here.slug})
    if Workspace.objects.filter(slug=workspace.slug).exists():
        raise Conflict(_("A workspace called “%(slug)s” exists.") % {"slug": workspace.slug}, field="slug")
    return workspace


def _in_our_store(workspace: Workspace) -> list[Snapshot]:
    """Or nothing would ever prune them."""
    folder = Folder.of(workspace.pk)
    return [
        Snapshot(name=name, occasion=Occasion.FOUND, size=folder.size(name), created_at=store.time_in(name))
        for name in folder.names()
    ]


def _insert_tables(archive: Archive) -> None:
    new_ids = _outside_ids(archive)
    for model in tables.kept:
        outside = {
            field.attname: new_ids[field.related_model]
            for field in tables.columns_of(model)
            if field.related_model in new_ids
        }
        for rows in archive.batches(model):
            tables.insert(model, [row | {name: ids[row[name]] for name, ids in outside.items()} for row in rows])
        tables.StatisticsUpdater(model).by(archive.count(model))


def _outside_ids(archive: Archive) -> Mapping[type[Model] | str | None, Mapping[Any, Any]]:
    """For each of the instance's own tables, from an id in the snapshot to the id here."""
    permissions = {each.natural_key(): each.pk for each in Permission.objects.select_related("content_type")}
    teams = archive.rows(Team._meta.label_lower)
    return {
        User: {row["id"]: _person(row["email"]).pk for row in archive.rows(PEOPLE)},
        Group: {row["group_id"]: Group.objects.create(name=f"team-{uuid4()}").pk for row in teams},
        Permission: {row["id"]: permissions.get(tuple(row["name"])) for row in archive.rows(PERMISSIONS)},
    }


def _person(email: str) -> User:
    user, is_new = User.objects.get_or_create(email=email)
    if is_new:
        user.set_unusable_password()
        user.save()
    return user
