"""Reading entries outside a pack: in the console, by id, or in an export."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from governance.actors import Actor
from governance.models import Scope
from knowledge.models import Version
from recall.delivery.receipts import record_delivery
from recall.models import Channel, Receipt


@dataclass(frozen=True)
class EntryRead:
    versions: set[UUID]  # Those whose text the actor gets.
    receipt: Receipt | None


def read_versions(actor: Actor, versions: Iterable[Version], channel: Channel = Channel.READ) -> EntryRead:
    """Read versions of entries that the actor can see: mask any secret in them, and leave the receipt.

    People can read what is old or out of service, marked as such, in order to review it. Agents cannot.
    """
    actor.require(Scope.RECALL)
    served = []
    for version in versions:
        version.hide_secrets()
        if actor.is_person or in_reach_of_agent(actor, version):
            served.append(version)
    return EntryRead({version.pk for version in served}, record_delivery(actor, served, channel))


def in_reach_of_agent(actor: Actor, version: Version) -> bool:
    if not version.entry.is_live or version.pk != version.entry.current_id:
        return False
    # A read has no context in which a trial could be known to hold, so a pack must have served it first.
    return version.trial is None or version.exposures.filter(reader=actor.caller_id).exists()
