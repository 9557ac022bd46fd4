"""A regression's windows, with its other terms already regressed out.

Those terms are the intercepts and the *drivers*: a trend, and any covariates.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gemergence.arrays import Floats, Ints
from gemergence.series.recording import Rows, Terms
from gemergence.var.lags import Lags


class Chunk(NamedTuple):
    """Consecutive rows of a design."""

    windows: Floats  # (column, row)
    leverage: Floats  # What the intercepts and the drivers add to each row's leverage.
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
        self.n_terms = int(np.count_nonzero(self.counts))
        self._n_drivers = terms.trend + recording.n_covariates * (order + 1)

        self.gram, sums = lags.moments(order)
        self.has_one_term = not (terms.offsets or self._n_drivers)  # That is, one intercept.
        if not self.has_one_term:
            self._remove_terms()
        else:
            self.means = sums[:, None] / self.n_rows
            self.gram -= self.means * sums

    def chunks(self, most: int | None = None) -> Iterator[Chunk]:
        """The rows in order, or only the first `most` of them, a cache-sized piece at a time."""
        for rows in self.recording.chunks(self.order, self.width, most):
            if self.terms.offsets:
                intercept = self._intercept_of[rows.stretch]
                leverage = 1 / self.counts[intercept]
            else:
                intercept, leverage = np.zeros(len(rows.stretch), np.intp), 1 / self.counts
            windows = self.lags.windows(rows.position, self.order, self.means, intercept)
            if self._n_drivers:
                drivers = self._orthonormal @ (
                    self._drivers(rows) - self._driver_means[:, intercept]
                )
                windows -= self._slopes @ drivers
                leverage = leverage + (drivers**2).sum(axis=0)
            yield Chunk(windows, leverage, intercept)

    def _remove_terms(self) -> None:
        """Regress the windows on each intercept, and then on the drivers."""
        width = self.width + self._n_drivers
        sums, products = np.zeros((width, len(self.counts))), np.zeros((width, self._n_drivers))
        for rows in self.recording.chunks(self.order, width):
            drivers = self._drivers(rows)
            both = np.vstack([self.lags.windows(rows.position, self.order), drivers])
            intercept = self._intercept_of[rows.stretch]
            firsts = np.flatnonzero(np.diff(intercept, prepend=-1))
            sums[:, intercept[firsts]] += np.add.reduceat(both, firsts, axis=1)
            products += both @ drivers.T
        self.means, self._driver_means = np.split(sums / np.maximum(self.counts, 1), [self.width])
        self.gram -= self.means @ sums[: self.width].T
        if not self._n_drivers:
            return
        # Drivers may repeat one another, as a cycle's lags do, so only distinct mixes are kept.
        norms = np.sqrt(products[self.width :].diagonal()) + 1e-150
        products -= sums @ self._driver_means.T
        variances, mixes = np.linalg.eigh(products[self.width :] / norms / norms[:, None])
        is_distinct = variances > 1e-10
        self._orthonormal = (mixes[:, is_distinct] / np.sqrt(variances[is_distinct])).T / norms
        self._slopes = products[: self.width] @ self._orthonormal.T
        self.gram -= self._slopes @ self._slopes.T
        self.n_terms += int(is_distinct.sum())

    def _drivers(self, rows: Rows) -> Floats:
        """The time if there is a trend, and each covariate at every lag from 0."""
        drivers: list[np.ndarray] = [self.recording.times(rows)[None]] if self.terms.trend else []
        if (covariates := self.recording.covariates) is not None:
            drivers += [covariates[:, rows.position - lag] for lag in range(self.order + 1)]
        return np.vstack([np.empty((0, len(rows.position))), *drivers])
