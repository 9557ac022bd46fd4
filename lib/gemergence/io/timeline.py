"""Put rows in time order, trial by trial, with a row of NaN wherever a sample is absent."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from gemergence.errors import DataError
from gemergence.io import clocks, roles

# Holes are filled sample for sample up to about this many rows, or the table's own length.
_FILLER_ROWS = 100_000


def arrange(
    table: pd.DataFrame,
    notes: list[str],
    *,
    time: str | Literal[False] | None = None,
    trial: str | Sequence[str] | Literal[False] | None = None,
    agent: str | Literal[False] | None = None,
    dayfirst: bool | None = None,
    doubtful: Sequence[int] = (),
) -> pd.DataFrame:
    """Move the trial, agent and time columns to the index. None finds them; False means none.

    The `doubtful` lines are empty rows, which only a clock can show to be gaps or mere spacing.
    """
    empty = table.isna().all(axis="columns")
    rows = table[~empty] if empty.any() else table
    if rows.empty:
        raise DataError("The table has no rows of numbers")
    rows = roles.unmerge(rows)
    trials = roles.require(rows, trial) if trial else roles.trials(rows) if trial is None else []
    rest = rows.drop(columns=trials + (roles.require(rows, agent) if agent else []))
    stamps, spent = _clocks(rest, time, dayfirst)
    # Trials of one row each are a clock, and must not split the table.
    stamps = [s.rename("time") if str(s.name).lower() in ("trial", "agent") else s for s in stamps]
    if agent is None:
        agent = roles.agent(rest.drop(columns=spent), stamps[0] if stamps else None)

    levels = [_labels(rows, trials, "trial")] if trials else []
    if agent and rows[agent].nunique(dropna=False) > 1:
        levels.append(_labels(rows, [agent], "agent"))
        if not stamps or time is False:
            raise DataError(f"The rows of each {agent!r} need a time. Name its column with time=")
    spent += [*trials, *([agent] if agent else [])]
    if len(spent) == table.shape[1]:
        raise DataError(f"The table has no variables besides {', '.join(map(repr, spent))}")

    if stamps and time is not False:
        return _by_clock(rows.drop(columns=spent), levels, stamps, notes)
    table = table.loc[rows.index[0] : rows.index[-1]].drop(columns=spent)
    _refuse_doubtful(table.index.intersection(doubtful), levels)
    if len(table) > len(rows):
        notes.append(f"Rows without values ({len(table) - len(rows)}) were taken for gaps in time.")
    return _by_row(table, levels, stamps)


def _refuse_doubtful(lines: pd.Index, levels: list[pd.Series]) -> None:
    for trial in levels:  # between two trials, it makes no difference
        lines = lines[trial.reindex(lines, method="ffill") == trial.reindex(lines, method="bfill")]
    if len(lines):
        raise DataError(
            f"Line {lines[0]} is an empty row, and no time column shows if a sample is missing "
            "there. Pass empty_rows='gap' if so, or empty_rows='skip' if such rows are only spacing"
        )


def _clocks(
    table: pd.DataFrame, time: str | Literal[False] | None, dayfirst: bool | None
) -> tuple[list[pd.Series], list[str]]:
    """The candidates for the time level, and the columns that are thereby not variables."""
    if table.shape[1] == 0:
        return [], []
    if time is False:  # they label the rows, unread
        names = roles.time_names(table) + roles.row_numbers(table)
        return [table[name] for name in names[:1]], list(dict.fromkeys(names))
    numbering = roles.row_numbers(table)
    if time is None:
        stamps, names = roles.times(table, dayfirst)
    else:
        stamps = [clocks.parse(table[roles.require(table, time)[0]], dayfirst)]
        names = [time, *roles.time_names(table)]
    if not stamps:
        counts = [name for name in numbering if table[name].dtype.kind in "iuf"]
        stamps = [clocks.parse(table[name], dayfirst) for name in counts]
        if counts and (stamps[0].diff() < 0).mean() > 0.25:
            raise DataError(
                f"The row numbers in {counts[0]!r} are out of order. Sort by them with "
                f"time={counts[0]!r}, or pass time=False to take the rows as they come"
            )
    return stamps, list(dict.fromkeys(names + numbering))


def _labels(table: pd.DataFrame, names: list[str], level: str) -> pd.Series:
    """One label for each row. Several columns, such as subject and trial, are joined."""
    parts = []
    for name in names:
        column = table[name]
        if column.isna().any():
            raise DataError(f"Line {column.isna().idxmax()} has values but no {name!r}")
        whole = column.dtype.kind == "f" and (column % 1 == 0).all()
        parts.append(column.astype("int64") if whole else column)
    if len(parts) == 1:
        return parts[0].rename(level)
    return parts[0].astype(str).str.cat([part.astype(str) for part in parts[1:]], "/").rename(level)


def _index(levels: list[pd.Series]) -> pd.Index:
    return pd.MultiIndex.from_arrays(levels) if len(levels) > 1 else pd.Index(levels[0])


def _by_row(table: pd.DataFrame, levels: list[pd.Series], labels: list[pd.Series]) -> pd.DataFrame:
    """With no clock, the file's order is the order in time."""
    levels = [level.reindex(table.index, method="ffill") for level in levels]
    if levels:
        trial = levels[0]
        starts = trial[trial != trial.shift()]
        if starts.duplicated().any() and len(trial) >= 10 * len(starts):
            line = starts.duplicated().idxmax()
            raise DataError(
                f"Trial {trial[line]} starts again on line {line}. Name all the columns that "
                "tell trials apart with trial=, or add a time column"
            )
    levels += [label.reindex(table.index) for label in labels]
    return table.set_axis(_index(levels) if levels else pd.RangeIndex(len(table)))


