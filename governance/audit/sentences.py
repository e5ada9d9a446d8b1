"""Records as sentences. The log holds only ids, so names are today's, and only those that the reader may see."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.utils import formats, timezone
from django.utils.functional import Promise
from django.utils.translation import gettext as _

from governance.actors import Actor
from governance.audit import templates
from governance.console.titles import models_with_shared_titles, shared_titles_of
from governance.models import Agent, AuditRecord, Key, Member, Team, Via

MOST_LISTED = 10

_BLANK = re.compile(r"%\((\w+)\)s")
_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+\+00:00")

Names = Mapping[str, str]


class Part(NamedTuple):
    """A stretch of a sentence, and the id of the thing that it names, if any."""

    text: str
    about: str = ""
    is_who: bool = False


@dataclass(frozen=True)
class Sentence:
    record: AuditRecord
    names: Names

    @property
    def parts(self) -> list[Part]:
        # Split at its blanks, a label's odd pieces are their names.
        pieces = _BLANK.split(self._label)
        return [self._filled(piece) if at % 2 else Part(piece) for at, piece in enumerate(pieces) if piece]

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts)

    @property
    def details(self) -> list[tuple[str, str]]:
        """Those that the sentence leaves out."""
        said = _BLANK.findall(self._label)
        given = ((name, value) for name, value in self.record.details.items() if value not in (None, [], {}))
        return [(templates.word_for(name), self._shown(value, name)) for name, value in given if name not in said]

    @property
    def who(self) -> str:
        record = self.record
        if record.member_id is None:
            is_operator = record.via == Via.OPERATOR
            return _("The server's operator") if is_operator else f"Seconded ({templates.word_for(record.system)})"
        member = self._shown(str(record.member_id))
        if record.agent_id is None:
            return member
        return _("%(agent)s (an agent of %(member)s)") % {"agent": self._shown(str(record.agent_id)), "member": member}

    @property
    def _label(self) -> str:
        label = templates.labels().get(self.record.verb)
        return str(label) if isinstance(label, Promise) else f"%(who)s: {self.record.verb} %(what)s"

    def _filled(self, blank: str) -> Part:
        if blank == "who":
            return Part(self.who, is_who=True)
        value = str(self.record.target_id) if blank == "what" else self.record.details.get(blank)
        if isinstance(value, str) and _ID.fullmatch(value):
            return Part(f"“{self.names[value]}”" if self.names.get(value) else self._shown(value), about=value)
        return Part(self._shown(value, blank))

    def _shown(self, value: Any, detail: str = "") -> str:
        match value:
            case None:
                return "—"
            case bool():
                return _("yes") if value else _("no")
            case [hour, minute] if detail == "at":
                return f"{hour:02}:{minute:02}"
            case list():
                more = [f"+{len(value) - MOST_LISTED}"] if len(value) > MOST_LISTED else []
                return ", ".join([*(self._shown(each, detail) for each in value[:MOST_LISTED]), *more])
            case dict():
                given = {templates.word_for(name): each for name, each in value.items() if each is not None}
                return ", ".join(
                    word if each is True else f"{word} {self._shown(each)}" for word, each in given.items()
                )
            case str() if _ID.fullmatch(value):
                return self.names.get(value) or value[:8]
            case str() if _TIME.fullmatch(value):
                return formats.date_format(timezone.localtime(datetime.fromisoformat(value)), "DATETIME_FORMAT")
        return templates.label_of(detail, value)


def as_sentences(actor: Actor, records: Sequence[AuditRecord]) -> list[Sentence]:
    # Most targets are memories, which have no name to look up.
    named = {model._meta.model_name for model in (Member, Team, Agent, Key, *models_with_shared_titles())}
    targets = {record.target_id for record in records if record.target_type in named}
    names = names_of(actor, targets | {pk for record in records for pk in _mentioned_in(record)})
    return [Sentence(record, names) for record in records]


def names_of(actor: Actor, ids: set[UUID]) -> Names:
    names = shared_titles_of(actor, ids) | {actor.workspace.pk: actor.workspace.name}
    for model in (Member, Team, Agent):
        names |= dict(model.objects.filter(pk__in=ids).values_list("pk", "name"))
    names |= {pk: f"…{hint}" for pk, hint in Key.objects.filter(pk__in=ids).values_list("pk", "hint")}
    return {str(pk): name for pk, name in names.items()}


def blank_sentence(verb: str) -> str:
    """Its sentence with no subject and with blanks, for a menu."""
    return (str(templates.labels()[verb]) % defaultdict(lambda: "…", who="")).strip()


def _mentioned_in(record: AuditRecord) -> Iterator[UUID]:
    yield from filter(None, (record.member_id, record.agent_id))
    yield from map(UUID, _ID.findall(str(record.details)))
