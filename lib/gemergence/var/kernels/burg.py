"""Burg's method for the filter that best predicts a set of series from their own past."""

import numpy as np

from gemergence.arrays import Floats, Ints
from gemergence.runtime.blocks import vectorised


@vectorised
def reflections(forward: Floats, starts: Ints, lengths: Ints, count: int) -> Floats:
    """Each further lag's correlation with what the earlier lags leave unexplained, negated.

    `forward` holds series end to end, each with a start and a length, and is overwritten. At each
    stage it holds the errors of predicting forward in time, and `backward` those of predicting
    back. The stage's coefficient is the one that makes both as small as they can be.
    """
    backward, found = forward.copy(), np.zeros(count)
    for stage in range(count):
        products = squares = 0.0
        for series in range(len(starts)):
            ahead = forward[starts[series] + stage + 1 : starts[series] + lengths[series]]
            behind = backward[starts[series] :]
            for time in range(len(ahead)):
                products += ahead[time] * behind[time]
                squares += ahead[time] ** 2 + behind[time] ** 2
        if not squares > 2 * abs(products):  # Nothing is left to predict.
            break
        found[stage] = weight = -2 * products / squares
        for series in range(len(starts)):
            ahead = forward[starts[series] + stage + 1 : starts[series] + lengths[series]]
            behind = backward[starts[series] :]
            for time in range(len(ahead)):
                error = ahead[time]
                ahead[time] = error + weight * behind[time]
                behind[time] += weight * error
    return found
