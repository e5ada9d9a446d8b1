"""Promotions: from memories or typed text, through review, to knowledge."""

from seconded_client.cli.commands.promotion import decide, discuss, draft, show, suggestions
from seconded_client.cli.invocation import Group

promotion = Group(
    "promotion",
    help="Propose knowledge, and review what others propose.",
    commands=[
        command for module in (show, draft, decide, discuss, suggestions) for command in module.verbs.commands.values()
    ],
)
