"""Drawings of Geb's world, of its agents' networks and of their descent."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.animation import FuncAnimation
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, Patch

from gemergence.models import geb
from gemergence.plots import COLOURS

BEHAVIOUR_COLOURS = {
    "spinner": COLOURS["red"],
    "everything": COLOURS["black"],
    "forward_kill": COLOURS["yellow"],
    "other_killer": COLOURS["purple"],
    "breeder": COLOURS["blue"],
    "idle": "#BBBBBB",
}
BEHAVIOUR_LABELS = {
    "spinner": "spinner",
    "everything": "do everything",
    "forward_kill": "forward and kill",
    "other_killer": "other killer",
    "breeder": "breed, not kill",
    "idle": "neither",
}
_KIND_COLOURS = {"input": "#CFE8F7", "hidden": "#EEEEEE", "output": "#FBE3B0"}
_EXCITATORY: dict[str, Any] = {"color": COLOURS["blue"], "linestyle": "-", "linewidth": 0.6}
_INHIBITORY: dict[str, Any] = {
    "color": COLOURS["red"],
    "linestyle": (0, (3, 1.2)),
    "linewidth": 1.2,
}


def behaviour_handles() -> list[Patch]:
    """Legend entries for the behaviours' colours."""
    return [Patch(color=BEHAVIOUR_COLOURS[b], label=BEHAVIOUR_LABELS[b]) for b in geb.BEHAVIOURS]


def draw_world(ax: Axes, agents: pd.DataFrame, size: int) -> PolyCollection:
    """Agents as in the paper's Figure 1: filled arcs whose sharp end points forward."""
    shapes = PolyCollection([], linewidths=0)
    _place(shapes, agents)
    ax.add_collection(shapes)
    ticks = np.linspace(0, size, 5)
    ax.set(xlim=(0, size), ylim=(size, 0), aspect="equal", xticks=ticks, yticks=ticks)
    ax.set(xlabel="x (cells)", ylabel="y (cells)")
    ax.spines[:].set_visible(True)
    return shapes


def _place(shapes: PolyCollection, agents: pd.DataFrame) -> None:
    def towards(degrees: np.ndarray) -> np.ndarray:
        return np.stack([np.sin(np.radians(degrees)), -np.cos(np.radians(degrees))], axis=-1)

    headings = agents["heading"].to_numpy(float)[:, None]
    tips = agents[["x", "y"]].to_numpy()[:, None] + 0.45 * towards(headings)
    arcs = tips - 0.85 * towards(headings + np.linspace(-22, 22, 5))
    shapes.set_verts(list(np.concatenate([tips, arcs], axis=1)))
    shapes.set_facecolor([BEHAVIOUR_COLOURS[name] for name in agents["behaviour"]])


def animate_worlds(recordings: Mapping[str, pd.DataFrame], size: int) -> FuncAnimation:
    """Recordings side by side, under their titles, a frame for each step."""
    count = len(recordings)
    figure, axes = plt.subplots(1, count, figsize=(4.2 * count, 4.8), squeeze=False)
    films = []
    for ax, (title, recording) in zip(axes.flat, recordings.items(), strict=True):
        frames = [agents for _, agents in recording.groupby("step")]
        films.append((draw_world(ax, frames[0], size), frames))
        ax.set_title(title)
    figure.legend(handles=behaviour_handles(), loc="outside lower center", ncols=6)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # laying out every frame would be slow

    def show(index: int) -> list[PolyCollection]:
        for shapes, frames in films:
            _place(shapes, frames[index])
        return [shapes for shapes, _ in films]

    return FuncAnimation(figure, show, min(len(frames) for _, frames in films))


def draw_species(ax: Axes, shares: pd.DataFrame) -> None:
    """Stack the (step, species) shares, and number each species where it is commonest."""
    palette = [COLOURS[name] for name in ("sky", "orange", "green", "yellow", "purple")]
    thousands = shares.index / 1000
    bottom = np.zeros(len(shares))
    for number, (name, share) in enumerate(shares.items()):
        colour = palette[number % len(palette)]
        ax.fill_between(thousands, bottom, bottom + share, color=colour, linewidth=0)
        peak = int(share.rolling(3, center=True, min_periods=1).min().to_numpy().argmax())
        if share.iloc[peak] > 0.15:
            middle = bottom[peak] + share.iloc[peak] / 2
            ax.text(thousands[peak], middle, str(name), ha="center", va="center", fontsize=8)
        bottom = bottom + share.to_numpy()
    ax.set(ylim=(0, 1))


