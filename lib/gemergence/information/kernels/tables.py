"""The loops of the estimator that counts."""

import numpy as np

from gemergence.arrays import Floats, Ints
from gemergence.information.kernels.tree import Whole, threadsafe

_BLOCK = 2048  # This many values stay in the processor's fastest cache.


@threadsafe
def encode(codes: np.ndarray, series: Floats, levels: Floats) -> bool:
    """Fill `codes` with each value's place among a few `levels`. Say whether all were found."""
    for first in range(0, len(series), _BLOCK):
        values, own, found = series[first : first + _BLOCK], codes[first : first + _BLOCK], 0
        for code, level in enumerate(levels):
            for place in range(len(values)):
                is_level = values[place] == level
                own[place] = code if is_level else own[place]
                found += is_level
        if found < len(values):
            return False
    return True


@threadsafe
def tally(labels: Whole, size: int) -> tuple[Ints, Ints]:
    """How often each label below `size` occurs, and the last row at which it does."""
    counts, rows = np.zeros(size, np.intp), np.zeros(size, np.intp)
    for row in range(len(labels)):
        label = np.uintp(labels[row])
        counts[label] += 1
        rows[label] = row
    return counts, rows


@threadsafe
def shuffled_sums(
    sums: Floats,
    targets: Whole,
    strata: Ints,
    runs: Ints,
    weights: Floats,
    rng: np.random.Generator,
) -> None:
    """For each of `sums`, shuffle `targets` and add up `weights[count]` over the new table's cells.

    Targets are shuffled within each *stratum*, a range of rows that agree in what is given. A *run*
    is a range that agrees in the source too. Both are listed by their edges.
    """
    counts = np.zeros(targets.max() + 1, np.intp)
    for surrogate in range(len(sums)):
        for stratum in range(len(strata) - 1):
            end = strata[stratum + 1]
            for row in range(strata[stratum], end - 1):  # This is Fisher and Yates's shuffle.
                other = row + int(rng.random() * (end - row))
                targets[row], targets[other] = targets[other], targets[row]
        total = 0.0
        for run in range(len(runs) - 1):
            for row in range(runs[run], runs[run + 1]):
                counts[targets[row]] += 1
            for row in range(runs[run], runs[run + 1]):
                if counts[targets[row]]:
                    total += weights[counts[targets[row]]]
                    counts[targets[row]] = 0
        sums[surrogate] = total
