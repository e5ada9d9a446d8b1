from django.urls import path

from recall.views import conflicts, entries, outcomes, packs, topics

urlpatterns = [
    path("knowledge", entries.knowledge, name="knowledge"),
    path("knowledge/<uuid:pk>", entries.entry_page, name="entry"),
    path("knowledge/<uuid:pk>/versions/<int:number>", entries.entry_page, name="version"),
    path("knowledge/<uuid:pk>/exposure", entries.exposure, name="exposure"),
    path("knowledge/<uuid:pk>/retract", entries.retract, name="retract"),
    path("knowledge/<uuid:pk>/purge", entries.purge, name="purge"),
    path("knowledge/<uuid:pk>/disable", entries.disable, name="disable-entry"),
    path("knowledge/<uuid:pk>/hand-over", entries.new_owner, name="hand-over"),
    path("knowledge/<uuid:pk>/conflict", entries.new_conflict, name="new-conflict"),
    path("knowledge/<uuid:entry_id>/outcomes", outcomes.outcome_list, name="entry-outcomes"),
    path("help", entries.help_page, name="help"),
    path("conflicts", conflicts.conflicts, name="conflicts"),
    path("conflicts/<uuid:pk>", conflicts.conflict_page, name="conflict"),
    path("outcomes", outcomes.outcome_list, name="outcomes"),
    path("outcomes/<uuid:pk>/<slug:button>", outcomes.outcome_action, name="press-outcome"),
    path("recall", packs.playground, name="playground"),
    path("topics", topics.topics, name="topics"),
    path("topics/<slug:slug>", topics.edit, name="topic"),
    path("topics/<slug:slug>/delete", topics.delete, name="delete-topic"),
    path("synonyms", topics.synonyms, name="synonyms"),
    path("receipts", packs.receipts, name="receipts"),
    path("receipts/<uuid:pk>", packs.receipt_page, name="receipt"),
    path("receipts/<uuid:receipt_id>/report/<uuid:item>", outcomes.report, name="report"),
    path("corrections/acknowledge", packs.acknowledge_receipt, name="got-it"),
]
