"""A scripted model's lines, and tool servers on loopback."""

import json
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from types import SimpleNamespace

from governance.jobs import runner
from governance.models import Job
from governance.tenancy import workspace_scope
from tests.fake_model import FakeModel

QUESTION = "the order service keeps timing out; if it is an incident, open a ticket"
RUNBOOK = (
    "When the order service keeps timing out, read its logs. Over 50 timeouts an hour is an incident: open a ticket."
)
TICKET = {"title": "Order service is timing out", "priority": "high"}
TICKET_TOOL = {
    "name": "open_ticket",
    "description": "Open a ticket.",
    "schema": {
        "type": "object",
        "properties": {"title": {"type": "string"}, "priority": {"enum": ["low", "high"]}},
        "required": ["title"],
    },
}
LOG_TOOL = {
    "name": "query_logs",
    "description": "Read a service's logs.",
    "method": "GET",
    "risk": "automatic",
    "schema": {"type": "object", "properties": {"service": {"type": "string", "pattern": "^[a-z0-9-]+$"}}},
}


class Script(FakeModel):
    def calls(self, tool, /, **arguments):
        self.says({"step": {"tool": tool, "arguments": json.dumps(arguments)}}, tokens=(100, 10))

    def drafts(self, text, calls=(), enough=True, next_question=""):
        step = {"answer": text, "citations": [], "succeeded_calls": calls, "enough_evidence": enough}
        self.says({"step": step | {"next_question": next_question}}, tokens=(200, 20))

    def objects(self, *reasons):
        self.says({"objections": [{"kind": "unsupported", "why": why} for why in reasons]}, tokens=(50, 5))

    def answers(self, text, **fields):
        """With a critic who has no objection."""
        self.drafts(text, **fields)
        self.objects()

    def shown(self, request=-1):
        return json.loads(self.requests[request]["messages"][1]["content"])

    def offered(self, request=-1):
        tools = self.requests[request]["messages"][0]["content"].partition("\nTools: ")[2].splitlines()[0]
        return [tool["name"] for tool in json.loads(tools)]

    def _is_ignored(self, body):
        """Capture asks too, once a run has ended, and must not take the next run's lines."""
        return "lessons" in body["response_format"]["json_schema"]["schema"]["properties"]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.got.append(SimpleNamespace(path=self.path, headers=self.headers, json=json.loads(body or "null")))
        self.server.is_answering.wait()
        with suppress(ConnectionError):
            if self.server.status:
                self.wfile.write(
                    f"HTTP/1.0 {self.server.status} -\r\nLocation: /other\r\n\r\n{self.server.text}".encode()
                )

    def do_GET(self):
        self.do_POST()


@contextmanager
def tool_server(text):
    """With no `status`, it hangs up without answering."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.got, server.status, server.text, server.is_answering = [], 200, text, Event()
        server.url = f"http://127.0.0.1:{server.server_port}/tool"
        server.is_answering.set()
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.is_answering.set()
            server.shutdown()


def work(workspace):
    """What a worker would do for Ask. Capture is left to the tests that are about it."""
    with workspace_scope(workspace.pk):
        waiting = list(Job.objects.unfinished().filter(kind="ask").order_by("created_at"))
    for job in waiting:
        runner.run(workspace.pk, job.pk)


def later_on(caller, run):
    work(caller.member.workspace)
    return caller.get(f"/ask/{run['id']}")


def ask(caller, question=QUESTION, **fields):
    return later_on(caller, caller.post("/ask", question=question, wait=0, **fields))


def decide(caller, run, verb="confirm", expect=None):
    return caller.post(f"/ask/{run['id']}/calls/{run['call']['id']}/{verb}", wait=0, expect=expect)


def confirm(caller, run):
    return later_on(caller, decide(caller, run))


def calls_in(run):
    return [(step["call"]["tool"], step["call"]["status"]) for step in run["steps"] if step["call"]]


def results_in(run):
    return [step["call"]["result"] for step in run["steps"] if step["call"]]


def kinds_in(run):
    return [step["kind"] for step in run["steps"]]
