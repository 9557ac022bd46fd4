"""Each kind of file, opened by its usual library."""

import bz2
import gzip
import lzma
import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gemergence.errors import DataError, Remedy
from gemergence.io import arrays
from gemergence.runtime.silence import ignoring
from gemergence.series.labelled import objects
from gemergence.series.labelled.refusals import either

_EXTRAS = {"mne": "neuro", "sleap_io": "pose"}  # Every other library is in the extra "formats".
_UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SAVE_AS_TEXT = {".xls", ".xlsb", ".ods", ".numbers", ".json", ".pkl", ".pickle", ".rds", ".rdata"}
_RECORDING = re.compile(r".*\.(fif|fif\.gz|edf|bdf|gdf|vhdr|set|cnt|mff|ds|sqd|con|cdt|snirf|lay)")


@dataclass(frozen=True)
class Source:
    """A file, with the options of `read_table` that say how to open it."""

    path: Path
    limit: int  # On its unpacked size, in bytes.
    encoding: str
    sheet: str | None
    key: str | None
    axes: str | None
    allow_pickle: bool


def load(source: Source) -> pd.DataFrame | tuple[str, str | None]:
    """The file's table or, if that is yet to be parsed, its text and any known separator."""
    name, suffix = source.path.name.lower(), source.path.suffix.lower()
    if suffix in _SAVE_AS_TEXT:
        raise DataError(f"Can't read {suffix} files. Save the data as CSV, .xlsx or Parquet")
    with _refusing_damage(source.path):
        _refuse_size(source.path.stat().st_size, source)
        if suffix in (".xlsx", ".xlsm"):
            from gemergence.io import spreadsheet  # openpyxl is slow to import.

            _refuse_large_archive(source)
            return spreadsheet.to_text(source.path, source.sheet), "\t"
        if _RECORDING.fullmatch(name):
            return _recording(source)
        if suffix in _READERS:
            return _READERS[suffix](source)
        return _text(source), None


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    """Libraries fail on a damaged file in any number of ways. Each becomes a `DataError`."""
    try:
        with ignoring(Warning):
            yield
    except (DataError, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.strerror and error.filename:
            raise DataError(f"Can't read {error.filename}: {error.strerror}") from None
        cause = " ".join(str(error).split())[:150] or type(error).__name__
        kind = path.suffix.lower()
        raise DataError(f"The file is damaged, or is not a readable {kind} file: {cause}") from None


def _library(name: str, source: Source) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise DataError(
            f"Reading this {source.path.suffix} file needs {name}. Install it with: "
            f'pip install "gemergence[{_EXTRAS.get(name, "formats")}]"'
        ) from None


def _refuse_size(size: int, source: Source) -> None:
    if size > source.limit:
        raise DataError(f"The file holds over {source.limit / 1e9:g} GB, the limit")


def _refuse_large_archive(source: Source) -> None:
    with zipfile.ZipFile(source.path) as archive:
        _refuse_size(sum(part.file_size for part in archive.infolist()), source)


def _text(source: Source) -> str:
    content = _unpacked(source)
    try:
        text = content.decode(source.encoding)
    except (UnicodeError, LookupError):
        is_utf16 = content[:2] in (b"\xff\xfe", b"\xfe\xff")
        raise DataError(
            f"The file is not {source.encoding.removesuffix('-sig')} text, and its suffix names no "
            "other format. Save it as UTF-8, or name its encoding, such as ",
            either("encoding", "utf-16" if is_utf16 else "cp1252"),
        ) from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _unpacked(source: Source) -> bytes:
    suffix = source.path.suffix.lower()
    if suffix == ".zip":
        _refuse_large_archive(source)
        with zipfile.ZipFile(source.path) as archive:
            names = [n for n in archive.namelist() if not (n.endswith("/") or "__MACOSX" in n)]
            return archive.read(arrays.chosen(source.key, names, names))
    if suffix not in _UNPACKERS:
        return source.path.read_bytes()
    pieces, size = [], 0
    with _UNPACKERS[suffix](source.path) as file:
        while piece := file.read(2**24):
            pieces.append(piece)
            _refuse_size(size := size + len(piece), source)
    return b"".join(pieces)


def _columnar(source: Source) -> pd.DataFrame:
    _library("pyarrow", source)
    if source.path.suffix.lower() == ".feather":
        return pd.read_feather(source.path)
    described = import_module("pyarrow.parquet").read_metadata(source.path)
    _refuse_size(8 * described.num_rows * described.num_columns, source)
    return pd.read_parquet(source.path)


def _pickles(source: Source) -> DataError:
    return DataError(
        "The file holds pickled objects, and loading them can run any code. "
        "If you trust its source, pass ",
        Remedy("allow_pickle", True),
    )


def _numpy(source: Source) -> pd.DataFrame:
    if zipfile.is_zipfile(source.path):
        _refuse_large_archive(source)
    try:
        with source.path.open("rb") as file:
            content = np.load(file, allow_pickle=source.allow_pickle)
            if isinstance(content, np.ndarray) and content.shape == ():
                content = content.item()
            return arrays.to_table(content, source.key, source.axes)
    except ValueError as error:
        raise _pickles(source) if "Object arrays" in str(error) else error from None


def _matlab(source: Source) -> pd.DataFrame:
    from scipy.io import matlab

    if matlab.matfile_version(str(source.path))[0] == 2:  # Version 7.3, which is HDF5.
        content = _library("pymatreader", source).read_mat(source.path)
    else:
        shapes = [shape for _, shape, _ in matlab.whosmat(str(source.path))]
        _refuse_size(sum(np.prod(shape, dtype=float) for shape in shapes), source)
        content = matlab.loadmat(str(source.path), simplify_cells=True)
    return arrays.to_table(dict(_flattened(content)), source.key, source.axes)


def _flattened(content: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, np.ndarray]]:
    """The arrays in nested structures, under names such as "EEG/data". Equal cells are stacked."""
    for name, value in content.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}/")
        elif isinstance(value, list) and value and all(isinstance(v, Mapping) for v in value):
            fields = {field: [entry.get(field) for entry in value] for field in value[0]}
            yield from _flattened(fields, f"{prefix}{name}/")
        elif not name.startswith("__"):
            is_cell = isinstance(value, list) or getattr(value, "dtype", None) == np.dtype(object)
            if not is_cell or len({np.shape(cell) for cell in value}) == 1:
                yield prefix + name, np.array(list(value) if is_cell else value)


