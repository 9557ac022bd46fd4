"""Parse delimited text. The table's index holds line numbers, so that errors can name the line."""

import csv
import io
import itertools
import re
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from gemergence.errors import DataError, Remedy
from gemergence.io import layout, numbers
from gemergence.runtime.silence import ignoring
from gemergence.series.labelled import shapes
from gemergence.series.labelled.refusals import LINE

# The layout is worked out from no more than this much of the start of the file.
_HEAD_LINES = 500
_HEAD_CHARACTERS = 2_000_000
_ENOUGH_CHARACTERS = 50_000
_QUOTED_CELL = re.compile(r'(?<![^\n,;\t|])"(?:[^"]|"")*+"(?![^\n,;\t|])')
_INNER_BREAK = "\ue000"  # This stands for a line break inside a quoted cell, so a line is a row.


class Parsed(NamedTuple):
    """A table, with what can be judged only once its clock and labels are known."""

    table: pd.DataFrame
    valueless_lines: list[int]  # Those with nothing but separators.
    faults: dict[str, DataError]  # For each column that mixes numbers and words, which is left so.


def parse(
    text: str, separator: str | None, header: int | None, decimal: str | None, missing: list[str]
) -> Parsed:
    """Find the layout from the first lines, in Python. Then pandas' fast parser reads the rows."""
    if "\0" in text:
        raise DataError(
            "The file is not UTF-8 text, and its suffix names no other format. If it is UTF-16, "
            "pass ",
            Remedy("encoding", "utf-16"),
        )
    has_inner_breaks = '"' in text and any(line.count('"') % 2 for line in text.split("\n"))
    if has_inner_breaks:
        text = _QUOTED_CELL.sub(lambda cell: cell[0].replace("\n", _INNER_BREAK), text)
    head = _first_lines(text, header or 0)
    notes: list[str] = []
    try:
        found = layout.find(head, header, separator)
        start, separator = min(found.rows), found.separator
        body = _body(text, sum(len(line) + 1 for line in head[: start - 1]), separator, notes)
    except csv.Error as error:
        raise DataError(f"The file is not a table: {error}") from None

    sample = itertools.islice(itertools.chain(*found.rows.values()), 500)
    decimal = decimal or numbers.decimal_mark(sample, separator)
    names = _names(found)
    table = _read(body, start, len(names), separator, decimal, missing)
    blank, valueless = _blank_and_valueless_lines(table, body, start, separator)
    table = table.drop(index=blank) if blank else table

    unnamed = [i for i, name in enumerate(names) if not (found.names and name)]
    table = table.drop(columns=[i for i in unnamed if table[i].isna().all()])
    table.columns = pd.Index(
        [names[i].replace(_INNER_BREAK, "\n") or f"column {i + 1}" for i in table]
    )
    if len(names) > 100:
        table = table.copy()  # This joins the columns into one block, which is faster to work on.
    table, faults = shapes.with_unique_names(table, notes), {}
    for name in table.select_dtypes(exclude=["number", "bool"]):
        if has_inner_breaks:
            table[name] = table[name].replace(_INNER_BREAK, "\n", regex=True)
        try:
            table[name] = numbers.parse(table[name], decimal, separator)
        except DataError as fault:
            faults[name] = fault
    numbers.refuse_totals(table)
    table.attrs["notes"] = notes
    return Parsed(table, valueless, faults)


def _first_lines(text: str, header: int) -> list[str]:
    """Enough whole lines to show the layout. Fewer will do if they are long."""
    head = text[:_HEAD_CHARACTERS].split("\n", _HEAD_LINES + header)
    if len(head) > _HEAD_LINES + header or len(text) > _HEAD_CHARACTERS:
        head.pop()  # The last piece is not one whole line.
    sizes = np.cumsum([len(line) for line in head])
    return head[: header + int(sizes.searchsorted(_ENOUGH_CHARACTERS)) + 15]


