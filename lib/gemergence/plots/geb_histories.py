"""Figures of Geb's runs over time. Each is drawn from one table, whose `model` is the reading."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.optimize import isotonic_regression

from gemergence.plots import COLOURS, headline
from gemergence.plots.geb import BEHAVIOUR_COLOURS, add_behaviour_legend, mark_takeovers
from gemergence.plots.geb_findings import READING_COLOURS, READING_LABELS, legend_below

TIME = "time (thousands of steps)"
_COUNTS = {
    "population": ("all agents", COLOURS["black"]),
    "reproducing": ("trying to breed, but not to kill", COLOURS["blue"]),
    "killing": ("trying to kill", COLOURS["red"]),
}
_ACTIVITY = {
    "total": ("Total over all pieces", "extra life (thousands of steps)"),
    "median": ("The median piece", "extra life (thousands of steps)"),
    "passed": ("Useful new pieces so far", "pieces that have beaten chance"),
}
_STACKED_BARS = {
    "palette": BEHAVIOUR_COLOURS,
    "hue_order": list(reversed(BEHAVIOUR_COLOURS)),
    "multiple": "stack",
    "discrete": True,
    "shrink": 0.8,
    "alpha": 1,
    "linewidth": 0,
    "legend": False,
}
_LABEL_GAP = 0.04  # between two species' numbers, as a share of the panel's width


def _in_thousands(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(**{TIME: table["step"] / 1000})


def population(averages: pd.DataFrame) -> Figure:
    """The paper's Figure 5, with a panel for each reading and a line for each run."""
    readings = _in_thousands(averages).groupby("model", sort=False)
    figure, axes = plt.subplots(1, len(readings), figsize=(5.5 + 1.5 * len(readings), 4.1))
    for ax, (reading, table) in zip(np.ravel(axes), readings, strict=True):
        for column, (label, colour) in _COUNTS.items():
            lines = {"x": TIME, "y": column, "color": colour, "estimator": None, "ax": ax}
            sns.lineplot(table, units="run", linewidth=0.7, alpha=0.45, **lines)
            sns.lineplot(table.query("run == 0"), linewidth=2, label=label, legend=False, **lines)
        ax.set(title=READING_LABELS[str(reading)], ylabel="agents (running average)", ylim=(0, 405))
        ax.label_outer()
    headline(figure, "Geb's population, by what its agents try to do")
    legend_below(figure, title="Each line is one run, and the first run is bold")
    return figure


def genotype_lengths(means: pd.DataFrame) -> Figure:
    """The mean length of the genotypes, with a line for each run."""
    figure, ax = plt.subplots(figsize=(6.5, 3.6))
    lines = {"hue": "model", "palette": READING_COLOURS, "units": "run", "estimator": None}
    sns.lineplot(_in_thousands(means), x=TIME, y="genotype_length", linewidth=0.9, ax=ax, **lines)
    ax.set(title="Genotypes keep lengthening", ylabel="mean genotype length (bits)")
    legend_below(figure, title="Each line is one run")
    return figure


def behaviour(shares: pd.DataFrame, milestones: pd.DataFrame) -> Figure:
    """The adults' behaviour in each run, and the spinners' takeovers from `milestones`."""
    runs = _in_thousands(shares).groupby(["run", "model"], sort=False)
    readings = list(shares["model"].unique())
    columns = len(readings) if len(readings) > 1 else min(3, len(runs))
    rows = -(-len(runs) // columns)
    figure = plt.figure(figsize=(10, 1.15 * rows + 1.9))
    axes = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False)
    takeovers = milestones.set_index(["run", "model", "among"])["takeover"].sort_index() / 1000
    for _, table in runs:
        number, reading = table[["run", "model"]].iloc[0]
        ax = axes.flat[number * len(readings) + readings.index(reading)]
        stack = table[list(BEHAVIOUR_COLOURS)].fillna(0).T
        ax.stackplot(table[TIME], stack, colors=list(BEHAVIOUR_COLOURS.values()))
        lines = mark_takeovers(ax, **takeovers[number, reading])
        ax.set_title(f"{reading} reading, run {number}", fontsize=10)
    plt.setp(axes, xlim=(0, shares["step"].max() / 1000), ylim=(0, 1))
    plt.setp(axes[-1], xlabel=TIME)
    figure.supylabel("share of the adults", fontsize=10)
    headline(figure, "What Geb's adults do, and when the spinners take over")
    add_behaviour_legend(figure, *lines, columns=4)
    return figure


