"""The replication report's picture: every verdict at a glance."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from gemergence.plots import COLOURS

_COLOURS = {
    "reproduced": COLOURS["blue"],
    "partly": COLOURS["sky"],
    "undecided": "#DDDDDD",
    "not reproduced": COLOURS["red"],
}


def draw_verdicts(summary: pd.DataFrame) -> Figure:
    """A panel for each kind of claim, and a bar for each claim, split by its readings' verdicts."""
    kinds = summary.groupby("kind", sort=False)
    figure, axes = plt.subplots(
        kinds.ngroups,
        figsize=(8.5, 1.8 + 0.25 * len(summary)),
        height_ratios=kinds.size().tolist(),
        sharex=True,
        squeeze=False,
    )
    for ax, (kind, claims) in zip(axes.flat, kinds, strict=True):
        counts = claims[list(_COLOURS)]
        totals = counts.sum(axis=1)
        shares = counts.div(totals, axis=0).fillna(0)
        starts = shares.cumsum(axis=1) - shares
        for verdict, colour in _COLOURS.items():
            ax.barh(
                claims.index, shares[verdict], 0.75, starts[verdict], color=colour, label=verdict
            )
        labels = claims["verdict"] + " (" + totals.astype(str) + ")"
        right = ax.secondary_yaxis("right")
        right.set_yticks(range(len(claims)), labels)
        ax.set(title=str(kind).capitalize(), xlim=(0, 1), ylim=(len(claims) - 0.5, -0.5))
    ax.set_xlabel("Share of the readings that count")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure
