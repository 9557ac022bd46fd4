"""What the kernels share: blocks of rows that suit the processor, and their cross products."""

from functools import partial

import numpy as np

from gemergence.jit import kernel
from gemergence.measures.recording import Floats

BLOCK = 512  # Rows at a time: a dozen such columns stay in the fastest cache.
BLAS_HEIGHT = 16  # Columns, from which BLAS is faster than our own loops.
LINE = 8  # Numbers in a cache line.

# Reordering lets sums be vectorised.
_kernel = partial(kernel, fastmath={"reassoc", "contract"}, error_model="numpy")
vectorised = _kernel()
inner = _kernel(forceinline=True)  # For what a kernel calls on every block.


@vectorised
def aligned(columns: int, rows: int) -> Floats:
    """An empty array that starts on a cache line. Reads that straddle two take twice as long."""
    memory = np.empty(columns * rows + LINE)
    start = -np.intp(memory.ctypes.data // 8) % LINE
    return memory[start : start + columns * rows].reshape(columns, rows)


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


def symmetric(lower: Floats) -> Floats:
    """Whole matrices from their lower triangles."""
    index = np.arange(lower.shape[-1])
    return np.where(index[:, None] >= index, lower, lower.mT)
