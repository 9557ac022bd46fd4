"""Which columns say when, in which trial and of which agent, rather than hold a variable."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from gemergence.errors import DataError
from gemergence.io import clocks

# Each pattern must match a whole name, as `_plain` spells it.
_SUFFIX = r"( ?(id|no|nr|num|number|index|idx))?"
_UNITS = r"( (in )?(s|sec|secs|seconds|ms|us|ns|min|minutes|h|hours|days|years|utc))?"
_TRIAL = re.compile(rf"(trial|epoch|run|session|subject|participant|replicate|segment){_SUFFIX}")
_AGENT = re.compile(
    r"id|(agent|track|particle|individual|identity|animal|fish|bird|boid|person|ped|pedestrian"
    rf"|object|variable|channel|series){_SUFFIX}"
)
_TIME = re.compile(rf"(time|times|date|date ?time|time ?stamp|year|frame){_SUFFIX}{_UNITS}")
# These may also name a variable (T for temperature), so their values must look like a clock too.
_PERHAPS_TIME = re.compile(
    rf"(t|sample|step|time ?step|tick|period|quarter|month|week|day|hour|seconds?|ms|generation)"
    rf"{_SUFFIX}{_UNITS}|.*\b(time|elapsed)\b.*"
)
_ROW_NUMBER = re.compile(rf"column 1|unnamed 0|(index|idx|row|rownames|obs|no|id|){_SUFFIX}")
_CALENDAR = ["year", "quarter", "month", "day", "hour", "minute", "second"]


def _plain(name: object) -> str:
    """The words of a name, so that `Time (s)` and `time_s` are the same."""
    return " ".join(re.findall(r"[^\W_]+", str(name).lower()))


def _named(table: pd.DataFrame, pattern: re.Pattern[str]) -> list[str]:
    return [name for name in table if pattern.fullmatch(_plain(name))]


def require(table: pd.DataFrame, names: str | Sequence[str]) -> list[str]:
    """The names as a list, once it is sure that the table has them."""
    names = [names] if isinstance(names, str) else list(names)
    for name in names:
        if name not in table.columns:
            known = ", ".join(map(repr, table.columns[:80]))
            raise DataError(f"There is no column {name!r}. The columns are {known}")
    return names


def _are_labels(column: pd.Series) -> bool:
    """Whether a column holds whole numbers or words, each many times."""
    values = column.dropna()
    whole = values.dtype.kind != "f" or (values % 1 == 0).all()
    return bool(whole and len(values) >= 2 * values.nunique() > 0)


def unmerge(table: pd.DataFrame) -> pd.DataFrame:
    """Repeat trial labels that stand only on their first rows, as in a sheet's merged cells."""
    names = [
        name
        for name in _named(table, _TRIAL)
        if pd.notna(table[name].iloc[0]) and table[name].count() < len(table) / 2
    ]
    return table.assign(**{name: table[name].ffill() for name in names}) if names else table


def trials(table: pd.DataFrame) -> list[str]:
    """Columns such as `trial` and `subject`. A count of runs that varies by the row is not one."""
    return [
        name
        for name in _named(table, _TRIAL)
        if _are_labels(table[name])
        and (_plain(name).startswith("trial") or _is_grouping(table[name]))
    ]


def _is_grouping(column: pd.Series) -> bool:
    """Whether labels are words, come in long runs, or are shared out evenly."""
    counts = column.value_counts()
    runs = (column != column.shift()).sum()
    return column.dtype.kind not in "iuf" or len(column) >= 5 * runs or counts.nunique() == 1


def agent(table: pd.DataFrame, stamps: pd.Series | None) -> str | None:
    """The column that tells apart the rows of a long table."""
    shared = stamps is not None and stamps.duplicated().any()
    for name in _named(table, _AGENT):
        if _are_labels(table[name]) and (shared or "id" in _plain(name).split()):
            return name
    return None


def time_names(table: pd.DataFrame) -> list[str]:
    """The columns that hold dates, times, frames and the like."""
    written = [
        name for name in table.select_dtypes(exclude=np.floating) if _is_written(table[name])
    ]
    counters = [name for name in _named(table, _PERHAPS_TIME) if _counts_on(table[name])]
    named = [name for name in _named(table, _TIME) if table[name].notna().any()]
    return list(dict.fromkeys(written + named + counters + _calendar_names(table)))


