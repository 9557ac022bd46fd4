"""MNE's and xarray's own objects give what their numbers give as a plain array."""

from functools import partial

import mne
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

import gemergence as ge
from gemergence.series.inputs import as_recording

NAMES = ["Fz", "Cz", "Pz"]
NOISE = np.random.default_rng(0).normal(size=(6, 201, 3))
TRIALS = NOISE[:, 1:] + 0.5 * NOISE[:, :-1, ::-1]  # (trial, time, variable)
SERIES = TRIALS.reshape(-1, 3)

pytestmark = pytest.mark.filterwarnings("ignore::gemergence.UnreliableResultWarning")
mne.set_log_level("error")


def raw_of(values=SERIES, names=NAMES, types="eeg", rate=250, **options):
    return mne.io.RawArray(values.T.copy(), mne.create_info(names, rate, types), **options)


def epochs_of(values=TRIALS, names=NAMES):
    return mne.EpochsArray(values.transpose(0, 2, 1), mne.create_info(names, 250, "eeg"), tmin=-0.2)


def frames_of(trials):
    return [pd.DataFrame(trial, columns=NAMES) for trial in trials]


def array_of(trials=TRIALS):
    coordinates = {"channel": NAMES, "times": np.arange(200) / 250}
    array = xr.DataArray(trials, coordinates, ["epochs", "times", "channel"])
    return array.transpose("channel", "epochs", "times")


OBJECTS = {
    "Raw": (raw_of, [SERIES]),
    "Epochs": (epochs_of, TRIALS),
    "Evoked": (lambda: epochs_of().average(), [TRIALS.mean(axis=0)]),
    "list of Raw": (lambda: [raw_of(trial) for trial in TRIALS], TRIALS),
    "DataArray": (array_of, TRIALS),
    "Dataset": (lambda: array_of().to_dataset("channel"), TRIALS),
    "list of DataArray": (lambda: list(array_of().transpose("epochs", ...)), TRIALS),
}
MEASURES = {
    "granger": ge.granger,
    "causality": partial(ge.causality, source="Pz", target="Fz"),
    "autonomy": partial(ge.autonomy, target="Cz"),
    "emergence": partial(ge.emergence, macro="Cz"),
    "psi": partial(ge.psi, macro="Cz"),
    "dynamical_dependence": partial(ge.dynamical_dependence, macro="Cz"),
    "direction": ge.direction,
    "partial_granger": partial(ge.partial_granger, source="Pz", target="Fz"),
    "transfer_entropy": partial(ge.transfer_entropy, surrogates=0),
    "find_macro": lambda data: ge.find_macro(data, dimension=1),
    "windows": lambda data: ge.windows(data, ge.granger, size=150, step=2000, order=1),
    "interval": lambda data: ge.interval(data, ge.autonomy, target="Cz", order=1),
}


@pytest.mark.parametrize("kind", OBJECTS)
def test_an_object_brings_its_names_trials_and_rate(kind):
    make, trials = OBJECTS[kind]
    recording, expected = as_recording(make()), as_recording(frames_of(trials))
    assert recording.names.tolist() == NAMES
    assert recording.sampling_rate == 250
    assert_array_equal(recording.lengths, expected.lengths)
    assert_allclose(recording.values, expected.values, atol=1e-12)


@pytest.mark.parametrize("kind", ["Epochs", "Dataset"])
@pytest.mark.parametrize("measure", MEASURES)
def test_every_measure_takes_an_object(measure, kind):
    result, expected = MEASURES[measure](OBJECTS[kind][0]()), MEASURES[measure](frames_of(TRIALS))
    assert_allclose(result.value, expected.value, atol=1e-9)


@pytest.mark.parametrize("kind", ["Raw", "Epochs", "DataArray"])
def test_spectra_come_out_in_hz(kind):
    make, trials = OBJECTS[kind]
    spectrum = ge.spectral(make(), order=1)
    expected = ge.spectral(frames_of(trials), order=1, sampling_rate=250)
    assert spectrum.frequencies[-1] == 125
    assert_allclose(spectrum.band(8, 13).value, expected.band(8, 13).value)


def test_many_channels_and_few_samples_are_not_transposed(rng):
    names = [f"E{n}" for n in range(61)]
    recording = as_recording(raw_of(rng.normal(size=(50, 61)), names))
    assert recording.values.shape == (61, 50)
    assert recording.names.tolist() == names


def test_bad_channels_and_triggers_are_left_out_and_named(rng):
    values = np.column_stack([SERIES, rng.normal(size=(1200, 2))])
    raw = raw_of(values, [*NAMES, "STI", "EOG"], ["eeg"] * 3 + ["stim", "eog"])
    raw.info["bads"] = ["Cz"]
    for data in (raw, mne.make_fixed_length_epochs(raw, 0.8)):
        recording = as_recording(data)
        assert recording.names.tolist() == ["Fz", "Pz"]
        assert "marked bad: 'Cz'" in recording.notes[0]
        assert "'STI' and 'EOG'" in recording.notes[1]


