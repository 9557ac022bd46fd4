"""The regular schedule behind some time stamps, and the samples that are absent from it.

Throughout, `starts` is True at the first row of each trial or agent, whose stamps are in order.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gemergence.arrays import Flags, Floats, Ints

_SAMPLE = 5000  # Rounding is looked for in this many steps.
# A time of day goes round in a day, or in half of one if it lacks AM and PM. Minutes do in an hour.
_ROUNDS = [np.timedelta64(hours, "h") for hours in (1, 12, 24)]
_LATEST_FIX = 0.25  # A fix this share of a step away from its scheduled time still counts.


class Scale(NamedTuple):
    """Stamps as numbers, in a unit that makes regular samples evenly spaced, and the way back."""

    counts: np.ndarray
    stamps_of: Callable[[np.ndarray], np.ndarray]
    is_calendar: bool = False  # Whether the unit is a month or a weekday.


def scale_of(stamps: np.ndarray) -> Scale:
    """Monthly dates are counted in months, and dates that never fall on a weekend in weekdays."""
    if stamps.dtype.kind == "f":
        return Scale(stamps, lambda counts: counts)
    if stamps.dtype.kind == "M" and _is_daily(stamps[:3]) and _is_daily(stamps):
        days = stamps.astype("M8[D]")
        months, time_of_day = days.astype("M8[M]"), stamps[0] - days[0]
        day_of_month = days - months

        def in_months(counts: np.ndarray) -> np.ndarray:
            month = counts.astype("M8[M]")
            last_day = (month + 1).astype("M8[D]") - 1
            return np.asarray(np.minimum(month + day_of_month.max(), last_day) + time_of_day)

        one_a_month = len(np.unique(months)) == len(np.unique(days))
        if one_a_month and np.ptp(day_of_month) < np.timedelta64(4, "D"):
            return Scale(months.astype("int64"), in_months, True)
        if np.is_busday(days).all():
            first = days.min()
            return Scale(
                np.busday_count(first, days),
                lambda counts: np.busday_offset(first, counts) + time_of_day,
                True,
            )
    return Scale(stamps.astype("int64"), lambda counts: counts.astype(stamps.dtype))


def _is_daily(dates: np.ndarray) -> bool:
    times_of_day = dates - dates.astype("M8[D]")
    return bool((times_of_day == times_of_day[0]).all())


def absent_before(stamps: np.ndarray, starts: Flags, is_count: bool) -> Ints | None:
    """How many samples are absent before each stamp, or None if the stamps keep no schedule.

    With `is_count` they count something, such as frames, and so can't have been rounded.
    """
    absent = np.zeros(len(stamps), dtype=np.int64)
    scale = scale_of(stamps)
    is_count = is_count or scale.is_calendar
    steps = np.diff(scale.counts)[~starts[1:]].astype(float)
    if len(steps) == 0 or np.ptp(steps) < 1e-3 * steps[0]:
        return absent
    if not steps.min() > 0:
        return None
    steps = steps if is_count else _unrounded(steps)
    ratio = steps / _usual_step(steps, is_count)
    whole = np.rint(ratio)
    uneven = (whole == 0) | (np.abs(ratio - whole) > 0.42)
    # A step that is far too short means a faulty clock. Count it as a gap, so no lag crosses it.
    absent[~starts] = np.where(whole == 0, 1, np.minimum(whole - 1, 2**40))
    return None if uneven.mean() > 0.1 else absent


def _usual_step(steps: Floats, is_count: bool = False) -> float:
    """The mean of the steps near the median. A count may have lost most of its samples."""
    least, median = np.quantile(steps, [0.1, 0.5], method="lower")
    if is_count and not (steps % least).any():
        return float(least)
    return float(steps[np.abs(steps / median - 1) <= 0.51].mean())


def _unrounded(steps: Floats) -> Floats:
    """Undo rounding, which at 750 Hz makes steps of 1, 1 and 2 ms in turn.

    Rounding gives two steps that differ by one in the last digit, and the rarer of them recurs at
    regular intervals. Lost samples don't.
    """
    sample = steps[:_SAMPLE]
    _, firsts, counts = np.unique(np.log(sample).round(2), return_index=True, return_counts=True)
    if len(counts) < 2:
        return steps
    rarer, commoner = sample[firsts[counts.argsort()[-2:]]]
    digit = abs(rarer - commoner)
    is_last_digit = abs(np.log10(digit) - np.log10(digit).round()) < 0.01
    intervals = np.diff(np.flatnonzero(np.abs(sample - rarer) < digit / 10))
    if not is_last_digit or len(intervals) < 8:
        return steps
    if intervals[np.abs(intervals - np.median(intervals)) <= 1].sum() < 0.8 * len(sample):
        return steps
    is_either = np.abs(steps - (rarer + commoner) / 2) < 0.6 * digit
    return np.where(is_either, steps[is_either].mean(), steps)


def with_absent(stamps: np.ndarray, absent: Ints, added: Ints) -> np.ndarray:
    """The stamps, with those of the first `added` of the `absent` samples before each."""
    scale = scale_of(stamps)
    rows = np.repeat(np.arange(len(stamps)), added)  # The row that follows each new stamp.
    places = rows + np.arange(len(rows))
    nth = np.arange(len(rows)) - (added.cumsum() - added)[rows] + 1
    before, after = scale.counts[rows - 1], scale.counts[rows]
    onward = nth * ((after - before) / (absent[rows] + 1))
    onward = onward if stamps.dtype.kind == "f" else onward.round().astype("int64")
    filled = np.repeat(stamps, added + 1)
    filled[places] = scale.stamps_of(before + onward)
    return filled


def past_midnight(times: np.ndarray, starts: Flags) -> np.ndarray:
    """Times of day in the file's order, counted onward where their clock goes round."""
    steps, zero = np.where(starts, 0, np.diff(times, prepend=times[:1])), np.timedelta64(0)
    period = next((period for period in _ROUNDS if np.ptp(times) < period), None)
    if period is None or times.min() < zero:
        return times
    turns = -np.rint(steps / period).astype("int64")
    mended = (steps + turns * period)[~starts]
    is_ordered = (mended >= zero).all() or (mended <= zero).all()
    # A clock that has gone round makes an ordinary step. One that was started again doesn't.
    crossings = abs(mended[turns[~starts] != 0])
    if not (is_ordered and len(crossings) and crossings.max() <= 10 * np.median(abs(mended))):
        return times
    total = turns.cumsum()
    return np.asarray(times + (total - total[starts][starts.cumsum() - 1]) * period)


