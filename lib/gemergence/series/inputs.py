"""From a caller's numbers to a `Recording`, refusing those that can't be one."""

import sys
from typing import Literal

import numpy as np
import pandas as pd

from gemergence.arrays import Flags, Floats, Ints
from gemergence.errors import DataError
from gemergence.runtime.memory import keep_freed_memory
from gemergence.series.recording import Recording, chunk_rows
from gemergence.series.scaling import describe, standardise
from gemergence.series.table import Data, Table, as_table
from gemergence.wording import are, drop, listed


def as_recording(data: Data) -> Recording:
    """Check `data` and make a centred, scaled copy of it."""
    if isinstance(data, Recording):
        return data
    keep_freed_memory()
    table = as_table(data)
    values, (low, high, means) = _copy_and_describe(table.values)
    complete: Flags | Literal[True] = True  # Which samples have a value for every variable.
    if not np.isfinite(means).all():
        complete = _complete_samples(values, table.names)
        low = values.min(axis=1, where=complete, initial=np.inf)
        high = values.max(axis=1, where=complete, initial=-np.inf)
        with np.errstate(over="ignore", invalid="ignore"):  # An overflow is refused next.
            means = values.mean(axis=1, where=complete)
    scales = _ranges(low, high, table)
    standardise(values, means, scales)
    if complete is not True:
        values[:, ~complete] = 0
    stretches = _stretches(table.trial_lengths, complete)
    recording = Recording(values, table.names, scales, means, *stretches, table.trial_names)
    _refuse_clocks(recording)
    return recording


def _copy_and_describe(values: np.ndarray) -> tuple[Floats, tuple[Floats, Floats, Floats]]:
    """A (variable, sample) copy, with each variable's least, greatest and mean value.

    Working on one piece at a time keeps it in the processor's cache, which is several times faster.
    """
    copy, step = np.empty(values.shape[::-1]), chunk_rows(values.shape[1])
    low, high, total = np.array([[np.inf], [-np.inf], [0]]).repeat(len(copy), axis=1)
    for first in range(0, len(values), step):
        copy[:, first : first + step] = values[first : first + step].T
        describe(low, high, total, copy, first, first + step)
    return copy, (low, high, total / len(values))


def _complete_samples(values: Floats, names: pd.Index) -> Flags:
    complete = np.ones(values.shape[1], dtype=bool)
    missing = np.zeros(len(names))
    for number, series in enumerate(values):
        if (infinite := np.isinf(series)).any():
            raise DataError(
                f"Column {listed([names[number]])} is infinite at row {infinite.argmax()}. "
                "Correct the value, or mark it as missing with NaN."
            )
        gaps = np.isnan(series)
        complete &= ~gaps
        missing[number] = gaps.mean()
    if complete.sum() < 2:
        raise DataError(
            "Fewer than two rows have a value in every column. The emptiest, "
            f"{listed(names[missing == missing.max()])}, is {missing.max():.0%} missing. Drop such "
            "columns, or keep only a period in which all were recorded."
        )
    return complete


def _ranges(low: Floats, high: Floats, table: Table) -> Floats:
    """Each variable's range, refusing those that are constant or too large to add up."""
    if len(table.values) == 1:
        raise DataError("There is only one row. If the columns are times, pass the transpose.")
    sizes = np.maximum(high, -low)
    if sizes.max() > sys.float_info.max / len(table.values):
        raise DataError(
            f"Column {listed([table.names[sizes.argmax()]])} holds a value of size "
            f"{sizes.max():.3g}, too large to work with. If it stands for a gap, use NaN."
        )
    ranges = high - low
    constant = ranges <= 4 * np.spacing(sizes)
    if constant.any():
        raise DataError(
            f"{are(table.names[constant])} constant, and a constant can neither predict nor be "
            "predicted. ",
            drop(),
            ".",
        )
    return ranges


def _stretches(
    trial_lengths: Ints, complete: Flags | Literal[True]
) -> tuple[Ints, Ints, Ints, Ints]:
    """Each stretch's start, length, trial and time within that trial."""
    trial_starts = trial_lengths.cumsum() - trial_lengths
    if complete is True:
        return trial_starts, trial_lengths, np.arange(len(trial_starts)), 0 * trial_starts
    changes = np.flatnonzero(complete[1:] != complete[:-1]) + 1
    cuts = np.union1d(trial_starts[trial_lengths > 0], changes)
    starts, lengths = cuts[complete[cuts]], np.diff(cuts, append=len(complete))[complete[cuts]]
    trials = trial_starts.searchsorted(starts, side="right") - 1
    return starts, lengths, trials, starts - trial_starts[trials]


def _refuse_clocks(recording: Recording) -> None:
    """Refuse a column that rises or falls evenly: lags can't tell it from a trend."""
    longest = recording.lengths.argmax()
    start, length = recording.starts[longest], recording.lengths[longest]
    if length < 8:
        return
    stretch = recording.values[:, start : start + length]
    for suspect, (first, second, third) in enumerate(stretch[:, :3].tolist()):
        step, slack = second - first, 1e-6 * abs(second - first)
        starts_evenly = abs(third - second - step) < slack
        if starts_evenly and abs(np.diff(stretch[suspect]) - step).max() < slack:
            raise DataError(
                f"{listed([recording.names[suspect]])} changes by the same amount in every row, "
                "like a time or a row number, so it is deterministic. ",
                drop(),
                ", or move it to the index.",
            )
