"""Making, changing and deleting topics."""

from collections.abc import Sequence
from typing import TypedDict, Unpack
from uuid import UUID, uuid5

from django.utils.translation import gettext as _

from governance import audit
from governance.actions.workspaces import require_slug
from governance.actors import Actor, require_admin, team_action
from governance.errors import Conflict, Invalid, NotFound
from governance.inputs.text import clean_line, clean_lines, clean_tags
from governance.tenancy import current_workspace_id
from knowledge.models import Entry, Kind, Topic
from knowledge.models.topics import folded
from knowledge.verbs import Verb
from search import index

MAX_TOPICS = 200
MAX_EXAMPLE = 500


class Fields(TypedDict, total=False):
    name: str
    examples: Sequence[str]
    tags: Sequence[str]
    profile: UUID | None
    procedure: UUID | None


@team_action
def create_topic(*, actor: Actor, slug: str, **fields: Unpack[Fields]) -> Topic:
    require_admin(actor)
    topic = Topic(slug=require_slug(slug), name=slug)
    _require_unused(topic, slug, field="slug")
    if Topic.objects.count() >= MAX_TOPICS:
        raise Invalid(_("A workspace has at most %(limit)d topics.") % {"limit": MAX_TOPICS}, code="too_long")
    return _save(actor, topic, fields, Verb.TOPIC_CREATED)


@team_action
def change_topic(*, actor: Actor, topic: Topic, **fields: Unpack[Fields]) -> Topic:
    require_admin(actor)
    return _save(actor, Topic.objects.find(topic.pk), fields, Verb.TOPIC_CHANGED)


@team_action
def delete_topic(*, actor: Actor, topic: Topic) -> None:
    require_admin(actor)
    topic = Topic.objects.find(topic.pk)
    index.remove(topic.documents)
    audit.record(actor, Verb.TOPIC_DELETED, topic)
    topic.delete()


def _save(actor: Actor, topic: Topic, fields: Fields, verb: Verb) -> Topic:
    topic.name = clean_line(fields.get("name", topic.name), field="name", limit=100) or topic.slug
    topic.folded_name = folded(topic.name)
    _require_unused(topic, topic.name, field="name")
    topic.examples = clean_lines(fields.get("examples", topic.examples), field="examples", limit=MAX_EXAMPLE)
    topic.tags = clean_tags(fields.get("tags", topic.tags))
    if "profile" in fields:
        topic.profile = _entry(actor, fields["profile"], Kind.PROFILE, before=topic.profile_id)
    if "procedure" in fields:
        topic.procedure = _entry(actor, fields["procedure"], Kind.PROCEDURE, before=topic.procedure_id)
    _reindex(topic)
    topic.save()
    # No entry's id: another admin, who reads the log, may not be allowed to see it.
    audit.record(actor, verb, topic, examples=len(topic.examples), tags=len(topic.tags))
    return topic


def _require_unused(topic: Topic, name: str, *, field: str) -> None:
    """Recall is told a topic by its slug or its name, so neither may be another topic's slug or name."""
    if Topic.objects.called(name).exclude(pk=topic.pk).exists():
        raise Conflict(_("A topic called “%(name)s” exists.") % {"name": name}, field=field)


def _entry(actor: Actor, pk: UUID | None, kind: Kind, *, before: UUID | None) -> Entry | None:
    if pk is None:
        return None
    entry: Entry | None = Entry.objects.visible_to(actor).filter(pk=pk).first()
    if entry is None:
        raise NotFound(_("There is no such %(thing)s.") % {"thing": Entry._meta.verbose_name}, field=kind.value)
    if pk != before and not (entry.is_live and entry.current.kind == kind):
        message = _("Name an entry that is in service, and whose kind is “%(kind)s”.")
        raise Invalid(message % {"kind": kind.label}, field=kind.value)
    return entry


def _reindex(topic: Topic) -> None:
    """A document's id comes from its text, so an example that has not changed keeps its vector."""
    documents = {document.id: document for document in documents_of(topic)}
    if gone := [pk for pk in topic.documents if pk not in documents]:
        index.remove(gone)
    index.add([document for pk, document in documents.items() if pk not in topic.documents])
    topic.documents = list(documents)


def documents_of(topic: Topic) -> list[index.Document]:
    texts = dict.fromkeys([topic.name, *topic.examples])
    return [index.Document(uuid5(topic.pk, text), current_workspace_id(), text) for text in texts]
