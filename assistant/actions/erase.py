"""Erasing runs. A model rewords what it reads, so a run that had the erased words loses all of its text."""

import json
from collections.abc import Collection, Iterable

from django.db.models import Q

from assistant.actions.steps import cut_short
from assistant.models import Call, Gap, Run, RunQuerySet, Shortfall, Status, Step
from assistant.session_log import events_of
from assistant.verbs import Verb
from governance import audit
from governance.actors import Actor, AnyActor, private_action
from governance.db import locks
from governance.models import Scope
from governance.snapshots import ledger
from memory.actions.erase import erase_session_unchecked
from memory.erasure.copies import blank_events
from memory.erasure.redaction import Eraser
from memory.models import Session
from recall.models import Receipt


@private_action
def erase_conversation(*, actor: Actor, run: Run) -> None:
    """Its questions, answers and traces go, and so does their copy in the session. Captured memories stay."""
    run = Run.objects.visible_to(actor).find(run.pk)
    actor.require(Scope.REMEMBER)
    runs = Run.objects.in_conversation_of(run)
    ledger.note("runs_erased", runs=list(runs.values_list("pk", flat=True)))
    wipe_conversation(actor, runs)


def wipe_conversation(actor: AnyActor, runs: RunQuerySet) -> None:
    if (run := runs.first()) is None:
        return
    for each in runs.prefetch_related("calls"):
        blank_events(actor, each.member_id, events_of(each, actor.workspace))
    Receipt.objects.filter(member=run.member_id, agent=run.agent_id, session=run.session).update(query="")
    delete_runs(actor, runs)
    # An agent may have asked in the middle of a session of its own.
    for session in Session.objects.filter(caller=run.agent_id, name=run.session):
        if not session.events.exclude(text="").exists():
            erase_session_unchecked(actor, session)


def delete_runs(actor: AnyActor, runs: RunQuerySet) -> None:
    if doomed := list(runs):
        audit.record_all(actor, [(Verb.ERASED, run, {}) for run in doomed])
        _delete_gaps(doomed)
        runs.delete()


def blank_with_neighbours(actor: AnyActor, runs: Iterable[Run], eraser: Eraser, near: Iterable[Run] = ()) -> None:
    """Blank the runs, and those `near` or in their conversations that reword what was erased."""
    found = set(runs)
    beside = Run.objects.filter(session__in={run.session for run in found}, agent__in={run.agent_id for run in found})
    rewording = [run for run in {*beside, *near} - found if any(map(eraser.repeats, filter(None, _texts(run))))]
    blank_runs(actor, [*found, *rewording])


def blank_runs(actor: AnyActor, runs: Iterable[Run]) -> None:
    for run in runs:
        if run.shortfall != Shortfall.ERASED:
            _blank(actor, run)


def quotes_erased_text(among: RunQuerySet, eraser: Eraser) -> Q:
    runs = eraser.quoting(among, "question", "answer", "next_question", "caveats")
    steps = eraser.quoting(Step.objects.filter(run__in=among), "text")
    calls = eraser.quoting(Call.objects.filter(run__in=among), "arguments", "result")
    ids = [*runs.values_list("pk"), *steps.values_list("run"), *calls.values_list("run")]
    return Q(pk__in=[pk for (pk,) in ids]) | Q(question__in=eraser.wordings)


def _texts(run: Run) -> Iterable[str]:
    yield from (run.question, run.answer, run.next_question)
    yield from (step.text for step in run.steps.all())
    yield from (json.dumps(call.arguments, ensure_ascii=False) for call in run.calls.all())


def _blank(actor: AnyActor, run: Run) -> None:
    """Its timings, and which calls were made and how they ended, remain."""
    cut_short(actor=actor, run=run, shortfall=Shortfall.ERASED)
    blank_events(actor, run.member_id, events_of(run, actor.workspace))
    Receipt.objects.filter(member=run.member_id, agent=run.agent_id, session=run.session).filter(
        query__in=[run.question, *(str(call.arguments.get("query", "")).strip() for call in run.calls.all())]
    ).update(query="")
    texts = {"question": "", "answer": "", "next_question": "", "caveats": [], "cited": []}
    Run.objects.filter(pk=run.pk).update(**texts, status=Status.INCOMPLETE, shortfall=Shortfall.ERASED)
    Step.objects.filter(run=run).update(text="")
    Call.objects.filter(run=run).update(arguments={}, result="", digest="")
    _delete_gaps([run])
    audit.record(actor, Verb.ERASED, run)


def _delete_gaps(runs: Collection[Run]) -> None:
    if (gaps := Gap.objects.filter(run__in=runs)).exists():
        locks.lock_team()
        gaps.delete()
