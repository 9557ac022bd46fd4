"""Flocks as pictures and as an animation, and the three conditions side by side."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.animation import FuncAnimation
from matplotlib.axes import Axes

from gemergence.models.boids import Flock
from gemergence.plots import COLOURS
from gemergence.plots.torus import break_at_edges, draw_path

CONDITION_COLOURS = {"H": COLOURS["blue"], "L": COLOURS["orange"], "R": COLOURS["green"]}


def draw_flock(ax: Axes, flock: Flock, steps: int = 500) -> None:
    """Draw the last `steps` of the boids' paths in grey, and of their centre's in red.

    Parameters
    ----------
    ax : Axes
    flock : Flock
    steps : int
        How many steps to draw.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from gemergence.models import boids
    >>> from gemergence.plots.boids import draw_flock
    >>> draw_flock(Figure().subplots(), boids.simulate((0.1, 0.3, 0.3, 0.3), steps=600))
    """
    for path in flock.positions[-steps:].swapaxes(0, 1):
        draw_path(ax, path, flock.size, color="0.7", linewidth=0.4)
    draw_path(ax, flock.centre[-steps:], flock.size, color=COLOURS["red"], linewidth=0.9)
    ticks = np.linspace(0, flock.size, 3)
    ax.set(xlabel="x (u)", ylabel="y (u)", xticks=ticks, yticks=ticks)
    ax.spines[:].set_visible(True)


def draw_runs(ax: Axes, runs: pd.DataFrame, column: str) -> None:
    """Draw `column` by condition: a dot for each run, beside their mean and standard deviation.

    Parameters
    ----------
    ax : Axes
    runs : DataFrame
        A row for each run, whose "condition" is "H", "L" or "R".
    column : str
        The column to draw.

    Examples
    --------
    >>> import pandas as pd
    >>> from matplotlib.figure import Figure
    >>> from gemergence.plots.boids import draw_runs
    >>> runs = pd.DataFrame({"condition": list("HHLLRR"), "spread": [38, 36, 11, 12, 40, 50]})
    >>> draw_runs(Figure().subplots(), runs, "spread")
    """
    for place, (condition, colour) in enumerate(CONDITION_COLOURS.items()):
        values = runs.loc[runs["condition"] == condition, column]
        across = place + np.linspace(-0.3, 0.1, len(values))
        ax.plot(across, values, "o", color=colour, markersize=3, alpha=0.7, markeredgewidth=0)
        ax.errorbar(place + 0.25, values.mean(), values.std(), fmt="_", color="black", capsize=2)
    ax.set_xticks(range(len(CONDITION_COLOURS)), list(CONDITION_COLOURS))
    ax.set_xlabel("Condition")


def animate(flocks: Mapping[str, Flock], steps: int = 150, trail: int = 8) -> FuncAnimation:
    """An animation of the end of several runs, side by side, with a frame for each step.

    Parameters
    ----------
    flocks : mapping of str to Flock
        The runs, by the titles to give them.
    steps : int
        How many steps to show.
    trail : int
        How many steps of its path to draw behind each boid.

    Returns
    -------
    FuncAnimation
        Save it with its `save` method, or show it in a notebook with its `to_jshtml`.

    Examples
    --------
    >>> from gemergence.models import boids
    >>> from gemergence.plots.boids import animate
    >>> film = animate({"H": boids.simulate((0.1, 0.3, 0.3, 0.3), steps=600)}, steps=2)
    >>> page = film.to_jshtml()
    """
    figure, axes = plt.subplots(1, len(flocks), figsize=(3 * len(flocks), 3.2), squeeze=False)
    panels = []
    for ax, (title, flock) in zip(axes[0], flocks.items(), strict=True):
        ax.set(xlim=(0, flock.size), ylim=(0, flock.size), xticks=[], yticks=[], aspect="equal")
        ax.set_title(title)
        ax.spines[:].set_visible(True)
        (trails,) = ax.plot([], [], color="0.7", linewidth=0.8)
        (heads,) = ax.plot([], [], "o", color="0.2", markersize=3)
        (centre,) = ax.plot([], [], "+", color=COLOURS["red"], markersize=10, markeredgewidth=2)
        panels.append((flock, trails, heads, centre))
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # Lay it out once, not for every frame.

    def show(frame: int) -> list:
        for flock, trails, heads, centre in panels:
            now = len(flock.positions) - steps + frame
            recent = flock.positions[max(now - trail, 0) : now + 1].swapaxes(0, 1)
            paths = [[*break_at_edges(path, flock.size), (np.nan, np.nan)] for path in recent]
            trails.set_data(np.concatenate(paths).T)
            heads.set_data(flock.positions[now].T)
            centre.set_data(flock.centre[now][:, None])
        return []

    steps = min(steps, *(len(flock.positions) for flock in flocks.values()))
    return FuncAnimation(figure, show, frames=steps)
