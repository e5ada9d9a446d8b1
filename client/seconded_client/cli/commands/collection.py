"""Collections: their rules, templates, grants and auto-publishing."""

from pathlib import Path
from typing import Any

import click
import yaml

from seconded_client.cli import layout, options, rules
from seconded_client.cli.commands.grants import NO_ACCESS, add_grant_commands
from seconded_client.cli.failures import Failure
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.client import Client
from seconded_client.types import Json

TEMPLATES = ("runbook", "incident", "profile", "none")
BANDS = 10


def template(value: str) -> Any:
    """A shipped template's name, or the sections in a YAML or JSON file."""
    if value in TEMPLATES:
        return value
    try:
        # Every value stays a string, so that a cue such as `no` or `8.10` is not taken for something else.
        sections = yaml.load(Path(value).read_bytes(), yaml.BaseLoader)
    except OSError as error:
        raise click.BadParameter(f"It is not one of {', '.join(TEMPLATES)}, nor a file: {error.strerror}.") from error
    except yaml.YAMLError as error:
        raise click.BadParameter(f"The file is not YAML or JSON: {layout.one_line_value(error)}") from error
    if not isinstance(sections, list):
        raise click.BadParameter("The file must hold a list of sections, each with a `heading`.")
    return sections


settings = options.combined(
    click.option("--name"),
    click.option("--description"),
    options.switch("restricted", "Whether only grants open it, and roles do not."),
    click.option("--term-days", type=int, metavar="N", help="How long an entry is valid."),
    rules.rule_options,
    click.option(
        "--template",
        type=template,
        metavar="NAME|FILE",
        help=f"One of {', '.join(TEMPLATES)}, or a YAML or JSON list of sections.",
    ),
)


@click.group(cls=Group)
def collection() -> None:
    """Set up collections and their review rules."""


@collection.command("list")
def list_collections(run: Invocation) -> None:
    """List those that you may see."""
    run.answer_list(
        "/collections",
        lambda each: (
            layout.pick(each, "slug name restricted term_days") | {"rule": rules.in_words(run.client, each["rule"])}
        ),
    )


@collection.command()
@options.collection
def show(run: Invocation, slug: str) -> None:
    """Show one, with its rule and template."""
    _answer(run, run.client.get(f"/collections/{slug}"))


@collection.command()
@options.collection
@settings
def create(run: Invocation, **fields: Any) -> None:
    """Make one. For admins."""
    _answer(run, run.client.post("/collections", rules.with_whole_rule(run.client, fields, rules.DEFAULT)))


@collection.command()
@options.collection
@settings
def edit(run: Invocation, slug: str, **changes: Any) -> None:
    """Change the settings that are given."""
    options.require_changes(changes)
    path = f"/collections/{slug}"
    _answer(run, run.client.amend(path, lambda now: rules.with_whole_rule(run.client, changes, now["rule"])))


@collection.command()
@options.collection
@click.option("--lift", is_flag=True, help="Let roles give their rights again.")
@click.option("--preview", is_flag=True, help="Only list whose right would change.")
@options.yes
def restrict(run: Invocation, slug: str, lift: bool, preview: bool, yes: bool) -> None:
    """Leave it to its grants alone, after showing who would lose it."""
    path = f"/collections/{slug}"
    if run.client.get(path)["restricted"] != lift:
        raise Failure(f"“{slug}” is not restricted." if lift else f"“{slug}” is restricted already.")
    if preview:
        run.answer_list(f"{path}/restriction-preview", _shift)
        return
    shifts = list(run.client.each(f"{path}/restriction-preview"))
    run.tell(layout.table(map(_shift, shifts)) or "Nobody's rights would change.")
    run.confirm(f"Lift the restriction on “{slug}”?" if lift else f"Restrict “{slug}”?", yes=yes)
    _answer(run, run.client.patch(path, {"restricted": not lift}))


@collection.command("granted-entries")
@options.collection
def granted_entries(run: Invocation, slug: str) -> None:
    """List its entries that have grants of their own."""
    run.answer_list(f"/collections/{slug}/granted-entries", "id title")


@collection.command("auto-publishing")
@options.collection
@options.switch("low-risk", "Only a low-risk collection can publish with no sign-offs.")
@click.option("--mode", type=click.Choice(["off", "shadow", "on"]), help="Shadow only notes what would have passed.")
@click.option("--threshold", type=click.FloatRange(0, 1), help="The lowest score that passes.")
@click.option("--sample-percent", type=int, metavar="N", help="How much of it people check afterwards.")
def auto_publishing(run: Invocation, slug: str, **changes: Any) -> None:
    """Show its auto-publishing, or with options, change it."""
    path = f"/collections/{slug}/auto-publishing"
    run.answer(run.client.patch(path, changes) if changes else run.client.get(path), layout.fields)


@collection.command()
@options.collection
@click.option("--threshold", type=click.FloatRange(0, 1), help="By default, the one that is set.")
def calibration(run: Invocation, slug: str, **query: Any) -> None:
    """Say how many rejections a threshold would have let through."""
    run.answer(run.client.get(f"/collections/{slug}/calibration", **query), _calibration)


def _answer(run: Invocation, collection: Json) -> None:
    def view(collection: Json) -> str:
        facts = layout.pick(collection, "slug name description restricted term_days")
        sections = layout.table(layout.pick(each, "heading required aliases") for each in collection["template"])
        return layout.paragraphs(
            layout.fields(facts | {"rule": rules.in_words(run.client, collection["rule"])}),
            layout.section("Template", sections),
        )

    run.answer(collection, view)


def _shift(shift: Json) -> Json:
    return {"member": shift["member"]["email"], **{when: shift[when] or NO_ACCESS for when in ("before", "after")}}


def _calibration(calibration: Json) -> str:
    facts = layout.pick(calibration, "threshold approved rejected rejections_let_through approvals_saved")
    if calibration["too_few_to_tell"]:
        facts["rejections_let_through"] = "too few to tell"
    bands: dict[int, list[bool]] = {}
    for decision in calibration["decisions"]:
        bands.setdefault(min(int(decision["score"] * BANDS), BANDS - 1), []).append(decision["approved"])
    scores = (
        {"score_from": band / BANDS, "approved": verdicts.count(True), "rejected": verdicts.count(False)}
        for band, verdicts in sorted(bands.items(), reverse=True)
    )
    return layout.paragraphs(layout.fields(facts), layout.table(scores))


def _path(client: Client, slug: str) -> str:
    return f"/collections/{options.slug(slug)}"


add_grant_commands(collection, "SLUG", _path)
