"""One workspace with one of everything, whose texts carry marker words, in a process that can reach nothing."""

import logging
import socket
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from ipaddress import ip_network

import pytest
import time_machine
from django.db import connection, transaction
from django.test import override_settings
from django.utils import timezone

from governance.actions.sign_in import issue_link
from governance.models import Job, Role, Workspace
from governance.tenancy import workspace_scope
from inference.language_model import LanguageModel
from memory.models import Event, Memory, Pair
from reviews.models import Promotion
from seconded.commands.admin_actions import one_time_link
from tests.accounts.steps import link_for
from tests.assistant.stage import TICKET_TOOL, Script, ask
from tests.cast import Caller, Cast, join
from tests.governance.test_logins import start
from tests.transfer.imports.steps import preview

# Every text is about the kiln, so that a search for it would find them all.
PRIVATE = "quince"  # What the owner and their agent keep.
PERSONAL = "medlar"  # What the owner keeps with another agent.
RESTRICTED = "damson"  # What is in a collection that is granted to the owner.
SHARED = "sorrel"  # What the whole workspace can read.
SECRET = "tarragon"  # What an admin stored, and nobody reads again.


@dataclass
class Furnished:
    cast: Cast  # Its author is the owner of everything that has one.
    callers: dict
    suspended: Caller
    ids: dict

    def ids_for(self, caller):
        holder = self.callers.get(caller, self.cast.admin)
        return self.ids | {"own_workspace": holder.member.workspace.slug}


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@contextmanager
def furnished_workspace():
    """Nothing commits, so no job is ever sent to a worker."""
    logging.disable(logging.WARNING)  # Each of thousands of refusals would be logged twice.
    try:
        with rolled_back(), cut_off():
            yield furnish()
    finally:
        logging.disable(logging.NOTSET)


@contextmanager
def cut_off():
    """Fails the test that looks up a name, or connects to anything but a server that the test itself runs."""
    tried, ours = [], set()

    def only_ours(real, address_in):
        def guarded(*args, **kwargs):
            address = address_in(*args)
            if isinstance(address, tuple) and address[:2] not in ours:
                tried.append(address)
                raise OSError("This test may not leave its process.")
            return real(*args, **kwargs)

        return guarded

    def listen(server, *args, real=socket.socket.listen):
        ours.add(server.getsockname())
        return real(server, *args)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket.socket, "listen", listen)
        patch.setattr(socket, "getaddrinfo", only_ours(socket.getaddrinfo, lambda host, port, *_: (host, port)))
        for name in ("connect", "connect_ex"):
            patch.setattr(socket.socket, name, only_ours(getattr(socket.socket, name), lambda _socket, to: to))
        yield
    assert tried == []


def furnish():
    cast, strangers = Cast.assemble(), Cast.assemble()
    for each in (cast, strangers):
        with workspace_scope(each.workspace.pk):
            Workspace.objects.update(key_requests_per_minute=10**6, requests_per_minute=10**6)
    ids = {"workspace": cast.workspace.slug, "owner": cast.author.id, "reviewer": cast.reviewer.id}
    for part in (_administration, _memories, _knowledge, _promotions, _asking, _upkeep, _ways_in):
        ids |= {name: str(each["id"] if isinstance(each, dict) else each) for name, each in part(cast).items()}
    cast.embed()

    suspended, revoked = join(cast.workspace, "suspended", Role.ADMIN), Caller(cast.admin.member)
    revoked.delete(f"/keys/{revoked.all('/keys')[0]['id']}")
    cast.admin.patch(f"/members/{suspended.id}", is_active=False)
    connection.check_constraints()
    callers = {"member": cast.colleague, "admin": cast.admin, "agent": cast.agent, "owner": cast.author}
    return Furnished(cast, callers | {"revoked": revoked, "stranger": strangers.admin}, suspended, ids)


def _administration(cast):
    admin = cast.admin
    admin.post("/collections", slug="vault", restricted=True)
    for person, right in [(cast.author, "manage"), (cast.reviewer, "review")]:
        admin.post("/collections/vault/grants", member=person.id, right=right)
    admin.post("/collections/vault/grants", member=admin.id, right=None)
    admin.post("/collections", slug="proven", description=SHARED, rule={"signoffs": 2, "places": 2})
    return {
        "team": admin.post("/teams", name=f"Kiln {SHARED}", members=[cast.colleague.id]),
        "webhook": admin.post("/webhooks", url=f"https://hooks.invalid/{SECRET}", format="slack", kinds=["job_failed"]),
        "agent": cast.agent.actor.agent.pk,
        "key": cast.agent.all("/keys")[0],
    }


