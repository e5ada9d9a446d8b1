"""A loopback server that takes events and gives packs, or misbehaves as it is told to."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LESSON = "<seconded>Vacuum first.</seconded>"


class Stub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.headers = []
        self.events = []
        self.changes = []
        self.pack = {"items": [], "corrections": [], "text": "Nothing relevant was found."}
        self.refusal = lambda body: None
        self.code = "refused_here"
        self.raw = None
        self.pause = 0
        self.triggers = {"stamp": None, "entries": []}

    def offer(self, text=LESSON, corrections=()):
        self.pack = {"items": [{"id": "m"}], "corrections": list(corrections), "text": text}

    def list_trigger(self, *triggers, expires_at="2100-01-01T00:00:00Z"):
        entry = {"id": "e", "version_id": "v", "title": "Mind the cache", "triggers": triggers, "ask_first": True}
        terms = {"expires_at": expires_at, "applies_when": [], "not_when": [], "exclusions": []}
        self.triggers = {"stamp": repr(triggers), "entries": [entry | terms]}

    def bodies(self, path):
        return [body for each, body in self.requests if each == path]

    @property
    def said(self):
        return [event["text"] for event in self.events if event["type"] == "message"]

    @property
    def notes(self):
        return [note["text"] for change in self.changes for note in change["added"]]

    @property
    def states(self):
        return [event["name"] for event in self.events if event["type"] == "state"]

    @contextmanager
    def serving(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        with self:
            yield self
            self.shutdown()

    @contextmanager
    def away(self):
        self.raw = b""
        yield
        self.raw = None


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        stub, path = self.server, self.path.removeprefix("/api/v1")
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        stub.requests.append((path, body))
        stub.headers.append(self.headers)
        if stub.raw is not None:
            with suppress(OSError):
                for byte in stub.raw:
                    self.wfile.write(bytes([byte]))
                    time.sleep(stub.pause)
            return
        if status := stub.refusal(body):
            answer = {"code": stub.code, "detail": f"It said {body}"}
        elif path == "/events":
            stub.events += body["events"]
            answer = {"stored": len(body["events"])}
        elif path == "/notes":
            stub.changes += body["changes"]
            answer = {"added": 0}
        elif path == "/keys/match":
            answer = {"digests": []}
        elif path == "/triggers/list":
            answer = stub.triggers
        elif path == "/triggers/pack":
            pack = {"receipt": "t", "withheld": [], **stub.pack}
            answer = {"pack": pack, "question": "Mind the cache" if body["may_ask"] else ""}
        else:
            answer = {"receipt": f"r{len(stub.bodies('/recall') + stub.bodies('/briefing'))}", **stub.pack}
            answer["triggers_stamp"] = stub.triggers["stamp"]
        self.send_response(status or 200)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *arguments):
        pass
