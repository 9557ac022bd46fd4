"""The pictures of notebook 00, which builds the papers' ideas in plain NumPy."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gemergence.arrays import Floats, Ints
from gemergence.plots import COLOURS, headline
from gemergence.plots.boids import snapshots


def predictions(series: pd.DataFrame) -> Figure:
    """The first column of `series`, in a panel beside each of the others, which predict it."""
    figure, axes = plt.subplots(1, 2, figsize=(9, 3.3), sharey=True)
    for ax, name in zip(axes, series.columns[1:], strict=True):
        ax.plot(series.iloc[:, 0], color="black", label="what the leaf did")
        ax.plot(series[name], "--", color=COLOURS["blue"], label="our prediction")
        ax.set(title=f"Predicted {name}", xlabel="Time (steps)")
    axes[0].set_ylabel("The leaf's movement")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return headline(figure, "The wind's past helps to predict the leaf")


def factors(scores: pd.DataFrame) -> Figure:
    """A bar for each row's "autonomy", "dependence" and "G-emergence"."""
    labels = {
        "autonomy": ("Its own past helps", "G-autonomy (nats)", "sky"),
        "dependence": ("× Its parts' pasts help", "Mean G-causality (nats)", "sky"),
        "G-emergence": ("= It is emergent", "G-emergence (nats²)", "blue"),
    }
    figure, axes = plt.subplots(1, 3, figsize=(9, 2.6), sharey=True)
    for ax, (name, (title, label, colour)) in zip(axes, labels.items(), strict=True):
        sns.barplot(x=scores[name], y=scores.index, color=COLOURS[colour], errorbar=None, ax=ax)
        ax.bar_label(ax.containers[0], fmt="%.2f", padding=3)
        ax.set(title=title, xlabel=label, ylabel="", xlim=(0, 1.2 * scores[name].max()))
    return headline(figure, "A whole is G-emergent only if both factors are above 0")


def flight(path: Floats, centres: Floats, size: float) -> tuple[Figure, pd.DataFrame]:
    """Three moments of a (time, boid, xy) flight, and the numbers drawn."""
    moments = {
        f"After {steps:,} steps": (path[max(steps - 12, 0) : steps], centres[steps - 1])
        for steps in (3, 500, len(path))
    }
    return snapshots(moments, size, "Three simple rules gather ten boids into a flock")


def agent(names: list[str], links: Ints, actions: pd.DataFrame) -> Figure:
    """The network of six neurons, beside its outputs while a "neighbour" comes and goes."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.5), width_ratios=[2, 3])
    _draw_network(left, names, links, list(actions.columns[:2]))
    present = actions.index[actions["neighbour"] > 0]
    right.axvspan(present[0], present[-1], color="0.92", label="a neighbour fights and turns")
    sns.lineplot(actions.drop(columns="neighbour"), ax=right)
    right.set(title="What it does", xlabel="Time (steps)", ylabel="Output (of 1,024)")
    sns.move_legend(right, "upper center", bbox_to_anchor=(0.5, -0.2), ncols=3)
    return headline(figure, "Our Geb agent fights and turns when its neighbour does")


def _draw_network(ax: Axes, names: list[str], links: Ints, actions: list[str]) -> None:
    """Two outputs, two hidden neurons and two inputs, in that order, as three layers."""
    places = [(layer, row) for layer in (2, 1, 0) for row in (1, 0)]
    arrow = {"arrowstyle": "-|>", "color": "0.3", "shrinkA": 19, "shrinkB": 19}
    for source, target in np.argwhere(links):
        ax.annotate("", places[target], places[source], arrowprops=arrow)
    ax.plot(*np.transpose(places), "o", markersize=35, color="#E8F1F8", markeredgecolor="black")
    for name, (x, y) in zip(names, places, strict=True):
        ax.text(x, y, name, ha="center", va="center", family="monospace")
    for action, (x, y) in zip(actions, places, strict=False):
        ax.text(x + 0.33, y, action, va="center")
    for x, layer in enumerate(["inputs", "hidden", "outputs"]):
        ax.text(x, -0.45, layer, ha="center", color="0.3")
    ax.set(title="Its network, with each neuron's name", xlim=(-0.4, 3), ylim=(-0.5, 1.35))
    ax.set_axis_off()
