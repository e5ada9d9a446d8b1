"""Callers who write without a pause, send again whatever got no answer, and note all that was acknowledged."""

import random
import threading
import time
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import httpx2

from tests.browser.live import agent_of, workspace_with
from tests.cast import at_once
from tests.seconded.running import eventually

PATIENCE = 180
SYLLABLES = [consonant + vowel for consonant in "bdfgklmprstvz" for vowel in "aeiou"]


class Load:
    """Writes to a new workspace for the length of a `with` block, which ends when every promotion is published."""

    def __init__(self, server, seed):
        self.server, self.random = server, random.Random(seed)
        self.author, self.reviewer, self.admin = workspace_with(
            server, author="member", reviewer="reviewer", admin="admin"
        )
        self.agent = agent_of(self.author)
        self.memories, self.sessions, self.receipts, self.promotions = {}, {}, [], {}
        self.acknowledged, self.interruptions = Counter(), 0
        self._unpublished = deque()
        self._stopping = threading.Event()

    def __enter__(self):
        self._threads = ThreadPoolExecutor()
        steps = [self._remember, self._log_a_session, self._recall, self._promote]
        self._writers = [self._threads.submit(self._repeat, step) for step in steps]
        return self

    def __exit__(self, error, *_):
        self._stopping.set()
        self._threads.shutdown()
        self._raise_any_failure()
        deadline = time.monotonic() + PATIENCE
        while self._unpublished and not error:
            assert time.monotonic() < deadline, f"{len(self._unpublished)} promotions are still being drafted"
            if not self._advance():
                time.sleep(0.5)

    def await_more(self):
        """Wait until one more write of every kind is acknowledged, and one more promotion drafted and published."""
        before = self.acknowledged.copy()
        eventually(
            lambda: self._raise_any_failure() or len(self.acknowledged - before) == len(self._writers), seconds=PATIENCE
        )

    def _raise_any_failure(self):
        for writer in self._writers:
            if writer.done():
                writer.result()

    def _repeat(self, step):
        while not self._stopping.wait(0.05):
            step()

    def _remember(self):
        text = self._sentence()
        # In a session of its own, or the model might read a warning into the nonsense that is said in the others.
        memory = self._post(self.agent, "/memories", text=text, session="notes")
        self.memories[memory["id"]] = text
        self.acknowledged["memory"] += 1
        return memory

    def _log_a_session(self):
        said = f"Remember that {self._sentence()}"
        events = [{"type": "message", "role": "user", "text": said}, {"type": "state", "name": "ended"}]
        logged = self._post(self.agent, "/events", session=uuid4().hex, events=events)
        self.sessions[logged["session"]] = said
        self.acknowledged["session"] += 1

    def _recall(self):
        query = self.random.choice([*self.memories.values(), "anything"])
        self.receipts.append(self._post(self.agent, "/recall", query=query)["receipt"])
        self.acknowledged["receipt"] += 1

    def _promote(self):
        title = self._sentence()
        opened = self._post(
            self.author, "/promotions", collection="general", title=title, memories=[self._remember()["id"]]
        )
        self.promotions[opened["id"]] = title
        self._unpublished.appendleft(opened["id"])
        for _ in range(2):
            time.sleep(0.2)
            self._advance()

    def _advance(self):
        """Publish the next promotion, unless it still waits for a worker. One that has failed is tried again."""
        if not self._unpublished:
            return False
        path = f"/promotions/{self._unpublished[0]}"
        if self._send(self.author, "GET", path).json()["status"] in ("drafting", "failed"):
            self._unpublished.rotate(-1)
            return False
        self._post(self.author, f"{path}/submit", revision=1, unless_done=True)
        promotion = self._send(self.author, "GET", path).json()
        assert promotion["status"] == "in_review", promotion
        # Any two of the three are enough, so two requests race to publish it.
        signers = (self.author, self.reviewer, self.admin)
        at_once(
            *(lambda each=each: self._post(each, f"{path}/sign-off", revision=1, unless_done=True) for each in signers)
        )
        promotion = self._send(self.author, "GET", path).json()
        assert promotion["status"] == "published", promotion
        self._unpublished.popleft()
        self.acknowledged["publication"] += 1
        return True

    def _post(self, caller, path, *, unless_done=False, **body):
        answer = self._send(caller, "POST", path, body)
        assert answer.is_success or (unless_done and answer.status_code == 409), (path, answer.text)
        return answer.json()

    def _send(self, caller, method, path, body=None):
        headers, deadline = {"Idempotency-Key": uuid4().hex}, time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            try:
                answer = caller.send(method, path, body, headers)
                if answer.status_code != httpx2.codes.SERVICE_UNAVAILABLE:
                    return answer
            except httpx2.TransportError:
                pass
            self.interruptions += 1
            time.sleep(0.2)
        raise AssertionError(f"{method} {path} had no answer in {PATIENCE} s")

    def _sentence(self):
        """Made-up words, so that no two lessons repeat or contradict each other."""
        return " ".join("".join(self.random.choices(SYLLABLES, k=4)) for _ in range(5))
