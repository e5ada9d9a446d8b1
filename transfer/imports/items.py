"""What the planning of memories, entries and sessions has in common."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import PurePosixPath
from time import monotonic
from typing import Any, TypeVar
from uuid import UUID

from django.utils.translation import gettext as _

from governance.actors import Actor
from governance.inputs.text import printable
from governance.tenancy import ensure_scope
from seconded_client.masking import MASK, mask
from transfer.imports.formats.contents import LeftOut, Location
from transfer.imports.formats.progress import Progress, Stage
from transfer.imports.models import CHANGES, Action, Item, ItemType

T = TypeVar("T")

AT_ONCE = 500
LONGEST_REASON = 600
SECONDS_FOR_A_STEP = 0.2


def new_item(location: Location, item_type: ItemType) -> Item:
    file = as_label(location.file)
    return Item(file=file, line=location.line, type=item_type, action=Action.CREATE, title=PurePosixPath(file).name)


def item_left_out(left_out: LeftOut, item_type: ItemType) -> Item:
    item = new_item(left_out.location, item_type)
    item.leave_out(as_label(left_out.reason), Action.ERROR if left_out.is_error else Action.SKIP)
    return item


def as_label(text: str) -> str:
    """A file's name, or a message that may quote the file."""
    return mask(" ".join(printable(text).split()))[:LONGEST_REASON]


def remarks_on(given: str, kept: str, *remarks: str) -> str:
    masked = _("A secret in it was masked.") if kept.count(MASK) > given.count(MASK) else ""
    return as_label(" ".join(filter(None, [*remarks, masked])))


def out_of_service(fields: Mapping[str, Any]) -> str:
    """Why a row with such a `status` must not come back to life, or ""."""
    reasons = {
        "retracted": _("It is marked as retracted."),
        "disabled": _("It is marked as disabled."),
        "superseded": _("It is marked as superseded."),
    }
    return reasons.get(fields.get("status", "").casefold(), "")


def fields_given(fields: Mapping[str, Any], names: Iterable[str], *, env_gives: str) -> list[str]:
    """An update changes only these: a table with no column of conditions must not take them away."""
    given = {*fields, env_gives} if fields.get("env") else set(fields)
    return [name for name in names if name in given and (name != "kind" or fields[name])]


def id_in(fields: Mapping[str, Any]) -> UUID | None:
    """A row's number would be taken for another file's, so only a UUID counts."""
    try:
        return UUID(fields.get("id") or "")
    except ValueError:
        return None


def iso_time(time: datetime | None) -> str | None:
    return time.isoformat() if time else None


def skip_repeats(items: Sequence[Item]) -> None:
    """A table's rows give way to the rest, since correcting its columns plans only them again."""
    first: dict[str, Item] = {}
    for item in sorted(items, key=lambda item: item.cells is not None):
        if item.sameness and item.action in CHANGES and (earlier := first.setdefault(item.sameness, item)) is not item:
            item.leave_out(_("It is the same as %(file)s.") % {"file": earlier.location})


def batched(things: Iterable[T], size: int) -> Iterator[list[T]]:
    listed = list(things)
    return (listed[start : start + size] for start in range(0, len(listed), size))


def batched_by_size(things: Iterable[T], size_of: Callable[[T], int], most: int, room: int) -> Iterator[list[T]]:
    """At most `most` in each, and no more than fit in `room`, unless one alone is larger."""
    batch: list[T] = []
    size = 0
    for thing in things:
        if batch and (len(batch) == most or size + size_of(thing) > room):
            yield batch
            batch, size = [], 0
        batch.append(thing)
        size += size_of(thing)
    if batch:
        yield batch


def in_steps(actor: Actor, things: Sequence[T], work: Callable[[T], object], progress: Progress, stage: Stage) -> None:
    """Work on each: in short transactions, unless the caller has one open."""
    done = 0
    while done < len(things):
        with ensure_scope(actor.workspace.pk):
            until = monotonic() + SECONDS_FOR_A_STEP
            while done < len(things) and monotonic() < until:
                work(things[done])
                done += 1
        progress.advance(stage, done / len(things))
