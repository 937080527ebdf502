"""One table, saved in many ways, reads the same; what is ambiguous gets a message."""

import csv
import io
import unicodedata
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whichside.errors import InputError
from whichside.files import replacing
from whichside.tables import sheets
from whichside.tables.reading import read_table
from whichside.tables.spellings import FLAGS, are_numbers, read_numbers
from whichside.tables.values import to_levels, to_numbers
from whichside.tables.writing import columns_of, write_table

NAMES = ("participant", "target_side", "age")
CLEAN = "participant,target_side,age\n007,left,21\nZoë,right,\n"
ROWS = [["007", "left", "21"], ["Zoë", "right", ""]]


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", required=NAMES):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, required)

    return read


def workbook(path, **tables):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in tables.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", " , ").replace("\n", ",\n"),
        CLEAN.replace("participant,target_side,age", '"PARTICIPANT","Target Side",Age '),
        "Cards, spring term\nParticipant:,all\n\n" + CLEAN + ",,\n\n",
        CLEAN + "Total,,21\n",
        "```csv\n" + CLEAN + "```\n",
        CLEAN.replace("Zoë", "participant,target_side,age\nZoë"),
        CLEAN.replace("right,", "right\x00"),
        unicodedata.normalize("NFD", CLEAN).replace("left", "\xa0left\u200b"),
        ",participant,target_side,age\n0,007,left,21\n1,Zoë,right,\n",
    ],
)
def test_ways_of_saving_text(read, text):
    table = read(text)
    assert (tuple(table.columns), table.to_numpy().tolist()) == (NAMES, ROWS)


def test_rows_keep_the_numbers_that_a_spreadsheet_shows(read):
    assert read("Title\n\n" + CLEAN.replace("\nZ", "\n\nZ")).index.tolist() == [4, 6]


def test_a_value_is_not_taken_for_the_header(tmp_path):
    (tmp_path / "t.csv").write_text("Who,Kind,Score\nP01,choice,1\n")
    assert list(read_table(tmp_path / "t.csv", optional=["choice"])) == ["Who", "Kind", "Score"]


def test_json_records(read):
    text = '[{"participant": "007", "target_side": "left", "age": 21.0},'
    text += '{"participant": "Zo\\u00eb", "age": null, "target_side": "right"}]'
    assert read(text, "t.json").to_numpy().tolist() == ROWS


def test_the_sheet_with_the_table_is_found(tmp_path):
    rows = [["Cards"], [], [None, *NAMES], [None, "007", "left", 21], [None, "Zoë", "right"]]
    workbook(tmp_path / "t.XLSX", notes=[["participant", "who took part"]], data=rows)
    table = read_table(tmp_path / "t.XLSX", NAMES)
    assert (table.to_numpy().tolist(), table.index.tolist()) == (ROWS, [4, 5])


def test_an_open_document_sheet(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>"
        for row in (NAMES, *ROWS)
    )
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="data">{rows}</table:table>')
    assert read_table(tmp_path / "t.ods", NAMES).to_numpy().tolist() == ROWS


def test_cells_merged_down_a_column_are_filled(tmp_path):
    book = workbook(tmp_path / "t.xlsx", data=[NAMES, ["P01", "left", 1], [None, "right", 2]])
    book["data"].merge_cells("A2:A3")
    book.save(tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx", NAMES)["participant"].tolist() == ["P01", "P01"]


def test_half_of_the_data_on_a_second_sheet_is_not_dropped(tmp_path):
    workbook(tmp_path / "t.xlsx", adults=[NAMES, ROWS[0]], children=[NAMES, ROWS[1]])
    with pytest.raises(InputError, match="'adults', 'children'"):
        read_table(tmp_path / "t.xlsx", NAMES)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "is empty"),
        (CLEAN.encode("utf-16"), "t.csv", "not UTF-8"),
        (CLEAN.replace("age", "years"), "t.csv", "no column 'age'. Its columns are"),
        (CLEAN.replace("age", "age,Age"), "t.csv", "several columns named 'age'"),
        (CLEAN.replace("21", "21,5"), "t.csv", "row 2"),
        (CLEAN.replace("left", '"left'), "t.csv", "row 2: a quotation mark"),
        (
            CLEAN.replace("\n007", "\n,,(years)\n007"),
            "t.csv",
            "row 2: this looks like a row of units",
        ),
        (CLEAN, "t.xlsx", "cannot be read as a workbook"),
        ("[1, 2]", "t.json", "list of objects"),
        ("[" * 100_000, "t.json", "nested too deeply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_faults_are_named(read, content, name, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


def test_limits(tmp_path, read):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(sheets.MAX_TABLE_MB * 10**6 + 1)
    with pytest.raises(InputError, match="limit of 500 MB"):
        read_table(tmp_path / "big.csv")
    with pytest.raises(InputError, match="limit of 50,000,000 cells"):
        read(",".join(f"c{n}" for n in range(10_000)) + "\n1" * 5001, required=())
    with pytest.raises(InputError, match="limit of 50,000,000 cells"):
        read(("1," * 999 + "1\n") * 50_001, required=())


def test_a_small_workbook_that_unfolds_past_the_limit(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'a' * 10**6}</t></si></sst>")
        archive.writestr("xl/worksheets/sheet1.xml", '<c t="s"><v>0</v></c>' * 501)
    with pytest.raises(InputError, match="limit of 500 MB"):
        read_table(tmp_path / "t.xlsx")


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["12.5", "1.250", "1e3", "−2", "１２"], [12.5, 1.25, 1000, -2, 12]),  # noqa: RUF001
        (["12,5", "1,250", "0,125"], [12.5, 1.25, 0.125]),
        (["1,234.5", "1,234,567", "1.234,5", "1\xa0234,5"], [1234.5, 1234567, 1234.5, 1234.5]),
        (["1,200.5", "15,000"], [1200.5, 15000]),
        (["1.200,5", "15.000", "1,250"], [1200.5, 15000, 1.25]),
        (["1,250", "3"], [None, 3]),
        (["1,250", "3.5"], [None, 3.5]),
        (["1.250", "12,5"], [None, 12.5]),
        (["inf", "1e999", "12 ms", "1_000", "1,2,3"], [None] * 5),
    ],
)
def test_numbers_are_read_only_where_they_are_sure(texts, numbers):
    assert list(map(read_numbers(texts).get, texts)) == numbers


