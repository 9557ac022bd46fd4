"""Products and weighted sums of a few long columns."""

import numpy as np

from gemergence.arrays import Floats, Ints
from gemergence.runtime.blocks import BLOCK, aligned, inner, vectorised


@inner
def add_products(total: Floats, columns: Floats, first: int, rows: int, lag: int) -> None:
    """Add Σ x(t) x(t − lag)ᵀ over some rows. With no lag, only the lower triangle is right.

    Taking the columns two by two halves the reads, which are what limits the speed.
    """
    size = len(total)
    for i in range(0, size, 2):
        for j in range(0, size if lag else i + 1, 2):
            i2, j2 = min(i + 1, size - 1), min(j + 1, size - 1)
            top, bottom = columns[i, first:], columns[i2, first:]
            left, right = columns[j, first - lag :], columns[j2, first - lag :]
            top_left = top_right = bottom_left = bottom_right = 0.0
            for row in range(rows):
                top_left += top[row] * left[row]
                top_right += top[row] * right[row]
                bottom_left += bottom[row] * left[row]
                bottom_right += bottom[row] * right[row]
            total[i, j] += top_left
            total[i, j2] += top_right * (j < j2)
            total[i2, j] += bottom_left * (i < i2)
            total[i2, j2] += bottom_right * (i < i2 and j < j2)


@vectorised
def one_less_products(left: Floats, right: Floats) -> Floats:
    """1 − Σ left × right for each row, where the sum is over the columns."""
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
    """Fill `total` with `base + weights @ columns[chosen, first:]`.

    Adding two terms at a time halves the writes.
    """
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
