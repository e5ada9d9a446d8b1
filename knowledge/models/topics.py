from typing import ClassVar, Self
from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from governance.actors import Actor
from governance.inputs.text import printable
from governance.models import Record, TenantManager, TenantQuerySet
from knowledge.models.entries import Entry
from language.folding import caseless


def folded(name: str) -> str:
    """A name whatever its case, width and spacing. Postgres's own folding depends on the server's locale."""
    return caseless(printable(name))


class TopicQuerySet(TenantQuerySet["Topic"]):
    def visible_to(self, actor: Actor) -> Self:
        """Everyone reads every topic, but not every entry that one names: see `knowledge.topics.topic_details`."""
        return self.all()

    def shared_titles(self) -> dict[UUID, str]:
        return dict(self.values_list("pk", "name"))

    def called(self, name: str) -> Self:
        return self.filter(Q(slug=folded(name)) | Q(folded_name=folded(name)))


TopicManager = TenantManager.from_queryset(TopicQuerySet)


class Topic(Record):
    """A kind of problem, and the material that belongs to it."""

    slug = models.SlugField(db_index=False)
    name = models.CharField(max_length=100)
    folded_name = models.TextField()
    examples = ArrayField(models.TextField(), default=list)
    tags = ArrayField(models.TextField(), default=list)
    profile = models.ForeignKey(Entry, models.SET_NULL, null=True, related_name="+", db_index=False)
    procedure = models.ForeignKey(Entry, models.SET_NULL, null=True, related_name="+", db_index=False)
    documents = ArrayField(models.UUIDField(), default=list, help_text="Its name and examples, in the index.")

    objects: ClassVar = TopicManager()

    class Meta:
        verbose_name = _("topic")
        constraints = [
            models.UniqueConstraint(name="one_topic_per_slug", fields=["workspace", "slug"]),
            models.UniqueConstraint(name="one_topic_per_name", fields=["workspace", "folded_name"]),
        ]
