"""Summaries of a fit's residuals."""

import math
from typing import NamedTuple

import numpy as np

from gemergence.arrays import Floats, Ints
from gemergence.runtime.blocks import aligned, vectorised
from gemergence.var.kernels.lags import end_of_run

# A broad peak or hole in a spectrum matters only if it departs from the mean by this factor.
_LEAST_RATIO = 1.3
_LEAST_PEAK = 2.0  # A narrow peak must be this many times as high as its surroundings.


class Peak(NamedTuple):
    """A run of frequencies from `start` to `stop`, among its neighbours from `left` to `right`."""

    evidence: float  # −ln of the chance of so high a peak, for each independent series.
    places: float  # How many places were looked in.
    left: int
    start: int
    stop: int
    right: int


@vectorised
def own_residuals(values: Floats, positions: Ints, weights: Floats) -> Floats:
    """What each variable's last two values leave of it, at these increasing positions.

    `weights` has a row for each variable: those of lag 1, lag 2 and the present, and a constant.
    """
    result, first = aligned(len(values), len(positions)), 0
    while first < len(positions):
        end = end_of_run(positions, first)
        for variable in range(len(values)):
            by_last, by_earlier, by_present, constant = weights[variable]
            series, start, left = values[variable], positions[first], result[variable, first:end]
            present, last, earlier = series[start:], series[start - 1 :], series[start - 1 :]
            if by_earlier:  # At order 1 there may be no sample that far back.
                earlier = series[start - 2 :]
            for row in range(len(left)):
                left[row] = (
                    by_present * present[row]
                    + by_last * last[row]
                    + by_earlier * earlier[row]
                    + constant
                )
        first = end
    return result


