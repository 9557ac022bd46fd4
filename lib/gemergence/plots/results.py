"""How results draw themselves. Each function returns its axes, and treats names as plain text."""

from collections.abc import Iterable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import PowerNorm
from matplotlib.patches import Ellipse, FancyArrowPatch
from matplotlib.path import Path

from gemergence.plots import COLOURS, STYLE
from gemergence.results.result import Result, Significance

_MOST_ANNOTATED = 12  # Variables, beyond which numbers no longer fit in a picture.
_MOST_TICKS = 70
_NODE_RADIUS = 0.17


def matrix(
    values: pd.DataFrame,
    pvalues: pd.DataFrame | None,
    name: str,
    rule: Significance,
    ax: Axes | None,
) -> Axes:
    """A heat map with targets in rows and sources in columns."""
    n = len(values)
    side = np.clip(2.5 + 0.45 * n, 4, 10)
    ax = given_or_new(ax, (side + 1, side))
    numbers = values.to_numpy(dtype=float)
    # A square-root scale keeps weak links visible beside a strong diagonal.
    norm = PowerNorm(0.5, min(0, np.nanmin(numbers)), np.nanmax(numbers))
    ax.figure.colorbar(
        ax.imshow(numbers, cmap="Blues", norm=norm), label=f"{name} (nats)", shrink=0.8
    )
    starred = np.zeros(numbers.shape, bool) if pvalues is None else pvalues.to_numpy() < rule.alpha
    if n > _MOST_ANNOTATED:  # A piece of text for each star would be slow.
        rows, columns = np.nonzero(starred)
        colours = np.where(np.asarray(norm(numbers[starred])) > 0.6, "white", "black")
        ax.scatter(
            columns, rows, min(20, (250 / n) ** 2), colours.tolist(), marker="*", linewidths=0
        )
    for (row, column), value in np.ndenumerate(
        numbers if n <= _MOST_ANNOTATED else np.empty((0, 0))
    ):
        text = f"{value:.3f}" + "*" * int(starred[row, column])
        if not np.isnan(value):
            colour = "white" if norm(value) > 0.6 else "black"
            ax.text(column, row, text, ha="center", va="center", color=colour, size=8)
    _name_ticks(ax.xaxis, values.columns, rotation=90 * (n > 6))
    _name_ticks(ax.yaxis, values.index)
    ax.set(xlabel="source", ylabel="target", title="" if pvalues is None else f"* {rule.words}")
    return ax


def bars(links: pd.DataFrame, rule: Significance, ax: Axes | None) -> Axes:
    """One bar for each link of a tidy table, with its chance floor."""
    ax = given_or_new(ax, (6, min(1.6 + 0.3 * len(links), 12)))
    rows = np.arange(len(links))
    drawn = ax.barh(rows, links["value"], 0.6, color=COLOURS["blue"])
    if "pvalue" in links:
        ax.bar_label(drawn, np.where(links["pvalue"] < rule.alpha, "*", ""), padding=2)
        ax.set_title(f"* {rule.words}")
    if "floor" in links:
        ax.vlines(links["floor"], rows - 0.4, rows + 0.4, COLOURS["orange"], label="chance floor")
        ax.legend(loc="lower right", bbox_to_anchor=(1, 1))
    _name_ticks(ax.yaxis, _link_names(links))
    ax.set(xlabel=f"{links['measure'].iloc[0]} (nats)", ylim=(len(links) - 0.4, -0.6))
    return ax


def up_and_down(
    upward: Result[pd.Series],
    downward: Result[pd.Series],
    title: str,
    rule: Significance,
    ax: Axes | None,
) -> Axes:
    """Each micro's causality to and from the macro, side by side."""
    micros = upward.value.index
    ax = given_or_new(ax, (np.clip(0.5 * len(micros), 7, 14), 3.8))
    places = np.arange(len(micros))
    for part, shift, colour in ((upward, -0.2, "blue"), (downward, 0.2, "orange")):
        drawn = ax.bar(places + shift, part.value, 0.4, color=COLOURS[colour], label=part.measure)
        if part.pvalue is not None:
            ax.bar_label(drawn, np.where(part.pvalue < rule.alpha, "*", ""))
    ax.axhline(
        np.mean(np.asarray(upward.floor)), color="black", linestyle=":", label="chance floor"
    )
    _name_ticks(ax.xaxis, micros, rotation=90 * (len(micros) > 8))
    stars = "" if upward.pvalue is None else f" (* {rule.words})"
    ax.set(xlabel=f"micro{stars}", ylabel="G-causality (nats)", title=title)
    ax.margins(y=0.2)
    ax.legend(ncols=3, loc="upper right")
    return ax


