import json
import socket
import traceback
from contextlib import nullcontext
from dataclasses import replace
from threading import Event, Thread

import pytest

from inference.language_model import (
    MAX_REPLY_BYTES,
    MAX_REPLY_DEPTH,
    MAX_RETRIES,
    REASONING_TOKENS,
    Failure,
    LanguageModel,
    ModelError,
)
from tests.fake_model import FakeModel

KEY = "key-of-the-operator"
PROMPT = "这次先跳过快照"
SCHEMA = {
    "type": "object",
    "properties": {"title": {"type": "string"}, "source": {"type": "integer"}},
    "required": ["title"],
}
DRAFT = {"title": "Snapshot first"}
TEXT = json.dumps(DRAFT)
AT_ONCE = {"Retry-After": "0"}
NO_SCHEMAS = {"error": {"message": "This response_format type is unavailable now"}}
NO_MAX_TOKENS = {"error": {"message": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."}}
ENVIRON = {"SECONDED_LLM_URL": "http://127.0.0.1/v1", "SECONDED_LLM_MODEL": "small"}


@pytest.fixture
def fake():
    with FakeModel() as fake:
        yield fake


@pytest.fixture
def model(fake):
    return LanguageModel(url=fake.url, name="small", key=KEY)


def ask(model):
    return model.ask(system="Draft a lesson.", user=PROMPT, schema=SCHEMA, max_tokens=300).content


def error_of(model):
    with pytest.raises(ModelError) as caught:
        ask(model)
    return caught.value


def test_there_is_no_model_until_a_url_is_set():
    environ = {"SECONDED_LLM_URL": " ", "SECONDED_LLM_MODEL": "small", "OPENAI_BASE_URL": "http://127.0.0.1/v1"}

    assert LanguageModel.from_environment({}) is None
    assert LanguageModel.from_environment(environ) is None


def test_a_url_and_a_name_are_enough_and_no_other_key_is_borrowed():
    model = LanguageModel.from_environment(ENVIRON | {"SECONDED_LLM_TIMEOUT": "", "OPENAI_API_KEY": KEY})

    assert model == LanguageModel(url="http://127.0.0.1/v1", name="small", key="", timeout=60, options={})


def test_every_setting_is_read_and_the_key_is_not_shown():
    settings = {"SECONDED_LLM_KEY": f"{KEY}\n", "SECONDED_LLM_TIMEOUT": "2.5", "SECONDED_LLM_OPTIONS": '{"seed": 1}'}

    model = LanguageModel.from_environment(ENVIRON | settings)

    assert (model.key, model.timeout, model.options) == (KEY, 2.5, {"seed": 1})
    assert KEY not in repr(model)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("SECONDED_LLM_URL", "127.0.0.1:8080/v1"),
        ("SECONDED_LLM_URL", "ftp://127.0.0.1/v1"),
        ("SECONDED_LLM_URL", "http:///v1"),
        ("SECONDED_LLM_URL", "http://127.0.0.1:port/v1"),
        ("SECONDED_LLM_URL", "http://127.0.0.1:99999/v1"),
        ("SECONDED_LLM_URL", f"http://me:{KEY}@127.0.0.1/v1"),
        ("SECONDED_LLM_MODEL", " "),
        ("SECONDED_LLM_KEY", f"{KEY}\nmore"),
        ("SECONDED_LLM_KEY", f"“{KEY}”"),
        *[("SECONDED_LLM_TIMEOUT", value) for value in ("soon", "0", "-1", "nan", "inf")],
        *[("SECONDED_LLM_OPTIONS", value) for value in ("{", "[]", '{"seed": NaN}', '{"stream": true}')],
    ],
)
def test_a_bad_setting_is_named_in_one_line(variable, value):
    with pytest.raises(ValueError, match=rf"\A{variable} .*\Z") as caught:
        LanguageModel.from_environment(ENVIRON | {variable: value})

    assert KEY not in str(caught.value)


@pytest.mark.parametrize("query", ["", "?api-version=1"])
@pytest.mark.parametrize("ending", ["", "/", "/chat/completions", "/chat/completions/"])
def test_every_way_of_writing_the_url_reaches_the_endpoint(fake, ending, query):
    fake.says(DRAFT)

    ask(LanguageModel.from_environment(ENVIRON | {"SECONDED_LLM_URL": fake.url + ending + query}))

    assert fake.paths == [f"/v1/chat/completions{query}"]


