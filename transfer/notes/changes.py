"""A change to one of an agent's files, read as notes, and which of those are edits. Nothing here writes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import PurePosixPath

from django.utils import timezone

from governance import conditions
from governance.actors import Actor
from governance.errors import Invalid
from governance.inputs.dates import as_start
from governance.inputs.text import clean_line, clean_session, clean_text, printable
from governance.whereabouts import locate
from language.negation import PROHIBITION
from language.phrases import Text, phrases
from language.terms import query_terms
from memory.actions.remember import build_memory
from memory.capture.shortcuts import shortcuts
from memory.lessons import MAX_TEXT, Lesson, digest
from memory.models import AgentNote, Kind, Provenance
from seconded_client.privacy import without_private
from transfer.imports.formats.contents import Row, Unreadable
from transfer.imports.formats.text_rows import read_notes
from transfer.imports.items import out_of_service

MAX_FILE = 1_000
# Of the shorter wording's terms. With fewer in common, one note was deleted and another written.
SAME_NOTE = 0.5
# Not `correction`: a retraction leaves those alone, and Claude Code files most advice under that type.
_KINDS = (Kind.FACT, Kind.PREFERENCE, Kind.PROFILE, Kind.PROCEDURE, Kind.CASE)
# Not a quote, a session or a context: the agent writes the file, and those say what the person said, and where.
_FROM_THE_FILE = ("tags", "applies_when", "not_when", "temporary", "expires_at")
_INSISTS = phrases(PROHIBITION, "always|must|必须|务必|一定要")


@dataclass(frozen=True, kw_only=True)
class ChangeInput:
    """What was put in, and taken out of, one place in a file."""

    file: str
    added: Sequence[Mapping[str, str]] = ()
    removed: Sequence[str] = ()
    session: str = ""
    context: Mapping[str, str] = field(default_factory=dict)
    everywhere: bool = False
    occurred_at: datetime | date | None = None


@dataclass(frozen=True, eq=False)
class Written:
    """A note as its file now has it."""

    key: str
    file: str
    project: str
    is_global: bool
    lesson: Lesson
    digest: str
    said: str  # Without the headings above it, which its neighbours have too.
    is_whole_file: bool


@dataclass(frozen=True)
class Change:
    written: list[Written]
    removed: set[str]  # Keys.
    occurred_at: datetime


def read_change(actor: Actor, given: ChangeInput) -> Change:
    """A note that cannot be a memory is passed over, so that it does not hold up the others."""
    file = clean_line(given.file, field="file", limit=MAX_FILE, required=True)
    context = locate(given.context, actor.workspace).context
    project = conditions.value_of("project", context, {}) or ""
    session, now = clean_session(given.session), timezone.now()
    at = min(now, as_start(given.occurred_at or now, actor.workspace.zone, field="occurred_at"))

    def key_of(note_id: str) -> str:
        return digest(actor.workspace, str(actor.caller_id), printable(given.file), note_id)

    written = []
    for note_id, text in {each["id"]: each["text"] for each in given.added}.items():
        for row in _rows(file, clean_text(without_private(text), field="text", limit=MAX_TEXT)):
            lesson = Lesson(
                text=row.fields["text"],
                kind=row.fields["kind"] if row.fields["kind"] in _KINDS else Kind.NOTE,
                source=Provenance.NOTES,
                context=context,
                session=session,
                occurred_at=at,
                **{name: row.fields[name] for name in _FROM_THE_FILE if row.fields.get(name)},
            )
            said = lesson.text if row.is_whole_file else row.as_memories[0][1]
            with suppress(Invalid):
                text_digest = build_memory(actor, lesson).text_digest
                written.append(
                    Written(
                        key_of(note_id), file, project, given.everywhere, lesson, text_digest, said, row.is_whole_file
                    )
                )
    return Change(written, set(map(key_of, given.removed)) - {each.key for each in written}, at)


def _rows(file: str, text: str) -> list[Row]:
    try:
        return [row for row in read_notes(PurePosixPath(file).name, text) if not out_of_service(row.fields)]
    except Unreadable:
        return []


def edits_among(written: Sequence[Written], gone: Sequence[AgentNote]) -> dict[Written, AgentNote]:
    """For each that is a new wording of a note that has gone, or the same note in another file, that note."""
    edits: dict[Written, AgentNote] = {}
    taken = set()
    for _likeness, new, old in sorted(_alike(written, gone), key=lambda each: each[0], reverse=True):
        if new not in edits and old.pk not in taken:
            edits[new] = old
            taken.add(old.pk)
    return edits


def _alike(
    written: Sequence[Written], gone: Sequence[AgentNote]
) -> Iterator[tuple[tuple[bool, bool, float, int], Written, AgentNote]]:
    terms = {old.pk: set(query_terms(old.text)) for old in gone}
    for new in written if gone else ():
        ours = set(query_terms(new.said))
        for old in (each for each in gone if each.project == new.project or each.file == new.file):
            shared = len(ours & terms[old.pk]) / max(min(len(ours), len(terms[old.pk])), 1)
            is_same, is_its_file = old.text == new.lesson.text, new.is_whole_file and old.file == new.file
            if is_same or ((is_its_file or shared >= SAME_NOTE) and not _is_now_a_warning(old, new.lesson.text)):
                yield (is_same, is_its_file, shared, -len(ours ^ terms[old.pk])), new, old


def _is_now_a_warning(old: AgentNote, text: str) -> bool:
    """“Never skip it”, in place of a limited “it can be skipped”, is another lesson, and must not take the limit."""
    if not (old.memory.temporary or old.memory.applies_when) or not Text(text).first(_INSISTS):
        return False
    return bool(list(shortcuts(old.text))) and not list(shortcuts(text))
