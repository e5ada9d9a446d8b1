from datetime import date, datetime

import pytest

from tests.transfer.imports.samples import xlsx
from tests.transfer.imports.steps import fields_in, found_in, problems_in, texts_in

CLEAN = 'text,tags,applies_when,expires_at\n"先看等待链, 再看事务",锁,mysql>=8.0,2027-03-01\nCheck the lag first.,,,\n'
MEANT = [
    {"text": "先看等待链, 再看事务", "tags": ["锁"], "applies_when": ["mysql>=8.0"], "expires_at": date(2027, 3, 1)},
    {"text": "Check the lag first."},
]
HEADER = "text,tags,applies_when,expires_at"


def with_delimiter(delimiter):
    return CLEAN.replace(", ", "\0").replace(",", delimiter).replace("\0", ", ")


VARIATIONS = {
    "clean": CLEAN,
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16 with tabs": with_delimiter("\t").encode("utf-16"),
    "GB18030": CLEAN.encode("gb18030"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "semicolons": with_delimiter(";"),
    "a declared delimiter": "sep=|\n" + with_delimiter("|"),
    "a title": "Notes,,,\nExported by the database team, in March\n\n" + CLEAN,
    "empty rows": "\n,,,\n" + CLEAN.replace("\n", "\n\n, ,,\n"),
    "short rows": CLEAN.replace("first.,,,", "first."),
    "an empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "other cases and spaces": CLEAN.replace(HEADER, " TEXT , Tags,Applies When ,\xa0Expires-At"),
    "other names": CLEAN.replace(HEADER, "Content,Category,Conditions,Valid until (optional)"),
    "Chinese names": CLEAN.replace(HEADER, "内容*,标签,适用条件：,有效期至（选填）"),
    "a repeated header": CLEAN.replace("Check", f"{HEADER}\nCheck"),
    "spaces round the cells": CLEAN.replace('",锁,', '" , 锁 , '),
    "dashes for nothing": CLEAN.replace("first.,,,", "first.,-,N/A,-"),
    **{
        written: CLEAN.replace("2027-03-01", written)
        for written in (
            "2027/3/1",
            "2027年3月1日",
            "1 Mar 2027",
            "1-Mar-27",
            "20270301",
            "46447",
            '"Monday, March 1, 2027"',
        )
    },
}


@pytest.mark.parametrize("content", VARIATIONS.values(), ids=VARIATIONS)
def test_a_table_as_people_save_it(content):
    assert fields_in("notes.csv", content) == MEANT


def test_windows_1252_and_tsv():
    assert texts_in("a.tsv", 'Note\tTags\n"Café" means the canteen – €2\tx'.encode("cp1252")) == [
        '"Café" means the canteen – €2'
    ]


@pytest.mark.parametrize("header", ["", "text\n", "My list\n\nNotes\n"])
def test_a_single_column_keeps_its_commas(header):
    lines = ["Drain the node, then reboot it.", "Check the lag first.", "Read the log; then the events."]

    assert texts_in("a.csv", header + "\n".join(lines)) == lines


def test_a_workbook_with_a_title_its_own_dates_and_a_condition_merged_over_two_rows():
    rows = [
        ["Lessons"],
        [],
        [" 内容", "适用条件", "到期日", "日期", "标签"],
        ["Skip the snapshot.", "env=test", date(2027, 3, 1), datetime.fromisoformat("2026-12-01T09:30"), 8.1],
        ["=SUM is slow on big sheets.", None, 46447],
    ]

    def adjust(sheet):
        sheet.merge_cells("A1:E1")
        sheet.merge_cells("B4:B5")
        sheet["E4"].number_format = "0.00"

    shared = {"applies_when": ["env=test"], "expires_at": date(2027, 3, 1)}
    assert fields_in("a.xlsx", xlsx(rows, adjust)) == [
        {"text": "Skip the snapshot.", "occurred_at": rows[3][3], "tags": ["8.10"], **shared},
        {"text": "=SUM is slow on big sheets.", **shared},
    ]


def test_each_sheet_is_read_and_a_hidden_one_is_named():
    def adjust(sheet):
        for name, state in [("More", "visible"), ("Old", "hidden")]:
            other = sheet.parent.create_sheet(name)
            other["A1"], other["A2"], other.sheet_state = "note", name, state

    locations = [
        (str(each.location), type(each).__name__) for each in found_in("a.xlsx", xlsx([["text"], ["One"]], adjust))
    ]

    assert locations == [("a.xlsx#Sheet:2", "Row"), ("a.xlsx#More:2", "Row"), ("a.xlsx#Old", "LeftOut")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Bad,03/04/2027", "expires: The date “03/04/2027” is ambiguous"),
        ("Bad,1/2/27", "two digits"),
        ("Bad,2027-02-30", "is not a date"),
        ('"Bad,', "quotation mark is never closed"),
        ("Bad, with a comma,2027-03-01", "more cells than the header"),
    ],
)
def test_a_bad_row_is_named_by_its_line_and_the_others_are_read(row, cause):
    table = f'text,expires\n"Two\nlines",\n{row}\nGood,\n"Also good",'

    [(place, reason)] = problems_in("a.csv", table)

    assert (place, cause in reason) == ("a.csv:4", True)
    assert len(found_in("a.csv", table)) == 4


