from django.urls import path

from memory.views import memories, restored, sessions, tidy_up

urlpatterns = [
    path("memories", memories.memories, name="memories"),
    path("memories/new", memories.new_memory, name="new-memory"),
    path("memories/forget", memories.forget, name="forget-memories"),
    path("memories/restored", restored.restored, name="restored-memories"),
    path("memories/statistics", memories.statistics, name="memory-statistics"),
    path("memories/<uuid:pk>", memories.memory_page, name="memory"),
    path("memories/<uuid:pk>/edit", memories.edit, name="edit-memory"),
    path("memories/<uuid:pk>/keep", memories.keep, name="keep-memory"),
    path("memories/<uuid:pk>/audience", memories.set_audience, name="memory-audience"),
    path("memories/<uuid:pk>/unflag", memories.unflag, name="unflag-memory"),
    path("memories/<uuid:pk>/erase", memories.erase, name="erase-memory"),
    path("memories/<uuid:pk>/pin", memories.pin, name="pin-memory"),
    path("memories/<uuid:pk>/archive", tidy_up.set_archived, name="archive-memory"),
    path("memories/tidying", tidy_up.tidy_up, name="tidying"),
    path("memories/due", tidy_up.due, name="due-memories"),
    path("memories/keep", tidy_up.keep, name="keep-memories"),
    path("pairs/<uuid:pk>", tidy_up.decide, name="decide-pair"),
    path("sessions", sessions.sessions, name="sessions"),
    path("sessions/capture", sessions.capture, name="capture"),
    path("sessions/<uuid:pk>", sessions.replay, name="session"),
    path("sessions/<uuid:pk>/erase", sessions.erase, name="erase-session"),
    path("events/<uuid:pk>", sessions.event, name="event"),
]
