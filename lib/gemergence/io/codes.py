"""Numbers that stand for a missing value, such as -999, or 0 for a lost position."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from gemergence.arrays import Flags, Floats
from gemergence.errors import DataError, Remedy
from gemergence.wording import listed

_USUAL = [-99, -99.9, -99.99, -999, -999.9, -999.99, -9999, -99999, -32768, 999, 9999, 99999]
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
    zeros: dict[Hashable, Flags] = {}
    for name, column in table.select_dtypes(["integer", "floating"]).items():
        values = column.to_numpy(float, na_value=np.nan)
        for end in (np.fmin.reduce(values), np.fmax.reduce(values)):
            if (code := round(float(end), 2)) in _USUAL and _is_far(values, end):
                raise _refusal(table, [name], values == end, code)
        if _drops_to_zero(values):
            zeros[name] = values == 0
    together = np.sum(list(zeros.values()), axis=0) > 1
    if names := [name for name, is_zero in zeros.items() if together[is_zero].mean() > 0.9]:
        raise _refusal(table, names, together, 0)


def _is_far(values: Floats, code: float) -> bool:
    rest = values[(values != code) & np.isfinite(values)]
    return len(np.unique(rest)) > 2 and bool(np.abs(rest - code).min() > np.ptp(rest))


def _drops_to_zero(values: Floats) -> bool:
    """Whether a smooth series leaps to exactly 0 and back. Rain and counts get there by degrees."""
    is_zero = values == 0
    if not 0 < is_zero.sum() < _MOST_LOST * len(values):
        return False
    steps = np.abs(np.diff(np.where(np.isfinite(values), values, np.nan)))
    leaps, others = steps[is_zero[1:] != is_zero[:-1]], steps[~(is_zero[1:] | is_zero[:-1])]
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