def times(table: pd.DataFrame, dayfirst: bool | None) -> tuple[list[pd.Series], list[str]]:
    """The table's clocks, most telling first, and all the columns that they take up."""
    names, parts = time_names(table), _calendar_names(table)
    found = [_calendar(table, parts)] if parts else []
    found += [clocks.parse(table[name], dayfirst) for name in names if name not in parts]

    # A date in one column and the time of day in another make one clock.
    by_kind = {stamps.dtype.kind: stamps for stamps in reversed(found)}
    if "M" in by_kind and "m" in by_kind:
        found.insert(0, (by_kind["M"].dt.normalize() + by_kind["m"]).rename(by_kind["M"].name))
    return found, names


def _calendar_names(table: pd.DataFrame) -> list[str]:
    """`year` with `quarter`, or with `month`, `day` and so on."""
    names = {_plain(name): name for name in table.select_dtypes("number")}
    if "year" not in names or names.keys().isdisjoint(["quarter", "month"]):
        return []
    return [names[part] for part in _CALENDAR if part in names]


def _calendar(table: pd.DataFrame, names: list[str]) -> pd.Series:
    parts = {_plain(name): table[name] for name in names}
    if "quarter" in parts:
        parts.setdefault("month", 3 * parts.pop("quarter") - 2)
    dates = clocks.from_calendar(**parts).rename("date")
    if dates.isna().any():
        raise DataError(f"Line {dates.isna().idxmax()}: {', '.join(names)} don't make a date")
    return dates


def _is_written(column: pd.Series) -> bool:
    if column.dtype.kind in "iufbMm":
        return column.dtype.kind in "Mm"
    cells = column.dropna().iloc[:3]
    return len(cells) > 0 and all(clocks.is_written_time(str(cell)) for cell in cells)


def _counts_on(column: pd.Series) -> bool:
    """Whether values advance by about equal steps, as they come or, if none is rarer, sorted."""
    if column.dtype.kind not in "iuf":
        return False
    values = column.dropna().to_numpy(float)
    if _steps_evenly(values):
        return True
    distinct, counts = np.unique(values, return_counts=True)
    return len(distinct) >= 20 and np.ptp(counts) == 0 and _steps_evenly(distinct, 0.01)


def _steps_evenly(values: np.ndarray, tolerance: float = 0.51) -> bool:
    steps = np.diff(values)
    steps = steps[steps != 0]
    if len(steps) == 0 or not np.isfinite(steps).all():
        return False
    usual = np.quantile(steps, 0.5, method="lower")
    return bool(np.mean(np.abs(steps / usual - 1) <= tolerance) >= 0.75)


def row_numbers(table: pd.DataFrame) -> list[str]:
    """Columns that only number or name the rows."""
    names = [name for name in _named(table, _ROW_NUMBER) if _numbers_rows(table[name])]
    if table.shape[1] > 1 and _rises_evenly(table.iloc[:, 0]):  # whatever its name
        names.append(table.columns[0])
    return list(dict.fromkeys(names))


def _rises_evenly(column: pd.Series) -> bool:
    """Whether a long column rises by equal steps, but for a few holes or for rounding."""
    if len(column) < 20 or column.dtype.kind not in "iuf":
        return False
    values = column.to_numpy(float)
    if not np.isfinite(values).all() or (steps := np.diff(values)).min() <= 0:
        return False
    wander = np.abs(values - np.linspace(values[0], values[-1], len(values))).max()
    equal = np.abs(steps / np.median(steps) - 1) < 1e-3
    return bool(equal.mean() > 0.95 or (len(values) >= 50 and wander < 0.5 * steps.mean()))


def _numbers_rows(column: pd.Series) -> bool:
    if column.isna().any() or (column.dtype.kind == "f" and (column % 1 != 0).any()):
        return column.name == "column 1" and _counts_on(column)
    if _plain(column.name) == "id" and not column.is_unique:
        return False
    if column.name == "column 1" or (_counts_on(column) and column.diff().ne(0).mean() > 0.75):
        return True
    return column.is_unique and (column.dtype.kind not in "iuf" or np.ptp(column) < len(column))
