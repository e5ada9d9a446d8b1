"""Events as the server takes them. Every text is made fit to leave the machine here, before it is cut or kept."""

import json
import re
from typing import Any

from seconded_client.privacy import without_private, without_secrets_or_private
from seconded_client.speech import spoken, without_injected

Event = dict[str, Any]

MAX_MESSAGE = 30_000
MAX_TOOL_TEXT = 500
MAX_GOOD_OUTPUT = 150
CUT = " […]"

# Masking a whole log would take too long. Up to this much beyond the limit is masked, to see a secret whole.
_MARGIN = 4_000
# While a pattern scans a text, the thread that watches the clock cannot run.
_MAX_READ = 500_000
_TOOL_NAME = re.compile(r"[\w.:/ -]{1,100}")
_LINE_END = re.compile(r"\n|(?<!\\)\\n")
# With the rest of a colour code. A pattern that opens with one class is searched for much faster than a choice is.
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ufeff](?:(?<=\x1b)\[[0-9;]{0,30}m)?")
_OUTPUT_FIELDS = ("text", "stdout", "stderr", "output", "llmContent", "content")


def message(role: str, text: str) -> list[Event]:
    """Empty if nothing in it may be kept."""
    # Cut as it is, a long paste would take with it the words that the person typed after it.
    if len(text) > MAX_MESSAGE:
        text = spoken(without_private(_CONTROLS.sub("", text[:_MAX_READ]))) or text
    text = masked_and_cut(text, MAX_MESSAGE)
    return [{"type": "message", "role": role, "text": text}] if text else []


def tool_call(name: object, arguments: object) -> Event:
    text = command_in(arguments) or _as_text(arguments)
    return {"type": "tool_call", **_named(name), "text": masked_and_cut(text, MAX_TOOL_TEXT)}


def command_in(arguments: object) -> str:
    """The line of shell that a tool was given, whole and unmasked. Empty for any other tool."""
    command = arguments.get("command") if isinstance(arguments, dict) else None
    return command if isinstance(command, str) else ""


def tool_result(name: object, output: object, *, is_error: bool) -> Event:
    # What our own MCP tools answer is recalled text, in a structured form that has no frame to drop.
    if "seconded" in str(name) and not is_error:
        output = ""
    text = masked_and_cut(output_text(output), MAX_TOOL_TEXT if is_error else MAX_GOOD_OUTPUT)
    return {"type": "tool_result", **_named(name), "text": text, "is_error": is_error}


def state(name: str) -> Event:
    return {"type": "state", "name": name}


def readable(text: str) -> str:
    """Without what is private or was injected. It is not masked yet."""
    return without_injected(without_private(_CONTROLS.sub("", text[:_MAX_READ]))).strip()


def masked_end(text: str, limit: int) -> str:
    """The last whole lines of a readable text. More is masked than is kept, to see a secret whole."""
    masked = without_secrets_or_private(text[-limit - _MARGIN :].encode(errors="replace").decode())
    return masked[_MARGIN // 2 :][-limit:].partition("\n")[2]


def masked_and_cut(text: str, limit: int) -> str:
    kept = readable(text)
    window = kept[: limit + _MARGIN].encode(errors="replace").decode()
    # Only a private key spans lines. Otherwise, what follows the line in which the limit falls need not be masked.
    if "-----BEGIN" not in window and (line_end := _LINE_END.search(window, limit)):
        return without_secrets_or_private(window[: line_end.start()])[:limit] + CUT
    masked = without_secrets_or_private(window)
    if len(window) < len(kept) or len(text) > _MAX_READ:
        # Masks shorten a text, and can draw a secret that the window's end cut in two back inside the limit.
        return masked[: -_MARGIN // 2][:limit] + CUT
    return masked if len(masked) <= limit else masked[:limit] + CUT


def _named(name: object) -> Event:
    return {"name": name} if isinstance(name, str) and _TOOL_NAME.fullmatch(name) else {}


def output_text(output: object) -> str:
    if isinstance(output, list):
        return "\n".join(output_text(part) for part in output if not (isinstance(part, dict) and "source" in part))
    if isinstance(output, dict) and (parts := [output[name] for name in _OUTPUT_FIELDS if output.get(name)]):
        return output_text(parts)
    return _as_text(output)


def _as_text(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
