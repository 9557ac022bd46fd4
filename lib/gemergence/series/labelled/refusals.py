"""The checks and the advice that several of the rules share."""

from collections.abc import Hashable, Iterable

import pandas as pd

from gemergence.errors import Advice, DataError, Remedy
from gemergence.wording import listed

LINE = "line of the file"  # The name of a text table's index, while it is being read.
IGNORE_TIME = Advice("pass ", Remedy("time", False), " to take the rows as they come")


def either(option: str, *values: object) -> Advice:
    """Alternative values of one option, such as "header=1 or header=2"."""
    parts = [part for value in values for part in (" or ", Remedy(option, value))]
    return Advice(*parts[1:])


def row_word(table: pd.DataFrame | pd.Series) -> str:
    """What the index of a table that is being read counts: "Line" in a text file, or else "Row"."""
    return "Line" if table.index.name == LINE else "Row"


def require(table: pd.DataFrame, names: str | Iterable[Hashable]) -> list[Hashable]:
    """The names as a list. Any that is not one of the table's columns is refused."""
    wanted: list[Hashable] = [names] if isinstance(names, str) else list(dict.fromkeys(names))
    for name in wanted:
        if name not in table.columns:
            known = ", ".join(map(repr, table.columns[:80]))
            raise DataError(f"There is no column {name!r}. The columns are {known}")
    return wanted


def refuse_unlabelled(column: pd.Series, way_out: Advice) -> None:
    """Refuse a column of times or trials that has an empty cell."""
    if column.hasnans:
        raise DataError(
            f"{row_word(column)} {column.isna().idxmax()} has values but no "
            f"{listed([column.name])}. Fill it in, or ",
            way_out,
        )
