"""A promotion as text: what it says, what it rests on, what is held against it, and what it still needs."""

import re
from itertools import groupby

from seconded_client.cli import layout, trials
from seconded_client.types import Json

_MARKER = re.compile(r"^(?:[\s#*+-]|\d+[.)])+")


def detail(promotion: Json) -> str:
    """All that a reviewer needs."""
    return layout.paragraphs(
        _head(promotion),
        _notices(promotion),
        layout.section("Statements", statements(promotion["statements"])),
        layout.section("Also in the text", *_outside_statements(promotion)),
        _doubts(promotion["doubts"]),
        layout.section("Sources", *map(_source, promotion["sources"])),
        layout.section("Evidence", _evidence(promotion)),
        layout.section("Sign-offs", *map(_signoff, promotion["signoffs"])),
        _needs(promotion),
        layout.section("Readers, once it is published", layout.one_line_value(promotion["readers"])),
        _score(promotion["score"]),
        layout.section("Comments", *map(_comment, promotion["comments"])),
    )


def to_sign(promotion: Json) -> str:
    """The exact text that a sign-off binds to, what is still held against it, and what people said around it."""
    telling = [source for source in promotion["sources"] if source["said"] or source["trimmed"]]
    return layout.paragraphs(_text_and_doubts(promotion), layout.section("Sources", *map(_source, telling)))


def _text_and_doubts(promotion: Json) -> str:
    return layout.paragraphs(
        _head(promotion),
        _notices(promotion),
        layout.section("Text", promotion["body"]),
        _doubts(_open_doubts(promotion)),
    )


def to_submit(promotion: Json) -> str:
    sources = layout.section("Reviewers will get these parts of your memories", *map(_source, promotion["sources"]))
    return layout.paragraphs(_text_and_doubts(promotion), sources or "It shows none of your memories.")


def status(promotion: Json) -> str:
    """Where it stands after an action."""
    state = f"Promotion {layout.short(promotion['id'])} is {_status(promotion)}, at revision {promotion['revision']}."
    if promotion["status"] == "published":
        return f"{state} It is version {promotion['version']} of entry {promotion['entry']}."
    if promotion["status"] not in ("draft", "in_review"):
        return state
    assignment = layout.fields(layout.pick(promotion, "assignee due_at"))
    return layout.paragraphs(state, assignment, _doubts(_open_doubts(promotion)), _needs(promotion))


def statements(listed: list[Json]) -> str:
    lines = []
    for headings, run in groupby(listed, lambda statement: statement["headings"]):
        lines += [f"# {' › '.join(map(layout.one_line_value, headings))}"] if headings else []
        lines += map(_statement, run)
    return "\n".join(lines)


def _status(promotion: Json) -> str:
    return {"draft": "a draft", "in_review": "in review"}.get(
        promotion["status"], layout.one_line_value(promotion["status"])
    )


def _head(promotion: Json) -> str:
    term = None if promotion["expires_at"] else f"{layout.count(promotion['term_days'], 'day')} from publishing"
    return layout.fields(
        {
            **layout.pick(promotion, "title id status revision collection kind"),
            "tags": layout.one_line_value(promotion["tags"]),
            **layout.pick(promotion, "applies_when not_when triggers"),
            "ask_first": promotion["ask_first"] or None,
            "expires_at": promotion["expires_at"],
            "valid_for": term,
            **trials.facts(promotion["trial"]),
            **layout.pick(promotion, "entry base_version re_review origin proposer drafted_by assignee due_at"),
            "outcomes": layout.track_record(promotion["outcomes"]),
        }
    )


def _notices(promotion: Json) -> str:
    return layout.section("Notices", *promotion["notices"])


def _statement(statement: Json) -> str:
    citations = "".join(f"[{number}]" for number in statement["sources"])
    separator = "\n" if "\n" in statement["text"] else " "
    return layout.hanging(f"{statement['number']}.", separator.join(filter(None, [statement["text"], citations])))


