"""From tracked positions to micro and macro series.

Positions are a (time, agent, coordinate) array with NaN where an agent was not seen, or a list of
such arrays, one for each trial. Nothing here fills, smooths or differences unless it is told to,
because each of those changes the measures.
"""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gemergence.arrays import Floats
from gemergence.errors import DataError, Remedy
from gemergence.series import boxes
from gemergence.series.labelled import frames, objects, points, shapes, timeline
from gemergence.series.labelled.refusals import either, require
from gemergence.series.labelled.roles import Choices
from gemergence.series.positions import Positions, coordinate_trials
from gemergence.series.preprocessing import cleaned, prepare, remove_evoked
from gemergence.series.table import trial_rows
from gemergence.wording import listed

__all__ = ["MACRO", "Tracks", "from_table", "prepare", "remove_evoked", "series"]

MACRO = "centre"
_KM_PER_DEGREE = 111.195  # Along a great circle, on a sphere of the Earth's mean radius.


@dataclass(frozen=True)
class Tracks:
    """Positions with the labels of their axes, as `from_table` gives them.

    Attributes
    ----------
    positions : ndarray or list of ndarray
        A (time, agent, coordinate) array, or a list of them if there are several trials.
    agents, coordinates : list of str
        The names along the last two axes.
    notes : tuple of str
        A sentence on each thing that was done to the table, or noticed in it.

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
    notes: tuple[str, ...] = ()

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
        return replace(self, positions=positions, agents=[self.agents[i] for i in keep])


def from_table(
    table: pd.DataFrame,
    coordinates: Sequence[str] | None = None,
    *,
    time: str | None = None,
    agent: str | None = None,
    trial: str | None = None,
    part: str | None = None,
) -> Tracks:
    """Positions from a table with a row for each agent at each time, or columns x1, y1, x2…

    The table comes from `read_table`, or has its time, agent and trial as columns, which are found
    by their names unless given. The coordinates default to the columns named like x, y and z,
    less any along which no agent moves, such as a person's height. Longitude and latitude then
    become kilometres east and north of the agents' middle.

    Parameters
    ----------
    table : DataFrame or xarray object
        The tracking data.
    coordinates : list of str, optional
        The columns that hold the position.
    time, agent, trial : str, optional
        The columns that say when, whose and in which trial a row is.
    part : str, optional
        The body part that stands for each animal, if several animals have several. Of a single
        animal, the parts are the agents.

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
    table = shapes.with_joined_names(objects.to_frame(table) if objects.is_object(table) else table)
    table = table if any(table.index.names) else table.reset_index(drop=True)
    table = frames.settle(table, Choices(time, trial, agent, keeps_agents=True)).table
    notes = list(table.attrs.get("notes", ()))
    agents: points.Points
    if "agent" in table.index.names:
        names, part = (require(table, coordinates), part) if coordinates else _axes(table, part)
        wide = timeline.widen(table[names], notes)
        labels = table.index.unique("agent")
        agents = {str(a): {str(name): (name, a) for name in names} for a in labels}
    else:
        wide, agents = table, _side_by_side(table, coordinates)
    agents = _of_one_part(agents, part)
    positions = points.stacked(wide, agents)
    first = next(iter(agents.values()))
    tracks = _tidied(Tracks(positions, list(agents), list(first), tuple(notes)), bool(coordinates))
    source = first[tracks.coordinates[0]]
    if not coordinates and points.is_longitude(source[0] if isinstance(source, tuple) else source):
        tracks = _in_kilometres(tracks)

    positions, rows = np.asarray(tracks.positions), trial_rows(wide)
    notes = [*tracks.notes, *points.on_swaps(positions, wide.index)]
    trials = np.split(np.ascontiguousarray(positions[rows.order]), rows.lengths.cumsum()[:-1])
    return replace(
        tracks,
        positions=trials if len(trials) > 1 else trials[0],
        notes=tuple(dict.fromkeys(notes)),
    )


def _axes(table: pd.DataFrame, part: str | None) -> tuple[list[Hashable], str | None]:
    """The coordinates of a long table, and `part` if it is still to be found among the agents."""
    found = points.coordinates(table.columns)
    if part in found:
        return list(found[part].values()), None
    every = sorted((pair for axes in found.values() for pair in axes.items()), key=lambda p: p[0])
    if every and len({axis for axis, _ in every}) == len(every):
        return [name for _, name in every], part
    places = points.planar(table.columns)
    if len(places) == 1:
        return list(next(iter(places.values())).values()), part
    if parts := [label for label in places if label]:
        plain = [" or ", Remedy("coordinates", list(places[""].values()))] if "" in places else []
        raise DataError(*_which_part(parts), *plain)  # type: ignore[arg-type]
    numbers = table.select_dtypes("number").columns.tolist()
    agents = table.attrs.get("roles", {}).get("agent")
    as_trials = [". If each agent is a separate recording, pass ", Remedy("trial", agents)]
    raise DataError(
        f"Which of {listed(table.columns, 30)} are the coordinates? Name them, as in ",
        Remedy("coordinates", numbers[:2]),
        *(as_trials if agents else []),  # type: ignore[arg-type]
    )


