"""Every form that `data` may take, brought to one array of numbers and back again.

The rules for all functions that take data are here and in `labelled`, and nowhere else:

- A *trial* is an entry of a list, a slice along the first axis of a 3-D array, or the rows of a
  DataFrame that share a label in a column or index level such as "trial".
- A DataFrame means what the same table means in a file. `labelled` finds its clock and trials,
  unless it is *plain*: all numbers, under names that suggest nothing, with a regular index.
- A *gap* is NaN. A masked value, and pandas' missing values, become NaN.
"""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from gemergence.arrays import Floats, Ints
from gemergence.errors import DataError
from gemergence.series.labelled import frames, objects
from gemergence.series.recording import MAX_REGRESSORS, Recording
from gemergence.wording import drop, listed

_ONE_TRIAL = pd.RangeIndex(1)
_MOST_NOTES = 10  # Of the many that a list of trials may have.


class Table(NamedTuple):
    """The caller's numbers, with the trials end to end. It may share the caller's memory."""

    values: NDArray[np.number]  # (sample, variable)
    names: pd.Index
    trial_lengths: Ints
    trial_names: pd.Index
    sampling_rate: float | None = None
    notes: tuple[str, ...] = ()

    def trials(self) -> list[NDArray[np.number]]:
        """Each trial's (time, variable) values."""
        return np.split(self.values, self.trial_lengths.cumsum()[:-1])

    def during(self, start: int, stop: int) -> "Table":
        """The same span of time from every trial."""
        parts = [trial[start:stop] for trial in self.trials()]
        values = np.concatenate(parts) if len(parts) > 1 else parts[0]
        return self._replace(values=values, trial_lengths=np.array([len(part) for part in parts]))


class TrialRows(NamedTuple):
    """How the rows of a DataFrame fall into trials."""

    order: Ints | slice  # The rows, with each trial's together.
    lengths: Ints
    names: pd.Index


#: A DataFrame, a (time, variable) or (trial, time, variable) array, an object of MNE's or
#: xarray's, or a list of trials.
Data: TypeAlias = (
    pd.DataFrame
    | pd.Series
    | ArrayLike
    | Mapping[Hashable, ArrayLike]
    | Sequence[pd.DataFrame | ArrayLike]
    | Table
    | Recording
)


def as_table(data: Data, variables: Collection[Hashable] = ()) -> Table:
    """Bring any accepted form of `data` to one array of numbers.

    The columns in `variables` are never taken for labels, whatever their names.
    """
    if isinstance(data, Table):
        return data
    if (frame := _as_frame(data)) is not None:
        table = _from_frame(frame, variables)
    elif trials := _listed_trials(data):
        table = _from_trials(trials, variables)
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


def in_form_of(data: Data, values: Floats, names: pd.Index) -> Data:
    """The reverse of `as_table`: `values`, with columns `names`, laid out as `data` is.

    Another library's object becomes a DataFrame.
    """
    if trials := _listed_trials(data):
        parts = np.split(values, np.cumsum([len(_one_trial(t).values) for t in trials])[:-1])
        return [in_form_of(trial, part, names) for trial, part in zip(trials, parts, strict=True)]
    if isinstance(data, pd.Series):
        return pd.DataFrame(in_form_of(data.to_frame(), values, names)).squeeze("columns")
    if (frame := _as_frame(data)) is None:
        return values.reshape(np.shape(data))  # type: ignore[arg-type]
    settled, rows = _settled(frame)
    unsorted = np.empty_like(values)
    unsorted[trial_rows(settled).order] = values
    # Keep the caller's rows and columns, unless the values have no place among them.
    has_place = rows is not None and frame.columns.is_unique and np.isnan(unsorted[rows < 0]).all()
    if rows is not None and has_place and settled is not frame:
        placed = np.full((len(frame), len(names)), np.nan)
        placed[rows[rows >= 0]] = unsorted[rows >= 0]
        settled, unsorted = frame, placed
    changed = pd.DataFrame(unsorted, settled.index, names, copy=False)
    if len(names) < settled.shape[1]:
        for position, name in enumerate(settled.columns):
            if name not in names:
                changed.insert(position, name, settled[name].array)
    changed.attrs = settled.attrs
    return changed


