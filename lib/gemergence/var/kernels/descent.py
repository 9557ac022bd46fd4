"""Walking downhill in dynamical dependence, from one starting macro.

A macro is a (component, variable) matrix L. In units where the noise's covariance is the identity,
and with S(ω) the spectral matrix (Barnett and Seth 2023):

    dependence = mean over ω of ln det(L S(ω) Lᵀ) − ln det(L Lᵀ)

The last term has the form of the others, with the identity for S. So all of it is one weighted sum
of log determinants, over the `matrices` and `weights` that `var.projections` lays out.
"""

import numpy as np

from gemergence.arrays import Floats
from gemergence.jit import kernel

_REMEMBERED = 12  # How many past steps inform the guess at the curvature.
_ENOUGH = 1e-4  # A step must gain this share of what its slope promised (Armijo's rule).
_MOST_HALVINGS = 20


@kernel(fastmath=True)
def dependence(macro: Floats, matrices: Floats, weights: Floats) -> tuple[float, Floats]:
    """Σ weight × ln det(L S Lᵀ), and its gradient Σ weight × 2 Re[(L S Lᵀ)⁻¹ L S].

    `matrices` is S as (column, row, frequency), with all real parts before all imaginary ones.
    Frequency comes last so that each loop over it runs in vector registers.
    """
    (k, n), size = macro.shape, len(weights)
    seen = np.empty((n, k, 2 * size))  # L S, a column at a time: BLAS is fastest on small pieces.
    for column in range(n):
        np.dot(macro, matrices[column], seen[column])
    own = np.dot(macro, seen.reshape(n, -1)).reshape(k, k, 2, size)  # L S Lᵀ
    value = _invert(own, weights)
    for parts in own.reshape(-1, size):
        for f in range(size):
            parts[f] *= 2 * weights[f]
    # The inverse is Hermitian, so the real part of its product is a plain sum over both parts.
    return value, np.dot(own.reshape(k, -1), seen.reshape(n, -1).T)


@kernel(fastmath=True, error_model="numpy")
def _invert(matrices: Floats, weights: Floats) -> float:
    """Invert positive definite matrices in place, by Gauss and Jordan's method.

    They are (row, column, real or imaginary, frequency). Returns Σ weight × ln det.
    """
    k, size = len(matrices), len(weights)
    real, imaginary, total = np.empty(size), np.empty(size), 0.0
    for pivot in range(k):
        top = matrices[pivot]
        for f in range(size):
            total += weights[f] * np.log(max(top[pivot, 0, f], 1e-300))
        for f in range(size):
            real[f] = 1 / top[pivot, 0, f]
            top[pivot, 0, f], top[pivot, 1, f] = 1.0, 0.0
        for column in range(k):
            for f in range(size):
                top[column, 0, f] *= real[f]
                top[column, 1, f] *= real[f]
        for other in range(k):
            if other == pivot:
                continue
            row = matrices[other]
            for f in range(size):
                real[f], imaginary[f] = row[pivot, 0, f], row[pivot, 1, f]
                row[pivot, 0, f] = row[pivot, 1, f] = 0.0
            for column in range(k):
                for f in range(size):
                    re, im = top[column, 0, f], top[column, 1, f]
                    row[column, 0, f] -= real[f] * re - imaginary[f] * im
                    row[column, 1, f] -= real[f] * im + imaginary[f] * re
    return total


@kernel
def descend(
    start: Floats, matrices: Floats, weights: Floats, reach: Floats, most_steps: int, flat: float
) -> tuple[Floats, float, bool]:
    """Go down from `start` by L-BFGS, until the gradient's length is below `flat`.

    `reach` is a first guess at how far to go along each mix of the variables for a given slope.
    Returns the macro reached, its dependence, and whether it stopped before `most_steps`. SciPy's
    L-BFGS would spend several times as long in calling `dependence` as that takes to run.
    """
    here, size = start.copy(), start.size
    value, gradient = dependence(here, matrices, weights)
    moves, changes, count = np.empty((_REMEMBERED, size)), np.empty((_REMEMBERED, size)), 0
    for _ in range(most_steps):
        slopes = gradient.reshape(size)
        if _dot(slopes, slopes) < flat**2:
            return here, value, True
        uphill, length = _newton_step(slopes, moves, changes, count, reach), 1.0
        for _ in range(_MOST_HALVINGS):
            there = here.copy()
            _add(there.reshape(size), -length, uphill)
            new_value, new_gradient = dependence(there, matrices, weights)
            if new_value < value - _ENOUGH * length * _dot(uphill, slopes):
                break
            length /= 2
        else:  # Any gain that is left is lost in rounding.
            return here, value, True
        _add(slopes, -1.0, new_gradient.reshape(size))  # Now it is the fall in the gradient.
        if _dot(uphill, slopes) > 0:  # Only a step along which the ground curves up is remembered.
            for i in range(size):
                moves[count % _REMEMBERED, i] = length * uphill[i]
                changes[count % _REMEMBERED, i] = slopes[i]
            count += 1
        else:
            count = 0
        here, value, gradient = there, new_value, new_gradient
    return here, value, False


@kernel
def _newton_step(
    slopes: Floats, moves: Floats, changes: Floats, count: int, reach: Floats
) -> Floats:
    """The gradient over the curvature that past steps have shown (Nocedal's two loops)."""
    step, shares = slopes.copy(), np.empty(_REMEMBERED)
    oldest = max(count - _REMEMBERED, 0)
    for past in range(count - 1, oldest - 1, -1):
        i = past % _REMEMBERED
        shares[i] = _dot(moves[i], step) / _dot(moves[i], changes[i])
        _add(step, -shares[i], changes[i])
    step = _stretched(step, reach)
    if count:
        i = (count - 1) % _REMEMBERED
        scale = _dot(moves[i], changes[i]) / _dot(changes[i], _stretched(changes[i], reach))
    else:
        scale = 0.3 / np.sqrt(_dot(step, step))  # With no past, turn by about 0.3 radians.
    _add(step, scale - 1, step)
    for past in range(oldest, count):
        i = past % _REMEMBERED
        _add(step, shares[i] - _dot(changes[i], step) / _dot(moves[i], changes[i]), moves[i])
    return step


@kernel(fastmath=True)
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@kernel(fastmath=True)
def _add(total: Floats, factor: float, vector: Floats) -> None:
    for i in range(len(total)):
        total[i] += factor * vector[i]


@kernel
def _stretched(vector: Floats, reach: Floats) -> Floats:
    return np.dot(vector.reshape(-1, len(reach)), reach).reshape(len(vector))
