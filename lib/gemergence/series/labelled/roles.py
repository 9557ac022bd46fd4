"""Find the columns that label the rows with a time, a trial or an agent, and hold no variable."""

import re
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
import pandas as pd

from gemergence.errors import DataError, Remedy
from gemergence.series.labelled import clocks, dates, points
from gemergence.series.labelled.refusals import IGNORE_TIME, require, row_word
from gemergence.wording import listed

_ID = r"( local)?( ?(id|identifier|name|no|nr|num|number|index|idx))?"
_UNIT = r"( (in )?(s|sec|secs|seconds|ms|us|ns|min|minutes|h|hours|days|years|utc))?"
# Each pattern must match a whole name, as `_words` spells it. The first match decides.
_KINDS = {
    "trial": rf"(trial|epoch|run|session|subject|participant|replicate|segment)s?{_ID}",
    "agent": "(agent|track|particle|individual|identity|animal|fish|bird|boid|person|ped|"
    rf"pedestrian|object|variable|channel|series)s?{_ID}",
    "part": rf"(key ?point|body ?part|node|landmark)s?{_ID}",
    "id": "id",
    "time": rf"(times?|dates?|date ?time|time ?stamps?|year|frame){_ID}{_UNIT}",
    # These may also name a variable (T for temperature), so their values must look like a clock.
    "perhaps time": "(t|sample|frame|step|time ?step|tick|period|quarter|month|week|day|hour|"
    rf"second|ms|generation|yr)s?{_ID}{_UNIT}|.*\b(time|elapsed|time ?stamp)s?\b.*",
    "row": rf"column 1|unnamed 0|(index|idx|row|rownames|obs|no|id){_ID}",
}
_COUNT = re.compile(
    r".*\b(frame|sample|step|tick|generation|year|index|idx|row|column|unnamed)s?\b.*"
)
_CALENDAR = {
    "year": "year|yr|yyyy",
    "quarter": "quarter|qtr",
    "month": "month|mon|mo|mm",
    "day": "day|dy|dd",
    "hour": "hour|hr|hh",
    "minute": "minute",
    "second": "second",
}
_LEAST_ROWS = 20  # A column is told by its values alone only if it has this many.
_SAMPLE = 5000


@dataclass(frozen=True)
class Choices:
    """What the caller says of a table. `read_table` describes the first five."""

    time: str | Literal[False] | None = None
    trial: str | Sequence[str] | Literal[False] | None = None
    agent: str | Literal[False] | None = None
    dayfirst: bool | None = None
    drop_agents: Sequence[str] = ()
    variables: Collection[Hashable] = ()  # Columns that are known to be variables,
    indexed: Collection[Hashable] = ()  # and known not to be, since they came from an index.
    in_memory: bool = False  # A DataFrame's order is deliberate, and its names may be anything.
    keeps_agents: bool = False  # Whether agents stay in rows, even if they have only one value.


@dataclass(frozen=True)
class Roles:
    """The columns that label the rows."""

    clocks: list[pd.Series]  # Each series of stamps that could order the rows, best first.
    trials: list[Hashable]
    agents: list[Hashable]  # An animal and its body part are two columns.
    times: list[Hashable]  # The columns that the clocks came from, and other row labels.
    only_numbers_rows: bool = False  # Whether the clock is no more than the rows' numbers.
    restarts: bool = False  # Whether a new trial begins wherever the clock goes back.

    @property
    def labels(self) -> list[Hashable]:
        return list(dict.fromkeys([*self.trials, *self.agents, *self.times]))


def _words(name: Hashable) -> str:
    """The words of a name, so that `Time (s)` and `time_s` are the same."""
    return " ".join(re.findall(r"[^\W_]+", str(name).lower()))


@lru_cache(maxsize=4096)
def kind(name: Hashable) -> str | None:
    """What a name suggests that its column holds, such as "time" or "trial"."""
    words = _words(name) if isinstance(name, str) else ""
    return next((kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, words)), None)


def is_count(clock: pd.Series | pd.Index) -> bool:
    """Whether a clock counts something, such as frames, and so is never rounded."""
    is_named_so = clock.name is None or _COUNT.fullmatch(_words(clock.name))
    return clock.dtype.kind in "iu" and bool(is_named_so)


def _named(table: pd.DataFrame, *kinds: str) -> list[Hashable]:
    return [name for wanted in kinds for name in table.columns.tolist() if kind(name) == wanted]


def find(table: pd.DataFrame, choices: Choices) -> Roles:
    """The roles that the caller gives, and those that the names and values show."""
    given_trials = require(table, choices.trial or [])
    given_agents = [n for n in require(table, choices.agent or []) if n not in given_trials]
    restarts = [
        name
        for name in given_trials
        if (name == choices.time or kind(name) in ("time", "perhaps time", "row"))
        and _is_counter(table[name])
        and _run_count(table[name]) > len(table) / 2
        and (table[name].diff() < 0).mean() < 0.2
    ]
    trials = [name for name in given_trials if name not in restarts]
    rest = table.drop(columns=[*trials, *given_agents, *choices.variables], errors="ignore")
    if choices.trial is None:
        trials = [name for name in _named(rest, "trial") if _groups_rows(rest[name], choices)]
        rest = rest.drop(columns=trials)

    times, numbers = _time_names(rest, choices), _row_number_names(rest, choices)
    if choices.time is False:  # The first such column still labels the rows, but is not read.
        stamps = [rest[name] for name in (times + numbers)[:1]]
    elif choices.time or restarts:
        parts = _clock_parts(table, choices.time) if choices.time else restarts[:1]
        stamps, times = [_joined_clock(table, parts, choices.dayfirst)], parts + times
    elif not (stamps := _read_clocks(rest, times, choices.dayfirst)):
        counters = [] if choices.in_memory else _odometer(table)
        stamps, times = _odometer_clock(rest, [name for name in counters if name in rest])
    rest = rest.drop(columns=times + numbers, errors="ignore")
    agents = given_agents if choices.agent is not None else _agent_names(rest, stamps)

    only_numbers_rows = not stamps and choices.time is None
    if only_numbers_rows:
        numeric = [name for name in numbers if table[name].dtype.kind in "iuf"]
        stamps = [dates.parse(table[name], None) for name in numeric[:1]]
        # Row numbers that spell dates are a true clock. The agents' rows must share theirs.
        only_numbers_rows = not any(clock.dtype.kind == "M" for clock in stamps)
        stamps = [clock for clock in stamps if not (agents and clock.is_unique)]
    if only_numbers_rows and not agents and choices.trial is None:
        trials = trials + _block_names(rest, choices, bool(trials or stamps))
    others = [*choices.indexed, *(name for name in table if str(name).lower() == "trial")]
    others += [name for name in _named(rest, "agent") if rest[name].isna().all()]
    times = [
        name for name in dict.fromkeys(times + numbers + others) if name not in trials + agents
    ]
    return Roles(stamps, trials, agents, times, only_numbers_rows, bool(restarts))


# Trials and agents


def are_labels(column: pd.Series) -> bool:
    """Whether a column holds whole numbers or words, each at least twice on average."""
    values = column.dropna()
    if values.dtype.kind in "Mm" or (values.dtype.kind == "f" and not dates.is_whole(values)):
        return False
    return bool(len(values) >= 2 * values.nunique() > 0)


def _run_count(column: pd.Series) -> int:
    return int(np.count_nonzero(np.diff(pd.factorize(column)[0]))) + 1


def _groups_rows(column: pd.Series, choices: Choices) -> bool:
    """Whether a column that is named like a trial is one. `run` may also be a variable.

    Its labels must be words, or stay the same for many rows, or all be equally common.
    """
    if not are_labels(column):
        return False
    is_sure = _words(column.name).startswith("trial") or column.name in choices.indexed
    if is_sure or column.dtype.kind not in "iuf" or len(column) >= 5 * _run_count(column):
        return True
    return bool(column.value_counts().nunique() == 1)


def with_trial_labels_repeated(table: pd.DataFrame) -> pd.DataFrame:
    """Repeat trial labels that stand only on their first rows, as in a sheet's merged cells."""
    names = [
        name
        for name in _named(table, "trial")
        if pd.notna(table[name].iloc[0]) and table[name].count() < len(table) / 2
    ]
    return table.assign(**{str(name): table[name].ffill() for name in names}) if names else table


