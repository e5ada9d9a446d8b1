"""The conditions that an import adds to what its files say: those that were asked for, and an `AGENTS.md`'s project."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from governance import conditions
from governance.conditions import Condition
from seconded_client.rule_files import holds_rules, is_an_assistants_home, ruled_folder
from transfer.imports.formats.contents import Row
from transfer.imports.items import as_label
from transfer.imports.models import Import


class AddedConditions:
    def __init__(self, preview: Import, files: Iterable[str]) -> None:
        self._asked, self._named = preview.applies_when, preview.projects
        paths = set(map(PurePosixPath, files))
        self._roots = {ruled_folder(path) for path in paths if holds_rules(path)}
        self._homes = {path.parent for path in paths if is_an_assistants_home([path.name])}

    def added_to(self, row: Row) -> Row:
        own, path = row.fields.get("applies_when", []), PurePosixPath(row.location.file)
        is_stated = "project" in keys_of([*own, *self._asked]) or row.fields.get("type")
        if is_stated or not holds_rules(path) or path.parent in self._homes:
            return replace(row, added_when=self._asked) if self._asked else row
        name = self._named.get(as_label(row.location.file))
        if project := self._by_folder(path) if name is None else name:
            return replace(row, added_when=[*self._asked, str(Condition("project", "=", (project,)))])
        remark = _("Its project is not known, so it applies to all. To narrow it, import it with project=NAME.")
        return replace(row, added_when=self._asked, remark=row.remark or (remark if name is None else ""))

    def _by_folder(self, path: PurePosixPath) -> str:
        """A package's own rules belong to the repository around it, which has such a file too."""
        if (folder := ruled_folder(path)) is None:
            return ""
        return next((each.name for each in [*reversed(folder.parents), folder] if each in self._roots), "")


def keys_of(lines: Iterable[str]) -> set[str]:
    return {condition.key for line in lines if (condition := conditions.parse(line))}


def with_added(lines: Sequence[str], added: Sequence[str]) -> list[str]:
    """For a change to what is there. An added condition takes the place of one on the same key."""
    return list(dict.fromkeys([*(line for line in lines if not keys_of([line]) & keys_of(added)), *added]))