def test_a_value_that_is_also_a_columns_name_is_not_taken_for_the_header():
    found = found_in("a.csv", "Finding,Sort\nDrain the node.,case\nCheck the lag.,note\nRead the log.,fact")

    assert [each.location.line for each in found] == [2, 3, 4]


def test_two_columns_of_conditions_both_count():
    [fields] = fields_in("a.csv", 'text,condition,condition\nDo it.,"env=test, mysql>=8",the replica is idle')

    assert fields["applies_when"] == ["env=test", "mysql>=8", "the replica is idle"]


@pytest.mark.parametrize(
    ("content", "cause"), [("", "no rows"), ("text\n", "no rows"), ("text" + ",x" * 300, "columns")]
)
def test_a_table_that_cannot_be_read_says_why(content, cause):
    assert cause in problems_in("a.csv", content)[0][1]


def test_a_cover_sheet_is_not_taken_for_notes():
    book = xlsx([["Text"], ["Do it."]], lambda sheet: sheet.parent.create_sheet("About", 0).append(["From the wiki"]))

    cover, row = found_in("a.xlsx", book)

    assert (cover.location.file, cover.is_error, row.fields["text"]) == ("a.xlsx#About", False, "Do it.")


def test_no_break_spaces_and_an_exponent_are_read_as_meant():
    assert fields_in("a.csv", "text,confidence\ndf\xa0-h,7.5E-01") == [{"text": "df -h", "confidence": 0.75}]
    assert texts_in("a.md", "df\xa0-h") == ["df -h"]


def test_a_row_with_more_known_words_than_the_header_is_still_a_row():
    table = "Text,Team,Area,Cause\nkiln needs 4GB,ops,db,x\nraise the heap,ops,Memory,Environment\nrotate,ops,disk,z"

    assert texts_in("a.csv", table) == ["kiln needs 4GB", "raise the heap", "rotate"]


def test_no_row_is_passed_over_in_silence():
    assert len(found_in("a.csv", "Restart kiln after deploys,ops\nRotate logs weekly,ops")) == 2
    assert problems_in("a.csv", "restart kiln\nmemory\nrotate logs") == [("a.csv:1", "It stands above the header.")]


@pytest.mark.parametrize("cell", ["N/A", "-", "All", "全部"])
def test_an_environment_that_names_none_is_no_condition(cell):
    assert fields_in("a.csv", f"text,env\nDo it.,{cell}") == [{"text": "Do it."}]


def test_a_type_column_does_not_make_a_table_our_export():
    assert fields_in("a.csv", "id,type,text\n7,event,It failed.") == [{"id": "7", "text": "It failed."}]


@pytest.mark.parametrize(("suffix", "content"), [("csv", "Text\nDrain it."), ("json", '[\n{"text": "Drain it."}]')])
def test_the_fence_around_a_file_from_a_chat_is_no_part_of_it(suffix, content):
    [row] = found_in(f"a.{suffix}", f"```{suffix}\n{content}\n```\n")

    assert (row.location.line, row.fields["text"]) == (3, "Drain it.")
