"""MNE's and xarray's objects as DataFrames. Neither package is imported unless the caller has."""

import sys
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from gemergence.errors import DataError
from gemergence.series.labelled import shapes, signs
from gemergence.wording import listed

_CLASSES = {
    "mne.io.base": ["BaseRaw"],
    "mne.epochs": ["BaseEpochs"],
    "mne.evoked": ["Evoked"],
    "xarray": ["DataArray", "Dataset"],
}
#: The names under which files and objects state their sampling rate.
RATE_NAMES = ["sfreq", "srate", "fs", "fsample", "sampling_rate"]
RATE_NAMES += ["fps", "frame_rate", "frames_per_second"]
_SPACE = ("space", "coordinate", "coordinates", "coords", "xy")
_PER_SECOND = {"s": 1, "sec": 1, "second": 1, "seconds": 1, "ms": 1e3, "milliseconds": 1e3}


def is_object(data: object) -> bool:
    """Whether `data` is a recording of MNE's or an array of xarray's."""
    return any(
        isinstance(data, getattr(sys.modules.get(module), name, ()))
        for module, names in _CLASSES.items()
        for name in names
    )


def to_frame(data: Any) -> pd.DataFrame:
    """The object as a table, with its notes and sampling rate in ``attrs``."""
    return _from_xarray(data) if hasattr(data, "dims") else _from_mne(data)


def with_rate(frame: pd.DataFrame, rate: float | None) -> pd.DataFrame:
    """Record the sampling rate, with the step of the index that it holds for."""
    if rate and np.isfinite(rate) and rate > 0:
        frame.attrs |= {"sampling_rate": float(rate), "step": _step(frame.index)}
    return frame


def sampling_rate(frame: pd.DataFrame) -> float | None:
    """The rate that `with_rate` recorded, allowing for rows that have been skipped since."""
    rate, step = frame.attrs.get("sampling_rate"), frame.attrs.get("step")
    if not rate or not step:
        return rate or None
    now = _step(frame.index)
    return float(rate / round(now / step)) if now and now > 0.9 * step else None


def _step(index: pd.Index) -> float | None:
    stamps = index[:1000].get_level_values(-1).to_numpy()
    if stamps.dtype.kind not in "iufMm" or index.names[-1] in (None, "trial"):
        return None
    steps = np.diff(stamps)
    steps = steps / np.timedelta64(1, "s") if steps.dtype.kind == "m" else steps
    return float(steps[steps > 0].min()) if (steps > 0).any() else None


def _from_mne(recording: Any) -> pd.DataFrame:
    notes: list[str] = []
    names, times = _good_channels(recording, notes), pd.Index(recording.times, name="time")
    index: pd.Index = times
    if hasattr(recording, "selection"):  # Epochs, which drop the bad ones as they load.
        values = recording.get_data(picks=names, verbose="error").transpose(0, 2, 1)
        index = pd.MultiIndex.from_product([recording.selection, times], names=["trial", "time"])
    elif hasattr(recording, "annotations"):
        values = _without_bad_segments(recording, names, notes).T
    else:
        values = recording.get_data(picks=names).T
    frame = pd.DataFrame(values.reshape(len(index), len(names)), index, names, copy=False)
    frame.attrs = {"notes": notes, "roles": {"variables": [n for n in names if signs.kind(n)]}}
    return with_rate(frame, recording.info["sfreq"])


def _good_channels(recording: Any, notes: list[str]) -> list[str]:
    """MNE's data channels or, if there are under two, all but the triggers. None is marked bad."""
    types = dict(zip(recording.ch_names, recording.get_channel_types(), strict=True))
    try:
        wanted = set(recording.get_channel_types(only_data_chs=True))
    except ValueError:
        wanted = set()
    if sum(kind in wanted for kind in types.values()) < 2:
        wanted = set(types.values()) - {"stim"}
    if bad := recording.info["bads"]:
        notes.append(f"Left out the channels that are marked bad: {listed(bad)}.")
    if others := [name for name, kind in types.items() if kind not in wanted]:
        notes.append(f"Left out {listed(others)}, which MNE doesn't count as data channels.")
    names = [name for name, kind in types.items() if kind in wanted and name not in bad]
    if not names:
        raise DataError("Every channel is a trigger or is marked bad.")
    return names


