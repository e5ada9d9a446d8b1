from zoneinfo import ZoneInfo

import pytest

from governance.actions.preferences import choose_preferences
from governance.models import Job, Notice
from seconded.env import email_settings
from seconded.instance import StartupError
from tests.mailbox import mail_server

pytestmark = pytest.mark.usefixtures("no_embedder")


@pytest.fixture
def mailbox(settings):
    with mail_server(settings) as mailbox:
        yield mailbox


def test_each_person_gets_what_they_have_not_seen_when_they_chose_to(cast, admin, reviewer, author, mailbox, later):
    reviewer.patch("/notices/settings", emails="at_once")
    first, second, withdrawn = (author.propose(title="marker-plum-71", body=f"Use {n}.") for n in ("A", "B", "C"))
    author.do("withdraw", withdrawn)
    admin.patch("/schedules/digest", every="never")
    cast.tick()
    assert mailbox.messages == []

    later(minutes=3)
    cast.tick()
    [message] = mailbox.messages
    assert (mailbox.recipients, message["Subject"]) == (["reviewer"], f"[{cast.workspace.name}] 2 notices")
    assert [each["id"] in message.get_content() for each in (first, second, withdrawn)] == [True, True, False]
    assert "plum" not in message.as_string()

    admin.patch("/schedules/digest", every="day")
    for _day in range(2):
        later(days=1)
        cast.tick()
    assert mailbox.recipients == ["admin", "reviewer"]


def test_a_digest_is_in_the_workspaces_language_and_skips_those_who_want_none(cast, admin, submitted, mailbox, later):
    admin.patch("/workspace", language="zh-hans", name="数据库\nBcc: x@example.com")
    admin.patch("/notices/settings", emails="never")
    later(days=1)

    cast.tick()

    [message] = mailbox.messages
    assert (mailbox.recipients, message["Bcc"]) == (["reviewer"], None)
    assert "需要审核" in message["Subject"]


def test_a_readers_own_language_and_clock_come_first(cast, admin, reviewer, submitted, mailbox, later):
    choose_preferences(user=reviewer.member.user, language="zh-hans", time_zone="America/Lima")
    admin.patch("/workspace", name="=?utf-8?q?x=0D=0ABcc:_x@example.com?=")
    made = Notice.objects.get(member=reviewer.member).created_at
    later(days=1)

    cast.tick()

    sent = {message["To"].partition("@")[0]: message for message in mailbox.messages}
    assert f"{made.astimezone(ZoneInfo('America/Lima')):%Y-%m-%d %H:%M}" in sent["reviewer"].get_content()
    assert "需要审核" in sent["reviewer"]["Subject"]
    assert "Times are in Asia/Shanghai." in sent["admin"].get_content()
    assert "\n" not in sent["admin"]["Subject"]


def test_a_busy_server_is_tried_again_and_a_refused_address_holds_up_nobody(cast, submitted, mailbox, later):
    mailbox.answers = {"admin": "451 Busy", "reviewer": "451 Busy"}
    later(days=1)
    cast.tick()
    assert "mail server failed" in Job.objects.get(kind="email", status="queued").error

    mailbox.answers = {"admin": "550 No such user"}
    later(seconds=10)
    cast.tick()

    assert (mailbox.recipients, Job.objects.get(kind="email").result) == (["reviewer"], {"sent": 1, "refused": 1})


def test_the_log_has_a_refusals_code_and_not_its_address(cast, submitted, mailbox, later, caplog):
    mailbox.verdict = "552 The mailbox of admin@example.com is full"
    later(days=1)
    cast.tick()

    assert "552" in caplog.text
    assert "admin@" not in caplog.text


def test_an_address_that_was_only_added_gets_no_email(cast, admin, author, mailbox, later):
    admin.post("/members", email="bystander@example.com", role="reviewer")
    author.propose(title="Snapshots", body="Take a snapshot first.")
    later(days=1)

    cast.tick()

    assert mailbox.recipients == ["admin", "reviewer"]


def test_with_no_mail_server_nothing_is_tried(cast, submitted, later):
    later(days=1)
    cast.tick()

    assert not Job.objects.filter(kind="email").exists()


@pytest.mark.parametrize("url", ["mail.example.com", "imap://mail.example.com:143", "smtp://:25", "smtp://host:port"])
def test_a_malformed_setting_is_named(url):
    with pytest.raises(StartupError, match="SECONDED_EMAIL_URL is malformed"):
        email_settings({"SECONDED_EMAIL_URL": url, "SECONDED_EMAIL_FROM": "s@example.com"})
