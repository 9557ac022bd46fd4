"""The variance of the scores that test partial G-causality."""

import numpy as np

from gemergence.arrays import Floats, Ints
from gemergence.runtime.blocks import BLOCK, aligned, inner, vectorised
from gemergence.var.kernels.algebra import add_products, weigh
from gemergence.var.kernels.scores import find_scale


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
def add_partial_variances(
    variances: Floats,
    cleared: Floats,
    weighted: Floats,
    free: Floats,
    unit: Floats,
    sums: Floats,
    targets: Ints,
) -> None:
    """Add Σ (e ⊗ U)(e ⊗ U)ᵀ / (1 − h) for each target of one source.

    Here e ⊗ U is each of a row's residuals times each of its tested regressors.
    `cleared` is U, and `free` is 1 − h, with every variable's residuals regressed out. A target's
    e is `unit` times its rows of `weighted`. Putting e back adds `sums` e to U, and e² to 1 − h.
    """
    members, size = targets.shape[1], len(cleared)
    scale, errors = aligned(1, BLOCK)[0], aligned(members, BLOCK)
    tested, terms = aligned(size, BLOCK), aligned(members * size, BLOCK)
    zeros, every = np.zeros(BLOCK), np.arange(members)
    for first in range(0, len(free), BLOCK):
        rows = min(BLOCK, len(free) - first)
        for target in range(len(targets)):
            for member in range(members):
                weights = unit[target, member]
                weigh(errors[member, :rows], zeros, weights, targets[target], weighted, first)
            for column in range(size):
                weights = sums[target, column]
                weigh(tested[column, :rows], cleared[column, first:], weights, every, errors, 0)
            find_scale(scale[:rows], free[first:], errors, 0)
            multiply_out(terms, errors, scale[:rows], tested, 0)
            add_products(variances[target], terms, 0, rows, 0)