def draw_phylogeny(ax: Axes, tree: pd.DataFrame) -> None:
    """Draw lineages from left to right in time, with a dot for the behaviour at each one's tip.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        Where to draw.
    tree : DataFrame
        What `Ancestry.tree` returns.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from gemergence.models import geb
    >>> from gemergence.plots.geb import draw_phylogeny
    >>> world = geb.World(size=8)
    >>> world.keep_ancestry()
    >>> statistics = world.run(100)
    >>> draw_phylogeny(Figure().subplots(), world.ancestry().tree())
    """
    children: dict[int, list[int]] = {id: [] for id in tree.index}
    for id, ancestor in tree["ancestor"].to_dict().items():
        children.get(ancestor, []).append(id)
    roots = tree.index[~tree["ancestor"].isin(tree.index)].tolist()
    rows, born = pd.Series(_rows(children, roots)), tree["born"]
    forks = dict(zip(roots, roots, strict=True))  # the agent at which each one's branch began
    for id, own in children.items():
        forks |= dict.fromkeys(own, id if len(own) > 1 else forks[id])
    ends = [id for id, own in children.items() if len(own) != 1]
    starts = [forks[id] for id in ends]
    style: dict[str, Any] = {"color": "#555555", "linewidth": 0.6}
    ax.hlines(rows[ends], born[starts], born[ends], **style)
    ax.vlines(born[starts], rows[starts], rows[ends], **style)
    tips = [id for id in ends if not children[id]]
    colours = [BEHAVIOUR_COLOURS[name] for name in tree["behaviour"][tips]]
    ax.scatter(born[tips], rows[tips], s=10, c=colours, linewidths=0, zorder=3)
    ax.set(xlabel="step of birth", yticks=[], ylabel="lineages")
    ax.spines["left"].set_visible(False)
    ax.invert_yaxis()


def _rows(children: dict[int, list[int]], roots: list[int]) -> dict[int, float]:
    """Each agent's height in a phylogeny: a row for each tip, and the rest amid their children.

    At each fork, the branch that lasts longest is drawn lowest.
    """
    latest: dict[int, int] = {}  # the id of each agent's last descendant
    for id in reversed(children):
        latest[id] = max([id, *(latest[child] for child in children[id])])
    rows: dict[int, float] = {}
    waiting = sorted(roots, key=latest.__getitem__, reverse=True)
    while waiting:
        id = waiting.pop()
        if not children[id]:
            rows[id] = len(rows)
        waiting += sorted(children[id], key=latest.__getitem__, reverse=True)
    for id, own in reversed(children.items()):
        if own:
            rows[id] = sum(rows[child] for child in own) / len(own)
    return rows


def draw_network(ax: Axes, network: geb.Network, parameters: geb.Parameters | None = None) -> None:
    """Nodes round a circle and links within it. Outputs that drive an action are named."""
    prefixes = (parameters or geb.Parameters()).action_characters
    angles = np.linspace(np.pi / 2, -3 * np.pi / 2, len(network.kinds), endpoint=False)
    places = np.c_[np.cos(angles), np.sin(angles)]
    for place, angle, label, kind in zip(
        places, angles, network.labels, network.kinds, strict=True
    ):
        drives = [
            a for a, p in zip(geb.ACTIONS, prefixes, strict=True) if label[: len(p) + 1] == f"o{p}"
        ]
        on_left = place[0] < -1e-9
        ax.text(
            1.03 * place[0],
            1.03 * place[1],
            "\n".join([label, *drives]),
            rotation=np.degrees(angle) + 180 * on_left,
            rotation_mode="anchor",
            ha="right" if on_left else "left",
            va="center",
            multialignment="center",
            fontsize=9,
            bbox={"boxstyle": "round,pad=0.25", "facecolor": _KIND_COLOURS[kind], "lw": 0.6},
        )
    for links, style, tip, spread in [
        (network.excitatory, _EXCITATORY, "-|>", 0.0),
        (network.inhibitory, _INHIBITORY, "|-|,widthA=0,widthB=0.4", 0.5),
    ]:
        for source, target in np.argwhere(links):
            (x0, y0), (x1, y1) = start, end = places[source], places[target]
            # Every link bows inwards, short ones most, and no two of a pair's links coincide.
            bow = 0.2 / np.linalg.norm(end - start) * (1 + spread + (source < target))
            inwards = -1 if x0 * y1 > x1 * y0 else 1
            arrow = FancyArrowPatch(
                0.99 * start,
                0.99 * end,
                arrowstyle=tip,
                connectionstyle=f"arc3,rad={inwards * bow}",
                mutation_scale=9,
                **style,
            )
            ax.add_patch(arrow)
    ax.set(xlim=(-1.5, 1.5), ylim=(-1.5, 1.5), aspect="equal")
    ax.set_axis_off()


def network_handles() -> list[Patch | Line2D]:
    """Legend entries for `draw_network`."""
    kinds = [
        Patch(facecolor=colour, edgecolor="black", linewidth=0.6, label=f"{kind} node")
        for kind, colour in _KIND_COLOURS.items()
    ]
    return [
        *kinds,
        Line2D([], [], marker=">", label="excitatory link", **_EXCITATORY),
        Line2D([], [], marker="|", markersize=9, label="inhibitory link", **_INHIBITORY),
    ]
