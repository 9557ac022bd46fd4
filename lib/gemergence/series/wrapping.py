"""Noticing series that wrap round, as an angle does, or a position in a periodic box.

Read as a line, such a series leaps from one end of its range to the other. Those leaps are then
far larger than anything else in it, and they make links that aren't there.
"""

import math

import numpy as np

from gemergence.arrays import Flags, Floats, Ints
from gemergence.errors import DataError, Remedy
from gemergence.runtime.blocks import vectorised
from gemergence.series.recording import Recording, ranges
from gemergence.wording import listed

_FULL_TURNS = (2 * math.pi, 360.0)
_LEAST_STEPS = 30
# Steps that vary by more than this share of the range say nothing of wrapping.
_WIDEST_STEPS = 0.15
_LARGEST_LEAP = 2.0  # Taken the short way round, a leap must be within this many ordinary steps.


def refuse_wrapped(recording: Recording) -> None:
    """Refuse variables that look like angles, unless the caller has said that there are none."""
    if not recording.may_hold_angles:
        return
    wraps = wrapping(recording.values, recording.starts, recording.lengths, recording.scales)
    if wraps.any():
        names = recording.names[wraps].tolist()
        raise DataError(
            f"{listed(names)} leaps from one end of its range to the other, as an angle does when "
            "it wraps round, and read as a line it would make false links. Declare it with ",
            Remedy("angles", names),
            ", and give its period if it is not in radians. If it doesn't wrap round, pass ",
            Remedy("angles", False),
            ".",
        )


def wrapping(series: Floats, starts: Ints, lengths: Ints, spans: Floats) -> Flags:
    """Which rows of `series` wrap round, given each in units of its span, or range.

    A *leap* is a step of over half the range. A series wraps if its leaps, taken the short way
    round a circle, are just like its other steps. So does any series that spans a full turn and
    often leaps nearly all of it.
    """
    sums = _step_sums(series, starts, lengths)
    wraps = (sums[:, 0] > 0) & (sums[:, 3] >= _LEAST_STEPS)
    for row in np.flatnonzero(wraps).tolist():
        leaps, leap_squares, full_leaps, steps, total, squares = sums[row].tolist()
        ordinary = (squares - leap_squares) / max(steps - leaps, 1)
        is_steady = squares / steps - (total / steps) ** 2 < _WIDEST_STEPS**2
        is_seamless = ordinary > 1e-12 and leap_squares / leaps < _LARGEST_LEAP**2 * ordinary
        spans_a_turn = any(0.98 * turn < spans[row] < 1.001 * turn for turn in _FULL_TURNS)
        # A series that roams a circle crosses any point of it about once in 1 / step steps.
        is_frequent = leaps > 0.1 * steps * ordinary**0.5
        wraps[row] = is_steady and is_seamless and is_frequent
        if wraps[row]:  # A spike leaps there and straight back, but an angle stays a while.
            values = series[row, ranges(starts, lengths)]
            high = int((values > (values.min() + values.max()) / 2).sum())
            wraps[row] = min(high, len(values) - high) > max(0.75 * leaps, 0.02 * steps, 4)
        wraps[row] |= spans_a_turn and full_leaps > 4
    return np.asarray(wraps)


@vectorised
def _step_sums(series: Floats, starts: Ints, lengths: Ints) -> Floats:
    """For each row, six sums over its steps, each step being taken the short way round.

    They are the number of leaps, their squares, the number of leaps of over 90% of the range, the
    number of all steps, their sum, and their squares.
    """
    sums = np.zeros((len(series), 6))
    for row in range(len(series)):
        leaps = leap_squares = full_leaps = steps = total = squares = 0.0
        for stretch in range(len(starts)):
            values = series[row, starts[stretch] : starts[stretch] + lengths[stretch]]
            for time in range(len(values) - 1):
                step = values[time + 1] - values[time]
                is_leap = 1.0 if abs(step) > 0.5 else 0.0
                full_leaps += 1.0 if abs(step) > 0.9 else 0.0
                step -= math.copysign(is_leap, step)
                leaps += is_leap
                leap_squares += is_leap * step * step
                total += step
                squares += step * step
            steps += len(values) - 1
        sums[row] = leaps, leap_squares, full_leaps, steps, total, squares
    return sums
