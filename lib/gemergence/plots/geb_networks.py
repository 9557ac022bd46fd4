"""Diagrams of Geb's neuron, and of an agent's network in layers."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from scipy.sparse.csgraph import connected_components

from gemergence.models import geb
from gemergence.plots import COLOURS

# The layers from left to right, with their headings and the colour of their boxes
_LAYERS = {
    "input": ("inputs, and the neighbours'\noutputs that they sense", "#CFE8F7"),
    "hidden": ("hidden nodes", "#EEEEEE"),
    "output": ("outputs, and\ntheir actions", "#FBE3B0"),
}
_LINKS: dict[str, dict[str, Any]] = {
    "excitatory": {"color": COLOURS["blue"], "linestyle": "-", "arrowstyle": "-|>"},
    "inhibitory": {
        "color": COLOURS["red"],
        "linestyle": (0, (3, 1.2)),
        "arrowstyle": "|-|,widthA=0,widthB=0.4",
    },
}
_HALF_WIDTH, _HALF_HEIGHT = 0.26, 0.3  # of a box, where layers and rows are 1 apart
ACTION_LABELS = dict(
    zip(geb.ACTIONS, ["reproduce", "kill", "turn left", "turn right", "move"], strict=True)
)


def label_links(ax: Axes) -> None:
    """Give the two kinds of link an entry each in the legend of `ax`."""
    for kind, end, label in [("excitatory", ">", "excites"), ("inhibitory", "|", "silences")]:
        style = _LINKS[kind]
        ax.plot([], [], marker=end, color=style["color"], linestyle=style["linestyle"], label=label)


def neuron(response: pd.DataFrame) -> Figure:
    """The steps by which a neuron makes its two outputs, beside `portraits.neuron_response`."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(10.5, 3.5), width_ratios=[2.9, 1])
    _draw_neuron(left)
    left.set_title("A Geb neuron sends an output, and a veto that silences other neurons")
    excitation, colour = response["excitation"], COLOURS["blue"]
    band = {"color": colour, "alpha": 0.2, "linewidth": 0, "label": "with noise"}
    right.plot(excitation, response["output"], color=colour, label="output")
    right.fill_between(excitation, response["lowest"], response["highest"], **band)
    right.step(excitation, response["veto"], "--", where="post", color=COLOURS["red"], label="veto")
    right.set(title="What it sends", xlabel="sum of its excitatory inputs", ylabel="strength")
    right.legend(loc="lower right")
    return figure


def _draw_neuron(ax: Axes) -> None:
    steps = {
        (1.4, 1): "add up the\nexcitatory\ninputs",
        (2.7, 1): "add noise of\nup to ±0.59",
        (4, 1): "halve, and\nkeep within\n0 to 1",
        (5.3, 1): "send 0\nif any veto\nis on",
        (4, 0): "on if the\nsum reaches\n0.49",
    }
    for (x, y), words in steps.items():
        _box(ax, x, y, words, "#EEEEEE", half_width=0.5)
    for x in (1.9, 3.2, 4.5, 5.8):
        _arrow(ax, (x, 1), (x + 0.3, 1), "excitatory")
    for offset in (-0.2, 0, 0.2):
        _arrow(ax, (0.55, 1 + offset), (0.9, 1 + offset), "excitatory")
        _arrow(ax, (5.3 + offset, 1.7), (5.3 + offset, 1 + _HALF_HEIGHT), "inhibitory")
    _arrow(ax, (1.4, 1 - _HALF_HEIGHT), (3.5, 0), "excitatory", "angle,angleA=90,angleB=0")
    _arrow(ax, (4.5, 0), (6.1, 0), "inhibitory")
    ax.text(0.5, 1, "from other\nnodes, and\nthe senses", ha="right", va="center")
    ax.text(5.3, 1.75, "other nodes' vetoes", ha="center", va="bottom")
    ax.text(6.17, 1, "output", va="center", weight="bold")
    ax.text(6.17, 0, "veto", va="center", weight="bold")
    ax.set(xlim=(-0.4, 6.8), ylim=(-0.4, 2))
    ax.set_axis_off()


def draw_network(ax: Axes, network: geb.Network, parameters: geb.Parameters | None = None) -> None:
    """Draw a network from its senses on the left to its actions on the right.

    Outputs that drive the same action share a box, and so do other nodes that are wired alike. An
    arrow stands for all the links from one box's nodes to another's.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        Where to draw.
    network : gemergence.models.geb.Network
        As `geb.develop` or an agent's `network` gives it.
    parameters : Parameters, optional
        These say which outputs drive which actions.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from gemergence.models import geb
    >>> from gemergence.plots.geb_networks import draw_network
    >>> draw_network(Figure().subplots(), geb.develop("0"))
    """
    nodes = boxed_nodes(network, parameters or geb.Parameters())
    rows = max(nodes.groupby("kind")["box"].nunique(), default=1)
    places = {}
    for x, (kind, (heading, colour)) in enumerate(_LAYERS.items()):
        boxes = nodes[nodes["kind"] == kind]
        count = boxes["box"].nunique()
        for row, (box, members) in enumerate(boxes.groupby("box", sort=False)):
            places[box] = x, (row + 0.5) * rows / count
            _box(ax, *places[box], _caption(members), colour)
        ax.text(x, -0.05, heading, ha="center", va="bottom", style="italic")
    for kind in _LINKS:
        links = nodes["box"].sort_index().to_numpy()[np.argwhere(getattr(network, kind))]
        for source, target in np.unique(links, axis=0):
            x, ends = places[source][0], sorted([places[source][1], places[target][1]])
            between = any(x == at and ends[0] < y < ends[1] for at, y in places.values())
            _link(ax, places[source], places[target], kind, detour=between or source == target)
    ax.set(xlim=(-0.5, 2.55), ylim=(rows, -0.6))
    ax.set_axis_off()


