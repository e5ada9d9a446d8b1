"""Opening a draft and changing it."""

from difflib import unified_diff
from typing import Any, BinaryIO

import click

from seconded_client.cli import layout, options, trials
from seconded_client.cli.commands.promotion import editor, front_matter, render, shared
from seconded_client.cli.failures import Failure
from seconded_client.cli.invocation import Group, Invocation
from seconded_client.cli.jobs import require_settled, wait_for
from seconded_client.cli.lookup import complete, id_of, ids_of, path_of
from seconded_client.client import Client
from seconded_client.errors import ApiError
from seconded_client.merges import Merge, Merged, merge_list, merge_set, merge_text, merge_value
from seconded_client.types import Json

verbs = Group()

_MERGES: dict[str, Merge] = {"body": merge_text, "tags": merge_set}
_MERGES |= dict.fromkeys(["applies_when", "not_when", "triggers"], merge_list)

draft_fields = options.combined(
    click.option("--collection", metavar="SLUG"),
    click.option("--title"),
    click.option("--body", type=options.text_or_stdin, metavar="TEXT", help="Markdown. `-` reads standard input."),
    click.option("--file", type=click.File("rb"), help="Markdown, with any other fields as YAML front matter."),
    click.option("--kind", type=options.ENTRY_KINDS),
    options.tags_and_conditions,
    click.option("--trigger", "triggers", multiple=True, help="`command:…`, `path:…` or `error:…`. Repeat for each."),
    click.option("--ask-first/--no-ask-first", default=None, help="Have agents ask before a matching command or edit."),
    options.time("--expires-at", "A date, an RFC 3339 time, or `none` for the collection's term."),
    trials.terms,
    options.pairs("--excerpt", "excerpts", metavar="ID=TEXT", help="Show reviewers only this part of that memory."),
    options.pairs("--said", "said", metavar="ID=TEXT", help="Show only these lines of what was said around it."),
    click.option("--entry", metavar="ID", help="Make it a change to this entry."),
    click.option("--base-version", type=int, metavar="N", help="The entry's version that the change starts from."),
    options.wait,
)


@verbs.command()
@click.argument("memories", metavar="[MEMORY]...", nargs=-1)
@draft_fields
@click.option("--from-help", metavar="ID", help="Start from a copy of this built-in article.")
def create(
    run: Invocation, patience: int, memories: tuple[str, ...] = (), from_help: str | None = None, **given: Any
) -> None:
    """Open a draft from memories, text, an entry or a help article.

    It is for `general`, or the entry's own collection, unless you name another. Only you see it until you submit it.
    """
    fields = trials.with_team_ids(run.client, _fields(run.client, given))
    fields.pop("revision", None)
    if from_help is not None:
        fields["help"] = id_of(run.client, "/help", from_help)
    if "entry" not in fields:
        fields.setdefault("collection", "general")
    excerpts = fields.pop("excerpts", {})
    if ids := ids_of(run.client, "/memories", [*memories, *excerpts]):
        fields["memories"] = list(dict.fromkeys(ids))
        fields["excerpts"] = dict(zip(ids[len(memories) :], excerpts.values(), strict=True))
    if said := fields.pop("said", {}):
        fields["said"] = {complete(key, ids, "source"): text.splitlines() for key, text in said.items()}
    shared.tell_next_step(run, _once_drafted(run, run.client.post("/promotions", fields), patience))


@verbs.command()
@options.identifier
@draft_fields
@shared.revision
@click.option("--rebase", is_flag=True, help="Base it on the entry's newest version, and show what that changed.")
def edit(run: Invocation, prefix: str, patience: int, rebase: bool, revision: int | None = None, **given: Any) -> None:
    """Change it, in $EDITOR or with options.

    Any change makes a new revision, with no sign-offs. A repeated option replaces the whole list, and an empty one
    clears it.
    """
    promotion = trials.with_team_names(run.client, shared.fetch(run, prefix))
    base, missed = _newer_base(run.client, promotion) if rebase else ({}, "")
    named = {} if revision is None else {"revision": revision}
    if given:
        run.tell(missed)
        edited = _change(run.client, promotion, _fields(run.client, given, promotion) | base | named)
    elif (typed := editor.typed_over(front_matter.compose(promotion | base | named, missed))) is None:
        raise Failure("The editor saved nothing, so nothing was changed.")
    else:
        with editor.kept_on_failure(typed, promotion["id"]) as kept:
            edited = _change_or_merge(run, promotion, kept)
    _once_drafted(run, edited, patience)


@verbs.command()
@options.identifier
@options.wait
def retry(run: Invocation, prefix: str, patience: int) -> None:
    """Resume drafting from the stage that failed."""
    _once_drafted(run, run.client.post(f"{path_of(run.client, '/promotions', prefix)}/retry"), patience)


