"""Whole-number geometry on the torus. y points down, and headings run clockwise from up."""

import numpy as np

from gemergence.models.geb.compiling import inlined
from gemergence.models.geb.parameters import CELL

_ANGLES = np.radians(np.arange(360))
# For each heading, the (x, y) of a vector one cell long. Rounding before truncating keeps values
# such as sin 30° the same on every platform.
FORWARD = np.round(CELL * np.c_[np.sin(_ANGLES), -np.cos(_ANGLES)], 9).astype(np.int32)


@inlined
def shifted(position: int, change: int, period: int) -> int:
    """``(position + change) % period`` for a change of at most one period."""
    position += change
    return position + period * ((position < 0) - (position >= period))


@inlined
def shortest(difference: int, period: int) -> int:
    """A difference of positions, taken the short way round."""
    difference += period if difference < -(period // 2) else 0
    return difference - (period if difference > period // 2 else 0)


@inlined
def cell_ahead(x: int, y: int, heading: int, size: int) -> tuple[int, int]:
    """The (row, column) first reached by whole steps of the forward vector."""
    row, column = y // CELL, x // CELL
    while x // CELL == column and y // CELL == row:
        x += FORWARD[heading, 0]
        y += FORWARD[heading, 1]
    return shifted(y // CELL, 0, size), shifted(x // CELL, 0, size)
