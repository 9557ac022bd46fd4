"""Making the allocator reuse memory from one call to the next."""

from functools import cache

import numpy as np


@cache
def keep_freed_memory() -> None:
    """Stop glibc from returning a call's arrays to the system, only to fault them in again.

    That can take a fifth of a sweep's time, and two fifths of a small analysis's. glibc keeps up
    to twice the largest block that it has seen freed, so show it one, which is never touched.
    """
    np.empty(2**24, np.uint8)
