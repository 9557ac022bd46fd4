"""The result of `spectrogram`: G-causality at each time and frequency."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gemergence.arguments import one_of
from gemergence.results.printing import Printable
from gemergence.results.shared_text import documented

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LINKS_SHOWN = 12


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Spectrogram(Printable):
    """G-causality in nats at each time and frequency.

    Attributes
    ----------
    table : DataFrame
        What `windows` gives for `spectral`, with each window's middle as `time`.
    units : pair of str
        The units of time and of frequency.

    Examples
    --------
    >>> import gemergence as ge
    >>> from gemergence.models import linear
    >>> result = ge.spectrogram(linear.simulate(), [10, 20], size=5000, sampling_rate=100)
    >>> result.link("X1", "X2").round(1).to_numpy().tolist()
    [[0.7, 0.7, 0.7], [0.7, 0.7, 0.7]]
    """

    table: pd.DataFrame
    units: tuple[str, str]

    def to_frame(self) -> pd.DataFrame:
        """A tidy table with a row for each time, frequency, source and target."""
        return self.table.copy()

    def link(self, source: Hashable = None, target: Hashable = None) -> pd.DataFrame:
        """One link's values, with frequencies in rows and times in columns.

        Parameters
        ----------
        source, target : name, optional
            The link's ends. By default it is the strongest of those that fit what is given.

        Returns
        -------
        DataFrame
            It has NaN for a window that couldn't be fitted, and where a filter left no signal.
        """
        ends = self._ends(source, target)
        own = self.table[(self.table["source"] == ends[0]) & (self.table["target"] == ends[1])]
        values = own.pivot_table(index="frequency", columns="time", values="value")
        values = values.reindex(columns=self.table["time"].unique())
        time, frequency = self.units
        return values.rename_axis(index=f"frequency ({frequency})", columns=f"time ({time})")

    @documented
    def plot(
        self, ax: "Axes | None" = None, source: Hashable = None, target: Hashable = None
    ) -> "Axes":
        """Draw one link against time and frequency. All links have the same scale of colour.

        Parameters
        ----------
        $ax
        source, target : name, optional
            The link's ends. By default it is the strongest of those that fit what is given.

        $axes
        """
        from gemergence.plots.spectrograms import time_frequency

        title = "{} → {}".format(*self._ends(source, target))
        return time_frequency(self.link(source, target), title, self.table["value"].max(), ax)

    @cached_property
    def _peaks(self) -> pd.DataFrame:
        """Each link's mean and highest point, with the strongest link first."""
        by_link = self.table.dropna(subset="value").groupby(["source", "target"], sort=False)
        peaks = self.table.loc[by_link["value"].idxmax(), ["value", "time", "frequency"]]
        peaks = peaks.set_axis(["peak", "at time", "at frequency"], axis=1)
        means = by_link["value"].mean()
        return peaks.set_axis(means.index).assign(mean=means).sort_values("mean", ascending=False)

    def _ends(self, source: Hashable, target: Hashable) -> tuple[Hashable, Hashable]:
        links = self._peaks.index.tolist()
        for place, (end, name) in enumerate([("source", source), ("target", target)]):
            if name is not None:
                one_of(end, name, dict.fromkeys(link[place] for link in links))
                links = [link for link in links if link[place] == name]
        return links[0][0], links[0][1]

    def _heading(self) -> str:
        size = int(np.max(self.table["stop"] - self.table["start"]))
        return (
            f"Spectral G-causality in nats, in {self.table['time'].nunique():,} windows of "
            f"{size:,} samples (order {int(self.table['order'].max())})"
        )

    def _tables(self) -> dict[str, pd.DataFrame]:
        return {"The strongest links": self._peaks.head(_MOST_LINKS_SHOWN)}

    def _notes(self) -> tuple[str, ...]:
        notes = [
            "These values aren't tested, and chance alone raises them more in shorter windows."
        ]
        troubled = self.table[self.table["problem"] != ""].drop_duplicates("time")
        if len(troubled):
            time, problem = troubled[["time", "problem"]].iloc[0]
            notes.append(
                f"{len(troubled):,} of the windows have a problem. At {time:.3g}: {problem}"
            )
        return tuple(notes)
