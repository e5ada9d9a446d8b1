"""A person's inbox, and the workspace's webhooks."""

from typing import Any

import click

from seconded_client.cli import layout, options
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.cli.jobs import follow
from seconded_client.cli.lookup import ids_of, path_of
from seconded_client.types import Json

_kinds = click.option("--kind", "kinds", multiple=True, help="Only this kind of notice. Repeat for each.")


@click.group(cls=Group)
def notice() -> None:
    """Read your inbox."""


@notice.command("list")
@click.option("--all", "everything", is_flag=True, help="Those that you have read too.")
@options.limit
def list_notices(run: Invocation, everything: bool, **query: Any) -> None:
    """List those that you have not read."""
    run.answer_list("/notices", "id created_at message title", unread=None if everything else "true", **query)


@notice.command()
@click.argument("prefixes", metavar="[ID]...", nargs=-1)
def read(run: Invocation, prefixes: tuple[str, ...] = ()) -> None:
    """Mark these as read, or all."""
    body = {"ids": ids_of(run.client, "/notices", prefixes)} if prefixes else {}
    run.answer(run.client.post("/notices/read", body), lambda done: f"Marked {layout.count(done['read'], 'notice')}.")


@notice.command()
@click.argument("when", type=click.Choice(["at-once", "digest", "never"]), required=False)
def emails(run: Invocation, when: str = "") -> None:
    """Show or choose when you get email."""
    path = "/notices/settings"
    run.answer(
        run.client.patch(path, {"emails": when.replace("-", "_")}) if when else run.client.get(path), layout.fields
    )


@click.group(cls=Group)
def webhook() -> None:
    """Send notices to a chat or a program. For admins."""


@webhook.command("list")
def list_webhooks(run: Invocation) -> None:
    """List them."""
    run.answer_list("/webhooks", "id format host active kinds delivered_at error")


@webhook.command()
@click.argument("url", type=options.text_or_stdin)
@click.option("--format", type=click.Choice(["standard", "slack", "feishu", "dingtalk", "wecom"]))
@click.option("--secret", help="The signing secret of a Feishu or DingTalk bot.")
@_kinds
def add(run: Invocation, **body: Any) -> None:
    """Add one. `-` reads the address from standard input, and keeps it out of your shell's history."""
    run.answer(run.client.post("/webhooks", body), _in_full)


@webhook.command()
@options.identifier
@options.switch("active", "Whether it is sent anything.")
@_kinds
def edit(run: Invocation, prefix: str, **changes: Any) -> None:
    """Turn one off or on, or change what it gets. `--kind ''` gives it all."""
    options.require_changes(changes)
    if "kinds" in changes:
        changes["kinds"] = list(filter(None, changes["kinds"]))
    run.answer(run.client.patch(path_of(run.client, "/webhooks", prefix), changes), _in_full)


@webhook.command()
@options.identifier
@options.wait
def test(run: Invocation, prefix: str, patience: int) -> None:
    """Send it a test message."""
    follow(
        run, run.client.post(f"{path_of(run.client, '/webhooks', prefix)}/test"), patience, lambda result: "Delivered."
    )


@webhook.command()
@options.identifier
def delete(run: Invocation, prefix: str) -> None:
    """Delete one."""
    run.client.delete(path_of(run.client, "/webhooks", prefix))


def _in_full(webhook: Json) -> str:
    return layout.fields(webhook | {"kinds": webhook["kinds"] or "all"})
