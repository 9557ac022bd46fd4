"""The pictures of notebook 11, which compares three measures of emergence."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gemergence.plots import COLOURS, headline
from gemergence.plots.boids import CONDITION_COLOURS, CONDITION_TITLES, draw_runs
from gemergence.plots.boids_results import NULLS_NOTE, RUNS_NOTE, draw_nulls

# Each measure's label, and which values of it mean emergence.
_MEASURES = {
    "G-emergence": ("G-emergence (nats²)", "High is emergent"),
    "Ψ": ("Ψ (nats)", "Above 0 is emergent"),
    "dynamical dependence": ("Dynamical dependence (nats)", "Low is emergent"),
}


def known(values: pd.DataFrame) -> Figure:
    """Each "system"'s "exact" value of each "measure", with an "estimate" and its interval."""
    figure, axes = plt.subplots(1, 3, figsize=(10, 4), sharey=True)
    systems = values["system"].unique()
    for ax, (measure, (label, title)) in zip(axes, _MEASURES.items(), strict=True):
        rows = values[values["measure"] == measure].set_index("system").reindex(systems)
        where = {"y": rows.index, "legend": False, "ax": ax}
        sns.barplot(x=rows["exact"], color=COLOURS["sky"], width=0.6, label="exact", **where)
        ax.hlines(rows.index, rows["low"], rows["high"], "black")
        sns.scatterplot(
            x=rows["estimate"], color="black", label="estimate, with 95% interval", **where
        )
        for place in np.flatnonzero(rows["exact"].isna()):
            ax.text(0, place, "  always 0 for a mean", va="center", color="0.4")
        ax.axvline(0, color="0.5", linewidth=0.8)
        ax.use_sticky_edges = False
        ax.set(title=title, xlabel=label, ylabel="", ylim=(len(systems) - 0.5, -0.5))
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return headline(figure, "Three measures of emergence, on six systems whose answer is known")


def flocks(runs: pd.DataFrame) -> Figure:
    """A table of `comparison.condition_run`, with a panel for each measure."""
    figure, axes = plt.subplots(1, 3, figsize=(10, 4.1))
    for ax, (measure, (label, title)) in zip(axes, _MEASURES.items(), strict=True):
        draw_nulls(ax, runs[runs["measure"] == measure], "value")
        ax.set(title=title, ylabel=label)
        _set_scale(ax, measure)
    figure.supxlabel(NULLS_NOTE, size=9, color="0.3")
    return headline(figure, "Three measures of emergence, on Seth's three kinds of flock")


def avoidance(runs: pd.DataFrame) -> Figure:
    """A table of `comparison.avoidance_run`, with a panel for each measure."""
    figure, axes = plt.subplots(1, 3, figsize=(10, 4.1))
    for ax, (measure, (label, title)) in zip(axes, _MEASURES.items(), strict=True):
        rows = runs[runs["measure"] == measure]
        null = rows.groupby("avoidance")[["null_low", "null_high"]].median()
        ax.fill_between(null.index, *null.T.to_numpy(), color="0.8", label="boids shifted in time")
        where = {"data": rows, "x": "avoidance", "y": "value", "legend": False, "ax": ax}
        sns.scatterplot(**where, color=COLOURS["blue"], s=16, alpha=0.7, label="a run")
        sns.lineplot(**where, estimator="median", errorbar=None, color="black", label="median")
        ax.set(title=title, xlabel="Weight of avoidance, a₂", ylabel=label)
        _set_scale(ax, measure)
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return headline(figure, "Three measures of emergence, as boids avoid each other more strongly")


def _set_scale(ax: Axes, measure: str) -> None:
    """A logarithmic scale, which for Ψ passes through 0."""
    if measure == "Ψ":
        ax.set_yscale("symlog", linthresh=0.1)
        ax.axhline(0, color="0.5", linewidth=0.8)
    else:
        ax.set_yscale("log")
    ax.autoscale(axis="y")


def downward(runs: pd.DataFrame, routes: Mapping[str, str]) -> Figure:
    """A panel for each column of `runs` that `routes` gives a title."""
    figure, axes = plt.subplots(1, len(routes), figsize=(11, 4.1), sharey=True)
    for ax, (route, title) in zip(axes, routes.items(), strict=True):
        draw_runs(ax, runs, route)
        ax.set_title(title, size=10)
    axes[0].set_ylabel("From the centre to a boid (nats)")
    figure.supxlabel(f"{RUNS_NOTE} The paper has H highest.", size=9, color="0.3")
    return headline(figure, "Downward causation, estimated in five ways")


def spectra(curves: pd.DataFrame) -> Figure:
    """A table of `comparison.downward_spectrum`: each run's curve, and each condition's mean."""
    figure, ax = plt.subplots(figsize=(7.5, 4.2))
    named = curves.assign(flock=curves["condition"].map(CONDITION_TITLES))
    colours = {CONDITION_TITLES[letter]: colour for letter, colour in CONDITION_COLOURS.items()}
    lines = {"data": named, "x": "frequency", "y": "value", "hue": "flock", "palette": colours}
    sns.lineplot(**lines, units="seed", estimator=None, lw=0.5, alpha=0.3, legend=False, ax=ax)
    sns.lineplot(**lines, errorbar=None, lw=2.5, ax=ax)
    sns.move_legend(ax, "upper left", bbox_to_anchor=(1, 1), title="Thin: a run\nThick: the mean")
    ax.set(xlabel="Frequency (cycles per step), from slow movements to fast", yscale="log")
    ax.set_ylabel("From the centre to a boid (nats)")
    return headline(figure, "Downward causation at each frequency")
