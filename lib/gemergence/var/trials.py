"""What can go wrong between trials: offsets, and a response that they share."""

from typing import NamedTuple

import numpy as np
from scipy import fft
from scipy.special import fdtrc

from gemergence.arrays import Floats, Ints
from gemergence.series.recording import Recording, Terms
from gemergence.var.design import Design
from gemergence.var.lags import Lags
from gemergence.var.refusals import has_room
from gemergence.var.regression import EXACT, Fit

LEVEL = 0.01


class Settled(NamedTuple):
    """A fit, and the p-value for its trials having the same offset."""

    fit: Fit
    offsets_pvalue: float


def fit_with_offsets_if_needed(lags: Lags, order: int, trend: bool = False) -> Settled:
    """The fit at `order`, with an intercept for each trial if the trials differ in offset."""
    recording, pooled = lags.recording, Fit(Design(lags, order, Terms(trend)))
    if not can_fit_offsets(recording, order, lags.degree, trend):
        return Settled(pooled, 1.0)
    separate = Fit(Design(lags, order, Terms(trend, offsets=True)))
    squares = (fit.residual_products.diagonal() for fit in (pooled, separate))
    pvalue = float(offsets_pvalue(pooled.design, separate.design, separate.df_residual, *squares))
    return Settled(separate if pvalue < LEVEL else pooled, pvalue)


def can_fit_offsets(recording: Recording, order: int, degree: int = 1, trend: bool = False) -> bool:
    """Whether there are several trials, and rows enough to give each an intercept."""
    if recording.n_trials == 1:
        return False
    n_trials = len(np.unique(recording.trials[recording.lengths > order]))
    return n_trials > 1 and has_room(recording, order, degree, n_trials + trend)


def offsets_pvalue(pooled: Design, separate: Design, spare_rows: float, *squares: Floats) -> Floats:
    """F-tests of whether an intercept per trial improves any variable's fit, corrected for all.

    `squares` are the variables' sums of squared residuals under each design, on the last axis.
    """
    added = separate.n_terms - pooled.n_terms
    before, after = (np.maximum(own, EXACT**2) for own in squares)
    # Even with no offsets, such intercepts gain this much by the bias they give each own lag.
    by_bias = separate.order * (separate.n_terms / separate.n_rows) ** 2
    statistic = np.maximum(before / after - 1 - by_bias, 0) * spare_rows / added
    return np.asarray(fdtrc(added, spare_rows, statistic).min(axis=-1) * statistic.shape[-1])


def evoked_variables(recording: Recording) -> Ints:
    """The variables whose mean over trials changes with time more than chance allows."""
    durations = np.zeros(recording.n_trials, dtype=int)
    np.maximum.at(durations, recording.trials, recording.start_times + recording.lengths)
    duration = int(np.median(durations))
    if np.count_nonzero(durations) < 3 or duration < 3:
        return np.empty(0, dtype=int)
    rows = recording.rows(0)
    early = recording.times(rows) < duration
    cells = recording.trials[rows.stretch[early]], recording.times(rows)[early]
    counts = np.maximum(np.bincount(cells[0], minlength=recording.n_trials), 1)
    pvalues = []
    for series in recording.values:
        samples = series[rows.position[early]]
        grid = np.zeros((recording.n_trials, duration))
        grid[cells] = samples - (np.bincount(cells[0], samples, len(counts)) / counts)[cells[0]]
        pvalues.append(_time_effect(grid))
    return np.flatnonzero(np.array(pvalues) < LEVEL / len(pvalues))


def _time_effect(grid: Floats) -> float:
    """The p-value for the mean over trials being the same at all times, given (trial, time).

    This is a repeated-measures ANOVA, with Huynh and Feldt's correction for correlated times.
    """
    trials, times = grid.shape
    mean = grid.mean(axis=0)
    residuals = grid - mean
    products = residuals @ residuals.T if trials < times else residuals.T @ residuals
    error = products.trace()
    if error < EXACT**2:
        return 1.0
    plain_df = error**2 / (products**2).sum()
    df = (trials * plain_df - 2) / max(trials - 1 - plain_df, 1e-9)
    # With few trials that is often far too high by chance, and the spectrum sets a steadier limit.
    df = np.clip(min(df, _independent_times(residuals)), 1, times - 1)
    return float(fdtrc(df, df * (trials - 1), trials * (trials - 1) * (mean @ mean) / error))


def _independent_times(residuals: Floats) -> float:
    """How many independent samples a trial is worth, given all trials less their mean.

    That is all its samples for white noise, and fewer the more uneven the spectrum is.
    """
    power = np.square(abs(fft.fft(residuals))).sum(axis=0)
    by_chance = len(residuals) / (len(residuals) - 1)  # A measured spectrum is this much rougher.
    return float(by_chance * power.sum() ** 2 / (power @ power))
