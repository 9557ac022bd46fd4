"""Time series in the one form that the measures work on."""

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from gemergence.arrays import Flags, Floats, Ints
from gemergence.errors import DataError
from gemergence.runtime.progress import progress
from gemergence.series.variables import Group, Variables

MAX_REGRESSORS = 6000  # Their cross products take 290 MB, and a fit holds a few such matrices.

_CHUNK_CELLS = 2**16  # A few arrays of this size stay in the processor's caches.
_LEAST_CHUNK_ROWS = 512  # Narrower matrix products run below full speed.
_TIMES_EXAMINED = 32  # This many samples from the start of each trial show if its mean was removed.
_LONG_PASS = 10**10  # A pass over the rows with more multiplications than this may take seconds.


class Terms(NamedTuple):
    """What a regression fits besides the lags and an intercept."""

    trend: bool = False
    offsets: bool = False  # An intercept for each trial.


class Rows(NamedTuple):
    """Some samples: their positions in the recording, and the stretch that each lies in."""

    position: Ints
    stretch: Ints


class LinkSeries(NamedTuple):
    """The series on which links between different variables are measured, and how."""

    recording: "Recording"
    tested: int  # This many of a source's lags are left out,
    fitted: int  # from a model with this many,
    terms: Terms  # and these other terms.


@dataclass(frozen=True)
class Recording:
    """Centred, scaled series, cut into stretches.

    A *stretch* is a run of samples that has no gap and lies within one trial. A lag never leaves
    its stretch. Samples outside every stretch are zero.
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
    covariates: Floats | None = None  # Known drivers, which are conditioned on but never tested.
    powers: Floats | None = None  # The variables' powers from 2 up, if a filter has changed them.
    may_hold_angles: bool = True
    sampling_rate: float | None = None  # In Hz, if the data states it.
    notes: tuple[str, ...] = ()  # How the data was read, in sentences for the result.
    # These are set on a resample, so that it is fitted as the original was.
    terms: Terms | None = None
    links: "LinkSeries | None" = None

    @cached_property
    def variables(self) -> Variables:
        return Variables(self.names)

    @property
    def n_variables(self) -> int:
        return len(self.values)

    @property
    def n_covariates(self) -> int:
        return 0 if self.covariates is None else len(self.covariates)

    @property
    def n_trials(self) -> int:
        return len(self.trial_names)

    @cached_property
    def independent_share(self) -> float:
        """The share of the rows that count as independent, which is normally 1.

        If the mean over K trials was removed, any one trial follows from the others. The share is
        then (K − 1) / K.
        """
        if self.n_trials == 1 or self.terms is not None:
            return 1.0
        lengths = np.clip(
            self.start_times.min() + _TIMES_EXAMINED - self.start_times, 0, self.lengths
        )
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

    def typical_length(self) -> float:
        """The length of the stretch that a sample lies in, on average."""
        if len(self.lengths) == 1:
            return float(self.lengths.item())
        return float((self.lengths**2.0).sum() / self.lengths.sum())

    def is_present(self, order: int = 0) -> Flags:
        """Which samples lie in a stretch, and have `order` others before them there."""
        is_present = np.zeros(self.values.shape[1], dtype=bool)
        is_present[ranges(self.starts + order, np.maximum(self.lengths - order, 0))] = True
        return is_present

    def rows(self, order: int) -> Rows:
        """All rows that have `order` lags."""
        return self.locate(order, np.arange(self.n_rows(order)))

    def locate(self, order: int, numbers: Ints) -> Rows:
        """The rows with these `numbers`, counting only rows that have `order` lags."""
        if len(self.starts) == 1:
            return Rows(numbers + (self.starts[0] + order), np.zeros(len(numbers), np.intp))
        ends = np.maximum(self.lengths - order, 0).cumsum()
        stretch = ends.searchsorted(numbers, side="right")
        return Rows(numbers + (self.starts + self.lengths - ends)[stretch], stretch)

    def chunks(self, order: int, width: int, most: int | None = None) -> Iterator[Rows]:
        """Rows that have `order` lags, all or the first `most`, in pieces of `width` columns."""
        total, size = min(self.n_rows(order), most or sys.maxsize), chunk_rows(width)
        for first in watched(range(0, total, size), total * width**2, "testing"):
            yield self.locate(order, np.arange(first, min(first + size, total)))

    def times(self, rows: Rows) -> Ints:
        """Each row's time since its trial began."""
        return rows.position + (self.start_times - self.starts)[rows.stretch]

    def select(self, group: Group) -> "Recording":
        """The same samples of fewer variables."""
        kept = list(group)
        return replace(
            self,
            values=self.values[kept],
            names=self.names.take(kept),
            scales=self.scales[kept],
            means=self.means[kept],
            links=self.links and self.links._replace(recording=self.links.recording.select(group)),
        )

    def mapped(self, change: Callable[[Floats], Floats]) -> "Recording":
        """The recording with `change` made to each of its (series, sample) arrays."""
        covariates, powers = (x if x is None else change(x) for x in (self.covariates, self.powers))
        return replace(self, values=change(self.values), covariates=covariates, powers=powers)

    def keeping(self, is_kept: Flags) -> "Recording":
        """The recording with a gap wherever a sample is not kept. It is centred again."""
        rows = self.rows(0)
        rows = Rows(*(part[is_kept[rows.position]] for part in rows))
        if not len(rows.position):
            raise DataError("No rows are left.")
        is_first = (np.diff(rows.position, prepend=-2) != 1) | (
            np.diff(rows.stretch, prepend=-1) != 0
        )
        firsts, is_kept = np.flatnonzero(is_first), is_kept & self.is_present()

        def centred(series: Floats) -> Floats:
            return np.asarray(
                (series - series.mean(axis=1, where=is_kept, keepdims=True)) * is_kept
            )

        return replace(
            self.mapped(centred),
            means=self.means + self.scales * self.values.mean(axis=1, where=is_kept),
            starts=rows.position[firsts],
            lengths=np.diff(firsts, append=len(is_first)),
            trials=self.trials[rows.stretch[firsts]],
            start_times=self.times(rows)[firsts],
        )

    def without(self, positions: Ints) -> "Recording":
        """The recording with a gap at each of these positions."""
        if not len(positions):
            return self
        is_kept = np.ones(self.values.shape[1], dtype=bool)
        is_kept[positions] = False
        return self.keeping(is_kept)


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The numbers in range(start, start + length) for every start and length, end to end."""
    return np.repeat(starts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())


def watched(pieces: range, multiplications: int, label: str) -> Iterable[int]:
    """`pieces`, with a progress bar if the work on them is large enough to need one."""
    return progress(label, len(pieces), pieces) if multiplications > _LONG_PASS else pieces


def chunk_rows(width: int) -> int:
    """How many rows of `width` columns to work on at a time. It is a whole number of blocks."""
    return max(_CHUNK_CELLS // width // _LEAST_CHUNK_ROWS, 1) * _LEAST_CHUNK_ROWS
