"""Figures of what the experiments on Geb found. In their tables, `model` is the reading."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gemergence.experiments.geb.contests import FAIR_SHARE, by_run
from gemergence.experiments.geb.rebels import STEADY
from gemergence.models import geb
from gemergence.plots import COLOURS, geb_networks, headline

_OTHER = "other readings"
READING_LABELS = {
    "paper": "paper: our default reading",
    "literal": "literal: closest to the text",
    "channon": "channon: the later program",
}
READING_COLOURS = {
    "paper": COLOURS["blue"],
    "literal": COLOURS["green"],
    "channon": COLOURS["orange"],
    _OTHER: COLOURS["grey"],
}
_READING_MARKERS = dict(zip(READING_COLOURS, "os^d", strict=True))
_VERDICT_COLOURS = {
    "reproduced": COLOURS["blue"],
    "partly": COLOURS["orange"],
    "undecided": COLOURS["grey"],
    "not reproduced": COLOURS["red"],
}
_TIMING = "geb-timing"
# Each claim's title, what is measured, the factor for its axis, and where its rule lies
_PANELS = {
    "geb-spinners": ("Do spinners take over first?", "runs in which they do (%)", 100, 95),
    _TIMING: ("Do they take over early?", "median time (thousands of steps)", 0.001, 30),
    "geb-rebels": ("Do rebels evolve?", "runs with a rebel (%)", 100, 1),
    "geb-mutual-activation": (
        "Does company help spinners?",
        "gain in spinning (% of steps)",
        100,
        0,
    ),
    "geb-later-species": (
        "Does a different species follow?",
        "long runs in which one does (%)",
        100,
        50,
    ),
    "geb-coevolution": (
        "Do later agents do better?",
        "gain over earlier ones (% of genes)",
        100,
        0,
    ),
}
QUESTIONS = {claim: panel[0] for claim, panel in _PANELS.items()}
_GENES = "invaders' share of the genes"
_EACH_RUN = "Each thin line joins the results of one run"


def legend_below(figure: Figure, title: str = "", columns: int = 5) -> None:
    """Gather the legends of all the panels into one, with the readings' names explained."""
    entries: dict[str, Artist] = {}
    for ax in figure.axes:
        handles, labels = ax.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
        if legend := ax.get_legend():
            legend.remove()
    labels = [READING_LABELS.get(label, label) for label in entries]
    figure.legend(
        entries.values(),
        labels,
        title=title,
        loc="outside lower center",
        ncols=columns,
        columnspacing=1,
    )


def draw_runs(ax: Axes, table: pd.DataFrame, conditions: Mapping[str, str]) -> None:
    """A line for each run through its mean in each condition, and a bar for the mean of the runs.

    `conditions` maps columns of `table` to their labels.
    """
    means = table.reindex(columns=["model", "run", *conditions]).groupby(["model", "run"]).mean()
    if not means.empty:
        means = means.set_axis(range(len(conditions)), axis=1).reset_index()
        means["shift"] = np.linspace(-0.13, 0.13, len(means))  # so that runs don't hide each other
        means["model"] = means["model"].where(means["model"].isin(READING_LABELS), _OTHER)
        points = means.melt(["model", "run", "shift"], var_name="place").astype({"place": int})
        points["x"] = points["place"] + points["shift"]
        order = [reading for reading in READING_COLOURS if reading in set(points["model"])]
        shared = {"x": "x", "y": "value", "hue": "model", "palette": READING_COLOURS, "ax": ax}
        sns.lineplot(
            points, units="shift", estimator=None, lw=0.5, alpha=0.45, legend=False, **shared
        )
        markers = {"style": "model", "markers": _READING_MARKERS, "s": 18, "linewidth": 0}
        sns.scatterplot(points, hue_order=order, **markers, **shared)
        bars = {
            "marker": "_",
            "markersize": 22,
            "linestyle": "",
            "color": "black",
            "errorbar": None,
        }
        sns.pointplot(points, x="place", y="value", native_scale=True, label="mean", ax=ax, **bars)
    ax.set_xticks(range(len(conditions)), list(conditions.values()))
    ax.set(xlabel="", ylabel="", xlim=(-0.5, len(conditions) - 0.5))


