"""What needs you, and how the workspace is doing."""

from collections.abc import Iterable

import click

from seconded_client.cli import layout, terminal
from seconded_client.cli.invocation import Command, Invocation
from seconded_client.types import Json


@click.command(cls=Command)
def home(run: Invocation) -> None:
    """Say what needs you, and why."""
    run.answer(run.client.get("/home"), _home)
    if not run.as_json and "review" not in run.me["scopes"]:
        terminal.note("This key lacks the review scope, so other people's promotions and reports are left out.")


@click.command(cls=Command)
@click.option("--days", type=click.Choice(["7", "30", "90"]), help="How far back to count. By default, 30.")
def health(run: Invocation, **query: str) -> None:
    """Show how the workspace is doing. For admins."""
    run.answer(run.client.get("/health", **query), _health)


def _home(found: Json) -> str:
    checklist = layout.section("From here to your first recall", *map(_step, found["checklist"]))
    return layout.paragraphs(checklist, *map(_needs, found["needs"])) or "Nothing needs you."


def _step(step: Json) -> str:
    if step["done"]:
        return layout.hanging("[x]", layout.one_line_value(step["title"]))
    return layout.hanging("[ ]", *(layout.one_line_value(step[name]) for name in ("title", "why", "url")))


def _needs(needs: Json) -> str:
    items = [
        layout.hanging(
            layout.short(need["id"]),
            layout.one_line_value(f"{need['title']} ({need['flag']})" if need["flag"] else need["title"]),
            layout.one_line_value(need["why"]),
        )
        for need in needs["items"]
    ]
    more = needs["count"] - len(items)
    return layout.section(
        needs["title"], *items, layout.one_line_value(f"and {more} more: {needs['url']}") if more else ""
    )


def _health(found: Json) -> str:
    snapshot, median = found["last_verified_snapshot"], found["median_review_seconds"]
    now = [*found["conflicts"].values(), found["undelivered_retractions"], found["failed_jobs"]]
    loads = (
        {"reviewer": load["member"], "assigned": load["assigned"]["count"], "signed": load["signed"]["count"]}
        for load in found["reviewers"]
    )
    return layout.paragraphs(
        _counts(now, {"Last verified snapshot": layout.moment(snapshot["created_at"]) if snapshot else "none"}),
        layout.section("In review", _counts(found["queue"].values())),
        layout.section("Expiries ahead", _counts(week for week in found["expiries"] if week["count"]) or "None."),
        f"The last {found['days']} days, since {layout.moment(found['since'])}:",
        layout.section(
            f"Served knowledge{_share(found['share_in_term'], 'in term')}", _counts(found["served"].values())
        ),
        layout.section(
            f"Recalls{_share(found['share_found_nothing'], 'found nothing')}", _counts(found["recalls"].values())
        ),
        layout.section("Memories", _counts(found["memories"].values())),
        layout.section("Promotions", _counts(found["promotions"].values())),
        layout.section(
            "Time to review" + ("" if median is None else f": a median of {median / 3600:.1f} hours"),
            _counts(found["review_time"].values()),
        ),
        layout.section("Load by reviewer", layout.table(loads)),
        layout.section("Most used", _uses(found["most_used"])),
        layout.section("Least used", _uses(found["least_used"]), _counts([found["unused"]])),
    )


def _counts(counts: Iterable[Json], more: Json | None = None) -> str:
    return layout.fields({each["title"]: each["count"] for each in counts} | (more or {}))


def _share(share: float | None, meaning: str) -> str:
    return "" if share is None else f": {share:.1%} {meaning}"


def _uses(uses: list[Json]) -> str:
    return layout.table(
        {"id": use["id"], "packs": use["packs"]["count"], "title": use["title"] or f"(an entry in {use['collection']})"}
        for use in uses
    )
