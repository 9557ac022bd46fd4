"""Whether an autoregression is stable: whether every shock to it fades with time."""

import numpy as np

from gemergence.arrays import Floats

LARGEST_STABLE_ROOT = 1 - 1e-9


def companion(coefficients: Floats) -> Floats:
    """The matrix that moves all lags on by a step, given [lag, target, source] coefficients.

    Any axes before those three stack several models.
    """
    *stack, order, n, _ = coefficients.shape
    matrix = np.tile(np.eye(order * n, k=-n), (*stack, 1, 1))
    matrix[..., :n, :] = coefficients.swapaxes(-3, -2).reshape(*stack, n, -1)
    return matrix


def spectral_radius(coefficients: Floats) -> float:
    """The largest *root*: the factor by which the slowest shock shrinks at each step."""
    return float(abs(np.linalg.eigvals(companion(coefficients))).max())
