"""Sending a call to a registered tool, and making its answer fit to be stored and shown."""

import json
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

import httpx2

from assistant.models import Call, CallStatus, Method, Tool
from assistant.tools.results import CallResult
from assistant.tools.secrets import without_secrets
from governance.errors import Refusal
from governance.inputs.text import printable
from governance.network import outbound
from inference.language_model import parse_object
from seconded_client.masking import mask

LONGEST_RESULT = 6_000
# A gateway gave up, and whatever is behind it may have carried on.
_UNCERTAIN = (HTTPStatus.BAD_GATEWAY, HTTPStatus.GATEWAY_TIMEOUT)


def send(tool: Tool, call: Call, secrets: Sequence[str]) -> CallResult:
    """`secrets` are those of all the workspace's tools: one tool's logs can hold another's."""
    headers = {"Accept": "application/json, text/*", "Idempotency-Key": str(call.pk)}
    url, body = httpx2.URL(tool.url), b""
    if tool.method == Method.GET:
        # What the admin fixed in the address is not the model's to change.
        url = url.copy_with(params=httpx2.QueryParams(_as_query(call.arguments)).merge(url.params))
    else:
        headers["Content-Type"], body = "application/json", json.dumps(call.arguments, ensure_ascii=False).encode()
    try:
        answer = outbound.send(tool.method, str(url), body, headers | _credential(tool), seconds=tool.timeout)
    except outbound.NoResponse:
        return CallResult(
            CallStatus.UNKNOWN, "It was sent, but no whole answer came in time. It may have taken effect."
        )
    except Refusal as refusal:
        return CallResult(CallStatus.FAILED, refusal.detail)
    text = f"HTTP {answer.status}\n{_readable(answer.body, [tool.secret, *secrets])}".strip()
    if answer.status in _UNCERTAIN:
        return CallResult(CallStatus.UNKNOWN, text)
    return CallResult(CallStatus.SUCCEEDED if httpx2.codes.is_success(answer.status) else CallStatus.FAILED, text)


def _credential(tool: Tool) -> dict[str, str]:
    is_bare_token = tool.secret_header.lower() == "authorization" and " " not in tool.secret
    return {tool.secret_header: f"Bearer {tool.secret}" if is_bare_token else tool.secret} if tool.secret else {}


def _as_query(arguments: Mapping[str, Any]) -> tuple[tuple[str, str], ...]:
    return tuple(
        (name, each if isinstance(each, str) else json.dumps(each, ensure_ascii=False))
        for name, value in arguments.items()
        for each in (value if isinstance(value, list) else [value])
        if each is not None
    )


def _readable(body: bytes, secrets: Sequence[str]) -> str:
    text = body.decode(errors="replace")
    # Written out afresh, because escapes would hide Chinese from masking, from erasure and from people.
    if parsed := parse_object(f'{{"body": {text}}}'):
        text = json.dumps(parsed["body"], ensure_ascii=False)
    # Cut last, or half a secret could be left that nothing recognises.
    text = mask(without_secrets(printable(text), secrets))
    return text if len(text) <= LONGEST_RESULT else f"{text[:LONGEST_RESULT]}\n[The rest was cut off.]"
