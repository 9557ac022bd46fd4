"""A permutation test of many differences at once, corrected by the largest statistic.

If two sets of subjects don't differ, then which set a subject is in, or which of a pair came first,
is arbitrary. So they are relabelled many times, and the largest statistic is kept from each. A
difference's p-value is the share of those that reach its own (Nichols and Holmes 2002).
"""

import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gemergence.arrays import Floats

_CELLS_AT_A_TIME = 2**16
_TINY = 1e-12  # As a variance, where the numbers are scaled to about 1.


class Tested(NamedTuple):
    """Each difference's t and corrected p-value, and how many labellings were tried."""

    statistic: Floats
    pvalue: Floats
    labellings: int
    is_exhaustive: bool


def largest_statistic_test(
    first: Floats, second: Floats, paired: bool, permutations: int, seed: int
) -> Tested:
    """Test each column of two (subject, number) arrays for a difference in its mean."""
    rng, statistics = np.random.default_rng(seed), _paired if paired else _welch
    numbers = first - second if paired else np.vstack([first, second])
    numbers = numbers if paired else numbers - numbers.mean(axis=0)
    # A number that is the same for everyone, but for rounding, shows no difference.
    sizes = np.maximum(abs(first).max(axis=0), abs(second).max(axis=0))
    numbers = numbers / np.maximum(abs(numbers).max(axis=0), 1e-4 * sizes + 1e-300)
    total = 2 ** len(first) if paired else math.comb(len(numbers), len(first))
    is_exhaustive = total <= permutations + 1
    if is_exhaustive:
        labels = _every_labelling(len(numbers), None if paired else len(first))
    elif paired:
        labels = rng.integers(2, size=(permutations + 1, len(numbers))).astype(float)
    else:
        labels = rng.permuted(
            np.tile(np.arange(len(numbers)) < len(first), (permutations + 1, 1)), axis=1
        ).astype(float)
    labels[0] = np.arange(len(numbers)) < len(first)  # The true labelling is among them.

    t, scores = statistics(labels[:1], numbers)
    largest = np.sort(_largest(statistics, labels, numbers))
    reached = len(labels) - largest.searchsorted(scores[0] * (1 - 1e-9))
    return Tested(t[0], reached / len(labels), len(labels), is_exhaustive)


def _every_labelling(subjects: int, in_first: int | None) -> Floats:
    """Rows of 1 for the first set and 0 for the second, with the true labelling on top."""
    if in_first is None:
        return np.array(list(itertools.product([1.0, 0.0], repeat=subjects)))
    chosen = np.array(list(itertools.combinations(range(subjects), in_first)))
    labels = np.zeros((len(chosen), subjects))
    np.put_along_axis(labels, chosen, 1, axis=1)
    return labels


def _largest(
    statistics: Callable[[Floats, Floats], tuple[Floats, Floats]], labels: Floats, numbers: Floats
) -> Floats:
    """The largest score under each labelling, in pieces that fit the processor's cache."""
    largest, columns = np.zeros(len(labels)), min(numbers.shape[1], 256)
    rows = _CELLS_AT_A_TIME // columns
    for row, column in itertools.product(
        range(0, len(labels), rows), range(0, numbers.shape[1], columns)
    ):
        _, scores = statistics(labels[row : row + rows], numbers[:, column : column + columns])
        largest[row : row + rows] = np.maximum(largest[row : row + rows], scores.max(axis=1))
    return largest


def _paired(labels: Floats, differences: Floats) -> tuple[Floats, Floats]:
    """The paired t and its size, where a label of 0 turns a difference's sign."""
    n = len(differences)
    mean = (2 * labels - 1) @ differences / n
    variance = ((differences**2).sum(axis=0) - n * mean**2) / (n - 1)
    t = mean / np.sqrt(np.maximum(variance, _TINY) / n)
    return t, abs(t)


def _welch(labels: Floats, numbers: Floats) -> tuple[Floats, Floats]:
    """Welch's t, and a score that means the same whatever its degrees of freedom.

    Where a small set varies more than a large one, t has few degrees of freedom and heavy tails,
    which relabelling doesn't copy. The score is Wallace's normal deviate with t's tail chance.
    """
    means, errors, sizes = [], [], []
    for members in (labels, 1 - labels):
        sizes.append(n := members[0].sum())
        means.append(mean := members @ numbers / n)
        errors.append(np.maximum(members @ numbers**2 / n - mean**2, _TINY) / (n - 1))
    error = errors[0] + errors[1]
    t = (means[0] - means[1]) / np.sqrt(error)
    df = error**2 / (errors[0] ** 2 / (sizes[0] - 1) + errors[1] ** 2 / (sizes[1] - 1))
    return t, (8 * df + 1) / (8 * df + 3) * np.sqrt(df * np.log1p(t**2 / df))
