"""The console's forms. What the apps above build theirs from is here; the other modules go with those of `views`."""

from governance.forms.base import ConsoleForm, show_refusals_on
from governance.forms.edits import EditForm
from governance.forms.fields import (
    ContextField,
    LastDayField,
    LinesField,
    RowField,
    SecretField,
    TextField,
    WordsField,
    choice_label,
)
from governance.forms.pickers import MemberField, MembersField
