"""The restricted models' residuals, and the variance of the robust test's scores.

The full model has `residuals`, and each of its rows has leverage h = 1 − `free`. A restricted model
leaves out some orthonormal regressors, `dropped`, whose weights were `lost`. Its residuals are
therefore `residuals` + `lost` × `dropped`, and its leverage is less by the square of `dropped`.
In the formulas, e ⊗ U is each of a row's residuals times each of its tested regressors.
"""

import numpy as np

from gemergence.arrays import Floats, Ints
from gemergence.runtime.blocks import BLOCK, aligned, inner, vectorised
from gemergence.var.kernels.algebra import add_products, weigh


@inner
def find_scale(scale: Floats, free: Floats, dropped: Floats, first: int) -> None:
    """Fill `scale` with the restricted model's 1 / √(1 − h), from row `first`."""
    full = free[first:]
    for row in range(len(scale)):
        scale[row] = full[row]
    for column in range(len(dropped)):
        regressor = dropped[column, first:]
        for row in range(len(scale)):
            scale[row] += regressor[row] ** 2
    for row in range(len(scale)):
        scale[row] = 1 / np.sqrt(max(scale[row], 1e-9))


@inner
def multiply_out(
    terms: Floats, errors: Floats, scale: Floats, regressors: Floats, first: int
) -> None:
    """Fill `terms` with each scaled error times each regressor, taken from row `first`."""
    for member in range(len(errors)):
        for column in range(len(regressors)):
            term, regressor = terms[member * len(regressors) + column], regressors[column, first:]
            for row in range(len(scale)):
                term[row] = errors[member, row] * scale[row] * regressor[row]


@vectorised
def restricted_residuals(
    residuals: Floats, free: Floats, dropped: Floats, lost: Floats, targets: Ints
) -> Floats:
    """One source's e / √(1 − h), as (target, member, row). `lost` is (variable, dropped)."""
    scale, result = np.empty(len(free)), np.empty((*targets.shape, len(free)))
    find_scale(scale, free, dropped, 0)
    for place, variable in np.ndenumerate(targets):
        errors = result[place]
        weigh(errors, residuals[variable], lost[variable], np.arange(len(dropped)), dropped, 0)
        for row in range(len(errors)):
            errors[row] *= scale[row]
    return result


@vectorised
def add_score_variances(
    variances: Floats,
    tested: Floats,
    dropped: Floats,
    residuals: Floats,
    free: Floats,
    lost: Floats,
    targets: Ints,
) -> None:
    """Add Σ (e ⊗ U)(e ⊗ U)ᵀ / (1 − h) for each source and target, where U is `tested`.

    All but `residuals` and `free` have the source as their first axis.
    """
    (sources, n_targets, members), size = targets.shape, tested.shape[1]
    scale, errors = aligned(1, BLOCK)[0], aligned(members, BLOCK)
    terms, every = aligned(members * size, BLOCK), np.arange(size)
    for first in range(0, len(free), BLOCK):
        rows = min(BLOCK, len(free) - first)
        for source in range(sources):
            find_scale(scale[:rows], free, dropped[source], first)
            for target in range(n_targets):
                for member in range(members):
                    variable = targets[source, target, member]
                    full, weights = residuals[variable, first:], lost[source, variable]
                    weigh(errors[member, :rows], full, weights, every, dropped[source], first)
                multiply_out(terms, errors, scale[:rows], tested[source], first)
                add_products(variances[source, target], terms, 0, rows, 0)
