"""The fixed cast of the tests, and the steps that many stories share."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Barrier
from uuid import uuid4

from django.db import connection
from django.test import Client

from governance import keys
from governance.actions.keys import create_key
from governance.actions.members import add_member
from governance.actions.workspaces import create_workspace
from governance.actors import Actor, SystemActor
from governance.jobs import runner, scheduler
from governance.models import Job, Role, Via, Workspace
from governance.tenancy import workspace_scope
from knowledge.actions.collections import collection_called
from knowledge.models import Entry
from reviews.actions.decide import sign_off, submit
from reviews.actions.propose import propose
from reviews.api.serializers.requests import NewPromotion
from reviews.readiness import Readiness
from search import tasks


class Caller:
    """A member or an agent, with a key. Its requests assert their status: any success, unless `expect` says."""

    def __init__(self, member, agent_name=""):
        issued = create_key(actor=SystemActor.operator(member.workspace), member=member, agent_name=agent_name)
        self.member, self.key = member, issued.token
        self.id = str(member.pk)
        self.actor = Actor.of(member, agent=issued.key.agent, via=Via.API)

    def send(self, method, path, body=None, headers=None):
        data = body if isinstance(body, bytes) else json.dumps(body) if body is not None else ""
        headers = {"Authorization": f"Bearer {self.key}", **(headers or {})}
        return Client().generic(method, f"/api/v1{path}", data, content_type="application/json", headers=headers)

    def call(self, method, path, body, expect=None, headers=None):
        response = self.send(method, path, body, headers)
        assert response.status_code == expect if expect else response.status_code < 300, response.content.decode()
        return response.json() if response.content else None

    def get(self, path, expect=None):
        return self.call("GET", path, None, expect)

    def all(self, path):
        return self.get(path)["results"]

    def every(self, path):
        """The rows of every page, where `all` has those of the first."""
        page = self.get(path)
        rows = page["results"]
        while page["next"]:
            page = self.get(page["next"].partition("/api/v1")[2])
            rows += page["results"]
        return rows

    def post(self, path, /, expect=None, headers=None, **body):
        return self.call("POST", path, body, expect, headers)

    def patch(self, path, /, expect=None, **body):
        return self.call("PATCH", path, body, expect)

    def delete(self, path, expect=None):
        return self.call("DELETE", path, None, expect)

    def browser(self):
        client = Client()
        client.force_login(self.member.user)
        return client

    def remember(self, text, **fields):
        return self.post("/memories", text=text, **fields)

    def recall(self, query, **fields):
        return self.post("/recall", query=query, **fields)

    def say(self, *lines, session="s1", then="stopped", **fields):
        """Log a conversation, in which the agent's lines start with “A: ”, and let the worker capture from it."""
        messages = [
            {"role": "assistant" if line.startswith("A: ") else "user", "text": line.removeprefix("A: ")}
            if isinstance(line, str)
            else line
            for line in lines
        ]
        logged = self.post("/events", session=session, events=[*messages, {"type": "state", "name": then}], **fields)
        run_jobs(self.member.workspace)
        return logged

    def notices(self, query="?unread=true"):
        return sorted(notice["kind"] for notice in self.all(f"/notices{query}"))

    def found(self, query, **fields):
        return [item["id"] for item in self.recall(query, **fields)["items"]]

    def open(self, memories, fields):
        """Open a promotion, and let the worker draft it. Returns it as it was before that."""
        fields = {"memories": [memory["id"] for memory in memories], **fields}
        opened = self.post("/promotions", **fields if "entry" in fields else {"collection": "general", **fields})
        if opened["status"] == "drafting":
            self.await_draft(opened)
        return opened

    def await_draft(self, promotion):
        run_jobs(self.member.workspace)

    def draft(self, memories=(), **fields):
        opened = self.open(memories, fields)
        return self.read(opened) if opened["status"] == "drafting" else opened

    def propose(self, memories=(), **fields):
        return self.do("submit", self.open(memories, fields))

    def checked(self, promotion):
        """The promotion, once the worker has put it to the entailment model."""
        run_jobs(self.member.workspace)
        return self.read(promotion)

    def read(self, promotion):
        return self.get(f"/promotions/{promotion['id']}")

    def do(self, verb, promotion, **fields):
        return self.post(f"/promotions/{promotion['id']}/{verb}", **{"revision": promotion["revision"], **fields})

    def edit(self, promotion, **fields):
        return self.patch(f"/promotions/{promotion['id']}", **{"revision": promotion["revision"], **fields})


