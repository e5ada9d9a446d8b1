"""A loopback server with set answers, for what a healthy Seconded never does."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    method: str
    path: str
    body: str


class Canned(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers = {}
        self.first = []  # Given in turn, whatever the path, before any of those.
        self.requests = []

    def answer(self, path, body, status=200, **headers):
        self.answers[f"/api/v1{path}"] = (status, headers, body if isinstance(body, str) else json.dumps(body))


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="surrogateescape")
        self.server.requests.append(Request(self.command, self.path, sent))
        usual = self.server.answers.get(self.path, (404, {}, "Not found"))
        status, headers, body = self.server.first.pop(0) if self.server.first else usual
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    do_GET = do_POST = do_PATCH = do_DELETE = respond

    def log_message(self, *arguments):
        """Standard error belongs to the command under test."""
