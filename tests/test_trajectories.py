from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import gemergence as ge
from gemergence import trajectories
from gemergence.errors import DataError

POSITIONS = np.random.default_rng(0).normal(size=(40, 3, 2)).cumsum(axis=0)
TRIALS = np.random.default_rng(1).normal(size=(5, 30, 2))


def long_table(positions):
    frames, agents = np.indices(positions.shape[:2]).reshape(2, -1)
    x, y = positions.reshape(-1, 2).T
    return pd.DataFrame({"id": agents, "frame": frames, "y/m": y, "x/m": x, "z/m": 1.7 + agents})


def as_frame(trials):
    index = pd.MultiIndex.from_product(map(range, trials.shape[:2]), names=["trial", "time"])
    return pd.DataFrame(trials.reshape(-1, trials.shape[2]), index)


def test_distances_of_agents_and_centre():
    table = trajectories.series([[[4, 5], [-2, 5]]], origin=(1, 1), names=["a", "b"])
    assert table.to_dict("records") == [{"a": 5, "b": 5, "centre": 4}]
    first = trajectories.series(POSITIONS, (0, 0), centre=lambda positions: positions[:, 0])
    np.testing.assert_array_equal(first["centre"], first["agent 0"])


def test_a_missing_agent_is_a_gap_in_the_centre_until_filled():
    positions = np.arange(10.0)[:, None, None] * [[3, 4], [6, 8]]
    whole = trajectories.series(positions, (0, 0))
    positions[4:6, 0] = np.nan
    assert trajectories.series(positions, (0, 0), fill=1).isna().sum().tolist() == [2, 0, 2]
    pd.testing.assert_frame_equal(trajectories.series(positions, (0, 0), fill=2), whole)
    assert np.isnan(positions).sum() == 4


def test_series_never_reach_across_trials():
    options = {"origin": (1, 2), "smooth": 3, "difference": True}
    table = trajectories.series([POSITIONS[:25], POSITIONS[25:]], **options)
    assert table.index.name == "trial"
    np.testing.assert_array_equal(table.loc[1], trajectories.series(POSITIONS[25:], **options))
    assert table["centre"].isna().sum() == 6


def test_bad_positions_and_origins():
    with pytest.raises(DataError, match="origin needs 2"):
        trajectories.series(POSITIONS, 0)
    with pytest.raises(DataError, match=r"\(time, agent, coordinate\)"):
        trajectories.series(POSITIONS.T, (0, 0))
    with pytest.raises(DataError, match="smooth must be"):
        trajectories.series(POSITIONS, (0, 0), smooth=0)


def test_long_table_with_lost_rows_and_a_height():
    table = long_table(POSITIONS).query("frame != 7 and (id != 1 or frame < 30)")
    tracks = trajectories.from_table(table.sample(frac=1, random_state=0))
    expected = POSITIONS.copy()
    expected[7] = expected[30:, 1] = np.nan
    np.testing.assert_array_equal(tracks.positions, expected)
    assert tracks.coordinates == ["x/m", "y/m"]
    assert tracks.longest(2).agents == ["0", "2"]
    np.testing.assert_array_equal(tracks.longest(2).positions, expected[:, [0, 2]])


def test_long_table_with_trials_and_names_of_its_own():
    table = pd.concat(
        [long_table(POSITIONS).assign(trial=0), long_table(-POSITIONS[:9]).assign(trial=1)]
    )
    table = table.rename(columns={"id": "who", "x/m": "east", "y/m": "north", "z/m": "height"})
    first, second = trajectories.from_table(table, ["east", "north"], agent="who").positions
    np.testing.assert_array_equal(first, POSITIONS)
    np.testing.assert_array_equal(second, -POSITIONS[:9])
    with pytest.raises(DataError, match="coordinates="):
        trajectories.from_table(table, agent="who")


