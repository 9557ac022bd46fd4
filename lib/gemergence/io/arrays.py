"""From the arrays in a file to a table: which of them are the data, and what their axes mean."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from gemergence.errors import DataError, Remedy
from gemergence.io.layout import numbered_names
from gemergence.series.labelled import objects, signs
from gemergence.series.labelled.refusals import either
from gemergence.series.table import unmasked
from gemergence.wording import listed

TRACK_AXES = "time,agent,coordinate"

_SYNONYMS = {"channel": "variable", "sample": "time", "frame": "time", "epoch": "trial"}
_LAYOUTS = [
    {"time"},
    {"time", "variable"},
    {"trial", "time", "variable"},
    {"time", "agent", "coordinate"},
    {"trial", "time", "agent", "coordinate"},
]
_AXIS_ORDER = ["trial", "agent", "time", "variable", "coordinate"]
_NAME_KEYS = ["channels", "ch_names", "names", "columns", "variables", "labels", "label"]
_FEW = 8  # An axis that is no longer than this is too short for times, and short for trials.


def chosen(key: str | None, known: list[str], likely: list[str]) -> str:
    """The part of a file that `key` names, or else the only `likely` one."""
    found = likely if key is None else [key] * (key in known)
    if len(found) == 1:
        return found[0]
    if not known:
        raise DataError("The file holds no arrays of numbers. Save the data as an array or as CSV")
    options = either("key", *(likely or known)[:3])
    raise DataError(f"The file holds {listed(known, 20)}. Choose one, such as ", options)


def to_table(content: Any, key: str | None, axes: str | None) -> pd.DataFrame:
    """A table from an array, or from a mapping of names to arrays."""
    if not isinstance(content, Mapping):
        return _from_array(unmasked(content), axes, [], {})
    by_role = {str(name).rpartition("/")[2].lower(): name for name in reversed(list(content))}
    rates = [np.ravel(content[by_role[name]]) for name in objects.RATE_NAMES if name in by_role]
    rate = next((float(r[0]) for r in rates if r.size == 1 and r.dtype.kind in "iuf"), None)
    lists = [np.ravel(content[by_role[name]]) for name in _NAME_KEYS if name in by_role]
    names = np.char.strip(lists[0].astype(str)).tolist() if lists else []

    customary = [by_role[name] for name in ("trajectories", "data") if name in by_role]
    if key is None and len(customary) == 1 and np.ndim(content[customary[0]]):
        key = customary[0]
    if key not in content:
        found = {name: item for name, item in content.items() if _is_series(item)}
        tables = [name for name, item in found.items() if item.ndim > 1 or item.dtype.names]
        longest = max((max(item.shape) for item in found.values()), default=0)
        columns = {name: item for name, item in found.items() if item.shape == (longest,)}
        if key is None and columns and all(longest not in found[name].shape for name in tables):
            table = pd.DataFrame({name: np.asarray(item) for name, item in columns.items()})
            return objects.with_rate(table, rate)
        key = chosen(key, list(found), tables)

    # idtracker.ai saves its positions under this name.
    axes = axes or (TRACK_AXES if key == "trajectories" else None)
    clocks = {n: np.asarray(content[by_role[n]]) for n in by_role if signs.kind(n) == "time"}
    clocks = {name: clock for name, clock in clocks.items() if clock.ndim == 1}
    return objects.with_rate(_from_array(np.asarray(content[key]), axes, names, clocks), rate)


def _is_series(item: Any) -> bool:
    return hasattr(item, "dtype") and item.dtype.kind in "biufMV" and (item.size or 0) > 1


def _from_array(
    array: np.ndarray, axes: str | None, names: list[str], clocks: dict[str, np.ndarray]
) -> pd.DataFrame:
    """A table indexed by whichever of trial, agent and time the array has."""
    if array.dtype.names and array.ndim == 1:  # A record array names its own columns.
        return pd.DataFrame(array)
    if array.dtype.kind not in "biuf" or array.size == 0 or not 1 <= array.ndim <= 4:
        raise DataError(
            f"The file holds {array.dtype} of shape {array.shape}, not a series of real numbers"
        )
    array = array.astype(array.dtype.newbyteorder("="), copy=False)
    times = {len(clock) for clock in clocks.values()}
    meanings = _parse_axes(axes, array.shape) if axes else _infer(array.shape, len(names), times)
    sizes = " × ".join(f"{axis} ({n})" for n, axis in zip(array.shape, meanings, strict=True))
    notes = [f"Read the array as {sizes}."] if array.ndim > 2 else []
    if array.ndim == 1:
        array, meanings = array[:, None], ["time", "variable"]
    *levels, last = sorted(meanings, key=_AXIS_ORDER.index)
    array = array.transpose([meanings.index(axis) for axis in [*levels, last]])

    width = array.shape[-1]
    if last == "coordinate" and width <= 3:
        names = ["x", "y", "z"][:width]
    elif len(names) != width:
        names = numbered_names(width)
    table = pd.DataFrame(array.reshape(-1, width), columns=names, copy=False)
    if len(levels) > 1:
        table.index = pd.MultiIndex.from_product(map(range, array.shape[:-1]), names=levels)
    else:
        table = table.assign(**{n: c for n, c in clocks.items() if c.shape == (len(table),)})
    table.attrs["notes"] = notes
    return table


def _parse_axes(axes: str, shape: tuple[int, ...]) -> list[str]:
    """The meaning of each axis, from text such as "epochs, channels, samples"."""
    words = [word.removesuffix("s") for word in axes.lower().replace(",", " ").split()]
    meanings = [_SYNONYMS.get(word, word) for word in words]
    if not len(set(meanings)) == len(meanings) == len(shape) or set(meanings) not in _LAYOUTS:
        raise DataError(
            f"{axes!r} doesn't describe an array of shape {shape}. With ",
            Remedy("axes"),
            ", name each axis: time and variable, or time, agent and coordinate, and trial if "
            "there are several",
        )
    return meanings


def _infer(shape: tuple[int, ...], name_count: int, time_counts: set[int]) -> list[str]:
    """The meaning of each axis, where the shape leaves no real doubt.

    The file's list of names is as long as the axis of variables, and its clock as that of time.
    """
    options = {
        1: ["time"],
        2: ["variable,time", "time,variable"],
        3: ["trial,time,variable", "trial,variable,time", "variable,time,trial"],
        4: ["trial," + TRACK_AXES],
    }[len(shape)]
    if len(shape) == 3 and shape[2] in (2, 3) and shape[0] >= shape[1] and name_count != shape[2]:
        options = [TRACK_AXES, options[0]]
    elif len(shape) < 4:
        fitting = [option.split(",") for option in options]
        for axis, counts in (("variable", {name_count}), ("time", time_counts)):
            known = [o for o in fitting if axis in o and shape[o.index(axis)] in counts]
            fitting = known or fitting
        if len(fitting) == 1:
            return fitting[0]
        if len(shape) == 2 and shape[0] >= shape[1]:
            return ["time", "variable"]
        if len(shape) == 3 and shape[2] <= _FEW and shape[1] > shape[0]:
            return options[0].split(",")
    question = f"Which axis of the array of shape {shape} is which?"
    raise DataError(f"{question} Pass ", either("axes", *options))
