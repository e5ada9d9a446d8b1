"""How a request gets in: its key, its workspace, and a refusal in its protocol's own form."""

from collections.abc import Callable
from functools import wraps

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt

from governance import admission, keys, limits, log_context
from governance.actors import AGENT_SCOPES, Actor
from governance.admission import Urgency
from governance.api.parsers import require_small
from governance.api.problems import MAX_DETAIL
from governance.errors import Refusal, Unauthorised
from governance.inputs.text import printable
from governance.models import Via
from governance.tenancy import workspace_scope
from seconded_client.masking import mask

View = Callable[..., HttpResponse]


class WrongMethod(Refusal):
    status = 405
    code = "method_not_allowed"


class ProgramActor(Actor):
    """What calls a gateway is a program even when it holds a person's key, so its word is never a person's."""

    @property
    def is_person(self) -> bool:
        return False


def gateway(
    via: Via,
    refuse: Callable[[Refusal], HttpResponse],
    *,
    schemes: tuple[str, ...] = ("Bearer",),
    urgency_of: Callable[[View, HttpRequest], Urgency] = lambda view, request: admission.urgency_of(
        view, request.method
    ),
) -> Callable[[View], View]:
    """Call a view with `(request, actor)`, in one transaction in the workspace that its key names."""

    def decorate(view: View) -> View:
        @wraps(view)
        def respond(request: HttpRequest, **path: str) -> HttpResponse:
            try:
                token = _token(request, schemes)
                if (workspace_id := keys.workspace_of(token)) is None:
                    raise _bad_key()
                require_small(request, settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
                admission.await_turn(urgency_of(view, request), workspace=workspace_id, caller=token)
                with workspace_scope(workspace_id):
                    if (holder := keys.holder_of(token, via)) is None:
                        raise _bad_key()
                    log_context.add(workspace=workspace_id, key=holder.key_id)
                    limits.count_request(holder)
                    scopes = holder.scopes & AGENT_SCOPES
                    actor = ProgramActor(holder.member, holder.agent, via, scopes, holder.expires_at, holder.key_id)
                    return view(request, actor, **path)
            except Refusal as refusal:
                # A detail may quote what was sent.
                refusal.detail = mask(printable(refusal.detail[:MAX_DETAIL]))
                response = refuse(refusal)
                for name, value in refusal.headers.items():
                    response[name] = value
                if response.status_code == Unauthorised.status:
                    response["WWW-Authenticate"] = schemes[0]
                return response

        return csrf_exempt(respond)

    return decorate


def require_method(request: HttpRequest, *allowed: str) -> None:
    if request.method not in allowed:
        raise WrongMethod(_("This route takes only %(methods)s.") % {"methods": ", ".join(allowed)})


def json_response(document: object, status: int = 200) -> JsonResponse:
    return JsonResponse(document, status=status, safe=False, json_dumps_params={"ensure_ascii": False})


def _token(request: HttpRequest, schemes: tuple[str, ...]) -> str:
    scheme, _space, token = request.headers.get("Authorization", "").strip().partition(" ")
    if scheme.capitalize() not in schemes or not token:
        message = _("Send a key as “Authorization: %(scheme)s KEY”.")
        raise Unauthorised(message % {"scheme": schemes[0]}, code="missing_key")
    return token.strip()


def _bad_key() -> Unauthorised:
    return Unauthorised(_("This key is unknown, expired or revoked."))
