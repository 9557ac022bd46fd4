"""Find the columns that label the rows with a time, a trial or an agent, and hold no variable."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from gemergence.errors import DataError
from gemergence.io import clocks
from gemergence.io.numbers import is_whole

# Each pattern must match a whole name, as `_words` spells it.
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


def _words(name: object) -> str:
    """The words of a name, so that `Time (s)` and `time_s` are the same."""
    return " ".join(re.findall(r"[^\W_]+", str(name).lower()))


def _named(table: pd.DataFrame, pattern: re.Pattern[str]) -> list[str]:
    return [name for name in table if pattern.fullmatch(_words(name))]


def require(table: pd.DataFrame, names: str | Sequence[str]) -> list[str]:
    """The names as a list. Any that is not one of the table's columns is refused."""
    names = [names] if isinstance(names, str) else list(names)
    for name in names:
        if name not in table.columns:
            known = ", ".join(map(repr, table.columns[:80]))
            raise DataError(f"There is no column {name!r}. The columns are {known}")
    return names


def _are_labels(column: pd.Series) -> bool:
    """Whether a column holds whole numbers or words, each at least twice on average."""
    values = column.dropna()
    whole = values.dtype.kind != "f" or is_whole(values)
    return bool(whole and len(values) >= 2 * values.nunique() > 0)


def repeat_trial_labels(table: pd.DataFrame) -> pd.DataFrame:
    """Repeat trial labels that stand only on their first rows, as in a sheet's merged cells."""
    names = [
        name
        for name in _named(table, _TRIAL)
        if pd.notna(table[name].iloc[0]) and table[name].count() < len(table) / 2
    ]
    return table.assign(**{name: table[name].ffill() for name in names}) if names else table


def trial_names(table: pd.DataFrame) -> list[str]:
    """The columns that tell trials apart, such as `trial` and `subject`.

    A name such as `run` may also be that of a variable, so its values must group the rows too.
    """
    return [
        name
        for name in _named(table, _TRIAL)
        if _are_labels(table[name])
        and (_words(name).startswith("trial") or _is_grouping(table[name]))
    ]


def _is_grouping(column: pd.Series) -> bool:
    """Whether the labels are words, or stay the same for many rows, or are all equally common."""
    counts = column.value_counts()
    runs = (column != column.shift()).sum()
    return column.dtype.kind not in "iuf" or len(column) >= 5 * runs or counts.nunique() == 1


def agent_name(table: pd.DataFrame, stamps: pd.Series | None) -> str | None:
    """The column that says whose row it is, if the table has a row for each agent at each time."""
    shared = stamps is not None and stamps.duplicated().any()
    for name in _named(table, _AGENT):
        if _are_labels(table[name]) and (shared or "id" in _words(name).split()):
            return name
    return None


def time_names(table: pd.DataFrame) -> list[str]:
    """The columns that hold dates, times, frames and the like."""
    dated = [
        name
        for name in table.select_dtypes(exclude=np.floating)
        if _holds_dates_or_times(table[name])
    ]
    counters = [name for name in _named(table, _PERHAPS_TIME) if _is_counter(table[name])]
    named = [name for name in _named(table, _TIME) if table[name].notna().any()]
    return list(dict.fromkeys(dated + named + counters + _calendar_names(table)))


def read_clocks(table: pd.DataFrame, dayfirst: bool | None) -> tuple[list[pd.Series], list[str]]:
    """Each series of time stamps in the table, best first, and the columns that they came from."""
    names, parts = time_names(table), _calendar_names(table)
    found = [_calendar(table, parts)] if parts else []
    found += [clocks.parse(table[name], dayfirst) for name in names if name not in parts]

    # A date in one column and the time of day in another make one clock.
    by_kind = {stamps.dtype.kind: stamps for stamps in reversed(found)}
    if "M" in by_kind and "m" in by_kind:
        found.insert(0, (by_kind["M"].dt.normalize() + by_kind["m"]).rename(by_kind["M"].name))
    return found, names


def _calendar_names(table: pd.DataFrame) -> list[str]:
    """The columns that together give a date: `year` with `quarter`, or with `month` and so on."""
    names = {_words(name): name for name in table.select_dtypes("number")}
    if "year" not in names or names.keys().isdisjoint(["quarter", "month"]):
        return []
    return [names[part] for part in _CALENDAR if part in names]


def _calendar(table: pd.DataFrame, names: list[str]) -> pd.Series:
    parts = {_words(name): table[name] for name in names}
    if "quarter" in parts:
        parts.setdefault("month", 3 * parts.pop("quarter") - 2)
    dates = clocks.from_calendar(**parts).rename("date")
    if dates.isna().any():
        raise DataError(f"Line {dates.isna().idxmax()}: {', '.join(names)} don't make a date")
    return dates


def _holds_dates_or_times(column: pd.Series) -> bool:
    if column.dtype.kind in "iufbMm":
        return column.dtype.kind in "Mm"
    cells = column.dropna().iloc[:3]
    return len(cells) > 0 and all(clocks.is_date_or_time(str(cell)) for cell in cells)


def _is_counter(column: pd.Series) -> bool:
    """Whether the values advance by about equal steps.

    They may be out of order, provided that there are many and that each occurs equally often.
    """
    if column.dtype.kind not in "iuf":
        return False
    values = column.dropna().to_numpy(float)
    if _steps_evenly(values):
        return True
    distinct, counts = np.unique(values, return_counts=True)
    return len(distinct) >= 20 and np.ptp(counts) == 0 and _steps_evenly(distinct, 0.01)


def _steps_evenly(values: np.ndarray, tolerance: float = 0.51) -> bool:
    """Whether most steps differ from the median step by at most `tolerance` times its size."""
    steps = np.diff(values)
    steps = steps[steps != 0]
    if len(steps) == 0 or not np.isfinite(steps).all():
        return False
    usual = np.quantile(steps, 0.5, method="lower")
    return bool(np.mean(np.abs(steps / usual - 1) <= tolerance) >= 0.75)


def row_label_names(table: pd.DataFrame) -> list[str]:
    """Columns that only number or name the rows."""
    names = [name for name in _named(table, _ROW_NUMBER) if _labels_rows(table[name])]
    if table.shape[1] > 1 and _rises_evenly(table.iloc[:, 0]):  # Its name doesn't matter.
        names.append(table.columns[0])
    return list(dict.fromkeys(names))


def _rises_evenly(column: pd.Series) -> bool:
    """Whether a long column rises by equal steps, apart from a few gaps or from rounding."""
    if len(column) < 20 or column.dtype.kind not in "iuf":
        return False
    values = column.to_numpy(float)
    if not np.isfinite(values).all() or (steps := np.diff(values)).min() <= 0:
        return False
    wander = np.abs(values - np.linspace(values[0], values[-1], len(values))).max()
    equal = np.abs(steps / np.median(steps) - 1) < 1e-3
    return bool(equal.mean() > 0.95 or (len(values) >= 50 and wander < 0.5 * steps.mean()))


def _labels_rows(column: pd.Series) -> bool:
    """Whether a column with a name such as `index` does just number or name the rows.

    "column 1" is the name that the text parser gives to a first column with no heading.
    """
    if column.isna().any() or (column.dtype.kind == "f" and not is_whole(column)):
        return column.name == "column 1" and _is_counter(column)
    if _words(column.name) == "id" and not column.is_unique:
        return False
    if column.name == "column 1" or (_is_counter(column) and column.diff().ne(0).mean() > 0.75):
        return True
    return column.is_unique and (column.dtype.kind not in "iuf" or np.ptp(column) < len(column))
