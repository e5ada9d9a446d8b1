"""The names in agents' commands that stand for no known environment."""

from typing import ClassVar, Self

from django.db import models

from governance.actors import Actor
from governance.models import TenantManager, TenantModel, TenantQuerySet


class UnrecognisedNameQuerySet(TenantQuerySet["UnrecognisedName"]):
    def visible_to(self, actor: Actor) -> Self:
        return self if actor.is_admin else self.none()


UnrecognisedNameManager = TenantManager.from_queryset(UnrecognisedNameQuerySet)


class UnrecognisedName(TenantModel):
    pk = models.CompositePrimaryKey("workspace", "name")
    name = models.TextField()
    count = models.PositiveBigIntegerField(help_text="How many events were logged while it was in force.")
    last_seen = models.DateField(help_text="A time would show, beside the audit log, who used it.")

    objects: ClassVar = UnrecognisedNameManager()
