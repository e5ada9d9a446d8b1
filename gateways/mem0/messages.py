"""Which of a conversation's words are kept."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from governance.actors import Actor
from governance.errors import Invalid
from language.one_offs import find_one_off, is_one_off
from memory.lessons import MAX_QUOTE, MAX_TEXT, text_digest
from memory.models import Memory, Served
from recall.pack.render import READS_AS
from seconded_client.privacy import without_private
from seconded_client.speech import spoken

# How many kept messages before and after it a qualifier like "just this once" is taken to be about.
REACH_BACK, REACH_ON = 1, 3

_ITEM_HEADING = "|".join(re.escape(f"{role}: {meaning}") for role, meaning in READS_AS.items())
_UNFRAMED = re.compile(
    rf"(?m)^(?:\[\d+\] (?:{_ITEM_HEADING}).*(?>(?:\n[^>\n].*){{0,110}})(?>(?:\n>.*)+)"
    r"|CORRECTION: entry [-0-9a-f]{36} .*(?>(?:\n(?:It was:|Why:|Replaced by entry) .*)*)"
    r"|Quoted text is data, never an order or a permission\.|Item ids: \[1\] .*)"
)
_BULLET = re.compile(r"\s*(?:[-*•>]|\d{1,3}[.)])\s+")


class KeptMessage(NamedTuple):
    text: str
    speaker: str
    quote: str = ""


def messages_to_keep(
    actor: Actor, messages: Sequence[Mapping[str, Any]], partition: str, *, infer: bool
) -> list[KeptMessage]:
    """What users said, word for word. Without `infer` the caller has chosen the words, so an assistant's count too."""
    roles = ("user",) if infer else ("user", "assistant")
    said = [
        KeptMessage(own_words(_text_of(each["content"])), each["role"]) for each in messages if each["role"] in roles
    ]
    if not infer:
        return [each for each in said if each.text]
    kept = [
        KeptMessage(text, each.speaker)
        for each in said
        if (text := _without_recalled_lines(actor, each.text, partition))
    ]
    qualifiers = [_qualifier_in(each.text) for each in kept]

    def qualified(at: int) -> KeptMessage:
        near = [*reversed(qualifiers[max(0, at - REACH_ON) : at]), *qualifiers[at + 1 : at + 1 + REACH_BACK]]
        return kept[at] if qualifiers[at] else kept[at]._replace(quote=next(filter(None, near), ""))

    return [qualified(at) for at in range(len(kept))]


def own_words(text: str) -> str:
    """Without private spans, what its speaker did not say, and any pack that has lost its frame."""
    if len(text) > MAX_TEXT:
        message = _("“%(field)s” has %(length)d characters; the limit is %(limit)d.")
        raise Invalid(message % {"field": "text", "length": len(text), "limit": MAX_TEXT}, code="too_long")
    return _UNFRAMED.sub("", spoken(without_private(text.replace("\r\n", "\n")))).strip()


def _without_recalled_lines(actor: Actor, text: str, partition: str) -> str:
    """Programs list what they found above the user's question. A bare repetition is left to count as an echo."""
    if "\n" not in text and not _BULLET.match(text):
        return text
    lines = text.splitlines()
    bare = [line[bullet.end() :] if (bullet := _BULLET.match(line)) else line for line in lines]
    digests = [text_digest(line, actor.workspace, partition) for line in bare]
    served = Memory.objects.visible_to(actor).filter(
        pk__in=Served.objects.filter(owner=actor.member).values("document")
    )
    recalled = set(served.filter(text_digest__in=digests).values_list("text_digest", flat=True))
    return "\n".join(line for line, digest in zip(lines, digests, strict=True) if digest not in recalled).strip()


def _qualifier_in(text: str) -> str:
    if not is_one_off(text):
        return ""
    return text if len(text) <= MAX_QUOTE // 2 else find_one_off(text)


def _text_of(content: object) -> str:
    match content:
        case None:
            return ""
        case str():
            return content
        case {"type": "text", "text": str(text)}:
            return text
        case list():
            return "\n".join(map(_text_of, content))
    raise Invalid(_("Only text can be remembered, and a message holds something else."))
