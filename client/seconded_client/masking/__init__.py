"""Replaces secrets in text, and keeps the words around them.

Stored text is masked again in place after an upgrade, so a false alarm destroys what someone wrote. The less a place
says, the more its value must look like a secret, and a hash or an id with nothing said about it is left whole.

Each rule starts from a cue and reads a bounded stretch around it, which keeps the time linear. A pattern is compiled
only when a text needs it, because hooks run on every prompt.
"""

from seconded_client.masking import calls, commands, files, logins, names, pairs, prose, tables, tokens, unnamed, web
from seconded_client.masking.text import MASK, Span, Text
from seconded_client.masking.values import value_of, whole_end

__all__ = ["MASK", "Span", "is_secret", "mask", "mask_value", "secrets_in"]

_MAX_PASSES = 5
_RULES = (calls.find, commands.find, files.find, logins.find, unnamed.find, tokens.find, web.find)
_RULES_FOR_NAMES = (pairs.find, prose.find, tables.find)


def mask(text: str) -> str:
    """The text with every secret that it recognises replaced by MASK."""
    # A replacement can uncover a secret that ran into its neighbour. The passes are capped to keep the time linear.
    for _ in range(_MAX_PASSES):
        if not (spans := secrets_in(text)):
            break
        kept_from = [0, *(end for _start, end in spans)]
        kept_to = [*(start for start, _end in spans), len(text)]
        text = MASK.join(text[start:end] for start, end in zip(kept_from, kept_to, strict=True))
    return text


def mask_value(name: str, value: str) -> str:
    """Mask the value of a named pair: all of it if the name says that it is a secret."""
    return MASK if is_secret(name, value) else mask(value)


def is_secret(name: str, value: str) -> bool:
    found = names.as_a_name(name)
    return bool(found and value.strip() and names.hides(found, value_of(value, (0, len(value)), '"')))


def secrets_in(source: str) -> list[Span]:
    """Where one pass finds secrets: in order, and with none overlapping."""
    text = Text(source)
    found = [span for rule in _RULES for span in rule(text)]
    if named := names.names_in(text):
        found += [span for rule in _RULES_FOR_NAMES for span in rule(text, named)]
    spans: list[Span] = []
    for start, end in sorted(found):
        if spans and end <= spans[-1][1]:
            continue
        end = whole_end(text.raw, start, end)
        spans.append((spans.pop()[0] if spans and start < spans[-1][1] else start, end))
    return [(start, end) for start, end in spans if start < end and source[start:end] != MASK]