def _body(text: str, begin: int, separator: str, notes: list[str]) -> str:
    """The text from `begin`, less its comments, and the remarks and totals below the table."""
    if any(text.find(mark, begin) >= 0 for mark in "#%`") or ("/" in text and "//" in text):
        text, begin = re.sub("\n" + layout.COMMENT.pattern, "\n", text[begin:]), 0
    end = len(text)
    while (cut := text.rfind("\n", begin, end)) >= 0:
        cells = layout.split(text[cut + 1 : end], separator)
        if not layout.is_footer(cells):
            break
        if any(cells):
            notes.append(f"Left out a line below the table: {text[cut + 1 : end][:40]!r}.")
        end = cut
    return text[begin:end]


def _names(found: layout.Layout) -> list[str]:
    """A name for each column. It is empty where the line of names gives none."""
    start, width = min(found.rows), found.width
    if len(found.rows[start]) > width:
        raise _too_many_fields(start, len(found.rows[start]), width)
    if found.names is None:
        return layout.numbered_names(width)
    line = min(found.rows, key=lambda number: abs(len(found.rows[number]) - width))
    typical = found.rows[line]
    names = found.names
    if len(names) == width - 1 and typical[-1] and _has_row_names(found.rows):
        names = ["", *names]
    if any(typical[len(names) :]) or any(names[width:]):
        raise DataError(
            f"The table has {len(names)} column names but line {line} has {width} fields. "
            "Check for decimal commas or spaces in names, or give the names' line with ",
            Remedy("header"),
        )
    return [*names, *[""] * width][:width]


def _too_many_fields(line: int, fields: int, width: int) -> DataError:
    return DataError(f"Line {line} has {fields} fields, but the table has {width}")


def _has_row_names(rows: layout.Rows) -> bool:
    """Whether the first column names the rows, as R writes them: all different, with no heading."""
    labels = [cells[0] for cells in rows.values()]
    if all(label.isdecimal() for label in labels):
        return bool((np.diff([int(label) for label in labels]) > 0).all())
    return len(set(labels)) == len(labels) and not numbers.is_number(labels[0])


def _read(
    body: str, start: int, width: int, separator: str, decimal: str | None, missing: list[str]
) -> pd.DataFrame:
    """A row for every line of `body`, whose first line is number `start` in the file."""
    read = partial(
        pd.read_csv,
        sep=r"\s+" if separator == layout.SPACES else separator,
        header=None,
        names=range(width),
        decimal=decimal or ".",
        na_values=[*numbers.MISSING, *missing],
        keep_default_na=False,
        skipinitialspace=" " in body,  # It slows the parser.
        skip_blank_lines=False,  # This keeps rows in step with lines.
    )
    try:
        with ignoring(pd.errors.DtypeWarning):
            table = read(io.BytesIO(body.encode()))
        # pandas types each block of rows on its own, which would make 0001 a number in some.
        objects = [i for i, dtype in table.dtypes.items() if dtype == np.dtype(object)]
        if mixed := [i for i in objects if pd.api.types.infer_dtype(table[i]).startswith("mixed")]:
            table = read(io.BytesIO(body.encode()), dtype=dict.fromkeys(mixed, str))
    except pd.errors.ParserError as error:
        if long := re.search(r"line (\d+), saw (\d+)", str(error)):
            raise _too_many_fields(int(long[1]) + start - 1, int(long[2]), width) from None
        if "out of memory" in str(error):
            raise MemoryError from None
        raise DataError("The file has a quotation mark that is never closed") from None
    if '"' in body and len(table) != body.count("\n") + 1:
        raise DataError("A quotation mark is not closed at the end of its cell")
    table.index = pd.RangeIndex(start, start + len(table), name=LINE)
    return table


def _blank_and_valueless_lines(
    table: pd.DataFrame, body: str, start: int, separator: str
) -> tuple[list[int], list[int]]:
    """The numbers of the blank lines, and of the lines with nothing but separators.

    pandas pads both kinds with NaN, as it does a line with too few fields. So look again at the
    text of each row that ends in NaN, and refuse one that is too short.
    """
    width = table.shape[1]
    padded = table.index[table[width - 1].isna()]
    if width == 1 or padded.empty:  # In a single column, a blank line is a missing value.
        return [], []
    # If the last column is always empty, it comes from a trailing separator, which is optional.
    needed = width - (len(padded) == len(table))
    lines, blank, valueless = body.split("\n"), [], []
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
            valueless.append(number)
    return blank, valueless
