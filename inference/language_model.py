"""Ask any OpenAI-compatible chat endpoint for JSON, and trust nothing about what comes back."""

import asyncio
import json
import logging
import math
import random
import re
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from enum import StrEnum
from typing import Any, NamedTuple, Self

import httpx2
from jsonschema import Draft202012Validator  # type: ignore[import-untyped]

from language.tokens import estimate_tokens

logger = logging.getLogger(__name__)

MAX_RETRIES = 2
MAX_REPLY_BYTES = 1_000_000
MAX_REPLY_DEPTH = 32
MAX_COUNTED_TOKENS = 10_000_000
REASONING_TOKENS = 14_000

_RESERVED_OPTIONS = ("model", "messages", "response_format", "stream")
_CAPS = ("max_tokens", "max_completion_tokens")
_BOUNDS = ("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems")
_FENCED = re.compile(r"```\w*+(.*)```", re.DOTALL)
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


class Failure(StrEnum):
    SLOW = "slow"
    UNREACHABLE = "unreachable"
    BUSY = "busy"
    REFUSED = "refused"
    MALFORMED = "malformed"


class Usage(NamedTuple):
    """Tokens, as the endpoint counted them, or by our estimate if it did not."""

    prompt: int = 0
    completion: int = 0


class Reply(NamedTuple):
    content: dict[str, Any]
    usage: Usage
    refused: tuple[str, ...] = ()  # The parts of the request that the endpoint would not take.


@dataclass
class _Request:
    """One question, as it changes to suit the endpoint."""

    body: dict[str, Any]
    refused: list[str] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)


class ModelError(Exception):
    """Safe to log and show. It never quotes the endpoint, whose errors can echo the key and the prompt."""

    def __init__(self, failure: Failure, message: str) -> None:
        super().__init__(message)
        self.failure = failure
        self.usage = Usage()  # A reply that is of no use is paid for all the same.


@dataclass(frozen=True)
class LanguageModel:
    url: str
    name: str
    key: str = field(default="", repr=False)
    timeout: float = 60
    options: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def from_environment(cls, environ: Mapping[str, str]) -> Self | None:
        """Return the model that the operator set up, if any. A bad value raises ValueError, naming its variable."""
        if not (url := environ.get("SECONDED_LLM_URL", "").strip()):
            return None
        if not (name := environ.get("SECONDED_LLM_MODEL", "").strip()):
            raise ValueError("SECONDED_LLM_MODEL must name a model when SECONDED_LLM_URL is set.")
        return cls(
            url=_read_url(url),
            name=name,
            key=_read_key(environ.get("SECONDED_LLM_KEY", "").strip()),
            timeout=_read_timeout(environ.get("SECONDED_LLM_TIMEOUT", "").strip() or cls.timeout),
            options=_read_options(environ.get("SECONDED_LLM_OPTIONS", "").strip() or "{}"),
        )

    def ask_json(self, *, system: str, user: str, schema: Mapping[str, Any]) -> dict[str, Any]:
        return self.ask(system=system, user=user, schema=schema).content

    def ask(
        self,
        *,
        system: str,
        user: str,
        schema: Mapping[str, Any],
        accept: Mapping[str, Any] | None = None,
        max_tokens: int = 2000,
    ) -> Reply:
        """Return a reply that meets the schema, or raise ModelError, within `timeout` seconds in all.

        `accept` is a looser schema, for a caller that can tell the model what exactly it got wrong.
        """
        schema_text = json.dumps(dict(schema), ensure_ascii=False)
        enforceable = json.loads(schema_text, object_hook=_without_large_bounds)
        # Local servers enforce the schema without showing it to the model, and `json_object` does neither.
        system += f"\n\nReply with one JSON object that meets this schema:\n{schema_text}"
        body = {
            **({} if self._has_own_cap else {"max_tokens": max_tokens}),
            **self.options,
            "model": self.name,
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": user}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": enforceable},
            },
        }
        request = _Request(body)
        try:
            content = _meeting(accept or schema, _parse(_content(self._in_time(request))))
        except ModelError as error:
            error.usage = request.usage
            logger.warning("The language model gave no answer. %s", error)
            raise
        if request.refused:
            logger.info("The language model answered, having refused: %s.", ", ".join(request.refused))
        return Reply(content, request.usage, tuple(request.refused))

    @property
    def _has_own_cap(self) -> bool:
        return any(name in self.options for name in _CAPS)

    def _in_time(self, request: _Request) -> str:
        # A socket's timeout restarts at every byte, so the deadline cancels a coroutine instead. That runs in a thread
        # which can be left behind, because nothing cancels a DNS look-up.
        thread = ThreadPoolExecutor(max_workers=1)
        try:
            return thread.submit(asyncio.run, self._complete(request)).result(self.timeout)
        except TimeoutError:
            raise ModelError(Failure.SLOW, f"The model did not answer within {self.timeout:g} s.") from None
        except httpx2.DecodingError:
            raise ModelError(Failure.MALFORMED, "The model's reply could not be decompressed.") from None
        except httpx2.HTTPError as error:
            raise ModelError(Failure.UNREACHABLE, f"The model could not be reached ({type(error).__name__}).") from None
        finally:
            thread.shutdown(wait=False)

    async def _complete(self, request: _Request) -> str:
        deadline = time.monotonic() + self.timeout
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        async with asyncio.timeout(self.timeout), httpx2.AsyncClient(headers=headers, timeout=None) as client:
            completion = await self._send(client, request, deadline)
            cap = next(name for name in _CAPS if name in request.body)
            # Reasoning counts against the cap. A high one for every model would overflow a small model's context.
            if not self._has_own_cap and _ran_out_reasoning(completion, cap=request.body[cap]):
                request.body[cap] += REASONING_TOKENS
                return await self._send(client, request, deadline)
            return completion

    async def _send(self, client: httpx2.AsyncClient, request: _Request, deadline: float) -> str:
        url, retries = _endpoint(self.url), 0
        while True:
            async with client.stream("POST", url, json=request.body, follow_redirects=False) as response:
                status, text = response.status_code, await _read(response)
            if response.is_success:
                used = _usage(text, prompt="\n".join(each["content"] for each in request.body["messages"]))
                request.usage = Usage(request.usage.prompt + used.prompt, request.usage.completion + used.completion)
                return text
            if status in (400, 422) and (fallback := _fall_back(request.body, complaint=text)):
                request.body, refused = fallback
                request.refused.append(refused)
                continue
            if "insufficient_quota" in text:
                raise ModelError(Failure.REFUSED, "The model's account has run out of quota.")
            if status not in (408, 429) and not response.is_server_error:
                raise ModelError(Failure.REFUSED, _refusal(request, status, complaint=text))
            delay = _retry_delay(response.headers, retries)
            if retries == MAX_RETRIES or time.monotonic() + delay >= deadline:
                raise ModelError(Failure.BUSY, f"The model is busy or failing (HTTP {status}).")
            retries += 1
            await asyncio.sleep(delay)