def species(abundance: pd.DataFrame, habits: pd.DataFrame) -> Figure:
    """For each run, its species' shares of the adults over time, and how each species behaves."""
    runs = _in_thousands(abundance).groupby(["model", "run"], sort=False)
    figure = plt.figure(figsize=(11, 1.35 * len(runs) + 1.4))
    axes = figure.subplots(len(runs), 2, width_ratios=[2.1, 1], sharey=True, squeeze=False)
    for (left, right), (_, table) in zip(axes, runs, strict=True):
        reading, number = table[["model", "run"]].iloc[0]
        draw_species(left, table.pivot(index=TIME, columns="species", values="share"))
        left.set_ylabel(f"{reading} reading,\nrun {number}")
        own = habits[(habits["model"] == reading) & (habits["run"] == number)]
        bars = own.melt("species", list(BEHAVIOUR_COLOURS), "behaviour", "share")
        sns.histplot(bars, x="species", weights="share", hue="behaviour", ax=right, **_STACKED_BARS)
        right.set_xticks(own["species"], own["species"], fontsize=8)
        right.set(xlabel="")
    axes[0, 0].set_title("Each numbered colour is a species. White is agents of none", pad=26)
    axes[0, 1].set_title("What each species does (key below)", pad=26)
    axes[-1, 0].set_xlabel(TIME)
    axes[-1, 1].set_xlabel("species")
    figure.supylabel("share of the adults", fontsize=10)
    add_behaviour_legend(figure)
    return figure


def draw_species(ax: Axes, shares: pd.DataFrame) -> None:
    """Stack the (time, species) shares, and point to each species' peak from its number above."""
    # Successive hues are a golden section apart, so none repeats. Lightness parts neighbours too.
    colours = [
        sns.husl_palette(1, h=0.618 * place % 1, s=0.85, l=(0.86, 0.6, 0.74)[place % 3])[0]
        for place in range(shares.shape[1])
    ]
    ax.stackplot(shares.index, shares.T, colors=colours, edgecolor="white", linewidth=0.3)
    end, middles = shares.index.max(), shares.cumsum(axis=1) - shares / 2
    ax.set(xlim=(0, end), ylim=(0, 1))
    peaks = shares.idxmax().sort_values(kind="stable")
    for (name, peak), place in zip(peaks.items(), _spaced(peaks.to_numpy() / end), strict=True):
        colour = colours[list(shares).index(name)]
        ax.annotate(
            str(name),
            (peak, middles[name][peak]),
            (place, 1.13),
            textcoords="axes fraction",
            ha="center",
            va="center",
            fontsize=8,
            bbox={"boxstyle": "square,pad=0.2", "facecolor": colour, "linewidth": 0},
            arrowprops={"arrowstyle": "-", "linewidth": 0.5, "shrinkA": 0, "shrinkB": 0},
        )
        ax.plot(peak, middles[name][peak], "k.", markersize=3, clip_on=False)


def _spaced(places: np.ndarray) -> np.ndarray:
    """Ordered places from 0 to 1, moved as little as will keep them `_LABEL_GAP` apart."""
    gaps = _LABEL_GAP * np.arange(len(places))
    return isotonic_regression(places - gaps).x.clip(0, 1 - gaps.max(initial=0)) + gaps


def activity(blocks: pd.DataFrame) -> Figure:
    """Evolutionary activity in each real run, and in each control without selection."""
    control = "control, with no selection"
    table = _in_thousands(blocks).assign(
        group=blocks["model"].where(blocks["kind"] == "real", control),
        line=blocks["model"] + blocks["run"].astype(str),
    )
    lines = {"x": TIME, "hue": "group", "units": "line", "estimator": None, "linewidth": 1}
    palette = READING_COLOURS | {control: COLOURS["grey"]}
    figure, axes = plt.subplots(1, len(_ACTIVITY), figsize=(10.5, 4.3))
    for ax, (column, (title, label)) in zip(axes, _ACTIVITY.items(), strict=True):
        sns.lineplot(table, y=column, palette=palette, ax=ax, **lines)
        ax.set(title=title, ylabel=label)
    headline(figure, "Activity: how much longer pieces of genotype last than by chance")
    legend_below(figure, title="Each line is one run")
    return figure
