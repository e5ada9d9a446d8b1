"""Erasing runs. A model rewords what it reads, so a run that had the erased words loses all of its text."""

import json
from collections.abc import Collection, Iterable

from django.db.models import Func, Q, TextField, Value
from django.db.models.functions import Cast

from assistant.actions.steps import cut_short
from assistant.exchanges import events_of
from assistant.models import Call, Gap, Run, RunQuerySet, Shortfall, Status, Step
from assistant.verbs import Verb
from governance import audit
from governance.actors import Actor, AnyActor, private_action
from governance.models import Scope
from governance.snapshotting import ledger
from memory.actions.erase import blank_events, wipe_session
from memory.erasing import Eraser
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
            wipe_session(actor, session)


def delete_runs(actor: AnyActor, runs: RunQuerySet) -> None:
    if doomed := list(runs):
        audit.record_all(actor, [(Verb.ERASED, run, {}) for run in doomed])
        Gap.objects.filter(run__in=doomed).delete()
        runs.delete()


def erase_words(actor: AnyActor, among: RunQuerySet, *, had_them: Q, wordings: Collection[str], near: Q) -> None:
    """Blank the runs that were served the words or quote them, and those `near` or beside these that reword them."""
    eraser = Eraser(wordings).with_copies(json.dumps(each, ensure_ascii=False)[1:-1] for each in wordings)
    found = set(among.filter(had_them | _quoting(among, eraser) | Q(question__in=wordings)))
    beside = near | Q(session__in={run.session for run in found}, agent__in={run.agent_id for run in found})
    for run in among.filter(beside).prefetch_related("steps", "calls"):
        if any(map(eraser.repeats, filter(None, _texts(run)))):
            found.add(run)
    blank_runs(actor, found)


def blank_runs(actor: AnyActor, runs: Iterable[Run]) -> None:
    for run in runs:
        if run.shortfall != Shortfall.ERASED:
            _blank(actor, run)


def _quoting(among: RunQuerySet, eraser: Eraser) -> Q:
    steps = Step.objects.filter(eraser.quoted_in("text"), run__in=among)
    calls = Call.objects.alias(given=Cast("arguments", TextField())).filter(
        eraser.quoted_in("given", "result"), run__in=among
    )
    runs = among.alias(added=Func("caveats", Value("\n"), function="array_to_string", output_field=TextField()))
    runs = runs.filter(eraser.quoted_in("question", "answer", "next_question", "added"))
    return Q(pk__in=runs.values("pk")) | Q(pk__in=steps.values("run")) | Q(pk__in=calls.values("run"))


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
    Gap.objects.filter(run=run).delete()
    audit.record(actor, Verb.ERASED, run)