def _agent_names(table: pd.DataFrame, stamps: list[pd.Series]) -> list[Hashable]:
    """The columns that say whose row it is, if there is a row for each agent at each time.

    A bare `id` comes last, because beside `track` it numbers the detections.
    """

    is_shared = bool(stamps) and not stamps[0].is_unique
    has_places = bool(points.planar(table))

    def says_whose(column: pd.Series) -> bool:
        is_id = "id" in _words(column.name).split()
        if not are_labels(column):
            return False
        if is_shared or is_id or has_places:
            return True
        # Agents may also have clocks of their own, which together are no regular series.
        return column.dtype.kind == "O" and bool(stamps) and not keeps_time(stamps[0])

    animals = [name for name in _named(table, "agent", "id") if says_whose(table[name])]
    parts = [name for name in _named(table, "part") if says_whose(table[name])]
    return animals[:1] + parts[:1]


def keeps_time(stamps: pd.Series) -> bool:
    """Whether the stamps, in any order, are those of one regular series with few repeats."""
    if stamps.dtype.kind not in "iufMm" or stamps.hasnans:
        return True
    distinct = np.unique(stamps.to_numpy())
    starts = np.arange(len(distinct)) == 0
    is_regular = clocks.absent_before(distinct, starts, False) is not None
    return is_regular and len(distinct) > 0.8 * len(stamps)


def _block_names(table: pd.DataFrame, choices: Choices, is_labelled: bool) -> list[Hashable]:
    """With no clock, a column of words that holds each for one block of rows marks trials."""
    found = []
    for name, column in table.items():
        if (column.dtype.kind != "O" and name not in choices.indexed) or column.hasnans:
            continue
        codes, labels = pd.factorize(column)
        if not 1 < len(labels) <= len(column) / 5:
            continue
        if _run_count(column) == len(labels):
            found.append(name)
        elif not is_labelled and (codes[len(labels) :] == codes[: -len(labels)]).all():
            raise DataError(
                f"The labels in {name!r} take turns. If each has a series of its own, pass ",
                Remedy("trial", name),
                ". If the rows are one series, pass ",
                Remedy("trial", False),
            )
    return found


# Clocks


def _time_names(table: pd.DataFrame, choices: Choices) -> list[Hashable]:
    """The columns that hold dates, times, frames and the like, best first."""
    dated = [
        name
        for name, dtype in table.dtypes.items()
        if dtype.kind in "OMm" and _holds_dates(table[name])
    ]
    named = [name for name in _named(table, "time") if table[name].notna().any()]
    if choices.in_memory:  # There, `time` may as well be a reaction time.
        named = [
            name
            for name in named
            if name in choices.indexed
            or _COUNT.fullmatch(_words(name))
            or _is_counter(table[name])
            or _mostly_rises(table[name])
        ]
    counters = [name for name in _named(table, "perhaps time") if _is_counter(table[name])]
    return list(dict.fromkeys([*dated, *named, *counters, *_calendar_names(table).values()]))


def _holds_dates(column: pd.Series) -> bool:
    if column.dtype.kind in "Mm" or isinstance(column.dtype, pd.PeriodDtype):
        return True
    cells = column.iloc[:_SAMPLE].dropna().iloc[:3]
    return len(cells) > 0 and all(dates.is_date_or_time(str(cell)) for cell in cells)