def unmasked(array: ArrayLike) -> np.ndarray:
    """`array` as a plain one, with NaN for any masked value."""
    if isinstance(array, np.ma.MaskedArray):
        return np.asarray(np.ma.filled(array.astype(float), np.nan))
    return np.asarray(array)


def trial_rows(frame: pd.DataFrame) -> TrialRows:
    """A trial is a run of rows with one label, unless the trials' rows take turns."""
    if column := _trial_name(frame.columns):
        labels = pd.Index(frame[column])
    elif level := _trial_name(frame.index.names):
        labels = frame.index.get_level_values(level)
    else:
        return TrialRows(slice(None), np.array([len(frame)]), _ONE_TRIAL)
    codes, unique = labels.factorize()
    if (codes < 0).any():
        raise DataError(f"Row {int(codes.argmin())} has no trial. Label it or drop it.")
    starts = np.flatnonzero(np.diff(codes, prepend=-1))
    if len(starts) > len(codes) / 2:
        return TrialRows(codes.argsort(kind="stable"), np.bincount(codes), unique)
    return TrialRows(slice(None), np.diff(starts, append=len(codes)), labels[starts])


def times_in_trials(data: Data, table: Table) -> Ints:
    """A number for each row of `table`, which is the same for the same moment of each trial.

    Trials are aligned by their time index if they share one, and otherwise by their first rows.
    """
    counted = np.concatenate([np.arange(length) for length in table.trial_lengths])
    if (frame := _as_frame(data)) is None:
        return counted
    data = _settled(frame).table
    levels = [n for n, name in enumerate(data.index.names) if not _trial_name([name])]
    if len(levels) != 1:
        return counted
    stamps = data.index.get_level_values(levels[0])[trial_rows(data).order]
    codes, distinct = pd.factorize(stamps, use_na_sentinel=False)
    trials = np.arange(len(table.trial_lengths)).repeat(table.trial_lengths)
    has_no_repeats = pd.MultiIndex.from_arrays([trials, codes]).is_unique
    is_shared = len(distinct) < 1.5 * table.trial_lengths.max()
    return np.asarray(codes) if has_no_repeats and is_shared else counted


def _trial_name(names: pd.Index | Sequence[Hashable]) -> str | None:
    listed_names = names.tolist() if isinstance(names, pd.Index) else names
    return next((n for n in listed_names if isinstance(n, str) and n.lower() == "trial"), None)


def _as_frame(data: Data) -> pd.DataFrame | None:
    """`data` as a DataFrame, if it has names."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, np.ndarray):
        return pd.DataFrame(data) if data.dtype.names else None
    if _is_object(data):
        return objects.to_frame(data)
    return pd.DataFrame(data) if isinstance(data, pd.Series | Mapping) else None


def _is_object(data: object) -> bool:
    return not isinstance(data, np.ndarray | list) and objects.is_object(data)


def _listed_trials(data: Data) -> Sequence[Data]:
    """The trials, if `data` is a list of them."""
    if not isinstance(data, list | tuple) or not len(data):
        return []
    first = data[0]
    is_trial = isinstance(first, pd.DataFrame) or _is_object(first) or np.ndim(first) == 2
    return data if is_trial else []


def _settled(frame: pd.DataFrame) -> frames.Settled:
    if _from_plain_frame(frame) is None:
        return frames.for_measuring(frame)
    return frames.Settled(frame, np.arange(len(frame)))


def _from_frame(frame: pd.DataFrame, variables: Collection[Hashable] = ()) -> Table:
    table = _from_plain_frame(frame)
    if table is None:
        if "agent" not in frame.index.names:
            frame = frames.for_measuring(frame, variables).table
        if "agent" in frame.index.names:
            raise DataError(
                "The table has a row for each agent at each time, so lags would cross agents. "
                "gemergence.trajectories.from_table turns it into positions. If each agent is a "
                "separate recording, call its level or column 'trial'."
            )
        trials = trial_rows(frame)
        table = Table(_numbers(frame)[trials.order], frame.columns, trials.lengths, trials.names)
    if not frame.attrs:
        return table
    return table._replace(sampling_rate=objects.sampling_rate(frame), notes=frames.notes_of(frame))


def _from_plain_frame(frame: pd.DataFrame) -> Table | None:
    """The table of a plain DataFrame, or None if it isn't one. This is the fast way in."""
    names, index = frame.columns, frame.index
    if not frames.are_plain(tuple(names.tolist())) or "agent" in index.names:
        return None
    try:
        trials = trial_rows(frame)
    except DataError:
        return None
    if not isinstance(index, pd.RangeIndex) and not _has_regular_index(frame, trials):
        return None
    if len(trials.names) > max(len(frame) / 2, 1):  # Trials of one row each are the clock.
        return None
    if trials.names is not _ONE_TRIAL and (column := _trial_name(names)):
        frame = frame.drop(columns=column)
    values = frame.to_numpy()
    if values.dtype.kind not in "biuf":
        if any(dtype.kind not in "biufc" for dtype in frame.dtypes):
            return None
        values = _numbers(frame)
    return Table(values[trials.order], frame.columns, trials.lengths, trials.names)


