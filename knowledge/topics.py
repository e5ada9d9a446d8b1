"""Finding the topic that a question is about, and showing topics to a reader."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.utils.translation import gettext as _

from governance.actors import Actor
from governance.errors import NotFound
from governance.models import Scope
from knowledge.models import Entry, Topic
from search.ranking import Match

# A second topic that scores this share of the first makes the guess a toss-up.
CLOSE = 0.85


def topic_called(name: str) -> Topic | None:
    """By slug or by name, in any case."""
    topic: Topic | None = Topic.objects.called(name).first()
    return topic


def require_topic(name: str) -> Topic:
    topic = topic_called(name)
    if topic is None:
        raise NotFound(_("There is no topic called “%(name)s”.") % {"name": name[:100]})
    return topic


def guess_topic(matches: Sequence[Match]) -> tuple[Topic, float] | None:
    """The topic with the best match and its score, given a search of the corpus whose key is the workspace's id."""
    if not matches:
        return None
    scores = {match.document: match.score for match in matches}
    scored = [
        (topic, max(scores.get(document, 0.0) for document in topic.documents))
        for topic in Topic.objects.filter(documents__overlap=list(scores))
    ]
    if not scored:
        return None
    best, *rest = sorted(scored, key=lambda pair: -pair[1])
    return None if rest and rest[0][1] >= best[1] * CLOSE else best


@dataclass(frozen=True)
class TopicDetail:
    """An entry that the reader may not see is None, exactly as if the topic had none."""

    topic: Topic
    profile: Entry | None
    procedure: Entry | None


def topic_details(actor: Actor, topics: Sequence[Topic]) -> list[TopicDetail]:
    named = {pk for topic in topics for pk in (topic.profile_id, topic.procedure_id) if pk}
    entries: dict[UUID | None, Entry] = {}
    if actor.scopes & {Scope.RECALL, Scope.ADMIN}:
        entries = Entry.objects.visible_to(actor).select_related("current").in_bulk(named)
    return [TopicDetail(topic, entries.get(topic.profile_id), entries.get(topic.procedure_id)) for topic in topics]
