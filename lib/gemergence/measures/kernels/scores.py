"""The restricted models' residuals, and the variance of the robust test's scores.

The full model has `residuals` and leverage 1 − `free`. Without some orthonormal regressors,
`dropped`, its residuals gain lostᵀ `dropped`, and its leverage loses the square of `dropped`.
"""

import numpy as np

from gemergence.measures.kernels.blocks import BLOCK, add_products, aligned, inner, vectorised
from gemergence.measures.recording import Floats, Ints


@vectorised
def one_less_products(left: Floats, right: Floats) -> Floats:
    """1 less each row's sum of products."""
    result = aligned(1, left.shape[1])[0]
    for row in range(len(result)):
        result[row] = 1
    for column in range(len(left)):
        for row in range(len(result)):
            result[row] -= left[column, row] * right[column, row]
    return result


@inner
def weigh(
    total: Floats, base: Floats, weights: Floats, chosen: Ints, columns: Floats, first: int
) -> None:
    """Fill `total` with `base + weights @ columns[chosen, first:]`, two terms to each write."""
    for i in range(0, len(weights), 2):
        j = min(i + 1, len(weights) - 1)
        left, right = columns[chosen[i], first:], columns[chosen[j], first:]
        by_left, by_right = weights[i], weights[j] * (i < j)
        if i == 0:
            for row in range(len(total)):
                total[row] = base[row] + by_left * left[row] + by_right * right[row]
        elif by_left or by_right:
            for row in range(len(total)):
                total[row] += by_left * left[row] + by_right * right[row]


@vectorised
def weighted_sums(weights: Floats, chosen: Ints, columns: Floats) -> Floats:
    """`weights @ columns[chosen]` for each source, as (source, sum, row)."""
    (sources, size, _), rows = weights.shape, columns.shape[1]
    result, zeros = aligned(sources * size, rows).reshape(sources, size, rows), np.zeros(BLOCK)
    for first in range(0, rows, BLOCK):
        for source in range(sources):
            for number in range(size):
                total = result[source, number, first : first + BLOCK]
                weigh(total, zeros, weights[source, number], chosen[source], columns, first)
    return result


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


@vectorised
def trial_deviations(
    columns: Floats, totals: Floats, earlier: Floats, later: Floats
) -> tuple[Floats, Floats]:
    """Each value less the mean of the `later` ones in its trial, and less that of the `earlier`.

    Both are scaled to keep white noise white. Every trial must sum to zero: then the running
    `totals` start afresh with each, and its later values sum to minus the total so far.
    """
    weights = np.empty((4, len(later)))
    for row in range(len(later)):
        weights[0, row] = np.sqrt(later[row] / (later[row] + 1))
        weights[1, row] = weights[0, row] / max(later[row], 1)
        weights[2, row] = np.sqrt(earlier[row] / (earlier[row] + 1))
        weights[3, row] = weights[2, row] / max(earlier[row], 1)
    forward, backward = np.empty_like(columns), np.empty_like(columns)
    for column in range(len(columns)):
        total = totals[column]
        for row in range(len(later)):
            value = columns[column, row]
            backward[column, row] = weights[2, row] * value - weights[3, row] * total
            total += value
            forward[column, row] = weights[0, row] * value + weights[1, row] * total
        totals[column] = total
    return forward, backward
