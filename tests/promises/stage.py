"""One real workspace beside its model. Whatever is asked of one is asked of the other, and the answers must agree."""

from dataclasses import dataclass
from uuid import uuid4

from hypothesis import note

from governance.actions import close_workspace
from governance.actions.members import add_member
from governance.actions.workspaces import create_workspace
from governance.actors import SystemActor
from governance.models import Key, Member
from governance.models import Snapshot as SnapshotRow
from governance.snapshots import ledger_files
from governance.tenancy import workspace_scope
from reviews.models import Promotion
from seconded.commands.admin_actions import restore_whole
from tests.cast import Caller, run_jobs, tables_holding
from tests.promises.model import Workspace
from tests.promises.model.things import PROPOSE, REVIEW, RIGHTS, TEAM, Lesson, Refused, Who, require

ROLES = {"admin": "admin", "reviewer": "reviewer", "author": "member", "colleague": "member"}
READERS = [*map(Who, ROLES), Who("author", "coder"), Who("author", "ops"), Who("reviewer", "coder")]
SUBJECT = "kiln"  # It is in every text, so asking for it asks for everything.


@dataclass
class Snapshot:
    id: str
    model: Workspace
    callers: dict
    ids: dict


class Stage:
    def __init__(self, name, clock, domain):
        self.name, self.clock = name, clock
        self.workspace = create_workspace(slug=f"w-{uuid4().hex[:12]}")
        self.model = Workspace(clock.now, ROLES, [])
        operator = SystemActor.operator(self.workspace)
        self.ids = {
            name: str(add_member(actor=operator, email=f"{name}@{domain}", role=role, name=name).pk)
            for name, role in ROLES.items()
        }
        self.callers, self.snapshots = {}, []
        for who in READERS:
            self.issue_key(who)
        admin = self.callers[Who("admin")]
        admin.post("/collections", slug="vault", restricted=True, rule="single")
        admin.patch("/upkeep-policy", snapshots_kept=365)
        self.ids[TEAM] = admin.post("/teams", name=TEAM)["id"]
        for name, right in {"reviewer": REVIEW, "author": PROPOSE}.items():
            admin.post("/collections/vault/grants", member=self.ids[name], right=RIGHTS[right])
            self.model.grant(Who("admin"), "vault", name, right)

    def issue_key(self, who):
        with workspace_scope(self.workspace.pk):
            self.callers[who] = Caller(Member.objects.get(pk=self.ids[who.member]), who.agent)
            self.ids[who] = str(Key.objects.latest("created_at").pk)
        self.clock.tick()
        self.model.keys.add(who)

    def ask(self, who, act, method, path, /, **body):
        """Make a request, and have `act` do the same to the model. Returns the answer, or None for a refusal."""
        self.model.now = self.clock.now
        try:
            require(self.model.is_let_in(who), 401)
            self.outcome = act()
            self.model.publish_what_is_ready()
            refusal = None
        except Refused as refused:
            refusal = refused.status
            self.model.reached[refusal] += 1
        response = self.callers[who].send(method, path, body or None)
        note(
            self.in_names(
                f"{self.name} {self.clock.now:%F} {'/'.join(who)} {method} {path} {body} {response.status_code}"
            )
        )
        assert (response.status_code if response.status_code >= 300 else None) == refusal, response.content.decode()
        answer = None if refusal else response.json() if response.content else {}
        if response.status_code == 202 or (answer and answer.get("status") == "drafting"):
            run_jobs(self.workspace)
        self.clock.tick()
        return answer

    def move_to_a_new_instance(self, snapshot, expected):
        """The ledger reaches the store, the database is lost, and the operator restores the workspace."""
        operator = SystemActor.operator(self.workspace)
        with workspace_scope(self.workspace.pk):
            name = SnapshotRow.objects.get(pk=snapshot.id).name
        note(f"{self.name} is lost, and restored whole from {name}")
        ledger_files.compact(self.workspace.pk)
        close_workspace._delete_rows(actor=operator)
        restore_whole(source=f"{self.workspace.pk}/{name}", slug="", without_ledger=False, take_over=True)
        self.model, self.snapshots = expected, []
        self.callers, self.ids = snapshot.callers, snapshot.ids
        self.clock.tick()

    def finish(self, who, job):
        job = self.callers[who].get(f"/jobs/{job['id']}")
        assert job["status"] == "done", job
        return job["result"]

    def in_names(self, text):
        for name, pk in self.ids.items():
            text = text.replace(pk, f"<{name}>")
        return text

    def name_of(self, pk):
        return next((name for name, known in self.ids.items() if known == pk), f"{pk}, which is not this workspace's")

    def check_promotions(self):
        """They have the model's status, and nothing else has been published."""
        with workspace_scope(self.workspace.pk):
            rows = Promotion.objects.values_list("pk", "status", "entry_id")
            real = {self.name_of(str(pk)): (status, entry) for pk, status, entry in rows}
        statuses = {name: status for name, (status, _) in real.items() if name in self.ids or status == "published"}
        assert statuses == {name: promotion.status for name, promotion in self.model.promotions.items()}
        for name, promotion in self.model.promotions.items():
            if promotion.entry:
                assert self.ids.setdefault(promotion.entry, str(real[name][1])) == str(real[name][1])

    def check_recall(self, who, env="", session="", acknowledge=False):
        body = {"query": SUBJECT, "limit": 100, "budget": 20_000, "context": {"env": env} if env else {}}
        pack = self.ask(who, lambda: None, "POST", "/recall", **body, session=session)
        if pack is None:
            return
        expected = self.model.pack(who, env, session)
        items = {self.name_of(each["id"]): each for each in pack["items"]}
        causes = {self.name_of(each["id"]): each["cause"] for each in pack["withheld"]}
        copies = {name for name, cause in causes.items() if cause == "copy"}
        corrections = [
            (self.name_of(each["id"]), each["version"], bool(each["reason"])) for each in pack["corrections"]
        ]

        assert {*items, *copies} == set(expected.items)
        assert set(causes) - copies == expected.withheld
        assert sorted(corrections) == sorted(expected.corrections)
        # Which of two copies is served is the ranking's business.
        served = {name: expected.items[name] for name in items}
        assert set(served.values()) == set(expected.items.values())
        for name, item in items.items():
            text = item["text"].removeprefix("- ")  # A draft lists its sources.
            is_one_off = name in self.model.memories and self.model.memories[name].one_off_in is not None
            applies_when = () if is_one_off else tuple(item["applies_when"])  # It is shown with its env.
            assert Lesson(text, applies_when, tuple(item["not_when"])) == served[name]
            assert item["text"] in pack["text"]

        self.model.deliver(who, expected._replace(items=served), session, acknowledge)
        if acknowledge and corrections:
            self.ask(who, lambda: None, "POST", f"/receipts/{pack['receipt']}/acknowledge")

    def check_erased(self, texts):
        with workspace_scope(self.workspace.pk):
            for text in sorted(texts):
                assert tables_holding(text.split()[1]) == [], text
                self.model.reached["in no table"] += 1

    def check_audit_chain(self):
        admin = next(name for name, each in self.model.members.items() if each.role == "admin" and each.is_active)
        self.issue_key(Who(admin))
        assert self.callers[Who(admin)].get("/audit/verify")["intact"] is True