def _has_regular_index(frame: pd.DataFrame, trials: TrialRows) -> bool:
    index = frame.index
    if not len(index) or getattr(getattr(index, "freq", None), "n", 0) > 0:
        return not (len(index) and isinstance(index, pd.PeriodIndex))
    levels = [n for n, name in enumerate(index.names) if not _trial_name([name])]
    if len(levels) != 1:
        return not levels
    stamps = index.get_level_values(levels[0]) if index.nlevels > 1 else index
    stamps = stamps if isinstance(trials.order, slice) else stamps[trials.order]
    return frames.is_regular(stamps, trials.lengths.cumsum() - trials.lengths)


def _numbers(frame: pd.DataFrame) -> np.ndarray:
    if (values := frame.to_numpy()).dtype.kind in "biuf":
        return np.asarray(values)
    if all(dtype.kind in "biuf" for dtype in frame.dtypes):  # Some are of pandas' own kinds.
        return frame.to_numpy(dtype=float, na_value=np.nan)
    columns = []
    for name, column in frame.items():
        numbers = pd.to_numeric(column.astype(object), errors="coerce")
        wrong = column.notna() & (numbers.isna() | (numbers.dtype.kind == "c"))
        if wrong.any():
            raise DataError(
                f"Column {name!r} holds {column[wrong].tolist()[0]!r}, which is not a real "
                "number. ",
                drop("Drop the column"),
                ", move it to the index, or mark missing values as NaN.",
            )
        columns.append(numbers.to_numpy(dtype=float, na_value=np.nan))
    return np.array(columns).T


def _one_trial(trial: Data, variables: Collection[Hashable] = ()) -> Table:
    frame = _as_frame(trial)
    return _from_array(trial, False) if frame is None else _from_frame(frame, variables)


def _from_trials(trials: Sequence[Data], variables: Collection[Hashable]) -> Table:
    tables = [_one_trial(trial, variables) for trial in trials]
    names = tables[0].names
    for number, table in enumerate(tables):
        if not table.names.equals(names) and set(table.names) != set(names):
            raise DataError(
                f"Trial {number} has the variables {listed(table.names)}, but trial 0 has "
                f"{listed(names)}. Each trial must be (time, variable), with the same variables; "
                "if yours are (variable, time), pass the transpose of each."
            )
    lengths = np.concatenate([table.trial_lengths for table in tables])
    if not isinstance(trials[0], pd.DataFrame) and not _is_object(trials[0]):
        _refuse_transposed((int(lengths.max()), len(names)), "[trial.T for trial in data]")
    values = np.concatenate([_with_columns(table, names) for table in tables])
    rates = {table.sampling_rate for table in tables} - {None}
    if len(rates) > 1:
        raise DataError(
            f"The trials have different sampling rates, {listed(rates)} Hz, so a lag has no fixed "
            "length. Resample them to one."
        )
    notes = tuple(dict.fromkeys(note for table in tables for note in table.notes))[:_MOST_NOTES]
    rate = next(iter(rates), None)
    return Table(values, names, lengths, pd.RangeIndex(len(lengths)), rate, notes)


def _with_columns(table: Table, names: pd.Index) -> np.ndarray:
    """The table's values, with its columns in the order of `names`."""
    if table.names.equals(names):
        return table.values
    return np.asarray(table.values[:, table.names.get_indexer(names)])


def _from_array(data: Data, check_layout: bool = True) -> Table:
    try:
        array = unmasked(data)  # type: ignore[arg-type]
    except ValueError as error:
        raise DataError("The rows have unequal lengths. Trials must be 2-D arrays.") from error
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


def _refuse_trajectories(array: np.ndarray) -> None:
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
