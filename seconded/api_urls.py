"""Everything under /api/v1."""

from typing import Any

from django.urls import path
from rest_framework.routers import SimpleRouter

from accounts.api import InvitationViewSet
from assistant.api.gaps import GapViewSet
from assistant.api.runs import RunViewSet
from assistant.api.tools import AskPolicyViewSet, ToolViewSet
from dashboard.api.home import HomeViewSet
from dashboard.api.status import StatusViewSet
from governance.api.audit import AuditViewSet
from governance.api.jobs import JobViewSet, ScheduleViewSet
from governance.api.keys import AgentViewSet, KeyViewSet
from governance.api.logins import LoginViewSet
from governance.api.members import MemberViewSet, TeamViewSet
from governance.api.notices import NoticeSettingsViewSet, NoticeViewSet, WebhookViewSet
from governance.api.schema_view import SchemaView
from governance.api.snapshots import SnapshotViewSet
from governance.api.sweeps import ChangeViewSet, SweepViewSet, UpkeepPolicyViewSet
from governance.api.workspace import WorkspaceViewSet
from knowledge.api.access import MemberAccessViewSet
from knowledge.api.collections import CollectionViewSet
from knowledge.api.conflicts import ConflictViewSet
from knowledge.api.topics import TopicViewSet
from memory.api.memories import MemoryViewSet
from memory.api.names import UnrecognisedNameViewSet
from memory.api.pairs import PairViewSet
from memory.api.sessions import CaptureViewSet, EventViewSet, SessionViewSet
from recall.api.knowledge import HelpViewSet, KnowledgeViewSet
from recall.api.outcomes import OutcomeViewSet
from recall.api.packs import BriefingViewSet, RecallViewSet
from recall.api.receipts import ReceiptViewSet
from recall.api.triggers import TriggerViewSet
from reviews.api.entries import OpeningViewSet
from reviews.api.policy import AutoPublishingViewSet, ReviewPolicyViewSet, SuggestionViewSet
from reviews.api.promotions import PromotionViewSet
from transfer.exports.api import ExportViewSet
from transfer.imports.api import ImportViewSet
from transfer.notes.api import NoteViewSet

app_name = "api"

router = SimpleRouter(trailing_slash=False)
router.register("memories", MemoryViewSet, basename="memories")
router.register("events", EventViewSet, basename="events")
router.register("sessions", SessionViewSet, basename="sessions")
router.register("notes", NoteViewSet, basename="notes")
router.register("briefing", BriefingViewSet, basename="briefing")
router.register("triggers", TriggerViewSet, basename="triggers")
router.register("receipts", ReceiptViewSet, basename="receipts")
router.register("ask", RunViewSet, basename="ask")
router.register("gaps", GapViewSet, basename="gaps")
router.register("tools", ToolViewSet, basename="tools")
router.register("suggestions", SuggestionViewSet, basename="suggestions")
router.register("promotions", PromotionViewSet, basename="promotions")
router.register("imports", ImportViewSet, basename="imports")
router.register("exports", ExportViewSet, basename="exports")
router.register("knowledge", KnowledgeViewSet, basename="knowledge")
router.register("help", HelpViewSet, basename="help")
router.register("conflicts", ConflictViewSet, basename="conflicts")
router.register("outcomes", OutcomeViewSet, basename="outcomes")
router.register("collections", CollectionViewSet, basename="collections")
router.register("topics", TopicViewSet, basename="topics")
router.register("members", MemberViewSet, basename="members")
router.register("invitations", InvitationViewSet, basename="invitations")
router.register("teams", TeamViewSet, basename="teams")
router.register("agents", AgentViewSet, basename="agents")
router.register("keys", KeyViewSet, basename="keys")
router.register("sweeps", SweepViewSet, basename="sweeps")
router.register("changes", ChangeViewSet, basename="changes")
router.register("pairs", PairViewSet, basename="pairs")
router.register("snapshots", SnapshotViewSet, basename="snapshots")
router.register("schedules", ScheduleViewSet, basename="schedules")
router.register("notices", NoticeViewSet, basename="notices")
router.register("webhooks", WebhookViewSet, basename="webhooks")
router.register("jobs", JobViewSet, basename="jobs")
router.register("audit", AuditViewSet, basename="audit")

SETTINGS: dict[str, Any] = {"get": "retrieve", "patch": "partial_update"}

urlpatterns = [
    path("recall", RecallViewSet.as_view({"post": "create"})),
    path("me", WorkspaceViewSet.as_view({"get": "me"})),
    path("logins", LoginViewSet.as_view({"post": "start"})),
    path("logins/collect", LoginViewSet.as_view({"post": "collect"})),
    path("status", StatusViewSet.as_view({"get": "retrieve"})),
    path("home", HomeViewSet.as_view({"get": "home"})),
    path("health", HomeViewSet.as_view({"get": "health"})),
    path("workspace", WorkspaceViewSet.as_view(SETTINGS)),
    path("workspace/close", WorkspaceViewSet.as_view({"post": "close"})),
    path("workspace/reopen", WorkspaceViewSet.as_view({"post": "reopen"})),
    path("workspace/unrecognised-names", UnrecognisedNameViewSet.as_view({"get": "retrieve"})),
    path("workspaces", WorkspaceViewSet.as_view({"post": "create"})),
    path("capture", CaptureViewSet.as_view(SETTINGS)),
    path("upkeep-policy", UpkeepPolicyViewSet.as_view(SETTINGS)),
    path("notices/settings", NoticeSettingsViewSet.as_view({"get": "preferences", "patch": "change_preferences"})),
    path("review-policy", ReviewPolicyViewSet.as_view(SETTINGS)),
    path("ask-policy", AskPolicyViewSet.as_view(SETTINGS)),
    path("members/<str:id>/access/collections", MemberAccessViewSet.as_view({"get": "collections"})),
    path("members/<str:id>/access/entries", MemberAccessViewSet.as_view({"get": "entries"})),
    path("collections/<slug:slug>/auto-publishing", AutoPublishingViewSet.as_view(SETTINGS)),
    path("collections/<slug:slug>/calibration", AutoPublishingViewSet.as_view({"get": "calibration"})),
    path("knowledge/<str:id>/enable", OpeningViewSet.as_view({"post": "enable"})),
    path("outcomes/<str:id>/accept", OpeningViewSet.as_view({"post": "accept"})),
    *router.urls,
    path("schema", SchemaView.as_view(), name="schema"),
]
