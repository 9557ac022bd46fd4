"""From surrogates to a p-value."""

import numpy as np

from gemergence.arrays import Floats
from gemergence.information.links import Test

_TAIL = 20  # At most this many of the highest surrogates, and a fifth of them, describe the tail.
_ROUNDING = 1e-12


def ranked(statistic: float, null: Floats) -> Test:
    """The test of a statistic against its value in each surrogate.

    The p-value is how often a surrogate is at least as high, counting the data itself as one.
    With 99 surrogates that can't be below 0.01, which would never survive a correction for many
    links. So if the data is above them all, the p-value comes from an exponential tail fitted to
    the highest. It is exact for such a tail, and too large for a Gaussian one.
    """
    null = np.sort(null)
    higher = np.count_nonzero(null >= statistic - _ROUNDING)
    counted, size = (1 + higher) / (1 + len(null)), min(_TAIL, (len(null) + 1) // 5)
    threshold = null[-size - 1]
    excesses = null[-size:] - threshold
    # A null that takes only a few values, as that of rare events does, has no smooth tail.
    if higher or np.count_nonzero(np.diff(null) > _ROUNDING) < size or excesses[-1] <= _ROUNDING:
        return Test(statistic, float(counted))
    in_tail = (size + 1) / (len(null) + 1)
    beyond = (1 + (statistic - threshold) / excesses.sum()) ** -size
    return Test(statistic, float(min(counted, in_tail * beyond)))