def _fair_share(ax: Axes) -> None:
    ax.axhline(FAIR_SHARE, color="black", linewidth=0.8, linestyle="--", label="a fair share")


def company(spinning: pd.DataFrame) -> Figure:
    """How much spinners spin alone and in three kinds of company, from `assays.activation`."""
    figure, ax = plt.subplots(figsize=(8, 4.3))
    labels = {
        "alone": "alone",
        "fellows": "with fellow\nspinners",
        "early agents": "with agents from\nearly in the run",
        "founders": "with the run's\nfirst agents",
    }
    draw_runs(ax, spinning, labels)
    ax.set(title="Do spinners need each other to keep spinning?", ylim=(0, 1.03))
    ax.set_ylabel("share of steps spent spinning")
    legend_below(figure, _EACH_RUN)
    return figure


def rebel_search(finalists: pd.DataFrame) -> Figure:
    """Each finalist's score against chance, from `rebels.search` with a column `blind`."""
    kinds = {"a rebel": "red", "not clearly above chance": "black", "blinded, as a control": "grey"}
    kind = np.select([finalists["blind"], finalists["rebel"]], [2, 0], default=1)
    table = finalists.assign(kind=np.array(list(kinds))[kind]).reset_index(drop=True)
    palette = {name: COLOURS[colour] for name, colour in kinds.items()}
    marks = {"hue_order": list(kinds), "markers": dict(zip(kinds, "oPX", strict=True)), "s": 30}
    figure, ax = plt.subplots(figsize=(6.5, 4.6))
    sns.scatterplot(
        table, x="chance", y="score", hue="kind", style="kind", palette=palette, ax=ax, **marks
    )
    ax.axline((0, 0), slope=1, color="black", linewidth=0.6, label="chance")
    ax.axhline(
        STEADY, color="black", linewidth=0.8, linestyle=":", label="a steady rebel's minimum"
    )
    ax.set(title="Do any agents aim their attacks at spinners?")
    ax.set(xlabel="share of time attacking in an average direction")
    ax.set(ylabel="share of time attacking towards them")
    legend_below(figure, "Each mark is one of a run's best candidates", columns=3)
    return figure


