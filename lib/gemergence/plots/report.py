"""The replication report's picture: every verdict at a glance."""

import textwrap

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from gemergence.plots import COLOURS, headline

# What a bar's parts stand for, from left to right: a reading's verdict, its words and its colour.
_PARTS = {
    "not reproduced": ("the claim fails", COLOURS["red"]),
    "undecided": ("too close to tell", "#D0D0D0"),
    "partly": ("partly holds", COLOURS["sky"]),
    "reproduced": ("holds", COLOURS["blue"]),
}


def verdict_counts(summary: pd.DataFrame) -> pd.DataFrame:
    """What `draw_verdicts` draws: for each claim, how many readings give each verdict."""
    return summary[["sentence", "source", "verdict", *_PARTS]].reset_index(drop=True)


def draw_verdicts(counts: pd.DataFrame, title: str) -> Figure:
    """A bar for each claim in `verdict_counts`, split by the verdicts of its readings."""
    sources = counts["source"].str.replace(" ", "\N{NO-BREAK SPACE}")
    labels = [textwrap.fill(claim, 62) for claim in counts["sentence"] + " (" + sources + ")"]
    readings = counts.assign(claim=labels).melt("claim", list(_PARTS), "part", "readings")
    lines = max(label.count("\n") + 1 for label in labels)
    figure, ax = plt.subplots(figsize=(9, 1.3 + (0.17 * lines + 0.06) * len(counts)))
    sns.histplot(
        readings,
        y="claim",
        weights="readings",
        hue="part",
        hue_order=list(_PARTS)[::-1],  # Seaborn stacks the last level first.
        palette={part: colour for part, (_, colour) in _PARTS.items()},
        multiple="fill",
        shrink=0.65,
        alpha=1,
        linewidth=0,
        legend=False,
        ax=ax,
    )
    totals = counts[list(_PARTS)].sum(axis="columns")
    verdicts = [
        f"{verdict}\n{total} reading{'s' * (total > 1)}"
        for verdict, total in zip(counts["verdict"], totals, strict=True)
    ]
    ax.secondary_yaxis("right").set_yticks(range(len(counts)), verdicts)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlabel="Share of the ways to read the paper", ylabel="", ylim=(len(counts) - 0.5, -0.5))
    headline(figure, title)
    keys = [Patch(color=colour, label=words) for words, colour in _PARTS.values()]
    figure.legend(handles=keys, loc="outside lower right", ncols=len(keys))
    return figure
