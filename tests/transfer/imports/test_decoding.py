import gzip

import pytest

from transfer.imports.formats.contents import Unreadable
from transfer.imports.formats.decoding import decode

UNICODE = ["utf-8", "utf-16-le", "utf-16-be", "gb18030"]


@pytest.mark.parametrize("encoding", [*UNICODE, "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_names_the_encoding(encoding):
    assert decode("\ufeff# Café 锁等待 🔒\n".encode(encoding)) == "# Café 锁等待 🔒\n"


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize(
    "text", ["Snapshot first.\n", "排查锁等待时先查看等待链。\n", "MySQL 锁\n", "Done ✅ — café\n"]
)
def test_the_encoding_is_recognised_without_a_mark(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    "text",
    [
        "Café au lait",
        "Größe ändern",
        "A configuração",
        "ATENÇÃO: no",
        "It’s Ann’s",
        "“Déjà vu” – 5 € at 20°C",
        "Días y años",
    ],
)
def test_western_text_is_not_mistaken_for_chinese(text):
    assert decode(text.encode("cp1252")) == text


def test_line_ends_and_accents_are_normalised():
    assert decode("one\r\ntwo\rcafe\u0301\n\x1a".encode()) == "one\ntwo\ncafé\n"


def test_pasted_terminal_colours_are_text():
    assert decode(b"\x1b[31mfailed\x1b[0m") == "\x1b[31mfailed\x1b[0m"


@pytest.mark.parametrize(
    "data",
    [
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        b"%PDF-1.7\n1 0 obj",
        gzip.compress(b"text", mtime=0),
        bytes(64),
        bytes(range(256)),
    ],
    ids=["png", "pdf", "gzip", "zeros", "every byte"],
)
def test_binary_files_are_refused(data):
    with pytest.raises(Unreadable, match="not a text file"):
        decode(data)


def test_a_stray_nul_is_refused_with_its_line():
    with pytest.raises(Unreadable, match="line 2 holds binary data"):
        decode(b"Snapshot first.\nThen mig\0rate.\n\n")


@pytest.mark.parametrize(
    "data",
    [
        "# Locks\n排查锁等待时先查看等待链".encode()[:-1],
        "# Café\ncaf".encode() + b"\xe9 au lait",
        "# Locks\nwait".encode("utf-16")[:-1],
        "# Locks\nПроверьте блокировки".encode("cp1251"),
        "# Locks\nロックを確認してください".encode("shift_jis"),
        "# Locks\n請先檢查資料庫的連線設定".encode("big5"),
    ],
    ids=["cut utf-8", "two encodings", "cut utf-16", "cp1251", "shift-jis", "big5"],
)
def test_text_that_would_come_out_garbled_is_refused_with_its_line(data):
    with pytest.raises(Unreadable, match=r"Line 2 .* Save the file as UTF-8"):
        decode(data)