def _read_clocks(
    table: pd.DataFrame, names: list[Hashable], dayfirst: bool | None
) -> list[pd.Series]:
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
    if not any(_words(name) in ("year", "yr", "yyyy") for name in _named(table, *_KINDS)):
        return {}
    found = {
        part: name
        for part, pattern in _CALENDAR.items()
        for name in table.columns[::-1]
        if re.fullmatch(pattern, _words(name)) and not _holds_dates(table[name])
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
    words = column.astype(str).str.lower()
    return words.map(dates.MONTHS).fillna(pd.to_numeric(words.str.lstrip("qm"), errors="coerce"))


def _clock_parts(table: pd.DataFrame, time: str) -> list[Hashable]:
    return require(table, time if time in table else str(time).split(","))


def _joined_clock(table: pd.DataFrame, names: list[Hashable], dayfirst: bool | None) -> pd.Series:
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


def _odometer(table: pd.DataFrame) -> list[Hashable]:
    """The first few columns, if together they count the rows as a frame and an id do."""
    if len(table) < _LEAST_ROWS:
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


def _odometer_clock(
    table: pd.DataFrame, names: list[Hashable]
) -> tuple[list[pd.Series], list[Hashable]]:
    """The clock among an odometer's columns, if there is one, and the columns that make it."""
    if len(names) > 1 and _are_year_and_month([table[name] for name in names]):
        return [_joined_clock(table, names, None)], names
    rising = [name for name in names if _mostly_rises(table[name])]
    finest = sorted(rising, key=lambda name: table[name].nunique())[-1:]
    return [dates.parse(table[name], None) for name in finest], finest


def _is_counter(column: pd.Series) -> bool:
    """Whether the values advance by about equal steps.

    They may be out of order, provided that there are many and that each occurs equally often.
    """
    if column.dtype.kind not in "iuf":
        return False
    values = column.dropna().to_numpy(float)
    if _steps_evenly(values[:_SAMPLE]):
        return True
    distinct, counts = np.unique(values, return_counts=True)
    return len(distinct) >= _LEAST_ROWS and np.ptp(counts) == 0 and _steps_evenly(distinct, 0.01)


def _steps_evenly(values: np.ndarray, tolerance: float = 0.51, share: float = 0.75) -> bool:
    """Whether most steps differ from the median step by at most `tolerance` times its size."""
    if not np.isfinite(values).all():
        return False
    steps = np.diff(values)
    steps = steps[steps != 0]
    if len(steps) == 0:
        return False
    usual = np.quantile(steps, 0.5, method="lower")
    return bool(np.mean(np.abs(steps / usual - 1) <= tolerance) >= share)


def _mostly_rises(column: pd.Series) -> bool:
    is_numeric = column.dtype.kind in "iuf"
    return is_numeric and bool((np.diff(column.to_numpy(float, na_value=np.nan)) >= 0).mean() > 0.8)


def _row_number_names(table: pd.DataFrame, choices: Choices) -> list[Hashable]:
    """Columns that only number or name the rows."""
    indexed = [name for name in table if name in choices.indexed and kind(name) != "agent"]
    indexed = sorted(indexed, key=lambda name: table[name].nunique())[-1:]
    names = [name for name in indexed if _numbers_rows(table[name])]
    names += [name for name in _named(table, "row", "id", "trial") if _labels_rows(table[name])]
    if table.shape[1] > 1 and not choices.in_memory and _rises_evenly(first := table.iloc[:, 0]):
        names += [first.name] * (first.is_unique or kind(first.name) not in ("agent", "id", "part"))
    return list(dict.fromkeys(names))


def _numbers_rows(level: pd.Series) -> bool:
    """Whether a level of an index has a new number for nearly every row."""
    if level.dtype.kind not in "iuf" or level.hasnans:
        return False
    return bool(np.isfinite(level).all() and _run_count(level) > len(level) / 2)


def _rises_evenly(column: pd.Series) -> bool:
    """Whether a long column rises by equal steps, but for a few gaps, new starts or rounding."""
    if len(column) < _LEAST_ROWS or column.dtype.kind not in "iuf":
        return False
    values = column.to_numpy(float, na_value=np.nan)
    if not np.isfinite(values).all() or (np.diff(values[:_SAMPLE]) > 0).mean() < 0.9:
        return False
    wander = np.abs(values - np.linspace(values[0], values[-1], len(values))).max()
    is_straight = len(values) >= 50 and wander < np.ptp(values) / len(values)
    return bool(is_straight or _steps_evenly(values[:_SAMPLE], 1e-3, 0.9))


def _labels_rows(column: pd.Series) -> bool:
    """Whether a column with a name such as `index` does just number or name the rows.

    "column 1" is the name that the text parser gives to a first column with no heading.
    """
    if column.hasnans or (column.dtype.kind == "f" and not dates.is_whole(column)):
        return column.name == "column 1" and not column.hasnans and _is_counter(column)
    if kind(column.name) != "row" and not column.is_unique:
        return False
    if column.dtype.kind not in "iuf":
        return bool(column.is_unique)
    if column.name == "column 1" or _is_counter(column):
        return _run_count(column) > 0.75 * len(column)
    return bool(column.is_unique and np.ptp(column.to_numpy(float)) < len(column))
