from collections.abc import Mapping, Sequence
from datetime import timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from governance.actors import AnyActor, SystemActor
from governance.models import AuditRecord, Workspace
from governance.sweeps.rules import (
    Chore,
    Filter,
    Plan,
    Rule,
    batch_chore,
    consulted,
    days_ago,
    declare,
    filter_choices,
    preparations,
    retention_rule,
)
from governance.sweeps.secrets import holds_text, overwrite
from governance.tenancy import current_workspace_id
from memory import decay, dedup, lessons, notice_period
from memory.actions import erase_member
from memory.actions.archive import delete_archived, move_to_layer, unarchive
from memory.actions.merge import merge, reindex, unmerge
from memory.actions.sessions import end_session
from memory.actions.warn import archive_and_tell, warn, withdraw_warnings
from memory.models import (
    AgentNote,
    Cause,
    EarlierWording,
    Event,
    Layer,
    Memory,
    Provenance,
    Served,
    Session,
    Sighting,
    Status,
    SweepWarning,
    UnrecognisedName,
)
from memory.notice_period import ARCHIVING
from memory.unrecognised_names import KEPT_DAYS

MERGE, ARCHIVE, MOVE = "merge_memories", "archive_stale_memories", "move_to_semantic"
CAP, DROP, WARN_OF_STALE = "archive_over_cap", "drop_archived_memories", "warn_of_stale"

filter_choices.update(layer=Layer.choices, source=Provenance.choices)
consulted.extend([Memory, Sighting, Served, SweepWarning, AuditRecord])


def memory_rule(**parts: Any) -> None:
    declare(Rule(**parts, narrow=narrowed, is_private=True))


def narrowed(memories: QuerySet[Memory], wanted: Filter) -> QuerySet[Memory]:
    return memories.filter(**{"agent__name" if name == "agent" else name: value for name, value in wanted.items()})


def workspace() -> Workspace:
    return Workspace.objects.get(pk=current_workspace_id())


def twins_among(memories: Any, plan: Plan) -> Any:
    return memories.filter(pk__in=dedup.identical_twins(workspace().aliases))


def merge_twins(actor: SystemActor, twins: Sequence[Memory]) -> Sequence[Memory]:
    keepers = dedup.identical_twins(workspace().aliases, like=twins)
    merged = [twin for twin in twins if twin.pk in keepers]
    for twin in merged:
        merge(actor, twin, into=Memory.objects.get(pk=keepers[twin.pk].pk))
    return merged


def not_being_merged_into(memories: Any, plan: Plan) -> Any:
    """One that is about to gain a twin's sightings is not stale any more."""
    return memories.exclude(text_digest__in=Memory.objects.filter(pk__in=plan.targets(MERGE)).values("text_digest"))


def once_warned(memories: Any, plan: Plan, cause: Cause) -> Any:
    return memories.filter(notice_period.notice_has_ended(cause)) if plan.is_scheduled else memories


def not_yet_warned(memories: Any, plan: Plan, *causes: Cause) -> Any:
    memories = memories.exclude(notice_period.is_warned(*causes))
    return notice_period.not_warned_lately(memories, *causes) if plan.is_scheduled else memories


def to_archive_for_a_cap(memories: Any, plan: Plan) -> Any:
    staying = Memory.objects.exclude(plan.has(MERGE, ARCHIVE))
    if plan.is_scheduled:
        staying = staying.exclude(notice_period.is_warned(Cause.STALE))
    return decay.over_the_caps(once_warned(memories, plan, Cause.OVER_CAP), staying=staying, is_moving=plan.has(MOVE))


def to_warn_of_for_a_cap(memories: Any, plan: Plan) -> Any:
    among = notice_period.not_just_recalled(not_yet_warned(memories, plan, *ARCHIVING))
    staying = Memory.objects.exclude(plan.has(MERGE, ARCHIVE, WARN_OF_STALE, CAP))
    staying = staying.exclude(notice_period.is_warned(*ARCHIVING))
    return decay.over_the_caps(among, staying=staying, is_moving=plan.has(MOVE))


def undo_archiving(actor: AnyActor, ids: Sequence[UUID]) -> Sequence[Memory]:
    return unarchive(actor, list(Memory.objects.archived().filter(pk__in=ids)))


def undo_moving(actor: AnyActor, ids: Sequence[UUID]) -> Sequence[Memory]:
    moved = Memory.objects.filter(pk__in=ids, layer=Layer.SEMANTIC, layer_is_chosen=False)
    return move_to_layer(actor, list(moved), Layer.EPISODIC, for_good=True)


