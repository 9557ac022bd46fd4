"""The forms that `data` may take, brought to one array of numbers."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gemergence.arrays import Ints
from gemergence.errors import DataError
from gemergence.series.recording import MAX_REGRESSORS
from gemergence.wording import listed

# A DataFrame, a (time, variable) or (trial, time, variable) array, or a list of trials.
Data = Any

_ONE_TRIAL = pd.RangeIndex(1)


class Table(NamedTuple):
    """The caller's numbers, with the trials end to end. It may share the caller's memory."""

    values: NDArray[Any]  # (sample, variable)
    names: pd.Index
    trial_lengths: Ints
    trial_names: pd.Index


def as_table(data: Data) -> Table:
    """Bring any accepted form of `data` to one array of numbers."""
    if isinstance(data, Table):
        return data
    if isinstance(data, pd.DataFrame | pd.Series | Mapping):
        table = _from_frame(data if isinstance(data, pd.DataFrame) else pd.DataFrame(data))
    elif isinstance(data, list | tuple) and len(data) and _is_trial(data[0]):
        table = _from_trials(data)
    elif isinstance(data, str) or hasattr(data, "__fspath__"):
        raise DataError(f"Pass the data, not a file's name: read_table({str(data)!r}) reads it.")
    else:
        table = _from_array(data)
    if table.values.size == 0:
        raise DataError("The data is empty.")
    if len(table.names) > MAX_REGRESSORS:
        raise DataError(
            f"There are {len(table.names):,} variables, past the limit of {MAX_REGRESSORS:,} "
            "regressors. If the columns are times, pass the transpose."
        )
    return table


def _is_trial(item: Any) -> bool:
    return isinstance(item, pd.DataFrame) or np.ndim(item) == 2


def _from_frame(frame: pd.DataFrame) -> Table:
    if not frame.columns.is_unique:
        repeated = frame.columns[frame.columns.duplicated()].unique()
        raise DataError(f"More than one column is called {listed(repeated)}. Rename or drop one.")
    if columns := _named_trial(frame.columns.tolist()):
        frame = frame.set_index(columns[0], append=True)
    if "agent" in frame.index.names:
        raise DataError(
            "The table has a row for each agent at each time, so lags would cross agents. "
            "gemergence.trajectories.from_table turns it into positions."
        )
    values = _numbers(frame)
    if levels := _named_trial(frame.index.names):
        return _split_trials(values, frame.columns, frame.index.get_level_values(levels[0]))
    is_dated = isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex | pd.TimedeltaIndex)
    if is_dated and not frame.index.dropna().is_monotonic_increasing:
        raise DataError(
            "The rows are not in time order. Sort them, oldest first, with data.sort_index(), "
            "or pass separate recordings as a list of trials."
        )
    return Table(values, frame.columns, np.array([len(values)]), _ONE_TRIAL)


def _named_trial(names: Sequence[Any]) -> list[str]:
    return [name for name in names if isinstance(name, str) and name.lower() == "trial"]


def _numbers(frame: pd.DataFrame) -> NDArray[Any]:
    if all(dtype.kind in "biuf" for dtype in frame.dtypes.to_numpy()):
        return frame.to_numpy(dtype=float, na_value=np.nan)
    columns = []
    for name, column in frame.items():
        numbers = pd.to_numeric(column.astype(object), errors="coerce")
        wrong = column.notna() & (numbers.isna() | (numbers.dtype.kind == "c"))
        if wrong.any():
            raise DataError(
                f"Column {name!r} holds {column[wrong].tolist()[0]!r}, which is not a real "
                "number. Drop the column, move it to the index, or mark missing values as NaN."
            )
        columns.append(numbers.to_numpy(dtype=float, na_value=np.nan))
    return np.array(columns).T


def _split_trials(values: NDArray[Any], names: pd.Index, labels: pd.Index) -> Table:
    """A trial is a run of rows with one label, unless the trials' rows take turns."""
    codes, unique = labels.factorize()
    if (codes < 0).any():
        raise DataError(f"Row {int(codes.argmin())} has no trial. Label it or drop it.")
    starts = np.flatnonzero(np.diff(codes, prepend=-1))
    if len(starts) > len(codes) / 2:
        return Table(values[codes.argsort(kind="stable")], names, np.bincount(codes), unique)
    return Table(values, names, np.diff(starts, append=len(codes)), labels[starts])


