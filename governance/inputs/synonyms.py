"""What a workspace's synonyms may be. They are read with the workspace on every request, so they are kept small."""

import re
from collections.abc import Sequence

from django.utils.translation import gettext as _

from governance.errors import Invalid, about_item
from governance.inputs.text import clean_line

MAX_GROUPS = 500
MAX_PHRASES = 20
MAX_PHRASE = 100
MAX_CHARACTERS = 40_000

# The console sets phrases apart with these, so no phrase may hold one.
COMMAS = re.compile(r"[,，、]")


def clean_synonyms(groups: Sequence[Sequence[str]]) -> list[list[str]]:
    """Distinct groups of distinct phrases, in their order and as they were first spelled."""
    if len(groups) > MAX_GROUPS:
        raise _too_long(_("A workspace has at most %(limit)d groups of synonyms.") % {"limit": MAX_GROUPS})
    if sum(len(phrase) for group in groups for phrase in group) > MAX_CHARACTERS:
        raise _too_long(_("Synonyms have at most %(limit)d characters in all.") % {"limit": MAX_CHARACTERS})
    cleaned: dict[frozenset[str], list[str]] = {}
    for number, group in enumerate(groups, start=1):
        with about_item(_("Group %(number)d") % {"number": number}):
            if phrases := _clean_group(group):
                cleaned.setdefault(frozenset(phrases), list(phrases.values()))
    return list(cleaned.values())


def _clean_group(group: Sequence[str]) -> dict[str, str]:
    if len(group) > MAX_PHRASES:
        raise _too_long(_("A group has at most %(limit)d phrases.") % {"limit": MAX_PHRASES})
    phrases: dict[str, str] = {}
    for phrase in filter(None, (clean_line(each, field="synonyms", limit=MAX_PHRASE) for each in group)):
        if COMMAS.search(phrase):
            raise _invalid(_("“%(phrase)s” has a comma. Give each phrase by itself."), phrase)
        if not any(character.isalnum() for character in phrase):
            raise _invalid(_("“%(phrase)s” has no letter or digit to search for."), phrase)
        phrases.setdefault(phrase.casefold(), phrase)
    if len(phrases) == 1:
        raise _invalid(_("“%(phrase)s” needs another phrase that means the same."), *phrases.values())
    return phrases


def _invalid(message: str, phrase: str) -> Invalid:
    return Invalid(message % {"phrase": phrase}, field="synonyms")


def _too_long(message: str) -> Invalid:
    return Invalid(message, field="synonyms", code="too_long")
