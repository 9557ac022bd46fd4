"""Text files and workbooks as people save them give the clean file's numbers, or a reason."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gemergence import io as tables
from gemergence.errors import DataError
from gemergence.io import read_table

CLEAN = "a,b,c\n1234.5,0.25,3\n-1.5,0.5,9\n2.125,1200.75,1500\n3.5,-0.125,7\n"
VALUES = [[1234.5, 0.25, 3], [-1.5, 0.5, 9], [2.125, 1200.75, 1500], [3.5, -0.125, 7]]
BODY = CLEAN.removeprefix("a,b,c\n")
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return write_and_read


SAME = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "aligned": CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "spaces and blank lines": CLEAN.replace(",", " ").replace("9\n", "9\n \n\n"),
    "space after comma": CLEAN.replace(",", ", "),
    "space before comma": CLEAN.replace(",", " ,"),
    "quoted": '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "decimal commas and spaces": EUROPEAN.replace(";", " "),
    "quoted decimal commas": '"' + EUROPEAN.strip().replace(";", '","').replace("\n", '"\n"') + '"',
    "thousands points": EUROPEAN.replace("1234", "1.234").replace("1500", "1.500"),
    "thousands spaces": EUROPEAN.replace("1234", "1\u00a0234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').replace("1500", '"1,500"'),
    "minus sign": CLEAN.replace("-", "−"),
    "comments": "# made today\n# by me, 3,4\n" + CLEAN.replace("9\n", "9\n# a,b,c,d\n"),
    "commented names": "# rate: 25\n# a b c\n" + BODY,
    "title": "Results of run 3\n\n" + CLEAN,
    "padded title": "Results,,\n,,\n" + CLEAN,
    "settings": "Rate,250\nSubject,7\n" + CLEAN,
    "separator line": "sep=,\n" + CLEAN,
    "code fence": "```csv\n" + CLEAN + "```\n",
    "units": "a,b,c\nm,[kg],-\n" + BODY,
    "group names": "Left,Right,\n" + CLEAN,
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n"),
    "line of spaces": CLEAN.replace("9\n", "9\n   \n"),
    "bare separators around": CLEAN.replace("c\n", "c\n,,\n") + ",,\n,,\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "totals": CLEAN + "Total,1201.375,1519\n",
    "remark below": CLEAN + "\nSource: our lab\n",
    "pandas' row numbers": pd.DataFrame(VALUES, columns=list("abc")).to_csv(),
    "R's row names": '"a" "b" "c"\n'
    + "".join(f'"{i}" {a} {b} {c}\n' for i, (a, b, c) in enumerate(VALUES, 1)),
}


@pytest.mark.parametrize("form", SAME)
def test_gives_the_clean_table(read, form):
    table = read(SAME[form])
    assert list(table.columns) == ["a", "b", "c"]
    assert table.to_numpy().tolist() == VALUES


REFUSED = {
    "": "no rows of numbers",
    "a,b\n": "no rows of numbers",
    CLEAN.replace("0.5", "about 0.5"): "Line 3, column 'b': 'about 0.5'",
    CLEAN.replace("1234.5", "about 5"): "Line 2, column 'a': 'about 5'",
    "a,b\nabout 5,1.5\n2.5,3\n4.5,1\n": "Line 2, column 'a': 'about 5'",
    CLEAN.replace("-1.5", "(1.5)"): r"Line 3, column 'a': '\(1.5\)'",
    "# note\n\n" + CLEAN.replace("9\n", "9,4\n"): "Line 5 has 4 fields",
    CLEAN.replace("0.5,", "").replace(",", " "): "Line 3 has 2 of the table's 3",
    CLEAN.replace("1234.5,", ""): "Line 2 has 2 of the table's 3",
    CLEAN[:-6]: "Line 5 has 2 of the table's 3",
    CLEAN.replace("1234.5", "1234,5"): "Line 2 has 4 fields",
    CLEAN.replace("0.5", '"0.5'): "quot",
    "a,b\n1,5,2,5\n3,5,1,5\n": "decimal commas",
    "a\n1,5\n7,25\n3,5\n": "decimal commas",
    "a\tb\n1,234\t5\n950\t7\n": "'1,234' may have a decimal mark or a thousands mark",
    "a;b\n1.234;5\n950;7\n": "'1.234' may have a decimal mark or a thousands mark",
    "a;b\n1,5;5\n2,5;7\n3.5;1\n": "Line 4.*decimal mark ','",
    "left,right\nfast,slow\n1.5,2\n": "Lines 1 and 2 could both be the column names",
    "101,205\n1.5,2.5\n3.5,1.5\n": "may be names or data",
    "a,b\n1.5,2\n-999,3\n2.5,1\n4,8\n": "holds -999",
    "a,b\n" + "1.5,2\n2.5,7\n" * 10 + "40,90\n": "Line 22 holds the totals",
    CLEAN.replace("a", "é").encode("cp1252"): "encoding=",
    CLEAN.encode("utf-16"): "encoding=",
    CLEAN.encode("utf-16-le"): "encoding=",
}


@pytest.mark.parametrize("content", REFUSED, ids=range(len(REFUSED)))
def test_refuses_and_names_the_cause(read, content):
    with pytest.raises(DataError, match=REFUSED[content]):
        read(content)


def test_options_settle_what_is_ambiguous(read):
    assert read("a\tb\n1,234\t5\n950\t7\n", decimal=".")["a"].tolist() == [1234, 950]
    assert read("a\tb\n1,234\t5\n950\t7\n", decimal=",")["a"].tolist() == [1.234, 950]
    assert list(read("left,right\nfast,slow\n1.5,2\n", header=1)) == ["left", "right"]
    assert list(read("101,205\n1.5,2.5\n3.5,1.5\n", header=1)) == ["101", "205"]
    assert len(read("101,205\n1.5,2.5\n3.5,1.5\n", header=0)) == 3
    assert read(CLEAN.encode("utf-16"), encoding="utf-16").to_numpy().tolist() == VALUES
    coded = "a,b\n1.5,2\n-999.0,3\n2.5,1\n4,8\n"
    assert read(coded, missing=-999)["a"].isna().tolist() == [False, True, False, False]
    assert read(coded, missing="")["a"].min() == -999


def test_a_file_without_names_keeps_its_first_row(read):
    table = read(BODY)
    assert list(table) == ["X1", "X2", "X3"]
    assert table.to_numpy().tolist() == VALUES
    assert len(read("0,0\n1.5,2.5\n3.5,1.5\n")) == 3


@pytest.mark.parametrize("index", [True, False])
def test_columns_that_pandas_numbered_are_names(read, index):
    table = read(pd.DataFrame(VALUES).to_csv(index=index))
    assert list(table) == ["0", "1", "2"]
    assert table.to_numpy().tolist() == VALUES


@pytest.mark.parametrize("word", ["", "NA", "nan", "n/a", "NULL", "-", ".", "?", "#DIV/0!", "NA "])
@pytest.mark.parametrize("cell", ["1234.5", "-1.5", "1200.75"])
def test_spellings_of_a_missing_value(read, word, cell):
    expected = np.where(np.equal(VALUES, float(cell)), np.nan, VALUES)
    np.testing.assert_array_equal(read(CLEAN.replace(cell, word)), expected)


def test_a_row_of_empty_cells_may_be_a_gap_or_spacing(read):
    text = "a,b\n1.5,2\n,\n3,4\n\n5,1\n"
    with pytest.raises(DataError, match="Line 3 is an empty row"):
        read(text)
    np.testing.assert_array_equal(read(text, empty_rows="skip")["a"], [1.5, 3, 5])
    for table in (read(text, empty_rows="gap"), read(text.replace("\n,", "\nNaN,NaN"))):
        np.testing.assert_array_equal(table["a"], [1.5, np.nan, 3, 5])
        assert "gaps" in table.attrs["notes"][0]
    between_trials = read("trial,a,b\n1,1.5,2\n1,3,4\n,,\n2,5,1\n2,2,7\n")
    np.testing.assert_array_equal(between_trials["a"].dropna(), [1.5, 3, 5, 2])
    np.testing.assert_array_equal(read("a\n1.5\n\n3\n")["a"], [1.5, np.nan, 3])


def test_words_and_awkward_names_are_kept(read):
    table = read("<b>,$x$,=1+1,kind\n1.5,2,3,left\n2.5,1,7,right\n")
    assert list(table) == ["<b>", "$x$", "=1+1", "kind"]
    assert table["kind"].tolist() == ["left", "right"]


@pytest.mark.parametrize("separator", ",;\t|")
def test_spaces_in_names_and_labels(read, separator):
    table = read("left hand,arm 2,kind\n1.5,2.25,take 1\n2.5,1.75,take 2\n".replace(",", separator))
    assert table.to_dict("list") == {
        "left hand": [1.5, 2.5],
        "arm 2": [2.25, 1.75],
        "kind": ["take 1", "take 2"],
    }


@pytest.mark.parametrize("separator", [",", ", ", " ,", " , ", "; ", " ", "\t"])
@pytest.mark.parametrize("names", ["", "a_b\n"])
def test_whole_numbers(read, separator, names):
    table = read(f"{names}12_345\n7_100\n90_8\n".replace("_", separator))
    assert table.to_numpy().tolist() == [[12, 345], [7, 100], [90, 8]]


def test_decimal_commas_that_start_late_in_the_file(read):
    table = read("a;b\n" + "0;7\n" * 2000 + "0,5;3\n")
    assert table["a"].iloc[-1] == 0.5


def test_rows_longer_than_the_sample_that_is_inspected(read):
    values = np.random.default_rng(0).normal(size=(3, 6000))
    np.testing.assert_allclose(read(pd.DataFrame(values).to_csv(index=False)), values)


@settings(max_examples=60, deadline=None)
@given(
    seed=st.integers(0, 2**32),
    shape=st.tuples(st.integers(3, 30), st.integers(2, 5)),
    style=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", " .", "|."]),
    header=st.booleans(),
    exponent=st.integers(-15, 12),
)
def test_what_pandas_writes_comes_back(tmp_path_factory, seed, shape, style, header, exponent):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=shape) * 10.0**exponent
    values[1:-1][rng.random(values[1:-1].shape) < 0.1] = np.nan
    path = tmp_path_factory.getbasetemp() / "round_trip.txt"
    frame = pd.DataFrame(values).add_prefix("v")
    frame.to_csv(path, sep=style[0], decimal=style[1], header=header, index=False, na_rep="NA")
    np.testing.assert_allclose(read_table(path), values, rtol=1e-11)


@settings(max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from([*',;\t \n\n\n"#-', "1", "2.5", "x", "time", "id", "trial", "inf"]))
)
def test_any_text_gives_a_table_or_a_data_error(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("".join(pieces))
    try:
        assert read_table(path).size > 0
    except DataError as error:
        assert "\n" not in str(error)


def test_files_that_cannot_be_read(tmp_path, monkeypatch, read):
    with pytest.raises(DataError, match="No such file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(DataError, match="Save the data as"):
        read_table(tmp_path / "old.xls")
    (tmp_path / "false.xlsx").write_text(CLEAN)
    with pytest.raises(DataError, match="not a readable"):
        read_table(tmp_path / "false.xlsx")
    monkeypatch.setattr(tables, "MAX_BYTES", 10)
    with pytest.raises(DataError, match="the limit"):
        read(CLEAN)


def test_workbook_with_a_title_an_empty_row_dates_and_notes(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["These are notes"])
    sheet = book.create_sheet("Data")
    rows = [[pd.Timestamp(2024, 1, 1 + i), *row] for i, row in enumerate(VALUES)]
    for row in [["A title"], [], ["when", "a", "b", "c"], *rows[:2], [], *rows[2:]]:
        sheet.append(row)
    book.save(path := tmp_path / "book.XLSX")
    table = read_table(path)
    assert table.to_numpy().tolist() == VALUES
    assert table.index.day.tolist() == [1, 2, 3, 4]

    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(DataError, match="Choose one with sheet="):
        read_table(path)
    assert read_table(path, sheet="Data").equals(table)


def test_a_gap_that_pandas_wrote_to_a_workbook_stays_a_gap(tmp_path):
    frame = pd.DataFrame({"a": [1.5, np.nan, 2.5, 4], "b": [3.5, np.nan, 1, np.nan]})
    frame.to_excel(tmp_path / "book.xlsx", index=False)
    pd.testing.assert_frame_equal(read_table(tmp_path / "book.xlsx", empty_rows="gap"), frame)
