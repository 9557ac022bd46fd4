"""From tracked positions to micro and macro series, and the preprocessing that users ask for.

Positions are a (time, agent, coordinate) array with NaN where an agent was not seen, or a list of
such arrays, one for each trial. Nothing here fills, smooths or differences unless it is told to:
each of those changes the measures.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gemergence.errors import DataError
from gemergence.io import roles, timeline

__all__ = ["MACRO", "Tracks", "from_table", "prepare", "remove_evoked", "series"]

MACRO = "centre"
_COORDINATE = re.compile(r"((pos|position|centroid)[\W_]?)?([xyz])([\W_].*|pos)?", re.IGNORECASE)
_AGENT_AND_AXIS = [
    re.compile(r"(?P<axis>[xyz])(?:[\W_]|(?=\d))(?P<agent>.+)", re.IGNORECASE),
    re.compile(r"(?P<agent>.+?)(?:[\W_]|(?<=\d))(?P<axis>[xyz])", re.IGNORECASE),
]

Positions = np.ndarray | list[np.ndarray]


@dataclass(frozen=True)
class Tracks:
    """Positions, (time, agent, coordinate) or a list of those by trial, and their axes' labels."""

    positions: Positions
    agents: list[str]
    coordinates: list[str]

    def longest(self, count: int) -> "Tracks":
        """Keep the `count` agents that are seen in the most frames."""
        if not 2 <= count <= len(self.agents):
            raise DataError(f"Can't keep {count} agents: choose from 2 to {len(self.agents)}")
        trials = _trials_of(self.positions)
        seen = sum(np.isfinite(trial).all(axis=2).sum(axis=0) for trial in trials)
        keep = np.sort(np.argsort(-seen, kind="stable")[:count])
        kept = [trial[:, keep] for trial in trials]
        positions = kept if isinstance(self.positions, list) else kept[0]
        return Tracks(positions, [self.agents[i] for i in keep], self.coordinates)


def from_table(
    table: pd.DataFrame,
    coordinates: Sequence[str] | None = None,
    *,
    time: str | None = None,
    agent: str | None = None,
    trial: str | None = None,
) -> Tracks:
    """Positions from a table with a row for each agent at each time, or columns x1, y1, x2…

    The table comes from `read_table`, or has its time, agent and trial as columns, which are found
    by their names unless given. The coordinates default to the columns named like x, y and z,
    less any along which no agent moves, such as a person's height.
    """
    if "agent" not in table.index.names:
        levels = [name for name in table.index.names if name and name not in table]
        columns = (table.reset_index(levels) if levels else table).reset_index(drop=True)
        table = timeline.arrange(columns, [], time=time, trial=trial, agent=agent)
    if "agent" not in table.index.names:
        table = _lengthen(table)
    names = roles.require(table, coordinates or _coordinates(table))
    for name in table[names].select_dtypes(exclude="number"):
        raise DataError(f"The coordinate {name!r} holds text, not numbers")

    wide = timeline.widen(table[names], [])
    agents = table.index.unique("agent")
    wide = wide[pd.MultiIndex.from_product([names, agents])]
    stacked = wide.to_numpy(float).reshape(len(wide), len(names), len(agents)).transpose(0, 2, 1)
    trials = [np.ascontiguousarray(stacked[rows]) for rows in _trial_rows(wide)]
    return Tracks(trials if len(trials) > 1 else trials[0], [str(a) for a in agents], names)


def _lengthen(table: pd.DataFrame) -> pd.DataFrame:
    """A long table from one whose columns are named like x1 and y1, or fish_x and fish_y."""
    for pattern in _AGENT_AND_AXIS:
        found = {name: match for name in table if (match := pattern.fullmatch(str(name)))}
        pairs = [(match["axis"].lower(), match["agent"]) for match in found.values()]
        axes, agents = ({pair[i] for pair in pairs} for i in (0, 1))
        if len(agents) > 1 and len(set(pairs)) == len(pairs) == len(axes) * len(agents):
            if table.index.names[-1] in (None, "trial"):  # the rows' order is their time
                table = table.set_index(pd.RangeIndex(len(table), name="row"), append=True)
                table = table.droplevel(0) if table.index.names[0] is None else table
            columns = pd.MultiIndex.from_tuples(pairs, names=[None, "agent"])
            return table[list(found)].set_axis(columns, axis="columns").stack(future_stack=True)
    raise DataError(
        "The table has neither a column of agents nor columns named like x1, y1, x2, y2. "
        "Name the column of agents with agent="
    )


