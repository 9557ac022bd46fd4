"""Mutual information between Gaussian variables, which follows from their covariance alone.

For two single variables with correlation r, it is −ln(1 − r²) / 2.
"""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from gemergence.arrays import Floats, Ints
from gemergence.errors import DataError
from gemergence.series.recording import Recording
from gemergence.var.rank import COLLINEAR
from gemergence.wording import drop, listed

_CERTAIN = 1e-12  # A share of variance this small is only rounding.
_ROWS_EXAMINED = 1024
_SURPRISING = 5.0  # As −ln(probability), after allowing for the number of places looked in.
_HARMLESS = 0.1  # A smaller departure from a Gaussian changes information by under 0.005 nats.


def informations(covariance: Floats, names: list[Hashable], sizes: list[int]) -> pd.DataFrame:
    """The [later, earlier] mutual informations of consecutive groups of variables.

    `covariance` is that of every variable at the earlier time, and then at the later one.
    """
    n, starts = sum(sizes), np.cumsum(sizes) - sizes
    labels = pd.Index(names, tupleize_cols=False)
    # Groups of one size are handled together.
    kinds = [np.flatnonzero(np.equal(sizes, size)) for size in set(sizes)]
    places = [starts[kind, None] + np.arange(sizes[kind[0]]) for kind in kinds]
    unexplained = np.empty((len(sizes), len(sizes)))
    for later, rows in zip(kinds, places, strict=True):
        left = _whitening(covariance, n + rows, labels[later])[:, None]
        for earlier, columns in zip(kinds, places, strict=True):
            right = _whitening(covariance, columns, labels[earlier]).swapaxes(-1, -2)
            across = covariance[n + rows[:, None, :, None], columns[:, None, :]]
            correlations = left @ across @ right
            left_over = np.eye(rows.shape[1]) - correlations @ correlations.swapaxes(-1, -2)
            spectrum = np.linalg.eigvalsh(left_over)
            spectrum[spectrum < _CERTAIN] = 0
            unexplained[np.ix_(later, earlier)] = spectrum.prod(axis=-1)
    if not unexplained.all():
        target, source = np.argwhere(unexplained == 0)[0]
        raise DataError(
            f"{listed([labels[target]])} is deterministic: the past of {listed([labels[source]])} "
            "predicts it exactly, so their mutual information is infinite. ",
            drop("Drop one of them"),
            ".",
        )
    values = np.maximum(-np.log(unexplained) / 2, 0)
    return pd.DataFrame(values, labels.rename("later"), labels.rename("earlier"))


def _whitening(covariance: Floats, groups: Ints, labels: pd.Index) -> Floats:
    """For each row of `groups`, a matrix that makes its variables uncorrelated, of variance 1."""
    variances, directions = np.linalg.eigh(covariance[groups[:, :, None], groups[:, None, :]])
    least = np.maximum(COLLINEAR**2 * variances[:, -1], _CERTAIN)
    if (degenerate := variances[:, 0] < least).any():
        cause = "has collinear components, or one that is" if groups.shape[1] > 1 else "is"
        raise DataError(
            f"{listed(labels[degenerate])} {cause} constant within each trial or but for its "
            "ends. Drop what is redundant."
        )
    return np.asarray(directions.swapaxes(-1, -2) / np.sqrt(variances)[..., None])


def pair_products(recording: Recording, lag: int, offsets: bool) -> Floats:
    """The covariance of the variables with themselves `lag` later, in units of their deviations."""
    values, width = recording.values, 2 * recording.n_variables
    intercepts = recording.trials * offsets
    counts = np.bincount(intercepts, np.maximum(recording.lengths - lag, 0))
    products, sums = np.zeros((width, width)), np.zeros((width, len(counts)))
    for rows in recording.chunks(lag, width):
        pairs = np.concatenate([values.take(rows.position - back, axis=1) for back in (lag, 0)])
        products += pairs @ pairs.T
        used, firsts = np.unique(intercepts[rows.stretch], return_index=True)
        sums[:, used] += np.add.reduceat(pairs, firsts, axis=1)
    norms = np.tile(np.sqrt(np.vecdot(values, values)), 2)
    return (products - sums / np.maximum(counts, 1) @ sums.T) / np.outer(norms, norms)


def looks_gaussian(recording: Recording, lag: int) -> bool:
    """Whether nothing shows that each variable and each other, `lag` later, aren't Gaussian.

    If they are, neither is skewed or heavy-tailed. And what a straight line leaves of the later one
    has a mean and a variance that don't depend on the earlier. Each of these is a mean of products
    of Hermite polynomials, and should be zero.
    """
    total = recording.n_rows(lag)
    positions = recording.locate(lag, np.arange(0, total, -(-total // _ROWS_EXAMINED))).position
    x, y = (_standardised(recording.values.take(positions - back, axis=1)) for back in (lag, 0))
    n = len(positions)
    x2, y2 = x * x, y * y
    second, third = (x2 - 1) / 2**0.5, x * (x2 - 3) / 6**0.5
    slope = y @ x.T / n
    variance = np.maximum(1 - slope**2, _CERTAIN)

    def with_error(term: Floats) -> Floats:
        return np.asarray((y @ term.T - slope * np.vecdot(x, term)) / n / np.sqrt(variance))

    def with_squared_error(term: Floats) -> Floats:
        sums = y2 @ term.T - 2 * slope * (y @ (x * term).T) + slope**2 * np.vecdot(x2, term)
        return np.asarray(sums / n / variance / 2**0.5)

    shapes = [third.mean(axis=1), (np.vecdot(x2, x2) / n - 3) / 24**0.5]
    pairs = [with_error(second), with_error(third), *map(with_squared_error, (x, second))]
    means = np.array([*map(np.diag, shapes), *pairs])
    # Rows that resemble the ones before them count for less.
    memory = abs(np.vecdot(x[:, 1:], x[:, :-1]) / n)
    shared = memory[:, None] * memory**2
    surprises = means**2 * n * (1 - shared) / (1 + shared) / 2 - np.log(means.size)
    return not ((surprises > _SURPRISING) & (abs(means) > _HARMLESS)).any()


def _standardised(series: Floats) -> Floats:
    series -= series.mean(axis=1, keepdims=True)
    return np.asarray(
        series / np.sqrt(np.vecdot(series, series) / series.shape[1] + 1e-300)[:, None]
    )
