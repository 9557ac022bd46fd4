"""The pictures of notebooks 04 and 06: G-emergence and downward causation in H, L and R.

`runs` is a table of `boids_emergence.measured_runs`, with the columns "condition" and "reading".
"""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gemergence.models.boids import Flock
from gemergence.plots import headline
from gemergence.plots.boids import (
    CONDITION_COLOURS,
    CONDITION_TITLES,
    PATH_KEY,
    READING_TITLES,
    draw_flock,
    draw_runs,
    name_conditions,
)
from gemergence.plots.strips import draw_strips

RUNS_NOTE = "Each dot is a run. Black bars are the mean and standard deviation."
NULLS_NOTE = "Each dot is a run. Its grey bar is what its boids give when shifted in time (95%)."
LOOKS = {
    "spread": "Spread: distance to the centre (u)",
    "deformation": "Change of shape (u per step)",
    "polarisation": "Polarisation: 1 is all aligned",
    "jumps": "Jumps of the centre (share of steps)",
}


def figure_5(runs: pd.DataFrame, contrasts: pd.DataFrame, flocks: Mapping[str, Flock]) -> Figure:
    """One reading's G-emergence, with its `contrasts` marked, and a flight of each condition."""
    figure, axes = plt.subplot_mosaic(
        [["linear", "nonlinear", "H", "H"], ["L", "L", "R", "R"]], figsize=(7.8, 7.9)
    )
    axes["nonlinear"].sharey(axes["linear"])
    top = runs["emergence"].max()
    for analysis, rows in runs.groupby("analysis"):
        draw_runs(axes[analysis], rows, "emergence")
        mark_contrasts(axes[analysis], contrasts[contrasts["analysis"] == analysis], top)
        axes[analysis].set_title(analysis.capitalize())
        axes[analysis].tick_params("x", labelsize=8.5)
    axes["nonlinear"].tick_params(labelleft=False)
    axes["nonlinear"].set_ylabel("")
    axes["linear"].set(ylabel="G-emergence of the centre (nats²)", ylim=(0, 1.22 * top))
    for condition, flock in flocks.items():
        draw_flock(axes[condition], flock)
        axes[condition].set_title(f"{CONDITION_TITLES[condition]} (500 steps)")
    note = f"{RUNS_NOTE} * The two differ at p < 0.01."
    figure.legend(handles=PATH_KEY, loc="outside lower center", ncols=2, title=note)
    reading = READING_TITLES[runs["reading"].iloc[0]].lower()
    return headline(figure, f"How emergent are three kinds of flock? With {reading}")


def mark_contrasts(ax: Axes, contrasts: pd.DataFrame, top: float) -> None:
    """Above `top`, bracket H with L and with R. A star is p < 0.01, and "n.s." not significant."""
    pvalues = contrasts.set_index("contrast")["pvalue"]
    for place, contrast in enumerate(["H - L", "H - R"], start=1):
        height = top * (0.96 + 0.09 * place)
        ax.plot([0, 0, place, place], height - top * np.array([0.02, 0, 0, 0.02]), "k", lw=0.9)
        if pvalues[contrast] < 0.01:
            ax.text(
                place / 2, 1.012 * height, "*", ha="center", va="center", size=15, weight="bold"
            )
        else:
            ax.text(place / 2, height, "n.s.", ha="center", va="bottom", size=9)


def appearance(runs: pd.DataFrame, chance: Mapping[str, float]) -> Figure:
    """The four `LOOKS` of each run, with a row of panels for each reading."""
    figure, axes = plt.subplots(2, 4, figsize=(10.5, 6.8), sharey="col")
    for row, (reading, rows) in zip(axes, runs.groupby("reading", sort=False), strict=True):
        row[0].set_title(READING_TITLES[reading])
        for ax, (name, label) in zip(row, LOOKS.items(), strict=True):
            draw_runs(ax, rows, name)
            ax.set_ylabel(label)
            if name in chance:
                ax.axhline(chance[name], color="0.4", linestyle="--", linewidth=1)
    note = f"{RUNS_NOTE} Dashed lines are for boids placed and pointed at random."
    figure.supxlabel(note, size=9, color="0.3")
    return headline(figure, "Do the three kinds of flock look as the paper says?")


