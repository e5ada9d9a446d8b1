"""Finding a snapshot's rows by a column, without holding its tables in memory."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import IO, TypeVar

from django.db.models import Model

from governance.snapshots import tables
from governance.snapshots.archive import Archive

M = TypeVar("M", bound=Model)


class Lookup:
    """A table is copied to the scratch file the first time that it is asked about."""

    def __init__(self, archive: Archive, scratch: IO[bytes]) -> None:
        self._archive, self._scratch = archive, scratch
        self._offsets: dict[tuple[type[Model], str], dict[str, list[int]]] = {}

    def prepare(self, model: type[Model], *columns: str) -> None:
        """It reads the whole table, so call it before taking a lock."""
        if missing := [column for column in columns if (model, column) not in self._offsets]:
            self._offsets |= {(model, column): defaultdict(list) for column in missing}
            offset = self._scratch.seek(0, 2)
            for row in self._archive.rows(model._meta.label_lower):
                for column in missing:
                    self._offsets[model, column][row[column]].append(offset)
                offset += self._scratch.write(f"{json.dumps(row)}\n".encode())

    def find(self, model: type[M], column: str, values: Iterable[object]) -> list[M]:
        self.prepare(model, column)
        found = []
        for offset in sorted(at for value in set(values) for at in self._offsets[model, column].get(str(value), ())):
            self._scratch.seek(offset)
            found.append(tables.as_instance(model, json.loads(self._scratch.readline())))
        return found
