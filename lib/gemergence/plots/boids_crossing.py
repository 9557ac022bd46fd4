"""The pictures of notebook 14, which crosses the choices that the boids' paper leaves open.

`scores` is a table from `gemergence.experiments.boids_programs.scores`, with a row for each
program. `choices` maps each choice, which is a column of it, to its values.
"""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gemergence.plots import COLOURS
from gemergence.plots.boids import CONDITION_COLOURS

Choices = Mapping[str, Sequence[str]]

_VERDICT_COLOURS = {
    "reproduced": COLOURS["blue"],
    "undecided": COLOURS["grey"],
    "not reproduced": COLOURS["red"],
}


def draw_scores(ax: Axes, scores: pd.DataFrame, most: int) -> None:
    """Draw how many programs get each score from 0 to `most`, with those set apart on top."""
    counted, apart = (
        np.bincount(scores.loc[chosen, "score"], minlength=most + 1)
        for chosen in (scores["apart"] == "", scores["apart"] != "")
    )
    ax.bar(range(most + 1), counted, color="0.3", label="H is cohesive")
    tops = ax.bar(range(most + 1), apart, bottom=counted, color="0.8", label="set apart")
    ax.bar_label(tops, [str(total) for total in counted + apart], padding=2)
    ax.set(xlabel=f"Reports reproduced, of {most}", ylabel="Programs", xticks=range(most + 1))
    ax.set_ylim(0, 1.1 * (counted + apart).max())
    ax.legend()


def draw_verdicts(ax: Axes, scores: pd.DataFrame, reports: Sequence[str]) -> None:
    """Draw a bar for each report, divided among the programs' verdicts on it."""
    left = np.zeros(len(reports))
    for verdict, colour in _VERDICT_COLOURS.items():
        counts = (scores[list(reports)] == verdict).sum().to_numpy()
        ax.barh(reports, counts, left=left, color=colour, label=verdict)
        left += counts
    ax.invert_yaxis()
    ax.set(xlabel="Programs", xlim=(0, len(scores)))


def curves(scores: pd.DataFrame, panels: Mapping[str, tuple[str, str]], choices: Choices) -> Figure:
    """Specification curves: the programs sorted by a result, above the choices that each makes.

    `panels` maps each report to the name of its estimate in `scores`, and to that axis's label.
    """
    figure, axes = plt.subplots(
        2, len(panels), figsize=(11, 7), sharex=True, height_ratios=[1, 1], squeeze=False
    )
    for (top, bottom), (report, (name, label)) in zip(axes.T, panels.items(), strict=True):
        ordered = scores.sort_values(f"{name} estimate", kind="stable").reset_index(drop=True)
        _draw_estimates(top, ordered, report, name)
        top.set(title=report, ylabel=label)
        for row, (choice, value) in enumerate(_rows(choices)):
            places = ordered.index[ordered[choice] == value]
            shade = "0.1" if list(choices).index(choice) % 2 else COLOURS["green"]
            bottom.vlines(places, row - 0.35, row + 0.35, color=shade, linewidth=0.9)
        _label_rows(bottom, choices)
        bottom.set_xlabel("Programs, from L's greatest lead to H's")
        bottom.tick_params(labelleft=bottom is axes[1, 0])
    figure.legend(
        *axes[0, 0].get_legend_handles_labels(), loc="outside upper right", ncols=3, markerscale=3
    )
    return figure


def _draw_estimates(ax: Axes, ordered: pd.DataFrame, report: str, name: str) -> None:
    for verdict, colour in _VERDICT_COLOURS.items():
        for counts, opacity in ((True, 1.0), (False, 0.25)):
            rows = ordered[(ordered[report] == verdict) & ((ordered["apart"] == "") == counts)]
            ends = rows[f"{name} low"], rows[f"{name} high"]
            ax.vlines(rows.index, *ends, color=colour, alpha=opacity, linewidth=0.7)
            label = verdict if counts else None
            ax.plot(rows[f"{name} estimate"], ".", ms=3, color=colour, alpha=opacity, label=label)
    ax.axhline(0, color="black", linewidth=0.8)
    ax.set_yscale("symlog", linthresh=1e-3)


