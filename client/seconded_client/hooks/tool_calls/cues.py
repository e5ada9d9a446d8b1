"""A trigger's cues are the pieces of text that must all be there for it to match. Looking for them needs no parser."""

import re


def cues_of(kind: str, pattern: str) -> list[str]:
    if kind == "error":
        return [pattern.casefold()]
    if kind == "path":
        return [piece for name in pattern.split("/") if name != "." for piece in _literal_pieces(name)]
    program, *words = _unquoted(pattern).replace("=", " ").split() or [""]
    flags = [f"-{letter}" for word in words if word[0] == "-" and word[1:].isalpha() for letter in word[1:]]
    others = [piece for word in words if not (word[0] == "-" and word[1:].isalpha()) for piece in _literal_pieces(word)]
    return [program.rpartition("/")[2], *others, *flags]


def command_text(command: str) -> str:
    """With `flush'all'` as `flushall`, and `-rf` also as `-r -f`."""
    text = _unquoted(command)
    letters = {letter for flag in re.findall(r"(?<![\w-])-(\w+)", text) for letter in flag}
    return " -".join([text, *letters])


def output_text(output: str) -> str:
    uncoloured = re.sub(r"\x1b\[[0-9;]{0,30}m", "", output) if "\x1b" in output else output
    return " ".join(uncoloured.casefold().split())


def _unquoted(text: str) -> str:
    for mark in ("\\\n", "$'", "'", '"', "\\"):
        text = text.replace(mark, "")
    return text.casefold()


def _literal_pieces(glob: str) -> list[str]:
    return [piece for piece in re.split(r"[*?]", glob.partition("[")[0]) if piece]
