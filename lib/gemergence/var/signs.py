"""Signs that a short, linear autoregression doesn't describe the data.

Each is quick to look for, and shows by chance in well under 1% of well-behaved recordings.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import fft

from gemergence.arrays import Ints
from gemergence.var.residuals import Residuals

_LEAST_ROWS = 32  # Fewer rows than this show no pattern.
_SURPRISING = 6.0  # As −ln(probability), after allowing for the number of places looked in.
_LEAST_CORRELATION = 0.03  # A fainter correlation with the past than this is harmless.
_SMOOTH = 0.005  # A series is very smooth if less than this share of each step is a surprise.
_STRONG_CORRELATION = 0.25
_SHORT_SAMPLE = 512  # Only strong effects are looked for in the costlier ways, so this is enough.
_MOST_FOR_PRODUCTS = 24  # With more variables than this, only their squares are tried.


class DistantLink(NamedTuple):
    """A correlation between residuals that lie further apart than the model reaches."""

    source: int
    target: int
    lag: int


def has_long_memory(residuals: Residuals, looks_for_peaks: bool = True) -> bool:
    """Whether the series remember more than the model does, as after a filter or under a cycle.

    That leaves a peak or a hole in the residuals' spectrum, or correlates them with their past.
    """
    n, size = residuals.sample.shape
    if not n or size < _LEAST_ROWS:
        return False
    if _is_very_smooth(residuals) or residuals.colour(looks_for_peaks) > _SURPRISING:
        return True
    # An intercept for each trial correlates its residuals by about −1 / its length.
    by_intercepts = 2 * len(residuals.fit.design.counts) / residuals.fit.n_obs
    excess = abs(residuals.autocorrelation[1:]) - by_intercepts
    # What a model has just missed shows at the next two lags, so these are looked at most keenly.
    order, worth = residuals.fit.order, size * n / residuals.clustering
    for strongest, places in (
        (excess.max(), size / 2),
        (excess[order : order + 2].max(initial=0), 2),
    ):
        surprise = strongest**2 * worth / 2 - math.log(places)
        if strongest > _LEAST_CORRELATION and surprise > _SURPRISING - 2:
            return True
    return False


def _is_very_smooth(residuals: Residuals) -> bool:
    """Whether some variable's own past predicts its next step almost exactly."""
    fit, variables = residuals.fit, residuals.variables
    now, before = (products.diagonal()[variables] for products in fit.design.lags.products(1))
    steps = 2 * (1 - before / now)  # Their sum of squares, as a share of the variable's own.
    # In a series that is nearly all trend, its two ends outweigh the steps in that sum.
    limits = _SMOOTH * steps * (steps > 10 / fit.n_obs)
    if not (fit.residual_products.diagonal()[variables] < limits).any():
        return False
    _, precision = residuals.own_precision(fit.order)
    return bool((1 / precision[:, -1] < limits * now).any())


def distant_link(residuals: Residuals) -> DistantLink | None:
    """The strongest link at a lag beyond the model's order, if chance can't explain it."""
    n, size = residuals.sample[:, :_SHORT_SAMPLE].shape
    order, reach = residuals.fit.order, size // 4
    if n < 2 or reach <= order or size < _LEAST_ROWS:
        return None
    transform = fft.rfft(residuals.sample[:, :size])
    strongest, found = 0.0, (0, 0, 0)
    sources_at_a_time = max(256 // n, 1)
    for first in range(0, n - 1, sources_at_a_time):
        sources, targets = _pairs(n, first, first + sources_at_a_time)
        products = abs(fft.irfft(transform[targets] * transform[sources].conj(), size))
        products[:, : order + 1] = products[:, reach + 1 : -reach] = products[:, -order:] = 0
        pair, lag = divmod(int(products.argmax()), size)
        if products[pair, lag] > strongest:
            strongest = float(products[pair, lag])
            is_forward = lag <= reach
            ends = (sources[pair], targets[pair])[:: 1 if is_forward else -1]
            found = (*ends, lag if is_forward else size - lag)
    correlation = strongest / float(np.square(residuals.sample[:, :size]).sum()) * n
    surprise = correlation**2 * size / residuals.clustering / 2 - math.log(n * n * reach)
    # A shared cycle correlates each variable with its own past too, which a link doesn't.
    if surprise < _SURPRISING or correlation < 2 * abs(residuals.autocorrelation[order + 1 :]).max(
        initial=0
    ):
        return None
    source, target, lag = found
    return DistantLink(int(residuals.variables[source]), int(residuals.variables[target]), lag)


class Nonlinearity(NamedTuple):
    """A product of two variables' last values, which may be a square, that predicts a residual."""

    factors: tuple[int, int]
    target: int


def nonlinearity(residuals: Residuals) -> Nonlinearity | None:
    """The product that best predicts what the fit leaves, if chance can't explain it."""
    errors, recording = residuals.sample[:, :_SHORT_SAMPLE], residuals.fit.recording
    if not len(errors) or errors.shape[1] < _LEAST_ROWS:
        return None
    rows = recording.locate(residuals.fit.order, np.arange(errors.shape[1]))
    last = recording.values.take(rows.position - 1, axis=1).astype(np.float32)
    n = len(last)
    first, second = _pairs(n, 0, n, 0) if n <= _MOST_FOR_PRODUCTS else (np.arange(n),) * 2
    products = last[first] * last[second]
    products -= products.mean(axis=1, keepdims=True)
    # Each sum is weighed against its own terms, so that changing variance is not mistaken for it.
    scores = np.square(errors @ products.T) / (np.square(errors) @ np.square(products).T + 1e-30)
    target, pair = divmod(int(scores.argmax()), len(products))
    if scores[target, pair] / 2 - math.log(scores.size) < _SURPRISING:
        return None
    return Nonlinearity((int(first[pair]), int(second[pair])), int(residuals.variables[target]))


@lru_cache(maxsize=16)
def _pairs(n: int, start: int, stop: int, apart: int = 1) -> tuple[Ints, Ints]:
    """The pairs (i, j) of numbers below n, with i from `start` to `stop` and j ≥ i + `apart`."""
    firsts, seconds = np.nonzero(np.arange(start + apart, stop + apart)[:, None] <= np.arange(n))
    return firsts + start, seconds


def correlated_pair(residuals: Residuals) -> tuple[int, int, float] | None:
    """The two variables whose residuals correlate most at the same instant, if they do strongly."""
    names, n = residuals.fit.recording.names, len(residuals.variables)
    if n < 2:
        return None
    strengths = abs(residuals.correlation) - np.eye(n)
    if not names.is_unique:  # An angle's cosine and sine are one variable.
        codes = names.factorize()[0][residuals.variables]
        strengths[codes == codes[:, None]] = 0
    first, second = divmod(int(strengths.argmax()), n)
    strength = strengths[first, second]
    surprise = strength**2 * residuals.fit.df_residual / 2 - math.log(n * n)
    if strength < _STRONG_CORRELATION or surprise < _SURPRISING - 2:
        return None
    one, other = residuals.variables[[first, second]].tolist()
    return one, other, float(residuals.correlation[first, second])
