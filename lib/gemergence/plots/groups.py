"""Drawings of a moving group beside its surrogates."""

import seaborn as sns
from matplotlib.axes import Axes

from gemergence.arrays import Floats
from gemergence.plots import COLOURS
from gemergence.plots.results import given_or_new


def among_surrogates(null: Floats, group: float, label: str, p: float, ax: Axes | None) -> Axes:
    """A histogram of the surrogates' values, with a line at the group's."""
    ax = given_or_new(ax, (6, 3.5))
    sns.histplot(
        x=null,
        bins=20,
        color=COLOURS["grey"],
        linewidth=0,
        label="the same agents, shifted in time",
        ax=ax,
    )
    ax.axvline(group, color=COLOURS["red"], linewidth=2, label="the real group")
    ax.set(xlabel=label, ylabel="number of shifted copies", title=f"p = {p:.3g}")
    ax.margins(y=0.3)  # This leaves room for the legend.
    ax.legend(loc="upper center", ncols=2, frameon=True, edgecolor="none", framealpha=1)
    return ax
