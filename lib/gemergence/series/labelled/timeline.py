"""Put rows in time order, trial by trial, with a row of NaN wherever a sample is absent."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from gemergence.arrays import Flags, Ints
from gemergence.errors import Advice, DataError, Remedy
from gemergence.series.labelled import clocks, dates, signs
from gemergence.series.labelled.refusals import IGNORE_TIME, refuse_unlabelled, row_word
from gemergence.series.labelled.roles import Choices, Roles
from gemergence.wording import are, listed

# Each absent sample gets a row of NaN, until those rows would outnumber both this and the
# table's own rows. Beyond that, long gaps are shortened.
_FILLER_ROWS = 100_000


class Timeline(NamedTuple):
    """The rows in their new order."""

    rows: Ints  # Each one's label in the old index, or -1 for a sample that was absent.
    levels: list[pd.Index]  # The new index: trial, agent and time, as far as there are any.
    notes: list[str]

    def of(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table's rows in this order, under the new index."""
        if len(self.rows) != len(table) or (self.rows != table.index).any():
            table = table.reindex(self.rows)
        if len(self.levels) > 1:
            return table.set_axis(pd.MultiIndex.from_arrays(self.levels))
        return table.set_axis(self.levels[0] if self.levels else pd.RangeIndex(len(table)))


def labels_of(table: pd.DataFrame, names: list[Hashable], level: str) -> pd.Index:
    """One label for each row. Several columns, such as subject and trial, are joined."""
    parts = []
    for name in names:
        column = table[name]
        refuse_unlabelled(column, Advice("pass ", Remedy(level, False), f" for no {level}s"))
        whole = column.dtype.kind == "f" and dates.is_whole(column)
        parts.append(column.astype("int64") if whole else column)
    if len(parts) == 1:
        return pd.Index(parts[0], name=level)
    mark = "/" if level == "trial" else "."
    joined = parts[0].astype(str).str.cat([part.astype(str) for part in parts[1:]], mark)
    return pd.Index(joined, name=level)


def _levels(table: pd.DataFrame, found: Roles) -> list[pd.Index]:
    levels = [labels_of(table, found.trials, "trial")] if found.trials else []
    if found.agents and ((agents := labels_of(table, found.agents, "agent")) != agents[0]).any():
        levels.append(agents)
    return levels


def _groups(levels: list[pd.Index], length: int) -> Ints:
    """A number for each series. Trials keep their order, and agents are sorted."""
    group = np.zeros(length, dtype=np.int64)
    for level in levels:
        codes, labels = pd.factorize(level, sort=level.name == "agent")
        group = group * len(labels) + codes
    return group


def _starts(group: Ints) -> Flags:
    return np.diff(group, prepend=-1) != 0


def by_row(
    table: pd.DataFrame,
    filled: pd.DataFrame,
    found: Roles,
    choices: Choices,
    unexplained: Sequence[int],
) -> Timeline:
    """Take the rows to be in time order already. `filled` are those that are not empty."""
    levels = _levels(filled, found)
    if levels and levels[-1].name == "agent":
        if choices.time is not False:
            raise DataError(
                f"No column says when each {listed(found.agents)} was seen. Name one with ",
                Remedy("time"),
                ", or ",
                IGNORE_TIME,
            )
        group = pd.Series(_groups(levels, len(filled)))
        counts = pd.Index(group.groupby(group).cumcount(), name="row")
        return Timeline(filled.index.to_numpy(), [*levels, counts], [])

    if not (levels or found.clocks) and len(filled) == len(table):
        return Timeline(table.index.to_numpy(), [], [])
    rows = table.index if choices.in_memory else table.loc[filled.index[0] : filled.index[-1]].index
    before = np.maximum(filled.index.searchsorted(rows, side="right") - 1, 0)
    doubtful = rows.isin(unexplained)
    for trial in levels:  # An empty row between two trials is harmless, whichever it is.
        doubtful &= trial[before] == trial[np.minimum(before + 1, len(trial) - 1)]
    if doubtful.any():
        raise DataError(
            f"Line {rows[doubtful][0]} is an empty row, and no time column shows if a sample is "
            "missing there. Pass ",
            Remedy("empty_rows", "gap"),
            " if so, or ",
            Remedy("empty_rows", "skip"),
            " if such rows are only spacing",
        )
    empty = 0 if choices.in_memory else len(rows) - len(filled)
    notes = [f"Rows without values ({empty}) were taken for gaps in time."] if empty else []
    labels = [_as_level(clock.reindex(rows), clock.name) for clock in found.clocks[:1]]
    return Timeline(rows.to_numpy(), [level[before] for level in levels] + labels, notes)


