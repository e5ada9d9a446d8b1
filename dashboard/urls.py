from django.urls import path

from dashboard.views import home
from dashboard.views.health import health_page, list_page
from dashboard.views.policy import policy

urlpatterns = [
    path("home", home.overview, name="overview"),
    path("home/work-alone", home.work_alone, name="work-alone"),
    path("health", health_page, name="health"),
    path("health/<slug:figure>/<slug:part>", list_page, name="health-list"),
    path("policy", policy, name="policy"),
]