def test_a_thousands_point_is_not_read_as_one_millisecond():
    assert read_numbers(["600", "1.133"], "onset_ms") == {"600": 600}
    assert read_numbers(["600", "133.333"], "onset_ms")["133.333"] == 133.333
    assert read_numbers(["600 ms", "2 s"], "onset_ms") == {"600 ms": 600}
    assert read_numbers(["1", "1.133"], "rt")["1.133"] == 1.133


def test_a_point_that_may_mark_thousands_is_refused_under_any_heading(read):
    assert read_numbers(["830", "1.250"], "rt") == {"830": 830}
    for cells in ("830", "1.250"), ("2.100", "1.250"), ("45", "1.250"):
        with pytest.raises(InputError, match=r"row 3: rt is '1\.250'"):
            read("id;rt\na;{}\nb;{}\n".format(*cells), required=())
    for text, expected in ("id;rt\n0.5;2.100\n1;1.250", 1.25), ("id;rt\na;830,5\nb;1,250", 1.25):
        assert to_numbers(read(text, required=()), "rt").iloc[1] == expected


def test_a_long_cell_is_read_without_touching_the_limit_of_csv(read):
    limit, cell = csv.field_size_limit(), 'a,"b"\n' * 50_000 + "c"
    table = read(CLEAN.replace("left", '"' + cell.replace('"', '""') + '"'))
    assert table["target_side"].tolist() == [cell, "right"]
    assert csv.field_size_limit() == limit < len(cell)


@given(st.text('a,;|" \n', max_size=12), st.sampled_from(",;|"))
def test_long_cells_are_split_as_csv_would(text, separator):
    rows = csv.reader(io.StringIO(text + "\n"), delimiter=separator, skipinitialspace=True)
    assert list(sheets.split_long_cells(text + "\n", separator)) == [row or [""] for row in rows]


def test_json_lists_in_a_row_are_one_table(read):
    runs = ('[{"participant": "007", "target_side": "left", "age": 21}]',) * 2
    assert read("\n".join(runs), "jatos_results.txt").to_numpy().tolist() == [ROWS[0]] * 2


def test_a_workbooks_error_is_not_an_empty_cell(tmp_path):
    workbook(tmp_path / "t.xlsx", data=[NAMES, ["P01", "#REF!", 1]])
    assert read_table(tmp_path / "t.xlsx", NAMES)["target_side"].tolist() == ["#REF!"]


def test_columns_turn_into_values_or_name_their_rows(read):
    table = read("id,age,seen\n007,21,Yes\n8,NA,0.0\n9,old,\n", required=())
    assert to_levels(table, "seen", FLAGS).tolist() == [True, False, None]
    with pytest.raises(InputError, match=r"t\.csv, row 4: age is 'old'"):
        to_numbers(table, "age")
    assert not are_numbers(table["id"].tolist())
    assert to_numbers(table[:2], "age").fillna(-1).tolist() == [21, -1]


CELL = st.text("=+-@'\",;\t\n|a1. é", max_size=6).map(str.strip)


@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=4))
def test_what_is_written_cannot_run_and_reads_back(tmp_path_factory, pairs):
    rows = [[f"P{at}", *pair] for at, pair in enumerate(pairs)]
    path = tmp_path_factory.getbasetemp() / "round.csv"
    write_table(path, columns_of(NAMES, rows))
    written = path.read_bytes()
    assert read_table(path, NAMES).to_numpy().tolist() == rows
    for cell in pd.read_csv(path, dtype=str, keep_default_na=False).to_numpy().flat:
        assert not cell.startswith(tuple("=+-@")) or read_numbers([cell])
    write_table(path, pd.DataFrame(rows, columns=NAMES))
    assert path.read_bytes() == written


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (tmp_path / "t.csv").write_text("old")
    with pytest.raises(OSError, match="full"), replacing(tmp_path / "t.csv") as scratch:
        scratch.write_text("half")
        raise OSError("full")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
