from django.urls import path

from transfer.exports import views

urlpatterns = [path("export", views.export, name="export")]
