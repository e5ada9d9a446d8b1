import secrets
from collections.abc import Sequence

from django.utils.translation import gettext as _

from governance import audit
from governance.actions.grants import drop_grants
from governance.actors import SystemActor
from governance.events import RightsChanged, announce
from governance.grants import with_grants
from governance.models import Member
from governance.snapshots import ledger, tables
from governance.snapshots.restore_whole import rebuilds
from knowledge import models
from knowledge.actions.collections import change_collection, create_collection
from knowledge.actions.entries import disable
from knowledge.actions.retract import remove_text, retract_versions
from knowledge.actions.topics import documents_of
from knowledge.models import IN_SERVICE, Collection, Entry, Status, Topic, Version
from knowledge.models.collections import CollectionMemberGrant, CollectionTeamGrant
from knowledge.models.entries import EntryMemberGrant, EntryTeamGrant
from knowledge.verbs import Verb
from search import index

UNKNOWN_REASON = "[retracted after this snapshot; the reason was not kept]"

tables.keep(models.Collection, Entry, Version, models.Retraction, models.Conflict, Topic)
tables.keep(CollectionMemberGrant, CollectionTeamGrant, EntryMemberGrant, EntryTeamGrant)


@rebuilds
def index_knowledge(actor: SystemActor) -> None:
    """Earlier versions too, out of searches, since an echo of one is still an echo."""
    for version in Version.objects.exclude(body="").select_related("entry").order_by("created_at").iterator():
        index.add([version.as_document()])
        if version.entry.current_id != version.pk or version.entry.status not in IN_SERVICE:
            index.retire([version.pk])
    for topic in Topic.objects.all():
        index.add(documents_of(topic))


@ledger.replays("entry_retracted")
def retract_again(actor: SystemActor, entry: str, versions: Sequence[str], member: str) -> None:
    for each in Entry.objects.filter(pk=entry):
        if remaining := list(each.versions.filter(pk__in=versions, retractions=None)):
            by = Member.objects.filter(pk=member).first() or each.owner
            retract_versions(actor, each, remaining, by=by, reason=UNKNOWN_REASON)


@ledger.replays("entry_purged")
def purge_again(actor: SystemActor, entry: str) -> None:
    for each in Entry.objects.filter(pk=entry):
        remove_text(actor, each)


@ledger.replays("entry_disabled")
def disable_again(actor: SystemActor, entry: str) -> None:
    """Even if it was put back later: that was a new version, which this copy lacks."""
    for each in Entry.objects.filter(pk=entry).exclude(status__in=[Status.DISABLED, Status.RETRACTED]):
        disable(actor, each)


@ledger.replays_access("collection_restricted", "collection")
def restrict_again(actor: SystemActor, collection: str, is_restricted: bool) -> None:
    if is_restricted and (each := Collection.objects.filter(pk=collection, is_restricted=False).first()):
        change_collection(actor=actor, collection=each, is_restricted=True)


@ledger.replays_access("entry_moved", "entry")
def move_again(actor: SystemActor, entry: str, collection: str) -> None:
    for each in Entry.objects.filter(pk=entry).select_related("collection", "current"):
        drop_grants(each)
        each.collection = _with_no_new_reader(actor, each.collection, collection)
        each.save()
        index.replace(each.current.as_document())
        if each.status not in IN_SERVICE:
            index.retire([each.current_id])
        audit.record(actor, Verb.MOVED_AGAIN, each, collection=each.collection_id)
        announce(RightsChanged(actor))


def _with_no_new_reader(actor: SystemActor, here: Collection, moved_to: str) -> Collection:
    """The narrower of the two. If that cannot be told, a collection that nobody can read until an admin grants it."""
    there = Collection.objects.filter(pk=moved_to).first()
    if there and not here.is_restricted:
        return there
    if there and (there == here or not there.is_restricted):
        return here
    shut = Collection.objects.filter(slug__startswith=f"moved-{moved_to[:8]}", is_restricted=True)
    slug, name = f"moved-{moved_to[:8]}-{secrets.token_hex(2)}", _("Moved after the backup")
    return shut.exclude(with_grants(Collection)).first() or create_collection(
        actor=actor, slug=slug, name=name, is_restricted=True
    )
