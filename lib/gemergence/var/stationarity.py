"""The augmented Dickey–Fuller test of every variable at once.

It tests for a *unit root*: a series that wanders like a random walk, with no level to return to.
"""

from functools import cached_property

import numpy as np

from gemergence.arrays import Floats
from gemergence.series.recording import Recording
from gemergence.var.kernels.unit_roots import add_dickey_fuller_products, fill_t_statistics
from gemergence.var.mackinnon import unit_root_pvalue

_UNIT_ROOT_LEVEL = 0.05
_TREND_T = 3.0  # Chance passes this in 0.3% of stationary series.
_TREND_STATIONARY_LEVEL = 0.01
_OTHER_COLUMNS = 4  # The level, the intercept, time, and the change to be predicted.


class UnitRoots:
    """Each variable's Dickey–Fuller regression, with and without a trend."""

    def __init__(self, recording: Recording, lags: int | None = None) -> None:
        self.recording = recording
        typical_length = recording.typical_length()
        self.lags = min(4, int(typical_length ** (1 / 3) / 2)) if lags is None else lags
        self._rows = recording.n_rows(self.lags + 1)
        self._pvalues: dict[bool, Floats] = {}
        self.is_possible = self._rows > self.lags + _OTHER_COLUMNS

    def statistics(self, trend: bool) -> Floats:
        return self._t_statistics[:, int(trend)]

    def pvalues(self, trend: bool) -> Floats:
        if trend not in self._pvalues:
            statistics = self.statistics(trend).tolist()
            self._pvalues[trend] = np.array([unit_root_pvalue(t, trend) for t in statistics])
        return self._pvalues[trend]

    def suspects(self, trend: bool) -> np.ndarray:
        """Which variables may have a unit root."""
        return self.pvalues(trend) > _UNIT_ROOT_LEVEL

    @cached_property
    def drifting(self) -> np.ndarray:
        """Which variables show a trend, whether or not they also have a unit root."""
        return abs(self._t_statistics[:, 2]) > _TREND_T

    @cached_property
    def trending(self) -> np.ndarray:
        """Which variables are stationary about a trend."""
        if not any(self.drifting):
            return self.drifting
        return self.drifting & (self.pvalues(True) < _TREND_STATIONARY_LEVEL)

    @cached_property
    def _t_statistics(self) -> Floats:
        """For each variable: the level's t without a trend, its t with one, and the trend's t."""
        statistics = np.full((self.recording.n_variables, 3), np.nan)
        if self.is_possible:
            fill_t_statistics(statistics, self._products(), self._rows)
        return statistics

    def _products(self) -> Floats:
        recording, width = self.recording, self.lags + _OTHER_COLUMNS
        products = np.zeros((recording.n_variables, width, width))
        # Measuring from each trial's first value removes offsets, and keeps a random walk one.
        origins = recording.starts[recording.trials.searchsorted(recording.trials)]
        stretches = recording.starts, recording.lengths, recording.start_times, origins
        add_dickey_fuller_products(products, recording.values, *stretches)
        return products
