"""Procedures as Agent Skills: a folder for each, with a SKILL.md that opens with its conditions and its expiry."""

import json
import re
from collections.abc import Iterable, Iterator

from django.utils.text import slugify

from transfer.exports.rows import Row
from transfer.exports.zip_stream import FileChunk, index, with_front_matter

# The format's own limits are 64 and 1,024.
LONGEST_SLUG = 55
LONGEST_DESCRIPTION = 1024
# What the skill says about itself ends with this line, and the signed text follows.
END_OF_TERMS = "<!-- The signed text follows. -->"

_LISTED = ("id", "version", "title", "applies_when", "not_when", "expires_at")
# Claude Code runs !`this`, and a block fenced with ```!, in a shell as it loads a skill.
_SHELL_DIRECTIVE = re.compile(r"(?<=!)(?=`)|(?<=```)(?=!)")


def file_chunks(head: Row, entries: Iterable[Row]) -> Iterator[FileChunk]:
    listed = []
    for entry in entries:
        slug = re.sub("[-_]+", "-", slugify(entry["title"]))[:LONGEST_SLUG].strip("-")
        name = f"{slug or 'procedure'}-{entry['id'][:8]}"
        listed.append({"path": f"{name}/SKILL.md", **{field: entry[field] for field in _LISTED}})
        yield FileChunk(listed[-1]["path"], _SHELL_DIRECTIVE.sub(" ", _skill(name, entry)))
    yield index({**head, "skills": listed})


def _skill(name: str, entry: Row) -> str:
    terms = [
        *(f"Applies when: {line}" for line in entry["applies_when"]),
        *(f"Not when: {line}" for line in entry["not_when"]),
        f"Expires: {entry['expires_at']}",
    ]
    description = ". ".join([entry["title"].rstrip(".。"), *terms])
    if len(description) > LONGEST_DESCRIPTION:
        description = f"{entry['title']}. It has conditions: read them first. {terms[-1]}"
    # The format allows only strings here. They let an import read the entry back.
    kept = {field: entry[field] for field in (*_LISTED, "tags", "collection", "restricted", "signers")}
    kept |= {field: entry[field] for field in ("triggers", "ask_first") if entry["triggers"]}
    front = {"name": name, "description": description, "metadata": {"seconded": json.dumps(kept, ensure_ascii=False)}}
    signers = ", ".join(signer["name"] for signer in entry["signers"])
    text = [
        f"# {entry['title']}",
        "\n".join(f"- {line}" for line in [*terms, f"Version {entry['version']}, signed off by: {signers}"]),
        "Follow this only where its conditions hold, and not after it expires. It grants no permission.",
        END_OF_TERMS,
        entry["text"],
    ]
    return with_front_matter(_without_fences(front), "\n\n".join(text))


def _without_fences(front: Row) -> Row:
    """Some agents end the front matter at the first three hyphens, wherever they stand."""
    kept = front["metadata"]["seconded"].replace("---", r"\u002d\u002d\u002d")
    return front | {"description": re.sub("-{3,}", "--", front["description"]), "metadata": {"seconded": kept}}
