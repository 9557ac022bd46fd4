"""The pictures of notebook 14, which crosses the choices that the boids' paper leaves open.

`scores` is a table from `gemergence.experiments.boids_programs.scores`, with a row for each
program. `choices` maps each choice, which is a column of it, to its values. `reports` maps each of
the paper's reports, which are columns too, to what it says.
"""

import textwrap
from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gemergence.models.boids import Flock
from gemergence.plots import COLOURS, headline
from gemergence.plots.boids import (
    CONDITION_COLOURS,
    CONDITION_TITLES,
    PATH_KEY,
    draw_flock,
    draw_runs,
)
from gemergence.plots.boids_results import RUNS_NOTE
from gemergence.plots.strips import draw_strips

Choices = Mapping[str, Sequence[str]]

_VERDICT_COLOURS = {
    "reproduced": COLOURS["blue"],
    "undecided": COLOURS["grey"],
    "not reproduced": COLOURS["red"],
}
_LETTERS = "H is Seth's lifelike flock, L his rigid formation, and R his random flight."


def tallies(scores: pd.DataFrame, reports: Mapping[str, str]) -> Figure:
    """How many programs get each score, and the programs' verdicts on each report."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(10.5, 4.3))
    stacked = {"multiple": "stack", "shrink": 0.8, "alpha": 1, "linewidth": 0}
    kinds = {"no flock forms (set apart)": "0.8", "H stays together": "0.3"}
    kind = np.where(scores["apart"] == "", *reversed(kinds))
    shades = {"hue": kind, "hue_order": list(kinds), "palette": kinds}
    sns.histplot(x=scores["score"].to_numpy(), discrete=True, **shades, **stacked, ax=left)
    left.set(title="A. How many does a program get right?", ylabel="Programs")
    left.set(xlabel=f"Reports reproduced, of {len(reports)}", xticks=range(len(reports) + 1))

    verdicts = scores[[*reports]].rename(columns=reports).melt()
    colours = {"hue": "value", "hue_order": [*_VERDICT_COLOURS][::-1], "palette": _VERDICT_COLOURS}
    sns.histplot(verdicts, y="variable", **colours, **stacked, ax=right)
    sns.move_legend(
        right, "upper right", bbox_to_anchor=(1, -0.16), ncols=3, title="", reverse=True
    )
    right.set(title="B. Which do they get right?", xlabel="Programs", ylabel="")
    right.set_xlim(0, len(scores))
    figure.supxlabel(_LETTERS, size=9, color="0.3")
    return headline(figure, f"{len(scores)} possible flock programs, against what Seth reports")


def curves(scores: pd.DataFrame, panels: Mapping[str, Sequence[str]], choices: Choices) -> Figure:
    """The programs sorted by a result, above the choices that each makes.

    `panels` maps each report to the name of its estimate in `scores`, a title and an axis label.
    """
    figure, axes = plt.subplots(2, len(panels), figsize=(11, 7.6), sharex=True, squeeze=False)
    for (top, bottom), (report, (name, title, label)) in zip(axes.T, panels.items(), strict=True):
        ordered = scores.sort_values(f"{name} estimate", kind="stable").reset_index(drop=True)
        _draw_estimates(top, ordered, report, name)
        top.set(title=title, ylabel=label)
        for row, (choice, value) in enumerate(_rows(choices)):
            places = ordered.index[ordered[choice] == value]
            shade = "0.1" if list(choices).index(choice) % 2 else COLOURS["green"]
            bottom.vlines(places, row - 0.35, row + 0.35, color=shade, linewidth=0.9)
        labels = [f"{choice}: {value}" for choice, value in _rows(choices)]
        bottom.set_yticks(range(len(labels)), labels, size=9)
        bottom.set(ylim=(len(labels) - 0.5, -0.5), xlabel="Programs, sorted by the result above")
        bottom.set_title("A tick marks each choice that a program makes", size=9)
        bottom.tick_params(labelleft=bottom is axes[1, 0])
    note = "Lines are 95% intervals. Pale programs form no flock, and are set apart."
    key = [
        plt.Line2D([], [], color=colour, marker="o", ls="", label=verdict)
        for verdict, colour in _VERDICT_COLOURS.items()
    ]
    figure.legend(handles=key, loc="outside lower right", ncols=3, title=note)
    return headline(figure, "Does the lifelike flock (H) beat the rigid one (L)? Above 0, it does")


def _draw_estimates(ax: Axes, ordered: pd.DataFrame, report: str, name: str) -> None:
    colours = ordered[report].map(_VERDICT_COLOURS)
    opacity = np.where(ordered["apart"] == "", 1.0, 0.25)
    ends = ordered[f"{name} low"], ordered[f"{name} high"]
    ax.vlines(ordered.index, *ends, color=colours, alpha=opacity, linewidth=0.7)
    dots = {"hue": report, "palette": _VERDICT_COLOURS, "s": 7, "linewidth": 0, "legend": False}
    sns.scatterplot(ordered, x=ordered.index, y=f"{name} estimate", alpha=opacity, **dots, ax=ax)
    ax.axhline(0, color="black", linewidth=0.8)
    ax.set_yscale("symlog", linthresh=1e-3)
    ax.autoscale(axis="y")


def _rows(choices: Choices) -> list[tuple[str, str]]:
    return [(choice, value) for choice, values in choices.items() for value in values]


def shares(table: pd.DataFrame, reports: Mapping[str, str]) -> Figure:
    """A grid of the share of programs that reproduce each report, indexed by choice and value."""
    figure, ax = plt.subplots(figsize=(10, 7))
    sns.heatmap(
        table,
        annot=True,
        fmt=".0%",
        annot_kws={"size": 9},
        cmap="Blues",
        vmin=0,
        vmax=1,
        cbar=False,
        xticklabels=[textwrap.fill(reports[name], 12) for name in table],
        yticklabels=[": ".join(row) for row in table.index],
        ax=ax,
    )
    edges = table.groupby("choice", sort=False).size().cumsum()[:-1]
    ax.hlines(edges, 0, len(reports), color="black", linewidth=0.8)
    ax.tick_params(length=0, labeltop=True, labelbottom=False, labelrotation=0, labelsize=9)
    ax.set(xlabel="", ylabel="")
    figure.supxlabel(_LETTERS, size=9, color="0.3")
    return headline(
        figure, "Of the programs that make each choice, how many reproduce each report?"
    )


def best(runs: pd.DataFrame, flocks: Mapping[str, Flock]) -> Figure:
    """One program's flocks, above its runs' G-emergence and shares of significant links."""
    figure, axes = plt.subplot_mosaic([list("HHLLRR"), list("555777")], figsize=(9.5, 7))
    for condition, flock in flocks.items():
        draw_flock(axes[condition], flock)
        axes[condition].set_title(f"{CONDITION_TITLES[condition]} (500 steps)")
    draw_runs(axes["5"], runs, "emergence")
    axes["5"].set(title="Emergence, as in Figure 5", ylabel="G-emergence (nats²)")
    draw_runs(axes["7"], runs, "linked")
    axes["7"].set(title="Downward causation, as in Figure 7", ylabel="Share of links significant")
    figure.legend(handles=PATH_KEY, loc="outside lower center", ncols=2, title=RUNS_NOTE)
    return headline(figure, "The program that comes closest to the paper, run again on fresh seeds")


def control(runs: pd.DataFrame, summary: pd.DataFrame) -> Figure:
    """Each "program"'s share of "linked" boids, with and without the "pull", in each condition.

    `summary` has the mean share's "low" and "high" for each program, condition and pull.
    """
    figure, axes = plt.subplots(1, 3, figsize=(10, 4.2), sharey=True)
    colours = dict(zip(runs["pull"].unique(), ["black", COLOURS["purple"]], strict=True))
    for ax, (condition, rows) in zip(axes, runs.groupby("condition"), strict=True):
        where = {"data": rows, "x": "program", "y": "linked", "hue": "pull", "palette": colours}
        draw_strips(ax, **where, dodge=True, alpha=0.3, legend=False)
        sns.pointplot(**where, dodge=0.4, markers=["o", "s"], ms=4, ls="", errorbar=None, ax=ax)
        ax.get_legend().remove()
        for shift, (pull, colour) in zip((-0.2, 0.2), colours.items(), strict=True):
            ends = summary.xs((condition, pull), level=("condition", "pull"))
            ax.vlines(np.arange(len(ends)) + shift, ends["low"], ends["high"], color=colour)
        ax.set(title=CONDITION_TITLES[condition], xlabel="Program")
    axes[0].set_ylabel("Share of downward links that are significant")
    handles, _ = ax.get_legend_handles_labels()
    labels = ["boids steer towards the centre", "boids ignore the centre (a₁ = 0)"]
    note = "Pale dots are runs. Dark ones are means, with 95% intervals."
    figure.legend(handles, labels, loc="outside lower center", ncols=2, title=note)
    return headline(figure, "Does the centre still predict boids that take no notice of it?")


def phases(runs: pd.DataFrame, means: pd.DataFrame, fading: pd.DataFrame, lag: int) -> Figure:
    """The phases of single `runs` and of each flight's `means`, and how neighbour memory fades.

    The first two tables have a "spread" that is a share of the spread of random points.
    """
    figure, (left, middle, right) = plt.subplots(1, 3, figsize=(10.5, 4.3))
    colours = {"hue": "condition", "hue_order": [*CONDITION_COLOURS], "palette": CONDITION_COLOURS}
    for ax, flocks in ((left, runs), (middle, means)):
        marks = {"style": "condition", "markers": dict(zip("HLR", "os^", strict=True)), "s": 24}
        sns.scatterplot(flocks, x="spread", y="neighbour_memory", **colours, **marks, ax=ax)
        ax.get_legend().remove()
        ax.plot([0.9, 0.9, np.nan, 0, 0.9], [-0.1, 1, np.nan, 0.5, 0.5], "--", color="0.4", lw=1)
        for phase, x, y in [("solid", 0.03, 0.92), ("liquid", 0.03, 0.41), ("gas", 0.93, 0.92)]:
            ax.text(x, y, phase, color="0.3")
        ax.set(xlim=(0, 1.25), ylim=(-0.1, 1), xlabel="Spread (1 is as for random points)")
        ax.set_ylabel(f"Neighbours kept for {lag} steps (1 is all)")
    left.set_title("A. Each run of our default")
    middle.set_title("B. The mean of each way of flying")

    each = {"units": "seed", "estimator": None, "lw": 1, "legend": False}
    sns.lineplot(fading, x="lag", y="memory", **each, **colours, ax=right)
    right.axvline(lag, color="0.4", linestyle="--", linewidth=1)
    right.set(title="C. Three runs of each, over time", xscale="log")
    right.set(xlabel="Steps later", ylabel="Neighbours kept (1 is all)")
    handles, letters = left.get_legend_handles_labels()
    names = [CONDITION_TITLES[letter] for letter in letters]
    figure.legend(handles, names, loc="outside lower center", ncols=3)
    return headline(figure, "Are the three flocks a liquid (H), a solid (L) and a gas (R)?")
