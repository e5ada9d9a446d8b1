"""Whether an item belongs to the caller's project, to another, or to none in particular."""

from governance import conditions
from governance.conditions import Aliases, Context, Judgement, Verdict
from memory.models import Memory
from recall.pack.items import Home


def home_by_conditions(judgement: Judgement) -> Home:
    verdicts = {
        checked.verdict
        for checked in judgement.applies_when
        if (condition := conditions.parse(checked.line)) and (condition.key, condition.sign) == ("project", "=")
    }
    return Home.ANYWHERE if not verdicts else Home.HERE if verdicts == {Verdict.HOLDS} else Home.ELSEWHERE


def home_of(memory: Memory, judgement: Judgement, context: Context, aliases: Aliases) -> Home:
    """A memory is general once its owner pins it or takes its project away, or it is learned in a second one."""
    if (stated := home_by_conditions(judgement)) is not Home.ANYWHERE:
        return stated
    names = {name for key, _is, name in (facet.partition("=") for facet in memory.facets) if key == "project"}
    if not names or not conditions.value_of("project", context, {}):
        return Home.ANYWHERE
    if any(conditions.in_project(name, context, aliases) is Verdict.HOLDS for name in names if name[0] != "*"):
        return Home.HERE
    # `api` and `acme/api` may be one project, before and after it got its full name.
    projects = [name for name in names if name[0] != "*" and f"*/{name}" not in names]
    return Home.ANYWHERE if memory.pinned or len(projects) > 1 else Home.ELSEWHERE