def graph(links: pd.DataFrame, rule: Significance, ax: Axes | None) -> Axes:
    """Variables on a circle, with an arrow for each significant link and a loop for autonomy."""
    ax = given_or_new(ax, (5.5, 5.5))
    names = list(dict.fromkeys([*links["source"], *links["target"]]))
    angles = np.pi / 2 - 2 * np.pi * np.arange(len(names)) / len(names)
    places = dict(zip(names, np.column_stack([np.cos(angles), np.sin(angles)]), strict=True))
    radius = min(_NODE_RADIUS, 2.2 / len(names))
    nodes = {}
    for name, place in places.items():
        label = str(name) if len(str(name)) <= 13 else f"{str(name)[:12]}…"
        width = radius * max(2, 0.6 + 0.42 * len(label))
        nodes[name] = Ellipse(place, width, 2 * radius, fc="#E8F1F8", ec="black", zorder=2)
        ax.add_patch(nodes[name])
        size = max(radius * (65 if len(label) <= 3 else 52), 5)
        ax.annotate(label, place, ha="center", va="center", size=size, parse_math=False)

    significant = links[links["pvalue"] < rule.alpha]
    for source, target, value in significant[["source", "target", "value"]].to_numpy():
        width = 0.6 + 2.4 * max(value, 0) / significant["value"].abs().max()
        if source == target:
            arrow, middle = _loop(nodes[source])
        else:
            arrow, middle = _arrow(nodes[source], nodes[target])
        colour = COLOURS["red" if source == target else "blue"]
        arrow.set(linewidth=width, color=colour, arrowstyle="-|>", mutation_scale=14)
        ax.add_patch(arrow)
        if len(significant) <= 2 * _MOST_ANNOTATED:
            ax.annotate(f"{value:.2g}", tuple(middle), ha="center", va="center", size=8)
    ax.set(xlim=(-1.55, 1.55), ylim=(-1.55, 1.55), aspect="equal")
    has_loops = "G-autonomy" in set(links["measure"])
    ax.set_title(f"Links with {rule.words}, in nats" + "\nA loop is G-autonomy" * has_loops)
    ax.set_axis_off()
    return ax


def null(draws: np.ndarray, observed: float, name: str, title: str, ax: Axes | None) -> Axes:
    """A histogram of a null distribution, with a line at the observed value."""
    ax = given_or_new(ax, (6, 3.5))
    is_far = draws.min() > 0 and observed > 5 * draws.max()
    bins = (np.geomspace if is_far else np.linspace)(draws.min(), draws.max(), 21)
    ax.set_xscale("log" if is_far else "linear")
    ax.hist(draws, bins=bins.tolist(), color=COLOURS["grey"], label="null")
    ax.axvline(observed, color=COLOURS["red"], linewidth=2, label="observed")
    ax.set(xlabel=name, ylabel="draws", title=title)
    ax.legend()
    return ax


def intervals(links: pd.DataFrame, ax: Axes | None) -> Axes:
    """A point for each estimate of a tidy table, and a line for its interval."""
    ax = given_or_new(ax, (6, min(1.6 + 0.3 * len(links), 12)))
    rows, level = np.arange(len(links)), f"{100 * links['level'].iloc[0]:g}% interval"
    ax.hlines(rows, links["low"], links["high"], COLOURS["blue"], linewidth=3, label=level)
    ax.plot(links["value"], rows, "o", color="black", label="estimate")
    ax.axvline(0, color=COLOURS["grey"], linewidth=0.8)
    _name_ticks(ax.yaxis, _link_names(links))
    ax.set(xlabel=links["measure"].iloc[0], ylim=(len(links) - 0.4, -0.6))
    ax.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1))
    return ax


def given_or_new(ax: Axes | None, size: tuple[float, float]) -> Axes:
    """The caller's axes, or new ones in our style."""
    if ax is not None:
        return ax
    with plt.style.context(STYLE):
        return plt.subplots(figsize=size)[1]


def _name_ticks(axis: Axis, names: Iterable[Any], **style: Any) -> None:
    labels = [str(name) for name in names]
    every = -(-len(labels) // _MOST_TICKS)
    size = 9 if len(labels) <= 30 else 6
    axis.set_ticks(
        range(0, len(labels), every), labels[::every], parse_math=False, size=size, **style
    )


def _link_names(links: pd.DataFrame) -> list[str]:
    ends = [column for column in ("source", "target") if column in links] or ["measure"]
    return [" → ".join(map(str, row)) for row in links[ends].to_numpy()]


def _arrow(source: Ellipse, target: Ellipse) -> tuple[FancyArrowPatch, np.ndarray]:
    """A slightly bent arrow, so that a pair of opposite ones stay apart, and a point beside it."""
    start, end, bend = np.array(source.center), np.array(target.center), 0.12
    arrow = FancyArrowPatch(
        source.center,
        target.center,
        patchA=source,
        patchB=target,
        connectionstyle=f"arc3,rad={bend}",
    )
    across = np.array([end[1] - start[1], start[0] - end[0]])
    return arrow, (start + end) / 2 + (
        bend / 2 + np.array([0.19, 0.1]) / np.hypot(*across)
    ) * across


def _loop(node: Ellipse) -> tuple[FancyArrowPatch, np.ndarray]:
    """A loop above or below a node, whichever is the outer side, and a point just beyond it."""
    place, radius = np.array(node.center), node.height / 2
    outward = np.array([0, 1 if place[1] > -1e-9 else -1])
    angles = outward[1] * np.pi / 2 + np.linspace(-2.2, 2.2, 9)
    centre = place + 1.35 * radius * outward
    knots = centre + 0.75 * radius * np.column_stack([np.cos(angles), np.sin(angles)])
    knots[1::2] = centre + (knots[1::2] - centre) / np.cos(angles[1] - angles[0])
    path = Path(knots, [Path.MOVETO] + [Path.CURVE3] * 8)
    return FancyArrowPatch(path=path), place + (2.1 * radius + 0.08) * outward
