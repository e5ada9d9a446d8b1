"""Every app's verbs, and the words for its codes.

An app lists its own as `class Verb(TextChoices)` in its `verbs.py`. A verb's label is a translated sentence, in which
`%(who)s` is the actor, `%(what)s` is the target, and any other name is one of the record's details:

    HANDED_OVER = "entry.handed_over", _("%(who)s handed the entry %(what)s over to %(owner)s")

Beside them, `WORDS` names its families of verbs, system actors and details, unless a model is called the same.
`CHOICES` has the labels of each detail's values.
"""

from functools import cache
from importlib import import_module
from types import ModuleType

from django.apps import apps
from django.utils.functional import Promise
from django.utils.module_loading import module_has_submodule
from django_stubs_ext import StrOrPromise

from governance.snapshots import restore_in_place


@cache
def labels() -> dict[str, StrOrPromise]:
    return dict(sorted((verb.value, verb.label) for module in _modules() for verb in module.Verb))


def family_of(verb: str) -> str:
    return verb.partition(".")[0]


def word_for(code: str) -> str:
    """One that this release does not know stays as it is."""
    return str(_words().get(code) or _words().get(code.replace("_", ""), code))


def label_of(detail: str, value: str | int) -> str:
    return str(_choices().get((detail, value)) or (word_for(value) if isinstance(value, str) else value))


@cache
def _words() -> dict[str, StrOrPromise]:
    names = {str(model._meta.model_name): model._meta.verbose_name for model in apps.get_models()}
    declared = {code: word for module in _modules() for code, word in getattr(module, "WORDS", {}).items()}
    return (
        restore_in_place.labels | {code: name for code, name in names.items() if isinstance(name, Promise)} | declared
    )


@cache
def _choices() -> dict[tuple[str, str | int], StrOrPromise]:
    declared = (each for module in _modules() for each in getattr(module, "CHOICES", {}).items())
    return {(detail, value): label for detail, choices in declared for value, label in choices}


def _modules() -> list[ModuleType]:
    with_verbs = (app for app in apps.get_app_configs() if module_has_submodule(app.module, "verbs"))
    return [import_module(f"{app.name}.verbs") for app in with_verbs]
