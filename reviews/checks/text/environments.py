"""Whether a draft keeps the environments that its source names."""

from collections.abc import Iterator

from language.environments import NOT_PRODUCTION, PRODUCTION, find_environments, is_ruled_out
from language.phrases import Text, phrases
from reviews.checks.text.comparison import Comparison, Draft, Finding

_EVERYWHERE = phrases(
    r"(?:any|all|every) env(?:ironment)?s?|(?:所有|任何|任意|各个?|全部)环境",
    r"(?:including|and|or|even in) prod(?:uction)?|\|prod|prod(?:uction)?(?: and | or |\|)",
    r"[和及与或、](?:生产|线上)|包括生产",
)
_ALIKE = {"local": "dev", "dev": "local", "qa": "test", "ci": "test", "perf": "test"}


def compare_environments(source: Text, draft: Draft) -> Iterator[Finding]:
    found = list(find_environments(source))
    named = {environment.name for environment in found}
    included = {environment.name for environment in find_environments(draft.says)}
    excluded = {environment.name for environment in find_environments(draft.excludes)}
    ruled_out = excluded | {one.name for one in find_environments(draft.says) if is_ruled_out(draft.says, one)}
    is_widened = PRODUCTION not in named | ruled_out and bool(_EVERYWHERE.search(draft.says.folded))
    is_off_production = PRODUCTION in ruled_out or NOT_PRODUCTION in included
    # A draft may hold in fewer of the source's environments: that narrows it, and loses no restriction.
    is_narrowed = bool(named & included - {PRODUCTION})

    for environment in found:
        name = environment.name
        if is_widened:
            fate = Comparison.LOST
        elif name in included or _ALIKE.get(name) in included:
            fate = Comparison.KEPT
        elif is_ruled_out(source, environment) and (name in excluded or included - {name}):
            fate = Comparison.MIRRORED
        elif name == PRODUCTION:
            fate = Comparison.KEPT if is_narrowed or is_off_production else Comparison.LOST
        else:
            is_instance = name == NOT_PRODUCTION and bool(included - {PRODUCTION})
            fate = (
                Comparison.KEPT
                if is_narrowed or is_instance or (is_off_production and name not in excluded)
                else Comparison.LOST
            )
        yield Finding(environment.start, environment.end, fate)
