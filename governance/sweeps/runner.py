"""Planning a sweep, and carrying the plan out. A preview is the first half alone."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, Unpack, cast

from django.db import connection
from django.db.models import Count, Exists, OuterRef, UUIDField, Value
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance import audit, jobs
from governance.actors import AnyActor, SystemActor, private_action, require_admin, team_action
from governance.db import locks
from governance.errors import Conflict, Invalid
from governance.inputs.text import clean_line
from governance.jobs import lanes, scheduler
from governance.models import ChangeState, Job, JobStatus, Scheduled, SweepChange
from governance.sweeps.rules import (
    Chore,
    Filter,
    Plan,
    Rule,
    chores,
    consulted,
    filter_choices,
    labels,
    preparations,
    rules,
)
from governance.tenancy import workspace_scope
from governance.verbs import Verb

JOB_KIND = "sweep"
ROUTINE_KIND = "routine"
PLANNED_AT_ONCE = 2000


@team_action
def start_sweep(
    *,
    actor: AnyActor,
    preview: bool,
    only: Sequence[str] = (),
    following: Job | None = None,
    **narrowed: Unpack[Filter],
) -> Job:
    """`only` names some of the rules. A sweep that follows a preview changes no row which that did not list."""
    require_admin(actor)
    if unknown := sorted(set(only) - set(labels())):
        message = _("There is no rule called “%(name)s”. The rules are: %(known)s.")
        raise Invalid(message % {"name": unknown[0][:60], "known": ", ".join(labels())}, field="rules")
    arguments: dict[str, Any] = {
        name: clean_line(str(value), field=name, limit=100) for name, value in narrowed.items() if value
    }
    for name, choices in filter_choices.items():
        if name in arguments and arguments[name] not in dict(choices):
            message = _("“%(field)s” must be one of: %(known)s.")
            raise Invalid(message % {"field": name, "known": ", ".join(dict(choices))}, field=name)
    if following:
        if not (following.arguments["preview"] and following.status == JobStatus.DONE):
            raise Conflict(_("A sweep can follow only a preview that has finished."), code="not_a_preview")
        arguments["following"] = str(following.pk)
        only = [name for name in following.result["rules"] if not only or name in only]
        if not only:
            raise Invalid(_("That preview has none of these rules."), field="rules")
    job = jobs.start(actor, JOB_KIND, preview=preview, **arguments, **({"rules": list(only)} if only else {}))
    if not preview:
        audit.record(actor, Verb.SWEEP_STARTED, job)
    return job


@jobs.job_kind(JOB_KIND, gettext_lazy("Sweep"), lane=lanes.UPKEEP)
def run_sweep(job: Job) -> dict[str, Any]:
    named = job.arguments.get("rules") or labels()
    is_narrowed = bool(_filter_of(job))
    chosen = [rule for rule in rules.values() if _is_wanted(rule, job) and (rule.narrow or not is_narrowed)]
    to_do = [chore for chore in chores.values() if chore.name in named and not is_narrowed]
    with connection.cursor() as cursor:
        # To statistics that are older than a workspace, it has no rows, and reading all of it for each looks free.
        cursor.execute(f"analyze (skip_locked) {', '.join(model._meta.db_table for model in consulted)}")
    for prepare in () if job.arguments["preview"] else preparations:
        prepare(SystemActor(job.workspace, "sweep"))
    _plan(job, chosen)
    if not job.arguments["preview"]:
        return {"preview": False, "rules": _carry_out(job, chosen, to_do)}
    with workspace_scope(job.workspace_id):
        counts = _counts(job, chosen, ChangeState.PLANNED) | {chore.name: chore.count() for chore in to_do}
    return {"preview": True, "rules": counts}


@jobs.job_kind(ROUTINE_KIND, gettext_lazy("Expiry and retention"), lane=lanes.ROUTINE)
def run_routine(job: Job) -> dict[str, Any]:
    chosen = [rule for rule in rules.values() if rule.is_routine]
    _plan(job, chosen)
    return {"rules": _carry_out(job, chosen, [chore for chore in chores.values() if chore.is_routine])}


def routine_is_needed() -> bool:
    is_due = any(rule.due().exists() for rule in rules.values() if rule.is_routine)
    return is_due or any(chore.count() for chore in chores.values() if chore.is_routine)


scheduler.start_when_needed(ROUTINE_KIND, routine_is_needed)
scheduler.on_schedule(Scheduled.SWEEP, lambda actor: jobs.start_once(actor, JOB_KIND, preview=False))


def _is_wanted(rule: Rule[Any], job: Job) -> bool:
    named = job.arguments.get("rules", [])
    is_implied = not named or rule.warns_of in named
    return rule.name in named or (is_implied and (Plan(job).is_scheduled or not rule.is_for_schedules))


def _plan(job: Job, chosen: Sequence[Rule[Any]]) -> None:
    """In one transaction, so a job that is resumed has all of its plan or none."""
    with workspace_scope(job.workspace_id), connection.cursor() as cursor:
        if SweepChange.objects.filter(job=job).exists():
            return
        # Each rule is joined to the plan so far, of which the statistics know nothing.
        cursor.execute("set local enable_nestloop = off")
        for rule in chosen:
            changes = _changes(job, rule)
            while batch := list(islice(changes, PLANNED_AT_ONCE)):
                SweepChange.objects.bulk_create(batch)
        cursor.execute("set local enable_nestloop to default")


def _changes(job: Job, rule: Rule[Any]) -> Iterator[SweepChange]:
    rows = rule.due()
    if following := job.arguments.get("following"):
        rows = rows.filter(Exists(SweepChange.objects.filter(job=following, rule=rule.name, target_id=OuterRef("pk"))))
    else:
        if rule.is_private:  # One sweep does one thing to a memory.
            rows = rows.exclude(Exists(SweepChange.objects.filter(job=job, target_id=OuterRef("pk"))))
        rows = rule.choose(rows, Plan(job))
    if rule.narrow:
        rows = rule.narrow(rows, _filter_of(job))
    found = rows.values_list("pk", "owner" if rule.is_private else Value(None, UUIDField())).iterator(PLANNED_AT_ONCE)
    target_type = rows.model._meta.label_lower
    for position, (pk, owner) in enumerate(found):
        yield SweepChange(
            job=job, position=position, rule=rule.name, target_type=target_type, target_id=pk, owner_id=owner
        )


def _carry_out(job: Job, chosen: Sequence[Rule[Any]], to_do: Sequence[Chore]) -> dict[str, int]:
    """In small transactions, so that a crash loses nothing and other writers get their turns."""
    actor, failures, counts = SystemActor(job.workspace, "sweep"), [], {}
    with workspace_scope(job.workspace_id):
        total = SweepChange.objects.filter(job=job).count() + sum(chore.count() for chore in to_do) + 1
    done = 0
    for rule in chosen:
        for changes in _waiting(job, rule):
            try:
                _apply(actor=actor, rule=rule, changes=changes)
            except Exception as error:  # One bad row must not keep every other entry from its re-review.
                failures.append(error)
            jobs.report_progress(job, min(done := done + len(changes), total), total)
    for chore in to_do:
        counts[chore.name] = 0
        try:
            for count in chore.run(actor):
                counts[chore.name] += count
                jobs.report_progress(job, min(done := done + count, total), total)
        except Exception as error:
            failures.append(error)
    if failures:
        raise ExceptionGroup("Some rows could not be swept.", failures[:10])
    with workspace_scope(job.workspace_id):
        return _counts(job, chosen, ChangeState.DONE) | counts


def _waiting(job: Job, rule: Rule[Any]) -> Iterator[list[SweepChange]]:
    """A batch at a time, and each of one owner's."""
    after = -1
    while True:
        with workspace_scope(job.workspace_id):
            planned = SweepChange.objects.filter(job=job, rule=rule.name, state=ChangeState.PLANNED)
            changes = list(planned.filter(position__gt=after).order_by("position")[: rule.batch])
        if not changes:
            return
        for owner in {change.owner_id for change in changes}:
            yield [change for change in changes if change.owner_id == owner]
        after = changes[-1].position


@private_action
def _apply(*, actor: SystemActor, rule: Rule[Any], changes: Sequence[SweepChange]) -> None:
    locks.lock_private(owner) if (owner := changes[0].owner_id) else locks.lock_team()
    rows = list(rule.due().filter(pk__in=[change.target_id for change in changes]))
    changed = {row.pk for row in rule.apply(actor, rows)} if rows else set()
    for state, was_changed in ((ChangeState.DONE, True), (ChangeState.SKIPPED, False)):
        pks = [change.pk for change in changes if (change.target_id in changed) is was_changed]
        SweepChange.objects.filter(pk__in=pks).update(state=state)


def _counts(job: Job, chosen: Sequence[Rule[Any]], state: ChangeState) -> dict[str, int]:
    found = dict(SweepChange.objects.filter(job=job, state=state).values_list("rule").annotate(Count("pk")))
    return {rule.name: found.get(rule.name, 0) for rule in chosen}


def _filter_of(job: Job) -> Filter:
    return cast(Filter, {name: job.arguments[name] for name in Filter.__annotations__ if name in job.arguments})
