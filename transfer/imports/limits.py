"""docs/imports.md lists these."""

MEGABYTE = 2**20

UPLOAD = 100 * MEGABYTE
UNPACKED = 250 * MEGABYTE
TEXT_FILE = 10 * MEGABYTE
FILES = 20_000
ITEMS = 200_000
COLUMNS = 200
ZIP_DEPTH = 2
JSON_DEPTH = 20

SECONDS_FOR_A_DOCUMENT = 60
SECONDS_FOR_ALL_DOCUMENTS = 240
MEMORY_FOR_A_DOCUMENT = 2048 * MEGABYTE

# An upload with more of any of these is read by a job. `documents` are those that need converting.
IN_A_REQUEST = {
    "bytes": 5 * MEGABYTE,
    "text": 2 * MEGABYTE,
    "markdown_lines": 15_000,
    "documents": 10,
    "items": 2_500,
}
