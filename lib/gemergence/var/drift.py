"""A run of rows over which several variables sit away from their usual levels together.

A step and a step back leave such a run, and so does a filter's start-up at the edge of a recording.
It is too brief to show in the spectrum, and too gentle to show in any one row, but each variable
then tells the others that it is going on. That is a false link.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from gemergence.arrays import Ints
from gemergence.series.recording import Recording, Terms
from gemergence.var.design import Design
from gemergence.var.kernels.residuals import strongest_runs
from gemergence.var.lags import Lags
from gemergence.var.refusals import has_room
from gemergence.var.regression import Fit
from gemergence.var.residuals import Overview, Residuals
from gemergence.var.trials import can_fit_offsets

# As −ln(probability), after allowing for the number of runs. About 0.7% of clean data passes this.
_SURPRISING = 8.4
_PLACES_AT_AN_END = 0.3  # Filters leave their mark at the ends, so those are looked at most keenly.
_LEAST_BLOCKS = 8
_BRIEF = 1 / 8  # A drift over no more than this share of the rows can be left out.
_PIECES = 32  # The usual drift is measured over runs of at most this fraction of the rows.


class Drift(NamedTuple):
    """A run of blocks of rows, out of `blocks` in all."""

    start: int
    stop: int
    blocks: int

    @property
    def share(self) -> float:
        """The share of the rows that it covers."""
        return (self.stop - self.start) / self.blocks

    @property
    def is_at_an_end(self) -> bool:
        """Whether it is a short run that begins or ends the recording."""
        return self.share <= 2 * _BRIEF and (self.start == 0 or self.stop == self.blocks)


def shared_drift(overview: Overview) -> Drift | None:
    """The run in which the variables drift furthest, if chance can't explain it."""
    n, blocks = overview.sums.shape
    if n < 2 or blocks < _LEAST_BLOCKS:
        return None
    starts, widths, energies = strongest_runs(overview.sums, overview.squares, overview.counts)
    places = np.where(
        (starts == 0) | (starts + widths == blocks), _PLACES_AT_AN_END, blocks / widths
    )
    chances = chdtrc(n, energies) * places
    best = chances.argmin()
    if chances[best] > math.exp(-_SURPRISING):
        return None
    drift = Drift(int(starts[best]), int(starts[best] + widths[best]), blocks)
    # Linked variables drift together all the time, so the run must stand out from the usual drift.
    chance = chdtrc(n, energies[best] / _usual_variance(overview, drift)) * places[best]
    return drift if chance < math.exp(-_SURPRISING) else None


def brief_drift(recording: Recording) -> Ints:
    """The positions in a shared drift, if there is one that is short enough to leave out."""
    terms = Terms(offsets=can_fit_offsets(recording, 1))
    if has_room(recording, 1, 1):
        overview = Residuals(Fit(Design(Lags(recording, 1), 1, terms))).overview
        drift = shared_drift(overview)
        if drift and drift.share <= _BRIEF:
            first, end = (int(overview.counts[:block].sum()) for block in (drift.start, drift.stop))
            return recording.locate(1, np.arange(first, end)).position
    return np.empty(0, dtype=np.intp)


def _usual_variance(overview: Overview, drift: Drift) -> float:
    """How much the variables drift in the same direction elsewhere. It is 1 if they are unlinked.

    It is measured on differences between neighbouring runs, which a change of level leaves alone.
    """
    direction = overview.sums[:, drift.start : drift.stop].sum(axis=1)
    totals = np.r_[0, (direction / np.linalg.norm(direction) @ overview.sums).cumsum()]
    rows = np.r_[0, overview.counts.cumsum()]

    def over(width: int) -> float:
        middles = np.arange(width, drift.blocks - width + 1)
        middles = middles[
            np.minimum(abs(middles - drift.start), abs(middles - drift.stop)) >= width
        ]
        before, after = middles - width, middles + width
        differences = totals[after] - 2 * totals[middles] + totals[before]
        return float(np.mean(differences**2 / (rows[after] - rows[before])))

    # Long runs catch slow links, and short ones are many enough to give a steady estimate.
    longest = min(drift.stop - drift.start, max(drift.blocks // _PIECES, 1))
    return max(over(longest), over(-(-longest // 2)), over(1), 1.0)
