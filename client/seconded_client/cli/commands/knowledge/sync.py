"""Keeping a folder of Agent Skills current."""

from pathlib import Path
from typing import Any

import click

from seconded_client.cli import layout, options, terminal
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.cli.mirror import Mirror
from seconded_client.errors import SecondedError
from seconded_client.types import Json

verbs = Group()


@verbs.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--collection", type=options.slug, metavar="SLUG", help="Only this collection's procedures.")
def sync(run: Invocation, folder: Path, **request: Any) -> None:
    """Keep a SKILL.md in DIR for each signed-off procedure that is in service.

    Trials are left out, and what was retracted or has expired is removed. No file that it did not write is touched.
    It counts as being served. Run it on a schedule: a copy cannot expire by itself.
    """
    with Mirror.opened(folder) as mirror:
        mirror.remove_expired()
        try:
            index = mirror.refresh(run.client, {"format": "skills", **request})
        except SecondedError:
            for path in mirror.removed:
                terminal.note(f"Removed {path}, which has expired.")
            raise
    skills = [skill | {"state": mirror.done.get(skill["path"], "left alone")} for skill in index["skills"]]
    # One that was renewed, or has a new title, is still here.
    gone = {path: known for path, known in mirror.removed.items() if known.get("id") not in {s["id"] for s in skills}}
    entries = (
        {entry["id"]: entry for entry in run.client.each("/knowledge", text="false", status="retracted")}
        if gone
        else {}
    )
    removed = [{"path": path, **known, "reason": _why(known, entries)} for path, known in gone.items()]
    run.answer({"skills": skills, "removed": removed, "left_alone": mirror.left_alone}, _view)
    mirror.require_nothing_left_alone()


def _why(known: Json, retracted: dict[str, Json]) -> str:
    if (entry := retracted.get(known.get("id", ""))) and entry["retraction"]:
        return f"It was retracted: {entry['retraction']['reason']}"
    return "It has expired, is out of service, or is no longer among those that you sync."


def _view(answer: Json) -> str:
    kept = [
        layout.section(
            f"{skill['state']}: {skill['path']}",
            layout.fields(layout.pick(skill, "title applies_when not_when expires_at")),
        )
        for skill in answer["skills"]
    ]
    removed = [
        layout.section(f"removed: {each['path']}", layout.one_line_value(each["reason"])) for each in answer["removed"]
    ]
    return "\n".join([*kept, *removed]) or "There is no signed-off procedure in service."
