"""An entry as text: what it says, how it has fared, and who has had it."""

from seconded_client.cli import layout, trials
from seconded_client.types import Json


def in_full(entry: Json) -> str:
    use = entry["use"]
    facts = {
        **layout.pick(entry, "title id status version collection kind"),
        "tags": layout.one_line_value(entry["tags"]),
        **layout.pick(entry, "applies_when not_when triggers"),
        "ask_first": entry["ask_first"] or None,
        **trials.facts(entry["trial"]),
        "owner": entry["owner"],
        "signed_by": _signers(entry),
        **layout.pick(entry, "published_at expires_at"),
        "served": f"{layout.count(use['times'], 'time')}, to {layout.count(use['readers'], 'reader')}",
        "outcomes": layout.track_record(entry["outcomes"]),
        **layout.pick(entry, "conflicts receipt"),
    }
    return layout.paragraphs(
        layout.fields(facts),
        layout.section("Corrections", *map(_correction, entry["corrections"])),
        layout.section("Text", entry["body"]) or _why_no_text(entry),
    )


def article(article: Json) -> str:
    facts = {**layout.pick(article, "title id language"), "signed_by": "nobody: built in"}
    return layout.paragraphs(layout.fields(facts), layout.section("Text", article["body"]))


def status(entry: Json) -> str:
    """Where it stands after an action."""
    status = "on trial" if entry["status"] == "trial" else entry["status"]
    owner = layout.one_line_value(entry["owner"])
    return f"Entry {layout.short(entry['id'])} is {status}, at version {entry['version']}. Its owner is {owner}."


def version_row(version: Json) -> Json:
    return {
        **layout.pick(version, "version published_at expires_at"),
        "retracted_at": version["retraction"] and version["retraction"]["created_at"],
        "signed_by": _signers(version),
        "title": version["title"],
    }


def exposure(readers: list[Json]) -> str:
    affected = [reader for reader in readers if reader["affected"]]
    told = sum(reader["told"] for reader in affected)
    total = f"Told: {told} of {layout.count(len(affected), 'reader')} of a retracted version." if affected else ""
    return layout.paragraphs(*map(_reader, readers), total)


def _signers(version: Json) -> str:
    return "nobody: auto-published" if version["auto_published"] else layout.one_line_value(version["signers"])


def _why_no_text(entry: Json) -> str:
    if entry["status"] == "retracted":
        return "Its text is not shown: it has been purged, or this is an agent's key."
    if entry["status"] == "trial":
        return "It is on trial, so an agent is shown its text only once a pack has served it."
    return "It is out of service, so an agent is not shown its text."


def _correction(retraction: Json) -> str:
    when = layout.moment(retraction["created_at"])
    heading = f"Version {retraction['version']} was retracted by {layout.one_line_value(retraction['member'])}, {when}"
    return layout.hanging("-", heading, retraction["reason"], layout.fields(layout.pick(retraction, "replacement")))


def _reader(reader: Json) -> str:
    who = layout.one_line_value(reader["member"])
    if reader["agent"]:
        who = f"{layout.one_line_value(reader['agent'])}, an agent of {who}"
    if reader["affected"]:
        who += ": told" if reader["told"] else ": NOT TOLD YET"
    facts = {
        "versions": layout.one_line_value(reader["versions"]),
        **layout.pick(reader, "times first_served_at last_served_at receipt"),
        "memories_written": reader["memories"],
        "sessions": [_session(session) for session in reader["sessions"]],
    }
    return layout.section(who, layout.fields(facts))


def _session(session: Json) -> str:
    return f"{session['session']}, {layout.moment(session['last_served_at'])}" + (", told" if session["told"] else "")