def _as_level(stamps: pd.Series | np.ndarray, name: Hashable) -> pd.Index:
    """Levels named "trial" and "agent" split the table, so a clock must not have either name."""
    return pd.Index(stamps, name="time" if str(name).lower() in ("trial", "agent") else name)


def by_clock(table: pd.DataFrame, found: Roles, clock: pd.Series) -> Timeline:
    """Put each series in the order of `clock`. A faulty clock is refused."""
    levels, stamps, notes = _levels(table, found), clock.to_numpy(), []
    group = _groups(levels, len(table))
    has_agents = bool(levels) and levels[-1].name == "agent"
    # NumPy sorts small integers much faster.
    order = np.argsort(group.astype(np.min_scalar_type(group.max())), kind="stable")
    starts, stamps = _starts(group[order]), stamps[order]
    if stamps.dtype.kind == "m" and not found.restarts:
        stamps = clocks.past_midnight(stamps, starts)
    goes_back = ~starts & np.append(False, stamps[1:] < stamps[:-1])
    levels = [level[order] for level in levels]

    if goes_back.any() and (found.restarts or found.only_numbers_rows):
        is_common = not has_agents or goes_back.sum() >= starts.sum()  # All agents start again.
        if not (found.restarts and is_common) or goes_back.mean() > 0.2:
            raise DataError(
                f"The row numbers in {clock.name!r} are out of order. Sort by them with ",
                Remedy("time", clock.name),
                ", or ",
                IGNORE_TIME,
            )
        levels, starts = _with_restarts(levels, starts, goes_back), starts | goes_back
        notes.append(f"{clock.name!r} starts again {goes_back.sum()} times, each as a new trial.")
    elif goes_back.any():
        by_time = np.lexsort((stamps, starts.cumsum()))
        order, stamps = order[by_time], stamps[by_time]
        notes.append(f"Sorted the rows by {clock.name!r}.")

    rows, is_count = table.index.to_numpy()[order], signs.is_count(clock)
    if has_agents and not is_count:
        stamps, kept = _scheduled(stamps, starts, levels, clock.name, notes)
        rows, stamps, starts = rows[kept], stamps[kept], _starts(starts.cumsum()[kept])
        levels = [level[kept] for level in levels]
    timeline = Timeline(rows, [*levels, _as_level(stamps, clock.name)], notes)
    _refuse_repeats(timeline, starts, row_word(table))
    if not has_agents:
        return _with_absent_rows(timeline, starts)
    _absent(timeline.levels[-1], starts, leniently=True)
    return timeline  # `widen` adds the absent rows, for all agents at once.


def _with_restarts(levels: list[pd.Index], starts: Flags, goes_back: Flags) -> list[pd.Index]:
    """Split the trials, or the one recording, wherever the clock goes back."""
    total = goes_back.cumsum()
    part = pd.Index(total - total[starts][starts.cumsum() - 1], name="trial")
    if not levels or levels[0].name != "trial":
        return [part, *levels]
    suffixes = ("/" + (part + 1).astype(str)).where(part > 0, "")
    return [levels[0].astype(str) + suffixes, *levels[1:]]


