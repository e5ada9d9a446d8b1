"""What a hook does, in the order that loses least if its time runs out: spool, answer the agent, then send."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from urllib.parse import quote

from seconded_client import settings
from seconded_client.context import SOURCES, merged
from seconded_client.errors import ApiError
from seconded_client.hooks import gemini, key_change, queries, session_notes, spool, spool_sender
from seconded_client.hooks.agents import Call, Moment
from seconded_client.hooks.api_client import ApiClient
from seconded_client.hooks.claude_recorder import ClaudeRecorder
from seconded_client.hooks.deadline import Deadline
from seconded_client.hooks.errors import ErrorList, HookError
from seconded_client.hooks.recorder import Recorder
from seconded_client.hooks.tool_calls import offline, trigger_list
from seconded_client.hooks.whereabouts import context_for
from seconded_client.masking import mask_value
from seconded_client.privacy import without_private

BUDGET = 2_000
_LOOKS_AT_NOTES = (Moment.START, Moment.STOP, Moment.COMPACT, Moment.END)


class Run:
    def __init__(self, call: Call, flags: dict[str, str], deadline: Deadline, errors: ErrorList) -> None:
        self.call = call
        self.deadline = deadline
        self.errors = errors
        self.server = ApiClient(settings.resolve(None, None, call.agent), deadline)
        self.context = self._context(flags)
        self.seen: list[str] = []
        self.before: list[str] = []
        self.has_spoken = False  # An agent reads one answer from each hook.
        self.stamp: str | None = None  # Of the server's list of triggers.
        self.is_first = False  # Of its session's hooks.
        self.query = queries.query_for(call.text("prompt")) if call.moment is Moment.PROMPT else ""

    def perform(self, say: Callable[[str], bool], *, reads_notes: bool, records_tool: bool) -> None:
        call = self.call
        if call.is_about_a_tool:
            with self.errors.kept():
                self._answer_triggers(say)
            if not records_tool:
                return
        with self.errors.kept():
            key_change.note_key(call.agent, self.server.login)
        # With a full disk there is no capture, but there can still be a pack.
        with self.errors.kept():
            self._record()
        with self.errors.kept():
            self.context = context_for(call, self.context)
        if reads_notes and (self.is_first or call.moment in _LOOKS_AT_NOTES):
            with self.errors.kept():
                self._follow_own_notes()
        with self.errors.kept():
            spool.trim(call.agent)
        if call.moment is Moment.START:
            with self.errors.kept():
                session_notes.prune(call.agent)
                key_change.prune(call.agent, self.server.login)
                trigger_list.prune(call.agent, self.server.login)
        if call.listens and (self.query or call.moment is Moment.START):
            with self.errors.kept():
                offline.send_warnings(call.agent, self.server)
            try:
                self._serve(say)
            except ApiError as error:
                self.errors.append(error)
            with self.errors.kept():
                trigger_list.refresh(call.agent, self.server, self.stamp)
        # Within a turn nothing is captured, and the agent should not wait on the network after every tool.
        if call.moment not in (Moment.TOOL, Moment.REPLY):
            patience = Deadline(0) if call.moment in (Moment.START, Moment.PROMPT) else self.deadline.share(0.7)
            spool_sender.send(call.agent, self.server, patience, self.errors)

    def _context(self, flags: dict[str, str]) -> dict[str, str]:
        layers = []
        for source in SOURCES:
            with self.errors.kept():
                layers.append(source(self.call.folder))
        return {key: mask_value(key, without_private(value)) for key, value in merged(*layers, flags).items()}

    def _notes(self) -> AbstractContextManager[session_notes.SessionNotes]:
        return session_notes.opened(
            self.call.agent, self.call.session, spool.destination_of(self.server.login), self.deadline
        )

    def _record(self) -> None:
        call = self.call
        with self._notes() as noted:
            self.is_first = noted.context is None
            is_afresh = call.moment is Moment.START and call.text("source") != "resume"
            if call.agent == "gemini" and call.moment is Moment.PROMPT:
                is_afresh, noted.offset = gemini.find_compression(call.text("transcript_path"), noted.offset)
            if is_afresh or call.moment is Moment.COMPACT:
                noted.seen = []
            self.seen = noted.seen
            if call.moment is Moment.PROMPT:
                noted.answered, noted.stopped = noted.stopped, []
            if call.moment is Moment.TOOL and call.listens and not self.has_spoken:
                self.query, noted.query = noted.query, ""
            elif call.moment in (Moment.PROMPT, Moment.STOP, Moment.END):
                noted.query = "" if call.listens else self.query
            if call.agent == "claude":
                recorder: Recorder = ClaudeRecorder(call, noted, self.context, self.deadline.share(0.5), self.errors)
            else:
                recorder = Recorder(call, noted, self.context)
            recorder.record()
            self.before = queries.turns_before(self.query, recorder.messages)

    def _answer_triggers(self, say: Callable[[str], bool]) -> None:
        from seconded_client.hooks.tool_calls.answer import Answer  # noqa: PLC0415 (prompts do without it)

        self.has_spoken = Answer(self.call, self.server, self.context, self.errors).give(say)

    def _follow_own_notes(self) -> None:
        from seconded_client.hooks.own_notes.follow import follow  # noqa: PLC0415 (most prompts do without it)

        destination = spool.destination_of(self.server.login)
        follow(self.call, self.context, destination, self.deadline.share(0.4), self.errors)

    def _serve(self, say: Callable[[str], bool]) -> None:
        call = self.call
        question = {"query": self.query, "unasked": True, "before": self.before}
        path, question = ("/briefing", {}) if call.moment is Moment.START else ("/recall", question)
        request = {**question, "session": call.session, "context": self.context, "seen": self.seen}
        for budget in (BUDGET, BUDGET // 2):
            pack = self.server.post(path, {**request, "budget": budget})
            self.stamp = pack.get("triggers_stamp")
            if not (pack.get("items") or pack.get("corrections") or pack.get("advice")):
                return
            if call.fits(pack["text"]):
                break
        else:
            self.errors.append(HookError("too_long", "A pack was longer than the agent takes, and was left out."))
            return
        if not say(call.output(pack["text"])):
            return
        if pack.get("items"):
            with self.errors.kept(), self._notes() as noted:
                noted.has_seen(pack["receipt"])
        # An agent that does not wait for the hook may not have read them, and a correction is better told twice.
        if pack.get("corrections") and call.is_awaited:
            self.server.post(f"/receipts/{quote(pack['receipt'], safe='')}/acknowledge", {})
