"""Delimited text to a table whose index holds line numbers, for messages to quote."""

import csv
import io
import itertools
import re
import warnings
from collections import Counter

import numpy as np
import pandas as pd

from gemergence.errors import DataError
from gemergence.io import layout, numbers

_HEAD_LINES = 500
_HEAD_CHARACTERS = 2_000_000


def parse(
    text: str,
    notes: list[str],
    *,
    header: int | None = None,
    decimal: str | None = None,
    missing: list[str],
    separator: str | None = None,
) -> tuple[pd.DataFrame, list[int]]:
    """The table, and the lines in it that hold nothing but separators.

    It looks at the first lines in Python, then gives the whole body to pandas' C parser.
    """
    if "\0" in text:
        raise DataError("The file is not UTF-8 text. If it is UTF-16, pass encoding='utf-16'")
    head = text[:_HEAD_CHARACTERS].split("\n", _HEAD_LINES + (header or 0))
    if len(head) > _HEAD_LINES + (header or 0) or len(text) > _HEAD_CHARACTERS:
        head.pop()  # not a whole line
    try:
        found = layout.find(head, header, separator)
        start, separator = min(found.rows), found.separator
        body = text[sum(len(line) + 1 for line in head[: start - 1]) :]
        if any(mark in body for mark in "#%`/"):
            body = re.sub("\n" + layout.COMMENT.pattern, "\n", body)
        body = _without_footer(body, separator, notes)
    except csv.Error as error:
        raise DataError(f"The file is not a table: {error}") from None

    sample = itertools.islice(itertools.chain(*found.rows.values()), 2000)
    decimal = decimal or numbers.decimal_mark(sample, separator)
    names = _names(found)
    table = _read(body, start, len(names), separator, decimal, missing)
    blank, hollow = _empty_lines(table, body, start, separator)
    table = table.drop(index=blank)

    table.columns = pd.Index(names)
    unnamed = set(names).difference(found.names or [])
    table = table.drop(columns=[name for name in unnamed if table[name].isna().all()])
    table = table.copy() if len(names) > 100 else table  # joins the columns into one block
    for name in table.select_dtypes(exclude=["number", "bool"]):
        table[name] = numbers.parse(table[name], decimal, separator)
    numbers.refuse_totals(table)
    return table, hollow


def _without_footer(body: str, separator: str, notes: list[str]) -> str:
    end = len(body)
    while (cut := body.rfind("\n", 0, end)) >= 0:
        cells = layout.split(body[cut + 1 : end], separator)
        if not layout.is_footer(cells):
            break
        if any(cells):
            notes.append(f"Left out a line below the table: {body[cut + 1 : end][:40]!r}.")
        end = cut
    return body[:end]


def _names(found: layout.Layout) -> list[str]:
    """A name for each field. The unnamed get "X1", "X2"… if all are, else "column 3"."""
    start, width = min(found.rows), found.width
    if len(found.rows[start]) > width:
        raise DataError(
            f"Line {start} has {len(found.rows[start])} fields, but the table has {width}"
        )
    if found.names is None:
        return [f"X{i + 1}" for i in range(width)]
    line = min(found.rows, key=lambda number: abs(len(found.rows[number]) - width))
    typical = found.rows[line]
    names = found.names
    if len(names) == width - 1 and typical[-1] and _has_row_names(found.rows):
        names = ["", *names]
    if any(typical[len(names) :]) or any(names[width:]):
        raise DataError(
            f"The table has {len(names)} column names but line {line} has {width} fields. "
            "Check for decimal commas or spaces in names, or give the names' line with header="
        )
    names = [*names, *[""] * width][:width]
    repeated = [name for name, count in Counter(names).items() if name and count > 1]
    if repeated:
        raise DataError(f"More than one column is named {repeated[0]!r}. Give each its own name")
    return [name or f"column {i + 1}" for i, name in enumerate(names)]


def _has_row_names(rows: layout.Rows) -> bool:
    """R writes no name above its row names, which are all different."""
    labels = [cells[0] for cells in rows.values()]
    if all(label.isdecimal() for label in labels):
        return bool((np.diff([int(label) for label in labels]) > 0).all())
    return len(set(labels)) == len(labels) and not numbers.marks(labels[0])


def _read(
    body: str, start: int, width: int, separator: str, decimal: str | None, missing: list[str]
) -> pd.DataFrame:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # numbers.parse sorts it out
            table = pd.read_csv(
                io.BytesIO(body.encode()),
                sep=r"\s+" if separator == layout.SPACES else separator,
                header=None,
                names=range(width),
                decimal=decimal or ".",
                na_values=[*numbers.MISSING, *missing],
                skipinitialspace=True,
                skip_blank_lines=False,  # so that rows stay in step with lines
            )
    except pd.errors.ParserError as error:
        if long := re.search(r"line (\d+), saw (\d+)", str(error)):
            line, fields = int(long[1]) + start - 1, long[2]
            raise DataError(f"Line {line} has {fields} fields, but the table has {width}") from None
        raise DataError("The file has a quotation mark that is never closed") from None
    if len(table) != body.count("\n") + 1:
        raise DataError("A quoted cell runs over several lines. Check the quotation marks")
    table.index = pd.RangeIndex(start, start + len(table))
    return table


def _empty_lines(
    table: pd.DataFrame, body: str, start: int, separator: str
) -> tuple[list[int], list[int]]:
    """Find blank lines and rows of empty cells, and refuse short rows: the parser pads them all."""
    width = table.shape[1]
    padded = table.index[table[width - 1].isna()]
    if width == 1 or padded.empty:  # in a single column, a blank line is a missing value
        return [], []
    # Some rows may lack the separator that trails the first.
    needed = width - (len(padded) == len(table))
    lines, blank, hollow = body.split("\n"), [], []
    for number in padded:
        line = lines[number - start]
        fields = len(line.split()) if separator == layout.SPACES else line.count(separator) + 1
        if fields < width and not line.strip():
            blank.append(number)
        elif fields < needed:
            raise DataError(
                f"Line {number} has {fields} of the table's {width} fields: {line[:40]!r}. "
                "Complete it or remove it"
            )
        elif not line.strip(separator + ' "'):
            hollow.append(number)
    return blank, hollow
