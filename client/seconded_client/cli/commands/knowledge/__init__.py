"""Signed-off entries, from their first version to their retraction."""

from seconded_client.cli.commands.grants import add_grant_commands
from seconded_client.cli.commands.knowledge import manage, show, sync
from seconded_client.cli.invocation import Group

knowledge = Group(
    "knowledge",
    help="Read what the team has signed off, and keep it true.",
    commands=[command for module in (show, manage, sync) for command in module.verbs.commands.values()],
)
add_grant_commands(knowledge, "ID", show.entry_path)