@settings(max_examples=60, deadline=None)
@given(arrays(bool, 30), st.integers(0, 4), st.integers(1, 4))
def test_prepare_matches_pandas(lost, fill, smooth):
    column = pd.Series(TRIALS[0, :, 0]).mask(lost)
    gap_length = column.isna().groupby(column.notna().cumsum()).transform("sum")
    filled = column.fillna(column.interpolate(limit_area="inside").where(gap_length <= fill))
    result = trajectories.prepare(column.to_frame(), fill=fill, smooth=smooth, difference=True)
    np.testing.assert_allclose(result[0], filled.rolling(smooth).mean().diff(), atol=1e-12)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (trajectories.remove_evoked, TRIALS - TRIALS.mean(axis=0)),
        (
            lambda data: trajectories.prepare(data, difference=True),
            np.diff(TRIALS, axis=1, prepend=np.nan),
        ),
    ],
)
def test_every_form_of_trials_gives_the_same(change, expected):
    frames = [pd.DataFrame(trial) for trial in TRIALS]
    frames[1] = frames[1][[1, 0]]
    interleaved = as_frame(TRIALS).sort_index(level="time")
    for result in (change(TRIALS), change(list(TRIALS)), change(frames)):
        np.testing.assert_allclose(result, expected, atol=1e-14)
    np.testing.assert_allclose(change(interleaved).sort_index(), as_frame(expected), atol=1e-14)


def test_evoked_response_is_aligned_by_time_when_a_trial_starts_late():
    response = np.tile(TRIALS[:1], (4, 1, 1))
    residuals = trajectories.remove_evoked(as_frame(response).drop([(2, 0), (2, 1)]))
    np.testing.assert_allclose(residuals, 0, atol=1e-14)


def test_evoked_response_needs_company():
    longer, _ = trajectories.remove_evoked([TRIALS[0], TRIALS[1, :20]])
    assert np.isnan(longer[:, 0]).tolist() == [False] * 20 + [True] * 10
    with pytest.raises(DataError, match="only one"):
        trajectories.remove_evoked(TRIALS[0])


@pytest.mark.parametrize("form", ["{axis}{agent}", "{axis}_{agent}", "{agent}.{axis}"])
def test_a_table_with_columns_for_each_agent(form):
    names = [form.format(axis=axis, agent=agent) for agent in (1, 2, 10) for axis in "XY"]
    table = pd.DataFrame(POSITIONS.reshape(40, 6), columns=names)
    tracks = trajectories.from_table(table)
    assert tracks.agents == ["1", "2", "10"]
    np.testing.assert_array_equal(tracks.positions, POSITIONS)
    halves = trajectories.from_table(table.assign(trial=np.arange(40) // 20)).positions
    np.testing.assert_array_equal(halves, POSITIONS.reshape(2, 20, 3, 2))
    with pytest.raises(DataError, match="agent="):
        trajectories.from_table(table.iloc[:, 1:])


@pytest.mark.parametrize(
    "form",
    [
        lambda frame: frame.reset_index("trial"),
        lambda frame: frame.reset_index("trial").rename(columns={"trial": "Trial"}),
        lambda frame: frame.rename_axis(["TRIAL", "time"]),
        lambda frame: frame.rename(index={0: 1, 1: 0, 2: 1, 3: 0, 4: 1}, level="trial"),
        lambda frame: frame.sort_index(level="time").reset_index("trial"),
    ],
)
def test_preprocessing_sees_the_same_trials_as_the_measures(form):
    data = form(as_frame(TRIALS))
    for change in (trajectories.remove_evoked, partial(trajectories.prepare, difference=True)):
        changed = change(data)
        assert changed.index.equals(data.index)
        assert changed.columns.equals(data.columns)
        ours, plain = (ge.granger(d, order=1, test="F") for d in (changed, change(TRIALS)))
        assert ours.n_obs == plain.n_obs
        np.testing.assert_allclose(ours.value, plain.value, atol=1e-12)


@pytest.mark.parametrize(
    "call",
    [
        partial(trajectories.prepare, difference=True),
        trajectories.remove_evoked,
        lambda data: trajectories.remove_evoked(list(data)),
        lambda data: trajectories.series(data.transpose(1, 0, 2), (0, 0)),
        lambda data: ge.granger(data, order=1).value,
        lambda data: (
            ge.agent_null(
                data.reshape(-1, 2, 1), lambda p: p[..., 0], macro=0, order=1, surrogates=19
            ).null
        ),
    ],
)
def test_a_mask_is_a_gap_everywhere(call):
    hidden = np.zeros(TRIALS.shape, dtype=bool)
    hidden[2, 10:13, 1] = True
    masked = np.ma.masked_array(np.where(hidden, 1e6, TRIALS), hidden)
    np.testing.assert_array_equal(call(masked), call(np.where(hidden, np.nan, TRIALS)))


def test_prepared_data_keeps_its_form():
    column = TRIALS[0, :, 0]
    assert trajectories.prepare(column, smooth=2).shape == (30,)
    assert trajectories.prepare(pd.Series(column, name="x"), smooth=2).name == "x"
    assert trajectories.prepare({"x": column}, smooth=2).columns.tolist() == ["x"]