def boxed_nodes(network: geb.Network, parameters: geb.Parameters) -> pd.DataFrame:
    """A row for each node, with its label, kind, job and box, in the order of drawing.

    Nodes are wired alike if, for every box, they have as many links to it and as many from it.
    Within a layer, linked boxes lie together, and each comes after those that excite it.
    """
    nodes = pd.DataFrame({"label": network.labels, "kind": network.kinds})
    nodes["job"] = [_job(label, parameters) for label in network.labels]
    kinds, boxes = np.array(network.kinds), nodes.groupby(["kind", "job"]).ngroup().to_numpy()
    links = [network.excitatory, network.inhibitory, network.excitatory.T, network.inhibitory.T]
    reaches = network.excitatory
    for _ in network.labels:  # Each round can only split boxes, so this many are enough.
        counts = np.hstack([matrix @ np.eye(len(boxes))[boxes] for matrix in links])
        counts[kinds == "output"] = 0
        boxes = np.unique(np.c_[boxes, counts], axis=0, return_inverse=True)[1].ravel()
        reaches = reaches | reaches @ network.excitatory
    together = (np.any(links, axis=0) & (kinds[:, None] == kinds)) | (boxes[:, None] == boxes)
    nodes = nodes.assign(box=boxes, group=connected_components(together)[1])
    nodes["depth"] = pd.Series(reaches.sum(axis=0)).groupby(boxes).transform("max")
    return nodes.sort_values(["group", "depth"], kind="stable").drop(columns=["group", "depth"])


def link_table(networks: Mapping[str, geb.Network]) -> pd.DataFrame:
    """A row for each link of each named network, with the number and label of each end."""
    rows = [
        (name, source, network.labels[source], target, network.labels[target], kind)
        for name, network in networks.items()
        for kind in _LINKS
        for source, target in np.argwhere(getattr(network, kind))
    ]
    return pd.DataFrame(rows, columns=["agent", "from", "from_label", "to", "to_label", "link"])


def _job(label: str, parameters: geb.Parameters) -> str:
    """What an input senses, or what an output does."""
    kind, character = label[0], label[1:]
    if kind == "i":
        side = "right" if character.startswith("1") else "left"
        return f"{'o' + character[1:] + '…' if character[1:] else 'all'} on its {side}"
    if kind == "h":
        return ""
    actions = zip(ACTION_LABELS.values(), parameters.action_characters, strict=True)
    return ", ".join(name for name, start in actions if character.startswith(start)) or "no action"


def _caption(members: pd.DataFrame) -> str:
    counts = members["label"].value_counts(sort=False)
    labels = [f"{label} ×{count}" if count > 1 else f"{label}" for label, count in counts.items()]
    return f"{', '.join(labels)}\n{members['job'].iloc[0]}".strip()


def _box(
    ax: Axes, x: float, y: float, words: str, colour: str, half_width: float = _HALF_WIDTH
) -> None:
    corner, size = (x - half_width, y - _HALF_HEIGHT), (2 * half_width, 2 * _HALF_HEIGHT)
    ax.add_patch(Rectangle(corner, *size, facecolor=colour, edgecolor="black", linewidth=0.6))
    ax.text(x, y, words, ha="center", va="center", fontsize=9)


def _link(
    ax: Axes, source: tuple[int, float], target: tuple[int, float], kind: str, detour: bool
) -> None:
    """Join two boxes, by a `detour` round the side of their layer if need be."""
    (x0, y0), (x1, y1) = source, target
    down = np.sign(y1 - y0)
    lane = 0 if kind == "excitatory" else 0.1 * down  # This keeps a pair's links apart.
    if x0 != x1:
        side = np.sign(x1 - x0) * _HALF_WIDTH
        spread = 0.2 * np.tanh((y0 - y1) / 3)  # Arrows arrive in the order of their sources.
        _arrow(ax, (x0 + side, y0 + lane), (x1 - side, y1 + spread + lane), kind)
    elif detour:
        side = -1 if x0 == 0 else 1
        start, end = [(x0 + side * _HALF_WIDTH, y + lane) for y in (y0 + 0.2, y1 - 0.2)]
        _arrow(ax, start, end, kind, f"arc3,rad={-side * (down or -4) * 0.35}")
    else:
        _arrow(
            ax, (x0 + lane, y0 + down * _HALF_HEIGHT), (x1 + lane, y1 - down * _HALF_HEIGHT), kind
        )


def _arrow(
    ax: Axes, start: tuple[float, float], end: tuple[float, float], kind: str, path: str = "arc3"
) -> None:
    style = _LINKS[kind] | {"connectionstyle": path, "shrinkA": 0, "shrinkB": 2, "linewidth": 1}
    ax.annotate("", end, start, arrowprops=style)
