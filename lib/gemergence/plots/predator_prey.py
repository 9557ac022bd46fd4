"""Drawings of the predator-prey model and of its G-autonomy."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gemergence.models.predator_prey import Trial
from gemergence.plots import COLOURS, RED, headline
from gemergence.plots.strips import draw_strips
from gemergence.plots.torus import draw_path

CONDITION_NAMES = {1: "1: random", 2: "2: chasing", 3: "3: battery-led", 4: "4: evolved"}
# Dashes tell green from red where colour can't.
_LINES: dict[str, dict[str, Any]] = {
    "predator": {"color": COLOURS["blue"], "linewidth": 1.8, "zorder": 3},
    "red": {"color": RED, "linewidth": 0.8},
    "green": {"color": COLOURS["green"], "linewidth": 0.8, "linestyle": (0, (4, 1.5))},
}
_PREDATOR_MARKS = {
    "1: random": ("black", "X"),
    "2: chasing": (COLOURS["sky"], "s"),
    "3: battery-led": (COLOURS["blue"], "D"),
    "3, turn limited": (COLOURS["purple"], "^"),
    "4: evolved": (COLOURS["orange"], "o"),
}
_AUTONOMY = "The predator's G-autonomy (nats)"
_BARS_NOTE = "Bars are means, with standard deviations. Each dot is one trial."


def draw_trial(ax: Axes, trial: Trial) -> None:
    """Every agent's path, with a dot where it ends."""
    for name, path in zip(trial.agents, trial.positions.swapaxes(0, 1), strict=True):
        kind = name.split()[0]
        label = {"predator": "predator", "red 1": "red prey", "green 1": "green prey"}.get(name)
        draw_path(ax, path, trial.constants.size, label=label, **_LINES[kind])
        dot_size = 8 if kind == "predator" else 5
        ax.plot(*path[-1], "o", color=_LINES[kind]["color"], markersize=dot_size, zorder=4)
    ax.spines[:].set_visible(True)
    ax.set(xlabel="x (u)", ylabel="y (u)")


def trajectories(trials: Mapping[int, Trial]) -> Figure:
    """The paper's Figure 2, from a trial of each condition."""
    figure, axes = plt.subplots(2, 2, figsize=(7.5, 8.3), sharex=True, sharey=True)
    for ax, letter, (condition, trial) in zip(axes.flat, "ABCD", trials.items(), strict=True):
        draw_trial(ax, trial)
        ax.set_title(f"{letter}. Predator {CONDITION_NAMES[condition]}")
        ax.label_outer()
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    steps = len(trial.positions)
    return headline(figure, f"Four ways to hunt: {steps} steps of each path, ending at the dot")


def batteries(levels: pd.DataFrame, fitness: pd.Series) -> Figure:
    """The "red" and "green" `levels`, which are indexed by condition and step."""
    figure, axes = plt.subplots(4, figsize=(7.5, 6.3), sharex=True, sharey=True)
    for ax, (condition, name) in zip(axes, CONDITION_NAMES.items(), strict=True):
        for colour, level in levels.loc[condition].items():
            ax.plot(level, label=f"{colour} battery", **_LINES[colour] | {"linewidth": 1.2})
        ax.set_title(f"Predator {name} (mean fitness {fitness[condition]:.2f})")
    ax.set_xlabel("Time (steps)")
    figure.supylabel("Battery level", size=10)
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return headline(figure, "Each battery drains until a prey of its colour is caught")


def learning(curves: pd.DataFrame, rule_fitness: float) -> Figure:
    """Fitness during evolution, from `predator_prey_findings.learning_curves`."""
    figure, axes = plt.subplots(1, 3, figsize=(10, 3.8), sharey=True)
    for ax, (reading, rows) in zip(axes, curves.groupby("reading", sort=False), strict=True):
        lines = {"data": rows, "x": "generation", "legend": False, "ax": ax}
        each = {"units": "controller", "estimator": None, "lw": 0.6, "alpha": 0.7}
        sns.lineplot(y="best_fitness", label="the best of each run", **each, **lines)
        sns.lineplot(y="mean_fitness", label="the mean of all", errorbar=None, **lines)
        ax.axhline(rule_fitness, color="black", lw=0.8, ls="--", label="the battery-led predator")
        ax.plot([100, 100, 0], [0, 0.85, 0.85], ":", color="grey", label="0.85 by generation 100")
        ax.set(title=f"The {reading} network", xlabel="Generation", ylim=(0.3, 1))
    axes[0].set_ylabel("Fitness (1 is both batteries always full)")
    key = {line.get_label(): line for line in ax.lines}
    figure.legend(key.values(), key, loc="outside lower center", ncols=4)
    return headline(figure, "How well the predators hunt as they evolve")


def draw_bars(ax: Axes, groups: Mapping[str, pd.DataFrame], column: str = "autonomy") -> None:
    """A bar for the mean of each labelled group of trials, with its standard deviation and dots."""
    trials = pd.concat(groups, names=["group"]).reset_index("group")
    where = {"data": trials.reset_index(drop=True), "x": "group", "y": column}
    colours = {
        name: COLOURS["orange" if (rows["condition"] == 4).all() else "sky"]
        for name, rows in groups.items()
    }
    whiskers = {"errorbar": "sd", "capsize": 0.15, "err_kws": {"linewidth": 1.2, "color": "black"}}
    sns.barplot(**where, **whiskers, hue="group", palette=colours, alpha=0.7, ax=ax)
    draw_strips(ax, **where, color="0.25", size=2.5, jitter=0.33)
    ax.set(xlabel="", ylabel=_AUTONOMY)


