"""An SMTP server on loopback, and what it has been sent."""

import re
from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from accounts import emails
from seconded.env import email_settings
from tests.seconded.running import free_port


class Mailbox:
    def __init__(self):
        self.messages, self.answers, self.verdict = [], {}, "250 OK"
        self.verdicts = {}  # After DATA, by recipient. None hangs up.
        self.to_senders = []  # For the next MAIL commands, one each.

    async def handle_MAIL(self, server, session, envelope, address, options):
        if self.to_senders:
            return self.to_senders.pop(0)
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        return self.answers.get(address.partition("@")[0]) or envelope.rcpt_tos.append(address) or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if (name := envelope.rcpt_tos[0].partition("@")[0]) in self.verdicts:
            return self.verdicts[name] or server.transport.close() or "451 Unheard"
        self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        return self.verdict

    @property
    def recipients(self):
        return sorted(message["To"].partition("@")[0] for message in self.messages)

    def take(self):
        """The one message that has come since the last."""
        emails.flush()
        [message] = self.messages
        self.messages.clear()
        return message

    def take_link(self):
        return re.search(r"http\S+", self.take().get_content())[0]


@contextmanager
def mail_server(settings):
    server = Controller(Mailbox(), hostname="127.0.0.1", port=free_port())
    environment = {"SECONDED_EMAIL_URL": f"smtp://127.0.0.1:{server.port}", "SECONDED_EMAIL_FROM": "s@example.com"}
    for name, value in email_settings(environment).items():
        setattr(settings, name, value)
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    server.start()
    yield server.handler
    emails.flush()
    server.stop()
