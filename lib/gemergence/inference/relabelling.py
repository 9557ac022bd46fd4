"""A permutation test of many differences at once, corrected by the largest statistic.

If two sets of subjects don't differ, then which set a subject is in, or which of a pair came first,
is arbitrary. So they are relabelled many times, and the largest statistic is kept from each. A
difference's p-value is the share of those that reach its own (Nichols and Holmes 2002).

Relabelling mixes the sets, so it is too lenient if one varies more than the other, above all when
values are skewed, as G-causality's are. Unpaired sets are therefore tested a second way, by the
bootstrap. Each subject's deviation from its own set is put in one pool, from which both sets are
drawn, and one of them is stretched to match their spreads. The larger p-value counts.
"""

import itertools
import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from gemergence.arrays import Floats

Scoring = Callable[[Floats, Floats], Floats]  # From draws and numbers to (draw, number) scores.

_CELLS_AT_A_TIME = 2**15
_TINY = 1e-12  # As a variance, where the numbers are scaled to about 1.


class Differences(NamedTuple):
    """Each difference's t and corrected p-value, and how many labellings were tried."""

    statistic: Floats
    pvalue: Floats
    labellings: int
    is_exhaustive: bool


class _Mean(NamedTuple):
    """A set's mean under each draw."""

    value: Floats
    error: Floats  # The square of its standard error.
    subjects: int


def largest_statistic_test(
    first: Floats, second: Floats, paired: bool, permutations: int, seed: int
) -> Differences:
    """Test each column of two (subject, number) arrays for a difference in its mean."""
    rng, count = np.random.default_rng(seed), len(first)
    numbers = first - second if paired else np.vstack([first, second]) - first.mean(axis=0)
    # A number that is the same for everyone, but for rounding, shows no difference.
    sizes = np.maximum(abs(first).max(axis=0), abs(second).max(axis=0))
    numbers /= np.maximum(abs(numbers).max(axis=0), 1e-4 * sizes + 1e-300)
    if paired:
        signs = _signs(count, permutations, rng)
        mean = _mean(signs[0], numbers)
        t = mean.value / np.sqrt(mean.error)
        pvalues = _pvalues(abs(t), _paired_scores, signs[1:], numbers)
        return Differences(t, pvalues, len(signs), len(signs) == 2**count)

    labels = _labellings(len(numbers), count, permutations, rng)
    a, b = _mean(labels[0], numbers), _mean(1 - labels[0], numbers)
    scores = _welch_scores(a, b)
    pvalues = np.maximum(
        _pvalues(abs(scores), _relabelled_scores, labels[1:], numbers),
        _by_bootstrap(scores, numbers[:count], numbers[count:], permutations, rng),
    )
    t = (a.value - b.value) / np.sqrt(a.error + b.error)
    return Differences(t, pvalues, len(labels), len(labels) == math.comb(len(numbers), count))


def _by_bootstrap(
    scores: Floats, first: Floats, second: Floats, draws: int, rng: np.random.Generator
) -> Floats:
    """The p-values if both sets have one mean and one shape, but each a spread of its own.

    A few subjects give a poor estimate of a spread, so one ratio of the two serves all the tests:
    the quartile that lies further from 1. Each test's own would halve the power of a small study.
    Skew makes one tail of t far longer than the other, so each is tested at half the level.
    """
    sets = first, second
    spreads = [np.sqrt(own.var(axis=0, ddof=1) + _TINY) for own in sets]
    pool = np.vstack([(own - own.mean(axis=0)) / np.sqrt(own.var(axis=0) + _TINY) for own in sets])
    stretch = np.exp(max(np.quantile(np.log(spreads[0] / spreads[1]), [0.25, 0.75]), key=abs))
    uses = [rng.multinomial(len(own), [1 / len(pool)] * len(pool), draws) for own in sets]
    scoring, counts = partial(_resampled_scores, stretch), np.stack(uses, axis=1, dtype=float)
    above, below = (_pvalues(sign * scores, scoring, counts, sign * pool) for sign in (1, -1))
    return np.minimum(2 * np.minimum(above, below), 1)


def _signs(subjects: int, most: int, rng: np.random.Generator) -> Floats:
    """Rows of ±1: all that there are, or `most` at random. A row of +1 comes first."""
    if 2**subjects <= most + 1:
        return np.array(list(itertools.product([1.0, -1.0], repeat=subjects)))
    return np.vstack([np.ones(subjects), rng.choice([1.0, -1.0], (most, subjects))])


def _labellings(subjects: int, count: int, most: int, rng: np.random.Generator) -> Floats:
    """As `_signs`, but with 1 for the first set and 0 for the second. The truth comes first."""
    truth = (np.arange(subjects) < count).astype(float)
    if math.comb(subjects, count) > most + 1:
        return np.vstack([truth, rng.permuted(np.tile(truth, (most, 1)), axis=1)])
    chosen = np.array(list(itertools.combinations(range(subjects), count)))
    labels = np.zeros((len(chosen), subjects))
    np.put_along_axis(labels, chosen, 1, axis=1)
    return labels


def _pvalues(observed: Floats, scoring: Scoring, draws: Floats, numbers: Floats) -> Floats:
    """How often the largest score reaches each observed one. The data counts as one more draw."""
    largest, columns = np.zeros(len(draws)), min(numbers.shape[1], 256)
    rows = _CELLS_AT_A_TIME // columns
    for row in range(0, len(draws), rows):
        some = slice(row, row + rows)
        for column in range(0, numbers.shape[1], columns):
            scores = scoring(draws[some], numbers[:, column : column + columns])
            largest[some] = np.maximum(largest[some], scores.max(axis=1))
    below = np.sort(largest).searchsorted(observed * (1 - 1e-9) - 1e-6)  # A tie isn't below.
    return np.asarray((len(draws) + 1 - below) / (len(draws) + 1))


def _mean(weights: Floats, numbers: Floats) -> _Mean:
    """The mean with each subject counted `weights` times. A negative weight turns its sign."""
    n = abs(np.atleast_2d(weights)[0]).sum()
    mean = weights @ numbers / n
    variance = abs(weights) @ numbers**2 / n - mean**2
    return _Mean(mean, np.maximum(variance, _TINY) / (n - 1), int(n))


def _paired_scores(signs: Floats, differences: Floats) -> Floats:
    mean = _mean(signs, differences)
    return np.asarray(abs(mean.value) / np.sqrt(mean.error))


def _relabelled_scores(labels: Floats, numbers: Floats) -> Floats:
    return abs(_welch_scores(_mean(labels, numbers), _mean(1 - labels, numbers)))


def _resampled_scores(stretch: float, uses: Floats, pool: Floats) -> Floats:
    return _welch_scores(_mean(uses[:, 0], stretch * pool), _mean(uses[:, 1], pool))


def _welch_scores(a: _Mean, b: _Mean) -> Floats:
    """Welch's t, on a scale that means the same whatever its degrees of freedom.

    That scale is Wallace's approximation to the normal deviate with the same tail.
    """
    error = a.error + b.error
    df = error**2 / (a.error**2 / (a.subjects - 1) + b.error**2 / (b.subjects - 1))
    squared = (a.value - b.value) ** 2 / error
    size = (8 * df + 1) / (8 * df + 3) * np.sqrt(df * np.log1p(squared / df))
    return np.asarray(np.copysign(size, a.value - b.value))
