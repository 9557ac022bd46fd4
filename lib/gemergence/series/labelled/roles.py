"""Find the columns that label the rows with a time, a trial or an agent, and hold no variable."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from gemergence.errors import DataError, Remedy
from gemergence.series.labelled import dates, points, timers
from gemergence.series.labelled.refusals import require
from gemergence.series.labelled.signs import (
    SAMPLE,
    are_labels,
    is_counter,
    keeps_time,
    kind,
    named,
    rises_evenly,
    run_count,
    words,
)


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


def find(table: pd.DataFrame, choices: Choices) -> Roles:
    """The roles that the caller gives, and those that the names and values show."""
    given_trials = require(table, choices.trial or [])
    given_agents = [n for n in require(table, choices.agent or []) if n not in given_trials]
    restarts = [name for name in given_trials if _is_clock(table[name], choices)]
    trials = [name for name in given_trials if name not in restarts]
    rest = table.drop(columns=[*trials, *given_agents, *choices.variables], errors="ignore")
    if choices.trial is None:
        trials = [name for name in named(rest, "trial") if _groups_rows(rest[name], choices)]
        rest = rest.drop(columns=trials)

    numbers = _row_number_names(rest, choices)
    stamps, times = _clocks(table, rest, restarts, numbers, choices)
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
    # These are no variables either: the index, a `trial` that is not wanted, and an empty `track`.
    others = [*choices.indexed, *(name for name in table if str(name).lower() == "trial")]
    others += [name for name in named(rest, "agent") if rest[name].isna().all()]
    times = [n for n in dict.fromkeys(times + numbers + others) if n not in trials + agents]
    return Roles(stamps, trials, agents, times, only_numbers_rows, bool(restarts))


def _is_clock(column: pd.Series, choices: Choices) -> bool:
    """Whether a column that the caller gave for trials is a clock, which starts again in each."""
    is_timed = column.name == choices.time or kind(column.name) in ("time", "perhaps time", "row")
    if not is_timed and not timers.holds_dates(column):
        return False
    # The labels of trials stay the same for many rows, or take turns. A clock's values move on.
    return run_count(column) > len(column) / 2 and column.nunique() >= 5


def _clocks(
    table: pd.DataFrame,
    rest: pd.DataFrame,
    restarts: list[Hashable],
    numbers: list[Hashable],
    choices: Choices,
) -> tuple[list[pd.Series], list[Hashable]]:
    """The clocks, best first, and their columns. `rest` has the columns that have no role yet."""
    times = timers.time_names(rest, choices.in_memory, choices.indexed)
    if choices.time is False:  # The first such column still labels the rows, but is not read.
        return [rest[name] for name in (times + numbers)[:1]], times
    if choices.time or restarts:
        parts = timers.clock_parts(table, choices.time) if choices.time else restarts[:1]
        return [timers.joined_clock(table, parts, choices.dayfirst)], parts + times
    if times or choices.in_memory:
        return timers.read_clocks(rest, times, choices.dayfirst), times
    return timers.odometer_clock(rest, [name for name in timers.odometer(table) if name in rest])


def _groups_rows(column: pd.Series, choices: Choices) -> bool:
    """Whether a column that is named like a trial is one. `run` may also be a variable.

    Its labels must be words, or stay the same for many rows, or all be equally common.
    """
    if not are_labels(column):
        return False
    is_sure = words(column.name).startswith("trial") or column.name in choices.indexed
    if is_sure or column.dtype.kind not in "iuf" or len(column) >= 5 * run_count(column):
        return True
    return bool(column.value_counts().nunique() == 1)


def with_trial_labels_repeated(table: pd.DataFrame) -> pd.DataFrame:
    """Repeat trial labels that stand only on their first rows, as in a sheet's merged cells."""
    names = [
        name
        for name in named(table, "trial")
        if pd.notna(table[name].iloc[0]) and table[name].count() < len(table) / 2
    ]
    return table.assign(**{str(name): table[name].ffill() for name in names}) if names else table


def _agent_names(table: pd.DataFrame, stamps: list[pd.Series]) -> list[Hashable]:
    """The columns that say whose row it is, if there is a row for each agent at each time.

    A bare `id` comes last, because beside `track` it numbers the detections.
    """
    if not named(table, "agent", "id", "part"):
        return []
    is_shared = bool(stamps) and not (stamps[0][:SAMPLE].is_unique and stamps[0].is_unique)
    has_places = bool(points.planar(table))

    def says_whose(column: pd.Series) -> bool:
        if not are_labels(column):
            return False
        if is_shared or "id" in words(column.name).split():
            return True
        # Agents may also have clocks of their own. But `fish` may be a count, beside x and y.
        if column.dtype.kind == "O":
            return has_places or bool(stamps)
        rows = column.value_counts()
        is_timed = bool(stamps) and keeps_time(stamps[0])
        return has_places and (not is_timed or rows.max() < 1.2 * rows.min())

    animals = [name for name in named(table, "agent", "id") if says_whose(table[name])]
    parts = [name for name in named(table, "part") if says_whose(table[name])]
    return animals[:1] + parts[:1]


def _block_names(table: pd.DataFrame, choices: Choices, is_labelled: bool) -> list[Hashable]:
    """With no clock, a column of words that holds each for one block of rows marks trials."""
    found = []
    for name, dtype in table.dtypes.items():
        if (dtype.kind != "O" and name not in choices.indexed) or (column := table[name]).hasnans:
            continue
        codes, labels = pd.factorize(column)
        if not 1 < len(labels) <= len(column) / 5:
            continue
        if run_count(column) == len(labels):
            found.append(name)
        elif not is_labelled and (codes[len(labels) :] == codes[: -len(labels)]).all():
            raise DataError(
                f"The labels in {name!r} take turns. If each has a series of its own, pass ",
                Remedy("trial", name),
                ". If the rows are one series, pass ",
                Remedy("trial", False),
            )
    return found


def _row_number_names(table: pd.DataFrame, choices: Choices) -> list[Hashable]:
    """Columns that only number or name the rows."""
    indexed = [name for name in table if name in choices.indexed and kind(name) != "agent"]
    indexed = sorted(indexed, key=lambda name: table[name].nunique())[-1:]
    names = [name for name in indexed if _numbers_rows(table[name])]
    names += [name for name in named(table, "row", "id", "trial") if _labels_rows(table[name])]
    if table.shape[1] > 1 and not choices.in_memory and rises_evenly(first := table.iloc[:, 0]):
        names += [first.name] * (first.is_unique or kind(first.name) not in ("agent", "id", "part"))
    return list(dict.fromkeys(names))


def _numbers_rows(level: pd.Series) -> bool:
    """Whether a level of an index has a new number for nearly every row."""
    if level.dtype.kind not in "iuf" or level.hasnans:
        return False
    return bool(np.isfinite(level).all() and run_count(level) > len(level) / 2)


def _labels_rows(column: pd.Series) -> bool:
    """Whether a column with a name such as `index` does just number or name the rows.

    "column 1" is the name that the text parser gives to a first column with no heading.
    """
    if column.hasnans or (column.dtype.kind == "f" and not dates.is_whole(column)):
        return column.name == "column 1" and not column.hasnans and is_counter(column)
    if kind(column.name) != "row" and not column.is_unique:
        return False
    if column.dtype.kind not in "iuf":
        return bool(column.is_unique)
    if column.name == "column 1" or is_counter(column):
        return run_count(column) > 0.75 * len(column)
    return bool(column.is_unique and np.ptp(column.to_numpy(float)) < len(column))
