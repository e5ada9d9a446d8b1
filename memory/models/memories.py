"""Memories, their history and sightings, and what tells an echo or an erased text again."""

from typing import Any, ClassVar, Self
from uuid import UUID

import pgtrigger
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Coalesce, Left
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from governance import conditions
from governance.actors import Actor
from governance.inputs.text import headline
from governance.models import Agent, Member, Record, TenantManager, TenantModel, TenantQuerySet


class Layer(models.TextChoices):
    EPISODIC = "episodic", _("episodic")
    SEMANTIC = "semantic", _("semantic")
    SKILL = "skill", _("skill")


class Kind(models.TextChoices):
    NOTE = "note", _("note")
    FACT = "fact", _("fact")
    CASE = "case", _("case")
    PROCEDURE = "procedure", _("procedure")
    PROFILE = "profile", _("profile")
    PREFERENCE = "preference", _("preference")
    CORRECTION = "correction", _("correction")
    SUMMARY = "summary", _("summary")


class Status(models.TextChoices):
    ACTIVE = "active", _("active")
    EXPIRED = "expired", _("expired")
    FLAGGED = "flagged", _("flagged")
    ARCHIVED = "archived", _("archived")
    MERGED = "merged", _("merged")


class Provenance(models.TextChoices):
    """The way by which a memory first came."""

    CONSOLE = "console", _("browser")
    API = "api", _("API key")
    MCP = "mcp", "MCP"
    MEM0 = "mem0", "mem0"
    CAPTURE = "capture", _("capture")
    IMPORT = "import", _("import")
    NOTES = "notes", _("the agent's notes")


# Keeps `RemarkLink` in step, however a memory is written.
_WHENCES = """array(
    select distinct md5(part.key || ':' || part.value)::uuid
    from jsonb_array_elements({}.said) remark, jsonb_each_text(remark) part
    where part.key <> 'text' and part.value <> ''
)"""
_LINK_REMARKS = f"""
    if old.said <> '[]' and old.said is distinct from new.said then
        delete from memory_remarklink
        where workspace_id = old.workspace_id and whence = any({_WHENCES.format("old")}) and memory_id = old.id;
    end if;
    if new.said <> '[]' and old.said is distinct from new.said then
        insert into memory_remarklink (workspace_id, whence, memory_id)
        select new.workspace_id, unnest({_WHENCES.format("new")}), new.id;
    end if;
    return null;
"""

_LOOKUPS = {
    "ids": "pk__in",
    "agent": "agent__name",
    "occurred_after": "occurred_at__gte",
    "occurred_before": "occurred_at__lte",
    "expires_after": "expires_at__gte",
    "expires_before": "expires_at__lte",
}


def audiences_of(actor: Actor) -> list[UUID]:
    """An audience is an agent's id (it and its owner) or a member's id (the owner and all their agents)."""
    agents = [actor.agent.pk] if actor.agent else Agent.objects.filter(owner=actor.member).values_list("pk", flat=True)
    return [actor.member.pk, *agents]


class MemoryQuerySet(TenantQuerySet["Memory"]):
    def visible_to(self, actor: Actor) -> Self:
        own = self.filter(owner=actor.member)
        return own.filter(audience__in=audiences_of(actor)) if actor.agent else own

    def live(self) -> Self:
        return self.at_hand().filter(flagged_for=None).exclude(expires_at__lte=timezone.now())

    def at_hand(self) -> Self:
        """Neither archived nor merged."""
        return self.filter(archived_at=None)

    def flagged(self) -> Self:
        return self.at_hand().filter(flagged_for__isnull=False)

    def expired(self) -> Self:
        return self.at_hand().filter(expires_at__lte=timezone.now())

    def archived(self) -> Self:
        return self.filter(archived_at__isnull=False, merged_into=None)

    def merged(self) -> Self:
        return self.filter(merged_into__isnull=False)

    def with_status(self, status: str) -> Self:
        by_status = {
            Status.ACTIVE: self.live,
            Status.EXPIRED: self.expired,
            Status.FLAGGED: self.flagged,
            Status.ARCHIVED: self.archived,
            Status.MERGED: self.merged,
        }
        return by_status[Status(status)]()

    def titles(self) -> dict[UUID, str]:
        return {pk: headline(text) for pk, text in self.values_list("pk", Left("text", 200))}

    def learned_in(self, where: conditions.Context, aliases: conditions.Aliases) -> Self:
        """Those that were written, at least once, in a context with each of these values."""
        memories = self.all()
        for spellings in conditions.equivalent_facets(where, aliases):
            memories = memories.filter(facets__overlap=spellings)
        return memories

    def matching(
        self,
        actor: Actor,
        *,
        status: str = "",
        tag: str = "",
        words: str = "",
        where: conditions.Context | None = None,
        **wanted: Any,
    ) -> Self:
        """Those that the actor can see and a filter lets through."""
        lookups = {_LOOKUPS.get(name, name): value for name, value in wanted.items() if value not in ("", None)}
        memories = self.visible_to(actor).filter(**lookups).learned_in(where or {}, actor.workspace.aliases)
        for word in words.split()[:10]:
            memories = memories.filter(text__icontains=word)
        if tag:
            memories = memories.filter(tags__contains=[tag])
        return memories.with_status(status) if status else memories

    def listed(self, actor: Actor, **wanted: Any) -> Self:
        """Like `matching`, but the archive is left out unless it is asked for."""
        return (self if wanted.get("status") else self.at_hand()).matching(actor, **wanted)

    def with_sightings(self) -> Self:
        """Adds `sighting_count`, `independent_count`, and `place_count`: the places of the independent ones."""
        every = Sighting.objects.filter(memory=models.OuterRef("pk"), is_superseded=False).values("memory")
        independent = every.filter(is_echo=False)

        def count(sightings: models.QuerySet["Sighting", Any], of: str) -> Coalesce:
            return Coalesce(models.Subquery(sightings.annotate(n=models.Count(of, distinct=True)).values("n")), 0)

        return self.annotate(
            sighting_count=count(every, "pk"),
            independent_count=count(independent, "pk"),
            place_count=count(independent.exclude(place=""), "place"),
        )


