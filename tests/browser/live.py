"""People and agents of a real `seconded up`: over HTTP, on the command line and in Chromium."""

from uuid import uuid4

from tests.cast import Caller
from tests.seconded.running import eventually


class LiveCaller(Caller):
    def __init__(self, server, slug, name, agent=None):
        self.server, self.slug, self.email = server, slug, f"{name}@{slug}.example"
        options = ["--agent", agent] if agent else []
        self.key = server.operator("key", "create", slug, self.email, *options)

    def send(self, method, path, body=None, headers=None):
        headers = {"Authorization": f"Bearer {self.key}", **(headers or {})}
        return self.server.http.request(method, f"{self.server.url}/api/v1{path}", json=body, headers=headers)

    def await_draft(self, promotion):
        eventually(lambda: self.read(promotion)["status"] != "drafting")

    def checked(self, promotion):
        eventually(lambda: self.read(promotion)["model_check"] == "done")
        return self.read(promotion)

    def signed_in(self, chromium, at="promotions"):
        page = chromium.new_context().new_page()
        page.goto(self.server.operator("member", "link", self.slug, self.email))
        page.wait_for_url("**/home")
        page.goto(f"{self.server.url}/w/{self.slug}/{at}")
        return page


def workspace_with(server, **roles):
    """A new workspace, made as an operator would. Returns its people, in the order given."""
    slug = f"w-{uuid4().hex[:8]}"
    server.operator("workspace", "create", slug)
    for name, role in roles.items():
        server.operator("member", "add", slug, f"{name}@{slug}.example", "--role", role, "--name", name)
    return [LiveCaller(server, slug, name) for name in roles]


def agent_of(person):
    return LiveCaller(person.server, person.slug, person.email.partition("@")[0], agent="coder")
