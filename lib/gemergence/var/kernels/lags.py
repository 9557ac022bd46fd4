"""Powers and lagged copies of series, and their products. Off its ends a series is zero."""

import numpy as np

from gemergence.arrays import Floats, Ints
from gemergence.runtime.blocks import BLOCK, aligned, inner, vectorised
from gemergence.var.kernels.algebra import add_products


@inner
def _fill(column: Floats, series: Floats, start: int, power: int, centre: float) -> None:
    """Fill `column` with a power of `series` from `start`, less `centre`."""
    first = min(max(-start, 0), len(column))
    end = max(min(len(series) - start, len(column)), first)
    for row in range(first):
        column[row] = -centre
    for row in range(end, len(column)):
        column[row] = -centre
    inside, piece = column[first:end], series[start + first :]
    for row in range(len(inside)):
        inside[row] = piece[row] - (centre if power == 1 else 0.0)
    for reached in range(2, power + 1):
        for row in range(len(inside)):
            inside[row] = inside[row] * piece[row] - (centre if power == reached else 0.0)


@inner
def end_of_run(positions: Ints, first: int) -> int:
    """Where the run of consecutive positions that begins at `first` ends."""
    count = len(positions)
    has_no_break = positions[-1] - positions[first] == count - 1 - first
    end = count if has_no_break else first + 1
    while end < count and positions[end] == positions[end - 1] + 1:
        end += 1
    return end


@vectorised
def powers(values: Floats, degree: int, start: int, rows: int) -> Floats:
    """Powers 1 to `degree` of every variable, over some rows."""
    n = len(values)
    result = aligned(n * degree, rows)
    for column in range(len(result)):
        _fill(result[column], values[column % n], start, column // n + 1, 0.0)
    return result


@vectorised
def windows(
    values: Floats, positions: Ints, order: int, degree: int, centres: Floats, groups: Ints
) -> Floats:
    """The window at each of the increasing `positions`, less its group's column of `centres`.

    Consecutive positions must be in one group.
    """
    n, count = len(values), len(positions)
    result, first = aligned(len(centres), count), 0
    while first < count:
        end = end_of_run(positions, first)
        for column in range(len(result)):
            lag, power = column // (n * degree) + 1, column // n % degree + 1
            start = positions[first] - (lag if lag <= order else 0)
            centre = centres[column, groups[first]]
            _fill(result[column, first:end], values[column % n], start, power, centre)
        first = end
    return result


@vectorised
def add_lag_products(products: Floats, sums: Floats, columns: Floats, start: int) -> None:
    """Over rows from `start`, add Σ x(t) x(t − k)ᵀ to each `products[k]`, and Σ x(t) to `sums`."""
    for first in range(start, columns.shape[1], BLOCK):
        rows = min(BLOCK, columns.shape[1] - first)
        for column in range(len(columns)):
            series, total = columns[column, first:], 0.0
            for row in range(rows):
                total += series[row]
            sums[column] += total
        for lag in range(len(products)):
            add_products(products[lag], columns, first, rows, lag)
    for i in range(len(columns)):
        for j in range(i):
            products[0, j, i] = products[0, i, j]


@vectorised
def toeplitz(products: Floats, width: int) -> Floats:
    """Σ w wᵀ over every window w, however little of it lies within the series."""
    count, size, _ = products.shape
    gram = np.empty((width, width))
    for row in range(width):
        row_lag, i = (row // size + 1) % count, row % size
        for first in range(0, width, size):
            offset = (first // size + 1) % count - row_lag
            for j in range(min(size, width - first)):
                product = products[offset, i, j] if offset >= 0 else products[-offset, j, i]
                gram[row, first + j] = product
    return gram
