"""Significant links as arrows between variables on a circle. Names are treated as plain text."""

import re
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, FancyArrowPatch
from matplotlib.path import Path

from gemergence.arrays import Floats
from gemergence.plots import COLOURS
from gemergence.plots.results import given_or_new, shortened
from gemergence.results.result import Significance

_MOST_NUMBERED = 6  # Arrows, beyond which a key to their widths replaces their numbers.
_MOST_UPRIGHT = 8  # Names, beyond which they point away from the centre, to stay apart.
_LONGEST_INSIDE = 3  # A name of more letters goes beside its node.
_ARROWS_PER_NODE = 3  # On average. The weaker links beyond that would only hide the stronger.
_LONGEST_LINE = 16


def graph(links: pd.DataFrame, rule: Significance, ax: Axes | None) -> Axes:
    """An arrow for each significant link of a tidy table, and a loop for autonomy."""
    names = list(dict.fromkeys([*links["source"], *links["target"]]))
    labels, n = shortened(names), len(names)
    is_inside = n <= 2 * _MOST_UPRIGHT and max(map(len, labels)) <= _LONGEST_INSIDE
    side = float(np.clip(4.3 + 0.14 * n + 0.04 * max(map(len, labels)), 5.5, 11))
    ax = given_or_new(ax, (side, side + 0.4))
    angles = np.pi / 2 - 2 * np.pi * np.arange(n) / n + np.pi / 2 * (n == 2)
    radius = min(0.17, 2 / n) if is_inside else min(0.14, 1.2 / n)
    nodes = {
        name: Circle((np.cos(angle), np.sin(angle)), radius, fc="#E8F1F8", ec="black", zorder=2)
        for name, angle in zip(names, angles, strict=True)
    }
    for node in nodes.values():
        ax.add_patch(node)

    significant = links[links["pvalue"] < rule.alpha].sort_values("value")
    is_own = significant["source"] == significant["target"]
    loops, between = significant[is_own], significant[~is_own]
    arrows = between.tail(max(_ARROWS_PER_NODE * n, 30))
    is_numbered = len(arrows) <= _MOST_NUMBERED
    _draw_arrows(ax, arrows, nodes, is_numbered)
    for name, value in loops[["source", "value"]].to_numpy():
        _draw_loop(ax, nodes[name], value / max(loops["value"].max(), 1e-300))
        if is_numbered and is_inside:
            place = np.array(nodes[name].center) * (1.14 + 2.1 * radius)
            ax.annotate(f"{value:.2g}", tuple(place), ha="center", va="center", size=8)

    reach = 1 + (2.4 if len(loops) else 1.4) * radius
    for node, label in zip(nodes.values(), labels, strict=True):
        if is_inside:
            ax.annotate(
                label,
                node.center,
                ha="center",
                va="center",
                size=max(65 * radius, 8),
                parse_math=False,
            )
        else:
            _name_outside(ax, label, np.array(node.center), reach, n)
    ax.set(xlim=(-reach - 0.2, reach + 0.2), ylim=(-reach - 0.2, reach + 0.2), aspect="equal")
    ax.set_axis_off()
    if not is_inside:
        _make_room_for_names(ax, reach)
    title = f"Links with {rule.words}, in nats"
    if len(arrows) < len(between):
        title += f"\nOnly the strongest {len(arrows)} of {len(between):,} are drawn"
    ax.set_title(title + "\nA loop is G-autonomy" * bool(len(loops)))
    return ax


