"""Drawings of Geb's world, and of its agents' descent."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.animation import FuncAnimation
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from gemergence.models import geb
from gemergence.plots import COLOURS, headline

BEHAVIOUR_COLOURS = {
    "spinner": COLOURS["red"],
    "everything": COLOURS["black"],
    "forward_kill": COLOURS["yellow"],
    "other_killer": COLOURS["purple"],
    "breeder": COLOURS["blue"],
    "idle": "#BBBBBB",
}
BEHAVIOUR_LABELS = {
    "spinner": "spinner: turns, kills and breeds",
    "everything": "does everything",
    "forward_kill": "goes forward and kills",
    "other_killer": "kills in another way",
    "breeder": "breeds but doesn't kill",
    "idle": "neither breeds nor kills",
}


def add_behaviour_legend(figure: Figure, *more: Artist, columns: int = 3) -> None:
    """Explain the behaviours' colours under a figure, and any `more` labelled artists."""
    patches = [Patch(color=BEHAVIOUR_COLOURS[b], label=BEHAVIOUR_LABELS[b]) for b in geb.BEHAVIOURS]
    figure.legend(handles=[*patches, *more], loc="outside lower center", ncols=columns, fontsize=9)


def mark_takeovers(ax: Axes, killers: float, adults: float) -> list[Line2D]:
    """Draw a line at each time when spinners became a majority, and return them for a legend."""
    style: dict[str, Any] = {"color": "black", "linewidth": 1.2}
    return [
        ax.axvline(killers, linestyle=":", label="spinners become most of the killers", **style),
        ax.axvline(adults, linestyle="--", label="spinners become most of the adults", **style),
    ]


def draw_world(ax: Axes, agents: pd.DataFrame, size: int) -> PolyCollection:
    """Draw agents as in the paper's Figure 1: filled arcs whose sharp end points forward.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        Where to draw.
    agents : DataFrame
        What `World.agents` returns. Each is coloured by its behaviour.
    size : int
        The number of cells along a side of the world.

    Returns
    -------
    matplotlib.collections.PolyCollection
        The agents' shapes.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from gemergence.models import geb
    >>> from gemergence.plots.geb import draw_world
    >>> shapes = draw_world(Figure().subplots(), geb.World(size=8).agents(), size=8)
    >>> len(shapes.get_paths())
    64
    """
    shapes = PolyCollection([], linewidths=0)
    _place(shapes, agents)
    ax.add_collection(shapes)
    ticks = np.linspace(0, size, 5)
    ax.set(xlim=(0, size), ylim=(size, 0), aspect="equal", xticks=ticks, yticks=ticks)
    ax.set(xlabel="x (cells)", ylabel="y (cells)")
    ax.spines[:].set_visible(True)
    return shapes


def snapshots(agents: pd.DataFrame, size: int) -> Figure:
    """A panel of the world for each `step` in a table of agents."""
    figure, axes = plt.subplots(1, agents["step"].nunique(), figsize=(9.3, 4.2), squeeze=False)
    for ax, (step, living) in zip(axes.flat, agents.groupby("step"), strict=True):
        draw_world(ax, living, size)
        ax.set_title(f"Step {step:,}: {len(living)} agents")
        ax.label_outer()
    headline(
        figure, "One Geb world as it evolves. Each wedge is an agent, pointing the way it faces"
    )
    add_behaviour_legend(figure)
    return figure


def _place(shapes: PolyCollection, agents: pd.DataFrame) -> None:
    def towards(degrees: np.ndarray) -> np.ndarray:
        return np.stack([np.sin(np.radians(degrees)), -np.cos(np.radians(degrees))], axis=-1)

    headings = agents["heading"].to_numpy(float)[:, None]
    tips = agents[["x", "y"]].to_numpy()[:, None] + 0.45 * towards(headings)
    arcs = tips - 0.85 * towards(headings + np.linspace(-22, 22, 5))
    shapes.set_verts(list(np.concatenate([tips, arcs], axis=1)))
    shapes.set_facecolor([BEHAVIOUR_COLOURS[name] for name in agents["behaviour"]])


def animate_worlds(recordings: Mapping[str, pd.DataFrame], size: int) -> FuncAnimation:
    """Film some worlds side by side, with a frame for each step.

    Parameters
    ----------
    recordings : mapping of DataFrame
        For each title, what `World.record` returns.
    size : int
        The number of cells along a side of the worlds.

    Returns
    -------
    matplotlib.animation.FuncAnimation
        Its `save` writes a GIF, and its `to_jshtml` makes a player for a notebook.

    Examples
    --------
    >>> from gemergence.models import geb
    >>> from gemergence.plots.geb import animate_worlds
    >>> film = animate_worlds({"Founders": geb.World(size=8).record(2)}, size=8)
    >>> player = film.to_jshtml()
    """
    count = len(recordings)
    figure = plt.figure(figsize=(0.8 + 4 * count, 5.2), layout="constrained")
    axes = figure.subplots(1, count, squeeze=False)
    films = []
    for ax, (title, recording) in zip(axes.flat, recordings.items(), strict=True):
        frames = [agents for _, agents in recording.groupby("step")]
        films.append((draw_world(ax, frames[0], size), frames))
        ax.set_title(title)
    add_behaviour_legend(figure, columns=min(3, 2 * count))
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # laying out every frame would be slow

    def show(index: int) -> list[PolyCollection]:
        for shapes, frames in films:
            _place(shapes, frames[index])
        return [shapes for shapes, _ in films]

    return FuncAnimation(figure, show, min(len(frames) for _, frames in films), interval=150)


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
    ax.set(xlabel="step of birth", yticks=[], ylabel="lines of descent")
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