@dataclass
class Cast:
    workspace: Workspace
    admin: Caller
    reviewer: Caller
    author: Caller
    agent: Caller  # The author's.
    colleague: Caller
    colleagues_agent: Caller

    @classmethod
    def assemble(cls):
        workspace = create_workspace(slug=f"w-{uuid4().hex[:12]}", time_zone="Asia/Shanghai")
        roles = {"admin": Role.ADMIN, "reviewer": Role.REVIEWER, "author": Role.MEMBER, "colleague": Role.MEMBER}
        people = {name: join(workspace, name, role) for name, role in roles.items()}
        agents = {"agent": people["author"], "colleagues_agent": people["colleague"]}
        return cls(workspace, **people, **{name: Caller(owner.member, "coder") for name, owner in agents.items()})

    def publish(self, body, title="", **fields):
        """The author proposes and signs, and the reviewer seconds. Returns the entry's id.

        It takes the fields of `POST /promotions`, but calls the actions: four answers that nobody reads cost more.
        """
        typed = NewPromotion(data={"title": title or body[:60], "body": body, **fields})
        typed.is_valid(raise_exception=True)
        with workspace_scope(self.workspace.pk):
            author, reviewer = (keys.holder_of(caller.key) for caller in (self.author, self.reviewer))
            given = dict(typed.validated_data)
            if slug := given.pop("collection", None if "entry" in given else "general"):
                given["collection"] = collection_called(author, slug)
            if "entry" in given:
                given["entry"] = Entry.objects.get(pk=given["entry"])
            promotion = propose(actor=author, **given)
            for act, actor in [(submit, author), (sign_off, author), (sign_off, reviewer)]:
                promotion = act(actor=actor, promotion=promotion, revision=1)
            assert promotion.status == "published", Readiness(promotion).needs
        return str(promotion.entry_id)

    def job(self, path, status="done", **body):
        """An admin asks for long work, and a worker has one try at it."""
        job = self.admin.post(path, expect=202, **body)
        run_jobs(self.workspace)
        job = self.admin.get(f"/jobs/{job['id']}")
        assert job["status"] == status, job
        return job

    def sweep(self, preview=False, **body):
        return self.job("/sweeps", preview=preview, **body)["result"]["rules"]

    def snapshot(self):
        return self.job("/snapshots")["result"]["snapshot"]

    def restore(self, snapshot, preview=False):
        counts = self.job(f"/snapshots/{snapshot}/restore", preview=preview)["result"]["counts"]
        return {name: count for name, count in counts.items() if count}

    def tick(self):
        """What the scheduler does twice a minute, and then a worker."""
        with workspace_scope(self.workspace.pk):
            scheduler.start_what_is_due(SystemActor(Workspace.objects.get(pk=self.workspace.pk), "scheduler"))
        run_jobs(self.workspace)

    def embed(self):
        tasks.embed(str(self.workspace.pk))

    def page(self, path):
        return f"/w/{self.workspace.slug}/{path}"


def join(workspace, name, role):
    email = f"{name}@{workspace.slug}.example"
    return Caller(add_member(actor=SystemActor.operator(workspace), email=email, role=role, name=name))


def run_jobs(workspace):
    """Do what a worker would."""
    with workspace_scope(workspace.pk):
        waiting = list(Job.objects.unfinished().order_by("created_at"))
    for job in waiting:
        runner.run(workspace.pk, job.pk)


def at_once(*steps):
    """Run each step on its own thread and connection, all starting together."""
    start = Barrier(len(steps))

    def run(step):
        start.wait()
        try:
            return step()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(steps)) as pool:
        return list(pool.map(run, steps))


def tables_holding(text):
    """Every table in which the current workspace, or the instance, has these characters anywhere."""
    found = []
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'select 1 from "{table}" t where strpos(lower(t::text), lower(%s)) > 0 limit 1', [text])
            found += [table] if cursor.fetchone() else []
    return found


def open_doubts(promotion, kind=None):
    return [doubt for doubt in promotion["doubts"] if not doubt["resolved"] and kind in (None, doubt["kind"])]
