"""What a hook says to a tool call that matches a trigger: the entry for the agent, and a question for its person."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any
from urllib.parse import quote

from seconded_client.errors import ApiError
from seconded_client.hooks import session_notes, spool, storage
from seconded_client.hooks.agents import Call
from seconded_client.hooks.api_client import ApiClient
from seconded_client.hooks.errors import ErrorList, HookError
from seconded_client.hooks.session_notes import SessionNotes
from seconded_client.hooks.tool_calls import offline, trigger_list
from seconded_client.hooks.tool_calls.actions import Action
from seconded_client.hooks.tool_calls.asking import CANNOT_ASK, asking
from seconded_client.hooks.tool_calls.matches import matches
from seconded_client.hooks.whereabouts import context_for

BUDGET = 2_000
MAX_MATCHES = 200

Match = tuple[dict[str, Any], str]


class Answer:
    def __init__(self, call: Call, server: ApiClient, declared: dict[str, str], errors: ErrorList) -> None:
        self.call = call
        self.server = server
        self.context = declared
        self.errors = errors
        self.action = Action(call.agent, call.payload)
        self.may_ask = self.action.is_ahead
        self.listens = call.listens_to_triggers
        self.seen: list[str] = []
        self._subagent = call.text("agent_id")
        self._identity = storage.digest(self.action.command, *self.action.paths)

    def give(self, say: Callable[[str], bool]) -> bool:
        """Whether anything was said."""
        call = self.call
        listing = storage.read(trigger_list.path_of(call.agent, self.server.login))
        if not (found := self._due(matches(listing, self.action))):
            return False
        with self.errors.kept():
            self.context = context_for(call, self.context, self.action.command if self.action.is_ahead else "")
        answer = self._fetch(found)
        pack = answer["pack"] if answer else {}
        text = pack["text"] if pack.get("items") or pack.get("corrections") else ""
        if question := answer["question"] if answer else self._question_by_title(found):
            is_said = say(asking(call, question, text))
        else:
            is_said = bool(text) and say(call.output(text))
        if question and call.agent in CANNOT_ASK:
            with self._notes() as noted:
                noted.stopped = list({*noted.stopped, self._identity})
        if pack and self.listens and (is_said or not text):
            self._note_served(found, pack)
        return is_said

    def _notes(self, subagent: str = "") -> AbstractContextManager[SessionNotes]:
        """A subagent has a context window, and so notes, of its own."""
        name, destination = f"{self.call.session} {subagent}".rstrip(), spool.destination_of(self.server.login)
        return session_notes.opened(self.call.agent, name, destination, self.server.deadline.share(0.2))

    def _due(self, found: list[Match]) -> list[Match]:
        """Those that ask, and then those that the agent has not had. With no notes to go by, it has had none."""
        had: set[str] = set()
        if found and self.may_ask and self.call.agent in CANNOT_ASK:
            with self.errors.kept(), self._notes() as noted:
                if self._identity in noted.answered:
                    noted.answered.remove(self._identity)
                    self.may_ask = False
        if found or self.call.agent == "cursor":
            with self.errors.kept(), self._notes(self._subagent) as noted:
                self.seen = noted.seen
                had = {version for version, receipt in noted.triggered.items() if receipt in noted.seen}
                if self.listens:
                    found, noted.waiting = [*found, *noted.waiting], []
                elif not self.action.is_ahead:
                    noted.waiting = [*noted.waiting, *found][-MAX_MATCHES:]
        asks = [each for each in found if self.may_ask and each[0]["ask_first"]]
        new = [each for each in found if self.listens and each[0]["version_id"] not in had and each not in asks]
        return [*asks, *new][:MAX_MATCHES]

    def _fetch(self, found: list[Match]) -> dict[str, Any] | None:
        """None if the server gave no answer. That is known while there is still time to ask without it."""
        deadline, answers = self.server.deadline.share(0.7), []
        request = {
            "entries": list(dict.fromkeys(entry["id"] for entry, _line in found)),
            "triggers": list(dict.fromkeys(line for _entry, line in found)),
            "session": self.call.session,
            "context": self.context,
            "seen": self.seen,
            "may_ask": self.may_ask,
            "reader": "person" if not self.listens else "subagent" if self._subagent else "agent",
        }

        def fetch() -> None:
            with self.errors.kept():
                for budget in (BUDGET, BUDGET // 2):
                    answer = self.server.post("/triggers/pack", {**request, "budget": budget})
                    if isinstance(answer["question"], str) and self.call.fits(answer["pack"]["text"]):
                        answers.append(answer)
                        return

        if not deadline.run(fetch):
            self.errors.append(HookError("timeout", f"{self.server.login.url} did not answer in time."))
        return answers[0] if answers else None

    def _question_by_title(self, found: list[Match]) -> str:
        if not self.may_ask or any(isinstance(each, ApiError) and each.status == 401 for each in self.errors):
            return ""
        asks = {entry["id"]: entry for entry, _line in found if entry["ask_first"]}
        if not (entries := [each for each in asks.values() if not offline.is_excluded(each, self.context)]):
            return ""
        with self.errors.kept():
            offline.note_warning(self.call.agent, self.server.login, self.call.session, entries)
        return offline.question_about(entries)

    def _note_served(self, found: list[Match], pack: dict[str, Any]) -> None:
        """What was withheld is asked for again at its next match, when the context may be another."""
        withheld, receipt = {each["id"] for each in pack["withheld"]}, pack["receipt"]
        if settled := {entry["version_id"]: receipt for entry, _line in found if entry["id"] not in withheld}:
            with self._notes(self._subagent) as noted:
                noted.has_seen(receipt)
                noted.triggered = {key: each for key, each in noted.triggered.items() if each in noted.seen} | settled
        if pack["corrections"]:
            self.server.post(f"/receipts/{quote(receipt, safe='')}/acknowledge", {})
