"""A person's own language and time zone. They hold in every workspace, so they are in no workspace's audit log."""

from governance.console.time_zones import require_zone
from governance.models import User


def choose_preferences(*, user: User, language: str | None = None, time_zone: str | None = None) -> User:
    """An empty one follows the workspace's language, or the browser's clock."""
    user.language = user.language if language is None else language
    user.time_zone = user.time_zone if time_zone is None else time_zone and require_zone(time_zone)
    user.save(update_fields=["language", "time_zone"])
    return user
