from uuid import UUID

from django.contrib import messages
from django.db.models import Max, OuterRef, Prefetch, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from governance.actions.members import add_member, change_member, is_last_admin, present_member
from governance.actors import Actor
from governance.admission import urgent
from governance.errors import Conflict
from governance.forms import show_refusals_on
from governance.forms.access import GivingBackForm
from governance.forms.members import MemberFilterForm, MemberForm
from governance.models import Key, Member, Scope, Team
from governance.verbs import Verb
from governance.views.base import console_view, edits_team_data, go_to, page_of, posted


@console_view
def member_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require(Scope.ADMIN)
    form = MemberFilterForm(request.GET)
    wanted = form.cleaned_data if form.is_valid() else {}
    last_use = Key.objects.filter(member=OuterRef("pk")).values("member").annotate(at=Max("last_used_at")).values("at")
    members = Member.objects.visible_to(actor).matching(**wanted).annotate(last_used_at=Subquery(last_use))
    context = {
        "form": form,
        "removed": wanted.get("removed"),
        "page": page_of(
            request, members.prefetch_related(Prefetch("teams", Team.objects.order_by("name"))).order_by("name", "pk")
        ),
        "removed_count": Member.objects.matching(removed=True).count(),
    }
    return render(request, "governance/members.html", context)


@console_view
@urgent
@edits_team_data
def member_page(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    actor.require(Scope.ADMIN)
    member = Member.objects.visible_to(actor).find(pk)
    is_taking_back = "take_back" in request.POST
    if request.method == "POST" and not is_taking_back:
        present_member(member)  # Not on the form, where the button that takes them back would stand in place of Save.
    form = MemberForm(posted(request), current=vars(member))
    form.assume(member.removed_at, otherwise=_("They have been removed or taken back since you opened this page."))
    if form.is_valid():
        with show_refusals_on(form):
            if is_taking_back:
                add_member(actor=actor, email=member.user.email, **form.cleaned_data)
            elif form.changes:
                member = change_member(actor=actor, member=member, **form.changes)
            messages.success(request, _("Saved."))
            return _back_to(actor, member)
    context = {
        "member": member,
        "form": form,
        "reinstating": GivingBackForm(None, member, Verb.MEMBER_CHANGED),
        "is_last_admin": is_last_admin(member),
        "teams": member.teams.order_by("name"),
        "page": page_of(
            request, Key.objects.visible_to(actor).in_force().filter(member=member).order_by("-created_at")
        ),
    }
    return render(request, "governance/member.html", context)


@require_POST
@console_view
@urgent
@edits_team_data
def suspend(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    member = Member.objects.visible_to(actor).find(pk)
    if "reinstate" in request.POST and (
        errors := GivingBackForm(request.POST, member, Verb.MEMBER_CHANGED).non_field_errors()
    ):
        raise Conflict(str(errors[0]))
    member = change_member(actor=actor, member=member, is_active="reinstate" in request.POST)
    message = _("%(name)s is back, and their keys work again.") if member.is_active else _("%(name)s is suspended.")
    messages.success(request, message % {"name": member.name})
    return _back_to(actor, member)


def _back_to(actor: Actor, member: Member) -> HttpResponse:
    has_stepped_down = member == actor.member and not Member.objects.admins().filter(pk=member.pk).exists()
    return redirect("home") if has_stepped_down else go_to(actor, "member", member.pk)
