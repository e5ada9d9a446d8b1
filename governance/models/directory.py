"""The rows that belong to the instance rather than to one workspace."""

from collections.abc import Iterable
from typing import ClassVar
from uuid import uuid4
from zoneinfo import ZoneInfo

from django.contrib.auth import get_backends
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.core.exceptions import PermissionDenied
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from governance.constraints import RowPolicy
from governance.tenancy import WORKSPACE_SQL


class Language(models.TextChoices):
    ENGLISH = "en", "English"
    CHINESE = "zh-hans", "简体中文"


class Workspace(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    time_zone = models.CharField(max_length=64, default="UTC")
    language = models.CharField(max_length=16, choices=Language, default=Language.ENGLISH)

    # Policy.
    aliases = models.JSONField(default=dict, help_text="Other spellings of context values: {'生产': 'prod'}.")
    synonyms = models.JSONField(default=list, help_text="Groups of phrases that mean the same to recall.")
    environments = models.JSONField(
        default=dict, db_default={}, help_text="Patterns for the names in commands: {'*.eu.internal': 'prod'}."
    )
    one_off_days = models.PositiveSmallIntegerField(default=7, help_text="How long a temporary memory lasts.")
    receipt_days = models.PositiveSmallIntegerField(default=90, help_text="How long a receipt is kept.")
    idle_minutes = models.PositiveSmallIntegerField(default=120, help_text="How long a silent session stays open.")
    event_days = models.PositiveSmallIntegerField(default=30, help_text="How long a session's events are kept.")
    grace_days = models.PositiveSmallIntegerField(default=30, help_text="How long a removed member's memories last.")
    key_requests_per_minute = models.PositiveIntegerField(default=6_000)
    requests_per_minute = models.PositiveIntegerField(default=30_000, help_text="For all of its keys together.")
    key_writes_per_day = models.PositiveIntegerField(default=500_000, help_text="Memories, events and imported rows.")
    writes_per_day = models.PositiveIntegerField(default=2_000_000, help_text="For all of its keys together.")

    delete_at = models.DateTimeField(null=True, help_text="Set while it is closed and waiting to be deleted.")

    class Meta:
        verbose_name = _("workspace")
        constraints = [
            # The scheduler and sign-in list workspaces from outside. From inside one, the others do not exist.
            RowPolicy(name="governance_workspace_sealed", using=f"id = coalesce({WORKSPACE_SQL}, id)"),
        ]

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def is_being_deleted(self) -> bool:
        return self.delete_at is not None and self.delete_at <= timezone.now()


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(email=(username or "").strip().lower())


class User(AbstractBaseUser):
    """A person. All rights come from their memberships: there is no superuser."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    email = models.EmailField(_("email"), unique=True)
    is_proven = models.BooleanField(
        default=True, help_text="False for an account made from a link that was handed over, not sent to its address."
    )
    language = models.CharField(max_length=16, choices=Language, default="", help_text="Empty for each workspace's.")
    time_zone = models.CharField(max_length=64, default="", help_text="Empty for the browser's.")

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = "email"
    EMAIL_FIELD = "email"

    def has_perm(self, perm: str, obj: models.Model | None = None) -> bool:
        """As `PermissionsMixin` has it, which would also bring a superuser and groups that span workspaces."""
        try:
            return any(backend.has_perm(self, perm, obj) for backend in get_backends())
        except PermissionDenied:
            return False

    def has_perms(self, perm_list: Iterable[str], obj: models.Model | None = None) -> bool:
        return all(self.has_perm(perm, obj) for perm in perm_list)


class SignInLink(models.Model):
    """A one-time link. One with no user sets up the first admin."""

    digest = models.CharField(primary_key=True, max_length=64)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()


class DatabaseCopy(models.Model):
    """One row: where the database lay when it last read the ledgers. If it lies elsewhere now, it was restored."""

    id = models.PositiveSmallIntegerField(primary_key=True)
    identity = models.TextField()
    is_behind = models.BooleanField(default=False, help_text="Some ledger could not be read, and is still to be.")
