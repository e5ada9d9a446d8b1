"""What an owner decides about two memories that dedup has set side by side."""

from django.utils.translation import gettext as _

from governance import audit
from governance.actors import Actor, private_action
from governance.errors import Conflict, Invalid
from governance.models import Scope
from memory.actions.archive import archive_memory
from memory.actions.keep import keep
from memory.actions.merge import merge
from memory.dedup import have_same_terms
from memory.models import Memory, Pair, PairStatus
from memory.verbs import Verb
from search.similarity.same_or_opposite import Likeness


@private_action
def keep_one(*, actor: Actor, pair: Pair, memory: Memory) -> Pair:
    """The other is merged into it if they say the same. If they disagree, the other is archived with its sightings."""
    pair = _undecided(actor, pair)
    if memory not in pair.sides:
        raise Invalid(_("Say which of the two to keep."), field="memory")
    kept, other = sorted(pair.sides, key=lambda side: side != memory)
    if pair.kind == Likeness.CONFLICT:
        archive_memory(actor=actor, memory=other)
    elif have_same_terms(kept, other, actor.workspace.aliases):
        merge(actor, other, into=kept)
    else:
        raise Conflict(_("They no longer hold in the same places, so they cannot be one."), code="different_conditions")
    keep(actor, [kept])
    return _close(actor, pair, PairStatus.SETTLED, Verb.PAIR_SETTLED)


@private_action
def dismiss_pair(*, actor: Actor, pair: Pair) -> Pair:
    """Keep both. The pair does not come back."""
    pair = _undecided(actor, pair)
    keep(actor, pair.sides)
    return _close(actor, pair, PairStatus.DISMISSED, Verb.PAIR_DISMISSED)


def _undecided(actor: Actor, pair: Pair) -> Pair:
    pair = Pair.objects.visible_to(actor).find(pair.pk)
    actor.require(Scope.REMEMBER)
    if not Pair.objects.waiting().filter(pk=pair.pk).exists():
        raise Conflict(_("This pair has been decided, or one of the two is in the archive."), code="already_settled")
    return pair


def _close(actor: Actor, pair: Pair, status: PairStatus, verb: Verb) -> Pair:
    pair.status = status
    pair.save()
    audit.record(actor, verb, pair)
    return pair