@vectorised
def summarise(piece: Floats, first: int, sums: Floats, squares: Floats, block: int) -> float:
    """Add each row of `piece`, which starts at row `first`, to its block's `sums` and `squares`.

    The result is the largest sum of squares of any one row.
    """
    rows = piece.shape[1]
    energy = np.zeros(rows)
    for variable in range(len(piece)):
        series = piece[variable]
        for row in range(rows):
            energy[row] += series[row] * series[row]
        for number in range(first // block, (first + rows - 1) // block + 1):
            part = series[max(number * block - first, 0) : (number + 1) * block - first]
            total = square = 0.0
            for row in range(len(part)):
                total += part[row]
                square += part[row] * part[row]
            sums[variable, number] += total
            squares[variable, number] += square
    largest = 0.0
    for row in range(rows):
        largest = max(largest, energy[row])
    return largest


@vectorised
def strongest_runs(sums: Floats, squares: Floats, counts: Floats) -> Floats:
    """The starts, widths and energies of the runs of blocks whose sums are furthest from zero.

    Each width offers its first run, its last and its strongest. A run's *energy* is χ² for white
    noise: it adds up each variable's squared sum over that sum's variance. That variance is taken
    from the run's own squares if they are large, so that a noisy spell is not taken for a drift.
    """
    (n, blocks), rows = sums.shape, _cumulative(counts)
    totals, powers = np.zeros((n, blocks + 1)), np.zeros((n, blocks + 1))
    for variable in range(n):
        for block in range(blocks):
            totals[variable, block + 1] = totals[variable, block] + sums[variable, block]
            powers[variable, block + 1] = powers[variable, block] + squares[variable, block]
    found, count, width = np.empty((3, 3 * blocks)), 0, 1
    while 2 * width <= blocks:
        energies, best = np.zeros(blocks - width + 1), 0
        for variable in range(n):
            total, power = totals[variable], powers[variable]
            later_total, later_power, later_rows = total[width:], power[width:], rows[width:]
            for start in range(len(energies)):
                length = later_rows[start] - rows[start]
                # All the residuals sum to zero, which makes a long run's sum vary less.
                variance = max(later_power[start] - power[start], length) * (1 - length / rows[-1])
                energies[start] += (later_total[start] - total[start]) ** 2 / variance
        for start in range(len(energies)):
            best = start if energies[start] > energies[best] else best
        for start in (0, len(energies) - 1, best):
            found[0, count], found[1, count], found[2, count] = start, width, energies[start]
            count += 1
        width = max(width + 1, 3 * width // 2)
    return found[:, :count]


@vectorised
def fill_clipped(sample: np.ndarray, piece: Floats, first: int, limit: float) -> None:
    """Copy as much of `piece` as fits into `sample` from row `first`, held within ± `limit`."""
    for variable in range(len(piece)):
        series, kept = piece[variable], sample[variable, first:]
        for row in range(min(len(series), len(kept))):
            kept[row] = min(max(series[row], -limit), limit)


@vectorised
def mean_products(sample: np.ndarray, lag: int) -> float:
    """The mean of x²(t) x²(t − lag) over the square of the mean of x², averaged over variables."""
    total = 0.0
    for variable in range(len(sample)):
        later, earlier = sample[variable, lag:], sample[variable]
        squares = products = 1e-12
        for row in range(len(later)):
            squares += later[row] ** 2
            products += later[row] ** 2 * earlier[row] ** 2
        total += products * len(later) / squares**2
    return total / len(sample)


@vectorised
def strongest_block(power: Floats, variables: int, clustering: float) -> float:
    """How surprising the most extreme run of frequencies is, in a spectrum that should be flat.

    Runs of 1, 2, 4… frequencies are tried. For white noise a run's mean power has a gamma
    distribution, and the chance of being r times the overall mean is about exp(−k (r − 1 − ln r)),
    where k counts the values in it. The result is −ln of that, allowing for the number of runs.
    """
    cumulative = _cumulative(power)
    surprise, size = 0.0, 1
    while size <= len(power) // 4:
        lowest, highest = math.inf, 0.0
        for start in range(0, len(power) - size + 1, max(size // 4, 1)):
            total = cumulative[start + size] - cumulative[start]
            lowest, highest = min(lowest, total), max(highest, total)
        values = size * variables / (clustering if size > 1 else 1.0)
        for total in (lowest, highest):
            ratio = max(total / size * len(power) / cumulative[-1], 1e-12)
            if not 1 / _LEAST_RATIO < ratio < _LEAST_RATIO:
                chance = values * (ratio - 1 - math.log(ratio))
                surprise = max(surprise, chance - math.log(len(power) / size))
        size *= 2
    return surprise


@vectorised
def sharpest_peak(power: Floats, variables: float, widest: int) -> Peak:
    """The most surprising narrow peak in a spectrum that should be smooth.

    Each run of up to `widest` frequencies is compared with the frequencies on either side of it, in
    the same way as `strongest_block` compares a run with the whole.
    """
    cumulative, count = _cumulative(power), len(power)
    surprise, size, best = 0.0, 1, Peak(0.0, 1.0, 0, 0, 0, 0)
    while size <= min(widest, count // 8):
        reach = 4 * size + 8
        for start in range(0, count - size + 1, max(size // 2, 1)):
            left, right = max(start - reach, 0), min(start + size + reach, count)
            inside = cumulative[start + size] - cumulative[start]
            whole, sides = cumulative[right] - cumulative[left], right - left - size
            if inside * sides > _LEAST_PEAK * (whole - inside) * size:
                mean, outside = whole / (right - left), max(whole - inside, 1e-300)
                fit = size * math.log(mean * size / inside) + sides * math.log(
                    mean * sides / outside
                )
                # The lowest frequencies, where curves and steps show, are looked at most keenly.
                places = 0.15 if start == 0 else count / size
                if variables * fit - math.log(places) > surprise:
                    surprise = variables * fit - math.log(places)
                    best = Peak(fit, places, left, start, start + size, right)
        size *= 2
    return best


@vectorised
def _cumulative(power: Floats) -> Floats:
    cumulative = np.zeros(len(power) + 1)
    for frequency in range(len(power)):
        cumulative[frequency + 1] = cumulative[frequency] + power[frequency]
    return cumulative


@vectorised
def summed_power(transform: np.ndarray) -> Floats:
    """The power at each frequency, summed over the series, given their Fourier transforms."""
    power = np.zeros(transform.shape[1])
    for series in transform:
        for frequency in range(len(power)):
            power[frequency] += series[frequency].real ** 2 + series[frequency].imag ** 2
    return power
