"""What `seconded up` tells a person to do next."""

from governance.models import Member, User
from governance.tenancy import workspace_scope
from seconded.commands.admin_actions import one_time_link
from seconded.demo import demo_workspace
from seconded.demo.people import ACCOUNTS


def welcome(*, demo: bool) -> list[str]:
    if demo:
        workspace = demo_workspace()
        with workspace_scope(workspace.pk):
            members = Member.objects.active().filter(user__email__in=[account.email for account in ACCOUNTS])
            links = [f"  {each.name:<14}{one_time_link(each.user)}" for each in members.order_by("created_at")]
        return ["Sign in to the demo. Each link works once, for a day:", *links]
    if not User.objects.exists():
        return ["Set up the first admin. The link works once, for a day:", f"  {one_time_link(None)}"]
    return ["For a one-time sign-in link, run: seconded admin member link WORKSPACE EMAIL"]
