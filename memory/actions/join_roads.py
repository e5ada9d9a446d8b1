"""Making one memory, with one sighting, of a lesson that a session gave twice."""

from governance.actors import Actor, private_action
from memory.actions.merge import merge
from memory.models import Session
from memory.roads import learned_in, twins_among


@private_action
def join_roads(*, actor: Actor, session: Session) -> None:
    memories = learned_in(actor, session).filter(flagged_for=None).with_sightings().order_by("-created_at")
    for twin, kept in twins_among(list(memories)):
        merge(actor, twin, into=kept, is_one_occasion=True)
