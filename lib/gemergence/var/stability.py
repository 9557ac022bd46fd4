"""Whether an autoregression is stable: whether every shock to it fades with time."""

from contextlib import suppress

import numpy as np

from gemergence.arrays import Floats

LARGEST_STABLE_ROOT = 1 - 1e-9
_MOST_SOLVED_IN_FULL = 128  # Finding every root takes too long for more lags than this in all.
_STEPS = 8


def companion(coefficients: Floats) -> Floats:
    """The matrix that moves all lags on by a step, given [lag, target, source] coefficients.

    Any axes before those three stack several models.
    """
    *stack, order, n, _ = coefficients.shape
    matrix = np.empty((*stack, order * n, order * n))
    matrix[:] = np.eye(order * n, k=-n)
    matrix[..., :n, :] = coefficients.swapaxes(-3, -2).reshape(*stack, n, -1)
    return matrix


def spectral_radius(coefficients: Floats) -> float:
    """The largest *root*: the factor by which the slowest shock shrinks at each step."""
    if len(coefficients) * coefficients.shape[1] > _MOST_SOLVED_IN_FULL:
        from scipy.sparse.linalg import ArpackError  # This is slow to import, and seldom needed.

        # The search fails if many roots are exactly as large, as in a model made by hand.
        with suppress(ArpackError):
            return _largest_root(coefficients)
    return float(abs(np.linalg.eigvals(companion(coefficients))).max())


def _largest_root(coefficients: Floats) -> float:
    """Search for the largest roots alone. Several steps at once spread them further apart."""
    from scipy.sparse.linalg import LinearOperator, eigs

    weights = np.hstack(list(coefficients))
    n, size = weights.shape

    def several_steps(lags: Floats) -> Floats:
        for _ in range(_STEPS):
            lags = np.concatenate([weights @ lags, lags[:-n]])
        return lags

    steps = LinearOperator((size, size), several_steps, dtype=float)
    start = np.random.default_rng(0).standard_normal(size)
    roots = eigs(steps, k=4, v0=start, maxiter=100, tol=1e-10, return_eigenvectors=False)
    return float(abs(roots).max() ** (1 / _STEPS))
