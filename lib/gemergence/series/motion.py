"""How a group of agents moves, described in ways that need no origin, no axes and no units."""

from typing import NamedTuple

import numpy as np

from gemergence.arrays import Floats, Ints
from gemergence.series import boxes
from gemergence.series.preprocessing import cleaned

_ROUNDING = 1e-8  # A vector this much shorter than the usual one has no direction.


class Motion(NamedTuple):
    """Each array is (frame, agent, coordinate). Trials lie end to end."""

    positions: Floats  # In a periodic box they go on past its edges, and don't leap.
    velocities: Floats  # The step since the frame before, which is NaN if either is missing.
    headings: Floats  # The step's direction as a unit vector. It is zero for an agent at rest.
    sides: Floats | None  # Those of the periodic box, if there is one.

    def at(self, frames: Ints) -> "Motion":
        """The motion in which each agent is at its own frames, given as (frame, agent)."""
        _, agents, dimensions = self.positions.shape
        cells = frames * agents + np.arange(agents)
        positions, velocities, headings = (
            array.reshape(-1, dimensions).take(cells, axis=0)
            for array in (self.positions, self.velocities, self.headings)
        )
        return Motion(positions, velocities, headings, self.sides)

    def in_box(self) -> Floats:
        """The positions, brought back into the periodic box if there is one."""
        if self.sides is None:
            return self.positions
        return np.where(np.isinf(self.sides), self.positions, self.positions % self.sides)

    def from_centre(self) -> Floats:
        """Where each agent is, seen from the group's centre."""
        if self.sides is None:
            return np.asarray(self.positions - mean_over_agents(self.positions)[:, None])
        centre = boxes.centre_in_box(self.positions, self.sides)
        return boxes.shortest(self.positions - centre[:, None], self.sides)


def motion_of(trials: list[Floats], sides: Floats | None, fill: int, smooth: int) -> Motion:
    """The motion of tracked agents, after filling gaps and smoothing as far as asked."""
    if sides is not None:
        trials = [boxes.unwrapped(trial, sides) for trial in trials]
    trials = [cleaned(trial, fill, smooth) for trial in trials]
    velocities = np.concatenate([cleaned(trial, difference=True) for trial in trials])
    return Motion(np.concatenate(trials), velocities, directions(velocities), sides)


def lengths(vectors: Floats) -> Floats:
    """The length of each vector along the last axis."""
    return np.asarray(np.sqrt(vectors**2 @ np.ones(vectors.shape[-1])))


def directions(vectors: Floats) -> Floats:
    """Unit vectors, or zero for one that is only rounding error. NaN stays NaN."""
    sizes = lengths(vectors)
    least = _ROUNDING * np.nansum(sizes) / sizes.size
    return np.asarray(vectors / np.where(sizes > least, sizes, np.inf)[..., None])


def mean_over_agents(vectors: Floats) -> Floats:
    agents = vectors.shape[1]
    return np.full(agents, 1 / agents) @ vectors
