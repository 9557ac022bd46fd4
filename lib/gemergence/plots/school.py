"""The figures of a recorded school of fish."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gemergence.arrays import Floats
from gemergence.plots import COLOURS
from gemergence.results.group import GroupEmergence
from gemergence.results.resampled import LEVEL

_TAIL = 20  # Frames of each path that are drawn behind a fish.


def snapshots(positions: Floats, rim: Floats, polarisation: pd.Series) -> Figure:
    """The school at its least and most polarised, and its polarisation by the time in seconds."""
    figure, axes = plt.subplot_mosaic("ab;cc", figsize=(8, 6.6), height_ratios=[1.7, 1])
    trace, seconds = axes["c"], polarisation.index
    trace.plot(seconds, polarisation, color=COLOURS["blue"])
    trace.set(xlabel="time (s)", ylabel="polarisation", ylim=(0, 1))
    trace.set_title("Polarisation: 1 if all fish head the same way, near 0 if they don't")
    later = polarisation.iloc[_TAIL:]
    for key, word, frame in [("a", "Least", later.argmin()), ("b", "Most", later.argmax())]:
        now = _TAIL + int(frame)
        ax, value = axes[key], polarisation.iloc[now]
        _tank(ax, rim)
        tail = positions[now - _TAIL : now + 1]
        ax.plot(tail[..., 0], tail[..., 1], color=COLOURS["grey"], linewidth=1)
        step = tail[-1] - tail[-2]
        headings = step / np.linalg.norm(step, axis=1, keepdims=True)
        ax.quiver(*tail[-1].T, *headings.T, color=COLOURS["red"], angles="xy", scale=16, zorder=3)
        ax.set_title(f"{key.upper()}. {word} polarised ({value:.2f})\nArrows are headings")
        trace.plot(seconds[now], value, "o", color=COLOURS["red"])
        trace.annotate(key.upper(), (seconds[now], value), (8, 0), textcoords="offset points")
    return figure


def tests(results: Mapping[str, GroupEmergence]) -> Figure:
    """Each macro's mean, and then its G-emergence, among those of the surrogates."""
    figure = plt.figure(figsize=(10, 6.2))
    questions = {"mean": "Are the fish coordinated?", "value": "Is the school more G-emergent?"}
    grid = figure.add_gridspec(2)
    for number, (of, question) in enumerate(questions.items()):
        row = figure.add_subfigure(grid[number])
        row.suptitle(question, x=0.01, ha="left", weight="bold")
        for ax, test in zip(row.subplots(1, len(results)), results.values(), strict=True):
            test.plot(ax, of).legend().remove()
            pvalue = test.pvalue_mean if of == "mean" else test.pvalue
            ax.set_title(f"{test.macro.name}: p = {pvalue:.2g}")
            ax.locator_params("x", nbins=5)
            ax.margins(y=0.05)
    handles, labels = ax.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=2)
    return figure


def origins(table: pd.DataFrame, rim: Floats) -> Figure:
    """The p-value of the paper's recipe, written at each origin that it was measured from."""
    figure, ax = plt.subplots(figsize=(7.5, 4.6))
    _tank(ax, rim)
    colours = {"yes (p ≤ 0.05)": COLOURS["red"], "not shown": COLOURS["blue"]}
    verdict = np.where(table["pvalue"] <= LEVEL, *colours)
    style = {"palette": colours, "markers": dict(zip(colours, "Do", strict=True)), "s": 90}
    sns.scatterplot(table, x="x", y="y", hue=verdict, style=verdict, ax=ax, **style)
    for x, y, pvalue in table[["x", "y", "pvalue"]].to_numpy():
        ax.annotate(f"p = {pvalue:.2g}", (x, y), (0, 9), textcoords="offset points", ha="center")
    sns.move_legend(ax, "upper left", bbox_to_anchor=(1, 1), title="Is the centre G-emergent?")
    ax.set_title("The paper's recipe, with distances measured from nine origins")
    return figure


def choices(table: pd.DataFrame) -> Figure:
    """A map of each macro's p-value under each choice of processing."""
    figure, ax = plt.subplots(figsize=(7, 3.8))
    colours = ["#E8E8E8", COLOURS["orange"]]
    style = {"fmt": ".3f", "cmap": colours, "cbar": False, "linewidths": 2, "vmin": 0, "vmax": 1}
    sns.heatmap(table <= LEVEL, annot=table, ax=ax, **style)
    ax.set(xlabel="macro", ylabel="")
    ax.set_title("p-value for being more G-emergent than shifted fish\nOrange: 0.05 or less")
    return figure


def _tank(ax: Axes, rim: Floats) -> None:
    ax.fill(*rim.T, facecolor="none", edgecolor="black")
    ax.set(xlabel="x (pixels)", ylabel="y (pixels)", aspect="equal")
