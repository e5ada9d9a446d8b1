"""Opening a promotion."""

from collections.abc import Mapping, Sequence
from typing import Unpack
from uuid import UUID

from django.utils.translation import gettext as _

from governance import audit, jobs
from governance.actors import Actor, AnyActor, private_and_team_action, team_action
from governance.errors import Conflict, Forbidden, Invalid
from governance.inputs.text import MAX_LINES, clean_line, headline
from governance.models import Right, Scope
from knowledge.models import Collection, Entry, Kind
from memory.models import Memory
from recall.delivery.reads import in_reach_of_agent
from reviews import revisions
from reviews.actions.permissions import reload, require_proposer
from reviews.checks.run import check, text_of
from reviews.checks.widening import learned_under
from reviews.drafts import artifacts, pipeline
from reviews.drafts.earlier_promotion import earlier_promotion, says_nothing_new
from reviews.drafts.rule_based import shared_terms
from reviews.drafts.sources import Said, gather
from reviews.models import ModelCheck, Promotion, Revision, Source, Status
from reviews.revisions import Changes
from reviews.triggers.from_text import proposed_for
from reviews.verbs import Verb


@private_and_team_action
def propose(
    *,
    actor: Actor,
    collection: Collection | None = None,
    memories: Sequence[Memory] = (),
    excerpts: Mapping[UUID, str] | None = None,
    said: Said | None = None,
    entry: Entry | None = None,
    base_version: int | None = None,
    origin: str = "",
    **given: Unpack[Changes],
) -> Promotion:
    """Open a draft from memories, from typed text, or as a change to an entry. Only its proposer can see it.

    Memories that have made an entry before make a change to it, or if nothing is new, return that earlier promotion.
    """
    stopwatch = artifacts.Stopwatch()
    entry = entry and Entry.objects.visible_to(actor).find(entry.pk)
    actor.require(Scope.PROPOSE)
    collection = collection or (entry.collection if entry else None)
    if collection is None:
        raise Invalid(_("Say which collection this is for."), field="collection")
    collection = Collection.objects.find(collection.pk)
    require_may_propose(actor, collection, entry)
    if entry and actor.agent and not in_reach_of_agent(actor, entry.current):
        raise Conflict(_("Only a person can propose a change to an entry that is not being served."), code="not_served")

    promotion = Promotion(proposer=actor.member, agent=actor.agent, entry=entry, model_check=ModelCheck.PENDING)
    promotion.origin = clean_line(origin, field="origin", limit=1000)
    sources = gather(actor, promotion, memories, excerpts or {}, said or {})
    revision = _first_revision(promotion, collection, sources, base_version)
    revision.author = actor.member
    texts = [text_of(source) for source in sources]
    shared = shared_terms(texts)
    revisions.apply_changes(revision, given, actor.workspace)
    carried = Changes(
        applies_when=[*revision.applies_when, *shared.applies_when], not_when=[*revision.not_when, *shared.not_when]
    )
    revisions.apply_changes(revision, carried, actor.workspace)
    if entry is None:  # Adding a note to an entry must not take the rest of it away from where it is served.
        revisions.narrow(revision, learned_under(texts, actor.workspace.aliases), actor.workspace)

    if sources and entry is None and (earlier := earlier_promotion(actor, collection, sources)) and earlier.entry:
        is_theirs = Promotion.objects.visible_to(actor).filter(pk=earlier.pk).exists()
        if is_theirs and says_nothing_new(earlier, sources, given, revision):
            return earlier
        require_may_propose(actor, collection, earlier.entry)
        promotion.entry, revision.base_version = earlier.entry, earlier.entry.current.number
        if earlier.entry.current.title not in revisions.openings_of(earlier.entry.current):
            revision.title = revision.title or earlier.entry.current.title
        revisions.keep_triggers(revision, earlier.entry, given)
    if sources and promotion.entry is None and "triggers" not in given:
        revision.triggers = proposed_for([revision.body, *(source.excerpt for source in sources)])

    needs_drafting = bool(sources) and not given.get("body", "").strip()
    if not needs_drafting:
        if not (sources or entry or revision.body):
            raise Invalid(_("Give “memories”, or a “title” and a “body”."), field="body")
        revision.title = revision.title or headline(revision.body)
        revisions.require_text(revision)
        if entry and "title" not in given:
            revisions.retitle(revision, entry.current)
    promotion.status = Status.DRAFTING if needs_drafting else Status.DRAFT
    revisions.make_current(promotion, revision)
    Source.objects.bulk_create(sources)
    artifacts.store(promotion, artifacts.Gathered([str(source.pk) for source in sources]), stopwatch)
    audit.record(
        actor, Verb.OPENED, promotion, collection=collection.pk, entry=promotion.entry_id, sources=len(sources)
    )

    if needs_drafting:
        start_drafting(actor, promotion)
    else:
        check(promotion)
    return promotion


@team_action
def retry_drafting(*, actor: Actor, promotion: Promotion) -> Promotion:
    """Carry on from the stage that failed."""
    promotion = reload(actor, promotion)
    require_proposer(actor, promotion)
    promotion.require_status(Status.FAILED)
    promotion.status = Status.DRAFTING
    promotion.save()
    audit.record(actor, Verb.RETRIED, promotion)
    start_drafting(actor, promotion)
    return promotion


def start_drafting(actor: AnyActor, promotion: Promotion) -> None:
    jobs.start(actor, pipeline.JOB_KIND, promotion=str(promotion.pk))


def require_may_propose(actor: Actor, collection: Collection, entry: Entry | None) -> None:
    is_move = entry is not None and entry.collection_id != collection.pk
    if not (collection if entry is None or is_move else entry).allows(actor.member, Right.PROPOSE):
        raise Forbidden(_("You lack the “propose” right. Ask a manager of the collection for it."))
    if entry:
        actor.require(Scope.RECALL)  # A change starts from the entry's text.
        if is_move and not entry.collection.allows(actor.member, Right.MANAGE):
            raise Forbidden(_("Moving an entry needs the “manage” right on its collection."))


def require_latest(entry: Entry, base_version: int | None) -> int:
    if base_version is None:
        raise Invalid(_("Say which version this change is based on."), field="base_version")
    if base_version != entry.current.number:
        raise revisions.stale_base(entry)
    return base_version


def _first_revision(
    promotion: Promotion, collection: Collection, sources: Sequence[Source], base_version: int | None
) -> Revision:
    revision = Revision(promotion=promotion, number=1, collection=collection, term_days=collection.term_days)
    if promotion.entry:
        revision.base_version = require_latest(promotion.entry, base_version)
        content = promotion.entry.current.content
    else:
        kinds = {source.kind for source in sources}
        kind = kinds.pop() if len(kinds) == 1 and kinds <= set(Kind.values) else Kind.STANDARD
        # What was done once is a case to learn from, and is served as a lead.
        kind = Kind.CASE if sources and all(source.temporary for source in sources) else kind
        tags = list(dict.fromkeys(tag for source in sources for tag in source.memory.tags))[:MAX_LINES]
        content = {"kind": kind, "title": "", "body": "", "tags": tags, "applies_when": [], "not_when": []}
    for name, value in content.items():
        setattr(revision, name, value)
    return revision
