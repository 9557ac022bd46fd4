"""Decide how a table's labels split it into series, and say what was decided."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

import pandas as pd

from gemergence.arrays import Ints
from gemergence.errors import Advice, DataError, Remedy
from gemergence.series.labelled import points, roles, signs
from gemergence.series.labelled.refusals import IGNORE_TIME, row_word
from gemergence.series.labelled.roles import Choices, Roles
from gemergence.series.labelled.timeline import Timeline, by_clock, by_row, labels_of
from gemergence.wording import listed

_MOST_LABELS_TRIED = 8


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
        timeline = by_row(table, filled, found, choices, unexplained)
    notes += [*timeline.notes, *_described(found, timeline, choices)]
    variables = timeline.of(table.drop(columns=found.labels))
    trials, agents = ([str(name) for name in names] for names in (found.trials, found.agents))
    variables.attrs = {
        "roles": {
            "time": choices.time is not False and (variables.index.names[-1] or None),
            "trial": choices.trial is not False and trials,
            "agent": choices.agent is not False and agents,
        }
    }
    return variables, timeline.rows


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
        names = [
            n
            for n in names
            if not (n in choices.indexed and (is_obvious or n in ("trial", "agent")))
        ]
        said += [f"{listed(names)} {role}"] if names else []
    return [f"Took {'; '.join(said)}."] if said else []


def _with_wanted_agents(
    table: pd.DataFrame, found: Roles, dropped: Sequence[str], notes: list[str]
) -> tuple[pd.DataFrame, Roles]:
    """Leave out the rows of the `dropped` agents, and those that belong to no agent."""
    if not found.agents:
        if dropped:
            raise DataError(Remedy("drop_agents"), " needs a column of agents, and there is none")
        return table, found
    is_unwanted = pd.Series(table[found.agents].isna().to_numpy().any(axis=1), table.index)
    if is_unwanted.any():
        notes.append(
            f"Left out the rows with no {listed(found.agents)} ({is_unwanted.sum():,} in all), "
            f"first at {row_word(table).lower()} {is_unwanted.idxmax()}."
        )
    if dropped:
        names = labels_of(table[~is_unwanted], found.agents[:1], "agent").astype(str)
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


def _by_any_clock(
    table: pd.DataFrame, found: Roles, choices: Choices
) -> tuple[Roles, Timeline | None]:
    """The first reading of the labels that gives each series a regular clock.

    A later clock may work where the first doesn't: whole seconds repeat, but frame numbers don't.
    If none does, the table may hold several series that no name has shown.
    """
    errors = []
    if found.only_numbers_rows and choices.in_memory and _is_left_over(found.clocks[0], choices):
        return replace(found, clocks=[]), None
    for reading, question in _readings(table, found, choices):
        for clock in reading.clocks:
            try:
                timeline = by_clock(table, reading, clock)
            except DataError as error:
                errors.append(error)
                continue
            if question:
                raise DataError(question)
            return reading, timeline
    if found.only_numbers_rows and choices.in_memory:
        return replace(found, clocks=[]), None
    raise errors[0]


def _is_left_over(numbers: pd.Series, choices: Choices) -> bool:
    """Whether a DataFrame's row numbers are those of some larger table that it was picked from."""
    is_default = list(choices.indexed) == [numbers.name] == ["index"] and numbers.dtype.kind in "iu"
    return is_default and (numbers.diff() == 1).mean() < 0.3


def _readings(
    table: pd.DataFrame, found: Roles, choices: Choices
) -> Iterator[tuple[Roles, Advice | None]]:
    """Each way to split the rows into series, with a question if the user must agree to it."""
    yield found, None
    clock = found.clocks[0]
    if found.only_numbers_rows or not signs.keeps_time(clock):
        rest = table.drop(columns=[*found.trials, *found.agents, clock.name], errors="ignore")
        names = [n for n in rest if n not in choices.variables and not rest[n].hasnans]
        names = [n for n in names if signs.are_labels(rest[n]) and rest[n].nunique() > 1]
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
        if may_be_agents and len(names) == 1 and signs.kind(names[0]) != "perhaps time":
            parts += [" For agents or variables, pass ", Remedy("agent", names[0]), "."]
        parts += [" For separate recordings, pass ", Remedy("trial", as_trials.trials)]
        yield as_trials, Advice(*parts)
