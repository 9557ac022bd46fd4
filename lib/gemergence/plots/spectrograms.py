"""How a spectrogram draws itself. Names are treated as plain text."""

import pandas as pd
from matplotlib.axes import Axes

from gemergence.plots.results import given_or_new


def time_frequency(values: pd.DataFrame, title: str, top: float, ax: Axes | None) -> Axes:
    """Colours from 0 to `top` for a [frequency, time] table. Grey marks what wasn't measured."""
    ax = given_or_new(ax, (7, 3.6))
    ax.set_facecolor("0.85")
    mesh = ax.pcolormesh(
        values.columns, values.index, values, cmap="magma", vmin=0, vmax=top, rasterized=True
    )
    ax.figure.colorbar(mesh, ax=ax, label="G-causality (nats)")
    ax.set(xlabel=values.columns.name, ylabel=values.index.name)
    ax.set_title(title, parse_math=False)
    return ax
