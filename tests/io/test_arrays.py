"""NumPy files: axes are never guessed, and pickles never loaded unasked."""

import numpy as np
import pytest

from gemergence.errors import DataError
from gemergence.io import read_table

TRIALS = np.random.default_rng(0).normal(size=(6, 50, 4))


@pytest.fixture
def read(tmp_path):
    def save_and_read(array, **options):
        np.save(tmp_path / "array.npy", array)
        return read_table(tmp_path / "array.npy", **options)

    return save_and_read


def test_series_tables_and_trials(read):
    assert read(TRIALS[0, :, 0]).shape == (50, 1)
    np.testing.assert_array_equal(read(TRIALS[0]), TRIALS[0])
    np.testing.assert_array_equal(read(TRIALS).xs(2, level="trial"), TRIALS[2])


def test_a_column_of_an_array_can_be_its_clock(read):
    array = np.column_stack([TRIALS[0], -np.arange(50)])
    np.testing.assert_array_equal(read(array, time="X5"), TRIALS[0, ::-1])


def test_named_fields(read):
    table = read(np.rec.fromarrays([np.arange(50)[::-1], TRIALS[0, :, 0]], names="time,a"))
    np.testing.assert_array_equal(table["a"], TRIALS[0, ::-1, 0])


@pytest.mark.parametrize(
    ("order", "axes"), [((0, 2, 1), "trial,channel,time"), ((2, 1, 0), "channels, samples, trials")]
)
def test_axes_in_another_order(read, order, axes):
    assert read(TRIALS.transpose(order), axes=axes).equals(read(TRIALS))


@pytest.mark.parametrize(
    ("shape", "hint"),
    [((4, 50), "variable,time"), ((6, 4, 50), "trial,variable,time"), ((50, 6, 2), "time,agent")],
)
def test_doubtful_axes_are_refused(read, shape, hint):
    with pytest.raises(DataError, match=hint):
        read(np.ones(shape))


def test_channel_names_settle_the_axes(tmp_path):
    path = tmp_path / "eeg.npz"
    np.savez(path, eeg=TRIALS.transpose(0, 2, 1), channels=list("abcd"), subject=np.arange(6))
    table = read_table(path)
    assert list(table) == list("abcd")
    np.testing.assert_array_equal(table.loc[3], TRIALS[3])

    np.savez(path, first=TRIALS, second=TRIALS[0])
    with pytest.raises(DataError, match=r"'first' and 'second'.*key='first'"):
        read_table(path)
    assert read_table(path, key="second").shape == (50, 4)


def test_a_pickle_is_loaded_only_when_allowed(read):
    tracked = {"trajectories": TRIALS[:, :, :2].transpose(1, 0, 2), "frames_per_second": 32}
    with pytest.raises(DataError, match="allow_pickle=True"):
        read(tracked)
    table = read(tracked, allow_pickle=True)
    np.testing.assert_array_equal(table.xs(1, level="agent"), TRIALS[1, :, :2])


def test_what_is_no_series(read, tmp_path):
    for array in (np.array(["a", "b"]), np.ones((9, 2), complex), np.ones((0, 2)), 3.0):
        with pytest.raises(DataError, match="not a series of real numbers"):
            read(array)
    with pytest.raises(DataError, match="doesn't describe"):
        read(TRIALS, axes="time,variable")
    path = tmp_path / "array.npy"
    for content in (path.read_bytes()[:200], b"", b"a,b\n1,2\n", b"PK\x03\x04 cut"):
        path.write_bytes(content)
        with pytest.raises(DataError, match=r"damaged|can't be loaded"):
            read_table(path)
