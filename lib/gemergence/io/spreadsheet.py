"""A sheet of an Excel workbook as tab-separated text, so that one parser reads every table."""

import csv
import io
import warnings
import zipfile
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL

from gemergence.errors import DataError


def to_text(path: Path, sheet: str | None, limit: int) -> str:
    """The sheet's rows, a line each. `limit` bounds the workbook's unpacked size in bytes."""
    try:
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # about styles and extensions
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > limit:
                raise DataError(f"The workbook unpacks to over {limit / 1e9:g} GB, the limit")
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            rows = [_cells(row) for row in _choose(book.worksheets, sheet).iter_rows()]
    except (zipfile.BadZipFile, KeyError, SyntaxError) as error:
        raise DataError(f"The file is not a readable .xlsx workbook: {error}") from None
    width = max(map(len, rows), default=0)
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(row and row + [""] * (width - len(row)) for row in rows)
    return text.getvalue()


def _choose(sheets: list[Any], name: str | None) -> Any:
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs record them wrongly, which would hide rows
    chosen = [s for s in sheets if (_has_numbers(s) if name is None else s.title == name)]
    if name is None and not chosen:
        chosen = sheets[:1]
    if len(chosen) != 1:
        titles = ", ".join(repr(sheet.title) for sheet in sheets)
        raise DataError(f"The workbook has the sheets {titles}. Choose one with sheet=")
    return chosen[0]


def _has_numbers(sheet: Any) -> bool:
    rows = sheet.iter_rows(max_row=100, values_only=True)
    return sum(any(isinstance(cell, int | float) for cell in row) for row in rows) > 1


def _cells(row: tuple[Any, ...]) -> list[str]:
    """A row that was never written to is a blank line; one with emptied cells has gaps."""
    if all(cell is EMPTY_CELL for cell in row):
        return []
    return ["" if cell.value is None else " ".join(str(cell.value).split()) for cell in row]
