"""How a search for a macro draws itself. Names are treated as plain text."""

from typing import TYPE_CHECKING

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from gemergence.plots import COLOURS
from gemergence.plots.results import given_or_new

if TYPE_CHECKING:
    from gemergence.results.macro import Baselines

_MOST_NAMES = 64


def loadings(table: pd.DataFrame, title: str, ax: Axes | None) -> Axes:
    """A map of how each component correlates with each variable."""
    components, variables = table.shape
    ax = given_or_new(ax, (min(max(6, 2.5 + 0.3 * variables), 12), min(2.4 + 0.3 * components, 9)))
    colours = {"vmin": -1, "vmax": 1, "cmap": "RdBu_r", "cbar_kws": {"label": "correlation"}}
    sns.heatmap(table, xticklabels=False, annot=variables <= 10, fmt="z.2f", ax=ax, **colours)
    shown = range(0, variables, -(-variables // _MOST_NAMES))
    names = [str(table.columns[number]) for number in shown]
    size = 9 if variables <= 30 else 7
    ax.set_xticks([number + 0.5 for number in shown], names, size=size, parse_math=False)
    ax.tick_params("x", rotation=90 if sum(map(len, names)) > 40 else 0)
    ax.tick_params("y", rotation=0)
    ax.set(xlabel="variable", ylabel="macro's component", title=title)
    return ax


def baselines(values: "Baselines", is_held_out: bool, ax: Axes | None) -> Axes:
    """A histogram of random macros' dependence, with lines for the macros that were chosen."""
    ax = given_or_new(ax, (7.5, 3.5))
    grey = COLOURS["grey"]
    sns.histplot(x=values.random, bins=30, color=grey, linewidth=0, label="random macros", ax=ax)
    ax.axvline(values.found, color=COLOURS["red"], linewidth=2, label="the macro found")
    principal = values.principal_components
    ax.axvline(principal, color=COLOURS["blue"], linestyle="--", label="principal components")
    if is_held_out:
        ax.axvline(
            values.floor, color="black", linestyle=":", label="floor: what chance alone gives"
        )
    ax.set(xlabel="dynamical dependence (nats): lower is more emergent", ylabel="random macros")
    ax.set_title("On rows that the search never saw" if is_held_out else "Exact values")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def optima(table: pd.DataFrame, ax: Axes | None) -> Axes:
    """Each optimum's dependence against its breadth, sized by how many starts led to it."""
    ax = given_or_new(ax, (6.5, 3.8))
    style = {"color": COLOURS["blue"], "sizes": (30, 300), "alpha": 0.7}
    sns.scatterplot(table.round(6), x="breadth", y="value", size="starts", ax=ax, **style)
    ax.set(xlabel="variables drawn on, in effect", ylabel="dynamical dependence (nats)")
    ax.set_title("The best optima: lower is more emergent")
    ax.margins(0.1)
    sns.move_legend(ax, "upper left", bbox_to_anchor=(1, 1), title="starts that led there")
    return ax
