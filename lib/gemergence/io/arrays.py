"""NumPy's .npy and .npz files, and the meaning of their axes."""

import pickle
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gemergence.errors import DataError, Remedy
from gemergence.io.layout import numbered_names
from gemergence.io.refusals import either, refuse_large_archive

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
# The keys under which a file may list its variables' names.
_NAME_KEYS = ["channels", "ch_names", "names", "columns", "variables"]


class Stored(NamedTuple):
    """An array, with whatever its file says about it.

    Attributes
    ----------
    array : numpy.ndarray
        The numbers.
    names : list of str
        The variables' names, or an empty list if the file gives none.
    axes : str or None
        What the axes are, if the file's format fixes that.
    """

    array: np.ndarray
    names: list[str]
    axes: str | None = None


def load(path: Path, key: str | None, allow_pickle: bool, limit: int) -> Stored:
    """Load the file's array. `limit` bounds the unpacked size in bytes."""
    try:
        with path.open("rb") as file:
            content = np.load(file, allow_pickle=allow_pickle)
            if isinstance(content, np.lib.npyio.NpzFile):
                refuse_large_archive(file, limit)
            elif isinstance(content, np.ndarray) and content.shape == ():
                content = content.item()
            if not isinstance(content, Mapping):
                return Stored(np.asarray(content), [])
            names = [content[name] for name in _NAME_KEYS if name in content]
            labels = np.ravel(names[0]).astype(str).tolist() if names else []
            key = _choose_key(content, key)
            axes = TRACK_AXES if key == "trajectories" else None  # As idtracker.ai saves them.
            return Stored(np.asarray(content[key]), labels, axes)
    except DataError:
        raise
    except ValueError as error:
        if "Object arrays" in str(error):
            raise DataError(
                "The file holds pickled objects, and loading them can run any code. "
                "If you trust its source, pass ",
                Remedy("allow_pickle", True),
            ) from None
        raise DataError("The file is damaged, or is not a NumPy array") from None
    except (EOFError, ImportError, MemoryError, pickle.PickleError) as error:
        raise DataError(f"The file can't be loaded: {error}") from None
    except (zipfile.BadZipFile, zlib.error) as error:
        raise DataError(f"The file is damaged: {error}") from None


def _choose_key(content: Mapping[str, ArrayLike], key: str | None) -> str:
    """The key asked for, or else a customary one, or else that of the only table-like array."""
    if key is None:
        found = [name for name in ("trajectories", "data") if name in content]
        found = found or [name for name in content if np.ndim(content[name]) > 1]
    else:
        found = [key] if key in content else []
    if len(found) != 1:
        raise DataError(
            f"The file holds {', '.join(map(repr, content))}. Choose one with ", Remedy("key")
        )
    return found[0]


def to_table(stored: Stored, axes: str | None, notes: list[str]) -> pd.DataFrame:
    """A table indexed by whichever of trial, agent and time the array has."""
    array, names, axes = stored.array, stored.names, axes or stored.axes
    if array.dtype.names and array.ndim == 1:  # A record array names its own columns.
        return pd.DataFrame(array)
    if array.dtype.kind not in "biuf" or array.size == 0 or not 1 <= array.ndim <= 4:
        raise DataError(
            f"The file holds {array.dtype} of shape {array.shape}, not a series of real numbers"
        )
    meanings = _parse_axes(axes, array.shape) if axes else _infer_axes(array.shape, len(names))
    if array.ndim > 2:
        sizes = zip(array.shape, meanings, strict=True)
        notes.append(f"Read the array as {' × '.join(f'{axis} ({n})' for n, axis in sizes)}.")
    if array.ndim == 1:
        array, meanings = array[:, None], ["time", "variable"]
    *levels, last = sorted(meanings, key=_AXIS_ORDER.index)
    array = array.transpose([meanings.index(axis) for axis in [*levels, last]])

    width = array.shape[-1]
    if last == "coordinate" and width <= 3:
        names = ["x", "y", "z"][:width]
    elif len(names) != width:
        names = numbered_names(width)
    index = pd.RangeIndex(len(array), name="time")
    if len(levels) > 1:
        index = pd.MultiIndex.from_product([range(n) for n in array.shape[:-1]], names=levels)
    return pd.DataFrame(array.reshape(-1, width), index=index, columns=names, copy=False)


def _parse_axes(axes: str, shape: tuple[int, ...]) -> list[str]:
    """The meaning of each axis, from text such as "epochs, channels, samples"."""
    words = [word.removesuffix("s") for word in axes.lower().replace(",", " ").split()]
    meanings = [_SYNONYMS.get(word, word) for word in words]
    if (
        len(set(meanings)) != len(shape)
        or len(meanings) != len(shape)
        or set(meanings) not in _LAYOUTS
    ):
        raise DataError(
            f"{axes!r} doesn't describe an array of shape {shape}. Name each axis: time and "
            "variable, or time, agent and coordinate, and trial if there are several"
        )
    return meanings


def _infer_axes(shape: tuple[int, ...], name_count: int) -> list[str]:
    """The meaning of each axis, where the shape leaves no real doubt.

    An axis that is as long as the file's list of names is likely to be that of the variables.
    """
    named = [axis for axis, size in enumerate(shape) if size == name_count]
    if len(shape) == 1:
        return ["time"]
    if len(shape) == 2:
        if named == [0]:
            return ["variable", "time"]
        if shape[0] >= shape[1]:
            return ["time", "variable"]
        options = ["variable,time", "time,variable"]
    elif len(shape) == 3:
        if named == [1] and shape[2] > 3:
            return ["trial", "variable", "time"]
        if named == [2] or (not named and shape[1] > max(shape[0], shape[2]) and shape[2] > 3):
            return ["trial", "time", "variable"]
        if shape[2] in (2, 3) and shape[1] > shape[0]:
            return ["trial", "time", "variable"]
        options = ["trial,time,variable", "trial,variable,time", "variable,time,trial"]
        if shape[2] in (2, 3):
            options = [TRACK_AXES, "trial,time,variable"]
    else:
        options = ["trial,time,agent,coordinate"]
    question = f"Which axis of the array of shape {shape} is time?"
    raise DataError(f"{question} Pass ", either("axes", *options))