@pytest.mark.parametrize("measure", [name for name in MEASURES if name != "windows"])
def test_every_result_says_what_was_left_out(measure):
    raw = raw_of(np.column_stack([SERIES, SERIES[::-1, 0]]), [*NAMES, "Oz"])
    raw.info["bads"] = ["Oz"]
    result = MEASURES[measure](raw)
    assert "marked bad: 'Oz'" in " ".join(str(getattr(result, "result", result)).split())


def test_channels_of_any_type_or_name_count_if_there_are_no_others():
    raw = raw_of(np.round(SERIES), ["time", "run", "EMG"], ["misc", "misc", "emg"])
    assert as_recording(raw).names.tolist() == ["time", "run", "EMG"]


@pytest.mark.parametrize("first_sample", [0, 500])
def test_a_bad_segment_is_a_gap(first_sample):
    raw = raw_of(first_samp=first_sample)
    raw.set_annotations(mne.Annotations([1, 3], [0.4, 0.4], ["BAD_blink", "stimulus"]))
    recording = as_recording(raw)
    assert (recording.starts.tolist(), recording.lengths.tolist()) == ([0, 350], [250, 850])
    assert np.isfinite(raw.get_data()).all()


def test_no_lag_crosses_the_join_of_two_recordings():
    joined = mne.concatenate_raws([raw_of(TRIALS[0], first_samp=70), raw_of(TRIALS[1])])
    assert as_recording(joined).lengths.tolist() == [200, 199]
    assert np.isfinite(joined.get_data()).all()


def test_dropped_epochs_stay_out_and_the_rest_keep_their_numbers():
    assert as_recording(epochs_of().drop([1, 2])).trial_names.tolist() == [0, 3, 4, 5]


def test_the_rate_survives_reading_preparing_and_thinning():
    table = ge.read_table(epochs_of())
    assert table.attrs["sampling_rate"] == 250
    assert as_recording(ge.trajectories.prepare(table, difference=True)).sampling_rate == 250
    assert as_recording(ge.trajectories.remove_evoked(epochs_of())).sampling_rate == 250
    assert as_recording(table.iloc[::2]).sampling_rate == 125
    assert as_recording(table.iloc[::2].reset_index(drop=True)).sampling_rate is None


def test_trials_at_different_rates_are_refused():
    with pytest.raises(ge.DataError, match="different sampling rates"):
        ge.granger([raw_of(), raw_of(rate=500)])


@pytest.mark.parametrize(
    ("time", "attributes", "rate"),
    [
        (pd.date_range("2024", periods=1200, freq="4ms"), {}, 250),
        (pd.to_timedelta(np.arange(1200) * 4, "ms"), {}, 250),
        (("time", np.arange(1200) * 4, {"units": "ms"}), {}, 250),
        (np.arange(1200), {"fps": 30}, 30),
        (np.arange(1200) / 15, {"fps": 30, "time_unit": "seconds"}, 15),
        (np.arange(1200), {}, None),
        (pd.date_range("2024", periods=1200), {}, None),
    ],
)
def test_an_array_states_its_rate_in_several_ways(time, attributes, rate):
    array = xr.DataArray(SERIES, {"time": time}, ["time", "site"], attrs=attributes)
    assert as_recording(array).sampling_rate == rate


def test_an_arrays_skipped_times_are_gaps_and_its_time_must_be_named():
    assert as_recording(array_of().drop_isel(times=[50, 51])).lengths.tolist() == [50, 148] * 6
    with pytest.raises(ge.DataError, match="is named as time"):
        ge.granger(xr.DataArray(SERIES))


@pytest.fixture
def poses(rng):
    """A dataset as the package movement lays it out, with the noses' positions."""
    position = rng.normal(size=(120, 2, 2, 3)).cumsum(axis=0)
    confidence = np.full((120, 2, 3), 0.9)
    confidence[7, 0, 1] = 0.1
    dims = ["time", "space", "keypoints", "individuals"]
    dataset = xr.Dataset(
        {"position": (dims, position), "confidence": (dims[:1] + dims[2:], confidence)},
        dict(
            zip(dims, [np.arange(120) / 30, ["x", "y"], ["nose", "tail"], list("abc")], strict=True)
        ),
        {"fps": 30, "time_unit": "seconds"},
    )
    return dataset, position[:, :, 0].transpose(0, 2, 1).copy()


def test_poses_are_read_by_their_dimensions(poses):
    dataset, noses = poses
    assert as_recording(dataset).names[:3].tolist() == ["a.nose.x", "a.nose.y", "a.tail.x"]
    assert as_recording(dataset).n_variables == 12
    with pytest.raises(ge.DataError, match="part='nose' or part='tail'"):
        ge.trajectories.from_table(dataset)
    tracks = ge.trajectories.from_table(dataset, part="nose")
    assert tracks.agents == ["a", "b", "c"]
    assert_array_equal(tracks.positions, noses)

    expected = ge.trajectories.series(noses, (0, 0))
    for chosen in (dataset.sel(keypoints="nose"), dataset.position.sel(keypoints=["nose"])):
        assert_allclose(ge.trajectories.series(chosen, (0, 0)), expected)
    with pytest.raises(ge.DataError, match="Choose a body part"):
        ge.trajectories.series(dataset, (0, 0))

    noses[7, 1] = np.nan
    table = ge.read_table(dataset, min_confidence=0.5)
    assert_array_equal(ge.trajectories.from_table(table, part="nose").positions, noses)
