"""The Dickey–Fuller regression of each variable."""

import math

from gemergence.arrays import Floats, Ints
from gemergence.runtime.blocks import BLOCK, aligned, vectorised
from gemergence.var.kernels.algebra import add_products


@vectorised
def add_dickey_fuller_products(
    products: Floats, values: Floats, starts: Ints, lengths: Ints, times: Ints, origins: Ints
) -> None:
    """Add each variable's cross products of its change, level, earlier changes, 1 and time.

    Each stretch has a start, a length, the time at its start, and the position of the sample
    that its levels are measured from.
    """
    width = products.shape[1]
    order = width - 3
    columns = aligned(width, BLOCK)
    for stretch in range(len(starts)):
        for first in range(order, lengths[stretch], BLOCK):
            rows, position = min(BLOCK, lengths[stretch] - first), starts[stretch] + first
            time = times[stretch] + first
            for row in range(rows):
                columns[width - 2, row], columns[width - 1, row] = 1, time + row
            for variable in range(len(values)):
                series = values[variable]
                for lag in range(order):
                    now, before = series[position - lag :], series[position - lag - 1 :]
                    change = columns[lag + 1 if lag else 0]
                    for row in range(rows):
                        change[row] = now[row] - before[row]
                level, origin = series[position - 1 :], series[origins[stretch]]
                for row in range(rows):
                    columns[1, row] = level[row] - origin
                add_products(products[variable], columns, 0, rows, 0)


@vectorised
def fill_t_statistics(statistics: Floats, products: Floats, rows: int) -> None:
    """For each variable: the level's t without a trend, its t with one, and the trend's t.

    This overwrites `products`.
    """
    time = products.shape[1] - 1
    for variable in range(len(products)):
        matrix, t = products[variable], statistics[variable]
        _to_correlations(matrix)
        for column in range(1, time):
            _sweep(matrix, column)
        t[0] = _t(matrix[0, 1], -matrix[1, 1], matrix[0, 0], rows - time + 1)
        _sweep(matrix, time)
        t[1] = _t(matrix[0, 1], -matrix[1, 1], matrix[0, 0], rows - time)
        t[2] = _t(matrix[0, time], -matrix[time, time], matrix[0, 0], rows - time)


@vectorised
def _to_correlations(matrix: Floats) -> None:
    """Turn a lower triangle of products into a whole matrix of correlations.

    A tiny addition to the diagonal keeps the matrix invertible.
    """
    for i in range(len(matrix)):
        for j in range(i):
            norms = (math.sqrt(matrix[i, i]) + 1e-150) * (math.sqrt(matrix[j, j]) + 1e-150)
            matrix[i, j] = matrix[j, i] = matrix[i, j] / norms
    for i in range(len(matrix)):
        matrix[i, i] = (matrix[i, i] > 0) + 1e-13


@vectorised
def _sweep(matrix: Floats, k: int) -> None:
    """The sweep operator, which makes column k a regressor.

    With regressors X and the rest Y, the matrix holds −(XᵀX)⁻¹, the weights of X in Y, and the
    products of Y's residuals.
    """
    pivot = matrix[k, k]
    for i in range(len(matrix)):
        if i != k:
            weight = matrix[i, k] / pivot
            for j in range(len(matrix)):
                matrix[i, j] -= weight * matrix[k, j]
            matrix[i, k] = weight
    for j in range(len(matrix)):
        matrix[k, j] = matrix[j, k]
    matrix[k, k] = -1 / pivot


@vectorised
def _t(weight: float, precision: float, unexplained: float, df: int) -> float:
    """A regressor's t, or NaN if the change has no noise."""
    return weight / math.sqrt(precision * unexplained / df) if unexplained > 1e-11 else math.nan
