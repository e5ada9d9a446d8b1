"""The same person at each way into a real server. Each request can be sent whole or in chunks."""

import json
import re

import httpx2

from tests.gateways.callers import MODERN


def in_pieces(body, size=7):
    """With no length to give, the HTTP library sends this in chunks."""
    return (body[start : start + size] for start in range(0, len(body), size))


class WaysIn:
    def __init__(self, person, frame=bytes):
        self.person, self.frame = person, frame
        self.browser = httpx2.Client(base_url=person.server.url, timeout=60, trust_env=False, follow_redirects=True)
        link = person.server.operator("member", "link", person.slug, person.email)
        page = self.browser.get(link)
        if token := "/home" not in page.url.path and re.search(r'csrfmiddlewaretoken" value="(\w+)', page.text):
            self.browser.post(link, data={"csrfmiddlewaretoken": token[1]})

    def post(self, path, body, content_type="application/json", **headers):
        headers |= {"Authorization": f"Bearer {self.person.key}", "Content-Type": content_type}
        content = self.frame(body if isinstance(body, bytes) else json.dumps(body, ensure_ascii=False).encode())
        return self.person.server.http.post(f"{self.person.server.url}{path}", content=content, headers=headers)

    def rest(self, query):
        return self.post("/api/v1/recall", {"query": query})

    def mem0(self, query):
        return self.post("/compat/mem0/v3/memories/search/", {"query": query, "knowledge": True})

    def dify(self, query):
        return self.post("/compat/dify/retrieval", {"knowledge_id": "*", "query": query})

    def mcp(self, query):
        about = "io.modelcontextprotocol"
        params = {"name": "recall", "arguments": {"query": query}}
        params["_meta"] = {f"{about}/protocolVersion": MODERN, f"{about}/clientCapabilities": {}}
        headers = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": MODERN}
        headers |= {"Mcp-Method": "tools/call", "Mcp-Name": "recall"}
        return self.post("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}, **headers)

    def console(self, query):
        fields = {"query": query, "budget": 2000, "csrfmiddlewaretoken": self.browser.cookies["seconded_csrf"]}
        form = httpx2.Request("POST", "/", data=fields)
        headers = {"Content-Type": form.headers["Content-Type"]}
        return self.browser.post(f"/w/{self.person.slug}/recall", content=self.frame(form.read()), headers=headers)

    def upload(self, content):
        form = httpx2.Request("POST", "/", data={"to": "memory"}, files={"file": ("notes.md", content)})
        # A server drops a connection on which it has refused a large body unread, so no later request may use this one.
        return self.post("/api/v1/imports", form.read(), form.headers["Content-Type"], Connection="close")


def publish(author, reviewer, body):
    promotion = author.propose(title="Kilns", body=body)
    for signer in (author, reviewer):
        signer.do("sign-off", promotion)
