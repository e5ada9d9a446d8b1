"""What the commands that act on one promotion have in common."""

from collections.abc import Callable
from typing import Any

import click

from seconded_client.cli import layout, options, trials
from seconded_client.cli.commands.promotion import render
from seconded_client.cli.invocation import Invocation
from seconded_client.cli.lookup import path_of
from seconded_client.types import Json

revision = click.option("--revision", type=int, metavar="N", help="The revision that you read. Any other is refused.")
revision_or_ask = options.combined(revision, options.yes)


def fetch(run: Invocation, prefix: str) -> Json:
    return run.client.get(path_of(run.client, "/promotions", prefix))


def show(run: Invocation, promotion: Json) -> None:
    run.answer(promotion, lambda promotion: render.detail(trials.with_team_names(run.client, promotion)))


def show_opened(run: Invocation, promotion: Json) -> None:
    show(run, promotion)
    tell_next_step(run, promotion)


def tell_next_step(run: Invocation, promotion: Json) -> None:
    short = layout.short(promotion["id"])
    if promotion["status"] == "draft":
        run.tell(f"\nOnly you can see it. Next: seconded promotion submit {short}")
    elif promotion["status"] == "in_review":
        run.tell(f"\nIt is in review. Next: seconded promotion sign-off {short}")
    else:
        run.tell(f"\nNothing was opened: promotion {short} already published this, as entry {promotion['entry']}.")


def act(run: Invocation, prefix: str, verb: str, **body: Any) -> None:
    run.answer(run.client.post(f"{path_of(run.client, '/promotions', prefix)}/{verb}", body), render.status)


def act_on_what_was_seen(
    run: Invocation, prefix: str, verb: str, view: Callable[[Json], str], question: str, *, yes: bool, **body: Any
) -> None:
    """Act on the revision that the user named, or else show the current one, ask, and act on exactly that."""
    if "revision" not in body:
        promotion = fetch(run, prefix)
        run.tell(f"{view(trials.with_team_names(run.client, promotion))}\n")
        run.confirm(f"{question} revision {promotion['revision']} of {layout.short(promotion['id'])}?", yes=yes)
        prefix, body["revision"] = promotion["id"], promotion["revision"]
        if verb == "sign-off":
            body["answers"] = [doubt["id"] for doubt in promotion["doubts"] if doubt["awaits_second"]]
    act(run, prefix, verb, **body)
