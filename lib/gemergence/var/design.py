"""A regression's windows, with its intercepts and trend already regressed out."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gemergence.arrays import Floats, Ints
from gemergence.series.recording import Rows, Terms
from gemergence.var.lags import Lags


class Chunk(NamedTuple):
    """Consecutive rows of a design."""

    windows: Floats  # (column, row)
    leverage: Floats  # What the intercepts and the trend add to each row's leverage.
    intercept: Ints  # Which intercept each row has.


class Design:
    """The windows of `lags` at one order. `gram` is their matrix of cross products."""

    def __init__(self, lags: Lags, order: int, terms: Terms) -> None:
        self.lags, self.order, self.terms = lags, order, terms
        self.recording = recording = lags.recording
        self.width = lags.width(order)
        self.n_rows = recording.n_rows(order)
        self._intercept_of = recording.trials if terms.offsets else 0 * recording.trials
        self.counts = np.array([self.n_rows])  # How many rows each intercept has.
        if terms.offsets:
            self.counts = np.bincount(recording.trials, np.maximum(recording.lengths - order, 0))
        self.n_terms = int(np.count_nonzero(self.counts)) + terms.trend

        self.gram, sums = lags.moments(order)
        if any(terms):
            self._remove_terms()
        else:
            self._means = sums[:, None] / self.n_rows
            self.gram -= self._means * sums

    def chunks(self) -> Iterator[Chunk]:
        """The rows in order, a cache-sized piece at a time."""
        for rows in self.recording.chunks(self.order, self.width):
            if self.terms.offsets:
                intercept = self._intercept_of[rows.stretch]
                leverage = 1 / self.counts[intercept]
            else:
                intercept, leverage = np.zeros(len(rows.stretch), np.intp), 1 / self.counts
            windows = self.lags.windows(rows.position, self.order, self._means, intercept)
            if self.terms.trend:
                time = (self.recording.times(rows) - self._mean_times[intercept]) / self._time_norm
                windows -= self._slopes[:, None] * time
                leverage = leverage + time**2
            yield Chunk(windows, leverage, intercept)

    def _remove_terms(self) -> None:
        """Regress the windows on each intercept and then, if there is a trend, on time."""
        sums = np.zeros((self.width + 1, len(self.counts)))
        with_time = np.zeros(self.width + 1)
        for rows in self.recording.chunks(self.order, self.width):
            timed = self._windows_and_time(rows)
            intercept = self._intercept_of[rows.stretch]
            firsts = np.flatnonzero(np.diff(intercept, prepend=-1))
            sums[:, intercept[firsts]] += np.add.reduceat(timed, firsts, axis=1)
            with_time += timed @ timed[-1]
        means = sums / np.maximum(self.counts, 1)
        self._means, self._mean_times = means[:-1], means[-1]
        self.gram -= self._means @ sums[:-1].T
        if self.terms.trend:
            with_time -= sums @ self._mean_times
            self._time_norm = np.sqrt(max(with_time[-1], 1e-6))
            self._slopes = with_time[:-1] / self._time_norm
            self.gram -= np.outer(self._slopes, self._slopes)

    def _windows_and_time(self, rows: Rows) -> Floats:
        return np.vstack([self.lags.windows(rows.position, self.order), self.recording.times(rows)])
