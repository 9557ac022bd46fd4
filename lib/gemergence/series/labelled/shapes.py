"""Bring a table to one shape: time runs down the rows, and each column has a name of its own."""

import re
from collections.abc import Hashable, Iterable, Sequence
from itertools import count

import numpy as np
import pandas as pd

from gemergence.series.labelled import dates
from gemergence.wording import listed

_MAY_BE_TIME = re.compile(rf"(?i)\d|{'|'.join(dates.MONTHS)}")
_LEAST_TIMES = 5  # It takes this many names that are years or dates to show that time runs across.


def without_index(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[Hashable]]:
    """The frame with its index moved to its last columns, and the names of those."""
    table = frame.reset_index(drop=True)
    table.columns, table.attrs = frame.columns.to_flat_index(), {}
    if isinstance(frame.index, pd.RangeIndex) and frame.index.name is None:
        return table, []
    levels: dict[Hashable, pd.Series] = {}
    for number, name in enumerate(frame.index.names):
        level = pd.Series(frame.index.get_level_values(number))
        if name is None:
            is_dated = level.dtype.kind in "Mm" or isinstance(level.dtype, pd.PeriodDtype)
            name = "time" if is_dated else "index"
        if not (name in table and level.equals(table[name])):
            levels[_unused(name, [*table, *levels])] = level
    return pd.concat([table, *(s.rename(n) for n, s in levels.items())], axis=1), list(levels)


def joined_names(rows: Sequence[Sequence[Hashable]]) -> list[str]:
    """One name for each column from several rows of names, less any row that says nothing."""
    telling = [row for row in rows[:-1] if len(set(row)) > 1] + [rows[-1]]
    return [".".join(filter(None, map(str, parts))) for parts in zip(*telling, strict=True)]


def with_joined_names(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with the levels of its column names joined, if it has several."""
    if frame.columns.nlevels == 1 or frame.columns.empty:
        return frame
    return frame.set_axis(joined_names(list(zip(*frame.columns, strict=True))), axis="columns")


def with_unique_names(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Drop a column that copies another of its name, and number any others that share a name."""
    if table.columns.is_unique:
        return table
    kept: dict[Hashable, int] = {}
    copies, numbered, taken = [], [], set(table)
    for position, name in enumerate(table):
        if name not in kept:
            kept[name] = position
        elif table.iloc[:, position].equals(table.iloc[:, kept[name]]):
            copies.append(name)
        else:
            numbered.append(_unused(name, taken))
            kept[numbered[-1]] = position
            taken.add(numbered[-1])
    if copies:
        notes.append(f"Left out an identical copy of {listed(copies)}.")
    if numbered:
        notes.append(f"Numbered the columns whose names were taken: {listed(numbered)}.")
    names = pd.Index(list(kept), tupleize_cols=False)
    return table.iloc[:, list(kept.values())].set_axis(names, axis="columns")


def _unused(name: Hashable, taken: Iterable[Hashable]) -> Hashable:
    if name not in taken:
        return name
    return next(new for number in count(2) if (new := f"{name} ({number})") not in taken)


def time_columns(names: Iterable[Hashable]) -> list[Hashable]:
    """The names that are the twelve months, or else those that are successive years or dates."""
    names = [name for name in names if _MAY_BE_TIME.match(str(name))]
    months = [name for name in names if str(name).lower() in dates.MONTHS]
    if sorted(dates.MONTHS[str(name).lower()] for name in months) == list(range(1, 13)):
        return months
    years = [name for name in names if str(name).isdecimal() and 1500 < int(str(name)) < 2200]
    if len(years) >= _LEAST_TIMES and len(set(np.diff([int(str(y)) for y in years]))) == 1:
        return years
    stamps = [name for name in names if dates.is_date_or_time(str(name))]
    return stamps if len(stamps) >= _LEAST_TIMES else []


def with_time_down(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Turn a table whose columns are years, dates or months into one with a row for each time."""
    across = time_columns(table)
    if not across or any(table[name].dtype.kind not in "iuf" for name in across):
        return table
    others, values = table.drop(columns=across), table[across].astype(float)
    if str(across[0]).lower() in dates.MONTHS:
        return _unfolded(values, others, notes) if others.shape[1] else table
    text = [name for name in others if others[name].dtype.kind == "O" and others[name].is_unique]
    if not text:  # Nothing names the rows, so they may well be times themselves.
        return table
    names = others[text[0]].astype(str)
    if names.map(dates.is_date_or_time).any():
        return table
    notes.append(f"Time runs across the columns, so each {text[0]!r} was taken as a variable.")
    if (is_empty := values.isna().all(axis="columns")).any():
        notes.append(f"Left out {listed(names[is_empty])}, for having no values.")
    turned = pd.DataFrame(values[~is_empty].to_numpy().T, columns=names[~is_empty].tolist())
    stamps = [int(str(name)) if str(name).isdecimal() else name for name in across]
    turned.insert(0, _unused("time", turned), stamps)
    return turned


def _unfolded(values: pd.DataFrame, others: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """One monthly series, from a row for each year and a column for each month."""
    numbers = others.select_dtypes("number")
    years = [name for name in numbers if numbers[name].between(1000, 2200).all()]
    if not years:
        return pd.concat([others, values], axis="columns")
    notes.append("The columns are months, so they were joined into one series, 'value'.")
    labels = others.select_dtypes(exclude="number").assign(year=others[years[0]])
    months = [dates.MONTHS[str(name).lower()] for name in values]
    long = labels.iloc[np.arange(len(labels)).repeat(12)].reset_index(drop=True)
    return long.assign(month=months * len(labels), value=values.to_numpy().ravel())
