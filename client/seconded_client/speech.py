"""Which part of a message its speaker said. Pasted, attached and machine-written text is never speech.

It goes by the marks that agents put around such text. The hooks and the server both read messages through it.
"""

import re
from collections.abc import Mapping

# In JSON a pack's quotes may be escaped, and for Gemini CLI its signs are full-width.
_PACK = re.compile(
    r'(?s)<seconded receipt=\\?".*?(?:<\\?/seconded>|\Z)|＜seconded receipt=\\?".*?(?:＜\\?/seconded＞|\Z)'
)

_FILES = "--- Content from referenced files ---"
# How each kind of span opens, and how it closes.
_INJECTED = {
    "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>": "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>",
    **{
        f"<{tag}>": f"</{tag}>"
        for tag in (
            *("system-reminder", "ide_selection", "ide_opened_file", "task-notification"),  # Claude Code
            *("hook_context", "session_context"),  # Gemini CLI
            "environment_context",  # Codex
            *("relevant-memories", "recalled-memories"),  # mem0's plugin for OpenClaw
        )
    },
}
_PASTED = {
    "<pasted_content": "</pasted_content",
    "<<<EXTERNAL_UNTRUSTED_CONTENT": "<<<END_EXTERNAL_UNTRUSTED_CONTENT",
    _FILES: "--- End of content ---",
}
# What ends a mark that may have an id.
_ID = re.compile(r'(?: id="[^"\n]{0,64}")?>{1,3}')
_COMMAND = re.compile(
    r"(?m)^[ \t]*+(?:<command-(?:name|message)>|<local-command-|<bash-(?:input|stdout)>|\[Request interrupted by user)"
)
# What OpenClaw has a model answer when there is nothing to say.
_SILENCE = re.compile(r"(?i)[*`]{0,2}(?:NO_REPLY|HEARTBEAT_OK)[*`.]{0,3}")


def spoken(text: str) -> str:
    """Empty if the speaker said none of it."""
    words = _without_spans(without_packs(text), _INJECTED | _PASTED).strip()
    return "" if _COMMAND.search(words) or _SILENCE.fullmatch(words) else words


def is_command(text: str) -> bool:
    """An agent writes its slash commands, their output and interruptions as if the user had said them."""
    return bool(_COMMAND.search(text) and _COMMAND.search(_without_spans(text, _INJECTED | _PASTED)))


def without_injected(text: str) -> str:
    """Without packs, and what an agent adds to a prompt. What the person pasted or attached stays."""
    return _without_spans(without_packs(text), _INJECTED)


def without_packs(text: str, *, leaving: str = "") -> str:
    return _PACK.sub(leaving, text)


def _without_spans(text: str, kinds: Mapping[str, str]) -> str:
    """A mark that is never closed runs to the end if it begins a line. Inside a line, it is only talked about."""
    if not (present := [mark for mark in kinds if mark in text]):
        return text
    last_closing = {mark: text.rfind(kinds[mark]) for mark in present}
    kept, position = [], 0
    for opening in re.finditer("|".join(map(re.escape, present)), text):
        mark, start = opening[0], opening.start()
        if start < position:
            continue
        if last_closing[mark] > start:
            # An attached file may itself hold the closing line, and all the files come in one span.
            end = last_closing[mark] + len(kinds[mark]) if mark == _FILES else _end_of(text, opening, kinds[mark])
        elif text[max(start - 1, 0) : start] in ("", "\n") or text.startswith(' id="', opening.end()):
            end = len(text)
        else:
            continue
        kept.append(text[position:start])
        position = end
    return "\n".join(filter(None, [*kept, text[position:]]))


def _end_of(text: str, opening: re.Match[str], closing: str) -> int:
    """The closing mark repeats the opening one's id, so that what was pasted cannot close its own span."""
    own = _ID.match(text, opening.end())
    if own and (at := text.find(closing + own[0], own.end())) >= 0:
        return at + len(closing + own[0])
    end = text.find(closing, opening.end()) + len(closing)
    return rest.end() if closing[-1] != ">" and (rest := _ID.match(text, end)) else end