def object_schema(**properties: Mapping[str, Any]) -> dict[str, Any]:
    """The schema of an object, in the one form that OpenAI's strict mode takes."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def string_schema(longest: int) -> dict[str, Any]:
    return {"type": "string", "maxLength": longest}


def parse_object(text: str) -> dict[str, Any] | None:
    """The JSON object in a string, if it is one and can be stored."""
    with suppress(ValueError):
        if isinstance(found := _load_json(text), dict) and _is_storable(found):
            return found
    return None


def _read_url(text: str) -> str:
    with suppress(httpx2.InvalidURL, UnicodeError):
        url = httpx2.URL(text)
        if url.scheme in ("http", "https") and url.host and not url.userinfo and 0 <= (url.port or 0) < 2**16:
            return text
    raise ValueError("SECONDED_LLM_URL must be an http:// or https:// address with no user name or password in it.")


def _read_key(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    raise ValueError("SECONDED_LLM_KEY must be one line of ASCII.")


def _read_timeout(value: str | float) -> float:
    with suppress(ValueError):
        if 0 < (seconds := float(value)) <= 3600:
            return seconds
    raise ValueError("SECONDED_LLM_TIMEOUT must be a number of seconds, above 0 and at most 3600.")


def _read_options(text: str) -> dict[str, Any]:
    with suppress(ValueError):
        options = _load_json(text)
        if isinstance(options, dict) and options.keys().isdisjoint(_RESERVED_OPTIONS):
            return options
    raise ValueError(f"SECONDED_LLM_OPTIONS must be a JSON object that sets none of: {', '.join(_RESERVED_OPTIONS)}.")


def _without_large_bounds(schema: dict[str, Any]) -> dict[str, Any]:
    """Leave bounds of 2,000 or more to local validation: given one, llama.cpp ignores the whole schema, then fails."""
    return {
        keyword: value
        for keyword, value in schema.items()
        if not (keyword in ("maxLength", "maxItems") and isinstance(value, int) and value >= 2000)
    }


def _endpoint(base: str) -> httpx2.URL:
    url = httpx2.URL(base)
    return url.copy_with(path=url.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions")


async def _read(response: httpx2.Response) -> str:
    data = bytearray()
    async for chunk in response.aiter_bytes():
        data += chunk
        if len(data) > MAX_REPLY_BYTES:
            raise ModelError(Failure.MALFORMED, "The model's reply is too large.")
    return data.decode(errors="replace")


def _without_bounds(schema: dict[str, Any]) -> dict[str, Any]:
    return {keyword: value for keyword, value in schema.items() if keyword not in _BOUNDS or isinstance(value, dict)}


def _fall_back(body: dict[str, Any], *, complaint: str) -> tuple[dict[str, Any], str] | None:
    """The request without the feature that the endpoint complains of, and its name. None if there is none to drop.

    Whatever is dropped, the prompt still holds the whole schema, and the reply is checked against it here.
    """
    if "max_tokens" in body and "max_tokens" in complaint:
        renamed = {"max_completion_tokens" if name == "max_tokens" else name: value for name, value in body.items()}
        return renamed, "max_tokens"
    form = body.get("response_format")
    if not (form and re.search("response.format|json.object|schema|grammar", complaint, re.I)):
        return None
    if form["type"] == "json_object":
        return {name: value for name, value in body.items() if name != "response_format"}, "json_object"
    unbounded = json.loads(json.dumps(form), object_hook=_without_bounds)
    if unbounded != form and any(keyword in complaint for keyword in _BOUNDS):
        return body | {"response_format": unbounded}, "bounds in a schema"
    return body | {"response_format": {"type": "json_object"}}, "json_schema"


def _refusal(request: _Request, status: int, *, complaint: str) -> str:
    """Only the names of our own fields are taken from the complaint."""
    named = [name for name in request.body if re.search(rf"\b{re.escape(name)}\b", complaint)]
    message = f"The model refused the request (HTTP {status})."
    message += f" Its complaint names: {', '.join(named)}." if named else ""
    return message + (f" It had already refused: {', '.join(request.refused)}." if request.refused else "")


def _ran_out_reasoning(completion: str, *, cap: int) -> bool:
    """Not every endpoint counts its reasoning. A reply that is cut off far short of the cap shows it too."""
    with suppress(ValueError):
        match whole := _load_json(completion):
            case {"choices": [{"finish_reason": "length", "message": dict(message)}, *_]}:
                match whole:
                    case {"usage": {"completion_tokens_details": {"reasoning_tokens": int(spent)}}} if spent > 0:
                        return True
                content = str(message.get("content") or "")
                return "think>" in content or estimate_tokens(content) < cap / 2
    return False


def _retry_delay(headers: httpx2.Headers, retries: int) -> float:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0, float(headers[name]) / per_second)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(headers.get("retry-after")):
            return max(0, mktime_tz(date) - time.time())
    return random.uniform(0.25, 0.5) * 2.0**retries


def _usage(completion: str, *, prompt: str) -> Usage:
    with suppress(ValueError):
        match _load_json(completion):
            case {"usage": {"prompt_tokens": int(read), "completion_tokens": int(written)}} if (
                0 < read <= MAX_COUNTED_TOKENS and 0 <= written <= MAX_COUNTED_TOKENS
            ):
                return Usage(read, written)
            case {"choices": [{"message": {"content": str(content)}}, *_]}:
                return Usage(estimate_tokens(prompt), estimate_tokens(content))
    return Usage(estimate_tokens(prompt))


def _meeting(schema: Mapping[str, Any], reply: object) -> dict[str, Any]:
    if not (isinstance(reply, dict) and _is_storable(reply) and Draft202012Validator(dict(schema)).is_valid(reply)):
        raise ModelError(Failure.MALFORMED, "The model's reply does not meet the schema.")
    return reply


def _content(completion: str) -> str:
    with suppress(ValueError):
        match _load_json(completion):
            case {"choices": [{"finish_reason": "length"}, *_]}:
                raise ModelError(Failure.MALFORMED, "The model ran out of tokens before it finished its reply.")
            case {"choices": [{"message": {"content": str(content)}}, *_]} if content.strip():
                return content
            case {"choices": [{"finish_reason": "content_filter"} | {"message": {"refusal": str()}}, *_]}:
                raise ModelError(Failure.REFUSED, "The model declined to answer.")
    raise ModelError(Failure.MALFORMED, "The model's reply is empty, or is not a chat completion.")


def _parse(content: str) -> object:
    # The whole text goes first, since a string in the JSON may itself hold the tag.
    for text in (content.strip(), content.partition("</think>")[2].strip()):
        fenced = _FENCED.fullmatch(text)
        with suppress(ValueError):
            return _load_json(fenced[1] if fenced else text)
    raise ModelError(Failure.MALFORMED, "The model's reply is not JSON.")


def _load_json(text: str) -> object:
    try:
        return json.loads(text, parse_float=_number, parse_constant=_number)
    except RecursionError:
        raise ValueError("Nested too deeply.") from None


def _number(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError("Not a finite number.")
    # JSON Schema counts 2.0 as an integer, so a caller that asked for one must not get a float.
    return int(number) if number.is_integer() else number


def _is_storable(value: object, depth: int = 0) -> bool:
    """Rule out what PostgreSQL rejects (NUL, half a surrogate pair) and nesting that would overflow a validator."""
    match value:
        case str():
            return not _UNSTORABLE.search(value)
        case dict():
            return _is_storable([*value, *value.values()], depth)
        case list():
            return depth < MAX_REPLY_DEPTH and all(_is_storable(item, depth + 1) for item in value)
    return True