def test_the_request_carries_the_prompt_the_schema_and_the_options(fake, model):
    fake.says(DRAFT)

    assert ask(replace(model, options={"enable_thinking": False})) == DRAFT

    [request] = fake.requests
    system, user = request.pop("messages")
    assert system["content"].startswith("Draft a lesson.")
    assert user == {"role": "user", "content": PROMPT}
    assert request == {
        "model": "small",
        "max_tokens": 300,
        "enable_thinking": False,
        "response_format": {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": SCHEMA}},
    }


@pytest.mark.parametrize(("key", "header"), [(KEY, f"Bearer {KEY}"), ("", None)])
def test_the_key_is_sent_if_there_is_one(fake, model, key, header):
    fake.says(DRAFT)

    ask(replace(model, key=key))

    assert fake.headers[0]["Authorization"] == header


def test_large_bounds_are_kept_from_the_server_but_still_enforced(fake, model):
    schema = {"properties": {"title": {"maxLength": 1999}, "body": {"maxLength": 2000}, "steps": {"maxItems": 5000}}}
    fake.says({"body": "x" * 2001})

    with pytest.raises(ModelError, match="does not meet the schema"):
        model.ask_json(system="Draft a lesson.", user=PROMPT, schema=schema)

    sent = fake.requests[0]["response_format"]["json_schema"]["schema"]
    assert sent == {"properties": {"title": {"maxLength": 1999}, "body": {}, "steps": {}}}


def test_the_operator_can_allow_more_tokens(fake, model):
    fake.says(DRAFT)

    ask(replace(model, options={"max_tokens": 8000}))

    assert fake.requests[0]["max_tokens"] == 8000


@pytest.mark.parametrize("title", ["先做快照", "Strip </think> from replies", "</think>{}", "Run ```sql\nFLUSH\n```"])
@pytest.mark.parametrize(
    "wrapping",
    [
        "%s",
        "```json\n%s\n```\n",
        "```%s```",
        '<think>Perhaps {"title": "No"}?</think>\n\n%s',
        "The opening tag was in the template.</think>%s",
        "<think>\n```\nHm.\n```\n</think>\n```JSON\r\n%s\r\n```",
    ],
)
def test_thinking_and_fences_are_stripped_and_the_json_is_untouched(fake, model, wrapping, title):
    fake.says(wrapping % json.dumps({"title": title}, ensure_ascii=False))

    assert ask(model) == {"title": title}


def test_an_integer_comes_back_as_one(fake, model):
    fake.says('{"title": "", "source": 2.0, "confidence": 0.5}')

    assert repr(ask(model)) == "{'title': '', 'source': 2, 'confidence': 0.5}"


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(" \n", id="empty"),
        pytest.param("Take a snapshot.", id="prose"),
        pytest.param(TEXT[:-1], id="cut short"),
        pytest.param(f"<think>{TEXT}", id="still thinking"),
        pytest.param(f"<think>{TEXT}</think>", id="only thinking"),
        pytest.param(f"[{TEXT}]", id="no object"),
        pytest.param({"title": 7}, id="wrong type"),
        pytest.param({}, id="missing field"),
        pytest.param({"title": "\x00"}, id="NUL"),
        pytest.param(DRAFT | {"\ud83d": 1}, id="half a surrogate pair"),
        pytest.param('{"title": "", "x": NaN}', id="NaN"),
        pytest.param('{"title": "", "x": 1e999}', id="infinity"),
        pytest.param('{"title": "", "x": ' + "[" * MAX_REPLY_DEPTH + "]" * MAX_REPLY_DEPTH + "}", id="deep"),
        pytest.param("[" * 100_000, id="too deep to parse"),
        pytest.param({"title": "x" * MAX_REPLY_BYTES}, id="oversized"),
    ],
)
def test_unusable_content_is_malformed(fake, model, content):
    fake.says(content)

    assert error_of(model).failure == Failure.MALFORMED


def test_a_reply_that_ran_out_of_tokens_is_malformed_even_if_it_parses(fake, model):
    fake.says({"title": "and so on " * 100}, finish_reason="length")

    assert error_of(model).failure == Failure.MALFORMED