@verbs.command()
@options.identifier
@click.argument("statements", metavar="STATEMENT...", nargs=-1, required=True, type=int)
@options.comment
@shared.revision_or_ask
def strike(run: Invocation, prefix: str, **body: Any) -> None:
    """Take out statements, by number, and keep the rest.

    Once it is in review, this needs a comment that says why.
    """

    def doomed(promotion: Json) -> str:
        named = [each for each in promotion["statements"] if each["number"] in body["statements"]]
        return layout.section("To be struck", render.statements(named))

    shared.act_on_what_was_seen(run, prefix, "strike", doomed, "Strike this from", **body)


def _with_file(file: BinaryIO | None = None, **given: Any) -> Json:
    if file and "body" in given:
        raise click.UsageError("Give either --body or --file.")
    return (front_matter.parse(options.text_of(file)) if file else {}) | given


def _fields(client: Client, given: Json, promotion: Json | None = None) -> Json:
    """What the options and the file say. Trial options amend the promotion's trial, or else the entry's."""
    fields, entry = _with_file(**given), {}
    if "entry" in fields:
        entry = trials.with_team_names(client, client.get(path_of(client, "/knowledge", fields["entry"])))
        fields = {"base_version": entry["version"], **fields, "entry": entry["id"]}
    return trials.with_trial_options(fields, (promotion or entry).get("trial"))


def _newer_base(client: Client, promotion: Json) -> tuple[Json, str]:
    """The change that rebases it, and what the entry has gained that the draft would otherwise undo."""
    if not promotion["entry"]:
        raise Failure("This promotion changes no entry, so there is nothing to rebase it on.")
    versions = {each["version"]: each for each in client.each(f"/knowledge/{promotion['entry']}/versions")}
    old, new = promotion["base_version"] or max(versions), max(versions)
    before, after = (
        front_matter.compose(trials.with_team_names(client, versions[number])).splitlines() for number in (old, new)
    )
    changes = "\n".join(unified_diff(before, after, f"version {old}", f"version {new}", lineterm=""))
    return {"base_version": new}, changes and f"The entry has changed. Carry over what should stay:\n{changes}\n"


def _change(client: Client, promotion: Json, fields: Json) -> Json:
    changes = {name: value for name, value in fields.items() if name not in promotion or value != promotion[name]}
    if "entry" in changes:
        changes["base_version"] = fields["base_version"]
    sources = [source["memory"] for source in promotion["sources"]]
    if "said" in changes:
        changes["said"] = {complete(key, sources, "source"): text.splitlines() for key, text in changes["said"].items()}
    if "excerpts" in changes:
        changes["excerpts"] = {complete(key, sources, "source"): text for key, text in changes["excerpts"].items()}
    changes = trials.with_team_ids(client, changes)
    return client.patch(f"/promotions/{promotion['id']}", {"revision": promotion["revision"], **changes})


def _change_or_merge(run: Invocation, promotion: Json, kept: editor.SavedEdit) -> Json:
    """A colleague may have saved a revision while the editor was open."""
    typed = front_matter.parse(kept.text)
    try:
        return _change(run.client, promotion, typed)
    except ApiError as error:
        if error.code != "stale_revision" or typed.get("revision", promotion["revision"]) != promotion["revision"]:
            raise
    now = trials.with_team_names(run.client, run.client.get(f"/promotions/{promotion['id']}"))
    merged = {name: _merged(name, promotion[name], value, now[name]) for name, value in typed.items()}
    mine, theirs = ({name: value[side] for name, value in merged.items()} for side in (0, 1))
    if mine == theirs:
        run.tell(f"Merged with revision {now['revision']}, which was saved meanwhile.")
        return _change(run.client, now, mine)
    sides = (front_matter.compose(side).splitlines() for side in (mine, theirs))
    clash = "\n".join(unified_diff(next(sides), next(sides), "yours", f"revision {now['revision']}", n=0, lineterm=""))
    # With its old revision, so that it is not taken until someone has said which to keep.
    kept.text = front_matter.compose(mine | {"revision": promotion["revision"]}, clash)
    raise Failure(
        f"Revision {now['revision']} was saved meanwhile, and changes what you changed:\n{clash}\n"
        f"Its other changes are merged into yours. Settle these, and add --revision {now['revision']}."
    )


def _merged(name: str, shown: Any, mine: Any, theirs: Any) -> Merged[Any]:
    whole = merge_value(shown, mine, theirs)
    has_parts = name in _MERGES and type(mine) is type(theirs)
    return _MERGES[name](shown, mine, theirs) if whole.is_clash and has_parts else whole


def _once_drafted(run: Invocation, promotion: Json, patience: int) -> Json:
    promotion = wait_for(run.client, "/promotions", promotion, patience)
    if promotion["body"]:
        shared.show(run, promotion)
    else:
        run.answer(promotion, render.status)
    require_settled("promotion", promotion)
    if promotion["status"] == "failed":
        raise Failure(f"Drafting failed. Resume it with `seconded promotion retry {layout.short(promotion['id'])}`.")
    return promotion
