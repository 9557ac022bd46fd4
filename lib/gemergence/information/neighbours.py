"""Conditional mutual information from nearest neighbours (Kraskov et al.; Frenzel and Pompe).

Find the distance from each row to its k-th nearest neighbour, along the axes of the source, the
target and what is given together. Then count the rows strictly within that distance, along fewer
axes. With ψ for the digamma function, each row's share of the information is::

    ψ(k) + ψ(1 + n[given]) − ψ(1 + n[source, given]) − ψ(1 + n[target, given])
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.special import digamma, ndtri

from gemergence.arguments import whole_number
from gemergence.arrays import Floats, Ints
from gemergence.errors import DataError
from gemergence.information import history, limits
from gemergence.information.kernels import searches
from gemergence.information.kernels.tree import FAR, LEAF, Tree, Whole, filled, halved, tree_of
from gemergence.information.links import Link, Sample, Test, generator, standardised
from gemergence.information.pvalues import ranked
from gemergence.information.smoothing import surprises
from gemergence.information.threads import in_pieces, spread
from gemergence.runtime.blas import one_blas_thread
from gemergence.series.recording import Recording
from gemergence.series.variables import Group

_LARGEST = 2**29  # The largest coordinate. Distances then fit in 32 bits, with room to spare.
_JITTER = 1e-4  # Noise of this many deviations breaks the ties in rounded data.
_MOST_NEIGHBOURS = 100
_WIDEST_THEILER = 1000
_NARROW_THEILER = 32
_THEILER_IN_TESTS = 4  # A row's target is part of the next rows' pasts, which no surrogate's is.
_CELL = 4  # A surrogate shuffles the targets within cells of this many neighbouring rows.
_HALF_SPAN = 6  # In making cells, half of a recording's length counts as this many deviations.
_LEAST_PATCH = 32
_MOST_ROWS_ON_A_LINE = 3000
_MOST_VERSIONS = 128  # So many surrogates are measured at once,
_MOST_CELLS = 2**25  # unless that would take more than this many numbers.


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
        size = int(np.clip(_MOST_CELLS // target.size, 16, _MOST_VERSIONS))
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

    def _cloud(self, sample: Sample, theiler: int) -> "Cloud":
        if sample.size < 2 * theiler + 2 + self.k:
            raise DataError(f"Only {sample.size} rows have enough lags: too few for these options.")
        return Cloud(np.ascontiguousarray(sample.lagged(self._times, 0)), self.k, theiler)


class Cloud:
    """The estimator's equation, for (axis, row) arrays of points recorded at these `times`."""

    def __init__(self, times: Whole, k: int, theiler: int) -> None:
        self.times, self.k, self.theiler = times, k, theiler
        # Entry n is ψ(1 + n), by the rule that ψ(1 + n) = ψ(n) + 1 / n.
        self.digammas = np.concatenate([[digamma(1)], 1 / np.arange(1, len(times) + 1)]).cumsum()

    def shares(self, source: Whole, target: Whole, given: Whole) -> Floats:
        """Each row's share of I(source; target | given)."""
        radii = np.empty(len(self.times), np.int32)
        tree = tree_of(np.vstack([source, target, given]), self.times)
        _search(partial(searches.find_radii, radii, tree, self.k, self.theiler), tree)
        alone, with_source, with_target = (
            self.digammas[self._counts(points, radii)]
            for points in (given, np.vstack([source, given]), np.vstack([target, given]))
        )
        return np.asarray(digamma(self.k) + alone - with_source - with_target)

    def values(self, source: Whole, versions: list[Whole], given: Whole) -> list[float]:
        """The estimate for each of several versions of the target."""
        # With few axes and many rows, too many pairs are close in what the versions share.
        if not len(given) or (len(given) == 1 and len(self.times) > _MOST_ROWS_ON_A_LINE):
            calls = [partial(self._value, source, target, given) for target in versions]
            return spread(calls, "surrogates")
        (n_axes, n_rows), count = versions[0].shape, len(versions)
        width = count + -count % (64 if count > 32 else 16)  # The processor prefers round numbers.
        targets = filled(n_rows * n_axes * width, 0).reshape(n_rows, n_axes, width)
        targets[:] = np.array(versions + versions[:1] * (width - count)).T
        radii, no_targets = filled(n_rows * width, 0).reshape(n_rows, width), targets[:, :0].copy()
        narrow, wide = tree_of(given, self.times), tree_of(np.vstack([source, given]), self.times)
        search = partial(searches.find_radii_of_versions, radii, wide, targets)
        _search(partial(search, self.k, self.theiler), wide, width)

        def mean_digamma(tree: Tree, targets: Whole) -> Floats:
            scores = np.zeros((len(tree.rows), width))
            search = partial(searches.score_versions, scores, tree, targets, radii, self.digammas)
            _search(partial(search, self.theiler), tree, width)
            return np.asarray(scores.sum(axis=0) / n_rows)

        alone, with_source = mean_digamma(narrow, no_targets), mean_digamma(wide, no_targets)
        values = digamma(self.k) + alone - with_source - mean_digamma(narrow, targets)
        return list(values[:count])

    def _value(self, source: Whole, target: Whole, given: Whole) -> float:
        return float(self.shares(source, target, given).mean())

    def _counts(self, points: Whole, radii: Whole) -> Ints | Whole:
        """How many other rows lie strictly within each row's radius."""
        if not len(points):
            return len(radii) - _within(self.times, self.theiler + 1)
        if len(points) == 1 and self.theiler <= _NARROW_THEILER:
            return self._counts_on_a_line(points[0], radii)
        tree, counts = tree_of(points, self.times), np.empty_like(radii)
        _search(partial(searches.count_within, counts, tree, radii, self.theiler), tree)
        return counts

    def _counts_on_a_line(self, line: Whole, radii: Whole) -> Whole:
        """Along one axis, sorting is faster than a tree. Rows too close in time then come off."""
        order, counts = line.argsort(), np.empty_like(radii)
        counts[order] = _within(line[order], radii[order]).clip(1) - 1
        for shift in range(1, self.theiler + 1):
            apart = abs(line[shift:] - line[:-shift])
            apart[self.times[shift:] - self.times[:-shift] > self.theiler] = FAR
            counts[shift:] -= apart < radii[shift:]
            counts[:-shift] -= apart < radii[:-shift]
        return counts


def _within(line: Whole, radii: Whole | int) -> Ints:
    """How many of some increasing values lie strictly within a radius of each, itself included."""
    return np.asarray(line.searchsorted(line + radii) - line.searchsorted(line - radii, "right"))


def _search(search: partial[None], tree: Tree, versions: int = 1) -> None:
    in_pieces(search, len(tree.rows), max(LEAF // versions, 4), "finding neighbours")


def _close_together(points: Whole, size: int) -> Ints:
    """The rows in sets of `size` that lie close together. A few may be left over."""
    order, _ = halved(points, size)
    return np.asarray(order[: len(order) // size * size].reshape(-1, size))