def _which_part(parts: list[str]) -> tuple[str, str]:
    question = f"Which of the parts {listed(parts, 30)} stands for an animal? Choose one, as in "
    return question, either("part", *parts[:2])


def _side_by_side(table: pd.DataFrame, axes: Sequence[str] | None) -> points.Points:
    """The agents of a table whose columns are named like x1 and y1, or fish_x and fish_y."""
    if agents := points.side_by_side(table.columns):
        wanted = require(pd.DataFrame(columns=list(next(iter(agents.values())))), axes or [])
        return {a: {str(n): own[str(n)] for n in wanted or own} for a, own in agents.items()}
    if len(points.planar(table.columns)) == 1 or "" in points.planar(table.columns):
        raise DataError(
            "The table follows only one agent. If each has a file of its own, read them together, "
            "with a pattern such as 'video_id*.csv'. If a column says whose row it is, name it "
            "with ",
            Remedy("agent"),
        )
    raise DataError(
        "The table has neither a column of agents nor columns named like x1, y1, x2, y2. "
        "Name the column of agents with ",
        Remedy("agent"),
    )


def _of_one_part(agents: points.Points, part: str | None) -> points.Points:
    """Of agents that are named like "mouse.nose", those of one part, under their owners' names."""
    owners: dict[str, dict[str, str]] = {}
    for label in agents:
        owner, _, own_part = label.rpartition(".")
        if owner and not own_part.isdecimal():
            owners.setdefault(own_part, {})[owner] = label
    shared = [name for name, having in owners.items() if len(having) > 1]
    if part in shared:
        return {owner: agents[label] for owner, label in owners[part].items()}
    if len(shared) > 1 or (shared and part):
        raise DataError(*_which_part(shared))
    if part:
        raise DataError(f"No two animals have a part {part!r}. Leave out ", Remedy("part"))
    return agents


def _tidied(tracks: Tracks, keeps_axes: bool) -> Tracks:
    """Make gaps of infinite positions, and drop agents that are never seen and idle axes."""
    positions, notes = np.asarray(tracks.positions), list(tracks.notes)
    if (is_infinite := np.isinf(positions)).any():
        positions = np.where(is_infinite, np.nan, positions)
        notes.append("Took infinite positions for lost ones.")
    low, high = np.fmin.reduce(positions), np.fmax.reduce(positions)  # (agent, coordinate)
    is_seen, moves = ~np.isnan(low).all(axis=1), (high > low).any(axis=0)
    if not is_seen.any():
        raise DataError(f"No agent has a position in {listed(tracks.coordinates)}")
    agents, axes = np.array(tracks.agents), np.array(tracks.coordinates)
    if not is_seen.all():
        notes.append(f"Left out the agents that are never seen: {listed(agents[~is_seen])}.")
    plain = pd.Index([re.sub(r"\W+$", "", normalize("NFKC", a).casefold()) for a in tracks.agents])
    if plain.has_duplicates:
        alike = listed(agents[plain.duplicated(keep=False)])
        notes.append(f"{alike} are spelled almost alike, but were taken as different agents.")
    moves |= keeps_axes or not moves.any()
    positions = positions[:, is_seen][..., moves]
    return Tracks(positions, agents[is_seen].tolist(), axes[moves].tolist(), tuple(notes))


def _in_kilometres(tracks: Tracks) -> Tracks:
    """Degrees as distances on a flat map, which is true near the middle of the agents' range."""
    degrees = np.asarray(tracks.positions)[..., :2]
    seen = degrees[~np.isnan(degrees).any(axis=2)]
    if degrees.shape[2] < 2 or not len(seen) or abs(seen[:, 1]).max() > 90:
        return tracks
    east = np.degrees(np.angle(np.exp(1j * np.radians(seen[:, 0])).mean()))
    north = seen[:, 1].mean()
    offsets = (degrees - [east, north] + 180) % 360 - 180
    note = f"Positions are in km east and north of longitude {east:.5g}, latitude {north:.5g}."
    positions = offsets * [np.cos(np.radians(north)), 1] * _KM_PER_DEGREE
    return Tracks(positions, tracks.agents, ["km east", "km north"], (*tracks.notes, note))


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
    return coordinate_trials(positions)
