"""Files that each format's own library wrote give the numbers that went in."""

import sys

import h5py
import mne
import numpy as np
import pandas as pd
import pytest
import scipy.io
from numpy.testing import assert_allclose, assert_array_equal

import gemergence as ge
from gemergence import io as tables
from gemergence.series.inputs import as_recording

NAMES = ["Fz", "Cz", "Pz"]
TRIALS = np.random.default_rng(0).normal(size=(12, 100, 3)).round(4)
FRAME = pd.DataFrame(TRIALS.reshape(-1, 3), columns=NAMES)
INFO = mne.create_info(NAMES, 100, "eeg")

mne.set_log_level("error")


def raw():
    return mne.io.RawArray(1e-5 * FRAME.to_numpy().T, INFO)


def write_hdf5(path, attributes=(), **arrays):
    with h5py.File(path, "w", userblock_size=512) as file:
        file.update(arrays)
        file.attrs.update(attributes)


def write_matlab_73(path):
    """Version 7.3 is HDF5 with the axes reversed, after a header of 128 bytes."""
    write_hdf5(path, values=FRAME.to_numpy().T)
    with h5py.File(path, "a") as file:
        file["values"].attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


WRITERS = {
    **{
        f"a.csv.{end}": lambda p: FRAME.to_csv(p, index=False) for end in ("gz", "bz2", "xz", "zip")
    },
    "a.parquet": FRAME.to_parquet,
    "a.feather": FRAME.to_feather,
    "a.xlsx": lambda path: FRAME.to_excel(path, engine="xlsxwriter"),
    "columns.npz": lambda path: np.savez(path, **FRAME, fps=[100], limits=np.ones((4, 2))),
    "columns.mat": lambda path: scipy.io.savemat(path, {**FRAME.to_dict("list"), "Fs": 100}),
    "struct.mat": lambda path: scipy.io.savemat(
        path, {"EEG": {"data": FRAME.to_numpy().T, "srate": 100, "labels": NAMES}}
    ),
    "new.mat": write_matlab_73,
    "a.h5": lambda path: write_hdf5(
        path, {"sampling_rate": 100}, **{"run/values": FRAME.to_numpy(), "channels": NAMES}
    ),
    "records.hdf5": lambda path: write_hdf5(path, table=FRAME.to_records(index=False)),
    "a_raw.fif": lambda path: raw().save(path),
    "a_raw.fif.gz": lambda path: raw().save(path),
    "a.edf": lambda path: raw().export(path),
}
STATES_RATE = ("columns", "struct", "a.h5", "a_raw", "a.edf")


@pytest.mark.parametrize("name", WRITERS)
def test_a_format_gives_the_table_and_its_rate(tmp_path, command, name):
    WRITERS[name](path := tmp_path / name)
    table = ge.read_table(path)
    assert list(table) == (["X1", "X2", "X3"] if name == "new.mat" else NAMES)
    assert_allclose(table / table.std(), FRAME / FRAME.std(), atol=2e-4)
    assert as_recording(table).sampling_rate == (100 if name.startswith(STATES_RATE) else None)
    values = [row["value"] for row in command(path, "--order 1 --test F")["results"]]
    assert_allclose(values, np.ravel(ge.granger(FRAME, order=1, test="F").value), atol=1e-5)


