"""Where Gemini CLI needs more than other names for things."""

import os
import re
from contextlib import suppress
from pathlib import Path

_SIGNS_NOTE = "＜ and ＞ stand for the ASCII less-than and greater-than signs. Type those in commands and code."
# What looks like the agent's own tag is left for it to escape.
_SIGN = re.compile(r"<(?![\W_]{0,20}hook_context)|>", re.IGNORECASE)
_SUMMARY = b"<state_snapshot>"
_MAX_READ = 32_000_000


def with_wide_signs(pack: str) -> str:
    """It turns `<` and `>` into HTML entities, and leaves the full-width signs alone.

    No stored text can close the frame that this makes, because the server defuses our tag in either width.
    """
    first, *rest = pack.split("\n")
    needs_note = any(_SIGN.search(line.removeprefix(">")) for line in rest[:-1])
    lines = [first, *([_SIGNS_NOTE] if needs_note else []), *rest]
    return _SIGN.sub(lambda sign: "＜" if sign[0] == "<" else "＞", "\n".join(lines))


def find_compression(transcript: str, offset: int) -> tuple[bool, int]:
    """Whether the transcript has gained a summary of the chat since `offset`, and where to look from next time.

    No hook tells of it: `PreCompress` runs before every request, whether or not anything is then compressed.
    """
    with suppress(OSError, ValueError):
        if Path(transcript).is_file():
            with Path(transcript).open("rb") as file:
                size = os.fstat(file.fileno()).st_size
                file.seek(max(offset if offset <= size else 0, size - _MAX_READ))
                return _SUMMARY in file.read(_MAX_READ), file.tell()
    return False, offset
