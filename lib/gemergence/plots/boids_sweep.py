"""The pictures of notebook 05: G-emergence over a grid of the boids' weights.

`cells` has a row for each cell of the grid, as from `boids_landscape.cell_means`.
"""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gemergence.models.boids import Flock
from gemergence.plots import COLOURS, RED, headline
from gemergence.plots.boids import PATH_KEY, draw_flock

_NAMES = {"a1": "Aggregation a₁", "a2": "Avoidance a₂", "a3": "Matching a₃ = a₄"}
_ANALYSES = ["linear", "nonlinear"]
# For each count of failed runs: the filling and label of the mark on a cell where all fail.
_MARKS = {
    "drifting_runs": ("none", "distances drift in every run"),
    "nonstationary_runs": (RED, "their changes drift too, as at the paper's dots"),
}


def figure_6(cells: pd.DataFrame, through: Mapping[str, float], repeats: int) -> Figure:
    """The three slices of the grid that pass `through` one cell, for each analysis."""
    figure, axes = plt.subplots(2, 3, figsize=(10, 7))
    scale = LogNorm(cells[_ANALYSES].min(axis=None), cells[_ANALYSES].max(axis=None))
    for row, analysis in zip(axes, _ANALYSES, strict=True):
        for ax, fixed in zip(row, _NAMES, strict=True):
            x, y = (name for name in _NAMES if name != fixed)
            section = cells[cells[fixed] == through[fixed]]
            values = section.pivot(index=y, columns=x, values=analysis)
            mesh = ax.pcolormesh(values.columns, values.index, values, norm=scale, cmap="gray")
            ax.axvline(through[x], color=COLOURS["green"])
            ax.axhline(through[y], color=COLOURS["green"])
            for column, (fill, _) in _MARKS.items():
                failed = section[section[column] == repeats]
                ax.plot(failed[x], failed[y], "o", color=RED, mfc=fill)
            ax.set(xlabel=_NAMES[x], ylabel=_NAMES[y], aspect="equal")
            ax.set(xticks=values.columns[::2], yticks=values.index[::2])
            ax.set_title(
                f"{analysis.capitalize()}, at {_NAMES[fixed].split()[1]} = {through[fixed]}"
            )
    figure.colorbar(mesh, ax=axes, shrink=0.7, label="G-emergence of the centre (nats²)")
    key = [Line2D([], [], color=COLOURS["green"], label="lines cross at H, the lifelike flock")]
    key += [
        Line2D([], [], color=RED, marker="o", ls="", mfc=fill, label=label)
        for fill, label in _MARKS.values()
    ]
    figure.legend(handles=key, loc="outside lower center", ncols=3)
    return headline(figure, "G-emergence as the weights of the boids' three rules vary")


def steps(cells: pd.DataFrame, medians: pd.DataFrame) -> Figure:
    """The two analyses against each other, and the median "step" and "factor" at each "start"."""
    figure, (left, middle, right) = plt.subplots(1, 3, figsize=(10.5, 4))
    sns.scatterplot(cells, x="linear", y="nonlinear", color="0.3", s=5, linewidth=0, ax=left)
    left.set(xscale="log", yscale="log", title="A. Each setting, measured both ways")
    left.set(xlabel="Linear G-emergence (nats²)", ylabel="Nonlinear G-emergence (nats²)")
    left.axline((1e-3, 1e-3), (1e-2, 1e-2), color="0.7", linewidth=0.8, label="equal")
    left.legend()
    named = medians.assign(weight=medians["weight"].map(_NAMES))
    style = {"x": "start", "hue": "weight", "style": "weight", "markers": True, "dashes": False}
    sns.lineplot(named, y="step", **style, errorbar=None, ax=middle)
    sns.lineplot(named, y="factor", **style, errorbar=None, legend=False, ax=right)
    sns.move_legend(middle, "upper right", title="The weight that is raised")
    middle.set(title="B. Raising one weight by a level", ylim=(0, None))
    middle.set(xlabel="The weight before it is raised", ylabel="Median change (nats²)")
    right.set(title="C. The same, as a ratio", ylim=(1, None))
    right.set(xlabel="The weight before it is raised", ylabel="Median ratio, larger to smaller")
    return headline(figure, "Do the two analyses agree, and where does G-emergence change fastest?")


def highest(flocks: Mapping[str, Flock]) -> Figure:
    """The paths of three titled flocks."""
    figure, axes = plt.subplots(1, 3, figsize=(10, 4.4))
    for ax, (title, flock) in zip(axes, flocks.items(), strict=True):
        draw_flock(ax, flock)
        ax.set_title(title)
    figure.legend(handles=PATH_KEY, loc="outside lower center", ncols=2)
    return headline(figure, "The three most G-emergent settings of the grid, over 500 steps")
