"""The measures beside the truth, on systems whose answer is known."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gemergence.plots import COLOURS, headline

_KINDS = {"linear": COLOURS["orange"], "model-free": COLOURS["blue"]}


def links(summary: pd.DataFrame) -> Figure:
    """How often each estimator finds the real link and the absent one, with its median value."""
    figure, axes = plt.subplots(1, 2, figsize=(11, 3.8))
    panels = {
        "real": ("x drives y: this link should be found", "Blues"),
        "absent": ("y does not drive x: chance alone finds it in 5% of runs", "Oranges"),
    }
    for ax, (link, (title, colours)) in zip(axes, panels.items(), strict=True):
        rows = summary[summary["link"] == link]
        shape = rows["system"].nunique(), rows["estimator"].nunique()
        words = [
            "refused" if refused > 0.5 else f"{found:.0%} of runs\nvalue {round(value, 2) + 0:.2f}"
            for found, value, refused in rows[["found", "value", "refused"]].to_numpy()
        ]
        truths = rows.groupby("system", sort=False)["truth"].first()
        sns.heatmap(
            rows["found"].to_numpy().reshape(shape),
            annot=np.reshape(words, shape),
            fmt="",
            cmap=colours,
            vmin=0,
            vmax=1,
            cbar=False,
            linewidths=1,
            xticklabels=rows["estimator"].unique(),
            yticklabels=[
                f"{name}\ntruth {true:.2g}".replace("inf", "∞") for name, true in truths.items()
            ],
            ax=ax,
        )
        ax.set(title=title, xlabel="Estimator of G-causality (values in nats)")
        ax.tick_params(axis="y", rotation=0)
    return figure


def glider(cells: pd.DataFrame) -> Figure:
    """One step of the Game of Life, and the transfer entropy into each cell at that step."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.8))
    panels: list[tuple[Axes, str, str, dict[str, object]]] = [
        (left, "alive", "Live cells (black)", {"cmap": "Greys", "cbar": False}),
        (right, "transfer", "What its neighbours told each cell", {"cmap": "Blues"}),
    ]
    for ax, column, title, style in panels:
        grid = cells.pivot(index="row", columns="column", values=column)
        ticks = {"xticklabels": 5, "yticklabels": 5, "linewidths": 0.3, "linecolor": "0.9"}
        bar = {"label": "Transfer entropy at this step (nats)"}
        sns.heatmap(grid, square=True, cbar_kws=bar, ax=ax, **ticks, **style)
        ax.set(title=title, xlabel="Column", ylabel="Row")
        for name, place in {
            "glider": (10.5, 13.5),
            "block": (14, 2.3),
            "blinker": (4.5, 17.5),
        }.items():
            ax.text(*place, name, ha="center")
    return figure


def macros(table: pd.DataFrame) -> Figure:
    """Each measure of emergence beside its truth and its null, a panel for each measure."""
    figure, axes = plt.subplots(1, 3, figsize=(11, 3.8), sharey=True)
    systems = list(table["system"].unique())
    for ax, (measure, rows) in zip(axes, table.groupby("measure", sort=False), strict=True):
        middles = rows["system"].map(systems.index)
        rows = rows.assign(place=middles + np.where(rows["estimator"] == "linear", -0.17, 0.17))
        null = "null (middle 95%): parts shifted in time"
        widths, band = rows["null_high"] - rows["null_low"], {"color": "0.75", "edgecolor": "0.6"}
        ax.barh(rows["place"], widths, 0.22, rows["null_low"], label=null, **band)
        ax.vlines(rows["truth"], middles - 0.38, middles + 0.38, "black", label="truth")
        marks = {"hue": "estimator", "style": "estimator", "palette": _KINDS, "s": 60, "zorder": 3}
        sns.scatterplot(rows, x="value", y="place", ax=ax, **marks)
        for place in rows["place"][rows["value"].isna()]:
            ax.annotate("refused", (0, place), (6, -3), textcoords="offset points", color="0.3")
        unit = "nats²" if measure == "G-emergence" else "nats"
        ax.set(xlabel=f"{measure} ({unit})", ylabel="The macro", ylim=(len(systems) - 0.5, -0.5))
        ax.set_yticks(range(len(systems)), systems)
        ax.use_sticky_edges = False
        ax.margins(x=0.1)
        ax.locator_params(axis="x", nbins=4)
        ax.get_legend().remove()
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    headline(figure, "Three measures of emergence, on macros whose true values are known")
    return figure


