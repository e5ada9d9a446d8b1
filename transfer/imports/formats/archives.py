"""The files in a zip. None is written to disk, so a name is only ever a label."""

import io
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from governance.errors import TooLarge
from transfer.imports import limits
from transfer.imports.formats.contents import LeftOut, Location, Unreadable, Upload
from transfer.imports.formats.decoding import decode

_CLUTTER = re.compile(
    r"(?:^|/)(?:(?:__MACOSX|node_modules|\.(?:git|venv|obsidian|trash))/|(?:\.|~\$)[^/]*$|Thumbs\.db$)"
)
_LEADS_OUTSIDE = re.compile(r"^/|^[A-Za-z]:|(?:^|/)\.\.(?:/|$)")
_LISTING_MARK = b"PK\x01\x02"
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError, OSError)


@dataclass
class UnpackBudget:
    """What one import may still unpack. A zip's own listing is charged, so that too much is refused unread."""

    files: int
    size: int

    def charge(self, *, files: int, size: int) -> None:
        self.files, self.size = self.files - files, self.size - size
        if self.files < 0:
            raise TooLarge(_("An import holds at most %(limit)d files. Split it up.") % {"limit": limits.FILES})
        if self.size < 0:
            message = _("An import unpacks to at most %(megabytes)d MB. Split it up.")
            raise TooLarge(message % {"megabytes": limits.UNPACKED // limits.MEGABYTE})


def members(content: bytes, allowance: UnpackBudget, *, suffixes: tuple[str, ...]) -> Iterator[Upload | LeftOut]:
    """One of another kind than `suffixes` comes with no content."""
    # Before the listing is parsed, which for a million names would itself take long.
    replace(allowance).charge(files=content.count(_LISTING_MARK) // 10, size=0)
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except _DAMAGE as error:
        raise Unreadable(_("The zip is damaged or incomplete. Make it again.")) from error
    named = sorted(((_name_of(each), each) for each in archive.infolist()), key=lambda pair: pair[0])
    listed = [(name, each) for name, each in named if not (name.endswith("/") or _CLUTTER.search(name))]
    wanted = {each for name, each in listed if name.lower().endswith(suffixes)}
    allowance.charge(files=len(listed), size=sum(each.file_size for each in wanted))
    if not listed:
        raise Unreadable(_("The zip has no files in it."))
    for name, member in listed:
        try:
            yield Upload(name, _content(archive, member, name) if member in wanted else b"")
        except Unreadable as error:
            yield LeftOut.because(error, Location(name))


def _name_of(member: zipfile.ZipInfo) -> str:
    """Windows writes names in the system's code page, and macOS in UTF-8 without saying so."""
    try:
        name = decode(member.filename.encode("utf-8" if member.flag_bits & _UTF8_NAME else "cp437"))
    except (Unreadable, UnicodeError):
        name = member.filename
    return name.replace("\\", "/").removeprefix("./")


def _content(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> bytes:
    if _LEADS_OUTSIDE.search(name) or stat.S_ISLNK(member.external_attr >> 16):
        raise Unreadable(_("It is a link, or its path leads outside the zip."))
    if member.flag_bits & _ENCRYPTED:
        raise Unreadable(_("It is protected by a password. Save a copy without one."))
    # The other methods cannot be stopped at the size that the listing gave.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable(_("It is compressed in an unusual way. Make the zip again with the default settings."))
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except _DAMAGE as error:
        raise Unreadable(_("The zip is damaged or incomplete. Make it again.")) from error
