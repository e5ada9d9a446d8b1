"""What every tenant table inherits: scoped queries, scoped writes and row-level security."""

from typing import Any, ClassVar, Self, TypeVar
from uuid import UUID, uuid4

from django.core.exceptions import ObjectDoesNotExist
from django.db import models
from django.db.models.fields.related import lazy_related_operation
from django.db.models.signals import class_prepared
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext as _

from governance.constraints import RowPolicy, SameWorkspace
from governance.errors import NotFound
from governance.tenancy import WORKSPACE_SQL, ScopeError, current_workspace_id

M = TypeVar("M", bound=models.Model)


class CurrentWorkspace(models.Expression):
    """Resolved as the query runs, so a queryset cannot carry one workspace into another's block."""

    output_field = models.UUIDField()

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [current_workspace_id()]


class TenantQuerySet(models.QuerySet[M]):
    def find(self, pk: UUID | str) -> M:
        """The one row, or the same refusal whether it is missing or merely not in this queryset."""
        try:
            return self.get(pk=UUID(str(pk)))
        except (ValueError, ObjectDoesNotExist):
            raise NotFound(_("There is no such %(thing)s.") % {"thing": self.model._meta.verbose_name}) from None


class TenantManager(models.Manager[M]):
    def get_queryset(self) -> models.QuerySet[M]:
        return super().get_queryset().filter(workspace=CurrentWorkspace())


class WorkspaceKey(models.ForeignKey):
    """Fills itself in from the scope, and refuses to save a row into any other workspace."""

    def pre_save(self, model_instance: models.Model, add: bool) -> UUID:
        current = current_workspace_id()
        if getattr(model_instance, self.attname) not in (None, current):
            raise ScopeError(f"This {model_instance._meta.label} belongs to another workspace.")
        setattr(model_instance, self.attname, current)
        return current


class TenantModel(models.Model):
    workspace = WorkspaceKey("governance.Workspace", models.PROTECT, related_name="+", editable=False, db_index=False)

    objects: ClassVar[TenantManager[Self]] = TenantManager()

    class Meta:
        abstract = True
        # Saves, deletes and related look-ups go through the base manager, and must be scoped too.
        base_manager_name = "objects"


class Record(TenantModel):
    """A tenant row that people can name. Its id is random, because a sequence would count other workspaces' rows."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True


@receiver(class_prepared)
def seal(sender: type[models.Model], **kwargs: Any) -> None:
    """Give each tenant model its policy and its workspace-bound keys, so that no model can forget them."""
    if not issubclass(sender, TenantModel):
        return
    table = sender._meta.db_table
    _constrain(sender, RowPolicy(name=f"{table}_sealed", using=f"workspace_id = {WORKSPACE_SQL}"))
    if not issubclass(sender, Record):
        # Such rows come by the thousand, and the policy already holds each to a workspace that was opened by its id.
        sender._meta.get_field("workspace").db_constraint = False  # type: ignore[attr-defined]
    if sender._meta.pk.name == "id":
        _constrain(sender, models.UniqueConstraint(name=f"{table}_identity", fields=["workspace", "id"]))
    for field in sender._meta.local_fields:
        if isinstance(field, models.ForeignKey):
            lazy_related_operation(_bind_to_workspace, sender, field.remote_field.model, field=field)


def _bind_to_workspace(model: type[models.Model], target: type[models.Model], *, field: Any) -> None:
    if issubclass(target, TenantModel):
        field.db_constraint = False  # The wider key below replaces Django's own.
        name = f"{model._meta.db_table}_{field.name}_key"
        _constrain(model, SameWorkspace(name=name, column=field.column, target=target._meta.db_table))


def _constrain(model: type[models.Model], constraint: models.BaseConstraint) -> None:
    # Migrations read only the options that Meta declared, which Django keeps in `original_attrs`.
    model._meta.constraints = model._meta.original_attrs["constraints"] = [*model._meta.constraints, constraint]
