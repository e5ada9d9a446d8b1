from contextlib import suppress
from functools import partial

from django.db.models import Q
from django.utils.translation import gettext as _

from assistant import loop
from assistant.actions.erase import blank_runs, blank_with_neighbours, delete_runs, quotes_erased_text
from assistant.actions.steps import at_work, cut_short
from assistant.models import Call, Evidence, Gap, Run, Shortfall
from assistant.run_actor import AGENT_NAME
from governance.actions.jobs import NothingToRetry
from governance.actors import SystemActor
from governance.errors import Busy, Invalid
from governance.events import JobFailed, JobRetried, KeyCreated, MemberErased, MemberRemoved, handles
from governance.tenancy import current_transaction
from knowledge.events import EntryPurged
from memory.erasure.quote_search import Page, Search, erases_quotes, may_be_typed_in, newest_first
from memory.erasure.redaction import Eraser
from memory.events import MemoriesErased, RemarksErased, SessionErased

RUNS_AT_ONCE = 100


may_be_typed_in(Gap.objects.all(), "member", "question", "comment", even_earlier=True)


@handles(MemoriesErased)
def erase_from_runs_that_had_them(event: MemoriesErased) -> None:
    own = Run.objects.filter(member=event.search.owner)
    served = list(Evidence.objects.filter(item__in=[memory.pk for memory in event.memories]).values_list("run"))
    blank_with_neighbours(event.actor, own.filter(pk__in=[pk for (pk,) in served]), event.search.eraser)


@erases_quotes(lambda search: newest_first(Run.objects.filter(member=search.owner), size=RUNS_AT_ONCE))
def erase_from_runs(search: Search, page: Page) -> None:
    runs, ids = Run.objects.filter(pk__in=page), [each.id for each in search.erased]
    remembering = Call.objects.filter(run__in=page, name="remember").values_list("run", "result")
    wrote_one = [run for run, result in remembering if any(pk in result for pk in ids)]
    near = runs.filter(session__in={name for each in search.erased for name in each.session_names})
    blank_with_neighbours(
        search.actor, runs.filter(Q(pk__in=wrote_one) | quotes_erased_text(runs, search.eraser)), search.eraser, near
    )


@handles(RemarksErased)
def erase_remarks_from_runs(event: RemarksErased) -> None:
    served = Evidence.objects.filter(item__in=[memory.pk for memory in event.memories])
    blank_runs(event.actor, Run.objects.filter(pk__in=served.values("run")))


@handles(EntryPurged)
def purge_from_runs(event: EntryPurged) -> None:
    was_served = Q(pk__in=Evidence.objects.filter(item=event.entry.pk).values("run"))
    bodies = set(event.entry.versions.exclude(body="").values_list("body", flat=True))
    eraser, runs = Eraser(whole=bodies), Run.objects.all()
    blank_with_neighbours(event.actor, runs.filter(was_served | quotes_erased_text(runs, eraser)), eraser)
    eraser.blank_quotes(Gap.objects.all(), "question", "comment")


@handles(SessionErased)
def erase_its_runs(event: SessionErased) -> None:
    delete_runs(event.actor, Run.objects.filter(agent=event.session.caller, session=event.session.name))


@handles(MemberRemoved)
def stop_their_runs(event: MemberRemoved) -> None:
    """Once the removal has committed, since it must not wait for their private data. No run can act after it anyway."""

    def stop(run: Run) -> None:
        with suppress(Busy):
            cut_short(actor=SystemActor(event.actor.workspace, loop.JOB_KIND), run=run, shortfall=Shortfall.RIGHTS_LOST)

    current_transaction().afterwards += [
        partial(stop, run) for run in Run.objects.unfinished().filter(member=event.member)
    ]


@handles(MemberErased)
def erase_their_runs(event: MemberErased) -> None:
    delete_runs(event.actor, Run.objects.filter(member=event.member))
    Gap.objects.filter(member=event.member).delete()


@handles(JobFailed)
def end_its_run(event: JobFailed) -> None:
    if event.job.kind == loop.JOB_KIND:
        for run in Run.objects.filter(pk=event.job.arguments["run"], job_id=event.job.pk):
            cut_short(actor=event.actor, run=run, shortfall=Shortfall.INTERRUPTED)


@handles(JobRetried)
def require_a_run_at_work(event: JobRetried) -> None:
    if event.job.kind == loop.JOB_KIND and not at_work(event.job.arguments["run"], event.job.pk):
        raise NothingToRetry(_("This question ended when its job failed. Ask it again."))


@handles(KeyCreated)
def refuse_a_key_for_ask(event: KeyCreated) -> None:
    """Whoever held one would read Ask's memories and sessions, or pass for Ask on a receipt."""
    if event.key.agent and event.key.agent.name.casefold() == AGENT_NAME.casefold():
        message = _("The name “%(name)s” is taken by the built-in assistant. Give your agent another.")
        raise Invalid(message % {"name": AGENT_NAME}, field="agent", code="name_reserved")
