"""What each kind of webhook is sent, and how it says no. Pure: it needs no database and no network."""

import base64
import hmac
import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from urllib.parse import urlencode

from django.utils.translation import gettext as _

from governance.console.links import url_within
from governance.models import Dispatch, Webhook, WebhookFormat, Workspace

SECRET_PREFIX = "whsec_"
# WeCom takes 2,048 bytes, and the others more.
LONGEST_CHAT = 1_700


@dataclass(frozen=True)
class Post:
    url: str
    body: bytes
    headers: dict[str, str] = field(default_factory=dict)


def new_secret() -> str:
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def post_for(workspace: Workspace, webhook: Webhook, dispatches: Sequence[Dispatch], now: datetime) -> Post:
    """A standard webhook takes one notice at a time. A chat takes many, since its bot may post only so often."""
    seconds, url, secret = int(now.timestamp()), webhook.url, webhook.secret
    if webhook.format == WebhookFormat.STANDARD:
        return _standard(workspace, webhook, dispatches[0], seconds)
    text = _chat_text(workspace, dispatches)
    body: dict[str, Any] = {"msgtype": "text", "text": {"content": text}}
    if webhook.format == WebhookFormat.SLACK:
        body = {"text": text}
    elif webhook.format == WebhookFormat.FEISHU:
        body = {"msg_type": "text", "content": {"text": text}}
        body |= {"timestamp": str(seconds), "sign": _sign(f"{seconds}\n{secret}".encode(), b"")} if secret else {}
    elif webhook.format == WebhookFormat.DINGTALK and secret:
        signed = {"timestamp": seconds * 1000, "sign": _sign(secret.encode(), f"{seconds * 1000}\n{secret}".encode())}
        url += ("&" if "?" in url else "?") + urlencode(signed)
    return Post(url, json.dumps(body, ensure_ascii=False).encode())


def signature(secret: str, message_id: str, seconds: int, body: bytes) -> str:
    key = base64.b64decode(secret.removeprefix(SECRET_PREFIX))
    return f"v1,{_sign(key, f'{message_id}.{seconds}.'.encode() + body)}"


def refusal_in(webhook: Webhook, status: int, body: bytes) -> str:
    """Why it was not taken, or nothing. The answer's own words are never repeated: anything could have sent them."""
    if not 200 <= status < 300:
        return _("It answered with HTTP %(status)d.") % {"status": status}
    if webhook.format in (WebhookFormat.STANDARD, WebhookFormat.SLACK):
        return ""
    try:
        answer = json.loads(body)
        code = int(answer["code" if webhook.format == WebhookFormat.FEISHU else "errcode"])
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        return _("Its answer was not that of such a bot.")
    return _("The bot refused the message, with code %(code)s.") % {"code": str(code)[:12]} if code else ""


def _standard(workspace: Workspace, webhook: Webhook, dispatch: Dispatch, seconds: int) -> Post:
    data = {
        "workspace": workspace.slug,
        "object": dispatch.target_type.partition(".")[2],
        "id": str(dispatch.target_id),
        "url": url_within(workspace, dispatch.path),
    }
    body = json.dumps({"type": dispatch.kind, "timestamp": dispatch.created_at.isoformat(), "data": data}).encode()
    headers = {
        "webhook-id": str(dispatch.pk),
        "webhook-timestamp": str(seconds),
        "webhook-signature": signature(webhook.secret, str(dispatch.pk), seconds, body),
    }
    return Post(webhook.url, body, headers)


def _chat_text(workspace: Workspace, dispatches: Sequence[Dispatch]) -> str:
    """The slug and not the name, which could hold a chat's own markup. A bot's keyword can be “Seconded”."""
    text = f"Seconded · {workspace.slug}"
    for position, dispatch in enumerate(dispatches):
        line = f"\n{dispatch.get_kind_display()}: {url_within(workspace, dispatch.path)}"
        if len((text + line).encode()) > LONGEST_CHAT:
            return f"{text}\n" + _("And %(count)d more.") % {"count": len(dispatches) - position}
        text += line
    return text


def _sign(key: bytes, message: bytes) -> str:
    return base64.b64encode(hmac.digest(key, message, "sha256")).decode()