@pytest.mark.parametrize(
    ("content", "details"), [(None, {}), ("<think>" + "hmm " * 300, {}), ("word " * 200, {"reasoning_tokens": 100})]
)
def test_a_model_that_spends_its_tokens_on_reasoning_is_given_more_and_both_replies_count(
    fake, model, content, details
):
    usage = {"prompt_tokens": 10, "completion_tokens": 300, "completion_tokens_details": details}
    fake.fails(200, body={"choices": [{"finish_reason": "length", "message": {"content": content}}], "usage": usage})
    fake.says(DRAFT, tokens=(10, 900))

    reply = model.ask(system="", user=PROMPT, schema=SCHEMA, max_tokens=300)

    assert (reply.content, reply.usage) == (DRAFT, (20, 1200))
    assert [request["max_tokens"] for request in fake.requests] == [300, 300 + REASONING_TOKENS]


@pytest.mark.parametrize(
    ("options", "requests"), [({}, 2), ({"max_tokens": 50}, 1), ({"max_completion_tokens": 50}, 1)]
)
def test_the_cap_is_raised_once_and_never_above_the_operators(fake, model, options, requests):
    for _ in range(3):
        fake.says("", finish_reason="length")

    assert "ran out of tokens" in str(error_of(replace(model, options=options)))
    assert len(fake.requests) == requests
    assert sum(name.startswith("max_") for name in fake.requests[0]) == 1


@pytest.mark.parametrize("body", ["", "<html>", "[]", {"choices": []}, {"choices": [{"message": {"content": None}}]}])
def test_what_is_no_chat_completion_is_malformed(fake, model, body):
    fake.fails(200, body=body)

    assert error_of(model).failure == Failure.MALFORMED


def test_broken_compression_is_malformed(fake, model):
    fake.fails(200, headers={"Content-Encoding": "gzip"}, body=TEXT)

    assert error_of(model).failure == Failure.MALFORMED


@pytest.mark.parametrize("choice", [{"finish_reason": "content_filter"}, {"message": {"refusal": "I cannot."}}])
def test_a_model_may_decline(fake, model, choice):
    fake.fails(200, body={"choices": [choice]})

    assert error_of(model).failure == Failure.REFUSED


def test_rejected_features_are_dropped_without_using_up_retries(fake, model):
    fake.fails(400, body=NO_SCHEMAS)
    fake.fails(400, body=NO_MAX_TOKENS)
    for _ in range(MAX_RETRIES):
        fake.fails(503, headers=AT_ONCE)
    fake.says(DRAFT)

    assert ask(model) == DRAFT

    request = fake.requests[-1]
    assert request["response_format"] == {"type": "json_object"}
    assert json.dumps(SCHEMA) in request["messages"][0]["content"]
    assert request["max_completion_tokens"] == 300
    assert "max_tokens" not in request


@pytest.mark.parametrize(
    ("complaint", "requests", "refused"),
    [(NO_SCHEMAS, 3, "json_schema, json_object"), (NO_MAX_TOKENS, 2, "max_tokens")],
)
def test_each_fallback_is_tried_once_and_the_log_names_it(fake, model, caplog, complaint, requests, refused):
    for _ in range(5):
        fake.fails(422, body=complaint)

    assert error_of(model).failure == Failure.REFUSED
    assert len(fake.requests) == requests
    assert f"It had already refused: {refused}." in caplog.text


@pytest.mark.parametrize("source", [1, 3])
def test_bounds_that_an_endpoint_refuses_are_checked_here(fake, model, source):
    schema = {"type": "object", "properties": {"maximum": {"type": "integer", "minimum": 1, "maximum": 2}}}
    fake.fails(400, body={"error": {"message": "In the schema, an integer takes no minimum or maximum."}})
    fake.says({"maximum": source})

    with pytest.raises(ModelError, match="does not meet") if source == 3 else nullcontext():
        assert model.ask(system="", user=PROMPT, schema=schema).refused == ("bounds in a schema",)

    sent = fake.requests[1]["response_format"]["json_schema"]["schema"]
    assert sent["properties"] == {"maximum": {"type": "integer"}}


def test_an_endpoint_that_takes_no_format_is_asked_in_words(fake, model):
    fake.fails(400, body=NO_SCHEMAS)
    fake.fails(400, body=NO_SCHEMAS)
    fake.says(DRAFT)

    assert ask(model) == DRAFT
    assert "response_format" not in fake.requests[-1]


