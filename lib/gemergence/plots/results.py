"""How results draw themselves. Each function returns its axes, and treats names as plain text."""

from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import Collection

from gemergence.plots import COLOURS, STYLE
from gemergence.results.result import Result, Significance

_MOST_ANNOTATED = 12  # Variables, beyond which numbers no longer fit in a picture.
_MOST_TICKS = 70
_LONGEST_NAME = 44


def matrix(result: Result[pd.DataFrame], rule: Significance, ax: Axes | None) -> Axes:
    """A heat map with targets in rows and sources in columns."""
    values = result.value
    longest = max(map(len, shortened(values.index)))
    side = min(2.2 + 0.45 * min(len(values), 10) + 0.04 * len(values), 9) + 0.05 * longest
    ax = given_or_new(ax, (max(side, 4) + 1.2, max(side, 4)), "compressed")
    is_starred = values.isna() & False if result.pvalue is None else result.pvalue < rule.alpha
    image = heat_map(values, is_starred, ax, is_signed=result.can_be_negative)
    ax.figure.colorbar(image, ax=ax, label=f"{result.measure} (nats)", shrink=0.8)
    lines = [] if result.pvalue is None else [f"* {rule.words}"]
    if np.isfinite(np.diagonal(values)).any():
        lines.append("Grey is autonomy, off the scale")
    ax.set_title("\n".join(lines), size=10)
    return ax


def heat_map(
    values: pd.DataFrame,
    is_starred: pd.DataFrame,
    ax: Axes,
    is_signed: bool,
    reach: float | None = None,
) -> Collection:
    """Colour the links up to `reach`, by default the largest. Return what a colour bar needs.

    A variable's own past usually tells far more than any other's, and would leave every link pale.
    So the diagonal is grey, and doesn't count for the scale.
    """
    numbers, stars = values.to_numpy(dtype=float), is_starred.to_numpy(dtype=bool)
    is_own = np.eye(len(values), dtype=bool) if values.index.equals(values.columns) else False
    links = np.where(is_own, np.nan, numbers)
    reach = reach or float(np.nan_to_num(abs(links)).max()) or 1.0
    ax.set_facecolor("0.88")
    sns.heatmap(
        links, vmin=-reach * is_signed, vmax=reach, cmap="RdBu_r" if is_signed else "Blues",
        square=True, cbar=False, xticklabels=False, yticklabels=False, rasterized=len(links) > 30,
        ax=ax,
    )  # fmt: skip
    image = ax.collections[-1]
    colours = np.where(abs(links) > 0.6 * reach, "white", "black")
    if (n := max(numbers.shape)) > _MOST_ANNOTATED:  # A piece of text for each star would be slow.
        rows, columns = np.array(np.nonzero(stars)) + 0.5
        size = min(24, (280 / n) ** 2)
        ax.scatter(columns, rows, size, colours[stars].tolist(), marker="*", linewidths=0)
    else:
        digits = int(np.clip(2 - np.floor(np.log10(reach)), 2, 4 if n <= 8 else 3))
        for row, column in np.argwhere(np.isfinite(numbers)):
            text = f"{numbers[row, column]:z.{digits}f}" + "*" * int(stars[row, column])
            colour = colours[row, column]
            ax.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=colour, size=8)
    is_crowded = sum(map(len, shortened(values.columns))) > 6 * min(n, 6)
    name_ticks(ax.xaxis, values.columns, 0.5, rotation=90 * is_crowded)
    name_ticks(ax.yaxis, values.index, 0.5, rotation=0)
    ax.tick_params(length=0)
    ax.set(xlabel=values.columns.name, ylabel=values.index.name)
    return image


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
    name_ticks(ax.yaxis, link_names(links))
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
    if upward.floor is not None:  # The estimators that assume no model have none.
        floor = np.mean(np.asarray(upward.floor))
        ax.axhline(floor, color="black", linestyle=":", label="chance floor")
    name_ticks(ax.xaxis, micros, rotation=90 * (len(micros) > 8))
    stars = "" if upward.pvalue is None else f" (* {rule.words})"
    ax.set(xlabel=f"micro{stars}", ylabel="G-causality (nats)", title=title)
    ax.margins(y=0.2)
    ax.legend(ncols=3, loc="upper right")
    return ax


def graph(links: pd.DataFrame, rule: Significance, ax: Axes | None) -> Axes:
    """Variables on a circle, with an arrow for each significant link and a loop for autonomy."""
    from gemergence.plots import graphs  # It draws with this module's helpers.

    return graphs.graph(links, rule, ax)


def null(draws: np.ndarray, observed: float, name: str, title: str, ax: Axes | None) -> Axes:
    """A histogram of a null distribution, with a line at the observed value."""
    ax = given_or_new(ax, (6, 3.5))
    is_far = draws.min() > 0 and observed > 5 * draws.max()
    bins = (np.geomspace if is_far else np.linspace)(draws.min(), draws.max(), 21)
    ax.set_xscale("log" if is_far else "linear")
    sns.histplot(
        x=draws, bins=np.log10(bins) if is_far else bins, color=COLOURS["grey"], label="null", ax=ax
    )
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
    name_ticks(ax.yaxis, link_names(links))
    ax.set(xlabel=links["measure"].iloc[0], ylim=(len(links) - 0.4, -0.6))
    ax.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1))
    return ax


def given_or_new(ax: Axes | None, size: tuple[float, float], layout: str = "constrained") -> Axes:
    """The caller's axes, or new ones in our style."""
    if ax is not None:
        return ax
    with plt.style.context(STYLE):
        return plt.subplots(figsize=size, layout=layout)[1]


def name_ticks(axis: Axis, names: Iterable[Any], offset: float = 0, **style: Any) -> None:
    """Label the places 0, 1, 2 and so on, moved by `offset`. Of very many, some are skipped."""
    labels = shortened(names)
    every = -(-len(labels) // _MOST_TICKS)
    places, size = np.arange(0, len(labels), every) + offset, 9 if len(labels) <= 30 else 6
    axis.set_ticks(places, labels[::every], parse_math=False, size=size, **style)


def shortened(names: Iterable[Any]) -> list[str]:
    """Names as text. Very long ones lose their middles, unless that would make two alike."""
    whole, half = [str(name) for name in names], _LONGEST_NAME // 2
    short = [n if len(n) <= _LONGEST_NAME else f"{n[: half - 1]}…{n[-half:]}" for n in whole]
    return short if len(set(short)) == len(set(whole)) else whole


def link_names(links: pd.DataFrame) -> list[str]:
    """A name for each row of a tidy table, such as "x → y, alpha"."""
    ends = [column for column in ("source", "target") if column in links]
    parts = [[" → ".join(map(str, row)) for row in links[ends].to_numpy(object)]] * bool(ends)
    parts += [links[column].map(str) for column in ("band", "entry") if column in links]
    parts += [links["frequency"].map("at {:.3g}".format)] if "frequency" in links else []
    return [", ".join(words) for words in zip(*parts or [links["measure"]], strict=True)]


def plain_legend(ax: Axes, keys: Sequence[Artist], names: Sequence[Any], **style: Any) -> None:
    """A legend whose names stay text, even if they hold dollar signs."""
    for text in ax.legend(keys, shortened(names), frameon=False, **style).get_texts():
        text.set_parse_math(False)
