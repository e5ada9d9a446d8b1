"""How near an import would come to the caps on memories and to the day's quota of writes, as things stand now."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from uuid import UUID

from django.db.models import Count
from django.utils.translation import gettext as _

from gateways.mem0.labels import partition_of
from governance import limits
from governance.actors import Actor
from governance.models import Agent, UpkeepPolicy, Via
from memory import decay
from memory.models import Layer, Memory, Provenance
from transfer.imports.models import CHANGES, Action, Import, ItemType, Status


class Cap(NamedTuple):
    name: str  # Of the setting.
    agent: str | None
    limit: int
    used: int
    adds: int
    warning: str = ""


class _Usage(NamedTuple):
    """What a cap is counted over."""

    agent: str | None
    layer: str
    partition: str


def caps_for(actor: Actor, preview: Import) -> list[Cap]:
    """As they would be if this actor confirmed it."""
    if preview.status != Status.PREVIEWED:
        return []
    return [*_of_layers(actor, preview), *_of_writes(actor, preview)]


def warnings_for(preview: Import, caps: list[Cap]) -> list[str]:
    return [*preview.warnings, *(cap.warning for cap in caps if cap.warning)]


def _of_layers(actor: Actor, preview: Import) -> Iterator[Cap]:
    if not (adds := _additions(actor, preview)):
        return
    policy = UpkeepPolicy.objects.get()
    audiences: dict[str | None, UUID] = dict(Agent.objects.filter(owner=actor.member).values_list("name", "pk"))
    audiences[None] = actor.member.pk
    agents = {pk: name for name, pk in audiences.items()}
    theirs = Memory.objects.at_hand().filter(audience__in=[audiences.get(shelf.agent) for shelf in adds])
    counted = theirs.values_list("audience", "layer", "partition").annotate(n=Count("pk")).order_by()
    used = Counter({_Usage(agents[audience], layer, partition): n for audience, layer, partition, n in counted})
    # Each of a gateway's users has the cap to itself. The fullest stands for them all.
    fullest = {shelf[:2]: shelf for shelf in sorted(adds, key=lambda shelf: used[shelf] + adds[shelf])}
    for shelf in fullest.values():
        name = f"{shelf.layer}_cap"
        cap = Cap(name, shelf.agent, getattr(policy, name), used[shelf], adds[shelf])
        yield cap._replace(warning=_over_a_cap(cap, shelf, audiences.get(shelf.agent)))


def _additions(actor: Actor, preview: Import) -> Counter[_Usage]:
    new = preview.items.filter(action=Action.CREATE, type=ItemType.MEMORY, details__is_archived=False).order_by()
    alike = new.values_list(*(f"details__{name}" for name in ("agent", "open", "layer", "labels")))
    adds = Counter[_Usage]()
    for named, is_open, layer, labels, count in alike.annotate(n=Count("pk")):
        agent = actor.agent.name if actor.agent else named if named and not is_open else None
        adds[_Usage(agent, layer, partition_of(labels))] += count
    return adds


def _over_a_cap(cap: Cap, shelf: _Usage, audience: UUID | None) -> str:
    if (over := cap.used + cap.adds - cap.limit) <= 0:
        return ""
    there = decay.archivable().filter(audience__in=[audience], layer=shelf.layer, partition=shelf.partition)
    agents_own = there.exclude(source=Provenance.IMPORT).exclude(source__in=[Via.CONSOLE, Via.API], agent=None)
    at_risk = min(over, agents_own.count())
    passes = (
        _("This import would take the %(layer)s memories of “%(agent)s” to %(total)d. Their cap is %(limit)d.")
        if cap.agent
        else _("This import would take your %(layer)s memories to %(total)d. Their cap is %(limit)d.")
    )
    then = (
        _("What a person wrote or imported stays, but sweeps would archive %(count)d of those that agents wrote.")
        if at_risk
        else _("None of them would be archived, but sweeps would archive any that agents add to them.")
    )
    numbers = {"total": cap.used + cap.adds, "limit": cap.limit, "count": at_risk}
    numbers_and_names = numbers | {"layer": Layer(shelf.layer).label, "agent": cap.agent}
    return " ".join([passes % numbers_and_names, then % numbers_and_names, _("An admin can raise the cap.")])


def _of_writes(actor: Actor, preview: Import) -> Iterator[Cap]:
    adds, usage = preview.items.filter(action__in=CHANGES).count(), limits.usage(actor)
    warnings = {
        "key_writes_per_day": _("It needs %(count)d writes, and this key's quota has room for %(left)d more today."),
        "writes_per_day": _("It needs %(count)d writes, and the workspace's quota has room for %(left)d more today."),
    }
    for name, warning in warnings.items():
        if name in usage and (used := usage[name].used) is not None and adds:
            cap = Cap(name, None, usage[name].limit, used, adds)
            remedy = (
                _("To confirm it, wait until tomorrow, or have an admin raise the quota.")
                if adds <= cap.limit
                else _("To confirm it, split it up, or have an admin raise the quota.")
            )
            passes = warning % {"count": adds, "left": max(cap.limit - used, 0)}
            yield cap._replace(warning=f"{passes} {remedy}") if used + adds > cap.limit else cap
