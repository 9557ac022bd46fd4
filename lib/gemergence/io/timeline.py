"""Put rows in time order, trial by trial, with a row of NaN wherever a sample is absent."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from gemergence.errors import DataError, Remedy
from gemergence.io import clocks, roles
from gemergence.io.numbers import is_whole
from gemergence.io.refusals import IGNORE_TIME, refuse_unlabelled

# Each absent sample gets a row of NaN, until those rows would outnumber both this and the
# table's own rows. Beyond that, long gaps are shortened.
_FILLER_ROWS = 100_000


def arrange(
    table: pd.DataFrame,
    notes: list[str],
    *,
    time: str | Literal[False] | None = None,
    trial: str | Sequence[str] | Literal[False] | None = None,
    agent: str | Literal[False] | None = None,
    dayfirst: bool | None = None,
    unexplained_lines: Sequence[int] = (),
) -> pd.DataFrame:
    """Move the trial, agent and time columns to the index, and put the rows in time order.

    Each of `time`, `trial` and `agent` names its column, or is None to have it found, or is False
    if there is none. `unexplained_lines` are rows of empty cells that could be either missing
    samples or mere spacing. They are refused unless there are time stamps to show which.
    """
    empty = table.isna().all(axis="columns")
    rows = table[~empty] if empty.any() else table
    if rows.empty:
        raise DataError("The table has no rows of numbers")
    rows = roles.repeat_trial_labels(rows)
    trials = roles.trial_names(rows) if trial is None else roles.require(rows, trial or [])
    rest = rows.drop(columns=trials + (roles.require(rows, agent) if agent else []))
    stamps, label_names = _clocks(rest, time, dayfirst)
    # Index levels named "trial" and "agent" split the table, so a clock must not have either name.
    stamps = [s.rename("time") if str(s.name).lower() in ("trial", "agent") else s for s in stamps]
    if agent is None:
        agent = roles.agent_name(rest.drop(columns=label_names), stamps[0] if stamps else None)

    levels = [_labels(rows, trials, "trial")] if trials else []
    if agent and rows[agent].nunique(dropna=False) > 1:
        levels.append(_labels(rows, [agent], "agent"))
        if not stamps or time is False:
            raise DataError(
                f"The rows of each {agent!r} need a time. Name its column with ", Remedy("time")
            )
    label_names += [*trials, *([agent] if agent else [])]
    if len(label_names) == table.shape[1]:
        raise DataError(f"The table has no variables besides {', '.join(map(repr, label_names))}")

    if stamps and time is not False:
        return _by_clock(rows.drop(columns=label_names), levels, stamps, notes)
    table = table.loc[rows.index[0] : rows.index[-1]].drop(columns=label_names)
    _refuse_unexplained(table.index.intersection(unexplained_lines), levels)
    if len(table) > len(rows):
        notes.append(f"Rows without values ({len(table) - len(rows)}) were taken for gaps in time.")
    return _by_row(table, levels, stamps)


def _refuse_unexplained(lines: pd.Index, levels: list[pd.Series]) -> None:
    for trial in levels:  # An empty row between two trials is harmless, whichever it is.
        lines = lines[trial.reindex(lines, method="ffill") == trial.reindex(lines, method="bfill")]
    if len(lines):
        raise DataError(
            f"Line {lines[0]} is an empty row, and no time column shows if a sample is missing "
            "there. Pass ",
            Remedy("empty_rows", "gap"),
            " if so, or ",
            Remedy("empty_rows", "skip"),
            " if such rows are only spacing",
        )


def _clocks(
    table: pd.DataFrame, time: str | Literal[False] | None, dayfirst: bool | None
) -> tuple[list[pd.Series], list[str]]:
    """Each series of stamps that could order the rows, and the columns that only label rows."""
    if table.shape[1] == 0:
        return [], []
    if time is False:  # The first such column still labels the rows, but is not read as times.
        names = roles.time_names(table) + roles.row_label_names(table)
        return [table[name] for name in names[:1]], list(dict.fromkeys(names))
    numbering = roles.row_label_names(table)
    if time is None:
        stamps, names = roles.read_clocks(table, dayfirst)
    else:
        stamps = [clocks.parse(table[roles.require(table, time)[0]], dayfirst)]
        names = [time, *roles.time_names(table)]
    if not stamps:
        counts = [name for name in numbering if table[name].dtype.kind in "iuf"]
        stamps = [clocks.parse(table[name], dayfirst) for name in counts]
        if counts and (stamps[0].diff() < 0).mean() > 0.25:
            raise DataError(
                f"The row numbers in {counts[0]!r} are out of order. Sort by them with ",
                Remedy("time", counts[0]),
                ", or ",
                IGNORE_TIME,
            )
    return stamps, list(dict.fromkeys(names + numbering))


def _labels(table: pd.DataFrame, names: list[str], level: str) -> pd.Series:
    """One label for each row. Several columns, such as subject and trial, are joined."""
    parts = []
    for name in names:
        column = table[name]
        refuse_unlabelled(column)
        whole = column.dtype.kind == "f" and is_whole(column)
        parts.append(column.astype("int64") if whole else column)
    if len(parts) == 1:
        return parts[0].rename(level)
    return parts[0].astype(str).str.cat([part.astype(str) for part in parts[1:]], "/").rename(level)


def _index(levels: list[pd.Series]) -> pd.Index:
    return pd.MultiIndex.from_arrays(levels) if len(levels) > 1 else pd.Index(levels[0])


def _by_row(table: pd.DataFrame, levels: list[pd.Series], labels: list[pd.Series]) -> pd.DataFrame:
    """Index a table that has no time stamps. Its rows are taken to be in time order already."""
    levels = [level.reindex(table.index, method="ffill") for level in levels]
    if levels:
        trial = levels[0]
        starts = trial[trial != trial.shift()]
        if starts.duplicated().any() and len(trial) >= 10 * len(starts):
            line = starts.duplicated().idxmax()
            raise DataError(
                f"Trial {trial[line]} starts again on line {line}. Name all the columns that "
                "tell trials apart with ",
                Remedy("trial"),
                ", or add a time column",
            )
    levels += [label.reindex(table.index) for label in labels]
    return table.set_axis(_index(levels) if levels else pd.RangeIndex(len(table)))


def _by_clock(
    table: pd.DataFrame, levels: list[pd.Series], stamps: list[pd.Series], notes: list[str]
) -> pd.DataFrame:
    """Sort and index the table by the first of `stamps` that has no fault.

    A later one may work where the first doesn't: whole seconds repeat, but frame numbers don't.
    """
    group = np.zeros(len(table), dtype=np.int64)
    for level in levels:
        codes, labels = pd.factorize(level, sort=level.name == "agent")
        group = group * len(labels) + codes

    errors = []
    for clock in stamps:
        try:
            order, starts = _sort(clock, group)
            index = _index([level.iloc[order] for level in [*levels, clock]])
            arranged = table.iloc[order].set_axis(index)
            if (np.diff(clock.index[order])[~starts[1:]] < 0).any():
                notes.append(f"Sorted the rows by {clock.name!r}.")
            if "agent" in index.names:  # `widen` adds the absent rows, for all agents at once.
                return arranged
            return _add_absent_rows(arranged, notes)
        except DataError as error:
            errors.append(error)
    raise errors[0]


def _sort(clock: pd.Series, group: np.ndarray) -> tuple[np.ndarray | slice, np.ndarray]:
    """The rows' order by group and time, and where in that order each group starts."""
    values = clock.to_numpy()
    order: np.ndarray | slice = slice(None)
    moves = np.diff(group)
    if not ((moves > 0) | ((moves == 0) & (values[1:] > values[:-1]))).all():
        order = np.lexsort((values, group))
    values, lines = values[order], clock.index[order]
    starts = np.diff(group[order], prepend=-1) != 0
    for i in np.flatnonzero((values[1:] == values[:-1]) & ~starts[1:])[:1]:
        raise DataError(
            f"Lines {lines[i]} and {lines[i + 1]} have the same {clock.name!r}, {clock[lines[i]]}. "
            "Remove one, name the column that tells them apart with ",
            Remedy("trial"),
            " or ",
            Remedy("agent"),
            ", or ",
            IGNORE_TIME,
        )
    return order, starts


