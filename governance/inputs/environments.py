"""A workspace's patterns for the names of hosts, clusters and profiles."""

import re
from collections.abc import Mapping

from django.utils.translation import gettext as _

from governance.errors import Invalid
from governance.inputs.text import clean_context

_GLOB = re.compile(r"[\w.:/@*?-]+")


def clean_environments(patterns: Mapping[str, str]) -> dict[str, str]:
    cleaned = clean_context(patterns, field="environments")
    for pattern in cleaned:
        if not _GLOB.fullmatch(pattern):
            message = _("“%(pattern)s” is not a pattern. Write a name with * or ?, such as prod-*.")
            raise Invalid(message % {"pattern": pattern}, field="environments")
    return cleaned
