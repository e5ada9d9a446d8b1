from allauth.account.utils import get_next_redirect_url
from allauth.socialaccount.providers.base import AuthProcess
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST

from accounts.oidc import OidcClient
from accounts.throttling import count_attempt


@require_POST
def start(request: HttpRequest) -> HttpResponse:
    """A page that moves on by itself, and not a redirect.

    Browsers hold every redirect after a form to the policy's `form-action`, and a provider may pass the person on to
    hosts that we cannot know.
    """
    provider = OidcClient(request).get_provider()
    count_attempt(request, "login")
    url = provider.redirect(request, AuthProcess.LOGIN, next_url=get_next_redirect_url(request))["Location"]
    response = render(request, "accounts/to_provider.html", {"url": url, "name": provider.name})
    response["Refresh"] = f"0; url={url}"
    return response


@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    response: HttpResponse = OAuth2CallbackView.adapter_view(OidcClient(request))(request)
    return response
