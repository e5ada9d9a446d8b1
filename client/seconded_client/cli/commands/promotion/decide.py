"""Moving a promotion through review."""

from typing import Any

import click

from seconded_client.cli import layout, options, terminal, trials
from seconded_client.cli.commands.promotion import render, shared
from seconded_client.cli.failures import Failure
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.cli.jobs import wait_for_check
from seconded_client.cli.lookup import ids_of
from seconded_client.types import Json

# Well under the API's limit, because a batch is one transaction and other writers wait for it.
BATCH = 50

verbs = Group()


@verbs.command()
@options.identifier
@options.comment
@shared.revision_or_ask
def submit(run: Invocation, prefix: str, **body: Any) -> None:
    """Send your draft and its excerpts to the reviewers.

    It first shows exactly what they will get, unless you name the revision. Submitting is not a sign-off.
    """
    shared.act_on_what_was_seen(run, prefix, "submit", render.to_submit, "Submit", **body)


@verbs.command("sign-off")
@click.argument("prefixes", metavar="[ID]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Everything that is in review.")
@click.option("--collection", type=options.slug, metavar="SLUG", help="With --all, only in this collection.")
@options.comment
@shared.revision_or_ask
def sign_off(
    run: Invocation, everything: bool, prefixes: tuple[str, ...] = (), collection: str | None = None, **body: Any
) -> None:
    """Approve one exact revision of each.

    It first shows what you would sign, unless you name the revision. Of several, any that needs a look of its own,
    is not yet checked or has changed since it was shown is skipped.
    """
    if everything == bool(prefixes) or (collection and not everything):
        raise click.UsageError("Give either ids, or --all with or without --collection.")
    if "revision" in body and len(prefixes) != 1:
        raise click.UsageError("--revision goes with exactly one id.")
    # An empty batch gets the server's own refusal for a key that cannot sign, which would see an empty queue.
    run.client.post("/promotions/sign-off", {"promotions": []})
    if len(prefixes) == 1:
        shared.act_on_what_was_seen(run, prefixes[0], "sign-off", render.to_sign, "Sign off", **body)
    else:
        ids = _in_review(run, collection) if everything else ids_of(run.client, "/promotions", prefixes)
        _sign_batch(run, wait_for_check(run.client, [shared.fetch(run, each) for each in dict.fromkeys(ids)]), **body)


@verbs.command()
@options.identifier
@options.reason
@shared.revision
def reject(run: Invocation, prefix: str, **body: Any) -> None:
    """Turn it down. Its memories stay, private."""
    shared.act(run, prefix, "reject", **body)


@verbs.command("request-changes")
@options.identifier
@options.reason
@shared.revision
def request_changes(run: Invocation, prefix: str, **body: Any) -> None:
    """Hand it back to its proposer as a draft."""
    shared.act(run, prefix, "request-changes", **body)


@verbs.command()
@options.identifier
@options.comment
@shared.revision
def withdraw(run: Invocation, prefix: str, **body: Any) -> None:
    """Take back your own."""
    shared.act(run, prefix, "withdraw", **body)


@verbs.command()
@options.identifier
@options.reason
@shared.revision_or_ask
def waive(run: Invocation, prefix: str, **body: Any) -> None:
    """Waive the rule's count of places. For admins."""
    shared.act_on_what_was_seen(run, prefix, "waive", render.to_sign, "Waive the places for", **body)


def _in_review(run: Invocation, collection: str | None) -> list[str]:
    if collection:
        # A misspelt slug must not pass for an empty queue.
        collection = run.client.get(f"/collections/{collection}")["slug"]
    return [each["id"] for each in run.client.each("/promotions", status="in_review", collection=collection)][::-1]


def _sign_batch(run: Invocation, promotions: list[Json], *, yes: bool, **body: Any) -> None:
    for promotion in promotions:
        run.tell(f"{render.to_sign(trials.with_team_names(run.client, promotion))}\n\n{'─' * 40}")
    if promotions:
        run.confirm(f"Sign off {layout.count(len(promotions), 'promotion')}, as shown?", yes=yes)
    shown = [layout.pick(promotion, "id revision") for promotion in promotions]
    results = []
    for start in range(0, len(shown), BATCH):
        batch = {"promotions": shown[start : start + BATCH], **body}
        results += run.client.post("/promotions/sign-off", batch)["results"]

    titles = {promotion["id"]: promotion["title"] for promotion in promotions}
    run.answer({"results": results}, lambda answer: _batch_summary(answer["results"], titles))
    skipped = [result for result in results if not result["signed"]]
    for result in skipped:
        terminal.note(f"Skipped {layout.short(result['id'])} “{titles[result['id']]}”: {result['detail']}")
    if skipped:
        raise Failure(f"{len(skipped)} of {len(results)} could not be signed.")


def _batch_summary(results: list[Json], titles: dict[str, str]) -> str:
    if not results:
        return "Nothing is in review."
    signed = [result for result in results if result["signed"]]
    published = sum(result["status"] == "published" for result in signed)
    return layout.paragraphs(
        layout.table({**layout.pick(result, "id status"), "title": titles[result["id"]]} for result in signed),
        f"Signed {len(signed)}: {published} published, {len(signed) - published} still in review.",
    )