def _by_clock(
    table: pd.DataFrame, levels: list[pd.Series], stamps: list[pd.Series], notes: list[str]
) -> pd.DataFrame:
    """Use the first clock that is sound: frames may tell rows apart where whole seconds don't."""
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
            if "agent" in index.names:  # agents share one time line, made when they are unstacked
                return arranged
            return fill_holes(arranged, notes)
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
            "Remove one, name the column that tells them apart with trial= or agent=, "
            "or pass time=False to take the rows as they come"
        )
    return order, starts


def fill_holes(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Add the absent rows to a sorted table whose index is time, or trial and time."""
    levels = [table.index.get_level_values(i) for i in range(table.index.nlevels)]
    stamps = pd.Series(levels[-1])
    starts = np.arange(len(table)) == 0
    if len(levels) > 1:
        starts[1:] = levels[0][1:] != levels[0][:-1]
    absent = clocks.missing_before(stamps, starts)
    holes = np.flatnonzero(absent)
    if len(holes) == 0:
        return table
    notes.append(
        f"{stamps.name!r} skips samples ({absent.sum()} in all), first after "
        f"{stamps[holes[0] - 1]}. No lag crosses these gaps."
    )
    budget = max(_FILLER_ROWS, len(table))
    if absent.sum() > budget:  # a long pause, such as a night between recordings
        absent = np.minimum(absent, max(budget // len(holes), 10))

    places = np.arange(len(table)) + absent.cumsum()
    rows = pd.RangeIndex(places[-1] + 1)
    filled = table.set_axis(places).reindex(rows)
    trials = [pd.Series(lv, places).reindex(rows, method="ffill") for lv in levels[:-1]]
    return filled.set_axis(_index([*trials, _between(stamps, places)]))


def _between(stamps: pd.Series, places: np.ndarray) -> pd.Series:
    """The stamps at their places, with evenly spread ones in between."""
    values = stamps.to_numpy()
    numbers = values if values.dtype.kind == "f" else values.astype("int64")
    spread = np.interp(np.arange(places[-1] + 1), places, numbers - numbers[0])
    if values.dtype.kind != "f":
        spread = spread.round().astype("int64")
    spread = (spread + numbers[0]).astype(values.dtype)
    spread[places] = values
    return pd.Series(spread, name=stamps.name)


def widen(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A long table as one row per time, with (column, agent) for columns."""
    agents, times = table.index.unique("agent"), table.index.droplevel("agent").unique()
    if len(agents) * len(times) > max(100 * len(table), 10**7):
        raise DataError(
            f"The {len(agents)} agents are hardly ever seen together, so they make no common "
            "series. Select some that are, or join the broken tracks"
        )
    return fill_holes(table.unstack("agent").sort_index(), notes)
