"""Numbers as people write them: decimal commas, thousands marks and missing values."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from gemergence.errors import DataError, Remedy
from gemergence.io.refusals import either

_MISSING_WORDS = ["na", "n/a", "n.a.", "nan", "-nan", "<na>", "null", "none", "missing"]
_SPREADSHEET_ERRORS = ["#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NULL!", "#NAME?"]
MISSING = frozenset(
    ["", "-", "--", "–", "—", ".", "..", "?", "NaN", "-NaN", *_SPREADSHEET_ERRORS]
    + [spell(word) for word in _MISSING_WORDS for spell in (str, str.upper, str.title)]
)
# Instruments and archives write these where they have no value.
_MISSING_CODES = [
    -99,
    -99.9,
    -99.99,
    -999,
    -999.9,
    -999.99,
    -9999,
    -99999,
    -32768,
    999,
    9999,
    99999,
]

# Typeset minus signs, spaces and apostrophes, each with its plain equivalent.
_TYPOGRAPHY = str.maketrans({"−": "-", "\u00a0": " ", "\u202f": " ", "’": "'"})


def _pattern(thousands: str, fraction: str, other_forms: str = "") -> re.Pattern[str]:
    """The pattern of a number, given its thousands mark and the pattern of its fraction."""
    whole = rf"[1-9]\d{{0,2}}(?:[ '{thousands}]\d{{3}})+|\d+"
    digits = rf"(?:(?:{whole})(?:{fraction})?{other_forms})(?:e[+-]?\d+)?"
    return re.compile(rf"[+-]?(?:{digits}|inf(?:inity)?)", re.IGNORECASE | re.ASCII)


# The pattern for each decimal mark. "1." and ".5" count as numbers. "1," and ",5" don't, because
# they are more likely to be pieces of a comma-separated row.
_NUMBER = {".": _pattern(",", r"\.\d*", r"|\.\d+"), ",": _pattern(".", r",\d+")}


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with either decimal mark."""
    return bool(_possible_decimal_marks(cell))


def is_whole(column: pd.Series) -> bool:
    """Whether every value in a column of numbers is a whole number."""
    return bool((column % 1 == 0).all())


def _possible_decimal_marks(cell: str) -> list[str]:
    """The decimal marks with which a cell is a number: "." for 1.5, and both for 15 or 1,500."""
    cell = cell.translate(_TYPOGRAPHY)
    return [mark for mark, number in _NUMBER.items() if number.fullmatch(cell)]


def decimal_mark(cells: Iterable[str], separator: str) -> str | None:
    """The decimal mark that most of the cells call for, or None if it makes no difference."""
    readings = [(cell, _possible_decimal_marks(cell)) for cell in cells]
    votes = [marks[0] for _, marks in readings if len(marks) == 1]
    if votes:
        return max(".,", key=votes.count)
    ambiguous = [cell for cell, marks in readings if marks and ("," in cell or "." in cell)]
    if not ambiguous:
        return None
    commas = [cell for cell in ambiguous if "," in cell]
    # Countries that write a decimal comma separate their fields with semicolons.
    if commas and separator == ";":
        return ","
    if not commas and separator != ";":
        return "."
    raise DataError(
        f"{(commas or ambiguous)[0]!r} may have a decimal mark or a thousands mark. "
        "Say which mark is decimal with ",
        either("decimal", ",", "."),
    )


def parse(column: pd.Series, decimal: str | None, separator: str) -> pd.Series:
    """Convert a column that pandas' parser left as text. A column of words stays as it is."""
    cells = column.dropna().astype(str)
    sample = cells.iloc[:: len(cells) // 200 + 1].tolist()
    filled = [cell.strip() for cell in sample if cell.strip() not in MISSING]
    if 2 * sum(is_number(cell) for cell in filled) < len(filled):
        return (cells if filled == sample else cells.str.strip()).reindex(column.index)

    cells = cells.str.translate(_TYPOGRAPHY).str.strip()
    cells = cells[~cells.isin(MISSING)]
    decimal = decimal or decimal_mark(cells, separator) or "."
    wrong = cells[[not _NUMBER[decimal].fullmatch(cell) for cell in cells]]
    if len(wrong):
        fault = "not a number"
        if is_number(wrong.iloc[0]):
            fault = f"not a number with the decimal mark {decimal!r} that the file uses elsewhere"
        raise DataError(
            f"Line {wrong.index[0]}, column {column.name!r}: {wrong.iloc[0][:40]!r} is {fault}. "
            "Correct it, or list it in ",
            Remedy("missing"),
        )
    plain = str.maketrans({**dict.fromkeys(" '.,"), decimal: "."})
    return cells.str.translate(plain).astype(float).reindex(column.index)


def refuse_missing_codes(table: pd.DataFrame) -> None:
    """Refuse a value such as -999 that lies far outside the rest of its column."""
    values = table.select_dtypes("number")
    for ends in (values.min(), values.max()):
        for name, code in ends[ends.isin(_MISSING_CODES)].items():
            rest = values[name][values[name] != code].dropna()
            if rest.nunique() > 2 and (rest - code).abs().min() > np.ptp(rest):
                value = int(code) if code % 1 == 0 else float(code)
                raise DataError(
                    f"Column {name!r} holds {code:g}, far from its other values, which looks like "
                    "a code for a missing value. Pass ",
                    Remedy("missing", value),
                    " if so, or ",
                    Remedy("missing", ""),
                    " if not",
                )


def refuse_totals(table: pd.DataFrame) -> None:
    """Refuse a last row that has no label but is the sum of the others."""
    values = table.select_dtypes("number")
    columns = (column.to_numpy(float) for _, column in values.items())
    totals = (c[-1] != 0 and np.isclose(c[-1], np.nansum(c[:-1]), 1e-6, 0) for c in columns)
    if len(table) > 10 and values.size and all(totals):
        raise DataError(f"Line {table.index[-1]} holds the totals of the others. Remove it")