def _draw_arrows(
    ax: Axes, links: pd.DataFrame, nodes: dict[Hashable, Circle], is_numbered: bool
) -> None:
    """Bent arrows, so that opposite ones stay apart. Stronger ones are wider and darker."""
    strongest = max(links["value"].abs().max(), 1e-300) if len(links) else 1.0

    def style(value: float) -> dict[str, Any]:
        share = max(value, 0) / strongest
        alpha = 1 if is_numbered else 0.35 + 0.65 * share
        return {"linewidth": 0.6 + 2.4 * share, "color": COLOURS["blue"], "alpha": alpha}

    for source, target, value in links[["source", "target", "value"]].to_numpy():
        start, end = np.array(nodes[source].center), np.array(nodes[target].center)
        bend = _bend(start, end, len(nodes))
        arrow = FancyArrowPatch(
            tuple(start), tuple(end), patchA=nodes[source], patchB=nodes[target],
            connectionstyle=f"arc3,rad={bend}", arrowstyle="-|>", mutation_scale=13,
        )  # fmt: skip
        arrow.update(style(value))
        ax.add_patch(arrow)
        if is_numbered:
            across = np.array([end[1] - start[1], start[0] - end[0]])
            place = 0.55 * start + 0.45 * end + bend / 2 * across
            backing = {"fc": "white", "ec": "none", "pad": 1}
            ax.annotate(
                f"{value:.2g}", tuple(place), ha="center", va="center", size=8, bbox=backing
            )
    if not is_numbered:
        sizes = [float(f"{strongest * share:.1g}") for share in (0.1, 0.4, 0.9)]
        keys = [
            Line2D([], [], label=f"{size:g} nats", **style(min(size, strongest))) for size in sizes
        ]
        ax.legend(handles=keys, ncols=3, loc="upper center", bbox_to_anchor=(0.5, 0), frameon=False)


def _bend(start: Floats, end: Floats, n: int) -> float:
    """How far an arrow bends. Among many nodes it bends inward, to pass clear of those between."""
    if n <= _MOST_UPRIGHT:
        return 0.12
    is_clockwise = start[0] * end[1] < start[1] * end[0]
    nearness = 1 - float(np.hypot(*(end - start))) / 2
    return (0.7 if is_clockwise else -0.7) * nearness**1.5 + 0.06


def _draw_loop(ax: Axes, node: Circle, share: float) -> None:
    """A loop on the outer side of a node. `share` is its value over the strongest loop's."""
    place = np.array(node.center)
    angles = np.arctan2(place[1], place[0]) + np.linspace(-2.2, 2.2, 9)
    centre = place * (1 + 1.35 * node.radius)
    knots = centre + 0.75 * node.radius * np.column_stack([np.cos(angles), np.sin(angles)])
    knots[1::2] = centre + (knots[1::2] - centre) / np.cos(angles[1] - angles[0])
    path, scale = Path(knots, [Path.MOVETO] + [Path.CURVE3] * 8), node.radius / 0.17
    loop = FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=14 * scale)
    loop.set(linewidth=0.6 + 1.6 * scale * max(share, 0), color=COLOURS["red"])
    ax.add_patch(loop)


def _name_outside(ax: Axes, label: str, outward: Floats, reach: float, n: int) -> None:
    x, y = outward.round(6)
    style: dict[str, Any] = {"size": np.clip(500 / n, 5, 9), "rotation_mode": "anchor"}
    if n <= _MOST_UPRIGHT:
        style["ha"] = ("right", "center", "left")[int(np.sign(x)) + 1]
        style["va"] = ("top", "center", "bottom")[round(y) + 1]
    else:
        style |= {"ha": "right" if x < 0 else "left", "va": "center"}
        style["rotation"] = np.degrees(np.arctan2(y, x)) + 180 * (x < 0)
    text = _in_two_lines(label) if len(label) > _LONGEST_LINE and n <= 30 else label
    ax.text(reach * x, reach * y, text, parse_math=False, **style)


def _in_two_lines(label: str) -> str:
    """The label, broken after the space or mark that is nearest to its middle, if it has one."""
    breaks = [mark.end() for mark in re.finditer(r"[ _/.-](?=.)", label)]
    if not breaks:
        return label
    place = min(breaks, key=lambda place: abs(2 * place - len(label)))
    return f"{label[:place].rstrip()}\n{label[place:]}"


def _make_room_for_names(ax: Axes, least: float) -> None:
    """Widen the limits until the names lie inside the axes, clear of the title and the key.

    Names keep their size as the circle shrinks, so each pass comes only nearer to that.
    """
    for _ in range(4):
        ax.apply_aspect()
        corners = np.concatenate([text.get_window_extent().get_points() for text in ax.texts])
        furthest = abs(ax.transData.inverted().transform(corners)).max(axis=0) + 0.02
        across, up = furthest.clip(least, 3)
        ax.set(xlim=(-across, across), ylim=(-up, up))
