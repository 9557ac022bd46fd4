"""The restricted models' residuals, and the variance of the robust test's scores.

The full model has `residuals`, and each of its rows has leverage h = 1 − `free`. A restricted model
leaves out some orthonormal regressors, `dropped`, whose weights were `lost`. Its residuals are
therefore `residuals` + `lost` × `dropped`, and its leverage is less by the square of `dropped`.
"""

import numpy as np

from gemergence.arrays import Floats, Ints
from gemergence.runtime.blocks import BLOCK, aligned, inner, vectorised
from gemergence.var.kernels.algebra import weigh

_ROWS = 2 * BLOCK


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
    one, least = scale.dtype.type(1), scale.dtype.type(1e-9)
    for row in range(len(scale)):
        scale[row] = one / np.sqrt(max(scale[row], least))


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


@inner
def _add_eight_sums(totals: Floats, errors: Floats, pairs: Ints, terms: Floats, rows: int) -> None:
    """For each pair of `errors`, add Σ their product × each of the four `terms` to `totals`.

    Taking two pairs at a time halves the reads, which are what limits the speed.
    """
    a, b, c, d = terms[0], terms[1], terms[2], terms[3]
    for one in range(0, len(pairs), 2):
        other = min(one + 1, len(pairs) - 1)
        left, right = errors[pairs[one, 0]], errors[pairs[one, 1]]
        other_left, other_right = errors[pairs[other, 0]], errors[pairs[other, 1]]
        xa = xb = xc = xd = ya = yb = yc = yd = errors.dtype.type(0)
        for row in range(rows):
            x, y = left[row] * right[row], other_left[row] * other_right[row]
            xa, xb, xc, xd = xa + x * a[row], xb + x * b[row], xc + x * c[row], xd + x * d[row]
            ya, yb, yc, yd = ya + y * a[row], yb + y * b[row], yc + y * c[row], yd + y * d[row]
        for term in range(totals.shape[1]):
            totals[one, term] += (xa, xb, xc, xd)[term]
            totals[other, term] += (ya, yb, yc, yd)[term] * (one < other)


@vectorised
def add_score_variances(
    variances: Floats,
    tested: Floats,
    dropped: Floats,
    residuals: Floats,
    free: Floats,
    lost: Floats,
    targets: Ints,
    error_pairs: Ints,
    tested_pairs: Ints,
) -> None:
    """Add Σ eᵢ eⱼ Uₖ Uₗ / (1 − h) to `variances`, which is (source, pair of e, pair of U).

    U is `tested`, and e holds the restricted residuals of the variables in `targets`. The products
    of U don't depend on the target, so each is formed once, four at a time.
    """
    kind, every = residuals.dtype, np.arange(tested.shape[1])
    scale, terms = aligned(1, _ROWS, kind)[0], aligned(4, _ROWS, kind)
    errors = aligned(len(targets), _ROWS, kind)
    for first in range(0, len(free), _ROWS):
        rows = min(_ROWS, len(free) - first)
        for source in range(len(tested)):
            find_scale(scale[:rows], free, dropped[source], first)
            for number, variable in enumerate(targets):
                full, weights = residuals[variable, first:], lost[source, variable]
                weigh(errors[number, :rows], full, weights, every, dropped[source], first)
            for pair in range(0, len(tested_pairs), 4):
                for term in range(4):
                    one, other = tested_pairs[min(pair + term, len(tested_pairs) - 1)]
                    left, right = tested[source, one, first:], tested[source, other, first:]
                    for row in range(rows):
                        terms[term, row] = left[row] * right[row] * scale[row] * scale[row]
                totals = variances[source, :, pair : pair + 4]
                _add_eight_sums(totals, errors, error_pairs, terms, rows)
