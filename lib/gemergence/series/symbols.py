"""Telling symbols, such as the states of a cell, from numbers on a scale."""

import numpy as np

from gemergence.series.recording import Recording

FEW_LEVELS = 16  # A series with more values than this is never taken for symbols.

_ROWS_PER_CELL = 10
_SAMPLES_EXAMINED = 8192


def are_symbols(recording: Recording, together: int = 1) -> bool:
    """Whether every series takes only a few values, judging by samples spread over all of it.

    More than four are few only if the rows can fill a table of so many columns `together`.
    """
    length, rows, covariates = recording.values.shape[1], recording.n_rows(0), recording.covariates
    most = np.clip((rows / _ROWS_PER_CELL) ** (1 / together), 4, FEW_LEVELS)
    most += rows < length  # The zeros in a gap add one value.
    step = length // _SAMPLES_EXAMINED | 1
    return all(
        len(np.unique(series[::step].round(12))) <= most
        for series in [*recording.values, *(() if covariates is None else covariates)]
    )
