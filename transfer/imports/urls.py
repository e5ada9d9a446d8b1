from django.urls import path

from transfer.imports import views

urlpatterns = [
    path("imports", views.new_import, name="new-import"),
    path("imports/<uuid:pk>", views.import_page, name="import"),
    path("imports/<uuid:pk>/confirm", views.confirm, name="confirm-import"),
    path("imports/<uuid:pk>/discard", views.discard, name="discard-import"),
]
