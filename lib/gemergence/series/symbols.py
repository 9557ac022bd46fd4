"""Telling symbols, such as the states of a cell, from numbers on a scale."""

import numpy as np

from gemergence.series.recording import Recording

FEW_LEVELS = 16  # A series with no more values than this is taken to be symbols.

_SAMPLES_EXAMINED = 8192


def are_symbols(recording: Recording) -> bool:
    """Whether every series takes only a few values, judging by samples spread over all of it."""
    length, covariates = recording.values.shape[1], recording.covariates
    most = FEW_LEVELS + (recording.n_rows(0) < length)  # The zeros in a gap add one value.
    step = length // _SAMPLES_EXAMINED | 1
    return all(
        len(np.unique(series[::step].round(12))) <= most
        for series in [*recording.values, *(() if covariates is None else covariates)]
    )
