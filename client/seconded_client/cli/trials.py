"""The terms of a trial. People name its teams; the API takes and gives their ids."""

import click

from seconded_client.cli import layout, options
from seconded_client.cli.lookup import is_whole, team_id, team_names
from seconded_client.client import Client
from seconded_client.types import Json

_TERMS = {"trial_until": "until", "trial_when": "applies_when", "trial_teams": "teams"}

terms = options.combined(
    click.option("--trial-until", metavar="TIME", help="Publish it on trial, until this date or RFC 3339 time."),
    click.option("--trial-when", multiple=True, metavar="CONDITION", help="Must be known to hold. Repeat for each."),
    click.option("--trial-team", "trial_teams", multiple=True, metavar="NAME", help="Try it there. Repeat for each."),
    click.option("--no-trial", is_flag=True, default=None, help="Widen a trial into an ordinary entry."),
)


def with_trial_options(fields: Json, current: Json | None) -> Json:
    """The same fields, with the trial options made into one `trial`. A term that is not given stays as it is."""
    changes = {term: fields[option] for option, term in _TERMS.items() if option in fields}
    rest = {name: value for name, value in fields.items() if name not in (*_TERMS, "no_trial")}
    if fields.get("no_trial"):
        if changes:
            raise click.UsageError("--no-trial goes with no other trial option.")
        return rest | {"trial": None}
    if not changes:
        return rest
    trial = (rest.get("trial", current) or {}) | changes
    if "until" not in trial:
        raise click.UsageError("A trial needs --trial-until.")
    return rest | {"trial": trial}


def with_team_names(client: Client, document: Json) -> Json:
    """A team that has been deleted keeps its id. So do all for an agent, which sees no teams."""
    if not (teams := _teams(document)):
        return document
    names = team_names(client)
    return _with_teams(document, [names.get(team, team) for team in teams])


def with_team_ids(client: Client, fields: Json) -> Json:
    if not (teams := _teams(fields)):
        return fields
    return _with_teams(fields, [team if is_whole(team) else team_id(client, team) for team in teams if team])


def facts(trial: Json | None) -> Json:
    if not trial:
        return {}
    return {
        "trial_ends_at": trial["until"],
        "trial_when": trial["applies_when"],
        "trial_teams": layout.one_line_value(trial["teams"]),
    }


def _teams(document: Json) -> list[str]:
    return list((document.get("trial") or {}).get("teams", []))


def _with_teams(document: Json, teams: list[str]) -> Json:
    return document | {"trial": document["trial"] | {"teams": teams}}
