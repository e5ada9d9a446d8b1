"""Holding a numeric setting to its range."""

from collections.abc import Mapping
from typing import TypeVar

from django.utils.translation import gettext as _

from governance.errors import Invalid

N = TypeVar("N", bound=float)


def require_within(bounds: Mapping[str, tuple[int, int]], settings: Mapping[str, N]) -> Mapping[str, N]:
    for name, value in settings.items():
        least, most = bounds[name]
        if not least <= value <= most:
            message = _("“%(field)s” must be from %(least)d to %(most)d.")
            raise Invalid(message % {"field": name, "least": least, "most": most}, field=name)
    return settings
