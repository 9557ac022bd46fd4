"""What chance alone gives in a band of frequencies (Gutknecht and Barnett 2023).

With no link, a target's weights W on the source are only sampling error, and the band's value is
nearly W M Wᵀ. Here M is the mean over the band of the state's spectrum (see `Curves`). That is a
sum of χ² variables, weighted by M's eigenvalues. Its mean is the floor, and its tail the p-value.

The size of W is taken from the link's test over all frequencies, and only its direction from the
fit. So a band's test allows for all that the link's does, from changing variance to filters.
"""

import numpy as np
from scipy.special import chdtri, ndtr

from gemergence.arrays import Floats
from gemergence.var.spectra import Curves

_BISECTIONS = 45


def as_chi_squares(pvalue: Floats, statistic: Floats, df: Floats, test: str) -> Floats:
    """The χ² that would give each p-value, however the test came by it."""
    beyond_floats = statistic * df if test == "F" else statistic
    return np.where(pvalue > 1e-300, chdtri(df, pvalue), beyond_floats)


def hidden_in_band(curves: Curves, start: float, stop: float) -> Floats:
    """M: the mean of the state's spectrum between two frequencies, in radians per sample.

    The state's covariance at lag k is Aᵏ P, and Σ Aᵏ exp(ikω) / k is a logarithm, so the spectrum's
    integral has a closed form in A's eigenvalues.
    """
    roots, vectors = np.linalg.eig(curves.transition)
    first, last = (
        np.log(1 - roots * np.exp(-1j * angle)) - np.log(1 - roots * np.exp(1j * angle))
        for angle in (start, stop)
    )
    means = (last - first) / (2j * (stop - start))
    later = ((vectors * means[:, None]) @ np.linalg.solve(vectors, curves.hidden)).real
    return np.asarray(curves.hidden + later + later.mT)


def band_pvalues(curves: Curves, hidden: Floats, values: Floats, chi_squares: Floats) -> Floats:
    """Each link's p-value, given M, its value in the band, and its χ² over all frequencies."""
    assert curves.tested is not None and curves.to_tested is not None
    members = curves.weights.shape[1]
    weighing = curves.to_tested @ hidden @ curves.to_tested.mT
    in_band = _weighed(curves.tested, weighing) / (curves.tested**2).sum(axis=(1, 2))
    # A link that is strong at other frequencies adds far more to W M Wᵀ than to the band's value,
    # since it also shifts the phase of the target's own noise. Only the value's part counts.
    counted = members * np.expm1(values / members) / _weighed(curves.weights, hidden)
    statistics = chi_squares * in_band * np.clip(np.nan_to_num(counted), 0, 1)
    weights = np.asarray(np.linalg.eigvalsh(weighing))
    return weighted_chi_square_tail(statistics, weights, members)


def _weighed(weights: Floats, matrix: Floats) -> Floats:
    return np.asarray(((weights @ matrix) * weights).sum(axis=(1, 2)))


def weighted_chi_square_tail(observed: Floats, weights: Floats, df: int) -> Floats:
    """The chance that Σ weight × χ²(df) exceeds each `observed`. `weights` has a row for each.

    This is Lugannani and Rice's saddlepoint formula. Unlike a gamma distribution with the same mean
    and variance, it is right to a few per cent far into the tail, where corrected tests look.
    """
    largest = weights.max(axis=1)
    weights, observed = np.maximum(weights / largest[:, None], 0), observed / largest
    observed = np.maximum(observed, 1e-12)
    # Find the s at which the slope of K(s) = −(df / 2) Σ ln(1 − 2 s weight) is the observed value.
    # The search is over ln(1 − 2s), in which the slope is Σ df weight / (1 − 2 s weight).
    low, high = np.log(df / observed), np.log(df * weights.shape[1] / observed + 1)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        spans = 1 - weights + weights * np.exp(middle)[:, None]
        is_steep = df * (weights / spans).sum(axis=1) > observed
        low, high = np.where(is_steep, middle, low), np.where(is_steep, high, middle)
    # At the mean, where s is 0, the formula is 0 / 0. A point just beside it serves as well.
    point = np.where(abs(middle) < 1e-4, 1e-4, -np.expm1(middle) / 2)
    spans = np.where(abs(middle)[:, None] < 1e-4, 1 - 2e-4 * weights, spans)
    slope = df * (weights / spans).sum(axis=1)
    distance = np.sign(point) * np.sqrt(2 * point * slope + df * np.log(spans).sum(axis=1))
    scaled = point * np.sqrt(2 * df * ((weights / spans) ** 2).sum(axis=1))
    density = np.exp(-(distance**2) / 2) / np.sqrt(2 * np.pi)
    return np.asarray(np.clip(ndtr(-distance) + density * (1 / scaled - 1 / distance), 0, 1))
