"""The admins' page of invitations, and the page that an invitation leads to."""

from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from accounts import vouched_sign_in
from accounts.actions import invitations as actions
from accounts.actions.ownership import account_for
from accounts.forms import AcceptanceForm, InvitationForm, NewAccountForm
from accounts.models import Invitation, Status
from accounts.throttling import throttle_bad_links
from governance.actors import Actor
from governance.forms import show_refusals_on
from governance.models import Scope, Team, User, memberships_of
from governance.views.base import console_view, go_to, page_of, posted


@console_view
def invitation_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require(Scope.ADMIN)
    teams = {team.pk: team for team in Team.objects.order_by("name")}
    form = InvitationForm(posted(request), teams.values())
    if form.is_valid():
        with show_refusals_on(form):
            return _invited(request, actor, actions.invite(actor=actor, **form.cleaned_data))
    page = page_of(request, Invitation.objects.visible_to(actor).order_by("-created_at", "pk"))
    context = {
        "form": form,
        "page": page,
        "rows": [(each, [teams[pk].name for pk in each.teams if pk in teams]) for each in page],
        "sends_email": settings.SECONDED_SENDS_EMAIL,
    }
    return render(request, "accounts/invitations.html", context)


def _invited(request: HttpRequest, actor: Actor, invited: actions.Invited) -> HttpResponse:
    if invited.already_members:
        messages.info(
            request, _("Already in the workspace: %(emails)s.") % {"emails": ", ".join(invited.already_members)}
        )
    if invited.links:
        context = {"links": invited.links.items(), "expires_at": invited.invitations[0].expires_at}
        return render(request, "accounts/invitation_links.html", context)
    count = len(invited.invitations)
    message = ngettext("%(count)d invitation is on its way.", "%(count)d invitations are on their way.", count)
    messages.success(request, message % {"count": count})
    return go_to(actor, "invitations")


@require_POST
@console_view
def revoke(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    invitation = Invitation.objects.visible_to(actor).find(pk)
    actions.revoke_invitation(actor=actor, invitation=invitation)
    messages.success(request, _("The invitation to %(email)s no longer works.") % {"email": invitation.email})
    return go_to(actor, "invitations")


def invitation_page(request: HttpRequest, token: str) -> HttpResponse:
    """Only a POST accepts, so a mail scanner or a chat's preview does not."""
    user = request.user if request.user.is_authenticated else None
    with throttle_bad_links(request):
        invitation = actions.find_invitation(token)
        if user and _has_come_in(user, invitation):
            return _inside(invitation)
        actions.require_usable(invitation)
    if settings.LANGUAGE_COOKIE_NAME not in request.COOKIES and invitation.workspace.language != settings.LANGUAGE_CODE:
        translation.activate(invitation.workspace.language)

    if user and user.email != invitation.email:
        return _page(request, invitation, step="sign_out")
    if user is None and (holder := account_for(invitation.email)):
        if holder.is_proven or not invitation.proves_address:
            return _page(request, invitation, step="sign_in")
        if request.method == "POST":
            return vouched_sign_in.start_sign_in(request, holder, proves_address=True, destination=request.path)
        return _page(request, invitation, step="claim")
    return _accept(request, invitation, user)


def _accept(request: HttpRequest, invitation: Invitation, user: User | None) -> HttpResponse:
    names = [member.name for member in memberships_of(user)] if user else []
    form = (AcceptanceForm if user else NewAccountForm)(posted(request), initial={"name": names[-1] if names else ""})
    if form.is_valid():
        with show_refusals_on(form):
            member = actions.accept_invitation(invitation=invitation, user=user, **form.cleaned_data)
            inside = _inside(invitation)
            return inside if user else vouched_sign_in.sign_in(request, member.user, inside["Location"])
    return _page(request, invitation, step="accept", form=form)


def _has_come_in(user: User, invitation: Invitation) -> bool:
    return invitation.status == Status.ACCEPTED and user.email == invitation.email


def _inside(invitation: Invitation) -> HttpResponse:
    return redirect("overview", invitation.workspace.slug)


def _page(request: HttpRequest, invitation: Invitation, **context: Any) -> HttpResponse:
    context |= {"invitation": invitation, "provider": settings.SECONDED_OIDC}
    return render(request, "accounts/invitation.html", context)
