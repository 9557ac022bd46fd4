"""The pictures of notebook 01, which sets our Table 1 beside the paper's."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gemergence.plots import COLOURS, headline
from gemergence.plots.strips import draw_strips

_READINGS = {"printed": COLOURS["blue"], "moving-average": COLOURS["orange"]}


def tables(panels: Mapping[str, pd.DataFrame], stars: Mapping[str, pd.DataFrame]) -> Figure:
    """Each titled [target, source] table as a grid, with a star where its `stars` are true."""
    figure, axes = plt.subplots(1, len(panels), figsize=(10, 4))
    for ax, (title, table) in zip(axes, panels.items(), strict=True):
        texts = table.map("{:.2f}".format) + np.where(stars[title], "*", "")
        shades = {"cmap": "Blues", "vmin": 0, "vmax": 1.3 * table.max(axis=None), "cbar": False}
        sns.heatmap(table, annot=texts, fmt="", annot_kws={"size": 9}, ax=ax, **shades)
        ax.set(title=title, xlabel="Source", ylabel="Target")
        ax.tick_params(length=0, labelrotation=0)
    note = "The diagonal is G-autonomy, and the rest G-causality. * Significant at p < 0.01."
    figure.supxlabel(note, size=9, color="0.3")
    return headline(figure, "How much each source's past helps to predict each target")


def starred_values(runs: pd.DataFrame, values: pd.DataFrame) -> Figure:
    """Each run's five real effects on both scales, against the exact and the printed values.

    The tables are `linear_findings.starred_runs` and `linear_findings.starred_values`.
    """
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4.2))
    cells = values.loc["printed"].index
    style = {"x": "cell", "order": cells, "hue": "reading", "palette": _READINGS, "dodge": True}
    for ax, scale in ((left, "nats"), (right, "log_f")):
        draw_strips(ax, data=runs, y=scale, size=2, legend=False, rasterized=True, **style)
    for shift, reading in zip((-0.2, 0.2), _READINGS, strict=True):
        left.plot(np.arange(5) + shift, values.loc[reading, "exact_nats"], "k_", ms=22, zorder=4)
    right.plot(values.loc["printed", "paper"].to_numpy(), "k_", ms=50, zorder=4)
    left.set(title="A. As the paper defines them. Bars: the exact values", xlabel="")
    right.set(title="B. On the scale of ln F. Bars: the paper's values", xlabel="")
    left.set_ylabel("G-causality or G-autonomy (nats)")
    right.set_ylabel("Logarithm of the test statistic, ln F")
    key = [
        Line2D([], [], color=colour, marker="o", ls="", label=f"a run of the {name} equations")
        for name, colour in _READINGS.items()
    ]
    figure.legend(handles=key, loc="outside lower center", ncols=2)
    return headline(figure, "The five real effects in the test system, over many runs")