def aim(headings: pd.DataFrame) -> Figure:
    """Where one agent points, from the `share` of steps at each heading in `degrees`."""
    figure, ax = plt.subplots(figsize=(6.5, 3.6))
    palette = {"sighted": COLOURS["red"], "blind": COLOURS["grey"]}
    bins = {"bins": len(headings) // 2, "binrange": (-180, 180), "element": "step", "alpha": 0.15}
    sns.histplot(
        headings, x="degrees", weights="share", hue="senses", palette=palette, ax=ax, **bins
    )
    ax.set(title="The best rebel faces the spinners only if it can sense them")
    ax.set(xlabel="degrees to the right of the spinners (0 is straight at them)")
    ax.set(ylabel="share of steps", xticks=range(-180, 181, 90))
    sns.move_legend(ax, "upper left", title=None)
    return figure


def portraits(
    networks: Mapping[str, geb.Network], responses: pd.DataFrame, titles: Mapping[str, str]
) -> Figure:
    """Each agent's network, beside its rows of `portraits.responses`, which `agent` names."""
    figure = plt.figure(figsize=(11, 4.7 * len(networks) + 0.6))
    axes = figure.subplots(len(networks), 2, width_ratios=[2.7, 1], squeeze=False)
    palette = [COLOURS["grey"], COLOURS["green"], COLOURS["purple"]]
    for (left, right), (name, network) in zip(axes, networks.items(), strict=True):
        geb_networks.draw_network(left, network)
        left.set_title(titles[name], weight="bold")
        own = responses[responses["agent"] == name].replace({"action": geb_networks.ACTION_LABELS})
        bars = {"hue": "company", "palette": palette, "saturation": 1, "errorbar": None}
        sns.barplot(own, x="drive", y="action", ax=right, **bars)
        right.set(title=f"What the {name} does", xlabel="mean drive (1 is the most)", ylabel="")
    geb_networks.label_links(axes[0, 0])
    legend_below(figure, "Nodes that are alike share a box: ×2 means two of them")
    return figure


def invasions(around_takeover: pd.DataFrame, rebellions: pd.DataFrame) -> Figure:
    """How each kind of invader fares among spinners, from two tables of `contests`."""
    kinds = {
        "before": "earlier\nagents",
        "same": "the same\nspinners",
        "after": "later\nagents",
        "after, not spinning": "later non-\nspinners",
    }
    figure, axes = plt.subplots(1, 3, figsize=(10.5, 4.8), width_ratios=[4, 4, 2], sharey=True)
    for ax, among in zip(axes, ("killers", "adults"), strict=False):
        draw_runs(ax, by_run(around_takeover[around_takeover["among"] == among]), kinds)
        ax.set_title(f"Among the spinners that had just\nbecome most of the {among}")
    draw_runs(axes[2], by_run(rebellions), {"rebels": "rebels", "any adult": "any\nadult"})
    axes[2].set_title("Among the run's\nlast spinners")
    for ax in axes:
        _fair_share(ax)
        ax.set_xlabel("the invaders")
    axes[0].set(ylabel=_GENES, ylim=(0, None))
    headline(figure, "Can any agents invade a world of spinners?")
    legend_below(figure, _EACH_RUN, columns=6)
    return figure


def time_shifts(shifted: pd.DataFrame) -> Figure:
    """How invaders from each time fare among residents of each, from `contests.time_shifts`."""
    steps = sorted(shifted["residents_step"].unique())
    figure, axes = plt.subplots(1, len(steps), figsize=(10.5, 4.2), sharey=True)
    for place, (ax, step) in enumerate(zip(axes, steps, strict=True)):
        table = by_run(shifted[shifted["residents_step"] == step])
        draw_runs(ax, table, {one: f"{one // 1000}" for one in steps})
        _fair_share(ax)
        ax.axvspan(place - 0.4, place + 0.4, color="#EEEEEE", zorder=0, label="the residents' time")
        ax.set_title(f"Residents from\nstep {step:,}")
    axes[len(steps) // 2].set_xlabel("the time that the invaders come from (thousands of steps)")
    axes[0].set(ylabel=_GENES, ylim=(0, None))
    headline(figure, "Do agents beat those of their own past?")
    legend_below(figure, _EACH_RUN)
    return figure


def observations(lesioned: pd.DataFrame, kinship: pd.DataFrame, crosses: pd.DataFrame) -> Figure:
    """Three of the paper's smaller observations, each from a table with a column per condition."""
    figure, (a, b, c) = plt.subplots(1, 3, figsize=(11, 4.6), width_ratios=[5, 3.6, 3.2])
    hidden = ["nothing", "some\nsignals", "as many\nothers", "all\nsignals", "all\noutputs"]
    columns = ["intact", "signals", "control", "all signals", "all outputs"]
    draw_runs(a, lesioned, dict(zip(columns, hidden, strict=True)))
    a.set(title="Do spinners need their signals?", ylabel="share of steps spent spinning")
    a.set(xlabel="outputs hidden from the neighbours")
    pairs = {"own run": "rebel,\nsame run", "other runs": "rebel,\nother run"}
    draw_runs(b, kinship, pairs | {"any adult": "any adult,\nsame run"})
    b.set(title="Are rebels built like spinners?", ylabel="share of its rules that a spinner has")
    b.set(xlabel="the agent compared with spinners")
    parents = {"within species": "one\nspecies", "between species": "two\nspecies"}
    draw_runs(c, crosses, parents | {"between runs": "two\nruns"})
    c.set(title="Are hybrids unfit?", xlabel="parents from", ylabel="children's share of the genes")
    _fair_share(c)
    plt.setp([a, b, c], ylim=(0, None))
    legend_below(figure, _EACH_RUN, columns=6)
    return figure


def emergence(results: pd.DataFrame) -> Figure:
    """Each macro's G-autonomy and G-emergence in each run and period, with its null."""
    spread = 0.6 * (results["run"] / max(results["run"].max(), 1) - 0.5)
    panels = results.assign(x=(results["period"] == "after") + spread).groupby(["measure", "macro"])
    titles = {
        "growth": "Growth of the population",
        "population": "Population",
        "unevenness": "Unevenness of killing",
    }
    figure, axes = plt.subplots(2, len(titles), figsize=(10, 6.3))
    for ax, (_, table) in zip(axes.flat, panels, strict=True):
        measure, macro = table[["measure", "macro"]].iloc[0]
        null = "what independent regions give (middle 95%)"
        ax.vlines(table["x"], table["null_low"], table["null_high"], "#BBBBBB", lw=4, label=null)
        dots = {"color": COLOURS["blue"], "label": "measured in one run", "zorder": 3}
        sns.scatterplot(table, x="x", y="value", ax=ax, **dots)
        ax.set_xticks([0, 1], ["before", "after"])
        ax.set(title=titles[macro], xlabel="", ylim=(0, None))
        ax.set_ylabel("G-autonomy (nats)" if measure == "G-autonomy" else "G-emergence (nats²)")
    headline(figure, "Seth's measures of Geb, before and after the spinners take over")
    legend_below(figure)
    return figure


def curve(table: pd.DataFrame, choices: list[str], steps: int) -> Figure:
    """A panel for each claim, with a row for each combination of `choices`, in order of size.

    `table` is that of `specifications.curve`, for runs of `steps` steps.
    """
    spinners, timing, rebels, activation, later, coevolution = _PANELS
    layout = [[spinners, timing]] * 2 + [[rebels, coevolution]] * 2
    layout += [[activation, coevolution], [later, coevolution]]
    figure, axes = plt.subplot_mosaic(layout, figsize=(11, 11))  # type: ignore[arg-type]
    markers = dict(zip(_VERDICT_COLOURS, "oDsX", strict=True))
    marks = {"hue": "verdict", "style": "verdict", "palette": _VERDICT_COLOURS, "markers": markers}
    for claim, (title, quantity, factor, rule) in _PANELS.items():
        ax, rows = axes[claim], table[(table["id"] == claim) & (table["apart"] == "")]
        rows = rows.sort_values("estimate", kind="stable", na_position="first", ignore_index=True)
        # An interval with no end is drawn to the edge of what could have been seen.
        limits, values = (0, steps) if claim == _TIMING else (-1, 1), ["estimate", "low", "high"]
        rows[values] = factor * rows[values].astype(float).clip(*limits)
        if not (known := rows.dropna(subset="estimate")).empty:
            colours = known["verdict"].map(_VERDICT_COLOURS).tolist()
            ax.hlines(known.index, known["low"], known["high"], colours, linewidth=1)
            sns.scatterplot(known, x="estimate", y=known.index, zorder=3, ax=ax, **marks)
        labels = [
            f"{'; '.join(row[choices].dropna())} ({row['runs']})" for _, row in rows.iterrows()
        ]
        ax.axvline(rule, color="black", linewidth=0.8, linestyle="--", label="our rule's threshold")
        ax.set_yticks(rows.index, labels, fontsize=8)
        ax.set(title=title, xlabel=quantity, ylabel="", ylim=(-0.7, len(rows) - 0.3))
    headline(figure, "Geb's main claims, under every combination of our choices")
    key = "Rows give the reading; our other choices (and the runs). Bars are 95% intervals"
    legend_below(figure, key)
    return figure