@pytest.mark.parametrize("name", WRITERS)
def test_a_damaged_file_gets_one_line(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    for content in (path.read_bytes()[:150], b"", b"a,b\n1,2\n"):
        path.write_bytes(content)
        with pytest.raises(ge.DataError, match=r"^[^\n]*$"):
            ge.read_table(path)


@pytest.mark.parametrize(
    ("name", "library", "extra"),
    [
        ("a.edf", "mne", "neuro"),
        ("a.slp", "sleap_io", "pose"),
        ("a.h5", "h5py", "formats"),
        ("a.parquet", "pyarrow", "formats"),
    ],
)
def test_a_missing_extra_gets_one_line(monkeypatch, saved, command, name, library, extra):
    monkeypatch.setitem(sys.modules, library, None)
    assert f'pip install "gemergence[{extra}]"' in command(saved("", name))


def test_epochs_in_a_file_are_trials(tmp_path):
    mne.EpochsArray(TRIALS.transpose(0, 2, 1), INFO).save(path := tmp_path / "a-epo.fif")
    assert_allclose(ge.read_table(path).loc[4], TRIALS[4], atol=1e-6)


def test_a_recordings_marks_are_kept_in_its_file(tmp_path, command):
    marked = raw().set_annotations(mne.Annotations(2, 1, "BAD_move"))
    marked.info["bads"] = ["Cz"]
    marked.save(path := tmp_path / "a_raw.fif")
    assert as_recording(ge.read_table(path)).lengths.tolist() == [200, 900]
    assert " ".join(command(path)["notes"]).count("marked bad: 'Cz'") == 1


def test_matlabs_cells_and_lists_of_channels(tmp_path):
    cells, channels = np.empty(12, object), np.array([(n,) for n in NAMES], [("labels", object)])
    cells[:] = list(TRIALS.transpose(0, 2, 1))
    field_trip = {"data": {"trial": cells, "label": np.array(NAMES, object), "fsample": 100}}
    eeglab = {"EEG": {"data": TRIALS.T, "chanlocs": channels, "times": np.arange(100.0)}}
    for content in (field_trip, eeglab):
        scipy.io.savemat(tmp_path / "a.mat", content)
        table = ge.read_table(tmp_path / "a.mat")
        assert list(table) == NAMES
        assert_array_equal(table.loc[4], TRIALS[4])


@pytest.mark.parametrize(
    ("shape", "axes"),
    [((32, 384, 80), "variable,time,trial"), ((40, 128, 100), "trial,variable,time")],
)
def test_an_array_that_eeglab_or_mne_could_have_made_is_refused(tmp_path, command, shape, axes):
    np.save(path := tmp_path / "a.npy", array := np.zeros(shape, "f2"))
    assert f"--axes {axes}" in command(path)
    with pytest.raises(ge.DataError, match=axes):
        ge.read_table(array)
    assert ge.read_table(path, axes=axes).shape[1] == shape[axes.split(",").index("variable")]


def test_pandas_hdf5_is_a_pickle_and_needs_leave(tmp_path):
    FRAME.to_hdf(path := tmp_path / "a.h5", key="table")
    with pytest.raises(ge.DataError, match="allow_pickle=True"):
        ge.read_table(path)
    assert_array_equal(ge.read_table(path, allow_pickle=True), FRAME)


def test_parquet_keeps_its_index_and_shows_its_holes(tmp_path):
    FRAME.set_axis(pd.date_range("2020", periods=1200)).drop("2020-02-01").to_parquet(
        tmp_path / "a.pq"
    )
    assert as_recording(ge.read_table(tmp_path / "a.pq")).lengths.tolist() == [31, 1168]


@pytest.mark.parametrize("name", ["a.csv.gz", "a.csv.zip", "a.npz", "a.h5", "a.parquet"])
def test_the_limit_is_on_the_unpacked_size(tmp_path, monkeypatch, name):
    zeros, path = pd.DataFrame(np.zeros((50_000, 2))).add_prefix("v"), tmp_path / name
    if name == "a.h5":
        with h5py.File(path, "w") as file:
            file.create_dataset("data", data=zeros, compression="gzip")
    else:
        writers = {".npz": lambda p: np.savez_compressed(p, zeros), ".parquet": zeros.to_parquet}
        writers.get(path.suffix, lambda p: zeros.to_csv(p, index=False))(path)
    monkeypatch.setattr(tables, "MAX_BYTES", 100_000)
    assert path.stat().st_size < 100_000
    with pytest.raises(ge.DataError, match="the limit"):
        ge.read_table(path)


def test_several_files_are_trials(saved, tmp_path, command):
    paths = [saved(FRAME[100 * n : 100 * n + 100], f"take{n}.csv") for n in range(3)]
    for given in (paths, tmp_path / "take*.csv"):
        assert_array_equal(ge.read_table(given).loc["take1"], TRIALS[1])
        assert as_recording(ge.read_table(given)).lengths.tolist() == [100] * 3
    assert "would replace the data" in command(tmp_path / "take*.csv", f"-o {paths[1]}")
    saved(FRAME[["Fz", "Cz"]], "take9.csv")
    with pytest.raises(ge.DataError, match=r"take9\.csv has other columns"):
        ge.read_table(tmp_path / "take*.csv")
