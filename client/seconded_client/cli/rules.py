"""A review rule, from options and into words."""

from typing import Any

import click

from seconded_client.cli import layout, options
from seconded_client.cli.lookup import team_id, team_names
from seconded_client.client import Client
from seconded_client.types import Json

FIELDS = ("signoffs", "contributors_count", "team", "places")
PRESETS: dict[str, Json] = {
    "single": {"signoffs": 1},
    "seconded": {"signoffs": 2},
    "independent": {"signoffs": 2, "contributors_count": False},
}
DEFAULT = PRESETS["seconded"]

rule_options = options.combined(
    click.option("--rule", type=click.Choice(list(PRESETS)), help="A preset, which the next four options adjust."),
    click.option("--signoffs", type=int, metavar="N", help="How many people must sign."),
    options.switch("contributors-count", "Whether the proposer, editors and owners of sources may be among them."),
    click.option("--team", type=options.nullable, metavar="NAME", help="One signer must be in it. Or `none`."),
    click.option("--places", type=int, metavar="N", help="In how many places it must have been reproduced."),
)


def with_whole_rule(client: Client, given: dict[str, Any], current: Json) -> Json:
    """Fold the rule's options into one `rule`. The API replaces a rule whole, so what was not given is carried over."""
    changes = {name: given[name] for name in FIELDS if name in given}
    if not changes:
        return given
    if changes.get("team"):
        changes["team"] = team_id(client, changes["team"])
    base = PRESETS[given["rule"]] if "rule" in given else current
    rule = {name: value for name, value in (base | changes).items() if name in FIELDS}
    return {name: value for name, value in given.items() if name not in FIELDS} | {"rule": rule}


def in_words(client: Client, rule: Json) -> str:
    terms = [layout.count(rule["signoffs"], "sign-off")]
    if not rule["contributors_count"]:
        terms.append("none from a contributor")
    if rule["team"]:
        terms.append(f"one from the team {team_names(client).get(rule['team'], rule['team'])}")
    if rule["places"]:
        terms.append(f"reproduced in {layout.count(rule['places'], 'place')}")
    return f"{rule['preset'] or 'custom'}: {', '.join(terms)}"