def _memories(cast):
    owner, agent = cast.author, cast.agent
    memory, twin, archived = (
        agent.remember(f"The {PRIVATE} kiln {does}.", tags=[PRIVATE], context={"project": PRIVATE})
        for does in ("listens on port 7412", "listens on port 7413", "was moved")
    )
    owner.post(f"/memories/{archived['id']}/archive")
    Caller(owner.member, "other").remember(f"The {PERSONAL} kiln listens on port 7500.")
    agent.say(f"Why is the {PRIVATE} kiln cold?", session=PRIVATE)
    previewed, imported = (
        preview(agent, {f"{PRIVATE}.csv": f"text\nThe {PRIVATE} kiln has {count} shelves."}, to="memory")
        for count in (3, 4)
    )
    job = agent.post(f"/imports/{imported['id']}/confirm")
    with workspace_scope(cast.workspace.pk):
        first, second = Memory.objects.filter(pk__in=[memory["id"], twin["id"]]).order_by("pk")
        pair = Pair.objects.create(owner=owner.member, first=first, second=second, kind="conflict")
        event = Event.objects.first()
        Job.objects.filter(pk=job["id"]).update(status="failed", finished_at=timezone.now())
    made = {"memory": memory, "twin": twin, "archived": archived, "pair": pair.pk, "import": previewed, "job": job}
    return made | {"session": event.session_id, "event": event.pk, "memory_hex": memory["id"].replace("-", "")}


def _knowledge(cast):
    owner, agent = cast.author, cast.agent
    entry, rival, disabled = (
        cast.publish(f"The {RESTRICTED} kiln {does}.", collection="vault", tags=[RESTRICTED])
        for does in ("needs a night to cool", "takes porcelain", "is lit by hand")
    )
    shared, retracted = (cast.publish(f"The {SHARED} kiln {does}.") for does in ("is booked by the hour", "has a door"))
    cast.publish(f"The {RESTRICTED} kiln needs a day to cool.", entry=entry, base_version=1)
    cast.admin.post("/topics", slug="firing", name=f"Firing {SHARED}")
    receipt = agent.recall(f"{PRIVATE} {RESTRICTED} kiln", limit=30)["receipt"]
    report = {"receipt": receipt, "result": "outdated", "comment": RESTRICTED}
    outcome, dismissed = (
        agent.post("/outcomes", item=item, correction=f"The {RESTRICTED} kiln is gone.", **report)
        for item in (entry, rival)
    )
    owner.post(f"/outcomes/{dismissed['id']}/dismiss")
    owner.post(f"/knowledge/{disabled}/disable")
    cast.reviewer.post(f"/knowledge/{retracted}/retract", reason=f"No {SHARED} kiln has.")
    return {
        **{"entry": entry, "rival": rival, "disabled": disabled, "retracted": retracted, "shared": shared},
        **{"receipt": receipt, "outcome": outcome, "dismissed": dismissed},
        "conflict": owner.post("/conflicts", entries=[entry, rival], note=RESTRICTED),
    }


def _promotions(cast):
    def text(marker, collection, about):
        body = f"The {marker} kiln {about}.\n\nIts log is kept for a year."
        return {"title": f"{marker} {about}", "body": body, "collection": collection}

    draft = cast.agent.draft(**text(PRIVATE, "general", "hums"), triggers=[f"command:kilnctl {PRIVATE}"])
    failed = cast.agent.draft(**text(PRIVATE, "general", "smokes"))
    promotion = cast.reviewer.propose(**text(RESTRICTED, "vault", "is swept on Mondays"))
    doubts = cast.author.do("doubts", promotion, comment=f"Which {RESTRICTED}?", blocking=False)["doubts"]
    with workspace_scope(cast.workspace.pk):
        Promotion.objects.filter(pk=failed["id"]).update(status="failed")
    return {
        **{"draft": draft, "failed": failed, "promotion": promotion, "doubt": doubts[-1]},
        "unproven": cast.author.propose(**text(SHARED, "proven", "is relined in May")),
        "notice": cast.author.all("/notices")[0],
    }


def _asking(cast):
    agent, loopback = cast.agent, [ip_network("127.0.0.1/32")]
    tool = cast.admin.post("/tools", **TICKET_TOOL, url="https://tools.invalid/", secret=SECRET, for_agents=True)
    with Script() as model, override_settings(SECONDED_PRIVATE_NETWORKS=loopback):
        model.calls("open_ticket", title=PRIVATE)
        with override_settings(SECONDED_LANGUAGE_MODEL=LanguageModel(model.url, "scripted")):
            waiting = ask(agent, f"Open a ticket for the {PRIVATE} kiln.")
    run, other = (ask(agent, f"{question} {PRIVATE}?") for question in ("Who sells", "Where grows"))
    gap = cast.author.post(f"/ask/{other['id']}/gap", question=f"Who sells {SHARED}?")
    return {"tool": tool, "waiting": waiting, "call": waiting["call"], "run": run, "gap": gap}


def _upkeep(cast):
    with time_machine.travel(timezone.now() - timedelta(days=100)):
        cast.agent.remember(f"{PRIVATE} kiln hiccup")
    previewed, sweep = cast.job("/sweeps", preview=True), cast.job("/sweeps", preview=False)
    [change] = (each for each in cast.author.all("/changes?state=done") if each["rule"] == "archive_stale_memories")
    return {"preview": previewed, "sweep": sweep, "change": change, "snapshot": cast.snapshot()}


def _ways_in(cast):
    login = start()
    return {
        "invitation_link": link_for(cast.admin, f"{SHARED}@guests.example").rpartition("/")[2],
        "invitation": cast.admin.all("/invitations")[0],
        "sign_in_link": one_time_link(cast.colleague.member.user).rpartition("/")[2],
        "set_up_link": issue_link(user=None),
        "ticket": login["path"].rpartition("/")[2],
        "login_secret": login["secret"],
    }
