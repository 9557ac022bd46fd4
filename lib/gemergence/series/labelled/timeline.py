"""Put rows in time order, trial by trial, with a row of NaN wherever a sample is absent."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from gemergence.arrays import Flags, Ints
from gemergence.errors import Advice, DataError, Remedy
from gemergence.series.labelled import clocks, dates, points, roles
from gemergence.series.labelled.refusals import IGNORE_TIME, refuse_unlabelled, row_word
from gemergence.series.labelled.roles import Choices, Roles
from gemergence.wording import are, listed

# Each absent sample gets a row of NaN, until those rows would outnumber both this and the
# table's own rows. Beyond that, long gaps are shortened.
_FILLER_ROWS = 100_000
_MOST_LABELS_TRIED = 8


class Timeline(NamedTuple):
    """The rows in their new order."""

    rows: Ints  # Each one's label in the old index, or -1 for a sample that was absent.
    levels: list[pd.Index]  # The new index: trial, agent and time, as far as there are any.
    notes: list[str]


def arrange(
    table: pd.DataFrame, choices: Choices, notes: list[str], unexplained: Sequence[int] = ()
) -> tuple[pd.DataFrame, Ints]:
    """Move the trial, agent and time columns to the index, and put the rows in time order.

    The table's index numbers its rows, and those numbers are returned too, in their new order.
    `unexplained` are rows of empty cells that could be either missing samples or mere spacing.
    They are refused unless there are time stamps to show which.
    """
    filled = table
    if table.shape[1] and table.iloc[:, 0].hasnans:
        filled = table[table.notna().any(axis="columns")]
    if filled.empty:
        raise DataError("The table has no rows of numbers")
    filled = roles.with_trial_labels_repeated(filled)
    found = roles.find(filled, choices)
    filled, found = _with_wanted_agents(filled, found, choices.drop_agents, notes)
    if len(found.labels) == table.shape[1]:
        raise DataError(f"The table has no variables besides {listed(found.labels)}")

    timeline = None
    if found.clocks and choices.time is not False:
        found, timeline = _by_any_clock(filled, found, choices)
    if timeline is None:
        timeline = _by_row(table, filled, found, choices, unexplained)
    notes += [*timeline.notes, *_described(found, timeline, choices)]
    variables = _take(table.drop(columns=found.labels), timeline.rows)
    variables = variables.set_axis(_index(timeline.levels, len(variables)))
    trials, agents = ([str(name) for name in names] for names in (found.trials, found.agents))
    variables.attrs = {
        "roles": {
            "time": choices.time is not False and (variables.index.names[-1] or None),
            "trial": choices.trial is not False and trials,
            "agent": choices.agent is not False and agents,
        }
    }
    return variables, timeline.rows


def _take(table: pd.DataFrame, rows: Ints) -> pd.DataFrame:
    is_unchanged = len(rows) == len(table) and (rows == table.index).all()
    return table if is_unchanged else table.reindex(rows)


def _index(levels: list[pd.Index], length: int) -> pd.Index:
    if len(levels) > 1:
        return pd.MultiIndex.from_arrays(levels)
    return levels[0] if levels else pd.RangeIndex(length)


def _described(found: Roles, timeline: Timeline, choices: Choices) -> list[str]:
    """A sentence on which columns were taken as what, unless an index had said so already."""
    clock = [level.name for level in timeline.levels if level.name not in ("trial", "agent")]
    clock = clock if found.clocks and choices.time is not False else []
    used = [name for name in found.times if name in clock] or (found.times if clock else [])
    parts = {
        "as the clock": used,
        "to tell trials apart": found.trials,
        "to tell agents apart": found.agents,
        "as no variable": [name for name in found.times if name not in used],
    }
    said = []
    for role, names in parts.items():
        is_obvious = role in ("as the clock", "as no variable")
        names = [n for n in names if not (n in choices.indexed and (is_obvious or n == "trial"))]
        said += [f"{listed(names)} {role}"] if names else []
    return [f"Took {'; '.join(said)}."] if said else []


# Labels


def _with_wanted_agents(
    table: pd.DataFrame, found: Roles, dropped: Sequence[str], notes: list[str]
) -> tuple[pd.DataFrame, Roles]:
    """Leave out the rows of the `dropped` agents, and those that belong to no agent."""
    if not found.agents:
        if dropped:
            raise DataError(Remedy("drop_agents"), " needs a column of agents, and there is none")
        return table, found
    is_unwanted = table[found.agents].isna().any(axis="columns")
    if is_unwanted.any():
        notes.append(
            f"Left out the rows with no {listed(found.agents)} ({is_unwanted.sum():,} in all), "
            f"first at {row_word(table).lower()} {is_unwanted.idxmax()}."
        )
    if dropped:
        names = _labels(table[~is_unwanted], found.agents[:1], "agent").astype(str)
        if unknown := set(dropped).difference(names):
            known = listed(names.unique(), 20)
            raise DataError(f"There is no agent {listed(sorted(unknown))}. They are {known}")
        is_unwanted[~is_unwanted] = names.isin(dropped)
        notes.append(f"Left out these agents: {listed(dropped)}.")
    if is_unwanted.all():
        raise DataError("No agent is left")
    if not is_unwanted.any():
        return table, found
    return table[~is_unwanted], replace(found, clocks=[c[~is_unwanted] for c in found.clocks])


def _labels(table: pd.DataFrame, names: list[Hashable], level: str) -> pd.Index:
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
    levels = [_labels(table, found.trials, "trial")] if found.trials else []
    if found.agents and (agents := _labels(table, found.agents, "agent")).nunique() > 1:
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


# Without a clock


def _by_row(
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


# With a clock


def _by_any_clock(
    table: pd.DataFrame, found: Roles, choices: Choices
) -> tuple[Roles, Timeline | None]:
    """The first reading of the labels that gives each series a regular clock.

    A later clock may work where the first doesn't: whole seconds repeat, but frame numbers don't.
    If none does, the table may hold several series that no name has shown.
    """
    errors = []
    for reading, question in _readings(table, found, choices):
        for clock in reading.clocks:
            try:
                timeline = _by_clock(table, reading, clock)
            except DataError as error:
                errors.append(error)
                continue
            if question:
                raise DataError(question)
            return reading, timeline
    if found.only_numbers_rows and choices.in_memory:  # The index is left over from elsewhere.
        return replace(found, clocks=[]), None
    raise errors[0]


def _readings(
    table: pd.DataFrame, found: Roles, choices: Choices
) -> Iterator[tuple[Roles, Advice | None]]:
    """Each way to split the rows into series, with a question if the user must agree to it."""
    yield found, None
    clock = found.clocks[0]
    if found.only_numbers_rows or not roles.keeps_time(clock):
        rest = table.drop(columns=[*found.trials, *found.agents, clock.name], errors="ignore")
        names = [n for n in rest if n not in choices.variables and not rest[n].hasnans]
        names = [n for n in names if roles.are_labels(rest[n]) and rest[n].nunique() > 1]
        sure = [n for n in names if n in choices.indexed or rest[n].dtype.kind == "O"]
        sure = [n for n in sure if n in choices.indexed or not found.only_numbers_rows]
        doubtful = [] if found.only_numbers_rows else [n for n in names if n not in sure]
        tried = [[name] for name in (sure + doubtful)[:_MOST_LABELS_TRIED]]
        for some in tried + [sure] * (len(sure) > 1):
            yield from _separated(table, found, choices, some, some[0] in sure)
    if choices.trial is not False and not found.restarts:
        is_sure = found.only_numbers_rows or found.trials or choices.trial
        question = Advice(
            f"{listed([clock.name])} starts again. If a new trial begins each time, pass ",
            Remedy("trial", clock.name),
            ". Otherwise ",
            IGNORE_TIME,
        )
        yield replace(found, clocks=[clock], restarts=True), None if is_sure else question


def _separated(
    table: pd.DataFrame, found: Roles, choices: Choices, names: list[Hashable], is_sure: bool
) -> Iterator[tuple[Roles, Advice | None]]:
    """The reading in which the columns `names` tell series apart. Series of places are agents."""
    variables = table.columns.difference([*found.labels, *names], sort=False)
    found = replace(found, times=[name for name in found.times if name not in names])
    may_be_agents = choices.agent is None and not found.agents
    as_trials = replace(found, trials=found.trials + names)
    is_tracks = may_be_agents and bool(points.planar(variables))
    # With one column of values, each series could as well be a variable.
    is_open = may_be_agents and len(variables) == 1 and names[0] not in choices.indexed
    if is_sure and is_tracks:
        yield replace(found, agents=names), None
    elif is_sure and not is_open and choices.trial is None:
        yield as_trials, None
    else:
        clock = found.clocks[0].name
        parts: list[str | Remedy] = [
            f"{listed([clock])} is the clock of several series, which {listed(names)} tells apart."
        ]
        if not (is_sure or is_tracks):
            parts += [" If the two count time together, pass "]
            parts += [Remedy("time", f"{clock},{names[0]}"), "."]
        if may_be_agents and len(names) == 1 and roles.kind(names[0]) != "perhaps time":
            parts += [" For agents or variables, pass ", Remedy("agent", names[0]), "."]
        parts += [" For separate recordings, pass ", Remedy("trial", as_trials.trials)]
        yield as_trials, Advice(*parts)


def _by_clock(table: pd.DataFrame, found: Roles, clock: pd.Series) -> Timeline:
    levels, stamps, notes = _levels(table, found), clock.to_numpy(), []
    group = _groups(levels, len(table))
    has_agents = bool(levels) and levels[-1].name == "agent"
    order = np.argsort(group, kind="stable")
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

    rows, is_count = table.index.to_numpy()[order], roles.is_count(clock)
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
    raise DataError(f"{cause}. Remove one, or ", IGNORE_TIME)


def _absent(clock: pd.Index, starts: Flags, leniently: bool = False) -> Ints:
    """How many samples are absent before each stamp. Uneven stamps are refused."""
    is_count = roles.is_count(clock)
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
    if not table.index.is_unique:
        raise DataError("An agent has two rows at one time. Reset the index to find them")
    wide = table.unstack("agent").sort_index()
    levels = [wide.index.get_level_values(n) for n in range(wide.index.nlevels)]
    starts = _starts(_groups(levels[:-1], len(wide)))
    timeline = _with_absent_rows(Timeline(np.arange(len(wide)), levels, []), starts)
    notes += timeline.notes
    wide = _take(wide.reset_index(drop=True), timeline.rows)
    return wide.set_axis(_index(timeline.levels, len(wide)))
