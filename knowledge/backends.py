"""Answers `user.has_perm("knowledge.review_entry", entry)` by the product's own rule."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Model
from guardian.backends import ObjectPermissionBackend

from governance import grants
from governance.models import Member, Right
from governance.tenancy import ensure_scope
from knowledge.models import Collection, Entry


class RightsBackend(ObjectPermissionBackend):
    """guardian's own backend knows nothing of roles, teams or suspension, so this one's no is final."""

    def has_perm(self, user_obj: Any, perm: str, obj: Model | None = None) -> bool:
        if perm.removeprefix("knowledge.") not in self.get_all_permissions(user_obj, obj):
            raise PermissionDenied
        return True

    def get_all_permissions(self, user_obj: Any, obj: Model | None = None) -> set[str]:
        if not (user_obj.is_authenticated and isinstance(obj, Collection | Entry)):
            return set()
        with ensure_scope(obj.workspace_id):
            member = Member.objects.filter(user=user_obj).first()
            return {grants.codename(right, obj) for right in Right if member and obj.allows(member, right)}
