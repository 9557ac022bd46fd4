"""What the kernels share: how they are compiled, and blocks of rows that suit the processor."""

from functools import partial

import numpy as np

from gemergence.arrays import Floats
from gemergence.jit import kernel

BLOCK = 512  # Rows at a time: a dozen such columns stay in the fastest cache.
BLAS_HEIGHT = 16  # Columns, from which BLAS is faster than our own loops.
LINE = 8  # Numbers in a cache line.

# Reordering lets sums be vectorised.
_kernel = partial(
    kernel, fastmath={"reassoc", "contract"}, error_model="numpy", no_cfunc_wrapper=True
)
vectorised = _kernel()
inner = _kernel(forceinline=True)  # For what a kernel calls on every block.


@vectorised
def aligned(columns: int, rows: int) -> Floats:
    """An empty array that starts on a cache line. Reads that straddle two take twice as long."""
    memory = np.empty(columns * rows + LINE)
    start = -np.intp(memory.ctypes.data // 8) % LINE
    return memory[start : start + columns * rows].reshape(columns, rows)
