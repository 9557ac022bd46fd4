"""A sheet of an Excel workbook as tab-separated text, so that one parser reads every table."""

import csv
import datetime
import io
from pathlib import Path

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils.datetime import to_excel
from openpyxl.worksheet.worksheet import Worksheet

from gemergence.errors import DataError
from gemergence.series.labelled.refusals import either


def to_text(path: Path, sheet: str | None) -> str:
    """The sheet's rows, a line each. An empty row is one of empty cells, as it is in CSV."""
    with path.open("rb") as file:
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        rows = [list(map(_text, row)) for row in _choose_sheet(book.worksheets, sheet).iter_rows()]
    width = max(map(len, rows), default=0)
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(row + [""] * (width - len(row)) for row in rows)
    return text.getvalue()


def _choose_sheet(sheets: list[Worksheet], name: str | None) -> Worksheet:
    """The sheet with this name or, if no name is given, the only sheet that holds numbers."""
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs record too small a size, which would hide rows.
    chosen = [s for s in sheets if (_has_numbers(s) if name is None else s.title == name)]
    if name is None and not chosen:
        chosen = sheets[:1]
    if len(chosen) != 1:
        titles = ", ".join(repr(sheet.title) for sheet in sheets)
        example = either("sheet", *(sheet.title for sheet in (chosen or sheets)[:2]))
        raise DataError(f"The workbook has the sheets {titles}. Choose one with ", example)
    return chosen[0]


def _has_numbers(sheet: Worksheet) -> bool:
    rows = sheet.iter_rows(max_row=100, values_only=True)
    return sum(any(isinstance(cell, int | float) for cell in row) for row in rows) > 1


def _text(cell: ReadOnlyCell) -> str:
    """A cell as text. A duration is in hours, minutes and seconds, even past a day."""
    value = cell.value
    if isinstance(value, datetime.datetime) and value.year <= 1900:
        # Excel keeps 25:00 as a time on its first day, and shows no date.
        shows_date = any(letter in cell.number_format.lower() for letter in "dy")
        value = value if shows_date else datetime.timedelta(days=to_excel(value))
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds(), 3), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return "" if value is None else " ".join(str(value).split())