def _outside_statements(promotion: Json) -> list[str]:
    """Lines that are signed with the rest and belong to no statement, such as an empty heading or a link's target."""
    parts = [part for each in promotion["statements"] for part in [*each["headings"], *each["text"].split("\n")]]
    shown = {_MARKER.sub("", part).rstrip(" #") for part in parts}
    lines = (promotion["body"] or "").split("\n")
    return [line for line in lines if re.search(r"\w", line) and _MARKER.sub("", line).rstrip(" #") not in shown]


def _open_doubts(promotion: Json) -> list[Json]:
    return [doubt for doubt in promotion["doubts"] if not doubt["resolved"] or doubt["awaits_second"]]


def _doubts(doubts: list[Json]) -> str:
    return layout.section("Doubts", *map(_doubt, doubts))


def _doubt(doubt: Json) -> str:
    state = "resolved" if doubt["resolved"] else "BLOCKING" if doubt["blocking"] else "open"
    state = "ANSWERED BY A CONTRIBUTOR" if doubt["awaits_second"] else state
    places = [f"{name} {doubt[name]}" for name in ("statement", "source", "entry", "rival") if doubt[name]]
    facts = {"words": doubt["words"] and f"“{doubt['words']}”", "raised_by": doubt["raised_by"]}
    if doubt["resolved"]:
        facts |= {"resolved_by": doubt["resolved_by"] or "an edit", "reason": doubt["resolution"]}
    return layout.hanging(
        layout.short(doubt["id"]),
        layout.one_line_value([doubt["kind"], state, *places]),
        doubt["message"],
        layout.fields(facts),
    )


def _source(source: Json) -> str:
    flags = {"one-off": "temporary", "TRIMMED": "trimmed", "STRUCK": "struck"}
    marks = [mark for mark, name in flags.items() if source[name]]
    facts = {
        "quote": source["quote"] and f"“{source['quote']}”",
        "said": "\n".join(f"“{words}”" for words in source["said"]),
        "kind": layout.one_line_value([source["kind"], *marks]),
        **layout.pick(source, "context applies_when not_when"),
        "seen": layout.sightings(source["sightings"], source["independent"], len(source["places"])),
        "places": layout.one_line_value(source["places"]),
    }
    return layout.hanging(f"[{source['number']}]", source["excerpt"], layout.indented(layout.fields(facts)))


def _evidence(promotion: Json) -> str:
    counts, waiver = promotion["evidence"], promotion["waiver"]
    lines = [layout.sightings(counts["sightings"], counts["independent"], counts["places"])]
    for each in promotion["reproductions"]:
        lines.append(
            layout.one_line_value(f"Reproduced on {each['place']} by {each['member']['name']}: {each['evidence']}")
        )
    if waiver:
        lines.append(
            layout.one_line_value(f"The count of places was waived by {waiver['member']['name']}: {waiver['reason']}")
        )
    return "\n".join(lines)


def _signoff(signoff: Json) -> str:
    lapsed = "" if signoff["counts"] else " (no longer counts)"
    heading = f"{signoff['member']['name']}, {layout.moment(signoff['created_at'])}, via {signoff['via']}{lapsed}"
    return layout.hanging("-", layout.one_line_value(heading), signoff["comment"])


def _needs(promotion: Json) -> str:
    if promotion["status"] not in ("draft", "in_review"):
        return ""
    facts = {"obstacle": promotion["obstacle"], "could_sign": layout.one_line_value(promotion["could_sign"])}
    return layout.section("Still needed", *map(layout.one_line_value, promotion["needs"]), layout.fields(facts))


def _score(score: Json) -> str:
    parts = {part["name"]: f"{part['value']:.2f} × {part['weight']:.2f}" for part in score["parts"]}
    return layout.section(f"Score {score['total']:.2f}", layout.fields(parts))


def _comment(comment: Json) -> str:
    who = layout.one_line_value(comment["member"]) or "Seconded"
    heading = f"{who}, {layout.moment(comment['created_at'])}, revision {comment['revision']}: {comment['kind']}"
    return layout.hanging("-", heading, comment["quoted"] and f"“{comment['quoted']}”", comment["text"])
