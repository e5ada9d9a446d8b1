from typing import ClassVar, Self
from uuid import UUID

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from governance.actors import Actor
from governance.models import Member, MemberGrant, Record, Right, TeamGrant, TenantManager, TenantQuerySet
from knowledge.models import rights
from knowledge.rules import Rule
from knowledge.sections import Section


class CollectionQuerySet(TenantQuerySet["Collection"]):
    def where(self, member: Member, may: Right, *, even_if_suspended: bool = False) -> Self:
        return rights.filter_collections(self, member, may, even_if_suspended=even_if_suspended)

    def visible_to(self, actor: Actor) -> Self:
        """An admin sees that a restricted collection is there, so as to grant it, but not what is in it."""
        return self.all() if actor.is_admin else self.where(actor.member, may=Right.VIEW)

    def titles(self) -> dict[UUID, str]:
        return dict(self.values_list("pk", "name"))

    shared_titles = titles


CollectionManager = TenantManager.from_queryset(CollectionQuerySet)


class Collection(Record):
    slug = models.SlugField(db_index=False)
    name = models.CharField(max_length=100)
    description = models.TextField(default="")
    is_restricted = models.BooleanField(default=False, help_text="Roles give no rights here; only grants do.")
    term_days = models.PositiveSmallIntegerField(default=180, help_text="How long a version holds, by default.")
    rule_data = models.JSONField()
    template_data = models.JSONField(default=list)

    objects: ClassVar = CollectionManager()

    class Meta:
        verbose_name = _("collection")
        default_permissions = Right.values
        constraints = [models.UniqueConstraint(name="one_collection_per_slug", fields=["workspace", "slug"])]

    @property
    def rule(self) -> Rule:
        return Rule.from_data(self.rule_data)

    @property
    def template(self) -> list[Section]:
        return [Section(**section) for section in self.template_data]

    def holders_of(self, right: Right, *, even_if_suspended: bool = False) -> Q:
        return rights.holders_of(right, self, even_if_suspended=even_if_suspended)

    def allows(self, member: Member, right: Right) -> bool:
        return rights.allows(member, right, self)


class CollectionMemberGrant(MemberGrant):
    content_object = models.ForeignKey(Collection, models.CASCADE)


class CollectionTeamGrant(TeamGrant):
    content_object = models.ForeignKey(Collection, models.CASCADE)
