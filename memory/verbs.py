from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from memory.models import Cause, Layer, State


class Verb(TextChoices):
    REMEMBERED = "memory.remembered", _("%(who)s wrote the memory %(what)s")
    SEEN_AGAIN = "memory.seen_again", _("%(who)s wrote the memory %(what)s again")
    EDITED = "memory.edited", _("%(who)s edited the memory %(what)s")
    WORDS_KEPT = "memory.words_kept", _("%(who)s kept what was said around the memory %(what)s")
    FOUND_INDEPENDENT = "memory.found_independent", _("%(who)s found that the memory %(what)s was no echo")
    ERASED = "memory.erased", _("%(who)s erased the memory %(what)s")
    FLAGGED = "memory.flagged", _("%(who)s flagged the memory %(what)s, after a retraction")
    UNFLAGGED = "memory.unflagged", _("%(who)s cleared the flag on the memory %(what)s")
    NOTES_CHANGED = "agent.notes_changed", _("%(who)s sent changes to the notes of %(what)s")
    EVENTS_ADDED = "session.events_added", _("%(who)s added events to the session %(what)s")
    SESSION_ENDED = "session.ended", _("%(who)s ended the session %(what)s")
    SESSION_ERASED = "session.erased", _("%(who)s erased the session %(what)s")
    CAPTURE_PAUSED = "capture.paused", _("%(who)s paused capture")
    CAPTURE_RESUMED = "capture.resumed", _("%(who)s resumed capture")
    ARCHIVED = "memory.archived", _("%(who)s archived the memory %(what)s")
    UNARCHIVED = "memory.unarchived", _("%(who)s brought the memory %(what)s back from the archive")
    KEPT = "memory.kept", _("%(who)s kept the memory %(what)s from sweeps")
    WARNED = "sweep.warned", _("%(who)s told %(what)s of memories that are due to go")
    MERGED = "memory.merged", _("%(who)s merged the memory %(what)s into %(into)s")
    UNMERGED = "memory.unmerged", _("%(who)s took the memory %(what)s back out of %(out_of)s")
    MOVED = "memory.moved", _("%(who)s moved the memory %(what)s to another layer")
    DROPPED = "memory.dropped", _("%(who)s deleted the archived memory %(what)s")
    RESTORED = "memory.restored", _("%(who)s restored the memory %(what)s")
    PAIR_SUGGESTED = "pair.suggested", _("%(who)s suggested the pair of memories %(what)s")
    PAIR_DISMISSED = "pair.dismissed", _("%(who)s dismissed the pair of memories %(what)s")
    PAIR_SETTLED = "pair.settled", _("%(who)s settled the pair of memories %(what)s")


WORDS = {
    "capture": _("capture"),
    "cause": _("cause"),
    "changed": _("changed"),
    "count": _("number"),
    "echo": _("echo"),
    "how": _("how"),
    "layer": _("layer"),
    "open": _("open to all of the owner's agents"),
    "sightings": _("sightings"),
    "was_missing": _("was missing"),
    "with_memories": _("with its memories"),
    "applies_when": _("applies when"),
    "archived_at": _("archived"),
    "confidence": _("confidence"),
    "context": _("context"),
    "evidence": _("evidence"),
    "kind": _("kind"),
    "not_when": _("not when"),
    "occurred_at": _("when it happened"),
    "pinned": _("pinned"),
    "quote": _("quote"),
    "session": _("session"),
    "speaker": _("speaker"),
    "tags": _("tags"),
    "temporary": _("one-off"),
    "text": _("text"),
}
CHOICES = {"cause": Cause.choices, "how": State.choices, "layer": Layer.choices}
