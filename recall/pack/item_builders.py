"""An entry, a memory or a help article as an item, judged against where the caller is."""

from dataclasses import replace
from datetime import timedelta

from django.utils import timezone

from governance import conditions
from governance.actors import Actor
from governance.conditions import Checked, Context, Judgement, Verdict
from governance.console.links import page_url
from knowledge.help import Article
from knowledge.models import Entry
from knowledge.models import Kind as EntryKind
from memory.models import Kind as MemoryKind
from memory.models import Memory
from recall.pack.extracts import extracts_of
from recall.pack.homes import home_by_conditions, home_of
from recall.pack.items import Extract, Item, ItemType, Role
from recall.pack.learned_where import LearnedWhere, words_to_print
from search.ranking import Match

ENTRY_ROLES = {
    EntryKind.STANDARD: Role.STANDARD,
    EntryKind.PROCEDURE: Role.PROCEDURE,
    EntryKind.PROFILE: Role.PROFILE,
    EntryKind.CASE: Role.LEAD,
}


def entry_item(actor: Actor, entry: Entry, match: Match, context: Context) -> Item:
    version = entry.current
    judgement = conditions.judge(version.terms.applies_when, version.not_when, context, actor.workspace.aliases)
    return Item(
        id=entry.pk,
        document=version.pk,
        type=ItemType.KNOWLEDGE,
        role=Role.LEAD if version.is_auto_published or version.trial else ENTRY_ROLES[EntryKind(version.kind)],
        title=version.title,
        score=match.score,
        judgement=judgement,
        home=home_by_conditions(judgement),
        extracts=extracts_of(version.body, match, ItemType.KNOWLEDGE),
        dated=version.created_at,
        expires_at=(version.expires_at - timedelta(microseconds=1)).astimezone(actor.workspace.zone),
        on_trial=version.trial is not None,
        source={
            "version": version.number,
            "collection": entry.collection.slug,
            "signers": version.signers,
            "auto_published": version.is_auto_published,
            "published_at": version.created_at,
            "expires_at": version.expires_at,
            "link": page_url(actor, "entry", entry.pk),
            "signals": match.signals,
        },
    )


def memory_item(actor: Actor, memory: Memory, match: Match, context: Context) -> Item:
    aliases = actor.workspace.aliases
    judgement = conditions.judge(memory.applies_when, memory.not_when, context, aliases)
    there = LearnedWhere(memory.context, context, aliases)
    return Item(
        id=memory.pk,
        document=memory.pk,
        type=ItemType.MEMORY,
        role=Role.PREFERENCE if memory.kind == MemoryKind.PREFERENCE else Role.LEAD,
        title=memory.title,
        score=match.score,
        judgement=_held_to_its_env(judgement, memory.context, context, aliases) if memory.temporary else judgement,
        extracts=extracts_of(memory.text, match, ItemType.MEMORY),
        dated=memory.occurred_at.astimezone(actor.workspace.zone),
        expires_at=memory.expires_at,
        temporary=memory.temporary,
        quote=memory.quote,
        learned_in=there.learned_in,
        differs=there.differences,
        home=home_of(memory, judgement, context, aliases),
        said=() if there.is_plainly_here else words_to_print(memory),
        source={
            "kind": memory.kind,
            "context": memory.context,
            "speaker": memory.speaker,
            "occurred_at": memory.occurred_at,
            "expires_at": memory.expires_at,
            "link": page_url(actor, "memory", memory.pk),
            "signals": match.signals,
        },
    )


def article_item(actor: Actor, article: Article, score: float) -> Item:
    return Item(
        id=article.id,
        document=article.id,
        type=ItemType.KNOWLEDGE,
        role=Role.PROCEDURE,
        title=article.title,
        score=score,
        judgement=Judgement((), (), ""),
        extracts=(Extract(article.body),),
        dated=timezone.now(),
        expires_at=None,
        builtin=True,
        source={"builtin": True, "version": 1, "signers": [], "link": page_url(actor, "help"), "signals": {}},
    )


def _held_to_its_env(
    judgement: Judgement, learned: Context, context: Context, aliases: conditions.Aliases
) -> Judgement:
    """A one-off holds only in the env where it was learned. Unlike a condition, an unknown env does not pass."""
    there, here = (conditions.value_of("env", where, aliases) for where in (learned, context))
    if there != here:
        there, here = (f"env={env}" if env else "env is not set" for env in (there, here))
        return replace(judgement, withheld=f"a one-off, learned where {there}; here {here}")
    pin = Checked(f"env={there}", Verdict.HOLDS)
    if there is None or pin in judgement.applies_when:
        return judgement
    return replace(judgement, applies_when=(pin, *judgement.applies_when))
