"""Find the columns that tell the time, and make clocks of them."""

import re
from collections.abc import Collection, Hashable

import numpy as np
import pandas as pd

from gemergence.errors import DataError
from gemergence.series.labelled import clocks, dates
from gemergence.series.labelled.refusals import IGNORE_TIME, require, row_word
from gemergence.series.labelled.signs import (
    COUNT,
    LEAST_ROWS,
    SAMPLE,
    are_labels,
    is_counter,
    mostly_rises,
    named,
    words,
)
from gemergence.wording import listed

_CALENDAR = {
    "year": "year|yr|yyyy",
    "quarter": "quarter|qtr",
    "month": "month|mon|mo|mm",
    "day": "day|dy|dd",
    "hour": "hour|hr|hh",
    "minute": "minute",
    "second": "second",
}


def time_names(
    table: pd.DataFrame, is_lenient: bool, indexed: Collection[Hashable]
) -> list[Hashable]:
    """The columns that hold dates, times, frames and the like, best first."""
    dated = [
        name
        for name, dtype in table.dtypes.items()
        if dtype.kind in "OMm" and holds_dates(table[name])
    ]
    likely = [name for name in named(table, "time") if table[name].notna().any()]
    if is_lenient:  # In a DataFrame, `time` may as well be a reaction time.
        likely = [
            name
            for name in likely
            if name in indexed
            or COUNT.fullmatch(words(name))
            or is_counter(table[name])
            or mostly_rises(table[name])
        ]
    counters = [name for name in named(table, "perhaps time") if is_counter(table[name])]
    return list(dict.fromkeys([*dated, *likely, *counters, *_calendar_names(table).values()]))


def holds_dates(column: pd.Series) -> bool:
    if column.dtype.kind in "Mm" or isinstance(column.dtype, pd.PeriodDtype):
        return True
    cells = column.iloc[:SAMPLE].dropna().iloc[:3]
    return len(cells) > 0 and all(dates.is_date_or_time(str(cell)) for cell in cells)


def read_clocks(
    table: pd.DataFrame, names: list[Hashable], dayfirst: bool | None
) -> list[pd.Series]:
    """Each series of stamps that the columns `names` give, best first."""
    parts = _calendar_names(table)
    names = [name for name in names if name not in parts.values()]
    complete = [name for name in names if not table[name].hasnans]
    found = [_calendar(table, parts)] if parts else []
    found += [dates.parse(table[name], dayfirst) for name in complete or names[: not parts]]
    # A date in one column and the time of day in another make one clock.
    by_kind = {stamps.dtype.kind: stamps for stamps in reversed(found)}
    if "M" in by_kind and "m" in by_kind:
        found.insert(0, (by_kind["M"].dt.normalize() + by_kind["m"]).rename(by_kind["M"].name))
    return found


def _calendar_names(table: pd.DataFrame) -> dict[str, Hashable]:
    """The columns that together give a date: `year` with `quarter`, or with `month` and so on."""
    if not any(words(name) in _CALENDAR["year"].split("|") for name in table.columns.tolist()):
        return {}
    found = {
        part: name
        for part, pattern in _CALENDAR.items()
        for name in table.columns[::-1]
        if re.fullmatch(pattern, words(name)) and not holds_dates(table[name])
    }
    return found if "year" in found and ("quarter" in found or "month" in found) else {}


def _calendar(table: pd.DataFrame, names: dict[str, Hashable]) -> pd.Series:
    parts = {part: _calendar_numbers(table[name]) for part, name in names.items()}
    if "quarter" in parts:
        parts.setdefault("month", 3 * parts.pop("quarter") - 2)
    stamps = dates.from_calendar(**parts).rename("date")
    if stamps.hasnans:
        row = f"{row_word(table)} {stamps.isna().idxmax()}"
        raise DataError(
            f"{row}: {listed(names.values())} don't make a date. Correct it, or ", IGNORE_TIME
        )
    return stamps


def _calendar_numbers(column: pd.Series) -> pd.Series:
    """A part of a date as numbers, even if it is written as "Jan" or "Q1"."""
    if column.dtype.kind in "iuf":
        return column.astype(float)
    text = column.astype(str).str.lower()
    return text.map(dates.MONTHS).fillna(pd.to_numeric(text.str.lstrip("qm"), errors="coerce"))


def clock_parts(table: pd.DataFrame, time: str) -> list[Hashable]:
    """The columns that a caller names as the clock, such as "year,week"."""
    return require(table, time if time in table else str(time).split(","))


def joined_clock(table: pd.DataFrame, names: list[Hashable], dayfirst: bool | None) -> pd.Series:
    """One clock from columns that count from coarse to fine, such as a year and a week."""
    parts = [dates.parse(table[name], dayfirst) for name in names]
    if len(parts) == 1:
        return parts[0]
    if _are_year_and_month(parts):
        return _calendar(table, dict(zip(["year", "month", "day", "hour"], names, strict=False)))
    total = np.zeros(len(table))
    for part in parts:
        distinct, codes = np.unique(clocks.scale_of(part.to_numpy()).counts, return_inverse=True)
        places = np.rint((distinct - distinct[0]) / min(np.diff(distinct), default=1))
        total = total * (places[-1] + 1) + places[codes]
    return pd.Series(total, table.index, name="step")


def _are_year_and_month(parts: list[pd.Series]) -> bool:
    if any(part.dtype.kind not in "iuf" for part in parts) or len(parts) > 4:
        return False
    return bool(parts[0].between(1500, 2200).all() and set(parts[1].unique()) == set(range(1, 13)))


def odometer(table: pd.DataFrame) -> list[Hashable]:
    """The first few columns, if together they count the rows as a frame and an id do."""
    if len(table) < LEAST_ROWS:
        return []
    for width in range(1, min(table.shape[1], 5)):
        last = table.iloc[:, width - 1]
        if last.dtype.kind not in "iuf" or not dates.is_whole(last) or not are_labels(last):
            break
        if not table.iloc[:, 0].is_monotonic_increasing or table.iloc[:, 0].nunique() == 1:
            break
        if width > 1 and not table.iloc[:, :width].duplicated().any():
            return list(table.columns[:width])
    return []


def odometer_clock(
    table: pd.DataFrame, names: list[Hashable]
) -> tuple[list[pd.Series], list[Hashable]]:
    """The clock among an odometer's columns, if there is one, and the columns that make it."""
    if len(names) > 1 and _are_year_and_month([table[name] for name in names]):
        return [joined_clock(table, names, None)], names
    rising = [name for name in names if mostly_rises(table[name])]
    finest = sorted(rising, key=lambda name: table[name].nunique())[-1:]
    return [dates.parse(table[name], None) for name in finest], finest