def _coordinates(table: pd.DataFrame) -> list[str]:
    found = {
        name: match[3].lower() for name in table if (match := _COORDINATE.fullmatch(str(name)))
    }
    if not found or len(set(found.values())) < len(found):
        known = ", ".join(map(repr, table.columns))
        raise DataError(f"Which of {known} are the coordinates? Name them with coordinates=")
    by_agent = table[list(found)].groupby(level="agent")
    moves = (by_agent.max() != by_agent.min())[by_agent.count() > 0].any()
    return sorted((name for name in found if moves[name] or not moves.any()), key=found.__getitem__)


def series(
    positions: ArrayLike | Positions,
    origin: ArrayLike,
    *,
    names: Sequence[str] | None = None,
    centre: Callable[[np.ndarray], np.ndarray] | None = None,
    fill: int = 0,
    smooth: int = 1,
    difference: bool = False,
) -> pd.DataFrame:
    """Each agent's distance from `origin`, and that of their centre in the column "centre".

    With `functools.partial` this is the `series` that `agent_null` takes.

    Args:
        positions: (time, agent, coordinate), or a list of those by trial.
        origin: The point to measure from, such as the middle of the arena. The result depends on
            it, so there is no default.
        names: The agents' names; by default "agent 0", "agent 1" and so on.
        centre: A function from (time, agent, coordinate) to (time, coordinate). The default is the
            centre of mass, which is NaN while any agent is missing.
        fill: Interpolate positions across gaps of up to this many frames.
        smooth: Average positions over this many frames, the present one and those before.
        difference: Give each distance's change since the frame before.
    """
    trials = _trials_of(positions)
    _, agents, dimensions = trials[0].shape
    point = np.asarray(origin, dtype=float).ravel()
    if len(point) != dimensions or not np.isfinite(point).all():
        raise DataError(f"The origin needs {dimensions} finite coordinates, as the positions have")
    columns = [f"agent {i}" for i in range(agents)] if names is None else list(names)
    if len(columns) != agents:
        raise DataError(f"There are {len(columns)} names for {agents} agents")

    blocks = []
    for trial in trials:
        trial = _clean(trial, fill, smooth, difference=False)
        middle = centre(trial) if centre else np.einsum("tac->tc", trial) / agents
        offsets = np.concatenate([trial, middle[:, None]], axis=1) - point
        distances = np.sqrt(np.einsum("tac,tac->ta", offsets, offsets))
        blocks.append(_clean(distances, 0, 1, difference))
    index = None
    if len(blocks) > 1:
        numbers = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
        index = pd.Index(numbers, name="trial")
    return pd.DataFrame(np.concatenate(blocks), index, [*columns, MACRO], copy=False)


def _trials_of(positions: Any) -> list[np.ndarray]:
    if isinstance(positions, Tracks | pd.DataFrame):
        raise DataError("Pass an array of positions, such as from_table(table).positions")
    several = len(positions) > 0 and np.ndim(positions[0]) == 3
    trials = [np.asarray(trial, dtype=float) for trial in (positions if several else [positions])]
    for trial in trials:
        if trial.ndim != 3 or trial.shape[2] > 3 or trial.shape[1:] != trials[0].shape[1:]:
            raise DataError(
                f"Positions must be (time, agent, coordinate), with up to 3 coordinates and the "
                f"same agents in every trial, not {trial.shape}"
            )
    return trials


def prepare(data: Any, *, fill: int = 0, smooth: int = 1, difference: bool = False) -> Any:
    """Fill gaps, then smooth, then difference, each trial on its own.

    `data` is anything that the measures take, and comes back in the same form and size.
    Rows that can't be computed, at the start of a trial or after a gap, are NaN.

    Args:
        data: A DataFrame, a (time, variable) or (trial, time, variable) array, or a list of trials.
        fill: Interpolate linearly across gaps of up to this many rows. Longer gaps stay whole.
        smooth: Average over this many rows, the present one and those before.
        difference: Give the change since the row before.
    """
    return _by_trial(data, lambda trials: [_clean(t, fill, smooth, difference) for t in trials])


