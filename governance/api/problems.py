"""Errors as RFC 9457 problem documents."""

from collections.abc import Iterator, Mapping
from http import HTTPStatus
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.http import JsonResponse
from rest_framework.exceptions import APIException, ValidationError

from governance.errors import Refusal
from governance.inputs.text import printable
from seconded_client.masking import mask

CONTENT_TYPE = "application/problem+json"
MAX_DETAIL = 2000


def problem(
    status: int, code: str, detail: str, *, field: str = "", headers: Mapping[str, str] | None = None
) -> JsonResponse:
    document = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "code": code,
        # A detail may quote what was sent.
        "detail": mask(printable(detail[:MAX_DETAIL])),
    }
    if field:
        document["field"] = field
    return JsonResponse(
        document, status=status, headers=headers, content_type=CONTENT_TYPE, json_dumps_params={"ensure_ascii": False}
    )


def as_problem(refusal: Refusal) -> JsonResponse:
    return problem(refusal.status, refusal.code, refusal.detail, field=refusal.field, headers=refusal.headers)


def handle(error: Exception, context: Mapping[str, Any]) -> JsonResponse | None:
    match error:
        case Refusal():
            return as_problem(error)
        case ValidationError():
            return problem(400, "invalid", " ".join(_causes(error.detail)))
        case SuspiciousOperation():
            return problem(400, "invalid", str(error))
        case APIException():
            response = problem(error.status_code, str(error.get_codes()), str(error.detail))
            if error.status_code == HTTPStatus.UNAUTHORIZED:
                response["WWW-Authenticate"] = "Bearer"
            return response
    return None


def _causes(detail: Any, path: str = "") -> Iterator[str]:
    """Each of a serializer's complaints, after the path to its field: `memories.3.text: …`."""
    if isinstance(detail, str):
        yield f"{path}: {detail}" if path else detail
        return
    for key, inner in detail.items() if isinstance(detail, Mapping) else enumerate(detail):
        is_message = key == "non_field_errors" or isinstance(inner, str)
        yield from _causes(inner, path if is_message else f"{path}.{key}".lstrip("."))