def on_one_schedule(since: Floats, starts: Flags, second: float) -> tuple[Floats, Floats] | None:
    """Put agents that were each timed by their own clock, as GPS collars are, on one schedule.

    `since` is the time since the trial began, and `second` is a second in its unit, or 0 if that
    is unknown. The result is each stamp's scheduled time, which is NaN if it is far from any, and
    its distance from that. It is None if the agents share their stamps already.
    """
    steps = np.diff(since)[~starts[1:]]
    steps = steps[steps > 0]
    if len(steps) == 0:
        return None
    step = _usual_step(steps)
    if np.median(np.diff(np.unique(since))) > 0.75 * step:
        return None
    # An error in the step adds up along the series. Over a run of steps, the delays cancel.
    numbers = np.rint(steps / step)
    step = steps[numbers < 10].sum() / numbers[numbers < 10].sum()
    for unit in (60 * second, second):
        if unit and abs(step - unit * round(step / unit)) < 0.002 * step:
            step = unit * round(step / unit)
            break
    phase = np.angle(np.exp(2j * np.pi * since / step).mean()) * step / (2 * np.pi)
    scheduled = np.rint((since - phase) / step) * step
    distances = np.abs(since - phase - scheduled)
    return np.where(distances < _LATEST_FIX * step, scheduled, np.nan), distances
