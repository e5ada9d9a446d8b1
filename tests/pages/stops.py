"""Where the tour goes: first to the pages that only a form leads to, and then wherever a link leads."""

from ipaddress import ip_network
from unittest import mock

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client, override_settings

from governance.actions.sign_in import issue_link
from governance.models import Member
from governance.tenancy import workspace_scope
from inference.language_model import LanguageModel
from seconded.commands.admin_actions import one_time_link
from seconded.demo import demo_workspace
from tests.accounts.steps import PASSWORD, App, link_for, try_password
from tests.assistant.stage import TICKET, TICKET_TOOL, Script, ask
from tests.cast import Caller
from tests.governance.test_logins import start
from tests.mailbox import mail_server
from transfer.imports import limits


def through_the_demo(tour, settings):
    workspace = demo_workspace()
    with workspace_scope(workspace.pk):
        members = {member.user.email: member for member in Member.objects.select_related("user", "workspace")}
    admin, reviewer, operator = (Caller(members[f"{role}@demo.example"]) for role in ("admin", "reviewer", "operator"))

    asking(tour, admin, operator)
    working(tour, admin, reviewer, operator)
    getting_in(tour, admin, operator.member.user, settings)
    for person in (operator, admin):
        tour.follow_links(tour.browser(person.member.user), "/w/demo/home")
    tour.follow_links(tour.browser(), "/sign-in")


def asking(tour, admin, operator):
    loopback = [ip_network("127.0.0.1/32")]
    with Script() as model, override_settings(SECONDED_PRIVATE_NETWORKS=loopback):
        admin.post("/tools", **TICKET_TOOL, url=model.url)
        model.answers("Find the blocker first [1].")
        model.calls("open_ticket", **TICKET)
        with override_settings(SECONDED_LANGUAGE_MODEL=LanguageModel(model.url, "scripted")):
            run = ask(operator, "How do I diagnose a lock wait?")
            ask(operator, "Open a ticket for the lock wait.", session=run["session"])
    gap = ask(operator, "What is on the lunch menu?")
    for each in (run, gap):
        tour.keep(tour.browser(operator.member.user).get(f"/w/demo/ask/{each['id']}"))
    tour.keep(tour.browser(operator.member.user).get(f"/w/demo/ask/{gap['id']}/gap"))
    operator.post(f"/ask/{gap['id']}/gap")


def working(tour, admin, reviewer, operator):
    browser, login = tour.browser(operator.member.user), start()
    notes = SimpleUploadedFile("notes.md", b"# Replicas\n\nThe reporting replica lags at night.")
    admin.post("/teams", name="On call", members=[operator.id])

    tour.keep(browser.post("/w/demo/recall", {"query": "lock wait", "budget": 2000}))
    tour.keep(browser.post("/w/demo/keys", {"agent": "reader", "scopes": ["recall"]}))
    tour.keep(browser.post("/w/demo/imports", {"file": notes, "to": "memory"}, follow=True))
    notes.seek(0)
    with mock.patch.dict(limits.IN_A_REQUEST, items=0):
        tour.keep(browser.post("/w/demo/imports", {"file": notes, "to": "memory"}, follow=True))
    tour.keep(browser.get("/w/demo/memories/due"))
    tour.keep(browser.get("/w/demo/memories/restored"))
    tour.keep(browser.get(login["path"]))
    tour.keep(browser.post(login["path"], {"workspace": operator.id, "code": login["code"]}, follow=True))
    tour.keep(browser.get("/w/demo/members"), status=403)
    tour.keep(browser.post("/w/demo/teams", {"name": "Typed by someone who may not"}), status=403)
    tour.keep(tour.browser(admin.member.user).post("/w/demo/workspace", {"name": "From a page that clashes"}))
    signed = admin.do("sign-off", operator.propose(body="Drain a node before it restarts."), comment="Tried it.")
    reviewer.do("request-changes", signed, comment="Which nodes?")
    tour.keep(tour.browser(admin.member.user).get(f"/w/demo/promotions/{signed['id']}/cleared"))
    forger = Client(enforce_csrf_checks=True, headers={"Accept-Language": tour.language})
    tour.keep(forger.post("/sign-in"), status=403)


def getting_in(tour, admin, user, settings):
    guest, invited = tour.browser(), {"emails": "first@demo.example", "role": "member", "by": "link"}
    tour.keep(tour.browser(admin.member.user).post("/w/demo/invitations", invited))
    for link in (link_for(admin, "second@demo.example"), one_time_link(user), f"/set-up/{issue_link(user=None)}"):
        tour.keep(guest.get(link))
    with mail_server(settings) as mailbox:
        tour.keep(guest.get("/password/reset"))
        tour.keep(guest.post("/password/reset", {"email": user.email}, follow=True))
        tour.keep(guest.get(mailbox.take_link(), follow=True))
    settings.SECONDED_SENDS_EMAIL = False
    tour.draw("429.html")
    tour.draw("accounts/claim.html", person=user)
    tour.draw("accounts/to_provider.html", name="Staff directory", url="/oidc/start")

    user.set_password(PASSWORD)
    user.save()
    try_password(user.email, browser=guest)
    tour.keep(guest.get("/security/two-factor/on"))
    App(guest)
    for page in ("recovery-codes", "recovery-codes/new", "two-factor/off", "confirm"):
        tour.keep(guest.get(f"/security/{page}"))
    tour.keep(try_password(user.email, browser=tour.browser(), follow=True))
