"""Takes the secrets and `<private>` spans out of a file, so that the server makes the same of it as of the original.

Every line keeps its number. A span leaves its empty tags behind, so the server still warns of it. Our own exports keep
theirs, as the server reads those as they are.
"""

import codecs
import io
import stat
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from seconded_client.cli.redaction.html_files import redacted_html
from seconded_client.cli.redaction.json_files import redacted_json
from seconded_client.cli.redaction.markdown import redacted_markdown
from seconded_client.cli.redaction.tables import redacted_table
from seconded_client.masking import MASK
from seconded_client.text_files import Binary, Undecodable, text_of

ONLY_THE_SERVER_READS = (".docx", ".pdf", ".xlsx")
# The server's own limits.
ZIP_DEPTH = 2
MAX_UNPACKED = 250 * 2**20

_BY_SUFFIX = {
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], redacted_json),
    **dict.fromkeys([".csv", ".tsv"], redacted_table),
    **dict.fromkeys([".html", ".htm"], redacted_html),
}
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError, OSError)


class _Refused(Exception):
    pass


@dataclass
class Redactor:
    """For one file, and those in it if it is a zip. It keeps their names by what became of them."""

    suffixes: tuple[str, ...]
    masked: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    unpacked: int = 0

    def redacted(self, name: str, content: bytes) -> bytes | None:
        """None if nothing of it can be sent."""
        try:
            return self._by_kind(name, content, depth=0)
        except _Refused as refusal:
            self.refused[name] = str(refusal)
            return None

    def _by_kind(self, name: str, content: bytes, depth: int) -> bytes:
        suffix = PurePosixPath(name).suffix.lower()
        if suffix not in self.suffixes:  # The server refuses it by its name.
            return b""
        if suffix in ONLY_THE_SERVER_READS:
            self.unread.append(name)
            return content
        if suffix == ".zip":
            return self._archive(content, depth) if depth < ZIP_DEPTH else b""
        try:
            text = text_of(content)
        except Undecodable as error:
            # It cannot be masked, so all that is sent is something that the server refuses for the same cause.
            return codecs.BOM_UTF8 + b"\n" * (error.line - 1) + (b"\x01" if isinstance(error, Binary) else b"\xff")
        kept = _BY_SUFFIX.get(suffix, redacted_markdown)(text)
        if kept.count(MASK) > text.count(MASK):
            self.masked.append(name)
        # Only JSON can hold half a surrogate pair, and this spells it as JSON does.
        return content if kept == text else kept.encode(errors="backslashreplace")

    def _archive(self, content: bytes, depth: int) -> bytes:
        try:
            archive = zipfile.ZipFile(io.BytesIO(content))
        except _DAMAGE:
            return b""
        wanted = {member for member in archive.infolist() if self._is_wanted(member)}
        self.unpacked += sum(member.file_size for member in wanted)
        if self.unpacked > MAX_UNPACKED:
            raise _Refused(f"It unpacks to more than {MAX_UNPACKED // 2**20} MB. Split it up.")
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as copy:
            for member in archive.infolist():
                entry = zipfile.ZipInfo(_name_of(member))
                entry.external_attr, entry.compress_type = member.external_attr, zipfile.ZIP_DEFLATED
                try:
                    kept = self._by_kind(entry.filename, _read(archive, member), depth + 1) if member in wanted else b""
                except _Refused as refusal:
                    self.refused[entry.filename] = str(refusal)
                else:
                    copy.writestr(entry, kept)
        return packed.getvalue()

    def _is_wanted(self, member: zipfile.ZipInfo) -> bool:
        """The others go by name alone: the server lists them or passes over them, and reads none."""
        name = PurePosixPath(_name_of(member)).name
        is_hidden = name.startswith((".", "~$"))
        return name.lower().endswith(self.suffixes) and not is_hidden and not stat.S_ISLNK(member.external_attr >> 16)


def _name_of(member: zipfile.ZipInfo) -> str:
    """Windows writes names in the system's code page, and macOS in UTF-8 without saying so."""
    try:
        name = member.filename if member.flag_bits & _UTF8_NAME else text_of(member.filename.encode("cp437"))
    except (Undecodable, UnicodeError):
        name = member.filename
    return name.replace("\\", "/")


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & _ENCRYPTED:
        raise _Refused("It is protected by a password. Save a copy without one.")
    # The other methods cannot be stopped at the size that the listing gave.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise _Refused("It is compressed in an unusual way. Make the zip again with the default settings.")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except _DAMAGE as error:
        raise _Refused("The zip is damaged or incomplete. Make it again.") from error
