"""A sheet of an Excel workbook as tab-separated text, so that one parser reads every table."""

import csv
import io
import zipfile
from pathlib import Path

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL, ReadOnlyCell
from openpyxl.worksheet.worksheet import Worksheet

from gemergence.errors import DataError, Remedy
from gemergence.io.refusals import refuse_large_archive
from gemergence.runtime.silence import ignoring


def to_text(path: Path, sheet: str | None, limit: int) -> str:
    """The sheet's rows, a line each. `limit` bounds the workbook's unpacked size in bytes."""
    try:
        # openpyxl warns of styles and extensions that it can't keep, which are no concern here.
        with path.open("rb") as file, ignoring(UserWarning):
            refuse_large_archive(file, limit)
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            rows = [_cells(row) for row in _choose_sheet(book.worksheets, sheet).iter_rows()]
    except (zipfile.BadZipFile, KeyError, SyntaxError) as error:
        raise DataError(f"The file is not a readable .xlsx workbook: {error}") from None
    width = max(map(len, rows), default=0)
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(row and row + [""] * (width - len(row)) for row in rows)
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
        raise DataError(f"The workbook has the sheets {titles}. Choose one with ", Remedy("sheet"))
    return chosen[0]


def _has_numbers(sheet: Worksheet) -> bool:
    rows = sheet.iter_rows(max_row=100, values_only=True)
    return sum(any(isinstance(cell, int | float) for cell in row) for row in rows) > 1


def _cells(row: tuple[ReadOnlyCell, ...]) -> list[str]:
    """A row's cells as text. A row that was never written to has none, and becomes a blank line."""
    if all(cell is EMPTY_CELL for cell in row):
        return []
    return ["" if cell.value is None else " ".join(str(cell.value).split()) for cell in row]
