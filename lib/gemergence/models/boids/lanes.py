"""A layout of the work that lets the processor do several sums with one instruction.

The kernels solve `LANES` independent problems side by side. Each problem, which is one boid or one
moment of a recording, has its own "lane", and the innermost loop always runs over the lanes. The
compiler turns such a loop into vector instructions without changing the order of any sum, so every
processor gives the same result.
"""

import numpy as np

LANES = 16


def lane_record(*names: str) -> np.dtype:
    """The type of a record that holds, under each name, one number for each lane.

    We use a record because the compiler knows that its fields don't overlap in memory. With
    separate arrays it would have to check that in every loop.

    Take the record out of its array inside the loop that uses it. In numba a record doesn't keep
    its array alive, so one that is taken earlier may point to freed memory.
    """
    return np.dtype((np.record, [(name, np.float64, LANES) for name in names]))
