"""The nearest-neighbour estimator for a recording, with its test. `cloud` has its equation."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri

from gemergence.arguments import whole_number
from gemergence.arrays import Floats, Ints
from gemergence.errors import DataError
from gemergence.information import history, limits
from gemergence.information.cloud import Cloud
from gemergence.information.kernels.tree import Whole, halved
from gemergence.information.links import Link, Sample, Test, generator, standardised
from gemergence.information.pvalues import ranked
from gemergence.information.smoothing import surprises
from gemergence.runtime.blas import one_blas_thread
from gemergence.series.recording import Recording
from gemergence.series.variables import Group

_LARGEST = 2**29  # The largest coordinate. Distances then fit in 32 bits, with room to spare.
_JITTER = 1e-4  # Noise of this many deviations breaks the ties in rounded data.
_MOST_NEIGHBOURS = 100
_WIDEST_THEILER = 1000
_THEILER_IN_TESTS = 4  # A row's target is part of the next rows' pasts, which no surrogate's is.
_CELL = 4  # A surrogate shuffles the targets within cells of this many neighbouring rows.
_HALF_SPAN = 6  # In making cells, half of a recording's length counts as this many deviations.
_LEAST_PATCH = 32  # A plane is fitted to no fewer rows than this.
_MOST_VERSIONS = 128  # So many surrogates are measured at once,
_MOST_NUMBERS = 2**25  # unless that would take more than this many numbers.


class Neighbours:
    """The nearest-neighbour estimator for one recording. `Estimator` describes its methods.

    Rows at most `theiler` samples apart are never neighbours. With `by_rank`, each series is first
    replaced by Gaussian values in the same order.
    """

    def __init__(
        self, recording: Recording, seed: int, k: int = 4, theiler: int = 0, by_rank: bool = False
    ) -> None:
        self.recording, self.seed, most = recording, seed, recording.n_rows(1) // 5
        self.k = whole_number("neighbours", k, high=min(most, _MOST_NEIGHBOURS))
        self.theiler = whole_number("theiler", theiler, low=0, high=min(most, _WIDEST_THEILER))
        series = standardised(recording)
        series += generator(seed).uniform(-_JITTER, _JITTER, series.shape)
        if by_rank:
            present = recording.is_present()
            ranks = series[:, present].argsort(axis=1).argsort(axis=1)
            series[:, present] = ndtri((ranks + 0.5) / ranks.shape[1])
        self._unit = _LARGEST / max(series.max(), -series.min(), 8)  # One deviation.
        self._series = (series * self._unit).astype(np.int32)
        self._times = np.arange(series.shape[1], dtype=np.int32)
        if theiler:  # Rows of different trials are never close in time.
            rows = recording.rows(0)
            self._times[rows.position] += theiler * recording.trials[rows.stretch]

    def value(self, link: Link, sample: Sample) -> float:
        return float(self.local(link, sample).mean())

    def floor(self, link: Link, sample: Sample) -> None:
        return None

    def local(self, link: Link, sample: Sample) -> Floats:
        """Each row's own share, whose mean is the estimate."""
        source, target, given = (sample.table(self._series, part) for part in link)
        return self._cloud(sample, self.theiler).shares(source, target, given)

    def test(self, link: Link, sample: Sample, surrogates: int) -> Test:
        """Shuffle the target among rows that are alike in what is given.

        The data and its surrogates are compared by what `surprises` leaves of the target. The
        target itself resembles its own recent past, which no shuffle of it would.
        """
        source, target, given = (sample.table(self._series, part) for part in link)
        cloud = self._cloud(sample, max(self.theiler, _THEILER_IN_TESTS))
        rng = link.generator(self.seed)
        cells = np.arange(sample.size)[None]
        if len(given):
            # Rows of a cell are near in time too, so a slow change is the same in a surrogate.
            when = np.linspace(-_HALF_SPAN, _HALF_SPAN, sample.size) * self._unit
            cells = _close_together(np.vstack([given, when.astype(np.int32)]), _CELL)
            patches = _close_together(given, max(_LEAST_PATCH, 6 * len(given)))
            with one_blas_thread():
                left = surprises(target / self._unit, given / self._unit, patches, rng)
            target = (left * self._unit).clip(-_LARGEST, _LARGEST).astype(np.int32)

        def version(number: int) -> Whole:
            """The target as it is, and after that with a shuffle within each cell."""
            shuffled = target.copy()
            if number:
                shuffled[:, cells] = target[:, rng.permuted(cells, axis=1)]
            return shuffled

        values: list[float] = []
        size = int(np.clip(_MOST_NUMBERS // target.size, 16, _MOST_VERSIONS))
        for first in range(0, surrogates + 1, size):
            versions = [version(n) for n in range(first, min(first + size, surrogates + 1))]
            values += cloud.values(source, versions, given)
        return ranked(values[0], np.array(values[1:]))

    def excess(self, link: Link, sample: Sample) -> str | None:
        return limits.for_neighbours(link.dimension, sample.size)

    def needs_more_lags(self, targets: Sequence[Group], order: int) -> bool:
        series, least = self._series / self._unit, history.noticeable(self.recording.n_rows(order))
        with one_blas_thread():
            return history.regression_finds_memory(self.recording, series, targets, order, least)

    def _cloud(self, sample: Sample, theiler: int) -> Cloud:
        if sample.size < 2 * theiler + 2 + self.k:
            raise DataError(f"Only {sample.size} rows have enough lags: too few for these options.")
        return Cloud(np.ascontiguousarray(sample.lagged(self._times, 0)), self.k, theiler)


def _close_together(points: Whole, size: int) -> Ints:
    """The rows in sets of `size` that lie close together. A few may be left over."""
    order, _ = halved(points, size)
    return np.asarray(order[: len(order) // size * size].reshape(-1, size))