def _scheduled(
    stamps: np.ndarray, starts: Flags, levels: list[pd.Index], name: Hashable, notes: list[str]
) -> tuple[np.ndarray, Ints | slice]:
    """The agents' stamps on one schedule, and the rows that are nearest to its times."""
    trials = _groups(levels[:-1], len(stamps))
    counts = stamps if stamps.dtype.kind == "f" else stamps.astype("int64")
    began = pd.Series(counts).groupby(trials).transform("min").to_numpy()
    is_timed = stamps.dtype.kind in "Mm"
    second = np.timedelta64(1, "s") / (stamps[0] + 1 - stamps[0]) if is_timed else 0.0
    schedule = clocks.on_one_schedule((counts - began).astype(float), starts, second)
    if schedule is None:
        return stamps, slice(None)
    times, distances = schedule
    fixes = pd.DataFrame({"agent": starts.cumsum(), "time": times}).iloc[distances.argsort()]
    kept = np.sort(fixes.dropna().drop_duplicates().index.to_numpy())
    if len(kept) < 0.7 * len(stamps):
        raise DataError(
            f"The agents' stamps in {name!r} keep no common schedule. Resample them to the same "
            "times or, if their rows match one for one, ",
            IGNORE_TIME,
        )
    step = np.diff(np.unique(times[kept])).min(initial=np.inf)
    notes.append(
        "Each agent has stamps of its own, so they were moved to a common schedule, with a step of "
        + (f"{step / second:g} s." if second else f"{step:g}.")
        + (
            f" Rows too far from it, or second at one time, were left out ({lost:,} in all)."
            if (lost := len(stamps) - len(kept))
            else ""
        )
    )
    times = np.nan_to_num(times)
    times = times if stamps.dtype.kind == "f" else times.round().astype("int64")
    return (began + times).astype(stamps.dtype), kept


def _refuse_repeats(timeline: Timeline, starts: Flags, word: str) -> None:
    clock = timeline.levels[-1]
    repeats = np.flatnonzero(~starts[1:] & (clock[1:] == clock[:-1]))
    if len(repeats) == 0:
        return
    first, second = timeline.rows[repeats[0] : repeats[0] + 2]
    cause = f"{word}s {first} and {second} have the same {clock.name!r}, {clock[repeats[0]]}"
    for agents in [level for level in timeline.levels if level.name == "agent"]:
        split = agents[repeats].unique().astype(str).tolist()
        if len(split) <= agents.nunique() - 2:
            raise DataError(
                f"{cause}: the agent {are(split)} in two places at once, as when a track splits. "
                "Mend that, or pass ",
                Remedy("drop_agents", split),
            )
    if len(repeats) > 0.2 * len(clock):
        cause += ", and so do many others. Add a column that says whose row each is"
    else:
        cause += ". Remove one"
    raise DataError(f"{cause}, or ", IGNORE_TIME)


def _absent(clock: pd.Index, starts: Flags, leniently: bool = False) -> Ints:
    """How many samples are absent before each stamp. Uneven stamps are refused."""
    is_count = signs.is_count(clock)
    if leniently and is_count:
        return np.zeros(len(clock), dtype=np.int64)
    absent = clocks.absent_before(clock.to_numpy(), starts, is_count)
    if absent is None:
        raise DataError(
            f"The stamps in {clock.name!r} are not evenly spaced, so a lag has no fixed length. "
            "Resample the data, or ",
            IGNORE_TIME,
        )
    return absent


def _with_absent_rows(timeline: Timeline, starts: Flags) -> Timeline:
    *trials, clock = timeline.levels
    added = absent = _absent(clock, starts)
    gaps = np.flatnonzero(absent)
    if len(gaps) == 0:
        return timeline
    note = (
        f"{clock.name!r} skips samples ({absent.sum()} in all), first after "
        f"{clock[gaps[0] - 1]}. No lag crosses these gaps."
    )
    budget = max(_FILLER_ROWS, len(clock))
    if absent.sum() > budget:  # There is a long pause, such as a night between recordings.
        added = np.minimum(absent, max(budget // len(gaps), 10))
    rows = np.full(len(clock) + added.sum(), -1)
    rows[np.arange(len(clock)) + added.cumsum()] = timeline.rows
    stamps = pd.Index(clocks.with_absent(clock.to_numpy(), absent, added), name=clock.name)
    levels = [*(trial.repeat(added + 1) for trial in trials), stamps]
    return Timeline(rows, levels, [*timeline.notes, note])


def widen(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Turn a row for each agent and time into a row for each time, with (name, agent) columns."""
    agents, times = table.index.unique("agent"), table.index.droplevel("agent").unique()
    if len(agents) * len(times) > max(100 * len(table), 10**7):
        raise DataError(
            f"The {len(agents)} agents are hardly ever seen together, so they make no common "
            "series. Select some that are, or join the broken tracks"
        )
    wide = table.unstack("agent").sort_index()
    levels = [wide.index.get_level_values(n) for n in range(wide.index.nlevels)]
    starts = _starts(_groups(levels[:-1], len(wide)))
    timeline = _with_absent_rows(Timeline(np.arange(len(wide)), levels, []), starts)
    notes += timeline.notes
    return timeline.of(wide.reset_index(drop=True))