MemoryManager = TenantManager.from_queryset(MemoryQuerySet)


class Wording(Record):
    """What a memory says, now or in its history."""

    WORDING = ("text", "quote", "applies_when", "not_when")

    text = models.TextField()
    quote = models.TextField(help_text="The words that were really spoken.")
    applies_when = ArrayField(models.TextField())
    not_when = ArrayField(models.TextField())

    class Meta:
        abstract = True

    @property
    def wording(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.WORDING}


class Memory(Wording):
    owner = models.ForeignKey(Member, models.PROTECT, related_name="+", db_index=False)
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+", help_text="Who wrote it.")
    audience = models.UUIDField()
    layer = models.CharField(max_length=16, choices=Layer)
    layer_is_chosen = models.BooleanField(default=False, help_text="By an edit or an undo, so no sweep moves it.")
    kind = models.CharField(max_length=16, choices=Kind)
    source = models.CharField(max_length=16, choices=Provenance, default=Provenance.API)
    tags = ArrayField(models.TextField())
    context = models.JSONField(help_text="Where it was learned.")
    facets = ArrayField(models.TextField(), default=list, help_text="Each key=value that it has been learned under.")
    evidence = ArrayField(models.TextField())
    said = models.JSONField(default=list, help_text="What the person said around it, as `Remark`s.")
    pinned = models.BooleanField(default=False, help_text="Served at the start of each session, and never archived.")
    partition = models.TextField(default="", help_text="A gateway's label. The same text in two is two memories.")
    confidence = models.FloatField()
    temporary = models.BooleanField(help_text="A one-off: served only in the env where it was learned.")
    session = models.TextField()
    speaker = models.TextField()
    occurred_at = models.DateTimeField()
    expires_at = models.DateTimeField(null=True)
    flagged_for = models.UUIDField(null=True, help_text="The retracted entry that it was written from.")
    archived_at = models.DateTimeField(null=True, help_text="Set for a merged one too.")
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="twins", db_index=False)
    lent_tags = ArrayField(models.TextField(), default=list, help_text="What merging it added to the other's tags.")
    is_compared = models.BooleanField(default=False, help_text="Dedup has looked at this wording.")
    updated_at = models.DateTimeField(auto_now=True)
    text_digest = models.CharField(max_length=64)
    terms_digest = models.CharField(max_length=64, help_text="Of its conditions, and for a one-off, its env.")

    objects: ClassVar = MemoryManager()

    sighting_count: int
    independent_count: int
    place_count: int

    class Meta:
        verbose_name = _("memory")
        constraints = [
            models.UniqueConstraint(
                name="one_memory_per_lesson",
                fields=["workspace", "audience", "text_digest", "terms_digest"],
                condition=models.Q(merged_into=None),
            ),
        ]
        indexes = [
            models.Index(name="memories_by_text", fields=["workspace", "text_digest"]),
            models.Index(
                name="merged_memories",
                fields=["workspace", "merged_into"],
                condition=models.Q(merged_into__isnull=False),
            ),
            models.Index(name="memories_to_compare", fields=["workspace", "id"], condition=models.Q(is_compared=False)),
            models.Index(name="memories_by_owner", fields=["workspace", "owner", "-created_at"]),
            models.Index(name="memories_by_expiry", fields=["workspace", "owner", "expires_at"]),
            models.Index(
                name="flagged_memories", fields=["workspace", "owner"], condition=models.Q(flagged_for__isnull=False)
            ),
        ]
        triggers = [
            pgtrigger.Trigger(
                name="link_remarks",
                when=pgtrigger.After,
                operation=pgtrigger.Insert | pgtrigger.UpdateOf("said") | pgtrigger.Delete,  # type: ignore[no-untyped-call]
                func=_LINK_REMARKS,
            ),
        ]

    def save(self, **options: Any) -> None:
        """A retraction flags memories without waiting for their owners, so no save writes the flag unless asked to."""
        if not self._state.adding:
            names = {field.attname for field in self._meta.concrete_fields} - self.get_deferred_fields()
            options.setdefault("update_fields", names - {"id", "flagged_for"})
        super().save(**options)

    @property
    def title(self) -> str:
        return headline(self.text)

    @property
    def words_said(self) -> list[str]:
        return [remark["text"] for remark in self.said]

    @property
    def event_ids(self) -> list[UUID]:
        return [each.event_id for each in self.derivations.all()]

    @property
    def is_open(self) -> bool:
        """Whether all of its owner's agents can read it."""
        return self.audience == self.owner_id

    @property
    def is_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()

    def duplicate(self) -> "Memory | None":
        """The other memory that this one could not exist beside."""
        same = {"audience": self.audience, "text_digest": self.text_digest, "terms_digest": self.terms_digest}
        return Memory.objects.filter(**same, merged_into=None).exclude(pk=self.pk).first()

    @property
    def survivor(self) -> "Memory":
        """Itself, unless it was merged."""
        return self.merged_into.survivor if self.merged_into else self

    @property
    def status(self) -> Status:
        if self.archived_at:
            return Status.MERGED if self.merged_into_id else Status.ARCHIVED
        return Status.FLAGGED if self.flagged_for else Status.EXPIRED if self.is_expired else Status.ACTIVE


