"""Taking an entry out of service, and changing who looks after it."""

from django.utils.translation import gettext as _

from governance import audit
from governance.actors import Actor, AnyActor, SystemActor, team_action
from governance.errors import Forbidden, Invalid
from governance.events import announce
from governance.models import Member, Right, Scope
from governance.snapshots import ledger
from knowledge.actions.collections import require_manager
from knowledge.events import EntryDisabled, EntryExpired, EntryHandedOver
from knowledge.models import Entry, Status
from knowledge.verbs import Verb
from search import index


def entry_to_review(actor: Actor, entry: Entry) -> Entry:
    """The entry as it is now, if the actor is one of its reviewers, in person."""
    entry = Entry.objects.visible_to(actor).find(entry.pk)
    actor.require(Scope.REVIEW)
    if not entry.allows(actor.member, Right.REVIEW):
        raise Forbidden(_("You lack the “review” right. Ask a manager of the collection for it."))
    return entry


@team_action
def expire_entry(*, actor: SystemActor, entry: Entry) -> None:
    """Record what the clock has already decided."""
    take_out_of_service(entry, Status.EXPIRED)
    audit.record(actor, Verb.EXPIRED, entry, version=entry.current.number)
    announce(EntryExpired(actor, entry))


@team_action
def disable_entry(*, actor: Actor, entry: Entry) -> Entry:
    """One reviewer can stop an entry being served. Putting it back takes the collection's rule."""
    entry = entry_to_review(actor, entry)
    if entry.status not in (Status.DISABLED, Status.RETRACTED):
        disable(actor, entry)
    return entry


def disable(actor: AnyActor, entry: Entry) -> None:
    take_out_of_service(entry, Status.DISABLED)
    audit.record(actor, Verb.DISABLED, entry, version=entry.current.number)
    ledger.note("entry_disabled", entry=entry.pk)
    announce(EntryDisabled(actor, entry))


@team_action
def hand_over(*, actor: Actor, entry: Entry, owner: Member) -> Entry:
    """Its owner, or whoever manages it, names who answers for it from now on."""
    entry = Entry.objects.visible_to(actor).find(entry.pk)
    actor.require_person()
    actor.require(Scope.PROPOSE)
    if entry.owner_id != actor.member.pk:
        require_manager(actor, entry)
    if not entry.allows(owner, Right.PROPOSE):
        raise Invalid(
            _("%(name)s cannot propose here, so could not look after it.") % {"name": owner.name}, field="owner"
        )
    entry.owner = owner
    entry.save()
    audit.record(actor, Verb.HANDED_OVER, entry, owner=owner.pk)
    announce(EntryHandedOver(actor, entry))
    return entry


def owner_or_manager_of(entry: Entry) -> Member:
    """Whom a re-review goes to: the owner, or if they have left or lost the right, whoever manages the entry."""
    return entry.owner if entry.allows(entry.owner, Right.PROPOSE) else first_in_charge_of(entry) or entry.owner


def first_in_charge_of(entry: Entry) -> Member | None:
    """Apart from its owner: the longest-standing of its managers, or else of its reviewers."""
    others = Member.objects.active().exclude(pk=entry.owner_id).order_by("created_at")
    able = (others.filter(entry.holders_of(right)).first() for right in (Right.MANAGE, Right.REVIEW))
    return next(filter(None, able), None)


def take_out_of_service(entry: Entry, status: Status) -> None:
    entry.status = status
    entry.save()
    index.retire([entry.current_id])
