"""Shifting each agent in time, without losing a row.

A *row* is one frame to be predicted, with the `order` frames before it. Shifting an agent's frames
round would leave a seam where its end meets its beginning, and the rows across that seam would be
lost. Its gaps would move as well, and spoil rows that were whole. Fewer rows give a higher value by
chance alone, so the copies would not be comparable with the group.

So whole rows are shifted instead. Every copy then holds exactly the group's rows, paired anew.
"""

from typing import NamedTuple

import numpy as np

from gemergence.arrays import Floats, Ints
from gemergence.series import boxes
from gemergence.series.motion import Motion, lengths

# Agents roam if they get this many times as far, in mean square, in half of the recording as in an
# eighth of it. The ratio is 4 for a free random walk, and 1 in an arena that is crossed often.
_ROAMING = 3.0


class Stretches(NamedTuple):
    """A motion in pieces. The first `order` frames of each serve only as lags."""

    motion: Motion
    lengths: Ints


class Shifter:
    """Makes copies of a group in which each agent runs through its trial from a different start."""

    def __init__(self, motion: Motion, rows: Ints, trials: Ints, order: int) -> None:
        """`rows` are the frames to be predicted, and `trials` says which trial each lies in."""
        self._motion, self._rows, self._order = motion, rows, order
        _, firsts, self._trial, self._counts = np.unique(trials, True, True, True)
        self._first, self._count = firsts[self._trial, None], self._counts[self._trial, None]
        self._place = np.arange(len(rows))[:, None] - self._first  # Within its trial.
        self._agents = np.arange(motion.positions.shape[1])
        self.agents_roam = self._mean_square_move(1 / 2) > _ROAMING * self._mean_square_move(1 / 8)

    def unshifted(self) -> Stretches:
        """The group itself."""
        return self._shifted_by(np.zeros((len(self._counts), len(self._agents)), dtype=int))

    def shifted(self, rng: np.random.Generator) -> Stretches:
        """A copy, with a random shift for each agent in each trial."""
        shape = len(self._counts), len(self._agents)
        return self._shifted_by(rng.integers(self._counts[:, None], size=shape))

    def _shifted_by(self, shifts: Ints) -> Stretches:
        shifts = shifts[self._trial]
        has_wrapped = self._place + shifts >= self._count
        rows = self._rows[self._first + self._place + shifts - has_wrapped * self._count]
        # A new stretch begins wherever any agent's row doesn't follow on from its last one.
        begins = np.r_[True, (np.diff(rows, axis=0) != 1).any(axis=1)]
        n_frames = 1 + self._order * begins
        row_of = np.repeat(np.arange(len(rows)), n_frames)
        lag = n_frames.cumsum()[row_of] - 1 - np.arange(len(row_of))
        motion = self._motion.at(rows[row_of] - lag[:, None])
        if self.agents_roam:
            # Agents that drift away would be scattered along their routes. Instead each sets out
            # from its true starting place, and goes on from wherever it is when its rows wrap.
            joins = self._first + has_wrapped * (self._count - 1)
            moves = self._positions(joins) - self._positions(self._first + shifts)
            motion = motion._replace(positions=motion.positions + moves.take(row_of, axis=0))
        sizes = np.diff(np.flatnonzero(begins), append=len(rows)) + self._order
        return Stretches(motion, sizes)

    def _positions(self, rows: Ints) -> Floats:
        """Each agent's position at its own row numbers, given as (row, agent)."""
        positions = self._motion.positions
        cells = self._rows[rows] * len(self._agents) + self._agents
        return positions.reshape(-1, positions.shape[2]).take(cells, axis=0)

    def _mean_square_move(self, share: float) -> float:
        """How far agents get in this `share` of a trial."""
        apart = (share * self._count).astype(int)
        early = np.flatnonzero(self._place + apart < self._count)[:, None]
        moves = self._positions(early + apart[early[:, 0]]) - self._positions(early)
        if (sides := self._motion.sides) is not None:
            moves = boxes.shortest(moves, sides)
        return float(np.mean(lengths(moves) ** 2))
