"""Numbers that stand for a missing value, such as -999, or 0 for a lost position."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from gemergence.arrays import Flags, Floats
from gemergence.errors import DataError, Remedy
from gemergence.wording import listed

_USUAL = [-99, -99.9, -99.99, -999, -999.9, -999.99, -9999, -99999, -32768, 999, 9999, 99999]
_SAMPLE = 2000
_MOST_LOST = 0.3  # Zeros in a larger share of the rows are the data.


def split(codes: Iterable[object]) -> tuple[list[float], list[str]]:
    """The codes that are numbers, and those that are words."""
    texts = pd.Series([str(code) for code in codes], dtype=object)
    values = pd.to_numeric(texts, errors="coerce")
    return values.dropna().tolist(), texts[values.isna()].tolist()


def without(table: pd.DataFrame, codes: list[float]) -> pd.DataFrame:
    """The table with a gap for each of the `codes`. Infinity counts with either sign."""
    for name in table.select_dtypes("number") if codes else []:
        column = table[name]
        is_code = [abs(column) == code if np.isinf(code) else column == code for code in codes]
        table[name] = column.mask(pd.concat(is_code, axis="columns").any(axis="columns"))
    return table


def refuse_undeclared(table: pd.DataFrame) -> None:
    """Refuse a usual code that is far from the rest of its column, and zeros for lost samples."""
    table = table.select_dtypes(["integer", "floating"])
    columns = table.to_numpy(float, na_value=np.nan).T
    ends = np.array([np.fmin.reduce(columns, axis=1), np.fmax.reduce(columns, axis=1)])
    for end, n in np.argwhere(np.isin(ends.clip(-1e9, 1e9).round(2), _USUAL)):
        if _is_far(columns[n], code := ends[end, n]):
            raise _refusal(table, [table.columns[n]], columns[n] == code, round(float(code), 2))
    is_zero = columns == 0
    shared = np.flatnonzero(is_zero[:, is_zero.sum(axis=0, dtype=np.int16) > 1].any(axis=1))
    zeros = {table.columns[n]: is_zero[n] for n in shared if _drops_to_zero(columns[n])}
    together = np.sum(list(zeros.values()), axis=0) > 1
    if names := [name for name, where in zeros.items() if together[where].mean() > 0.9]:
        raise _refusal(table, names, together, 0)


def _is_far(values: Floats, code: float) -> bool:
    rest = values[(values != code) & np.isfinite(values)]
    return len(np.unique(rest)) > 2 and bool(np.abs(rest - code).min() > np.ptp(rest))


def _drops_to_zero(values: Floats) -> bool:
    """Whether a smooth series leaps to exactly 0 and back. Rain and counts get there by degrees."""
    is_zero = values == 0
    if is_zero.mean() > _MOST_LOST:
        return False
    edges = np.flatnonzero(is_zero[1:] != is_zero[:-1])
    leaps = np.abs(values[edges] + values[edges + 1])
    with np.errstate(invalid="ignore", over="ignore"):
        others = np.abs(np.diff(values[~is_zero][:_SAMPLE]))
    leaps, others = leaps[leaps > 0], others[others > 0]
    return len(leaps) > 1 and len(others) > 20 and np.median(leaps) > 10 * np.median(others)


def _refusal(table: pd.DataFrame, names: list[Hashable], where: Flags, code: float) -> DataError:
    clock = table.index.names[-1] if table.index.names[-1] not in (None, "trial") else None
    places = table.index.get_level_values(-1)[where] if clock else np.flatnonzero(where)
    some = ", ".join(map(str, places[:6])) + (f" and {len(places) - 6:,} more" * (len(places) > 6))
    return DataError(
        f"{listed(names)} {'holds' if len(names) == 1 else 'hold'} {code:g} at {clock or 'row'} "
        f"{some}, far from the other values, which looks like a code for a missing value. Pass ",
        Remedy("missing", int(code) if code % 1 == 0 else code),
        " if so, or ",
        Remedy("missing", ""),
        " if not",
    )
