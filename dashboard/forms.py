"""The page's sections. Each is a form that knows which actions keep its settings."""

from collections.abc import Mapping
from typing import Any, ClassVar

from django import forms
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from assistant.actions import policy as ask
from assistant.models import AskPolicy
from governance import limits
from governance.actions import workspaces
from governance.actions.schedules import change_schedule
from governance.actors import Actor
from governance.forms import ContextField, EditForm
from governance.models import Every, Schedule, Scheduled, UpkeepPolicy
from governance.sweeps import policy as upkeep
from memory.unrecognised_names import unrecognised_names
from reviews.actions.policy import MAX_FAILURE_LIMIT, MAX_REVIEW_DAYS, change_review_policy
from reviews.checks.findings import DoubtKind
from reviews.models import ReviewPolicy

BOUNDS = workspaces.BOUNDS | upkeep.BOUNDS | ask.BOUNDS


class Section(EditForm):
    """Its fields are named as the workspace's settings and the upkeep policy's are."""

    name: ClassVar[str]
    heading: ClassVar[StrOrPromise]
    intro: ClassVar[StrOrPromise] = ""

    def __init__(self, data: Any, actor: Actor) -> None:
        super().__init__(data, current=self.settings(actor))
        for name in self.fields.keys() & BOUNDS:
            self.fields[name].widget.attrs.update(zip(("min", "max"), BOUNDS[name], strict=True))

    def settings(self, actor: Actor) -> dict[str, Any]:
        return vars(UpkeepPolicy.objects.get()) | vars(actor.workspace)

    def save(self, actor: Actor) -> None:
        changes = self.changes
        if for_upkeep := {name: changes.pop(name) for name in upkeep.BOUNDS if name in changes}:
            upkeep.change_upkeep_policy(actor=actor, **for_upkeep)
        if changes:
            workspaces.change_workspace(actor=actor, **changes)


def number(label: StrOrPromise, effect: StrOrPromise, **limits: Any) -> forms.IntegerField:
    return forms.IntegerField(label=label, help_text=effect, **limits)


class Review(Section):
    name, heading = "review", _("Review")

    browser_only = forms.BooleanField(
        label=_("Sign-offs must come from the browser"),
        required=False,
        help_text=_("An agent with a shell can read its owner's key. With this on, no key can sign."),
    )
    review_days = number(
        _("Days until a review is due"),
        _("After this it is overdue, and its reviewers are chased."),
        min_value=1,
        max_value=MAX_REVIEW_DAYS,
    )
    notice_days = number(
        _("Days of notice before a term ends"),
        _("The entry's owner is then asked whether it is still true. At most half the term."),
        min_value=1,
        max_value=MAX_REVIEW_DAYS,
    )
    failure_limit = number(
        _("Failures that open a re-review"),
        _("A member and their agents count once for each place."),
        min_value=1,
        max_value=MAX_FAILURE_LIMIT,
    )
    blocking_kinds = forms.MultipleChoiceField(
        label=_("Doubts that block publishing"),
        required=False,
        choices=[choice for choice in DoubtKind.choices if choice[0] != DoubtKind.REVIEWER],
        widget=forms.CheckboxSelectMultiple({"class": "ticks"}),
        help_text=_("Nothing is published while one of these is open. Reviewers choose for each doubt of their own."),
    )

    def settings(self, actor: Actor) -> dict[str, Any]:
        return vars(ReviewPolicy.objects.get())

    def save(self, actor: Actor) -> None:
        change_review_policy(actor=actor, **self.changes)


class Fading(Section):
    name, heading = "caps", _("Fading and caps")
    intro = _("Sweeps archive memories by these. Archiving can be previewed and undone.")

    one_off_days = number(_("Days that a one-off lasts"), _("It then expires, unless its owner keeps it."))
    stale_days = number(
        _("Days until a memory is stale"),
        _("An episodic memory is archived only if nobody has written or recalled it for this long."),
    )
    score_floor = forms.FloatField(
        label=_("Score floor"), help_text=_("And only if it has faded below this, on a scale from 0 to 1.")
    )
    episodic_cap = number(_("Most episodic memories"), _("For each agent. The faintest above it are archived."))
    semantic_cap = number(_("Most semantic memories"), _("For each agent. The faintest above it are archived."))
    skill_cap = number(_("Most skill memories"), _("For each agent. The faintest above it are archived."))
    unused_days = number(_("Days until an entry is unused"), _("Its owner is then asked whether it is needed."))


