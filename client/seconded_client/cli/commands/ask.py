"""Questions, and the calls that wait for a person."""

import json
import time
from typing import Any, cast

import click

from seconded_client.cli import layout, options, terminal
from seconded_client.cli.failures import Exit, Failure
from seconded_client.cli.invocation import Command, Invocation
from seconded_client.cli.lookup import path_of
from seconded_client.progress import LONGEST_PAUSE
from seconded_client.types import Json

# For one request. The server answers sooner when the run ends or pauses.
SECONDS = 10


@click.command(cls=Command)
@click.argument("question", type=options.text_or_stdin, required=False)
@options.context("Where you are working, on top of SECONDED_CONTEXT.")
@click.option("--session", help="Any name. Questions with the same one are a conversation.")
@click.option("--resume", metavar="ID", help="Go back to an earlier question, instead of asking a new one.")
@click.option("--trace", is_flag=True, help="Show each step, with its time and tokens.")
@options.wait
def ask(run: Invocation, patience: int, trace: bool, question: str = "", resume: str = "", **fields: Any) -> None:
    """Get an answer that cites the team's knowledge.

    If it wants to call a tool that needs confirmation, it shows you the exact arguments and asks. There is no --yes:
    without a terminal, the call waits until you confirm it in the browser, or with --resume.
    """
    if bool(question) == bool(resume) or (resume and fields):
        raise click.UsageError("Give either a question, or --resume by itself.")
    if resume:
        asked = run.client.get(path_of(run.client, "/ask", resume))
    else:
        asked = cast(Json, run.client.ask(question, wait=min(patience, SECONDS), **fields))
    asked = _settled(run, asked, patience)
    while asked["call"] and _can_ask(run):
        run.tell(layout.paragraphs(_corrections(asked), _request(asked["call"])))
        verb = "confirm" if click.confirm("Make this call?", err=True) else "decline"
        decided = run.client.post(f"/ask/{asked['id']}/calls/{asked['call']['id']}/{verb}", {"wait": 0})
        asked = _settled(run, decided, patience)

    run.answer(asked, lambda asked: _in_full(asked, trace=trace))
    again = f"`seconded ask --resume {layout.short(asked['id'])}`"
    if asked["call"]:
        raise Failure(f"A person must confirm this call, at {asked['link']} or with {again}.", Exit.UNFINISHED)
    if asked["status"] == "waiting":
        raise Failure(f"It is still at work. Look again with {again}.", Exit.UNFINISHED)
    if asked["shortfall"] == "no_evidence" and not asked["gap"] and not run.as_json:
        _offer_gap(run, asked)


def _settled(run: Invocation, asked: Json, patience: int) -> Json:
    """Once it has ended or paused, or has taken no step for `patience` seconds."""
    deadline = time.monotonic() + patience
    while asked["waiting_for"] == "answer" and time.monotonic() < deadline:
        before, asked = asked, run.client.get(f"/ask/{asked['id']}", wait=min(patience, SECONDS))
        if asked != before:
            deadline = time.monotonic() + patience
        else:
            time.sleep(LONGEST_PAUSE)  # A busy server does not wait.
    return asked


def _can_ask(run: Invocation) -> bool:
    return terminal.is_interactive() and not run.me["agent"]


def _offer_gap(run: Invocation, asked: Json) -> None:
    if not _can_ask(run):
        terminal.note(f"To record this gap for reviewers, go to {asked['link']}")
    elif click.confirm("Record this gap? Reviewers will see your question and your name.", err=True):
        run.client.post(f"/ask/{asked['id']}/gap")
        terminal.note("Recorded.")


def _in_full(asked: Json, *, trace: bool) -> str:
    return layout.paragraphs(
        _corrections(asked),
        asked["answer"],
        layout.section("Sources", *map(_citation, asked["citations"])),
        layout.section("You could ask", asked["next_question"]),
        _request(asked["call"]) if asked["call"] else "",
        layout.table(map(_step, asked["steps"])) if trace else "",
    )


def _corrections(asked: Json) -> str:
    lines = (
        terminal.one_line(f"{each['title'] or each['id']} v{each['version']}: {each['reason'] or 'do not rely on it'}")
        for each in asked["corrections"]
    )
    return layout.section("Retracted", *lines)


def _citation(cited: Json) -> str:
    notes = [cited["role"], layout.short(cited["id"]), *([cited["standing"]] if cited["standing"] != "live" else [])]
    return terminal.one_line(f"[{cited['number']}] {cited['title'] or ''} ({', '.join(notes)})")


def _request(call: Json) -> str:
    arguments = json.dumps(call["arguments"], ensure_ascii=False, indent=2)
    return layout.section(
        f"Ask wants to call {call['tool']} at {call['host']}, with exactly these arguments:", arguments
    )


def _step(step: Json) -> Json:
    call = step["call"]
    return {
        "step": step["kind"],
        "ms": step["milliseconds"] + ((call and call["milliseconds"]) or 0),
        "tokens": step["prompt_tokens"] + step["completion_tokens"],
        "detail": f"{call['tool']}: {call['status']}" if call else step["text"],
    }
