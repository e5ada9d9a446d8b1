"""Which tables a snapshot holds, and reading and writing their rows as JSON."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db import connection
from django.db.models import AutoField, Field, Model, QuerySet, TextField
from django.db.models.expressions import RawSQL

from governance.models import TenantModel
from governance.tenancy import current_workspace_id

ROWS_AT_ONCE = 1000

Row = dict[str, Any]

kept: list[type[TenantModel]] = []
omitted: list[type[TenantModel]] = []
_unaudited: list[Callable[[datetime], bool]] = []


def keep(*models: type[TenantModel]) -> None:
    kept.extend(models)


def omit(*models: type[TenantModel]) -> None:
    """Tables that are derived from others, or hold only work in progress."""
    omitted.extend(models)


def unaudited_change(since: Callable[[datetime], bool]) -> None:
    """Register something that calls for a new snapshot although it leaves no audit record."""
    _unaudited.append(since)


def has_unaudited_changes(since: datetime) -> bool:
    return any(has_changed(since) for has_changed in _unaudited)


def columns_of(model: type[Model]) -> list["Field[Any, Any]"]:
    """A serial id is left out: nothing points at it, and it would count other workspaces' rows."""
    fields = model._meta.concrete_fields
    return [field for field in fields if field.name != "workspace" and not isinstance(field, AutoField)]


def as_lines(rows: QuerySet[Any]) -> Iterator[str]:
    """Postgres writes the JSON, which is exact to the microsecond and many times quicker."""
    table = rows.model._meta.db_table
    pairs = ", ".join(f'\'{field.attname}\', "{table}"."{field.attname}"' for field in columns_of(rows.model))
    lines = rows.order_by("pk").values_list(RawSQL(f"jsonb_build_object({pairs})::text", [], TextField()), flat=True)
    return lines.iterator(ROWS_AT_ONCE)


def insert(model: type[TenantModel], rows: Sequence[Row]) -> None:
    """As they are, with no field filled in or touched. A column that they lack gets its default."""
    fields, table = columns_of(model), model._meta.db_table
    defaults = {field.attname: field.get_default() for field in fields if field.has_default()}
    columns = ", ".join(f'"{field.attname}"' for field in fields)
    with connection.cursor() as cursor:
        cursor.execute(
            f'insert into "{table}" (workspace_id, {columns}) '
            f'select %s, {columns} from jsonb_populate_recordset(null::"{table}", %s)',
            [current_workspace_id(), json.dumps([defaults | row for row in rows], cls=DjangoJSONEncoder)],
        )


class StatisticsUpdater:
    """Tells Postgres each time that some tables have doubled within one long transaction.

    Autovacuum cannot see the new rows and may record the tables as empty. Then each key is checked by a scan.
    Work that commits as it goes need not wait for a table that another is analysing, or interrupt its vacuum.
    """

    def __init__(self, *models: type[Model], waits: bool = True) -> None:
        self._options = "" if waits else "(skip_locked)"
        self._tables = ", ".join(f'"{model._meta.db_table}"' for model in models)
        self._rows, self._next = 0, ROWS_AT_ONCE

    def by(self, rows: int) -> None:
        self._rows += rows
        if self._rows >= self._next:
            self._next = 2 * self._rows
            with connection.cursor() as cursor:
                cursor.execute(f"analyze {self._options} {self._tables}")


def as_instance(model: type[Model], row: Mapping[str, Any]) -> Any:
    fields = (field for field in columns_of(model) if field.attname in row)
    return model(**{field.attname: field.to_python(row[field.attname]) for field in fields})