def draw_shares(ax: Axes, scores: pd.DataFrame, choices: Choices, reports: Sequence[str]) -> None:
    """Draw a grid of the share of programs that reproduce each report, given each choice."""
    holds = scores[list(reports)] == "reproduced"
    shares = np.array([holds[scores[choice] == value].mean() for choice, value in _rows(choices)])
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), share in np.ndenumerate(shares):
        colour = "white" if share > 0.55 else "black"
        ax.text(column, row, f"{share:.0%}", ha="center", va="center", color=colour, size=9)
    for edge in np.cumsum([len(values) for values in choices.values()])[:-1]:
        ax.axhline(edge - 0.5, color="black", linewidth=0.8)
    _label_rows(ax, choices)
    ax.set_xticks(range(len(reports)), ["\n".join(name.rsplit(" ", 1)) for name in reports])
    ax.tick_params(length=0, labeltop=True, labelbottom=False)


def _rows(choices: Choices) -> list[tuple[str, str]]:
    return [(choice, value) for choice, values in choices.items() for value in values]


def _label_rows(ax: Axes, choices: Choices) -> None:
    labels = [f"{choice}: {value}" for choice, value in _rows(choices)]
    ax.set_yticks(range(len(labels)), labels, size=9)
    ax.set_ylim(len(labels) - 0.5, -0.5)


def draw_control(ax: Axes, runs: pd.DataFrame, summary: pd.DataFrame) -> None:
    """Draw each program's share of significant links, side by side for the two values of "pull".

    `runs` has the columns "program", "pull" and "linked". `summary` has an "estimate", "low" and
    "high" for each (program, pull).
    """
    programs = list(runs["program"].unique())
    styles = [(-0.2, COLOURS["black"], "o"), (0.2, COLOURS["purple"], "s")]
    for pull, (shift, colour, marker) in zip(runs["pull"].unique(), styles, strict=True):
        places = np.arange(len(programs)) + shift
        for place, program in zip(places, programs, strict=True):
            values = runs.loc[(runs["program"] == program) & (runs["pull"] == pull), "linked"]
            across = place + np.linspace(-0.13, 0.13, len(values))
            ax.plot(across, values, ".", color=colour, markersize=5, alpha=0.35, markeredgewidth=0)
        means = summary.xs(pull, level="pull").loc[programs]
        ax.vlines(places, means["low"], means["high"], color=colour)
        ax.plot(places, means["estimate"], marker, color=colour, markersize=5, label=pull)
    ax.set_xticks(range(len(programs)), programs)
    ax.set_xlabel("Program")


def draw_phases(ax: Axes, flocks: pd.DataFrame, chance_spread: float) -> None:
    """Draw each row's spread against its neighbour memory, with the borders of the three phases."""
    for (condition, colour), marker in zip(CONDITION_COLOURS.items(), "os^", strict=True):
        rows = flocks[flocks["condition"] == condition]
        across, up = rows["spread"] / chance_spread, rows["neighbour_memory"]
        ax.plot(across, up, marker, color=colour, markersize=4, alpha=0.7, label=condition)
    ax.plot([0.9, 0.9, np.nan, 0, 0.9], [-0.1, 1, np.nan, 0.5, 0.5], "--", color="0.4", linewidth=1)
    for phase, place in {
        "solid": (0.03, 0.92),
        "liquid": (0.03, 0.41),
        "gas": (0.93, 0.92),
    }.items():
        ax.text(*place, phase, color="0.3")
    ax.set(xlim=(0, 1.25), ylim=(-0.1, 1))
    ax.set(xlabel="Spread, as a share of chance", ylabel="Neighbour memory")
