"""Deleting a workspace: it is closed for a grace period, in which any admin can reopen it, and then nothing is left."""

from datetime import datetime, timedelta
from typing import Any

import pgtrigger
from django.apps import apps
from django.contrib.auth.models import Group
from django.db import connection
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance import audit, jobs
from governance.actors import (
    Actor,
    AnyActor,
    SystemActor,
    require_admin,
    team_action_even_if_closed,
    whole_workspace_action,
)
from governance.console.links import page_path
from governance.errors import Invalid
from governance.jobs import lanes, scheduler
from governance.models import Job, LedgerLine, Member, NoticeKind, Scope, Team, TenantModel, User, Workspace
from governance.models.memberships import is_in_any_workspace
from governance.notices.inbox import close_notices, notify
from governance.snapshots import ledger, ledger_files
from governance.tenancy import current_workspace_id, workspace_scope
from governance.verbs import Verb

JOB_KIND = "deletion"
# Not a setting, or one admin could make it too short for the others to notice.
GRACE = timedelta(days=14)
# The one line that a deleted workspace leaves in the store.
DELETED = "workspace_deleted"


@team_action_even_if_closed
def close_workspace(*, actor: AnyActor, confirm: str) -> Workspace:
    require_admin(actor)
    workspace = actor.workspace
    workspace.refresh_from_db()
    if confirm.strip() != workspace.slug:
        raise Invalid(_("To confirm, give the workspace's short name: %(slug)s.") % vars(workspace), field="confirm")
    if workspace.delete_at is None:
        close_until(actor, timezone.now() + GRACE)
    return workspace


def close_until(actor: AnyActor, delete_at: datetime) -> None:
    workspace = actor.workspace
    workspace.delete_at = delete_at
    workspace.save(update_fields=["delete_at"])
    audit.record(actor, Verb.WORKSPACE_CLOSED, workspace, delete_at=delete_at)
    ledger.note("workspace_closing", delete_at=delete_at)
    notify(actor, NoticeKind.CLOSED, workspace, path=page_path(actor, "export"), to=Q(), is_public=True)


@team_action_even_if_closed
def reopen_workspace(*, actor: Actor) -> Workspace:
    actor.require(Scope.ADMIN)
    workspace = actor.workspace
    workspace.refresh_from_db()
    if workspace.delete_at:
        workspace.delete_at = None
        workspace.save()
        audit.record(actor, Verb.WORKSPACE_REOPENED, workspace)
        ledger.note("workspace_closing", delete_at=None)
        close_notices(workspace, [NoticeKind.CLOSED])
    return workspace


def _is_due() -> bool:
    return Workspace.objects.filter(pk=current_workspace_id(), delete_at__lte=timezone.now()).exists()


scheduler.start_when_needed(JOB_KIND, _is_due)


@jobs.job_kind(JOB_KIND, gettext_lazy("Deleting the workspace"), lane=lanes.UPKEEP)
def delete_workspace(job: Job) -> dict[str, Any]:
    with workspace_scope(job.workspace_id):
        if not _is_due():
            return {}
    delete_now(SystemActor(job.workspace, JOB_KIND))
    return {}


def delete_now(actor: SystemActor) -> None:
    """The store first: if it is away, the rows are still there to try again by."""
    mark = LedgerLine(kind=DELETED, data={})
    ledger_files.empty_except(actor.workspace.pk, mark)
    _delete_rows(actor=actor)
    ledger_files.empty_except(actor.workspace.pk, mark)  # Lines of the ledger may have been copied meanwhile.


@whole_workspace_action
def _delete_rows(*, actor: SystemActor) -> None:
    people = [member.user for member in Member.objects.select_related("user")]
    groups = list(Team.objects.values_list("group", flat=True))
    tables = [model._meta.db_table for model in apps.get_models() if issubclass(model, TenantModel)]
    # The one place where the audit log and published versions may be deleted. Keys are checked at the commit.
    with pgtrigger.ignore(), connection.cursor() as cursor:
        for table in tables:
            cursor.execute(f'delete from "{table}" where workspace_id = %s', [actor.workspace.pk])
    Group.objects.filter(pk__in=groups).delete()
    User.objects.filter(pk__in=[user.pk for user in people if not is_in_any_workspace(user)]).delete()
    Workspace.objects.filter(pk=actor.workspace.pk).delete()
