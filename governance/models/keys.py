"""Agents, and the keys that they and their owners hold."""

from typing import TYPE_CHECKING, ClassVar, Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from governance.models.base import Record, TenantManager, TenantQuerySet
from governance.models.members import Member

if TYPE_CHECKING:
    from governance.actors import Actor


class Scope(models.TextChoices):
    RECALL = "recall", pgettext_lazy("scope", "Recall")
    REMEMBER = "remember", pgettext_lazy("scope", "Remember")
    PROPOSE = "propose", pgettext_lazy("scope", "Propose")
    REVIEW = "review", pgettext_lazy("scope", "Review")
    ADMIN = "admin", pgettext_lazy("scope", "Admin")


class AgentQuerySet(TenantQuerySet["Agent"]):
    def visible_to(self, actor: "Actor") -> Self:
        return self.filter(pk=actor.agent.pk) if actor.agent else self.filter(owner=actor.member)


AgentManager = TenantManager.from_queryset(AgentQuerySet)


class Agent(Record):
    owner = models.ForeignKey(Member, models.PROTECT, related_name="agents")
    name = models.CharField(max_length=100)

    objects: ClassVar = AgentManager()

    class Meta:
        verbose_name = _("agent")
        constraints = [models.UniqueConstraint(name="one_agent_per_name", fields=["workspace", "owner", "name"])]


class KeyQuerySet(TenantQuerySet["Key"]):
    def in_force(self) -> Self:
        return self.filter(revoked_at=None).exclude(expires_at__lte=timezone.now())

    def visible_to(self, actor: "Actor") -> Self:
        keys = self.select_related("member", "agent")
        if actor.agent:
            return keys.filter(agent=actor.agent)
        return keys if actor.is_admin else keys.filter(member=actor.member)


KeyManager = TenantManager.from_queryset(KeyQuerySet)


class Key(Record):
    member = models.ForeignKey(Member, models.PROTECT, related_name="+")
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+")
    digest = models.CharField(max_length=64)
    hint = models.CharField(max_length=4, help_text="The key's last characters, to tell keys apart.")
    scopes = ArrayField(models.CharField(max_length=16, choices=Scope))
    expires_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True, help_text="To within a few minutes.")

    objects: ClassVar = KeyManager()

    class Meta:
        verbose_name = _("key")
        constraints = [models.UniqueConstraint(name="one_key_per_digest", fields=["workspace", "digest"])]

    @property
    def scope_labels(self) -> list[str]:
        return [str(Scope(scope).label) for scope in self.scopes]

    @property
    def is_in_force(self) -> bool:
        return self.revoked_at is None and (self.expires_at is None or self.expires_at > timezone.now())
