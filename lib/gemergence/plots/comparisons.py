"""How a comparison between two sets of subjects draws itself. Names are treated as plain text."""

from collections.abc import Hashable, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from gemergence.plots import COLOURS, STYLE
from gemergence.plots.results import given_or_new, heat_map, link_names, name_ticks, plain_legend
from gemergence.results.comparison import Comparison
from gemergence.results.result import Significance

_MOST_CURVES = 6
_PANELS_IN_A_ROW = 3


def matrices(
    comparison: Comparison, bands: Sequence[Hashable], rule: Significance, ax: Axes | None
) -> Axes:
    """A heat map of the differences in each band, all on one scale. None stands for no band."""
    value, pvalue = pd.DataFrame(comparison.value), pd.DataFrame(comparison.pvalue)
    side = np.clip(2.2 + 0.4 * value.shape[1], 3.4, 9)
    columns = min(len(bands), _PANELS_IN_A_ROW)
    rows = -(-len(bands) // columns)
    if ax is None:
        with plt.style.context(STYLE):
            figure = plt.figure(
                figsize=(columns * side + 1.4, rows * side + 0.2), layout="compressed"
            )
            axes = [figure.add_subplot(rows, columns, n + 1) for n in range(len(bands))]
        figure.supxlabel(f"* {rule.words}", size=9)
    else:
        axes = [ax]
    reach = None if bands == [None] else np.nanmax(abs(value.to_numpy()))
    for band, panel in zip(bands, axes, strict=True):
        own, pvalues = (table if band is None else table.xs(band) for table in (value, pvalue))
        image = heat_map(own, pvalues < rule.alpha, panel, is_signed=True, reach=reach)
        title = [str(band)] * (band is not None) + [f"* {rule.words}"] * (ax is not None)
        panel.set_title(": ".join(title), parse_math=False)
    bar = axes[0].figure.colorbar(image, ax=axes, shrink=0.8)
    bar.set_label(_difference(comparison), parse_math=False)
    return axes[0]


def subjects(comparison: Comparison, tests: pd.DataFrame, ax: Axes | None) -> Axes:
    """A row for each of the `tests`, with a point for each subject and a bar at each set's mean."""
    ax = given_or_new(ax, (7, min(1.7 + 0.6 * len(tests), 14)))
    points = comparison.subjects(len(tests))
    is_second = points["set"] == comparison.names[1]
    rows = np.arange(len(tests)).repeat(len(comparison.numbers))
    # Each subject keeps its own small offset, so that the figure is the same every time.
    spread = points.groupby([rows, is_second]).cumcount() * 0.618 % 1 - 0.5
    points["place"] = rows + 0.4 * is_second - 0.2 + 0.14 * spread
    if comparison.paired:
        ends = [np.stack([points[c][~is_second], points[c][is_second]]) for c in ("value", "place")]
        ax.plot(*ends, color="0.82", linewidth=0.6, zorder=0)
    palette, markers = [COLOURS["orange"], COLOURS["blue"]], ["o", "s"]
    sns.scatterplot(
        points, x="value", y="place", hue=is_second, style=is_second, palette=palette,
        markers=markers, s=24, legend=False, ax=ax,
    )  # fmt: skip
    places = np.add.outer(np.arange(len(tests)), [-0.2, 0.2]).ravel()
    means = ax.vlines(
        tests[["first", "second"]].to_numpy().ravel(), places - 0.17, places + 0.17, "black"
    )
    keys = [
        plt.Line2D([], [], color=c, marker=m, ls="") for c, m in zip(palette, markers, strict=True)
    ]
    plain_legend(
        ax,
        [*keys, means],
        [*comparison.names, "mean"],
        ncols=3,
        loc="lower left",
        bbox_to_anchor=(0, 1),
    )
    name_ticks(ax.yaxis, link_names(tests))
    pvalues = ax.secondary_yaxis("right")
    name_ticks(pvalues.yaxis, [f"p = {p:.2g}" for p in tests["pvalue"]])
    pvalues.spines["right"].set_visible(False)
    pvalues.tick_params(length=0)
    pvalues.set_ylabel("corrected over all tests" if len(comparison.cells) > 1 else "")
    floor = ", less its chance floor" * comparison.is_debiased
    ax.set(xlabel=_with_unit(comparison.measure) + floor, ylabel="", ylim=(len(tests) - 0.5, -0.5))
    return ax


def curves(comparison: Comparison, rule: Significance, ax: Axes | None) -> Axes:
    """The links that differ most clearly, against frequency. Dots mark significant differences."""
    ax, frame = given_or_new(ax, (7.5, 3.8)), comparison.to_frame()
    links = [link for _, link in frame.groupby(["source", "target"], sort=False)]
    links = sorted(links, key=lambda link: -link["statistic"].abs().max())[:_MOST_CURVES]
    lines = []
    for link, colour in zip(links, COLOURS.values(), strict=False):
        marked = (link["pvalue"] < rule.alpha).tolist()
        lines += ax.plot(link["frequency"], link["value"], ".-", color=colour, markevery=marked)
    ax.axhline(0, color=COLOURS["grey"], linewidth=0.8)
    names = [link_names(link[["source", "target"]][:1])[0] for link in links]
    plain_legend(ax, lines, names, loc="upper left", bbox_to_anchor=(1, 1))
    ax.set(xlabel="frequency", title=f"Dots mark {rule.words}")
    ax.set_ylabel(_difference(comparison), parse_math=False)
    return ax


def _with_unit(measure: str) -> str:
    return measure + " (nats)" * measure.startswith(("G-causality", "G-autonomy", "spectral"))


def _difference(comparison: Comparison) -> str:
    return f"{_with_unit(comparison.measure)},\n{comparison.names[0]} − {comparison.names[1]}"
