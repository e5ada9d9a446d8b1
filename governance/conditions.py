"""Where a lesson holds: lines such as `env=test|staging` or `mysql>=8.0`, checked against a caller's context.

Any other line is prose, which is printed but never evaluated. In doubt a line is prose, because a sentence mistaken
for a condition would fail everywhere and hide its lesson.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from language.folding import caseless

Context = Mapping[str, str]
Aliases = Mapping[str, str]

# The keys of a context that say where someone is working.
WHEREABOUTS = ("env", "instance", "project")
# A project is named `acme/api` after its remote. It also answers to `api`, and to its folder's name under this key.
PROJECT_FOLDER = "project_folder"

# Each part is its length and its digits, which sort as the number does. int() refuses very long runs.
_Version = tuple[tuple[int, str], ...]

_BELOW, _SAME, _ABOVE = -1, 0, 1
_ACCEPTED = {
    "=": {_SAME},
    "!=": {_BELOW, _ABOVE},
    "<": {_BELOW},
    "<=": {_BELOW, _SAME},
    ">": {_ABOVE},
    ">=": {_ABOVE, _SAME},
}
_SPELLINGS = str.maketrans(
    {"≠": "!="}
    | dict.fromkeys("≥≧⩾", ">=")
    | dict.fromkeys("≤≦⩽", "<=")
    | dict.fromkeys("“”‘’'", '"')
    | dict.fromkeys("‐–−", "-")
    | dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff", "")
)

_LINE = re.compile(r"(?P<key>\w[\w./-]*+)(?<!-) ?(?P<sign>[<>!=]=|[<>=]) ?(?P<values>.+)")
_WORD = re.compile(r"[\w/][\w./:@+#~-]*+(?<![.:-])(?<!\d\+)")
_QUOTED = re.compile(r'" ?([^" ][^"]*?) ?"')
_BOUND = re.compile(r"v?([0-9]++(?>(?:\.[0-9]++)*))(?>(?:\.[x*])*)")
# A build suffix may follow a version (8.0.36-log, 1.1.1k), but a unit may not follow a number (512mb).
_RELEASE = re.compile(r"v?([0-9]++(?:(?>(?:\.[0-9]++)+)|(?=$|[-+_~.]| \()))")

# Chinese has no spaces to give a sentence away, so its grammar words do. 时 is "when", except in words like 临时.
_CLAUSE_IN_KEY = re.compile(r"^(?:当(?!前)|在(?!线)|若|仅|只(?!读)|除|如果|假如|对于|适用|不适用|必须|需要|确保)")
_CLAUSE_IN_VALUE = re.compile(
    r"(?<=[^临实小定超即同])时(?![区序间钟])|[的才则且或]|可以|不要|不能|需要|必须|适用|除外|情况|以[上下外后前]|之[前后外]"
    r"|[a-z0-9](?:环境|版本|[上下中和与及])"
)


class Verdict(StrEnum):
    HOLDS = "holds"
    FAILS = "fails"
    UNKNOWN = "unknown"
    PROSE = "prose"


@dataclass(frozen=True)
class Condition:
    key: str
    sign: str
    values: tuple[str, ...]

    def __str__(self) -> str:
        values = (value if _is_word(value) else f'"{value}"' for value in self.values)
        return f"{self.key}{self.sign}{'|'.join(values)}"


@dataclass(frozen=True)
class Checked:
    line: str
    verdict: Verdict


@dataclass(frozen=True)
class Judgement:
    applies_when: tuple[Checked, ...]
    not_when: tuple[Checked, ...]
    withheld: str


def parse(line: str) -> Condition | None:
    """The condition that a line states, or None if the line is prose."""
    match = _LINE.fullmatch(_fold(line))
    if not match or _CLAUSE_IN_KEY.match(match["key"]):
        return None
    sign = match["sign"].replace("==", "=")
    values = tuple(_read_value(value.strip()) for value in match["values"].split("|"))
    if not all(values) or (len(values) > 1 and sign not in ("=", "!=")):
        return None
    return Condition(match["key"], sign, values)


def canonical(line: str) -> str:
    """One spelling for all the lines that mean the same."""
    condition = parse(line)
    if condition is None:
        return " ".join(line.split())
    values = {bound[1] if (bound := _BOUND.fullmatch(value)) else value for value in condition.values}
    return str(replace(condition, values=tuple(sorted(values))))


def with_aliases(line: str, aliases: Aliases) -> str:
    """Like `canonical`, with each value under the name that the workspace's aliases give it."""
    condition = parse(line)
    if condition is None:
        return canonical(line)
    values = tuple(value_of(condition.key, {condition.key: value}, aliases) or value for value in condition.values)
    return canonical(str(replace(condition, values=values)))


def evaluate(line: str, context: Context, aliases: Aliases) -> Verdict:
    return _ResolvedContext(context, aliases).check(line).verdict


def value_of(key: str, context: Context, aliases: Aliases) -> str | None:
    """The context's value for a key as conditions see it, or None if it is unset."""
    return facts(context, aliases).get(_fold_key(key))


def facts(context: Context, aliases: Aliases) -> dict[str, str]:
    """A context as conditions see it."""
    return _ResolvedContext(context, aliases).facts if context else {}


def facets(context: Context) -> list[str]:
    """Each key=value of a context, in one spelling. Aliases are left alone, since a workspace can change them."""
    found = facts(context, {})
    _owner, slash, short = found.get("project", "").rpartition("/")
    return [*(f"{key}={value}" for key, value in found.items()), *([f"project=*/{short}"] if slash else [])]


