"""Numbers as people write them: decimal commas, thousands marks and missing values."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from gemergence.errors import DataError, Remedy
from gemergence.series.labelled.refusals import either

_MISSING_WORDS = ["na", "n/a", "n.a.", "nan", "-nan", "<na>", "null", "none", "missing"]
_SPREADSHEET_ERRORS = ["#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NULL!", "#NAME?"]
MISSING = frozenset(
    ["", "-", "--", "–", "—", ".", "..", "?", "NaN", "-NaN", *_SPREADSHEET_ERRORS]
    + ["#NA", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"]
    + [spell(word) for word in _MISSING_WORDS for spell in (str, str.upper, str.title)]
)
_UNIT = r"^[$€£¥] ?|(?<=\d) ?(%|[$€£¥])$"  # A number may carry one of these signs.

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
_PLAIN = re.compile(r"-?\d+(?:\.\d+)?", re.ASCII)  # Most cells, which need no closer look.


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with either decimal mark."""
    return bool(_PLAIN.fullmatch(cell) or _possible_decimal_marks(cell))


def _possible_decimal_marks(cell: str) -> list[str]:
    """The decimal marks with which a cell is a number: "." for 1.5, and both for 15 or 1,500."""
    if _PLAIN.fullmatch(cell) and cell[-4:-3] != ".":  # 1.500 could be fifteen hundred.
        return ["."] if "." in cell else [".", ","]
    if cell[:1].isalpha() and cell[0] not in "iI":  # Of the words, only "inf" is a number.
        return []
    cell = re.sub(_UNIT, "", cell.translate(_TYPOGRAPHY))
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
    if pd.api.types.infer_dtype(column) == "boolean":
        return column.astype(float)
    cells = column.dropna().astype(str)
    sample = cells.iloc[:: len(cells) // 200 + 1].tolist()
    filled = [cell.strip() for cell in sample if cell.strip() not in MISSING]
    if 2 * sum(is_number(cell) for cell in filled) < len(filled):
        return (cells if filled == sample else cells.str.strip()).reindex(column.index)

    cells = cells.astype(object).str.translate(_TYPOGRAPHY).str.strip()
    cells = cells[~cells.isin(MISSING)]
    # Signs are taken off if they are all the same. 5% beside 0.05 would be misread.
    signs = {"".join(re.findall("[%$€£¥]", cell)) for cell in cells}
    cells = cells.str.replace(_UNIT, "", regex=True) if len(signs) == 1 and any(signs) else cells
    decimal = decimal or decimal_mark(cells, separator) or "."
    wrong = cells[[not _NUMBER[decimal].fullmatch(cell) for cell in cells]]
    if len(wrong):
        fault = "not a number"
        if is_number(wrong.iloc[0]) and len(signs) == 1:
            fault = f"not a number with the decimal mark {decimal!r} that the file uses elsewhere"
        # A cell with digits, such as (1.5), has a value. It would be wrong to make a gap of it.
        words = [cell for cell in wrong.unique()[:20] if not re.search(r"\d", cell)]
        raise DataError(
            f"Line {wrong.index[0]}, column {column.name!r}: {wrong.iloc[0][:40]!r} is {fault}. "
            "Correct it or, if it stands for a missing value, pass ",
            Remedy("missing", words if wrong.iloc[0] in words else None),
        )
    plain = str.maketrans({**dict.fromkeys(" '.,"), decimal: "."})
    return cells.str.translate(plain).astype(float).reindex(column.index)


def refuse_totals(table: pd.DataFrame) -> None:
    """Refuse a last row that has no label but is the sum of the others."""
    numeric = [position for position, dtype in enumerate(table.dtypes) if dtype.kind in "iuf"]
    columns = (table.iloc[:, position].to_numpy(float) for position in numeric)
    totals = (c[-1] != 0 and np.isclose(c[-1], np.nansum(c[:-1]), 1e-6, 0) for c in columns)
    with np.errstate(all="ignore"):
        if len(table) > 10 and numeric and all(totals):
            raise DataError(f"Line {table.index[-1]} holds the totals of the others. Remove it")
