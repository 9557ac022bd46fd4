"""From a caller's numbers to a `Recording`, refusing those that can't be one."""

import sys
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Literal, cast

import numpy as np
import pandas as pd

from gemergence.arguments import number
from gemergence.arrays import Flags, Floats, Ints
from gemergence.errors import DataError, Remedy
from gemergence.runtime.memory import keep_freed_memory
from gemergence.series.recording import Recording, chunk_rows
from gemergence.series.scaling import describe, standardise
from gemergence.series.table import Data, Table, as_table
from gemergence.series.variables import Angles, Group, Names, Variables
from gemergence.wording import are, listed


def as_recording(data: Data, covariates: Names = None, angles: Angles = None) -> Recording:
    """Check `data` and make a centred, scaled copy of it. `granger` describes the options."""
    if isinstance(data, Recording):
        is_declared = covariates is None or data.covariates is not None
        if not is_declared or (_periods(angles) and data.names.is_unique):
            raise DataError("Give covariates and angles to interval itself, as its options.")
        return data
    keep_freed_memory()
    periods = _periods(angles)
    is_list = isinstance(covariates, list | tuple | pd.Index)
    declared = () if covariates is None else covariates if is_list else [covariates]
    table = as_table(data, [*periods, *cast(Iterable[Hashable], declared)])
    if periods:
        table = _with_angles(table, periods)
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
    recording = Recording(
        values,
        table.names,
        scales,
        means,
        *stretches,
        table.trial_names,
        may_hold_angles=angles is not False,
        sampling_rate=table.sampling_rate,
        notes=table.notes,
    )
    if covariates is not None and not (isinstance(covariates, list | tuple) and not covariates):
        recording = _with_covariates(recording, recording.variables.group(covariates))
    _refuse_clocks(recording)
    return recording


def _periods(angles: Angles) -> dict[Hashable, float]:
    """Each angle's name, with the size of a full turn."""
    if angles is None or angles is False:
        return {}
    if isinstance(angles, Mapping):
        return {name: number("A period", turn, low=1e-300) for name, turn in angles.items()}
    is_list = isinstance(angles, Iterable) and not isinstance(angles, str)
    return dict.fromkeys(cast(Iterable[Hashable], angles if is_list else [angles]), 2 * np.pi)


def _with_angles(table: Table, periods: dict[Hashable, float]) -> Table:
    """The table with each angle replaced by its cosine and its sine, which don't wrap round."""
    variables = Variables(table.names)
    is_angle = np.isin(np.arange(len(table.names)), variables.group(list(periods)))
    values = np.repeat(table.values.astype(float), 1 + is_angle, axis=1)
    names = table.names.repeat(1 + is_angle)
    for name, period in periods.items():
        first, second = Variables(names).group([name])
        radians = values[:, first] * (2 * np.pi / period)
        if period == 2 * np.pi and 350 < np.nanmax(radians) - np.nanmin(radians) <= 360:
            raise DataError(
                f"{name!r} spans 360, so it seems to be in degrees. Give its period, with ",
                Remedy("angles", {name: 360}),
                ".",
            )
        is_finite = np.isfinite(radians)  # Any other value stays, to be refused or made a gap.
        values[is_finite, first] = np.cos(radians[is_finite])
        values[is_finite, second] = np.sin(radians[is_finite])
    return table._replace(values=values, names=names)


def _with_covariates(recording: Recording, covariates: Group) -> Recording:
    variables = tuple(n for n in range(recording.n_variables) if n not in covariates)
    if not variables:
        raise DataError("Every column is a covariate, so there is nothing to measure.")
    return replace(recording.select(variables), covariates=recording.values[list(covariates)])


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
    for variable, series in enumerate(values):
        if (infinite := np.isinf(series)).any():
            raise DataError(
                f"Column {listed([names[variable]])} is infinite at row {infinite.argmax()}. "
                "If that stands for a lost value, read the table with ",
                Remedy("missing", "inf"),
                ".",
            )
        gaps = np.isnan(series)
        complete &= ~gaps
        missing[variable] = gaps.mean()
    if complete.sum() < 2:
        emptiest = names[missing == missing.max()].unique()
        raise DataError(
            "Fewer than two rows have a value in every column. The emptiest, "
            f"{listed(emptiest)}, is {missing.max():.0%} missing. ",
            Remedy("exclude", emptiest.tolist(), action="Drop such columns"),
            ", or keep only a period in which all were recorded.",
        )
    # A quarterly column in a monthly table leaves complete rows, but none that has a past.
    if missing.max() > 0.4 and (complete[1:] & complete[:-1]).sum() < 0.05 * complete.sum():
        sparse = names[missing > 0.4].unique()
        if len(sparse) < len(names.unique()):
            raise DataError(
                f"{are(sparse)} recorded less often than the other columns, so hardly any "
                "complete row follows another. ",
                Remedy("exclude", sparse.tolist(), action="Drop what is sparse"),
                ", or keep only the times at which all were recorded.",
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
            Remedy("exclude", table.names[constant].unique().tolist(), action="Drop it"),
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
                Remedy("exclude", [recording.names[suspect]], action="Drop it"),
                ", or move it to the index.",
            )