def _hdf5(source: Source) -> pd.DataFrame:
    h5py = _library("h5py", source)
    with h5py.File(source.path, "r") as file:
        items: dict[str, Any] = {}
        file.visititems(items.__setitem__)
        datasets = {name: item for name, item in items.items() if isinstance(item, h5py.Dataset)}
        _refuse_size(sum(item.nbytes for item in datasets.values() if item.shape), source)
        tables = [name for name, item in items.items() if "pandas_type" in item.attrs]
        if not tables and "track_occupancy" not in datasets:
            return arrays.to_table(dict(file.attrs) | datasets, source.key, source.axes)
    if not tables:
        return _poses(source)
    if not source.allow_pickle:  # pandas, and so DeepLabCut, pickles the names of the columns.
        raise _pickles(source)
    _library("tables", source)
    return pd.DataFrame(pd.read_hdf(source.path, arrays.chosen(source.key, tables, tables)))


def _poses(source: Source) -> pd.DataFrame:
    """SLEAP's files, with a column for each track, node and axis. No video is opened."""
    sleap, path = _library("sleap_io", source), str(source.path.absolute())
    if source.path.suffix.lower() == ".slp":
        labels = sleap.load_slp(path, open_videos=False)
    else:
        labels = sleap.load_analysis_h5(path, video=sleap.Video("video", open_backend=False))
    if not labels.tracks and any(len(frame) > 1 for frame in labels):
        raise DataError("The file's animals have no tracks. Run SLEAP's tracker on it first")
    tracks = [track.name for track in labels.tracks] or ["animal"]
    columns = pd.MultiIndex.from_product([tracks, labels.skeleton.node_names, ["x", "y", "score"]])
    videos = [labels.numpy(video, return_confidence=True) for video in labels.videos]
    tables = [pd.DataFrame(video.reshape(len(video), -1), columns=columns) for video in videos]
    table = pd.concat(dict(enumerate(tables)), names=["trial", "frame"])
    return table if len(tables) > 1 else table.droplevel("trial")


def _recording(source: Source) -> pd.DataFrame:
    mne, path = _library("mne", source), source.path
    with mne.use_log_level("error"):
        kind = mne.what(path) if ".fif" in path.name.lower() else "raw"
        if kind == "epochs":
            recording = mne.read_epochs(path)
        elif kind == "evoked":
            evoked = {one.comment: one for one in mne.read_evokeds(path)}
            recording = evoked[arrays.chosen(source.key, list(evoked), list(evoked))]
        else:
            try:
                recording = mne.io.read_raw(path)
            except TypeError:  # One suffix serves EEGLAB for both recordings and epochs.
                if path.suffix.lower() != ".set":
                    raise
                recording = mne.read_epochs_eeglab(path)
        _refuse_size(2 * len(recording.times) * len(recording.ch_names), source)
        return objects.to_frame(recording)


_READERS = {
    **dict.fromkeys([".npy", ".npz"], _numpy),
    **dict.fromkeys([".h5", ".hdf5", ".hdf"], _hdf5),
    **dict.fromkeys([".parquet", ".pq", ".feather"], _columnar),
    ".mat": _matlab,
    ".slp": _poses,
}
