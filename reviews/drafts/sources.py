"""The gather stage: copying from private memories exactly what their owner chose to show."""

from collections.abc import Iterable, Mapping, Sequence
from uuid import UUID

from django.utils.translation import gettext as _

from governance import conditions
from governance.actors import Actor
from governance.errors import Conflict, Invalid
from governance.inputs.text import clean_lines, clean_text
from language.sentences import split_sentences
from memory.lessons import MAX_TEXT
from memory.models import Memory
from memory.reads import read_memories
from memory.remarks import LONGEST_REMARK, Remark
from reviews.models import Promotion, Source

Said = Mapping[UUID, Sequence[str]]

MAX_SOURCES = 50
MAX_EXCERPTS = 50_000


def gather(
    actor: Actor, promotion: Promotion, memories: Sequence[Memory], excerpts: Mapping[UUID, str], said: Said
) -> list[Source]:
    """Unsaved sources. The actor's own view decides which memories exist."""
    if len(memories) > MAX_SOURCES:
        raise Invalid(_("A promotion has at most %(limit)d sources.") % {"limit": MAX_SOURCES}, field="memories")
    visible = Memory.objects.visible_to(actor)
    sources = [
        _source(actor, promotion, visible.find(pk), number)
        for number, pk in enumerate(dict.fromkeys(memory.pk for memory in memories), start=1)
    ]
    if len(read_memories(actor, [source.memory for source in sources])) < len(sources):
        raise Conflict(_("Only a person can promote a memory that is out of recall."), code="not_served")
    trim(actor, sources, excerpts, said)
    if sum(len(source.excerpt) for source in sources) > MAX_EXCERPTS:
        message = _("The sources have more than %(limit)d characters together. Give shorter excerpts.")
        raise Invalid(message % {"limit": MAX_EXCERPTS}, field="excerpts")
    return sources


def trim(actor: Actor, sources: Iterable[Source], excerpts: Mapping[UUID, str], said: Said) -> None:
    """Show only part of a memory, or of what was said. Its conditions and its one-off mark are never held back."""
    by_memory = {source.memory_id: source for source in sources}
    if said:
        actor.require_person()
    for memory_id in {**excerpts, **said}:
        if (source := by_memory.get(memory_id)) is None:
            field = "excerpts" if memory_id in excerpts else "said"
            raise Invalid(_("Memory %(id)s is not one of the sources.") % {"id": memory_id}, field=field)
        memory = source.memory
        if memory_id in excerpts:
            source.excerpt = _excerpt(memory, excerpts[memory_id])
        is_whole = source.excerpt == memory.text
        if memory_id in said:
            source.said = _remarks(memory, said[memory_id])
        elif not is_whole:
            source.said = []
        shown = "\n".join(source.words_said)
        held_back = [each for words in memory.words_said for each in split_sentences(words) if each not in shown]
        source.quote = memory.quote if is_whole and not any(each in memory.quote for each in held_back) else ""
        source.is_trimmed = bool(held_back) or not is_whole


def count_sightings(source: Source) -> None:
    sightings = list(source.memory.sightings.filter(is_superseded=False).only("is_echo", "place", "context"))
    independent = [each for each in sightings if not each.is_echo]
    source.sightings, source.independent = len(sightings), len(independent)
    source.places = sorted({each.place for each in independent if each.place})
    seen_in = dict.fromkeys(map(_env_and_project, [source.context, *(each.context for each in independent)]))
    source.also_learned_in = [dict(where) for where in list(seen_in)[1:] if where]


def _env_and_project(context: conditions.Context) -> tuple[tuple[str, str], ...]:
    return tuple((key, value) for key in ("env", "project") if (value := conditions.value_of(key, context, {})))


def _excerpt(memory: Memory, given: str) -> str:
    excerpt = clean_text(given, field="excerpts", limit=MAX_TEXT, required=True)
    if " ".join(excerpt.split()) not in " ".join(memory.text.split()):
        message = _("An excerpt must be a part of its memory's own words, and that of %(id)s is not.")
        raise Invalid(message % {"id": memory.pk}, field="excerpts")
    return excerpt


def _remarks(memory: Memory, given: Sequence[str]) -> list[Remark]:
    """Each line keeps the origin of the remark that it is cut from, so that an erasure still finds it."""
    kept = []
    for line in clean_lines(given, field="said", limit=LONGEST_REMARK):
        if (whole := next((each for each in memory.said if line in each["text"]), None)) is None:
            message = _("What was said can be cut, but not reworded, and the person did not say “%(words)s”.")
            raise Invalid(message % {"words": line[:100]}, field="said")
        kept.append(whole | {"text": line})
    return kept


def tags_only_from(promotion: Promotion, leaving: Sequence[Source]) -> set[str]:
    """The tags that the draft took from these sources and from no other."""
    staying = promotion.sources.filter(is_struck=False).exclude(pk__in=[source.pk for source in leaving])
    theirs = {tag for source in leaving for tag in source.memory.tags}
    return theirs.difference(*staying.values_list("memory__tags", flat=True))


def _source(actor: Actor, promotion: Promotion, memory: Memory, number: int) -> Source:
    applies_when = list(memory.applies_when)
    env = conditions.value_of("env", memory.context, actor.workspace.aliases)
    if memory.temporary and env:
        pin = str(conditions.Condition("env", "=", (env,)))
        applies_when += [] if pin in map(conditions.canonical, applies_when) else [pin]
    source = Source(
        promotion=promotion,
        memory=memory,
        number=number,
        kind=memory.kind,
        excerpt=memory.text,
        quote=memory.quote,
        said=memory.said,
        context=memory.context,
        applies_when=applies_when,
        not_when=memory.not_when,
        temporary=memory.temporary,
    )
    count_sightings(source)
    return source
