from django.urls import path

from reviews.views import calibration, drafts, queue, review, triggers

urlpatterns = [
    path("promotions", queue.queue, name="queue"),
    path("promotions/sign-off", queue.sign_batch, name="sign-batch"),
    path("promotions/from-memories", drafts.promote, name="promote"),
    path("promotions/new", drafts.write, name="write"),
    path("promotions/preview", drafts.preview, name="preview"),
    path("promotions/<uuid:pk>", review.review, name="promotion"),
    path("promotions/<uuid:pk>/edit", drafts.edit, name="edit-promotion"),
    path("promotions/<uuid:pk>/wait", review.wait_for_draft, name="wait-for-draft"),
    path("promotions/<uuid:pk>/checked", review.wait_for_check, name="wait-for-check"),
    path("promotions/<uuid:pk>/assign", review.assign, name="assign"),
    path("promotions/<uuid:pk>/cleared", review.cleared, name="cleared-sign-off"),
    path("promotions/<uuid:pk>/try", triggers.try_triggers, name="try-triggers"),
    path("promotions/<uuid:pk>/<slug:button>", review.promotion_action, name="promotion-action"),
    path("knowledge/<uuid:entry_id>/change", drafts.write, name="change-entry"),
    path("knowledge/<uuid:entry_id>/enable", drafts.enable, name="enable-entry"),
    path("outcomes/<uuid:pk>/accept", drafts.accept, name="accept-outcome"),
    path("suggestions", drafts.suggestions, name="suggestions"),
    path("collections/<slug:slug>/auto-publishing", calibration.calibration_page, name="calibration"),
]