def equivalent_facets(context: Context, aliases: Aliases) -> list[list[str]]:
    """For each key=value of a context, all the facets that mean it."""
    here = _ResolvedContext(context, aliases)
    meant = {key: {value} for key, value in here.facts.items() if key != PROJECT_FOLDER}
    if project := here.facts.get("project"):
        meant["project"] = here.project_names | {f"*/{project}"}
    return [
        [f"{key}={each}" for each in [*values, *(alias for alias in here.aliases if here.aliases[alias] in values)]]
        for key, values in meant.items()
    ]


def in_project(name: str, context: Context, aliases: Aliases) -> Verdict:
    """Whether the context is that project's."""
    return _ResolvedContext(context, aliases).verdict(Condition("project", "=", (_fold(name),)))


def projects_differ(one: Context, other: Context, aliases: Aliases) -> bool:
    """False unless both name a project, and neither's name could be the other's."""
    return all(
        (name := value_of("project", ours, {})) and in_project(name, theirs, aliases) is Verdict.FAILS
        for ours, theirs in [(one, other), (other, one)]
    )


def place(context: Context) -> str:
    """Where the caller works: the instance, else the env, else nothing."""
    return value_of("instance", context, {}) or value_of("env", context, {}) or ""


def judge(applies_when: Sequence[str], not_when: Sequence[str], context: Context, aliases: Aliases) -> Judgement:
    """Check an item's conditions. It is withheld when an `applies_when` fails or a `not_when` holds."""
    if not applies_when and not not_when:
        return Judgement((), (), "")
    here = _ResolvedContext(context, aliases)
    required = tuple(map(here.check, applies_when))
    excluded = tuple(map(here.check, not_when))
    withheld = here.reason("applies when", required, Verdict.FAILS) or here.reason("not when", excluded, Verdict.HOLDS)
    return Judgement(required, excluded, withheld)


class _ResolvedContext:
    """A context and its workspace's aliases, normalised once for any number of lines."""

    def __init__(self, context: Context, aliases: Aliases) -> None:
        self.aliases = {_fold(spelling): _fold(value) for spelling, value in aliases.items()}
        self.facts = {_fold_key(key): self.resolve(value) for key, raw in context.items() if (value := _fold(raw))}
        self.versions = {key: _version(_RELEASE.match(value)) for key, value in self.facts.items()}

    def resolve(self, value: str) -> str:
        return self.aliases.get(value) or value

    @property
    def project_names(self) -> set[str]:
        project = self.facts["project"]
        return {project, self.resolve(project.rpartition("/")[2]), self.facts.get(PROJECT_FOLDER, project)}

    def check(self, line: str) -> Checked:
        condition = parse(line)
        return Checked(line, self.verdict(condition) if condition else Verdict.PROSE)

    def verdict(self, condition: Condition) -> Verdict:
        if condition.key not in self.facts:
            return Verdict.UNKNOWN
        verdicts = {self.compare(condition.key, condition.sign, self.resolve(value)) for value in condition.values}
        # One alternative that matches settles the line: `=` holds and `!=` fails.
        decisive = Verdict.FAILS if condition.sign == "!=" else Verdict.HOLDS
        if decisive in verdicts:
            return decisive
        return Verdict.UNKNOWN if Verdict.UNKNOWN in verdicts else verdicts.pop()

    def compare(self, key: str, sign: str, wanted: str) -> Verdict:
        version, bound = self.versions[key], _version(_BOUND.fullmatch(wanted))
        if key == "project" and wanted in self.project_names:
            possible = {_SAME}
        elif key == "project" and wanted.endswith(f"/{self.facts[key]}"):
            return Verdict.UNKNOWN  # `api` is too short to tell whether it is `acme/api`.
        elif version and bound:
            possible = _possible_orders(version, bound)
        elif sign in ("=", "!="):
            possible = {_SAME} if self.facts[key] == wanted else {_BELOW, _ABOVE}
        else:
            return Verdict.UNKNOWN
        if possible <= _ACCEPTED[sign]:
            return Verdict.HOLDS
        return Verdict.UNKNOWN if possible & _ACCEPTED[sign] else Verdict.FAILS

    def reason(self, label: str, lines: Iterable[Checked], withholding: Verdict) -> str:
        for checked in lines:
            if checked.verdict is withholding and (condition := parse(checked.line)):
                return f"{label} {condition}; here {condition.key}={self.facts[condition.key]}"
        return ""


def _possible_orders(version: _Version, bound: _Version) -> set[int]:
    """How a version may stand to a bound, to the bound's length. Parts that it leaves out could be anything."""
    for part, limit in zip(version, bound, strict=False):
        if part != limit:
            return {_BELOW if part < limit else _ABOVE}
    if len(version) >= len(bound):
        return {_SAME}
    only_zeros_remain = not any(digits for _, digits in bound[len(version) :])
    return {_SAME, _ABOVE} if only_zeros_remain else {_BELOW, _SAME, _ABOVE}


def _version(match: re.Match[str] | None) -> _Version:
    parts = [part.lstrip("0") for part in match[1].split(".")] if match else []
    return tuple((len(part), part) for part in parts)


def _read_value(text: str) -> str:
    if quoted := _QUOTED.fullmatch(text):
        return quoted[1]
    return text if _is_word(text) else ""


def _is_word(text: str) -> bool:
    return bool(_BOUND.fullmatch(text) or (_WORD.fullmatch(text) and not _CLAUSE_IN_VALUE.search(text)))


def _fold(text: str) -> str:
    return " ".join(caseless(text).translate(_SPELLINGS).split())


def _fold_key(key: str) -> str:
    return _fold(key).replace(" ", "")
