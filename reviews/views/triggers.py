"""Trying a command, a path or an error against a promotion's triggers."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from governance.actors import Actor
from governance.admission import only_reads
from governance.inputs.text import printable
from governance.views.base import console_view
from reviews.models import Promotion
from reviews.triggers.cleaning import parsed
from seconded_client.shell import commands_in

LONGEST_TRIED = 2000


@require_POST
@console_view
@only_reads
def try_triggers(request: HttpRequest, actor: Actor, pk: UUID) -> HttpResponse:
    """A POST, because what is typed may hold a secret, and an address is logged."""
    revision = Promotion.objects.visible_to(actor).find(pk).current
    tried = printable(request.POST.get("tried", "")[:LONGEST_TRIED]).strip()
    commands = commands_in(tried)
    matching = [
        trigger
        for trigger in parsed(revision.triggers)
        if trigger.matches_command(commands) or trigger.matches_path(tried) or trigger.matches_error(tried)
    ]
    is_overtaken = request.POST.get("revision") != str(revision.number)
    context = {"revision": revision, "tried": tried, "matching": matching, "is_overtaken": is_overtaken}
    return render(request, "reviews/parts/tried.html", context)
