from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django.views.i18n import set_language

from governance.actions.preferences import choose_preferences
from governance.actors import Actor
from governance.forms.preferences import PreferencesForm
from governance.models import Language, User
from governance.views.base import console_view, edits_private_data, go_to, posted


@console_view
@edits_private_data
def preferences(request: HttpRequest, actor: Actor) -> HttpResponse:
    user = User.objects.get(pk=actor.member.user_id)
    form = PreferencesForm(posted(request), current=vars(user))
    if not form.is_valid():
        return render(request, "governance/preferences.html", {"form": form})
    choose_preferences(user=user, **form.changes)
    with translation.override(user.language or actor.workspace.language):
        messages.success(request, _("Saved."))
    response = go_to(actor, "preferences")
    # The cookie is for the pages outside any workspace.
    if user.language:
        response.set_cookie(settings.LANGUAGE_COOKIE_NAME, user.language)
    else:
        response.delete_cookie(settings.LANGUAGE_COOKIE_NAME)
    return response


@require_POST
def language(request: HttpRequest) -> HttpResponse:
    if isinstance(request.user, User) and request.POST.get("language") in Language.values:
        choose_preferences(user=request.user, language=request.POST["language"])
    return set_language(request)