class EarlierWording(Wording):
    """What a memory said until `created_at`."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="history")

    class Meta:
        ordering = ["-created_at"]


class Sighting(Record):
    """One occasion on which a memory was written."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="sightings")
    is_echo = models.BooleanField(help_text="The lesson had been served to the owner before, so this proves nothing.")
    is_superseded = models.BooleanField(default=False, help_text="The memory has been rewritten to say something else.")
    occurred_at = models.DateTimeField()
    session = models.TextField()
    context = models.JSONField()
    place = models.TextField()
    quote = models.TextField()
    evidence = ArrayField(models.TextField())
    merged_from = models.UUIDField(null=True, help_text="The memory that it belonged to, before a merge.")
    resembles = ArrayField(
        models.UUIDField(),
        default=list,
        help_text="It is an echo only for being near these, until the model has looked.",
    )

    class Meta:
        ordering = ["-created_at"]
        constraints = [
            models.UniqueConstraint(
                name="one_sighting_per_occasion", fields=["workspace", "memory", "session", "place", "occurred_at"]
            ),
        ]
        indexes = [models.Index(name="unsure_echoes", fields=["workspace"], condition=~models.Q(resembles=[]))]


class Served(TenantModel):
    """A memory or a version that has been served to a member or to any of their agents."""

    pk = models.CompositePrimaryKey("workspace", "owner", "document")
    owner = models.ForeignKey(Member, models.CASCADE, related_name="+", db_index=False)
    document = models.UUIDField()
    last_at = models.DateTimeField(default=timezone.now, help_text="To within a day.")


class Origin(TenantModel):
    """A memory was written as an echo of this served memory or version. A retraction follows these."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="origins")
    document = models.UUIDField()
    is_cleared = models.BooleanField(default=False, help_text="Its owner has said that it stands by itself.")

    class Meta:
        constraints = [models.UniqueConstraint(name="one_origin_each", fields=["workspace", "document", "memory"])]


class Tombstone(Record):
    """All that remains of an erased wording: enough to know it again, and not enough to read it."""

    memory_id = models.UUIDField()
    audience = models.UUIDField()
    text_digest = models.CharField(max_length=64)
    is_spoken = models.BooleanField(default=False, help_text="Of its quote. It stops capture, and nothing else.")

    class Meta:
        indexes = [models.Index(name="tombstones_by_text", fields=["workspace", "text_digest"])]