def _from_trials(trials: Sequence[Any]) -> Table:
    tables = [
        _from_frame(trial) if isinstance(trial, pd.DataFrame) else _from_array(trial, False)
        for trial in trials
    ]
    names = tables[0].names
    for number, table in enumerate(tables):
        if not table.names.equals(names) and set(table.names) != set(names):
            raise DataError(
                f"Trial {number} has the variables {listed(table.names)}, but trial 0 has "
                f"{listed(names)}. Each trial must be (time, variable), with the same variables; "
                "if yours are (variable, time), pass the transpose of each."
            )
    lengths = np.concatenate([table.trial_lengths for table in tables])
    if not isinstance(trials[0], pd.DataFrame):
        _refuse_transposed((int(lengths.max()), len(names)), "[trial.T for trial in data]")
    values = np.concatenate(
        [
            table.values if table.names.equals(names) else table.values[:, _order(table, names)]
            for table in tables
        ]
    )
    return Table(values, names, lengths, pd.RangeIndex(len(lengths)))


def _order(table: Table, names: pd.Index) -> Ints:
    return np.asarray(table.names.get_indexer(names))


def _from_array(data: Any, check_layout: bool = True) -> Table:
    try:
        array = np.asarray(np.ma.filled(data.astype(float), np.nan) if np.ma.isMA(data) else data)
    except ValueError as error:
        raise DataError("The rows have unequal lengths. Trials must be 2-D arrays.") from error
    if array.dtype.names:
        return _from_frame(pd.DataFrame(array))
    if array.ndim not in (1, 2, 3):
        raise DataError(
            f"The data has {array.ndim} axes. Pass a DataFrame, a (time, variable) array, a "
            "(trial, time, variable) array or a list of trials."
        )
    array = array[:, None] if array.ndim == 1 else array
    if array.size == 0:
        raise DataError("The data is empty.")
    if check_layout:
        _refuse_transposed(array.shape, "data.T" if array.ndim == 2 else "data.transpose(0, 2, 1)")
    values = array.reshape(-1, array.shape[-1])
    if values.dtype.kind not in "biuf":
        values = _numbers(pd.DataFrame(values))
    elif array.ndim == 3:
        _refuse_trajectories(array)
    n_trials = len(array) if array.ndim == 3 else 1
    lengths = np.full(n_trials, array.shape[-2])
    return Table(values, pd.RangeIndex(array.shape[-1]), lengths, pd.RangeIndex(n_trials))


def _refuse_transposed(shape: tuple[int, ...], transpose: str) -> None:
    if shape[-1] > shape[-2]:
        raise DataError(
            f"An array of shape {shape} has {shape[-1]} variables but only {shape[-2]} times. "
            f"Time must come just before the variables: pass the transpose, {transpose}. "
            "If the shape is as you meant it, pass the trials as DataFrames."
        )


def _refuse_trajectories(array: NDArray[Any]) -> None:
    """Refuse a (time, agent, coordinate) array, whose 'trials' nearly repeat one another."""
    if array.shape[2] > 3 or len(array) < max(4 * array.shape[1], 100):
        return
    steps = [np.abs(np.diff(array[:500].astype(float), axis=axis)) for axis in (0, 1)]
    across, along = (step.sum(where=np.isfinite(step)) for step in steps)
    if across < 0.2 * along:
        raise DataError(
            f"An array of shape {array.shape} is read as (trial, time, variable), but this one "
            "changes smoothly along its first axis, like (time, agent, coordinate). "
            "gemergence.trajectories turns positions into series. If these are trials, pass a list."
        )
