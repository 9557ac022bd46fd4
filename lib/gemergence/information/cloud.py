"""Conditional mutual information from nearest neighbours (Kraskov et al.; Frenzel and Pompe).

Find the distance from each row to its k-th nearest neighbour, along the axes of the source, the
target and what is given together. Then count the rows strictly within that distance, along fewer
axes. With ψ for the digamma function, each row's share of the information is::

    ψ(k) + ψ(1 + n[given]) − ψ(1 + n[source, given]) − ψ(1 + n[target, given])
"""

from functools import partial

import numpy as np
from scipy.special import digamma

from gemergence.arrays import Floats, Ints
from gemergence.information.kernels import searches
from gemergence.information.kernels.tree import FAR, LEAF, Tree, Whole, filled, tree_of
from gemergence.information.threads import in_pieces, spread

# These two only choose between ways to the same numbers, by which is faster.
_NARROW_THEILER = 32
_MOST_ROWS_ON_A_LINE = 3000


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
