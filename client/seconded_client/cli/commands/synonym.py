"""The workspace's synonyms, which are one list in its settings."""

from collections.abc import Callable

import click

from seconded_client.cli import layout
from seconded_client.cli.failures import Failure
from seconded_client.cli.invocation import Group, Invocation

Groups = list[list[str]]

phrases_given = click.argument("phrases", nargs=-1, required=True, metavar="PHRASE...")


@click.group(cls=Group)
def synonym() -> None:
    """Tell recall which words and phrases mean the same."""


@synonym.command("list")
def list_synonyms(run: Invocation) -> None:
    """List them, a group to a line."""
    _answer(run, run.client.get("/workspace")["synonyms"])


@synonym.command()
@phrases_given
def add(run: Invocation, phrases: tuple[str, ...]) -> None:
    """Make these a group, or add them to the one group that has any of them. For admins."""
    _amend(run, lambda groups: _with(groups, phrases))


@synonym.command()
@phrases_given
def remove(run: Invocation, phrases: tuple[str, ...]) -> None:
    """Take these out of their groups. A group that is left with one phrase goes too. For admins."""
    _amend(run, lambda groups: _without(groups, phrases))


def _with(groups: Groups, phrases: tuple[str, ...]) -> Groups:
    wanted = set(map(_folded, phrases)) - {""}
    touched = [group for group in groups if wanted & set(map(_folded, group))]
    if len(touched) > 1:
        listed = "; ".join(map(layout.one_line_value, touched[:5]))
        raise Failure(f"These are in more than one group: {listed}. Name phrases of one group only.")
    if touched:
        known = set(map(_folded, touched[0]))
        touched[0] += [phrase for phrase in phrases if _folded(phrase) not in known]
    elif len(wanted) < 2:
        raise click.UsageError("A new group needs two different phrases. Quote each one that has a space.")
    else:
        groups.append(list(phrases))
    return groups


def _without(groups: Groups, phrases: tuple[str, ...]) -> Groups:
    known = {_folded(phrase) for group in groups for phrase in group}
    if unknown := [phrase for phrase in phrases if _folded(phrase) not in known]:
        raise Failure(f"No group has “{unknown[0]}”.")
    unwanted = set(map(_folded, phrases))
    left = ([phrase for phrase in group if _folded(phrase) not in unwanted] for group in groups)
    return [group for group in left if len(group) > 1]


def _folded(phrase: str) -> str:
    return " ".join(phrase.casefold().split())


def _amend(run: Invocation, change: Callable[[Groups], Groups]) -> None:
    _answer(run, run.client.amend("/workspace", lambda now: {"synonyms": change(now["synonyms"])})["synonyms"])


def _answer(run: Invocation, groups: Groups) -> None:
    run.answer_page({"results": groups, "next": None}, lambda rows: "\n".join(map(layout.one_line_value, rows)))
