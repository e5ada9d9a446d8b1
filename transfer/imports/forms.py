from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext_lazy as _

from governance.errors import Invalid
from governance.forms import ConsoleForm
from governance.forms.fields import LinesField
from transfer.imports.formats.contents import Upload
from transfer.imports.formats.dates import DateOrder
from transfer.imports.formats.fields import FIELDS
from transfer.imports.models import Import


def as_uploads(
    files: Sequence["UploadedFile[Any]"], paths: Sequence[str], projects: Sequence[str] = ()
) -> list[Upload]:
    """A form drops the folders from a file's name, so they come in fields of their own."""
    if paths and len(paths) != len(files):
        raise Invalid(_("Give one “path” for each “file”, or none."), field="path")
    if projects and len(projects) != len(files):
        raise Invalid(_("Give one “project” for each “file”, or none."), field="project")
    if not files:
        raise Invalid(_("Choose at least one file."), field="file")
    names = paths or [file.name or "" for file in files]
    return [Upload(name, file.read(), project) for name, file, project in zip_longest(names, files, projects)]


class DestinationForm(ConsoleForm):
    to = forms.ChoiceField(
        label=_("Import into"),
        help_text=_("Memories stay private. What goes to a collection is reviewed like any other promotion."),
    )
    applies_when = LinesField(
        label=_("Applies when"), help_text=_("Optional. Added to everything in the files, like project=acme/api.")
    )


class ColumnsForm(ConsoleForm):
    def __init__(self, data: Any, preview: Import) -> None:
        super().__init__(data)
        self._names = [name for name, _field in preview.columns]
        choices = {"": _("(leave it out)"), **{field: label for field, (label, _names) in FIELDS.items()}}
        for at, (name, field) in enumerate(preview.columns):
            offered = choices | {field: choices.get(field, field)}
            self.fields[f"column{at}"] = forms.ChoiceField(label=name, choices=offered, initial=field, required=False)
        self.fields["date_order"] = forms.ChoiceField(
            label=_("03/04/2027 means"),
            choices=[("", _("(refuse such dates)")), *DateOrder.choices],
            initial=preview.date_order,
            required=False,
        )

    @property
    def corrections(self) -> dict[str, Any]:
        columns = {name: self.cleaned_data[f"column{at}"] for at, name in enumerate(self._names)}
        return {"columns": columns, "date_order": self.cleaned_data["date_order"]}
