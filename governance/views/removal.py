from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from governance import succession
from governance.actions import remove_member
from governance.actions.members import is_last_admin, present_member
from governance.actors import Actor
from governance.admission import urgent
from governance.forms import show_refusals_on
from governance.forms.removal import RemovalForm
from governance.models import Member, Scope
from governance.views.base import console_view, go_to, posted


@console_view
@urgent
def remove(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    member = present_member(Member.objects.visible_to(actor).find(pk))
    is_leaving = member == actor.member
    if not is_leaving:
        actor.require(Scope.ADMIN)
    stranded = succession.stranded_by(actor, member)
    others, usual = (
        Member.objects.active().exclude(pk=pk).order_by("name"),
        remove_member.usual_successor(actor, member),
    )
    form = RemovalForm(posted(request), others, usual, offers_access=any(each.may_grant for each in stranded))
    if form.is_valid():
        with show_refusals_on(form):
            remove_member.remove_member(actor=actor, member=member, **form.cleaned_data)
            messages.success(request, _("%(name)s has been removed.") % {"name": member.name})
            return redirect("home") if is_leaving else go_to(actor, "members")
    context = {
        "member": member,
        "form": form,
        "is_leaving": is_leaving,
        "is_last_admin": is_last_admin(member),
        "stranded": succession.by_collection(stranded),
    }
    return render(request, "governance/remove_member.html", context)
