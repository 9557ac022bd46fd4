"""From tracked positions to micro and macro series.

Positions are a (time, agent, coordinate) array with NaN where an agent was not seen, or a list of
such arrays, one for each trial. Nothing here fills, smooths or differences unless it is told to,
because each of those changes the measures.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gemergence.arrays import Floats
from gemergence.errors import DataError, Remedy
from gemergence.io import roles, timeline
from gemergence.series import boxes
from gemergence.series.positions import Positions, position_trials
from gemergence.series.preprocessing import cleaned, prepare, remove_evoked
from gemergence.series.table import trial_rows

__all__ = ["MACRO", "Tracks", "from_table", "prepare", "remove_evoked", "series"]

MACRO = "centre"
_COORDINATE = re.compile(r"((pos|position|centroid)[\W_]?)?([xyz])([\W_].*|pos)?", re.IGNORECASE)
_AGENT_AND_AXIS = [
    re.compile(r"(?P<axis>[xyz])(?:[\W_]|(?=\d))(?P<agent>.+)", re.IGNORECASE),
    re.compile(r"(?P<agent>.+?)(?:[\W_]|(?<=\d))(?P<axis>[xyz])", re.IGNORECASE),
]


@dataclass(frozen=True)
class Tracks:
    """Positions with the labels of their axes, as `from_table` gives them.

    Attributes
    ----------
    positions : ndarray or list of ndarray
        A (time, agent, coordinate) array, or a list of them if there are several trials.
    agents, coordinates : list of str
        The names along the last two axes.

    Examples
    --------
    >>> import gemergence as ge
    >>> import pandas as pd
    >>> table = pd.DataFrame({"x1": [0, 1], "y1": [0, 2], "x2": [5, 6], "y2": [5, 7]})
    >>> tracks = ge.trajectories.from_table(table)
    >>> tracks.agents, tracks.coordinates
    (['1', '2'], ['x', 'y'])
    """

    positions: Floats | list[Floats]
    agents: list[str]
    coordinates: list[str]

    def longest(self, count: int) -> "Tracks":
        """Keep the `count` agents that are seen in the most frames.

        Parameters
        ----------
        count : int
            How many agents to keep, at least 2.

        Returns
        -------
        Tracks
            The same frames, with those agents in their original order.
        """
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

    Parameters
    ----------
    table : DataFrame
        The tracking data.
    coordinates : list of str, optional
        The columns that hold the position.
    time, agent, trial : str, optional
        The columns that say when, whose and in which trial a row is.

    Returns
    -------
    Tracks
        The positions, with NaN wherever an agent has no row.

    Examples
    --------
    >>> import gemergence as ge
    >>> import pandas as pd
    >>> table = pd.DataFrame({"frame": [0, 0, 1, 1], "id": [7, 9, 7, 9], "x": [0, 5, 1, 6]})
    >>> ge.trajectories.from_table(table).positions.shape
    (2, 2, 1)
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
    rows = trial_rows(wide)
    trials = np.split(np.ascontiguousarray(stacked[rows.order]), rows.lengths.cumsum()[:-1])
    return Tracks(trials if len(trials) > 1 else trials[0], [str(a) for a in agents], names)


def _lengthen(table: pd.DataFrame) -> pd.DataFrame:
    """A long table from one whose columns are named like x1 and y1, or fish_x and fish_y."""
    for pattern in _AGENT_AND_AXIS:
        found = {name: match for name in table if (match := pattern.fullmatch(str(name)))}
        pairs = [(match["axis"].lower(), match["agent"]) for match in found.values()]
        axes, agents = ({pair[i] for pair in pairs} for i in (0, 1))
        if len(agents) > 1 and len(set(pairs)) == len(pairs) == len(axes) * len(agents):
            if table.index.names[-1] in (None, "trial"):  # The rows' order is their time.
                table = table.set_index(pd.RangeIndex(len(table), name="row"), append=True)
                table = table.droplevel(0) if table.index.names[0] is None else table
            columns = pd.MultiIndex.from_tuples(pairs, names=[None, "agent"])
            return table[list(found)].set_axis(columns, axis="columns").stack(future_stack=True)
    raise DataError(
        "The table has neither a column of agents nor columns named like x1, y1, x2, y2. "
        "Name the column of agents with ",
        Remedy("agent"),
    )


def _coordinates(table: pd.DataFrame) -> list[str]:
    found = {
        name: match[3].lower() for name in table if (match := _COORDINATE.fullmatch(str(name)))
    }
    if not found or len(set(found.values())) < len(found):
        known = ", ".join(map(repr, table.columns))
        raise DataError(
            f"Which of {known} are the coordinates? Name them with ", Remedy("coordinates")
        )
    by_agent = table[list(found)].groupby(level="agent")
    moves = (by_agent.max() != by_agent.min())[by_agent.count() > 0].any()
    return sorted((name for name in found if moves[name] or not moves.any()), key=found.__getitem__)


def series(
    positions: Positions,
    origin: ArrayLike,
    *,
    names: Sequence[str] | None = None,
    centre: Callable[[Floats], Floats] | None = None,
    box: ArrayLike | None = None,
    fill: int = 0,
    smooth: int = 1,
    difference: bool = False,
) -> pd.DataFrame:
    """Each agent's distance from `origin`, and that of their centre in the column "centre".

    With `functools.partial` this is the `series` that `agent_null` takes.

    Parameters
    ----------
    positions : array or list of arrays
        (time, agent, coordinate), or a list of those with one for each trial.
    origin : array_like
        The point to measure from, such as the middle of the arena. The result depends on it, so
        there is no default.
    names : list of str, optional
        The agents' names. By default they are "agent 0", "agent 1" and so on.
    centre : callable, optional
        A function from (time, agent, coordinate) to (time, coordinate). The default is the centre
        of mass, which is NaN while any agent is missing.
    box : float, list of float or False, optional
        The side of a periodic box, or its side along each axis, with infinity for an axis that
        doesn't wrap round. Distances and the default centre are then taken the short way round.
        Positions that seem to wrap round are refused unless this is given, or is False.
    fill : int
        Interpolate positions across gaps of up to this many frames.
    smooth : int
        Average positions over this many frames: the present one and those before it.
    difference : bool
        Give each distance's change since the frame before.

    Returns
    -------
    DataFrame
        A column for each agent and one for the centre. Several trials get a `trial` index.

    Examples
    --------
    >>> import gemergence as ge
    >>> ge.trajectories.series([[[3, 4], [-3, 4]]], origin=(0, 0))
       agent 0  agent 1  centre
    0      5.0      5.0     4.0
    """
    trials = _trials_of(positions)
    _, agents, dimensions = trials[0].shape
    point = np.asarray(origin, dtype=float).ravel()
    if len(point) != dimensions or not np.isfinite(point).all():
        raise DataError(f"The origin needs {dimensions} finite coordinates, as the positions have")
    columns = [f"agent {i}" for i in range(agents)] if names is None else list(names)
    if len(columns) != agents:
        raise DataError(f"There are {len(columns)} names for {agents} agents")

    sides = None if box is None or box is False else boxes.checked_box(box, dimensions)
    blocks = []
    for trial in trials:
        if box is None:
            boxes.refuse_undeclared_box(trial)
        if sides is None:
            trial = cleaned(trial, fill, smooth)
            middle = centre(trial) if centre else np.einsum("tac->tc", trial) / agents
        else:
            if fill or smooth != 1:  # A mean across an edge would land in the middle of the box.
                trial = cleaned(boxes.unwrapped(trial, sides), fill, smooth)
            middle = centre(trial) if centre else boxes.centre_in_box(trial, sides)
        offsets = np.concatenate([trial, middle[:, None]], axis=1) - point
        offsets = offsets if sides is None else boxes.shortest(offsets, sides)
        distances = np.sqrt(np.einsum("tac,tac->ta", offsets, offsets))
        blocks.append(cleaned(distances, difference=difference))
    index = None
    if len(blocks) > 1:
        numbers = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
        index = pd.Index(numbers, name="trial")
    return pd.DataFrame(np.concatenate(blocks), index, [*columns, MACRO], copy=False)


def _trials_of(positions: Positions) -> list[Floats]:
    if isinstance(positions, Tracks | pd.DataFrame):
        raise DataError("Pass an array of positions, such as from_table(table).positions")
    trials = [np.asarray(trial, dtype=float) for trial in position_trials(positions)]
    if trials[0].ndim != 3:  # One array of several trials, or one trial as a list of frames.
        stacked = np.asarray(trials[0] if len(trials) == 1 else trials)
        trials = list(stacked) if stacked.ndim == 4 else [stacked]
    for trial in trials:
        if trial.ndim != 3 or trial.shape[2] > 3 or trial.shape[1:] != trials[0].shape[1:]:
            raise DataError(
                f"Positions must be (time, agent, coordinate), with up to 3 coordinates and the "
                f"same agents in every trial, not {trial.shape}"
            )
    return trials
