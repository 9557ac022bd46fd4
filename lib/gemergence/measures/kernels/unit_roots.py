"""The cross products of the Dickey–Fuller regression."""

from gemergence.measures.kernels.blocks import BLOCK, add_products, aligned, vectorised
from gemergence.measures.recording import Floats, Ints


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
