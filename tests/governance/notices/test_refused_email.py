"""What the mail server says about one message holds up no other."""

import pytest

from accounts import emails
from tests.cast import run_jobs
from tests.mailbox import mail_server
from tests.seconded.running import free_port

pytestmark = pytest.mark.usefixtures("no_embedder")

FOR_GOOD = [("answers", "550 No such user"), ("verdicts", "550 Refused as spam"), ("verdicts", "554 No")]
FOR_NOW = [("answers", "452 Full"), ("answers", "421 Closing"), ("verdicts", "451 Later"), ("verdicts", None)]


@pytest.fixture
def mailbox(settings):
    with mail_server(settings) as mailbox:
        yield mailbox


@pytest.fixture
def invite(cast, admin):
    def invite(*names):
        for name in names:
            admin.post("/invitations", emails=f"{name}@example.com")
        run_jobs(cast.workspace)

    return invite


@pytest.fixture
def use_up_tries(cast, later):
    def use_up():
        for _ in range(5):
            later(minutes=7)
            run_jobs(cast.workspace)

    return use_up


def invitation_to(name, admin):
    return next(each for each in admin.all("/invitations") if each["email"] == f"{name}@example.com")


@pytest.mark.parametrize(("step", "reply"), FOR_GOOD)
def test_an_invitation_that_is_refused_is_shown_and_the_rest_are_sent(cast, admin, mailbox, invite, step, reply):
    getattr(mailbox, step)["ann"] = reply

    invite("ann", "bob")

    assert mailbox.recipients == ["bob"]
    assert [invitation_to(name, admin)["status"] for name in ("ann", "bob")] == ["bounced", "open"]
    assert "refused by the mail server" in admin.browser().get(cast.page("invitations")).text


@pytest.mark.parametrize(("step", "reply"), FOR_NOW)
def test_one_that_is_put_off_is_shown_and_waits_alone(cast, admin, mailbox, invite, later, step, reply):
    getattr(mailbox, step)["ann"] = reply

    invite("ann", "bob")
    invite("cai")

    assert mailbox.recipients == ["bob", "cai"]
    assert [invitation_to(name, admin)["is_deferred"] for name in ("ann", "bob")] == [True, False]
    assert "will be tried again" in admin.browser().get(cast.page("invitations")).text

    getattr(mailbox, step).clear()
    later(seconds=10)
    cast.tick()
    assert mailbox.recipients == ["ann", "bob", "cai"]
    assert invitation_to("ann", admin)["is_deferred"] is False


@pytest.mark.parametrize("reply", ["451 Slow down", "553 Not as that sender"])
def test_a_refusal_of_the_sender_is_not_held_against_the_address(cast, mailbox, invite, later, reply):
    mailbox.to_senders = [reply]

    invite("ann", "bob")
    assert mailbox.recipients == ["bob"]

    later(seconds=10)
    cast.tick()
    assert mailbox.recipients == ["ann", "bob"]


def test_a_mail_server_that_is_away_refuses_nobody(cast, admin, mailbox, invite, later, settings):
    port, settings.EMAIL_PORT = settings.EMAIL_PORT, free_port()
    invite("ann", "bob")

    settings.EMAIL_PORT = port
    later(seconds=10)
    cast.tick()

    assert mailbox.recipients == ["ann", "bob"]


@pytest.mark.parametrize(("step", "reply"), [FOR_GOOD[1], FOR_NOW[0], FOR_NOW[2]])
@pytest.mark.parametrize(("refused", "other"), [("admin", "reviewer"), ("reviewer", "admin")])
def test_one_members_digest_holds_up_no_other(cast, submitted, mailbox, later, step, reply, refused, other):
    getattr(mailbox, step)[refused] = reply
    later(days=1)

    cast.tick()

    assert mailbox.recipients == [other]


def test_a_mailbox_that_stays_full_delays_nobodys_later_notices(
    cast, admin, reviewer, author, submitted, mailbox, later, use_up_tries
):
    admin.patch("/schedules/digest", every="never")
    admin.patch("/notices/settings", emails="at_once")
    reviewer.patch("/notices/settings", emails="at_once")
    mailbox.answers["admin"] = "452 Full"
    later(minutes=3)
    cast.tick()
    use_up_tries()
    assert "job_failed" in admin.notices()

    author.propose(title="Drains", body="Drain the node first.")
    later(minutes=3)
    cast.tick()
    assert mailbox.recipients == ["reviewer", "reviewer"]

    mailbox.answers.clear()
    later(hours=1)
    cast.tick()
    assert mailbox.recipients == ["admin", "reviewer", "reviewer"]


def test_retry_sends_what_was_put_off_unless_it_is_no_longer_wanted(cast, admin, mailbox, invite, use_up_tries):
    mailbox.answers = {"ann": "452 Full", "bob": "452 Full"}
    invite("ann")
    invite("bob")
    use_up_tries()
    jobs = sorted(admin.all("/jobs?status=failed"), key=lambda job: job["created_at"])
    mailbox.answers.clear()
    admin.delete(f"/invitations/{invitation_to('bob', admin)['id']}")

    assert cast.job(f"/jobs/{jobs[0]['id']}/retry")["result"] == {"sent": 1, "refused": 0}
    assert admin.post(f"/jobs/{jobs[1]['id']}/retry", expect=409)["code"] == "nothing_to_retry"
    assert mailbox.recipients == ["ann"]


@pytest.mark.parametrize(("step", "reply"), [FOR_GOOD[1], FOR_NOW[3]])
def test_one_persons_reset_holds_up_no_other(admin, reviewer, mailbox, step, reply):
    getattr(mailbox, step)["admin"] = reply

    for person in (admin, reviewer):
        emails.send_reset(person.member.user, "https://seconded.example/reset")

    assert mailbox.take()["To"] == reviewer.member.user.email