def remove_evoked(data: Any) -> Any:
    """Subtract from each trial the mean over trials at the same time.

    A response that all trials share looks like causality between the channels that carry it.
    Trials are aligned by their time index where they share one, and otherwise at their first rows.
    """
    times = None
    if isinstance(data, pd.DataFrame) and "trial" in data.index.names and data.index.nlevels == 2:
        codes, stamps = pd.factorize(data.index.droplevel("trial"), use_na_sentinel=False)
        rows = _trial_rows(data)
        if data.index.is_unique and len(stamps) < 1.5 * max(map(len, rows)):
            times = [codes[trial] for trial in rows]

    def subtract(trials: list[np.ndarray]) -> list[np.ndarray]:
        if len(trials) < 2:
            raise DataError("An evoked response is a mean over trials, and this data has only one")
        values = pd.DataFrame(np.concatenate(trials))
        at = values.groupby(np.concatenate(times or [np.arange(len(trial)) for trial in trials]))
        # A trial that is alone at some time would be left with exact zeros.
        residuals = (values - at.transform("mean")).where(at.transform("count") > 1).to_numpy()
        return np.split(residuals, np.cumsum([len(trial) for trial in trials])[:-1])

    return _by_trial(data, subtract)


def _trial_rows(table: pd.DataFrame) -> list[np.ndarray]:
    if "trial" not in table.index.names:
        return [np.arange(len(table))]
    return list(table.groupby(level="trial", sort=False, dropna=False).indices.values())


def _by_trial(data: Any, change: Callable[[list[np.ndarray]], list[np.ndarray]]) -> Any:
    """Apply a function of all the trials, as arrays, and restore the data's own form."""
    if isinstance(data, pd.DataFrame):
        if "agent" in data.index.names:
            raise DataError("The table has a row for each agent. Use from_table, then series")
        values, rows = _numbers(data), _trial_rows(data)
        changed = np.empty_like(values)
        changed[np.concatenate(rows)] = np.concatenate(change([values[trial] for trial in rows]))
        return pd.DataFrame(changed, data.index, data.columns, copy=False)
    if isinstance(data, list | tuple):
        if any(isinstance(t, pd.DataFrame) for t in data):  # line the columns up by name
            joined = _by_trial(pd.concat(data, keys=range(len(data)), names=["trial"]), change)
            return [joined.loc[number] for number in range(len(data))]
        return change([_numbers(trial) for trial in data])
    values = _numbers(data)
    return np.stack(change(list(values))) if values.ndim == 3 else change([values])[0]


def _numbers(data: Any) -> np.ndarray:
    if isinstance(data, pd.DataFrame):
        for name in data.select_dtypes(exclude=["number", "bool"]):
            raise DataError(f"Column {name!r} holds text or dates, not numbers. Leave it out")
        return data.to_numpy(float, na_value=np.nan)
    return np.asarray(data, dtype=float)


def _clean(values: np.ndarray, fill: int, smooth: int, difference: bool) -> np.ndarray:
    """Preprocess one trial along its first axis. The input is never changed."""
    if fill < 0 or smooth < 1:
        raise DataError(f"fill= must be 0 or more and smooth= 1 or more, not {fill} and {smooth}")
    if fill:
        values = _fill(values, fill)
    if smooth > 1:
        means = np.full_like(values, np.nan)
        if len(values) >= smooth:
            windows = np.lib.stride_tricks.sliding_window_view(values, smooth, axis=0)
            means[smooth - 1 :] = windows.mean(axis=-1)
        values = means
    if difference:
        values = np.diff(values, axis=0, prepend=np.nan)
    return values


def _fill(values: np.ndarray, longest: int) -> np.ndarray:
    if not np.isnan(values).any():
        return values
    columns = values.reshape(len(values), -1).copy()
    for i in np.flatnonzero(np.isnan(columns).any(axis=0)):
        column = columns[:, i]
        absent, seen = np.flatnonzero(np.isnan(column)), np.flatnonzero(~np.isnan(column))
        # The length of the gap that each absent value lies in; those at the ends have no bound.
        lengths = np.diff(seen, prepend=-np.inf, append=np.inf)[np.searchsorted(seen, absent)] - 1
        short = absent[lengths <= longest]
        if len(short):
            column[short] = np.interp(short, seen, column[seen])
    return columns.reshape(values.shape)