memory_rule(
    name=MERGE,
    label=_("Merge identical memories"),
    due=decay.mergeable,
    choose=twins_among,
    apply=merge_twins,
    undo=lambda actor, ids: unmerge(actor, list(Memory.objects.merged().filter(pk__in=ids))),
)
memory_rule(
    name=MOVE,
    label=_("Move lasting memories to semantic"),
    due=decay.well_supported,
    choose=lambda memories, plan: memories.filter(
        pk__in=[pk for pk, text in memories.values_list("pk", "text").iterator() if decay.is_lasting(text)]
    ),
    apply=lambda actor, memories: move_to_layer(
        actor, [m for m in memories if decay.is_lasting(m.text)], Layer.SEMANTIC
    ),
    undo=undo_moving,
)
memory_rule(
    name=ARCHIVE,
    label=_("Archive stale memories"),
    due=decay.stale,
    choose=lambda memories, plan: not_being_merged_into(once_warned(memories, plan, Cause.STALE), plan),
    apply=archive_and_tell,
    undo=undo_archiving,
)
memory_rule(
    name=WARN_OF_STALE,
    label=_("Tell owners of stale memories"),
    due=decay.stale,
    choose=lambda memories, plan: not_being_merged_into(not_yet_warned(memories, plan, *ARCHIVING), plan),
    apply=partial(warn, cause=Cause.STALE),
    warns_of=ARCHIVE,
    is_for_schedules=True,
)
memory_rule(
    name=CAP,
    label=_("Archive memories over a layer's cap"),
    due=decay.archivable,
    choose=to_archive_for_a_cap,
    apply=lambda actor, memories: archive_and_tell(actor, decay.still_over_the_caps(memories)),
    undo=undo_archiving,
)
memory_rule(
    name="warn_of_over_cap",
    label=_("Tell owners of memories over a layer's cap"),
    due=decay.archivable,
    choose=to_warn_of_for_a_cap,
    apply=partial(warn, cause=Cause.OVER_CAP),
    warns_of=CAP,
    is_for_schedules=True,
)
memory_rule(
    name=DROP,
    label=_("Delete long-archived memories"),
    due=lambda: decay.long_archived().filter(notice_period.notice_has_ended(Cause.LONG_ARCHIVED)),
    apply=delete_archived,
)
memory_rule(
    name="warn_of_deletion",
    label=_("Tell owners of archived memories that will be deleted"),
    due=lambda: decay.long_archived(ahead=notice_period.DELETION_AHEAD_DAYS),
    choose=lambda memories, plan: not_yet_warned(memories, plan, Cause.LONG_ARCHIVED),
    apply=partial(warn, cause=Cause.LONG_ARCHIVED),
    warns_of=DROP,
)
preparations.append(withdraw_warnings)
declare(
    Chore(
        name="compare_memories",
        label=_("Compare new memories, for duplicates and conflicts"),
        count=lambda: dedup.uncompared().count(),
        run=dedup.compare_new_memories,
    )
)


def silent_sessions() -> QuerySet[Session]:
    return Session.objects.open().filter(active_at__lt=timezone.now() - timedelta(minutes=workspace().idle_minutes))


batch_chore(
    "end_sessions",
    _("End silent sessions"),
    due=silent_sessions,
    apply=lambda actor, sessions: [end_session(actor=actor, session=session) for session in sessions],
    owner="owner",
    routine=True,
    batch=20,
)
# Sessions first, or each memory's erasure would search their events.
batch_chore(
    "erase_removed_members_sessions",
    _("Erase removed members' sessions"),
    due=erase_member.sessions_due,
    apply=erase_member.erase_their_sessions,
    owner="owner",
    routine=True,
    batch=20,
)
batch_chore(
    "erase_removed_members_memories",
    _("Erase removed members' memories"),
    due=erase_member.memories_due,
    apply=erase_member.erase_their_memories,
    owner="owner",
    routine=True,
    batch=20,
)
retention_rule(
    "drop_events",
    _("Delete old events"),
    due=lambda: Event.objects.filter(created_at__lt=days_ago(workspace().event_days)),
    owner="session__owner",
)
retention_rule(
    "drop_sessions",
    _("Delete sessions with no events left"),
    due=lambda: Session.objects.filter(events=None, ended_at__isnull=False, is_quoted=False),
    owner="owner",
)


def mask_memory(actor: SystemActor, memory: Memory, masked: Mapping[str, Any]) -> None:
    """Store its masked fields. If it then says the same as another memory, the two are merged."""
    vars(memory).update(masked)
    lessons.fingerprint(memory, actor.workspace)
    if memory.merged_into_id is None and (other := memory.duplicate()):
        free = set(decay.mergeable().filter(pk__in=[memory.pk, other.pk]).values_list("pk", flat=True))
        kept, twin = sorted([other, memory], key=lambda each: (each.status != Status.ACTIVE, each.pk in free))
        merge(actor, twin, into=kept)
    memory.save()
    reindex(actor, memory)


holds_text(Memory, *Memory.WORDING, "tags", "lent_tags", "context", "facets", "evidence", "said", mend=mask_memory)
holds_text(EarlierWording, *Memory.WORDING)
holds_text(Sighting, "quote", "context", "evidence")
holds_text(AgentNote, "file", "text", "project")
holds_text(Session, "context")
holds_text(
    Event, "text", "context", mend=lambda actor, row, masked: overwrite(actor, row, {**masked, "is_redacted": True})
)
retention_rule(
    "drop_unrecognised_names",
    _("Delete unrecognised names that are no longer used"),
    due=lambda: UnrecognisedName.objects.filter(last_seen__lt=days_ago(KEPT_DAYS).date()),
)
