"""Filling, smoothing and differencing, and removing what trials share. None is done unasked."""

import numpy as np
import pandas as pd

from gemergence.arguments import whole_number
from gemergence.arrays import Floats, Ints
from gemergence.errors import DataError
from gemergence.series.table import Data, as_table, in_form_of, times_in_trials


def prepare(data: Data, *, fill: int = 0, smooth: int = 1, difference: bool = False) -> Data:
    """Fill gaps, then smooth, then difference, each trial on its own.

    Parameters
    ----------
    data : DataFrame, array or list of trials
        Anything that the measures take.
    fill : int
        Interpolate linearly across gaps of up to this many rows. Longer gaps stay whole.
    smooth : int
        Average over this many rows: the present one and those before it.
    difference : bool
        Give the change since the row before.

    Returns
    -------
    DataFrame, array or list of trials
        The data in the same form and size. A row that can't be computed, at the start of a trial
        or after a gap, is NaN. If `fill` bridges a time that a DataFrame's clock skips, that time
        gets a row. An object of MNE's or xarray's becomes a DataFrame.

    Examples
    --------
    >>> import pandas as pd
    >>> import gemergence as ge
    >>> data = pd.DataFrame({"trial": [1, 1, 2, 2], "x": [1.0, 3.0, 10.0, 15.0]})
    >>> ge.trajectories.prepare(data, difference=True)["x"].tolist()
    [nan, 2.0, nan, 5.0]
    """
    table = as_table(data)
    trials = [cleaned(trial, fill, smooth, difference) for trial in table.trials()]
    return in_form_of(data, np.concatenate(trials), table.names)


def remove_evoked(data: Data) -> Data:
    """Subtract from each trial the mean over trials at the same time.

    A response that all trials share, such as the one that a stimulus evokes, looks like causality
    between the channels that carry it. Trials are aligned by their time index if they share one,
    and otherwise by their first rows.

    Parameters
    ----------
    data : DataFrame, array or list of trials
        Anything that the measures take, with at least two trials.

    Returns
    -------
    DataFrame, array or list of trials
        The data in the same form and size. A time that only one trial reaches is NaN.

    Examples
    --------
    >>> import numpy as np
    >>> import gemergence as ge
    >>> trials = np.array([[[1.0], [5.0]], [[3.0], [9.0]]])  # (trial, time, variable)
    >>> ge.trajectories.remove_evoked(trials)[..., 0].tolist()
    [[-1.0, -2.0], [1.0, 2.0]]
    """
    table = as_table(data)
    if len(table.trial_lengths) < 2:
        raise DataError("An evoked response is a mean over trials, and this data has only one.")
    return in_form_of(data, less_evoked(table.values, times_in_trials(data, table)), table.names)


def less_evoked(values: np.ndarray, times: Ints) -> Floats:
    """Each row of (row, variable) `values`, less the mean of all the rows at the same time."""
    frame = pd.DataFrame(values, dtype=float)
    moments = frame.groupby(times)
    # A trial that is alone at some time would be left with exact zeros, so it gets a gap there.
    residuals = (frame - moments.transform("mean")).where(moments.transform("count") > 1)
    return np.asarray(residuals.to_numpy(copy=True))


def cleaned(trial: np.ndarray, fill: int = 0, smooth: int = 1, difference: bool = False) -> Floats:
    """Do what `prepare` does to one trial, whose first axis is time. The input is not changed."""
    values = np.asarray(trial, dtype=float)
    if whole_number("fill", fill, low=0):
        values = _filled(values, fill)
    if whole_number("smooth", smooth) > 1:
        means = np.full_like(values, np.nan)
        if len(values) >= smooth:
            windows = np.lib.stride_tricks.sliding_window_view(values, smooth, axis=0)
            means[smooth - 1 :] = windows.mean(axis=-1)
        values = means
    if difference:
        values = np.diff(values, axis=0, prepend=np.nan)
    return values


def _filled(values: Floats, longest: int) -> Floats:
    if not np.isnan(values).any():
        return values
    columns = values.reshape(len(values), -1).copy()
    for i in np.flatnonzero(np.isnan(columns).any(axis=0)):
        column = columns[:, i]
        absent, seen = np.flatnonzero(np.isnan(column)), np.flatnonzero(~np.isnan(column))
        # The length of the gap that each absent value lies in. A gap at either end is endless.
        lengths = np.diff(seen, prepend=-np.inf, append=np.inf)[np.searchsorted(seen, absent)] - 1
        short = absent[lengths <= longest]
        if len(short):
            column[short] = np.interp(short, seen, column[seen])
    return columns.reshape(values.shape)
