"""An OpenAI-compatible embeddings endpoint on loopback, whose vectors are sums of one random vector for each word."""

import json
import re
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from uuid import uuid4

import numpy as np

from inference.embedders.remote import PROBE

SYNONYMS = {"storage": "disk", "exhausted": "full"}


class FakeEmbedder:
    def __init__(self):
        self.dimensions, self.seed = 64, 0
        self.requests, self.keys = [], set()
        self.refuses = lambda texts: None  # Or a status.
        self.reply = None
        self.awake = Event()
        self.awake.set()

    def __enter__(self):
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                with suppress(ConnectionError):
                    answer(self)

            def log_message(self, *args):
                """Keep the tests' output quiet."""

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        # Processes remember an endpoint by its address, and ports come round again.
        self.url = f"http://127.0.0.1:{self._server.server_port}/{uuid4().hex}/v1"
        Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.awake.set()
        self._server.shutdown()
        self._server.server_close()

    def take_texts(self):
        """What it has been sent since this was last called."""
        requests, self.requests = self.requests, []
        return [text for request in requests for text in request["input"] if text != PROBE]

    def _answer(self, request):
        body = json.loads(request.rfile.read(int(request.headers["Content-Length"])))
        self.requests.append(body)
        self.keys.add(request.headers["Authorization"])
        self.awake.wait()
        if status := self.refuses(body["input"]):
            reply = f"No to {body} from {request.headers['Authorization']}"
        else:
            data = [{"index": n, "embedding": self._vector(body["model"], t)} for n, t in enumerate(body["input"])]
            reply = self.reply or json.dumps({"data": data[::-1]})
        request.send_response(status or 200)
        request.send_header("Content-Length", str(len(reply.encode())))
        request.end_headers()
        request.wfile.write(reply.encode())

    def _vector(self, model, text):
        words = [SYNONYMS.get(word, word) for word in re.findall(r"\w+", text.lower())] or [""]
        seeds = [zlib.crc32(f"{model} {self.seed} {word}".encode()) for word in words]
        return sum(np.random.default_rng(seed).normal(size=self.dimensions) for seed in seeds).tolist()
