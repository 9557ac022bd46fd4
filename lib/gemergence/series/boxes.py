"""Positions in a periodic box, where an agent that leaves by one side returns by the other."""

import numpy as np
from numpy.typing import ArrayLike

from gemergence.arrays import Floats
from gemergence.errors import DataError, Remedy
from gemergence.series.wrapping import wrapping


def checked_box(box: ArrayLike, dimensions: int) -> Floats:
    """The box's side along each axis. It is infinite along an axis that doesn't wrap round."""
    sides = np.asarray(box, dtype=float).ravel()
    if len(sides) not in (1, dimensions) or not (sides > 0).all():
        raise DataError(f"box must be one positive length, or one for each of {dimensions} axes.")
    return np.broadcast_to(sides, dimensions)


def shortest(offsets: Floats, sides: Floats) -> Floats:
    """Each offset, taken the short way round the box."""
    return np.asarray(offsets - np.where(np.isinf(sides), 0, sides) * np.rint(offsets / sides))


def unwrapped(positions: Floats, sides: Floats) -> Floats:
    """(time, agent, coordinate) positions that go on past the box's edges, instead of leaping."""
    times = np.arange(len(positions))[:, None, None]
    last_seen = np.maximum.accumulate(np.where(np.isnan(positions), 0, times))
    steps = np.nan_to_num(np.diff(np.take_along_axis(positions, last_seen, axis=0), axis=0))
    laps = np.cumsum(shortest(steps, sides) - steps, axis=0)
    return np.concatenate([positions[:1], positions[1:] + laps])


def centre_in_box(positions: Floats, sides: Floats) -> Floats:
    """The (time, coordinate) place with the least summed squared distance to the agents."""
    centres, n = positions.mean(axis=1), positions.shape[1]
    for axis in np.flatnonzero(np.isfinite(sides)):
        side, ordered = sides[axis], np.sort(positions[..., axis] % sides[axis], axis=1)
        # Cut the circle before each agent in turn, which moves those before it on by one side.
        sums = ordered.sum(axis=1, keepdims=True) + side * np.arange(n)
        moved = side * (2 * ordered + side)
        best = np.argmin(moved.cumsum(axis=1) - moved - sums**2 / n, axis=1, keepdims=True)
        centres[:, axis] = np.take_along_axis(sums, best, axis=1)[:, 0] / n % side
    return np.asarray(centres)


def refuse_undeclared_box(positions: Floats) -> None:
    """Refuse (time, agent, coordinate) positions that leap from one edge to the opposite one."""
    if len(positions) < 3:
        return
    tracks = np.ascontiguousarray(positions.T)  # (coordinate, agent, time)
    series = tracks.reshape(len(tracks), -1)
    spans = np.fmax.reduce(series, axis=1) - np.fmin.reduce(series, axis=1)
    if not (abs(np.diff(tracks)) > spans[:, None, None] / 2).any():
        return
    is_seen = np.pad(~np.isnan(tracks).any(axis=0), [(0, 0), (1, 1)])
    agents, edges = np.nonzero(np.diff(is_seen))
    starts, lengths = agents[::2] * len(positions) + edges[::2], edges[1::2] - edges[::2]
    if wrapping(series / np.maximum(spans, 1e-300)[:, None], starts, lengths, spans).any():
        raise DataError(
            "Agents leap from one edge to the opposite one, as they do in a periodic box. Give the "
            "box's side, which seems to be about ",
            Remedy("box", float(f"{spans.max():.2g}")),
            ". If there is no box, pass ",
            Remedy("box", False),
            ".",
        )
