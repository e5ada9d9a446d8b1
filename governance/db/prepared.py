"""Prepared SQL, for the few queries that run on every prompt.

Building a queryset, and planning it under row-level security, each cost more than running it. A statement must name
`%(workspace)s` for each tenant table that it reads, since it is the ORM's half of the seal that it goes round.
"""

import json
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.postgresql.base import ServerBindingCursor
from django.db.models import JSONField, Model

from governance.tenancy import current_workspace_id

M = TypeVar("M", bound=Model)

_binding_cursor: Any = ServerBindingCursor  # Its stubs lack its constructor.


class PreparedQuery:
    def __init__(self, sql: str) -> None:
        self._sql = " ".join(sql.split())

    def rows(self, **values: Any) -> list[tuple[Any, ...]]:
        connection = connections[DEFAULT_DB_ALIAS]
        connection.ensure_connection()
        # Django's own cursors fill in their parameters on the client, and so can never be prepared.
        with connection.make_cursor(_binding_cursor(connection.connection)) as cursor:
            cursor.execute(self._sql, {"workspace": current_workspace_id(), **values})
            return list(cursor.fetchall())


class Columns(Generic[M]):
    """A model's columns in a statement's select list, and the way back from a row to an instance."""

    def __init__(self, model: type[M], alias: str, *, defer: Collection[str] = ()) -> None:
        fields = [field for field in model._meta.concrete_fields if field.name not in defer]
        self._model, self._names = model, [field.attname for field in fields]
        self._json = [position for position, field in enumerate(fields) if isinstance(field, JSONField)]
        self._sql = ", ".join(f'{alias}."{field.column}"' for field in fields)

    def __str__(self) -> str:
        return self._sql

    def take(self, row: Iterator[Any]) -> M:
        values = list(islice(row, len(self._names)))
        for position in self._json:
            values[position] = values[position] and json.loads(values[position])
        return self._model.from_db(DEFAULT_DB_ALIAS, self._names, values)