def _add_absent_rows(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Add a row of NaN for each absent sample. The index is sorted by time, or trial and time."""
    levels = [table.index.get_level_values(i) for i in range(table.index.nlevels)]
    stamps = pd.Series(levels[-1])
    starts = np.arange(len(table)) == 0
    if len(levels) > 1:
        starts[1:] = levels[0][1:] != levels[0][:-1]
    absent = clocks.missing_before(stamps, starts)
    gaps = np.flatnonzero(absent)
    if len(gaps) == 0:
        return table
    notes.append(
        f"{stamps.name!r} skips samples ({absent.sum()} in all), first after "
        f"{stamps[gaps[0] - 1]}. No lag crosses these gaps."
    )
    budget = max(_FILLER_ROWS, len(table))
    if absent.sum() > budget:  # There is a long pause, such as a night between recordings.
        absent = np.minimum(absent, max(budget // len(gaps), 10))

    places = np.arange(len(table)) + absent.cumsum()
    rows = pd.RangeIndex(places[-1] + 1)
    filled = table.set_axis(places).reindex(rows)
    trials = [pd.Series(lv, places).reindex(rows, method="ffill") for lv in levels[:-1]]
    return filled.set_axis(_index([*trials, _interpolated(stamps, places)]))


def _interpolated(stamps: pd.Series, places: np.ndarray) -> pd.Series:
    """A stamp for every row: those given at the rows `places`, and evenly spread ones between."""
    values = stamps.to_numpy()
    numbers = values if values.dtype.kind == "f" else values.astype("int64")
    spread = np.interp(np.arange(places[-1] + 1), places, numbers - numbers[0])
    if values.dtype.kind != "f":
        spread = spread.round().astype("int64")
    spread = (spread + numbers[0]).astype(values.dtype)
    spread[places] = values
    return pd.Series(spread, name=stamps.name)


def widen(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Turn a row for each agent and time into a row for each time, with (name, agent) columns."""
    agents, times = table.index.unique("agent"), table.index.droplevel("agent").unique()
    if len(agents) * len(times) > max(100 * len(table), 10**7):
        raise DataError(
            f"The {len(agents)} agents are hardly ever seen together, so they make no common "
            "series. Select some that are, or join the broken tracks"
        )
    return _add_absent_rows(table.unstack("agent").sort_index(), notes)
