"""NumPy's .npy and .npz files, and the meaning of their axes."""

import pickle
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gemergence.errors import DataError

_SYNONYMS = {"channel": "variable", "sample": "time", "frame": "time", "epoch": "trial"}
_LAYOUTS = [
    {"time"},
    {"time", "variable"},
    {"trial", "time", "variable"},
    {"time", "agent", "coordinate"},
    {"trial", "time", "agent", "coordinate"},
]
_ORDER = ["trial", "agent", "time", "variable", "coordinate"]
_NAME_KEYS = ["channels", "ch_names", "names", "columns", "variables"]


class Stored(NamedTuple):
    """An array, with whatever its file says of the variables' names and the axes."""

    array: np.ndarray
    names: list[str]
    axes: str | None = None


def load(path: Path, key: str | None, allow_pickle: bool, limit: int) -> Stored:
    """Load the file's array. `limit` bounds the unpacked size in bytes."""
    try:
        with path.open("rb") as file:
            content = np.load(file, allow_pickle=allow_pickle)
            if isinstance(content, np.lib.npyio.NpzFile):
                if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > limit:
                    raise DataError(f"The file unpacks to over {limit / 1e9:g} GB, the limit")
            elif isinstance(content, np.ndarray) and content.shape == ():
                content = content.item()
            if not isinstance(content, Mapping):
                return Stored(np.asarray(content), [])
            names = [content[name] for name in _NAME_KEYS if name in content]
            labels = np.ravel(names[0]).astype(str).tolist() if names else []
            key = _choose(content, key)
            axes = "time,agent,coordinate" if key == "trajectories" else None  # idtracker.ai's
            return Stored(np.asarray(content[key]), labels, axes)
    except DataError:
        raise
    except ValueError as error:
        if "Object arrays" in str(error):
            raise DataError(
                "The file holds pickled objects, and loading them can run any code. "
                "If you trust its source, pass allow_pickle=True"
            ) from None
        raise DataError("The file is damaged, or is not a NumPy array") from None
    except (EOFError, ImportError, MemoryError, pickle.PickleError) as error:
        raise DataError(f"The file can't be loaded: {error}") from None
    except (zipfile.BadZipFile, zlib.error) as error:
        raise DataError(f"The file is damaged: {error}") from None


def _choose(content: Mapping[str, Any], key: str | None) -> str:
    if key is None:
        found = [name for name in ("trajectories", "data") if name in content]
        found = found or [name for name in content if np.ndim(content[name]) > 1]
    else:
        found = [key] if key in content else []
    if len(found) != 1:
        raise DataError(f"The file holds {', '.join(map(repr, content))}. Choose one with key=")
    return found[0]


def to_table(
    array: np.ndarray, names: list[str], axes: str | None, notes: list[str]
) -> pd.DataFrame:
    """A table indexed by whichever of trial, agent and time the array has."""
    if array.dtype.kind not in "biuf" or array.size == 0 or not 1 <= array.ndim <= 4:
        raise DataError(
            f"The file holds {array.dtype} of shape {array.shape}, not a series of real numbers"
        )
    meanings = _parse(axes, array.shape) if axes else _infer(array.shape, len(names))
    if array.ndim > 2:
        sizes = zip(array.shape, meanings, strict=True)
        notes.append(f"Read the array as {' × '.join(f'{axis} ({n})' for n, axis in sizes)}.")
    if array.ndim == 1:
        array, meanings = array[:, None], ["time", "variable"]
    *levels, last = sorted(meanings, key=_ORDER.index)
    array = array.transpose([meanings.index(axis) for axis in [*levels, last]])

    width = array.shape[-1]
    if last == "coordinate" and width <= 3:
        names = ["x", "y", "z"][:width]
    elif len(names) != width:
        names = [f"X{i + 1}" for i in range(width)]
    index = pd.RangeIndex(len(array), name="time")
    if len(levels) > 1:
        index = pd.MultiIndex.from_product([range(n) for n in array.shape[:-1]], names=levels)
    return pd.DataFrame(array.reshape(-1, width), index=index, columns=names, copy=False)


def _parse(axes: str, shape: tuple[int, ...]) -> list[str]:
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


def _infer(shape: tuple[int, ...], names: int) -> list[str]:
    """The axes, where the shape leaves no real doubt. `names` counts the variables' names."""
    named = [axis for axis, size in enumerate(shape) if size == names]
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
            options = ["time,agent,coordinate", "trial,time,variable"]
    else:
        options = ["trial,time,agent,coordinate"]
    choices = " or ".join(f"axes={option!r}" for option in options)
    raise DataError(f"Which axis of the array of shape {shape} is time? Pass {choices}")
