"""Drawings of the predator-prey model and of its G-autonomy."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gemergence.models.predator_prey import Trial
from gemergence.plots import COLOURS
from gemergence.plots.torus import draw_path

CONDITION_NAMES = {1: "random", 2: "one red prey", 3: "lower battery", 4: "evolved"}
# Dashes tell green from red where colour can't.
LINES: dict[str, dict[str, Any]] = {
    "predator": {"color": COLOURS["blue"], "linewidth": 1.8, "zorder": 3},
    "red": {"color": COLOURS["red"], "linewidth": 0.8},
    "green": {"color": COLOURS["green"], "linewidth": 0.8, "linestyle": (0, (4, 1.5))},
}

_PREDATOR_MARKS: dict[str, dict[str, Any]] = {
    "1: random": {"marker": "|", "color": "black", "ms": 16, "mew": 1.5, "zorder": 3},
    "2: one red prey": {"marker": "s", "color": COLOURS["sky"]},
    "3: lower battery": {"marker": "D", "color": COLOURS["blue"]},
    "3, turn limited": {"marker": "D", "color": COLOURS["blue"], "mfc": "none", "zorder": 3},
    "4: evolved": {"marker": "o", "color": COLOURS["orange"], "ms": 5, "alpha": 0.7},
}


def draw_trial(ax: Axes, trial: Trial) -> None:
    """Every agent's path, with a dot where it ends."""
    for name, path in zip(trial.agents, trial.positions.swapaxes(0, 1), strict=True):
        kind = name.split()[0]
        label = {"predator": "predator", "red 1": "red prey", "green 1": "green prey"}.get(name)
        draw_path(ax, path, trial.constants.size, label=label, **LINES[kind])
        dot_size = 8 if kind == "predator" else 5
        ax.plot(*path[-1], "o", color=LINES[kind]["color"], markersize=dot_size, zorder=4)
    ax.spines[:].set_visible(True)
    ax.set(xlabel="x (u)", ylabel="y (u)")


def draw_bars(ax: Axes, groups: Mapping[str, pd.DataFrame], column: str = "autonomy") -> None:
    """A bar for the mean of each labelled group of trials, and a dot for every trial.

    Each evolved controller's trials stand in a column of their own. Error bars are one standard
    deviation of the trials.
    """
    for place, trials in enumerate(groups.values()):
        values = trials[column]
        is_evolved = (trials["condition"] == 4).all()
        slots = trials["controller" if is_evolved else "trial"]
        spread = np.interp(slots, [slots.min(), slots.max()], [-0.3, 0.22])
        colour = COLOURS["orange" if is_evolved else "sky"]
        ax.bar(place, values.mean(), color=colour, alpha=0.55)
        ax.errorbar(place + 0.33, values.mean(), values.std(), color="black", capsize=2, lw=1)
        ax.plot(place + spread, values, ".", color="black", markersize=3, alpha=0.7)
    ax.set_xticks(range(len(groups)), list(groups))
    ax.set_ylabel("Predator's G-autonomy (nats)")


def draw_programs(summary: pd.DataFrame, means: pd.DataFrame, rule: float) -> Figure:
    """Notebook 16's specification curve, with a row for each program.

    `summary` and `means` are the tables of those names from `predator_prey_crossed.run`, and
    `rule` is the share of controllers that must give the paper's ranking.
    """
    figure, (values, ranking, rise) = plt.subplots(
        1, 3, figsize=(11, 5), sharey=True, width_ratios=[2, 1, 1]
    )
    rows = pd.Series(range(len(summary)), summary.index)
    for name, style in _PREDATOR_MARKS.items():
        chosen = means[means["predator"] == name]
        values.plot(chosen["autonomy"], rows[chosen["program"]], ls="", label=name, **style)
    for ax, name, limit in ((ranking, "ranking", rule), (rise, "rise", 0)):
        ax.hlines(rows, summary[f"{name}_low"], summary[f"{name}_high"], "black", lw=1)
        ax.plot(summary[name], rows, "o", color="black", ms=4)
        ax.axvline(limit, color="grey", ls="--", lw=0.8)
    values.set_yticks(rows, rows.index)
    values.invert_yaxis()
    values.set(title="A. The four predators", xlabel="G-autonomy (nats)")
    ranking.set(title="B. Ranks 1 > 4 > 3 > 2", xlabel="Share of controllers", xlim=(-0.05, 1.05))
    rise.set(title="C. Since generation 0", xlabel="Change (nats)")
    figure.legend(*values.get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure
