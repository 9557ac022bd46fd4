"""Paths in a square world whose opposite edges meet."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from gemergence.arrays import Floats


def break_at_edges(positions: ArrayLike, size: float) -> Floats:
    """Return a (time, xy) path with a row of NaN wherever it wraps.

    A step that wraps appears twice, leaving by one edge and arriving by the other, so that the
    line reaches both.

    Parameters
    ----------
    positions : array_like of shape (time, xy)
    size : float
        The side of the world.

    Returns
    -------
    ndarray of shape (row, xy)
        The path, with three more rows for each step that wraps.

    Examples
    --------
    >>> from gemergence.plots.torus import break_at_edges
    >>> break_at_edges([[9, 5], [1, 5]], size=10)[:, 0].tolist()
    [9.0, 11.0, nan, -1.0, 1.0]
    """
    path = np.asarray(positions, dtype=float)
    if path.ndim != 2 or path.shape[1] != 2:
        raise ValueError(f"positions must have shape (time, 2), not {path.shape}")
    jumps = size * np.round(np.diff(path, axis=0) / size)
    wraps = np.flatnonzero((np.abs(jumps) > 0).any(axis=1))
    leaving, arriving = path[wraps + 1] - jumps[wraps], path[wraps] + jumps[wraps]
    breaks = np.stack([leaving, np.full_like(leaving, np.nan), arriving], axis=1)
    return np.insert(path, np.repeat(wraps + 1, 3), breaks.reshape(-1, 2), axis=0)


def draw_path(ax: Axes, positions: ArrayLike, size: float, **line_options: object) -> Line2D:
    """Draw a (time, xy) path as one line, broken where it wraps, on axes that span the world.

    Parameters
    ----------
    ax : Axes
    positions : array_like of shape (time, xy)
    size : float
        The side of the world.
    **line_options
        Passed to Matplotlib's `plot`.

    Returns
    -------
    Line2D

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from gemergence.plots.torus import draw_path
    >>> draw_path(Figure().subplots(), [[9, 5], [1, 5]], size=10, color="red").get_color()
    'red'
    """
    (line,) = ax.plot(*break_at_edges(positions, size).T, **line_options)  # type: ignore[arg-type]
    ax.set(xlim=(0, size), ylim=(0, size), aspect="equal")
    return line