def _without_bad_segments(raw: Any, names: list[str], notes: list[str]) -> np.ndarray:
    """The (channel, time) values, with NaN in bad segments and just after each join."""
    values = raw.get_data(picks=names, reject_by_annotation="NaN", verbose="error")
    # MNE and EEGLAB mark where recordings were joined with an annotation that has no length.
    marks = raw.annotations
    words = [str(text).lower() for text in marks.description]
    is_join = np.array([word.startswith(("bad", "edge", "boundary")) for word in words], bool)
    joins = raw.time_as_index(marks.onset[is_join] - raw.first_time, use_rounding=True)
    joins = joins[(joins > 0) & (joins < values.shape[1])]
    if len(joins):
        values = values.copy() if values.base is not None else values
        values[:, joins] = np.nan
    if is_join.any():
        lost = np.isnan(values).any(axis=0).sum()
        notes.append(f"Made gaps of the segments marked bad, and of joins ({lost:,} samples).")
    return np.asarray(values)


def time_dimension(data: Any) -> Hashable:
    """The dimension of an xarray object that is time, by its name or by its dates."""
    dated = [name for name in data.dims if data[name].dtype.kind in "Mm"]
    named = [n for kind in ("time", "perhaps time") for n in data.dims if signs.kind(n) == kind]
    if not (found := named + dated):
        raise DataError(
            f"None of the dimensions {listed(data.dims)} is named as time. Rename one, as in "
            f"data.rename({{{next(iter(data.dims), '')!r}: 'time'}})."
        )
    return found[0]


def _from_xarray(data: Any) -> pd.DataFrame:
    """Time and trials go down the rows. The labels of the other dimensions join into names."""
    time = time_dimension(data)
    trials = [name for name in data.dims if signs.kind(name) == "trial"]
    arrays = dict(data.data_vars) if hasattr(data, "data_vars") else {data.name or "value": data}
    if "position" in arrays:  # A pose file, as the package movement lays it out.
        arrays = {name: arrays[name] for name in ("position", "confidence") if name in arrays}
    levels = [data[name].to_index().rename(name) for name in [*trials, time]]
    index = pd.MultiIndex.from_product(levels) if trials else levels[0]
    names, blocks = [], []
    for name, array in arrays.items():
        if time not in array.dims or array.dtype.kind not in "biufc":
            continue
        array = array.broadcast_like(data[trials[0]]) if trials else array
        across = sorted(set(array.dims) - {*trials, time}, key=_naming_order(array.dims))
        labels = [array[dim].values.tolist() for dim in across if array.sizes[dim] > 1]
        if not labels or (len(arrays) > 1 and name != "position"):
            labels.append([name])
        columns = pd.MultiIndex.from_product(labels)
        if columns.nlevels == 1:
            names += labels[0]
        else:
            names += [".".join(map(str, parts)) for parts in columns]
        blocks.append(array.transpose(*trials, time, *across).values.reshape(len(index), -1))
    if not blocks:
        raise DataError(f"Nothing in the data is a series of numbers along {time!r}.")
    frame = pd.DataFrame(np.hstack(blocks) if len(blocks) > 1 else blocks[0], index, names)
    frame = shapes.with_unique_names(frame, [])
    return with_rate(frame, _rate_of(data, data[time], _step(index)))


def _naming_order(dims: tuple[Hashable, ...]) -> Any:
    """Names run from the animal through its part to the axis, as in "mouse.nose.x"."""
    return lambda dim: (dim in _SPACE, signs.kind(dim) != "agent", dims.index(dim))


def _rate_of(data: Any, time: Any, step: float | None) -> float | None:
    """The rate in Hz, from the time coordinate if its unit is known, or else as it is stated."""
    unit = str(time.attrs.get("units", data.attrs.get("time_unit", ""))).lower()
    stated = next((data.attrs[name] for name in RATE_NAMES if data.attrs.get(name)), None)
    if not step:
        return None
    if time.dtype.kind in "Mm":  # Nobody wants the spectrum of daily data in Hz.
        per_second = float(step < 60)
    else:  # Fractions are taken for seconds, as MNE and movement write them.
        per_second = _PER_SECOND.get(unit, not unit and not stated and step < 1)
    if per_second:
        return float(f"{per_second / step:.7g}")
    return float(stated) if isinstance(stated, int | float | np.number) else None


def positions_of(data: Any) -> np.ndarray:
    """An xarray object's (time, agent, coordinate) positions, by its dimensions' names."""
    array = data["position"] if "position" in getattr(data, "data_vars", ()) else data
    time = time_dimension(array)
    space = [name for name in array.dims if name in _SPACE]
    agents = [name for name in array.dims if name not in (time, *space) and array.sizes[name] > 1]
    if len(space) != 1 or len(agents) != 1 or hasattr(array, "data_vars"):
        raise DataError(
            f"Positions need the dimensions time, space and one of agents, not {listed(array.dims)}"
            ". Choose a body part with gemergence.trajectories.from_table(data, part=...)."
        )
    ordered = array.transpose(time, *agents, *space, ...)
    return np.asarray(ordered.values.reshape(ordered.shape[:3]))
