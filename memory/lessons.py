"""A lesson as a caller gives it, and how it becomes a memory's fields. Nothing here touches the database."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from django.utils import timezone

from governance import conditions
from governance.inputs.dates import as_moment, as_start
from governance.inputs.text import (
    clean_conditions,
    clean_line,
    clean_lines,
    clean_session,
    clean_tags,
    clean_text,
)
from governance.models import Workspace
from governance.whereabouts import locate
from language.one_offs import is_one_off
from memory.models import Kind, Layer, Memory, Provenance
from search.index import Document
from seconded_client.speech import spoken

MAX_TEXT = 100_000
MAX_QUOTE = 10_000
MAX_EVIDENCE = 2_000

USUAL_LAYERS = {
    Kind.FACT: Layer.SEMANTIC,
    Kind.PROFILE: Layer.SEMANTIC,
    Kind.PREFERENCE: Layer.SEMANTIC,
    Kind.PROCEDURE: Layer.SKILL,
}

# A space beside a Chinese character means nothing. Between two other characters it can: `rm -rf / tmp`.
_SPACE_BESIDE_CHINESE = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uff65]) | (?=[\u3000-\u9fff\uff00-\uff65])")


@dataclass(frozen=True, kw_only=True)
class Lesson:
    text: str
    kind: Kind = Kind.NOTE
    layer: Layer | None = None
    tags: Sequence[str] = ()
    context: Mapping[str, str] = field(default_factory=dict)
    applies_when: Sequence[str] = ()
    not_when: Sequence[str] = ()
    quote: str = ""
    evidence: Sequence[str] = ()
    confidence: float = 0.5
    temporary: bool = False
    session: str = ""
    speaker: str = ""
    occurred_at: datetime | date | None = None
    expires_at: datetime | date | None = None
    partition: str = ""
    source: Provenance | None = None  # By default, the way by which its writer came.


def fill_memory(memory: Memory, lesson: Lesson, workspace: Workspace) -> Memory:
    """Fill a memory with a lesson, cleaned and masked."""
    memory.text = clean_text(lesson.text, field="text", limit=MAX_TEXT, required=True)
    memory.quote = spoken(clean_text(lesson.quote, field="quote", limit=MAX_QUOTE))
    memory.kind = lesson.kind
    memory.layer = lesson.layer or USUAL_LAYERS.get(lesson.kind, Layer.EPISODIC)
    memory.tags = clean_tags(lesson.tags)
    set_context(memory, locate(lesson.context, workspace).context)
    memory.applies_when = clean_conditions(lesson.applies_when, field="applies_when")
    memory.not_when = clean_conditions(lesson.not_when, field="not_when")
    memory.evidence = clean_lines(lesson.evidence, field="evidence", limit=MAX_EVIDENCE)
    memory.confidence = lesson.confidence
    memory.temporary = lesson.temporary
    memory.partition = lesson.partition
    memory.source = lesson.source or memory.source
    memory.session = clean_session(lesson.session)
    memory.speaker = clean_line(lesson.speaker, field="speaker", limit=100)
    memory.occurred_at = as_start(lesson.occurred_at or timezone.now(), workspace.zone, field="occurred_at")
    memory.expires_at = lesson.expires_at and as_moment(lesson.expires_at, workspace.zone, field="expires_at")
    return memory


def set_context(memory: Memory, context: dict[str, str]) -> None:
    elsewhere = set(memory.facets) - set(conditions.facets(memory.context or {}))
    memory.context, memory.facets = context, sorted(elsewhere.union(conditions.facets(context)))


def sounds_temporary(memory: Memory) -> bool:
    return is_one_off(memory.text) or is_one_off(memory.quote)


def one_off_expiry(workspace: Workspace) -> datetime:
    return timezone.now() + timedelta(days=workspace.one_off_days)


def fingerprint(memory: Memory, workspace: Workspace) -> None:
    """Two memories are one only if their text is the same but for white space, and they hold in the same places."""
    env = conditions.value_of("env", memory.context, workspace.aliases)
    memory.text_digest = text_digest(memory.text, workspace, memory.partition)
    memory.terms_digest = digest(
        workspace,
        sorted(map(conditions.canonical, memory.applies_when)),
        sorted(map(conditions.canonical, memory.not_when)),
        [env] if memory.temporary else [],
    )


def text_digest(text: str, workspace: Workspace, partition: str = "") -> str:
    return digest(workspace, without_spacing(text), *filter(None, [partition]))


def without_spacing(text: str) -> str:
    """Without the white space that carries no meaning."""
    return _SPACE_BESIDE_CHINESE.sub("", " ".join(text.split()))


def place_of(context: conditions.Context, workspace: Workspace) -> str:
    """With aliases resolved, so that `prod` and `生产` do not count as two places."""
    return conditions.value_of("place", {"place": conditions.place(context)}, workspace.aliases) or ""


def as_document(memory: Memory, workspace: Workspace) -> Document:
    return Document(
        memory.pk,
        memory.audience,
        memory.text,
        keywords=memory.tags,
        kind=Kind.PREFERENCE if memory.kind == Kind.PREFERENCE else "",
        speaker=memory.speaker,
        dated=memory.occurred_at.astimezone(workspace.zone).date(),
        thread=memory.session and f"{memory.partition}/{memory.session}",
    )


def digest(workspace: Workspace, *parts: object) -> str:
    # Stored digests and tombstones depend on this exact form.
    return hashlib.sha256(json.dumps([str(workspace.pk), *parts]).encode()).hexdigest()
