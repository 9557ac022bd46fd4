"""A look at what a fit leaves unexplained. If the fit is adequate, that is featureless noise."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import fft
from scipy.special import chdtrc

from gemergence.arrays import Floats, Ints
from gemergence.var.kernels.residuals import (
    fill_clipped,
    mean_products,
    own_residuals,
    sharpest_peak,
    strongest_block,
    summarise,
    summed_power,
)
from gemergence.var.regression import EXACT, Fit
from gemergence.var.scores import product

_LEAST_SAMPLE = 2048
_COARSE_POINTS = 256  # Slow changes are looked for in sums over this many blocks of all the rows.
_LEAST_BLOCK = 4
_WORTH_A_SECOND_LOOK = 4.0  # A peak that is less surprising than this can be dismissed at once.
_CLIPPED_AT = 5.0  # In deviations, so that a few wild values don't hide everything else.


class Overview(NamedTuple):
    """What one quick pass over all the rows shows."""

    sums: Floats  # Over each block of consecutive rows: (variable, block).
    squares: Floats
    counts: Floats  # How many rows each block has. The last may have fewer than the others.
    has_large_row: bool  # Whether some row is larger than Gaussian noise would usually make any.


class Residuals:
    """A fit's residuals, mixed so as to be uncorrelated at the same instant and of variance 1.

    Attributes
    ----------
    variables : ndarray
        The variables that have noise of their own. Each has a row in the arrays below.
    sample : ndarray
        The first few thousand residuals. A pattern that is too faint to show in these is too
        faint to make a link in the whole recording.
    """

    def __init__(self, fit: Fit, left_out: Ints | None = None) -> None:
        self.fit, rows = fit, fit.n_obs
        squares = fit.residual_products.diagonal()
        has_noise = squares > (10 * EXACT) ** 2
        if left_out is not None:
            has_noise[left_out] = False
        self.variables = np.flatnonzero(has_noise)
        norms = np.sqrt(squares[self.variables])
        products = fit.residual_products
        if len(norms) < len(squares):
            products = products[np.ix_(self.variables, self.variables)]
        self.correlation = products / norms / norms[:, None]
        self._standardise = fit.residual_weights[self.variables] * (rows**0.5 / norms[:, None])

        self._own, n, size = self._own_weights(), len(norms), _sample_size(fit)
        # The residuals come first, and then what each variable's own past leaves of it.
        weights = np.concatenate([inverse_root(self.correlation) @ self._standardise, self._own])
        self._sample = np.empty((2 * n, size), np.float32)
        for first, piece in self._pieces(weights, size):
            fill_clipped(self._sample, piece, first, _CLIPPED_AT)
        self.sample = self._sample[:n]

    def standardised(self, most: int | None = None) -> Floats:
        """All the residuals, or the first `most`, unmixed but of variance 1: (variable, row)."""
        return np.hstack([piece for _, piece in self._pieces(self._standardise, most)])

    @cached_property
    def overview(self) -> Overview:
        """A quick pass over all the rows, which looks at what each variable's own past leaves."""
        rows, n = self.fit.n_obs, len(self.variables)
        block = max(-(-rows // _COARSE_POINTS), _LEAST_BLOCK)
        counts = np.minimum(np.arange(rows, 0, -block, dtype=float), block)
        sums, squares = np.zeros((2, n, len(counts)))
        largest = max(summarise(x, first, sums, squares, block) for first, x in self._own_pieces())
        return Overview(sums, squares, counts, bool(chdtrc(n, largest) * rows < 0.1))

    @cached_property
    def clustering(self) -> float:
        """How much large residuals bunch together in time. It is 1 if their variance is constant.

        Bunching makes chance correlations larger. Their variance grows by this factor.
        """
        return max(mean_products(self.sample, self.fit.order + 3), 1.0)

    def colour(self, looks_for_peaks: bool = True) -> float:
        """How surprising the most marked feature of the spectra is, as −ln(probability).

        The residuals' spectrum should be flat. But a fit can hide a shared cycle or curve, by using
        each variable as a witness of it for the others. So the spectrum of what each variable's own
        past leaves is searched too, for a narrow peak.
        """
        n, fit = len(self.variables), self.fit

        def informative(transform: np.ndarray, rows: int) -> np.ndarray:
            # An intercept for each trial takes away the power at the lowest frequencies.
            intercepts = len(fit.design.counts)
            return transform[:, 1 if intercepts == 1 else 1 + intercepts * rows // fit.n_obs : -1]

        def peak(transform: np.ndarray, rows: int) -> float:
            # A cycle that starts afresh in each stretch spreads over as many frequencies.
            widest = min(
                2 * len(fit.recording.starts) * rows // fit.n_obs, transform.shape[1] // 32
            )
            return _peak_surprise(informative(transform, rows), max(widest, 2))

        size = self.sample.shape[1]
        flat = summed_power(informative(self._transform[:n], size))
        surprises = [strongest_block(flat, n, self.clustering)]
        if looks_for_peaks:
            surprises.append(peak(self._transform[n:], size))
        if looks_for_peaks and fit.n_obs > _LEAST_SAMPLE and fit.recording.independent_share == 1:
            slow = fft.rfft(self.overview.sums.astype(np.float32))
            surprises.append(peak(slow, fit.n_obs))
        return max(surprises)

    @cached_property
    def _transform(self) -> np.ndarray:
        return np.asarray(fft.rfft(self._sample))

    def own_precision(self, lags: int) -> tuple[Ints, Floats]:
        """Each variable regressed on its own last few values alone.

        This gives the entries of a window that each regression uses, with the present one last,
        and their weights in its residual, divided by that residual's sum of squares.
        """
        design = self.fit.design
        firsts = [lag * design.lags.per_lag for lag in range(min(design.order, lags))]
        columns = np.add.outer(
            self.variables, [*firsts, design.width - design.recording.n_variables]
        )
        products = design.gram[columns[:, :, None], columns[:, None]]
        ridge = 1e-13 * products[:, -1:, -1:] * np.eye(columns.shape[1])
        return np.asarray(columns), np.asarray(np.linalg.inv(products + ridge)[:, -1])

    def _own_weights(self) -> Floats:
        """The matrix that takes a window to what each variable's last two values leave of it."""
        (columns, precision), design = self.own_precision(2), self.fit.design
        weights = np.zeros((len(columns), design.width))
        scales = np.sqrt(design.n_rows / abs(precision[:, -1:]))
        weights[np.arange(len(columns))[:, None], columns] = precision * scales
        return weights

    @cached_property
    def autocorrelation(self) -> Floats:
        """The variables' mean correlation with their own past, at lags from 0."""
        n, size = self.sample.shape
        covariances = fft.irfft(summed_power(self._transform[:n]), size)[: size // 2]
        # Only lags within a stretch mean anything.
        reach = max(int(self.fit.recording.typical_length()) - self.fit.order - 1, 2)
        return np.asarray(covariances[:reach] / covariances[0])

    def _pieces(self, weights: Floats, most: int | None = None) -> Iterator[tuple[int, Floats]]:
        """`weights` times each chunk of windows, with the number of the chunk's first row."""
        first = 0
        for chunk in self.fit.design.chunks(most):
            yield first, product(weights, chunk.windows)
            first += chunk.windows.shape[1]

    def _own_pieces(self) -> Iterator[tuple[int, Floats]]:
        design, recording, n = self.fit.design, self.fit.recording, len(self.variables)
        if not design.has_one_term or n < recording.n_variables:
            yield from self._pieces(self._own)
            return
        # In the usual case the same can be had from the series alone, and much sooner.
        own, second = self._own, design.lags.per_lag
        by_earlier = own.diagonal(second) if design.order > 1 else np.zeros(n)
        constants = -(own @ design.means[:, 0])
        weights = np.array([own.diagonal(), by_earlier, own[:, -n:].diagonal(), constants]).T.copy()
        first = 0
        for rows in recording.chunks(design.order, n):
            yield first, own_residuals(recording.values, rows.position, weights)
            first += len(rows.position)


def _sample_size(fit: Fit) -> int:
    size, recording = max(_LEAST_SAMPLE, int(20 * fit.n_obs**0.5)), fit.recording
    if recording.independent_share < 1:
        # Trials less their mean mirror one another, which shows if many of them are used.
        size = min(size, fit.n_obs * max(recording.n_trials // 5, 1) // recording.n_trials)
    return int(fft.prev_fast_len(max(min(size, fit.n_obs), 1), real=True))


def inverse_root(correlation: Floats) -> Floats:
    """The symmetric matrix that makes variables with this correlation uncorrelated."""
    variances, directions = np.linalg.eigh(correlation)
    return np.asarray(directions / np.sqrt(np.maximum(variances, 1e-10)) @ directions.T)


def _peak_surprise(transform: np.ndarray, widest: int) -> float:
    """How surprising the sharpest peak is, given each series' Fourier transform."""
    peak = sharpest_peak(summed_power(transform), len(transform), widest)
    surprise = len(transform) * peak.evidence - math.log(peak.places)
    if surprise < _WORTH_A_SECOND_LOOK:
        return surprise
    # Series that drive one another rise and fall together near a resonance, and so count as fewer.
    beside = np.hstack([transform[:, peak.left : peak.start], transform[:, peak.stop : peak.right]])
    overlaps = abs(beside.conj().T @ beside).astype(float) ** 2
    powers = np.sqrt(overlaps.diagonal())
    independent = across_pairs(powers) / max(overlaps.sum() - overlaps.trace(), 1e-300)
    return float(np.clip(independent, 1, len(transform)) * peak.evidence - math.log(peak.places))


def across_pairs(values: Floats) -> Floats:
    """The sum of the products of every two different rows."""
    return np.asarray(values.sum(axis=0) ** 2 - (values**2).sum(axis=0))
