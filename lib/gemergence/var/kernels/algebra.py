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
    result = aligned(1, left.shape[1], left.dtype)[0]
    for row in range(len(result)):
        result[row] = 1
    for column in range(len(left)):
        for row in range(len(result)):
            result[row] -= left[column, row] * right[column, row]
    return result


@vectorised
def add_multiples(totals: Floats, weights: Floats, columns: Floats) -> None:
    """Add each of `columns`, times its own weight, to the same column of `totals`."""
    for column in range(len(columns)):
        weight = columns.dtype.type(weights[column])
        for row in range(columns.shape[1]):
            totals[column, row] += weight * columns[column, row]


@inner
def weigh(
    total: Floats, base: Floats, weights: Floats, chosen: Ints, columns: Floats, first: int
) -> None:
    """Fill `total` with `base + weights @ columns[chosen, first:]`.

    Adding up to four terms at a time saves most of the writes.
    """
    size = len(weights)
    for i in range(0, size, 4):
        j, k, m = min(i + 1, size - 1), min(i + 2, size - 1), min(i + 3, size - 1)
        a, b = columns[chosen[i], first:], columns[chosen[j], first:]
        c, d = columns[chosen[k], first:], columns[chosen[m], first:]
        # Past the last term, it is repeated with a weight of 0.
        wa, wb, wc, wd = (
            weights[i],
            weights[j] * (i < j),
            weights[k] * (j < k),
            weights[m] * (k < m),
        )
        if i == 0 and not (wc or wd):
            for row in range(len(total)):
                total[row] = base[row] + wa * a[row] + wb * b[row]
        elif i == 0:
            for row in range(len(total)):
                total[row] = base[row] + wa * a[row] + wb * b[row] + wc * c[row] + wd * d[row]
        elif wb or wc or wd:
            for row in range(len(total)):
                total[row] += wa * a[row] + wb * b[row] + wc * c[row] + wd * d[row]
        elif wa:
            for row in range(len(total)):
                total[row] += wa * a[row]


@vectorised
def weighted_sums(weights: Floats, chosen: Ints, columns: Floats) -> Floats:
    """`weights @ columns[chosen]` for each source, as (source, sum, row)."""
    (sources, size, _), rows = weights.shape, columns.shape[1]
    result = aligned(sources * size, rows, columns.dtype).reshape(sources, size, rows)
    zeros = np.zeros(BLOCK, columns.dtype)
    for first in range(0, rows, BLOCK):
        for source in range(sources):
            for number in range(size):
                total = result[source, number, first : first + BLOCK]
                weigh(total, zeros, weights[source, number], chosen[source], columns, first)
    return result
