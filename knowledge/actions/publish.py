"""Only the sign-off gate in `reviews` may import this, and import-linter checks that nothing else does."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from governance import audit
from governance.actions.grants import drop_grants
from governance.actors import AnyActor, team_action
from governance.models import Member
from governance.snapshots import ledger
from knowledge.actions.conflicts import reconsider_conflicts
from knowledge.models import Collection, Content, Entry, Status, Version
from knowledge.verbs import Verb
from search import index


@team_action
def add_version(
    *,
    actor: AnyActor,
    entry: Entry | None,
    owner: Member,
    collection: Collection,
    content: Content,
    expires_at: datetime,
    signers: Sequence[Mapping[str, str]],
    evidence: Mapping[str, Any],
) -> Version:
    """Put signed content into service, as a new entry or an entry's next version."""
    says_the_same = entry is not None and entry.current.body == content.body
    if entry is None:
        entry, number = Entry(owner=owner), 1
    else:
        number = entry.current.number + 1
        index.retire([entry.current_id])
        if entry.collection_id != collection.pk:
            drop_grants(entry)
            ledger.note("entry_moved", entry=entry.pk, collection=collection.pk)
    version = Version(
        entry=entry, number=number, expires_at=expires_at, signers=signers, evidence=evidence, **content.content
    )
    # The two rows point at each other; their foreign keys are checked at commit.
    entry.current, entry.collection = version, collection
    entry.status = Status.TRIAL if version.trial else Status.ACTIVE
    entry.save()
    version.save()
    index.add([version.as_document()])
    audit.record(actor, Verb.PUBLISHED, entry, version=number, collection=collection.pk, expires_at=expires_at)
    reconsider_conflicts(actor, entry, says_the_same=says_the_same)
    return version
