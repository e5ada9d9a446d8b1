"""Which of a member's own memories are worth promoting, and why."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from governance.actors import Actor
from governance.models import Scope
from language.chatter import is_chatter
from memory.capture.turns import subject_terms
from memory.models import Kind, Memory
from reviews.checks.text.hazards import find_preference
from reviews.checks.text.substance import find_specific
from reviews.models import OPEN, Dismissal, Source, Status
from search.similarity.same_matter import group_alike
from seconded_client.speech import spoken

CONSIDERED = 500
SHOWN = 20
GROUP = 10
WORTH_TEACHING = (Kind.PROCEDURE, Kind.CASE, Kind.CORRECTION, Kind.PROFILE, Kind.FACT)

_POINTS_BACK = re.compile(
    r"(?i)(?:it|they|that|this|those|these|thats|its)(?:['’]s|['’]re| is| are| was| were| should| one)\b|thats\b|on “"
    r"|problem: .*\bthis (?:error|issue|problem)|它|那是|这是|那个|这个|关于“"
)


@dataclass(frozen=True)
class Suggestion:
    memories: list[Memory]
    reasons: list[str]

    @property
    def strength(self) -> tuple[int, int]:
        return len(self.reasons), sum(memory.independent_count for memory in self.memories)


def suggestions_for(actor: Actor, considered: int = CONSIDERED) -> list[Suggestion]:
    actor.require(Scope.RECALL)
    worthy = {
        memory.pk: memory
        for memory in _candidates(actor, considered)
        if _stands_by_itself(memory) and not find_preference(memory.text[:2000])
    }
    groups = [[worthy[pk] for pk in group] for group in group_alike(list(worthy), largest=GROUP)]
    found = [Suggestion(group, reasons) for group in groups if (reasons := _reasons(group))]
    return sorted(found, key=lambda suggestion: suggestion.strength, reverse=True)[:SHOWN]


def _stands_by_itself(memory: Memory) -> bool:
    """Its first sentence is its title, so that must say what it is about, without what came before it."""
    is_telling = len(subject_terms(memory.title)) > 1 and not _POINTS_BACK.match(memory.title)
    return is_telling and bool(spoken(memory.text)) and not is_chatter(memory.text)


def _candidates(actor: Actor, considered: int) -> list[Memory]:
    no_new_evidence = {"memory": OuterRef("pk"), "independent__gte": OuterRef("independent_count")}
    taken = Source.objects.filter(
        Q(promotion__status__in=[*OPEN, Status.PUBLISHED]), memory=OuterRef("pk"), is_struck=False
    )
    memories = Memory.objects.visible_to(actor).live().filter(temporary=False).exclude(kind=Kind.PREFERENCE)
    return list(
        memories.with_sightings()
        .filter(Q(independent_count__gt=0))
        .exclude(Exists(taken))
        .exclude(Exists(Source.objects.turned_down().filter(**no_new_evidence)))
        .exclude(Exists(Dismissal.objects.filter(**no_new_evidence)))
        .order_by("-updated_at")[:considered]
    )


def _reasons(group: Sequence[Memory]) -> list[str]:
    reasons = []
    if len(group) > 1:
        reasons.append(_("%(count)d of your memories are on this matter.") % {"count": len(group)})
    if (count := max(memory.independent_count for memory in group)) > 1:
        reasons.append(_("It was learned %(count)d times, independently.") % {"count": count})
    if (count := max(memory.place_count for memory in group)) > 1:
        reasons.append(_("It held in %(count)d places.") % {"count": count})
    if count := sum(len(memory.evidence) for memory in group):
        reasons.append(
            ngettext("It has %(count)d piece of evidence.", "It has %(count)d pieces of evidence.", count)
            % {"count": count}
        )
    if words := next(filter(None, (find_specific(memory.text[:2000]) for memory in group)), ""):
        reasons.append(_("It names something that a colleague could use: “%(words)s”.") % {"words": words})
    if lesson := next((memory for memory in group if memory.kind in WORTH_TEACHING), None):
        reasons.append(_("It was kept as: %(kind)s.") % {"kind": lesson.get_kind_display()})
    return reasons
