"""Bases for django-guardian's direct permission tables. A model that takes grants declares one of each."""

from collections.abc import Collection
from typing import Any, ClassVar

from django.db import models
from django.utils.translation import gettext_lazy as _
from guardian.managers import GroupObjectPermissionManager, UserObjectPermissionManager
from guardian.models import GroupObjectPermissionBase, UserObjectPermissionBase

from governance.models.base import TenantManager, TenantModel


class Right(models.TextChoices):
    """In rising order: each right includes those before it."""

    VIEW = "view", _("view")
    PROPOSE = "propose", _("propose")
    REVIEW = "review", _("review")
    MANAGE = "manage", _("manage")

    @property
    def and_above(self) -> list["Right"]:
        ladder = list(Right)
        return ladder[ladder.index(self) :]

    @classmethod
    def strongest(cls, rights: Collection["Right | None"]) -> "Right | None":
        return next((right for right in reversed(cls) if right in rights), None)


class MemberGrantManager(TenantManager[Any], UserObjectPermissionManager):
    pass


class TeamGrantManager(TenantManager[Any], GroupObjectPermissionManager):
    pass


class MemberGrant(TenantModel, UserObjectPermissionBase):
    objects: ClassVar = MemberGrantManager()

    class Meta:
        abstract = True
        constraints = [
            models.UniqueConstraint(name="%(class)s_once", fields=["workspace", "user", "content_object"]),
        ]


class TeamGrant(TenantModel, GroupObjectPermissionBase):
    objects: ClassVar = TeamGrantManager()

    class Meta:
        abstract = True
        constraints = [
            models.UniqueConstraint(name="%(class)s_once", fields=["workspace", "group", "content_object"]),
        ]
