"""Pictures of what the experiments on Geb found: comparisons run by run, and the whole curve."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gemergence.plots import COLOURS

# The colour and marker of each named reading, and of every other model
_MODELS = {"paper": ("blue", "o"), "literal": ("green", "s"), "channon": ("orange", "^")}
_OTHER_MODELS = ("grey", "d")
_VERDICTS = {
    "reproduced": ("blue", "o"),
    "partly": ("orange", "D"),
    "undecided": ("grey", "s"),
    "not reproduced": ("red", "X"),
}
_TIMING = "geb-timing"
# Each claim's title, what is measured, the factor for its axis, and where its rule lies
_PANELS = {
    "geb-spinners": ("Spinners take over first", "runs (%)", 100, 95),
    _TIMING: ("They do so early", "median takeover (1,000 steps)", 0.001, 30),
    "geb-rebels": ("Rebels evolve", "runs with one (%)", 100, 1),
    "geb-mutual-activation": ("They keep each other going", "gain in spinning (points)", 100, 0),
    "geb-later-species": ("A different species follows", "long runs (%)", 100, 50),
    "geb-coevolution": ("Later agents do better", "gain in share of genes (points)", 100, 0),
}


def model_colour(model: str) -> str:
    """The colour that stands for a model in every figure."""
    return COLOURS[_MODELS.get(model, _OTHER_MODELS)[0]]


def draw_runs(ax: Axes, table: pd.DataFrame, conditions: Mapping[str, str]) -> None:
    """A line for each run through its mean in each condition, and a bar for the mean of the runs.

    `conditions` maps columns of `table` to their labels.
    """
    means = table.reindex(columns=["model", "run", *conditions]).groupby(["model", "run"]).mean()
    places = np.arange(len(conditions))
    offsets = np.linspace(-0.13, 0.13, len(means))
    for offset, model, row in zip(
        offsets, means.index.get_level_values(0), means.to_numpy(), strict=True
    ):
        colour, marker = _MODELS.get(model, _OTHER_MODELS)
        ax.plot(places + offset, row, color=COLOURS[colour], linewidth=0.5, alpha=0.45)
        ax.plot(places + offset, row, marker, color=COLOURS[colour], markersize=3.5)
    ax.hlines(means.mean(), places - 0.25, places + 0.25, color="black", linewidth=1.8, zorder=3)
    ax.set_xticks(places, list(conditions.values()))


def run_handles(others: bool = False) -> list[Line2D]:
    """Legend entries for `draw_runs`, with or without one for the models that have no name."""
    styles = _MODELS | ({"other models": _OTHER_MODELS} if others else {})
    return [*_handles(styles), Line2D([], [], color="black", linewidth=1.8, label="mean of runs")]


def _handles(styles: Mapping[str, tuple[str, str]]) -> list[Line2D]:
    return [
        Line2D([], [], color=COLOURS[colour], marker=marker, linestyle="", label=name)
        for name, (colour, marker) in styles.items()
    ]


def draw_curve(curve: pd.DataFrame, choices: list[str], steps: int) -> Figure:
    """A panel for each claim, with a row for each combination of `choices`, in order of size.

    `curve` is the table of `specifications.curve`, for runs of `steps` steps.
    """
    spinners, timing, rebels, activation, later, coevolution = _PANELS
    layout = [[spinners, timing]] * 2 + [[rebels, coevolution]] * 2
    layout += [[activation, coevolution], [later, coevolution]]
    figure, axes = plt.subplot_mosaic(layout, figsize=(11, 10.5))  # type: ignore[arg-type]
    for claim, (title, quantity, factor, rule) in _PANELS.items():
        ax, rows = axes[claim], curve[(curve["id"] == claim) & (curve["apart"] == "")]
        rows = rows.sort_values("estimate", kind="stable", na_position="first")
        # An interval with no end is drawn to the edge of what could have been seen.
        limits = (0, steps) if claim == _TIMING else (-1, 1)
        values = factor * rows[["estimate", "low", "high"]].astype(float).clip(*limits).to_numpy()
        for place, (verdict, row) in enumerate(zip(rows["verdict"], values, strict=True)):
            colour, marker = _VERDICTS[verdict]
            ax.plot(row[0], place, marker, color=COLOURS[colour], markersize=5)
            if np.isfinite(row[0]):
                ax.hlines(place, row[1], row[2], color=COLOURS[colour], linewidth=1)
        labels = [
            f"{'; '.join(row[choices].dropna())} ({row['runs']})" for _, row in rows.iterrows()
        ]
        ax.axvline(rule, color="black", linewidth=0.8, linestyle="--")
        ax.set_yticks(range(len(rows)), labels, fontsize=8)
        ax.set(title=title, xlabel=quantity, ylim=(-0.7, len(rows) - 0.3))
    figure.legend(handles=_handles(_VERDICTS), loc="outside lower center", ncols=len(_VERDICTS))
    return figure