class Retention(Section):
    name, heading = "retention", _("Retention")
    intro = _("What is deleted by these does not come back when the number is raised again.")

    idle_minutes = number(_("Minutes until a silent session ends"), _("Its last lessons are captured then."))
    event_days = number(_("Days that events are kept"), _("What was said in sessions. Memories from it stay."))
    receipt_days = number(_("Days that receipts are kept"), _("A retraction still finds its readers afterwards."))
    archive_days = number(_("Days in the archive"), _("After this, an archived or merged memory is deleted."))
    grace_days = number(
        _("Days that a removed member's memories are kept"),
        _("They are then erased. It applies to those who are removed from now on."),
    )
    snapshots_kept = number(_("Latest snapshots kept"), _("Erased text stays in a snapshot until it is pruned."))
    snapshot_weeks = number(_("Weekly snapshots kept"), _("Besides those, the last of each of this many weeks."))


class Schedules(Section):
    name, heading = "schedules", _("Schedules")
    intro = _("By the workspace's clocks. Expiry and retention need no schedule: they happen as they fall due.")
    template_name = "dashboard/schedules.html"

    EFFECTS: ClassVar[Mapping[Scheduled, StrOrPromise]] = {
        Scheduled.SNAPSHOT: _("Takes and verifies a backup, if anything has changed."),
        Scheduled.SWEEP: _("Archives and merges memories, and chases what is overdue."),
        Scheduled.DIGEST: _("Sends each member one email with the notices that they have not seen."),
    }

    def __init__(self, data: Any, actor: Actor) -> None:
        super().__init__(data, actor)
        weekdays = [(day + 1, name) for day, name in WEEKDAYS.items()]
        clock = forms.TimeInput({"type": "time"}, format="%H:%M")
        for name in Scheduled:
            self.fields |= {
                f"{name}-every": forms.ChoiceField(label=_("How often"), choices=Every.choices),
                f"{name}-weekday": forms.TypedChoiceField(label=_("Day, if weekly"), coerce=int, choices=weekdays),
                f"{name}-at": forms.TimeField(label=_("Time"), widget=clock),
            }

    def settings(self, actor: Actor) -> dict[str, Any]:
        return {f"{each.name}-{part}": value for each in Schedule.objects.all() for part, value in vars(each).items()}

    def rows(self) -> list[tuple[StrOrPromise, StrOrPromise, list[forms.BoundField]]]:
        return [
            (name.label, effect, [field for field in self if field.name.startswith(name)])
            for name, effect in self.EFFECTS.items()
        ]

    def save(self, actor: Actor) -> None:
        for name in Scheduled:
            changes = {key.partition("-")[2]: value for key, value in self.changes.items() if key.startswith(name)}
            if changes:
                change_schedule(actor=actor, name=name, **changes)


class AliasesField(ContextField):
    separator, joiner = r"[,，;；\n]", "\n"
    widget: Any = forms.Textarea({"rows": 6})


class Aliases(Section):
    name, heading = "aliases", _("Aliases")

    aliases = AliasesField(
        label=_("Other spellings in contexts"),
        help_text=_("One to a line. With production=prod, a condition on env=prod also holds where env=production."),
    )


class Environments(Section):
    name, heading = "environments", _("Environments")
    intro = _("Hooks read hosts, clusters and profiles from commands. Words such as prod and staging need no pattern.")
    template_name = "dashboard/environments.html"

    environments = AliasesField(
        label=_("Patterns for names"),
        help_text=_("One to a line, such as *.eu.internal=prod. The longest pattern that matches wins."),
    )

    def __init__(self, data: Any, actor: Actor) -> None:
        super().__init__(data, actor)
        self.unrecognised = unrecognised_names(actor)


class Quotas(Section):
    name, heading = "quotas", _("Rate limits and quotas")
    intro = _("Past one of these, a request is refused and told when to try again. The server may set lower ones.")

    key_requests_per_minute = number(_("Requests a minute, for each key"), _("Stops one runaway agent."))
    requests_per_minute = number(
        _("Requests a minute, in all"), _("For all keys together. The console is not counted.")
    )
    key_writes_per_day = number(_("Writes a day, for each key"), _("Each memory, event and imported row is one."))
    writes_per_day = number(
        _("Writes a day, in all"), _("For all keys and the console, from the workspace's midnight.")
    )

    def settings(self, actor: Actor) -> dict[str, Any]:
        return limits.limits_in_force(actor.workspace)


class Ask(Section):
    name, heading = "ask", _("Ask")

    confirm_in_browser = forms.BooleanField(
        label=_("Calls are confirmed only in the browser"),
        required=False,
        help_text=_("An agent with a shell can read its owner's key, and could confirm with it."),
    )
    daily_tokens = number(_("Tokens a day"), _("For the whole workspace. Leave it empty for no cap."), required=False)
    max_steps = number(_("Most steps for one question"), _("It then stops, and shows the best passages that it has."))

    def settings(self, actor: Actor) -> dict[str, Any]:
        return vars(AskPolicy.current())

    def save(self, actor: Actor) -> None:
        ask.change_ask_policy(actor=actor, **self.changes)


SECTIONS = (Review, Fading, Retention, Schedules, Aliases, Environments, Quotas, Ask)
