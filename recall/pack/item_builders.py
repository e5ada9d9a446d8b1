"""An entry, a memory or a help article as an item, judged against where the caller is."""

import re
from collections.abc import Iterable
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
from language.tokens import estimate_tokens
from memory.models import Kind as MemoryKind
from memory.models import Memory
from recall.pack.items import Extract, Item, ItemType, Role
from recall.pack.learned_where import LearnedWhere, words_to_print
from search.passages import PassageText, cut_into_passages
from search.ranking import Candidate, Match

# Below these sizes a text is served whole or not at all, since a cut could drop its qualifier.
UNCUT_TOKENS = {ItemType.KNOWLEDGE: 300, ItemType.MEMORY: 1000}

OPENING = 400
_SCOPE = re.compile(
    r"\b(scope|appl(y|ies|icab)|prerequisite|precondition|warning|caution|limitation|versions?$|privileges?$)"
    r"|适用|前提|警告|注意事项|限制|所需权限",
    re.IGNORECASE,
)
_LIMITS = re.compile(r"\b(only|never|do not|must not)\b|仅[在限适]|只[在能适]|不要|禁止|切勿", re.IGNORECASE)

ENTRY_ROLES = {
    EntryKind.STANDARD: Role.STANDARD,
    EntryKind.PROCEDURE: Role.PROCEDURE,
    EntryKind.PROFILE: Role.PROFILE,
    EntryKind.CASE: Role.LEAD,
}


def entry_item(actor: Actor, entry: Entry, match: Match, context: Context) -> Item:
    version = entry.current
    return Item(
        id=entry.pk,
        document=version.pk,
        type=ItemType.KNOWLEDGE,
        role=Role.LEAD if version.is_auto_published or version.trial else ENTRY_ROLES[EntryKind(version.kind)],
        title=version.title,
        score=match.score,
        judgement=conditions.judge(version.terms.applies_when, version.not_when, context, actor.workspace.aliases),
        extracts=_extracts(version.body, match, ItemType.KNOWLEDGE),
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
        extracts=_extracts(memory.text, match, ItemType.MEMORY),
        dated=memory.occurred_at.astimezone(actor.workspace.zone),
        expires_at=memory.expires_at,
        temporary=memory.temporary,
        quote=memory.quote,
        learned_in=there.learned_in,
        differs=there.differences,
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


def joined(passages: Iterable[Candidate | PassageText]) -> str:
    return "\n\n".join(f"## {each.heading}\n\n{each.text}" if each.heading else each.text for each in passages)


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


def _extracts(text: str, match: Match, item_type: ItemType) -> tuple[Extract, ...]:
    """The whole text, then its best three passages, then its best one."""
    whole = Extract(text)
    if match.passages[0].text == text or estimate_tokens(text[:20_000]) <= UNCUT_TOKENS[item_type]:
        return (whole,)
    extracts, scope = [whole], _scope_of(text)
    for count in (3, 1):
        chosen = dict(sorted((scope | {each.position: each for each in match.passages[:count]}).items()))
        extracts.append(Extract(joined(chosen.values()), tuple(chosen)))
    return tuple(dict.fromkeys(extracts))


def _scope_of(text: str) -> dict[int, Candidate | PassageText]:
    """The passages that say where a text holds. No excerpt goes without them."""
    opening_limits = _LIMITS.search(text[:OPENING]) is not None
    if not opening_limits and not any(_SCOPE.search(line) for line in text.splitlines() if line.startswith("#")):
        return {}
    return {
        position: each
        for position, each in enumerate(cut_into_passages(text))
        if _SCOPE.search(each.heading.rpartition(" > ")[2]) or (position == 0 and opening_limits)
    }
