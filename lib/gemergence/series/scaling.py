"""Centring and scaling each variable."""

from gemergence.arrays import Floats
from gemergence.runtime.blocks import BLOCK, aligned, vectorised

_LANES = BLOCK // 4


@vectorised
def describe(
    low: Floats, high: Floats, total: Floats, values: Floats, start: int, end: int
) -> None:
    """Update each variable's least value, greatest value and sum with the rows `start` to `end`.

    A single running minimum can't use vector instructions, which work on several numbers at once.
    So many minima run side by side, each in its own *lane*, and are combined at the end.
    """
    lanes = aligned(2, _LANES)
    lows, highs = lanes[0], lanes[1]
    for variable in range(len(values)):
        series, summed = values[variable, start:end], 0.0
        for lane in range(_LANES):
            lows[lane], highs[lane] = low[variable], high[variable]
        for first in range(0, len(series), _LANES):
            piece = series[first : first + _LANES]
            for lane in range(len(piece)):
                value = piece[lane]
                lows[lane] = value if value < lows[lane] else lows[lane]
                highs[lane] = value if value > highs[lane] else highs[lane]
                summed += value
        for lane in range(_LANES):
            low[variable] = min(low[variable], lows[lane])
            high[variable] = max(high[variable], highs[lane])
        total[variable] += summed


@vectorised
def standardise(values: Floats, means: Floats, scales: Floats) -> None:
    """Centre and scale each variable in place."""
    for variable in range(len(values)):
        mean, scale = means[variable], scales[variable]
        for row in range(values.shape[1]):
            values[variable, row] = (values[variable, row] - mean) / scale