def test_a_refusal_is_logged_with_the_field_at_fault_and_none_of_its_words(fake, model, caplog):
    fake.fails(400, body=f"No temperature for {KEY}")

    error_of(replace(model, options={"temperature": 0}))

    assert "Its complaint names: temperature." in caplog.text
    assert KEY not in caplog.text


@pytest.mark.parametrize("status", [408, 429, 500, 503])
def test_retries_are_bounded(fake, model, status):
    for _ in range(10):
        fake.fails(status, headers=AT_ONCE)

    assert error_of(model).failure == Failure.BUSY
    assert len(fake.requests) == 1 + MAX_RETRIES


@pytest.mark.parametrize(
    "headers",
    [
        {},
        *[{"Retry-After": value} for value in ("soon", "-1", "nan", "Sun, 06 Nov 1994 08:49:37 GMT")],
        {"Retry-After": "Sun, 06 Nov 99999 08:49:37 GMT"},
        {"Retry-After": "3600", "retry-after-ms": "100"},
    ],
)
def test_a_short_or_unreadable_wait_is_followed_by_a_retry(fake, model, headers):
    fake.fails(429, headers=headers)
    fake.says(DRAFT)

    assert ask(model) == DRAFT


@pytest.mark.parametrize(
    "headers",
    [{"Retry-After": "100"}, {"Retry-After": "Fri, 31 Dec 2999 23:59:59 GMT"}, {"retry-after-ms": "100000"}],
)
def test_a_wait_beyond_the_deadline_is_not_begun(fake, model, headers):
    fake.fails(429, headers=headers)

    assert error_of(model).failure == Failure.BUSY
    assert len(fake.requests) == 1


@pytest.mark.parametrize(
    ("status", "code"), [(400, "context_length_exceeded"), (401, "invalid_api_key"), (429, "insufficient_quota")]
)
def test_a_refusal_is_final(fake, model, status, code):
    fake.fails(status, body={"error": {"code": code}})

    assert error_of(model).failure == Failure.REFUSED
    assert len(fake.requests) == 1


def test_a_redirect_is_not_followed(fake, model):
    fake.fails(307, headers={"Location": f"{fake.url}/elsewhere"})

    assert error_of(model).failure == Failure.REFUSED
    assert len(fake.requests) == 1


def test_a_closed_port_is_unreachable(model):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"

        assert error_of(replace(model, url=url)).failure == Failure.UNREACHABLE


def test_a_silent_server_is_slow(fake, model):
    fake.stalls()

    assert error_of(replace(model, timeout=0.2)).failure == Failure.SLOW


def test_a_late_reply_inside_the_deadline_counts(fake, model):
    fake.stalls()
    fake.says(DRAFT)
    Thread(target=lambda: fake.stalled.wait() and fake.release(), daemon=True).start()

    assert ask(model) == DRAFT


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\n\r\n", b"HTTP/1.1 200 OK\r\nServer:"], ids=["body", "headers"])
def test_a_dripping_server_is_slow_and_is_hung_up_on(fake, model, start):
    fake.drips(start)

    assert error_of(replace(model, timeout=1)).failure == Failure.SLOW
    assert not fake.requests or fake.abandoned.wait(30)


def test_the_deadline_covers_a_name_that_never_resolves(model, monkeypatch):
    finished = Event()
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args, **kwargs: finished.wait() and [])

    failure = error_of(replace(model, url="http://model.invalid", timeout=0.2)).failure
    finished.set()

    assert failure == Failure.SLOW


@pytest.mark.parametrize(
    "script",
    [
        pytest.param(lambda fake, echo: fake.says(echo), id="prose"),
        pytest.param(lambda fake, echo: fake.says({"title": [echo]}), id="invalid"),
        pytest.param(lambda fake, echo: fake.fails(401, body=echo), id="error"),
        pytest.param(lambda fake, echo: fake.drips(f"{echo}\r\n\r\n".encode()), id="not HTTP"),
    ],
)
def test_a_traceback_holds_nothing_that_was_sent_or_received(fake, model, script):
    script(fake, f"{KEY} {PROMPT}")

    logged = "".join(traceback.format_exception(error_of(model)))

    assert KEY not in logged
    assert PROMPT not in logged
