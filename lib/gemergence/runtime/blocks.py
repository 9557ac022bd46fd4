"""What the kernels share: how they are compiled, and blocks of rows that suit the processor."""

from functools import partial

import numpy as np

from gemergence.arrays import Floats
from gemergence.jit import kernel

BLOCK = 512  # Kernels take this many rows at a time, so that a dozen columns fit the fastest cache.
BLAS_HEIGHT = 16  # From this many columns up, NumPy's matrix product is faster than our own loops.
LINE = 8  # The processor reads memory in *cache lines* of this many numbers.

# The compiler may reorder a sum's terms, which lets it add several of them at once.
_kernel = partial(
    kernel, fastmath={"reassoc", "contract"}, error_model="numpy", no_cfunc_wrapper=True
)
vectorised = _kernel()
inner = _kernel(forceinline=True)  # For small kernels that others call on every block.


@vectorised
def aligned(columns: int, rows: int, kind: type | np.dtype = np.float64) -> Floats:
    """An empty array that starts on a cache line. Reads that straddle two take twice as long."""
    memory = np.empty(columns * rows + 2 * LINE, kind)
    start = -np.intp(memory.ctypes.data) % (8 * LINE) // memory.itemsize
    return memory[start : start + columns * rows].reshape(columns, rows)
