from django.urls import include, path
from django.views.generic import RedirectView

from governance.views import logins, preferences
from seconded import views

APPS = (
    "dashboard",
    "transfer.imports",
    "transfer.exports",
    "assistant",
    "reviews",
    "recall",
    "knowledge",
    "memory",
    "governance",
)

urlpatterns = [
    path("", views.home, name="home"),
    path("api/v1/", include("seconded.api_urls")),
    path("", include("seconded.monitoring.urls")),
    path("", include("gateways.urls")),
    path("", include("accounts.urls")),
    path("api/docs", views.api_docs, name="api-docs"),
    path("approve-login/<str:ticket>", logins.approve, name="approve-login"),
    path("language", preferences.language, name="language"),
    path("w/<slug:workspace>", RedirectView.as_view(pattern_name="overview")),
    *(path("w/<slug:workspace>/", include(f"{app}.urls")) for app in APPS),
]

handler400 = views.bad_request
handler404 = views.not_found
handler500 = views.server_error
