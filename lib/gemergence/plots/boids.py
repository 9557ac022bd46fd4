"""Flocks as pictures and as an animation, and the three conditions side by side."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.animation import FuncAnimation
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gemergence.arrays import Floats
from gemergence.models.boids import Flock
from gemergence.plots import COLOURS, RED, headline
from gemergence.plots.strips import draw_strips
from gemergence.plots.torus import break_at_edges, draw_path

CONDITION_COLOURS = {"H": COLOURS["blue"], "L": COLOURS["orange"], "R": COLOURS["green"]}
#: What the paper means each condition to be.
CONDITION_WORDS = {"H": "lifelike", "L": "rigid", "R": "random"}
CONDITION_TITLES = {letter: f"{letter}: {word}" for letter, word in CONDITION_WORDS.items()}
READING_TITLES = {"nearby": "Avoidance within 20 u", "unlimited": "Avoidance at any distance"}
#: Legend entries for `draw_flock`.
PATH_KEY = [
    Line2D([], [], color="0.7", label="a boid's path"),
    Line2D([], [], color=RED, label="the path of the flock's centre"),
]

# The outline of a bird that faces along the x axis, as complex numbers so that it is easy to turn.
_HALF_BIRD = np.array([0.62, 0.32 + 0.12j, 0.26 + 0.5j, -0.36 + 1j, -0.06 + 0.45j, -0.1 + 0.1j])
_BIRD = np.concatenate([_HALF_BIRD, [-0.7 + 0.18j, -0.55, -0.7 - 0.18j], _HALF_BIRD[:0:-1].conj()])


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
    draw_path(ax, flock.centre[-steps:], flock.size, color=RED, linewidth=0.9)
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
    where = {"data": runs, "x": "condition", "y": column, "order": list(CONDITION_COLOURS)}
    draw_strips(ax, **where, hue="condition", palette=CONDITION_COLOURS, legend=False)
    bars = {"errorbar": "sd", "capsize": 0.15, "err_kws": {"linewidth": 1}, "linestyle": ""}
    sns.pointplot(**where, **bars, color="black", marker="_", markersize=16, zorder=4, ax=ax)
    name_conditions(ax)


def name_conditions(ax: Axes) -> None:
    """Label the x axis, whose places 0, 1 and 2 are H, L and R, with letters and words."""
    ax.set_xticks(range(3), [f"{letter}\n{word}" for letter, word in CONDITION_WORDS.items()])
    ax.set_xlabel("")


def draw_birds(ax: Axes, positions: Floats, centre: Floats, size: float) -> pd.DataFrame:
    """Draw boids as birds with fading trails, in a view of the whole world round their centre.

    Parameters
    ----------
    ax : Axes
    positions : ndarray of shape (time, boid, xy)
        The steps to draw as trails, which are at least two. The birds are drawn at the last.
    centre : ndarray of shape (xy,)
        The flock's centre at the last step. A torus has no middle, so we may put that there.
    size : float
        The side of the torus.

    Returns
    -------
    DataFrame
        The "x" and "y" of each "boid" at each "step", as drawn: measured from the centre.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from gemergence.models import boids
    >>> from gemergence.plots.boids import draw_birds
    >>> flock = boids.simulate((0.1, 0.3, 0.3, 0.3), steps=600)
    >>> draw_birds(Figure().subplots(), flock.positions[-9:], flock.centre[-1], flock.size).shape
    (90, 2)
    """
    tracks = np.unwrap(positions - centre, period=size, axis=0)
    tracks -= size * np.round(tracks[-1] / size)
    steps, count, _ = tracks.shape
    pieces = np.stack([tracks[:-1], tracks[1:]], axis=2).reshape(-1, 2, 2)
    fading = np.repeat(np.linspace(0.05, 0.6, steps - 1), count)
    ax.add_collection(LineCollection(list(pieces), color=COLOURS["blue"], alpha=fading, lw=1.2))

    before, now = tracks[-2:] @ [1, 1j]
    birds = now[:, None] + 0.026 * size * np.exp(1j * np.angle(now - before))[:, None] * _BIRD
    outlines = list(np.stack([birds.real, birds.imag], axis=2))
    ax.add_collection(PolyCollection(outlines, color="0.1", linewidth=0.3, zorder=3))
    ax.plot(0, 0, "+", color=RED, markersize=10, markeredgewidth=2, zorder=4)
    view = (-size / 2, size / 2)
    ax.set(xlim=view, ylim=view, xticks=[], yticks=[], aspect="equal", facecolor="#EEF5FB")
    ax.spines[:].set_visible(False)
    rows = pd.MultiIndex.from_product([range(steps), range(1, count + 1)], names=["step", "boid"])
    return pd.DataFrame(tracks.reshape(-1, 2), rows, ["x", "y"]).round(1)


def snapshots(
    moments: Mapping[str, tuple[Floats, Floats]], size: float, title: str
) -> tuple[Figure, pd.DataFrame]:
    """Rows of three panels from `draw_birds`, each of (positions, centre), and their numbers."""
    rows = len(moments) // 3
    figure, axes = plt.subplots(rows, 3, figsize=(9.6, 0.55 + 3.35 * rows))
    drawn = {}
    for ax, (name, moment) in zip(axes.flat, moments.items(), strict=True):
        drawn[name] = draw_birds(ax, *moment, size)
        ax.set_title(name)
    note = f"Each panel is the whole world, {size:g} units wide. The red cross is the centre."
    figure.supxlabel(note, size=9, color="0.3")
    return headline(figure, title), pd.concat(drawn, names=["panel"])


def portraits(flocks: Mapping[str, Flock], trail: int = 12) -> tuple[Figure, pd.DataFrame]:
    """The last moment of a run of H, of L and of R, and the numbers drawn."""
    moments = {
        CONDITION_TITLES[letter]: (flock.positions[-trail:], flock.centre[-1])
        for letter, flock in flocks.items()
    }
    return snapshots(moments, flocks["H"].size, "Ten simulated birds, under Seth's three settings")


def last_positions(flocks: Mapping[str, Flock], steps: int) -> pd.DataFrame:
    """The numbers behind `animate`: each boid's x and y in each of the last `steps` of each run."""
    tracks = {
        (title, boid): pd.DataFrame(track, columns=["x", "y"])
        for title, flock in flocks.items()
        for boid, track in enumerate(flock.positions[-steps:].swapaxes(0, 1), start=1)
    }
    return pd.concat(tracks, names=["flock", "boid", "frame"]).round(1)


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
    # Everything is placed by hand, since an automatic layout would be redone for every frame.
    figure = plt.figure(figsize=(3 * len(flocks), 3.2))
    figure.set_layout_engine("none")
    margins = {"left": 0.01, "right": 0.99, "bottom": 0.02, "top": 0.91, "wspace": 0.04}
    axes = figure.subplots(1, len(flocks), squeeze=False, gridspec_kw=margins)
    panels = []
    for ax, (title, flock) in zip(axes[0], flocks.items(), strict=True):
        ax.set(xlim=(0, flock.size), ylim=(0, flock.size), aspect="equal")
        ax.set_title(title, y=1)
        ax.xaxis.set_visible(False)
        ax.yaxis.set_visible(False)
        ax.spines[:].set_visible(True)
        (trails,) = ax.plot([], [], color="0.7", linewidth=0.8)
        (heads,) = ax.plot([], [], "o", color="0.2", markersize=3)
        (centre,) = ax.plot([], [], "+", color=RED, markersize=10, markeredgewidth=2)
        panels.append((flock, trails, heads, centre))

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