def transition(runs: pd.DataFrame) -> Figure:
    """Synchrony, and each measure of its emergence beside its null, as the coupling rises."""
    figure, (first, *axes) = plt.subplots(1, 4, figsize=(12, 3.8), sharex=True)
    sns.lineplot(runs, x="coupling", y="synchrony", color="black", errorbar=None, ax=first)
    sns.scatterplot(runs, x="coupling", y="synchrony", color="black", s=14, ax=first)
    first.set(title="The clocks fall into step", ylabel="Mean synchrony", ylim=(0, 1))
    panels = runs.groupby(["measure", "estimator"], sort=False)
    for ax, ((measure, estimator), rows) in zip(axes, panels, strict=True):
        null = rows.groupby("coupling")[["null_low", "null_high"]].mean()
        ax.fill_between(null.index, *null.to_numpy().T, color="0.8", label="null (middle 95%)")
        sns.lineplot(
            rows, x="coupling", y="value", color=COLOURS["blue"], errorbar=None, label="mean", ax=ax
        )
        sns.scatterplot(
            rows, x="coupling", y="value", color=COLOURS["blue"], s=14, label="one run", ax=ax
        )
        unit = "nats²" if measure == "G-emergence" else "nats"
        ax.set(title=f"{measure}, {estimator}", ylabel=f"{measure} of synchrony ({unit})")
    for ax in (first, *axes):
        ax.axvline(1, color="0.4", ls=":", lw=1)
        ax.set_xlabel("Coupling (dotted: the transition)")
    figure.legend(*axes[-1].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    for ax in axes:
        ax.get_legend().remove()
    return figure


def predictors(runs: pd.DataFrame) -> Figure:
    """The flock's G-emergence and G-autonomy under each predictor, beside its error."""
    titles = {
        "error": "Share of the centre's variance\nmissed on held-out steps",
        "autonomy": "G-autonomy of the centre (nats)",
        "emergence": "G-emergence of the centre (nats²)",
    }
    figure = _bars_with_runs(runs, "predictor", titles, "What the predictor sees", "flock")
    headline(figure, "One kind of flock, measured with less or more to go on")
    return figure


def autonomies(trials: pd.DataFrame) -> Figure:
    """Four kinds of autonomy for each predator."""
    titles = {
        "papers": "G-autonomy, order 4\n(the paper's; nats)",
        "linear": "G-autonomy, order 1\n(nats)",
        "given_prey": "Model-free, given the prey\n(twice the nats)",
        "alone": "Model-free, predator alone\n(twice the nats)",
    }
    figure = _bars_with_runs(trials, "predator", titles, "Predator", "trial")
    headline(figure, "The predator's G-autonomy beside Bertschinger's two autonomies")
    return figure


def _bars_with_runs(
    runs: pd.DataFrame, by: str, titles: dict[str, str], label: str, unit: str
) -> Figure:
    figure, axes = plt.subplots(1, len(titles), figsize=(11, 3.6), sharey=True)
    for ax, (column, title) in zip(axes, titles.items(), strict=True):
        sns.barplot(runs, x=column, y=by, color=COLOURS["sky"], errorbar=None, ax=ax)
        sns.stripplot(runs, x=column, y=by, color="black", size=3, jitter=False, ax=ax)
        ax.locator_params(axis="x", nbins=4)
        ax.set(xlabel=title, ylabel=f"{label}\n(bar: mean; dot: one {unit})")
    return figure
