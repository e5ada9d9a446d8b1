from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from django.utils import timezone
from django.utils.translation import gettext as _

from governance import audit
from governance.actors import Actor, team_action_even_if_closed
from governance.errors import Invalid
from governance.files.downloads import MEDIA_TYPES, Export, json_lines
from governance.models import Scope
from knowledge.actions.collections import collection_called
from knowledge.models import EntryQuerySet, Kind, Status
from transfer.exports import markdown, rows, skills, spreadsheet, zip_stream
from transfer.exports.choices import FORMAT_VERSION, Format, Part
from transfer.exports.verbs import Verb


@team_action_even_if_closed
def start_export(
    *, actor: Actor, file_format: Format = Format.JSONL, what: Sequence[Part] = (), collection: str = ""
) -> Export:
    """Put an export on the record, and return it unread. By default it has all that its format can hold."""
    actor.require(Scope.RECALL)
    shelf = collection_called(actor, collection) if collection else None
    default = [Part.KNOWLEDGE] if file_format == Format.SKILLS or shelf else list(Part)
    parts = [part for part in Part if part in (what or default)]
    if file_format == Format.SKILLS and parts != [Part.KNOWLEDGE]:
        raise Invalid(_("Only signed-off procedures can be exported as skills."), field="what")
    audit.record(
        actor,
        Verb.EXPORT_STARTED,
        actor.member,
        format=Format(file_format),
        what=parts,
        collection=shelf.pk if shelf else None,
    )

    def wanted(entries: EntryQuerySet) -> EntryQuerySet:
        is_for_agents = file_format == Format.SKILLS
        entries = entries.matching(kind=Kind.PROCEDURE, status=Status.ACTIVE) if is_for_agents else entries
        return entries.filter(collection=shelf) if shelf else entries

    sources = {
        Part.MEMORIES: rows.memories(actor),
        Part.SESSIONS: rows.sessions(actor),
        Part.KNOWLEDGE: rows.knowledge(actor, wanted, with_earlier=file_format != Format.SKILLS),
    }
    head = {
        "type": "export",
        "format_version": FORMAT_VERSION,
        "format": file_format,
        "what": parts,
        "workspace": {"id": str(actor.workspace.pk), "slug": actor.workspace.slug},
        "exported_at": rows.moment(actor, timezone.now()),
    }
    suffix = file_format if file_format in MEDIA_TYPES else "zip"
    name = f"{actor.workspace.slug}-{timezone.localdate(timezone=actor.workspace.zone)}"
    content = _written(head, chain.from_iterable(sources[part] for part in parts))
    return Export(name, suffix, content)


def _written(head: rows.Row, found: Iterable[rows.Row]) -> Iterator[bytes]:
    match head["format"]:
        case Format.CSV:
            return spreadsheet.write(found, head["what"])
        case Format.MARKDOWN:
            return zip_stream.zipped(markdown.file_chunks(head, found))
        case Format.SKILLS:
            return zip_stream.zipped(skills.file_chunks(head, found))
    return json_lines(head, found)
