"""Time series in the one form that the measures work on."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gemergence.arrays import Floats, Ints
from gemergence.errors import DataError
from gemergence.wording import listed

Group = tuple[int, ...]  # Positions of variables.

MAX_REGRESSORS = 6000  # Their cross products take 290 MB, and a fit holds a few such matrices.

_CHUNK_CELLS = 2**16  # A few arrays of this size stay in the processor's caches.
_LEAST_CHUNK_ROWS = 512  # Narrower matrix products run below full speed.
_TIMES_EXAMINED = 32


class Terms(NamedTuple):
    """What a regression fits besides the lags and an intercept."""

    trend: bool = False
    offsets: bool = False  # An intercept for each trial.


class Rows(NamedTuple):
    """Some samples: their positions in the recording, and the stretch that each lies in."""

    position: Ints
    stretch: Ints


@dataclass(frozen=True)
class Recording:
    """Centred, scaled series, cut into stretches that have no gap and lie within one trial.

    A lag never leaves its stretch. Samples outside every stretch are zero.
    """

    values: Floats  # (variable, sample)
    names: pd.Index
    scales: Floats  # A variable in its own units is values * scale + mean.
    means: Floats
    starts: Ints  # These four have one entry for each stretch.
    lengths: Ints
    trials: Ints  # Counted from 0, and never decreasing.
    start_times: Ints  # Samples since the trial began.
    trial_names: pd.Index
    terms: Terms | None = None  # Set on resamples, so that they are fitted as the original was.

    @property
    def n_variables(self) -> int:
        return len(self.values)

    @property
    def n_trials(self) -> int:
        return len(self.trial_names)

    @cached_property
    def independent_share(self) -> float:
        """1, unless the mean over trials was removed: then K trials hold the noise of K − 1."""
        if self.n_trials == 1 or self.terms is not None:
            return 1.0
        lengths = np.clip(_TIMES_EXAMINED - self.start_times, 0, self.lengths)
        times, early = (
            ranges(self.start_times, lengths),
            self.values[:, ranges(self.starts, lengths)],
        )
        counts = np.bincount(times)
        shared = counts > 1
        if shared.sum() < 2:
            return 1.0
        means = np.array([np.bincount(times, series)[shared] for series in early]) / counts[shared]
        is_flat = np.median(abs(np.diff(means)), axis=1) < 1e-4 * early.std(axis=1)
        return 1 - 1 / self.n_trials if is_flat.all() else 1.0

    def n_rows(self, order: int) -> int:
        """How many samples have `order` others before them in their stretch."""
        if len(self.lengths) == 1:  # The commonest case, and it is asked often.
            return max(self.lengths.item() - order, 0)
        return int(np.maximum(self.lengths - order, 0).sum())

    def locate(self, order: int, numbers: Ints) -> Rows:
        """The rows with these `numbers`, counting only rows that have `order` lags."""
        if len(self.starts) == 1:
            return Rows(numbers + (self.starts[0] + order), np.zeros(len(numbers), np.intp))
        ends = np.maximum(self.lengths - order, 0).cumsum()
        stretch = ends.searchsorted(numbers, side="right")
        return Rows(numbers + (self.starts + self.lengths - ends)[stretch], stretch)

    def chunks(self, order: int, width: int) -> Iterator[Rows]:
        """All rows that have `order` lags, in pieces small enough to widen to `width` columns."""
        total, size = self.n_rows(order), chunk_rows(width)
        for first in range(0, total, size):
            yield self.locate(order, np.arange(first, min(first + size, total)))

    def times(self, rows: Rows) -> Ints:
        """Each row's time since its trial began."""
        return rows.position + (self.start_times - self.starts)[rows.stretch]

    def group(self, names: Any) -> Group:
        """The positions of one variable, or of a list of them."""
        known = {name: position for position, name in enumerate(self.names.tolist())}
        is_one = isinstance(names, Hashable) and names in known
        is_many = isinstance(names, Iterable) and not isinstance(names, str) and not is_one
        wanted = list(names) if is_many else [names]
        if not wanted:
            raise DataError("An empty list names no variable.")
        for name in wanted:
            if not isinstance(name, Hashable) or name not in known:
                raise DataError(
                    f"There is no variable {name!r}. The variables are {listed(self.names, 100)}."
                )
        return tuple(dict.fromkeys(known[name] for name in wanted))

    def label(self, group: Group) -> Hashable:
        """A group's name in a result."""
        names = [self.names[position] for position in group]
        return names[0] if len(names) == 1 else ", ".join(map(str, names))

    def select(self, group: Group) -> "Recording":
        """The same samples of fewer variables."""
        kept = list(group)
        return replace(
            self,
            values=self.values[kept],
            names=self.names[kept],
            scales=self.scales[kept],
            means=self.means[kept],
        )


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Every range(start, start + length), end to end."""
    return np.repeat(starts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())


def chunk_rows(width: int) -> int:
    """How many rows of `width` columns to work on at a time: whole blocks, for the kernels."""
    return max(_CHUNK_CELLS // width // _LEAST_CHUNK_ROWS, 1) * _LEAST_CHUNK_ROWS
