"""Rows measured from the earlier and the later ones of their trial."""

import numpy as np

from gemergence.arrays import Floats
from gemergence.runtime.blocks import vectorised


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
