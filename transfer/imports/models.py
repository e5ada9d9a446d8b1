import re
from collections.abc import Mapping
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any, ClassVar, Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.dateparse import parse_datetime
from django.utils.translation import gettext_lazy as _

from governance.actors import Actor
from governance.models import Agent, Job, Member, Record, TenantManager, TenantModel, TenantQuerySet
from knowledge.models import Collection, Entry
from memory.erasure.redaction import Eraser
from memory.models import Memory
from memory.remarks import ERASED
from reviews.models import Promotion
from transfer.imports.formats.contents import Location
from transfer.imports.formats.dates import DateOrder

TO_MEMORY = "memory"


class Action(models.TextChoices):
    CREATE = "create", _("create")
    UPDATE = "update", _("update")
    SKIP = "skip", _("skip")
    ERROR = "error", _("error")


class ItemType(models.TextChoices):
    MEMORY = "memory", _("memory")
    KNOWLEDGE = "knowledge", _("entry")
    SESSION = "session", _("session")


class Status(models.TextChoices):
    READING = "reading", _("being read")
    FAILED = "failed", _("failed")
    PREVIEWED = "previewed", _("not confirmed")
    CONFIRMED = "confirmed", _("confirmed")


CHANGES = (Action.CREATE, Action.UPDATE)


class ImportQuerySet(TenantQuerySet["Import"]):
    def visible_to(self, actor: Actor) -> Self:
        current = self.filter(successor=None)
        return current.filter(agent=actor.agent) if actor.agent else current.filter(member=actor.member)

    def locked(self) -> Self:
        """The job that reads an import adds its items under this lock, and without its owner's."""
        return self.select_for_update(of=["self"])

    def delete(self) -> tuple[int, dict[str, int]]:
        list(self.locked().values_list("pk"))
        return super().delete()

    delete.queryset_only = True  # type: ignore[attr-defined]


ImportManager = TenantManager.from_queryset(ImportQuerySet)


class Import(Record):
    """A preview of what some files would become. The files themselves are kept only until they have been read."""

    member = models.ForeignKey(Member, models.PROTECT, related_name="+")
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+")
    collection = models.ForeignKey(
        Collection, models.PROTECT, null=True, related_name="+", help_text="Null for memory."
    )
    columns = models.JSONField(default=list, help_text="Each column's name, and the field that it is read as.")
    date_order = models.CharField(max_length=16, choices=DateOrder, default="")
    applies_when = ArrayField(models.TextField(), default=list, db_default=[], help_text="Added to every item's own.")
    projects = models.JSONField(
        default=dict, db_default={}, help_text="By path, for the files that hold agents' rules."
    )
    warnings = ArrayField(models.TextField(), default=list)
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+", help_text="Set once it is confirmed.")
    reader = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+", help_text="Makes a large preview.")
    is_read = models.BooleanField(default=False, db_default=True, help_text="Until then, its items are not all there.")
    refusal = models.JSONField(null=True, help_text="The `status` and `code` that go with its reader's error.")
    successor = models.ForeignKey(
        "self", models.CASCADE, null=True, related_name="+", help_text="Its correction, which a job is making from it."
    )

    objects: ClassVar = ImportManager()

    class Meta:
        verbose_name = _("import")

    @property
    def to(self) -> str:
        return self.collection.slug if self.collection else TO_MEMORY

    @property
    def status(self) -> Status:
        if self.is_read:
            return Status.CONFIRMED if self.job_id else Status.PREVIEWED
        return Status.FAILED if self.reader and self.reader.finished_at else Status.READING

    @property
    def shown_items(self) -> "models.QuerySet[Item]":
        return self.items.all() if self.is_read else self.items.none()

    @property
    def counts(self) -> dict[str, int]:
        counted = dict(self.shown_items.order_by().values_list("action").annotate(count=models.Count("pk")))
        return {action: counted.get(action, 0) for action in Action.values}


class UploadPart(TenantModel):
    """A piece of the files that a job is to read. See `uploads.py`."""

    parent = models.ForeignKey(Import, models.CASCADE, related_name="upload_parts", db_index=False)
    position = models.PositiveIntegerField()
    content = models.TextField(help_text="Encrypted.")

    class Meta:
        constraints = [models.UniqueConstraint(name="one_part_per_place", fields=["workspace", "parent", "position"])]


class Item(TenantModel):
    """What one row, note, document or session would become. All of its text has been cleaned and masked."""

    parent = models.ForeignKey(Import, models.CASCADE, related_name="items", db_index=False)
    position = models.PositiveIntegerField()
    file = models.TextField()
    line = models.PositiveIntegerField(null=True)
    type = models.CharField(max_length=16, choices=ItemType)
    action = models.CharField(max_length=16, choices=Action)
    reason = models.TextField(default="")
    is_applied = models.BooleanField(default=False)

    title = models.TextField(default="")
    text = models.TextField(default="")
    details = models.JSONField(default=dict, help_text="Its other fields.")
    cells = models.JSONField(null=True, help_text="A table's row, kept so that its columns can be corrected.")
    events = models.JSONField(null=True, help_text="A session's, until they are stored.")

    key = models.CharField(max_length=64, default="", help_text="Knows it again after it has changed.")
    digest = models.CharField(max_length=64, default="", help_text="Of all that a change could change.")
    sameness = models.CharField(max_length=64, default="", help_text="Equal for two that would be one.")

    # What an update changes, or what was made. A memory or a session may be erased meanwhile.
    memory_id = models.UUIDField(null=True)
    session_id = models.UUIDField(null=True)
    entry = models.ForeignKey(Entry, models.PROTECT, null=True, related_name="+", db_index=False)
    promotion = models.ForeignKey(Promotion, models.PROTECT, null=True, related_name="+", db_index=False)
    base = models.PositiveIntegerField(null=True, help_text="The promotion's revision, or else the entry's version.")

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(name="one_item_per_place", fields=["workspace", "parent", "position"])]
        indexes = [models.Index(name="items_by_memory", fields=["memory_id"], condition=~models.Q(memory_id=None))]

    @property
    def location(self) -> Location:
        return Location(self.file, self.line)

    @property
    def occurred_at(self) -> datetime | None:
        return parse_datetime(self.details.get("occurred_at") or "")

    @property
    def expires_at(self) -> datetime | None:
        return parse_datetime(self.details.get("expires_at") or "")

    def leave_out(self, reason: str, action: Action = Action.SKIP) -> None:
        self.action, self.reason = action, reason

    def forget(self, reason: str) -> None:
        if is_named_after(self.file, Eraser([self.text])):
            self.file = ERASED
        vars(self).update(WORDLESS)
        self.leave_out(reason)


WORDLESS: Mapping[str, Any] = {"title": ERASED, "text": "", "details": {}, "cells": None, "events": None}
# The fields that `Item.forget` changes.
FORGOTTEN = ["file", "action", "reason", *WORDLESS]


def is_named_after(file: str, erased: Eraser) -> bool:
    """A note is often named by its first words."""
    return erased.repeats(re.sub("[-_]", " ", PurePosixPath(file).stem))


class Trace(Record):
    """That an item was imported, and what it became. With it, importing again does not undo what people did since."""

    member = models.ForeignKey(Member, models.PROTECT, related_name="+", db_index=False)
    key = models.CharField(max_length=64)
    digest = models.CharField(max_length=64)
    memory = models.ForeignKey(Memory, models.CASCADE, null=True, related_name="+")
    promotion = models.ForeignKey(Promotion, models.CASCADE, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(name=f"traces_by_{name}", fields=["workspace", name]) for name in ("key", "digest")]