def draw_nulls(ax: Axes, runs: pd.DataFrame, column: str) -> None:
    """Each run's `column` as a dot, on a bar from its "null_low" to its "null_high"."""
    groups = runs.groupby("condition", sort=False)
    share = (groups.cumcount() + 0.5) / groups[column].transform("size")
    across = groups.ngroup() + 0.85 * (share - 0.5)
    ax.vlines(across, runs["null_low"], runs["null_high"], color="0.78", linewidth=4)
    colours = {"hue": "condition", "palette": CONDITION_COLOURS, "legend": False}
    sns.scatterplot(runs, x=across, y=column, **colours, s=26, zorder=3, ax=ax)
    name_conditions(ax)


def nulls(runs: pd.DataFrame) -> Figure:
    """A table of `boids_controls.null`, with a panel for each reading."""
    figure, axes = plt.subplots(1, 2, figsize=(10, 4.2), sharey=True)
    for ax, (reading, rows) in zip(axes, runs.groupby("reading", sort=False), strict=True):
        draw_nulls(ax, rows, "emergence")
        ax.set(title=READING_TITLES[reading], ylabel="Linear G-emergence (nats²)")
    ax.set_yscale("log")
    figure.supxlabel(NULLS_NOTE, size=9, color="0.3")
    return headline(figure, "Is a flock more emergent than boids that ignore each other?")


def figure_7(links: pd.DataFrame) -> Figure:
    """Every boid's downward "link", with a panel for each reading and analysis."""
    figure, axes = plt.subplots(1, 4, figsize=(10, 4.6), sharey=True)
    panels = links.groupby(["reading", "analysis"], sort=False)
    for ax, ((reading, analysis), rows) in zip(axes, panels, strict=True):
        where = {"data": rows, "x": "condition", "y": "link", "order": list(CONDITION_COLOURS)}
        draw_strips(ax, **where, hue="condition", palette=CONDITION_COLOURS, legend=False, zorder=1)
        sns.boxplot(**where, fill=False, color="black", linewidth=1, showfliers=False, ax=ax)
        name_conditions(ax)
        ax.set_title(f"{READING_TITLES[reading]}\n{analysis.capitalize()}", size=10)
    axes[0].set_ylabel("G-causality from the centre to a boid (nats)")
    note = "Each dot is one boid in one run, at 0 if not significant. The paper has H highest."
    figure.supxlabel(note, size=9, color="0.3")
    return headline(figure, "How much the flock's centre helps to predict a boid")


def causes(runs: pd.DataFrame) -> Figure:
    """Each run's "downward" causation, against its "upward" causation and its "spread"."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4.2), sharey=True)
    named = runs.assign(
        Flock=runs["condition"].map(CONDITION_TITLES), Reading=runs["reading"].map(READING_TITLES)
    )
    style = {"y": "downward", "hue": "Flock", "style": "Reading", "s": 26}
    colours = {CONDITION_TITLES[letter]: colour for letter, colour in CONDITION_COLOURS.items()}
    sns.scatterplot(named, x="upward", **style, palette=colours, legend=False, ax=left)
    sns.scatterplot(named, x="spread", **style, palette=colours, ax=right)
    sns.move_legend(right, "upper right")
    left.set(xlabel="Upward: from a boid to the centre (nats)", yscale="log")
    left.set_ylabel("Downward: from the centre to a boid (nats)")
    right.set_xlabel("Spread: mean distance from a boid to the centre (u)")
    return headline(figure, "What goes with downward causation? Each point is a run")