def autonomy(trials: pd.DataFrame) -> Figure:
    """The paper's Figure 3, from the trials of the four conditions under one reading."""
    figure, axes = plt.subplots(1, 2, figsize=(10, 4.3), sharey=True)
    groups = {CONDITION_NAMES[n]: rows for n, rows in trials.groupby("condition")}
    panels = {"autonomy": "A. Linear prediction", "nonlinear": "B. Nonlinear prediction"}
    for ax, (column, title) in zip(axes, panels.items(), strict=True):
        draw_bars(ax, groups, column)
        ax.set_title(title)
    figure.supxlabel(_BARS_NOTE, size=9, color="0.3")
    return headline(figure, "How much each predator's own past helps to predict its path")


def readings(trials: pd.DataFrame) -> Figure:
    """The three rules beside the evolved predators of each reading."""
    groups = {CONDITION_NAMES[n]: trials[trials["condition"] == n] for n in (1, 2, 3)}
    for reading, rows in trials.groupby("reading", sort=False):
        groups[f"4: evolved,\n{reading}"] = rows
    figure, ax = plt.subplots(figsize=(8, 4.3))
    draw_bars(ax, groups)
    random = groups[CONDITION_NAMES[1]]["autonomy"].mean()
    line = ax.axhline(random, color="grey", lw=0.8, ls="--")
    ax.legend([line], ["the random predator, which the paper puts highest"], loc="upper left")
    figure.supxlabel(_BARS_NOTE, size=9, color="0.3")
    return headline(figure, "The evolved predator's rank, under three readings of its network")


def controls(history: pd.DataFrame, groups: Mapping[str, pd.DataFrame]) -> Figure:
    """Each "controller"'s "autonomy" by "generation", beside `draw_bars` of the `groups`."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4.3), sharey=True)
    lines = {"data": history, "x": "generation", "y": "autonomy", "ax": left}
    sns.lineplot(**lines, units="controller", estimator=None, color=COLOURS["orange"], lw=0.7)
    sns.lineplot(**lines, errorbar=None, color="black", marker="o")
    left.legend(left.lines[-2:], ["the best of one run", "the mean of the runs"], loc="lower left")
    left.set_xscale("symlog", linthresh=3, linscale=0.5)
    left.set_xticks(generations := history["generation"].unique(), generations)
    left.minorticks_off()
    left.set(title="A. Before, during and after evolution", xlabel="Generation", ylabel=_AUTONOMY)
    left.set_xlim(-0.3, 1.2 * generations.max())
    draw_bars(right, groups)
    right.set_title("B. With the same limit on turning (dots are trials)")
    return headline(figure, "Two checks on whether evolution raises G-autonomy")


def programs(summary: pd.DataFrame, means: pd.DataFrame, rule: float) -> Figure:
    """Notebook 16's results, with a row for each program.

    `summary` and `means` are the tables of those names from `predator_prey_crossed.run`, and
    `rule` is the share of controllers that must give the paper's ranking.
    """
    figure, (values, ranking, rise) = plt.subplots(
        1, 3, figsize=(11, 5.4), sharey=True, width_ratios=[5, 3, 3]
    )
    shown = means[means["predator"].isin(_PREDATOR_MARKS)]
    sns.scatterplot(
        shown.sort_values("predator", ascending=False, kind="stable"),  # The rules go on top.
        x="autonomy",
        y="program",
        hue="predator",
        style="predator",
        hue_order=list(_PREDATOR_MARKS),
        palette={name: colour for name, (colour, _) in _PREDATOR_MARKS.items()},
        markers={name: marker for name, (_, marker) in _PREDATOR_MARKS.items()},
        s=45,
        alpha=0.85,
        ax=values,
    )
    for ax, name, limit in ((ranking, "ranking", rule), (rise, "rise", 0)):
        ax.hlines(summary.index, summary[f"{name}_low"], summary[f"{name}_high"], "black", lw=1)
        sns.scatterplot(x=summary[name], y=summary.index, color="black", ax=ax)
        ax.axvspan(limit, 1, color=COLOURS["green"], alpha=0.15, lw=0, label="what the paper needs")
    values.set(title="A. How autonomous is each predator?", xlabel="G-autonomy (nats)", ylabel="")
    ranking.set(title="B. Do they rank as in\nthe paper?", xlim=(-0.05, 1.05))
    ranking.set_xlabel("Share of evolved controllers,\nwith 95% interval")
    rise.set(title="C. Did evolution raise\nG-autonomy?", xlim=(None, 0.5))
    rise.set_xlabel("Change in nats,\nwith 95% interval")
    values.get_legend().remove()
    key = [*values.get_legend_handles_labels()[0], *rise.get_legend_handles_labels()[0]]
    figure.legend(handles=key, loc="outside lower center", ncols=6)
    return headline(figure, "The predators under nine ways of filling the paper's gaps")
