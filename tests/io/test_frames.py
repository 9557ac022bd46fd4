"""A DataFrame means what the same table means in a file."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gemergence as ge
from gemergence.series.inputs import as_recording
from gemergence.series.labelled import frames

N = 120
DATA = pd.DataFrame(np.random.default_rng(0).normal(size=(N, 2)).round(4), columns=["a", "b"])
COUNT = np.arange(N)
THIRDS, WITHIN = COUNT // 40, COUNT % 40
PLACES = np.array(["Chad", "Fiji", "Peru"])[THIRDS]
MONTHS = pd.date_range("1980", periods=480, freq="MS")
HOLED = np.where(COUNT < 50, COUNT, COUNT + 3)

# Each table's labels, and the lengths of the stretches that no lag may leave.
TABLES = {
    "epoch": ({"epoch": THIRDS}, [40] * 3),
    "Trial": ({"Trial": THIRDS}, [40] * 3),
    "subject and run": ({"subject": COUNT // 60, "run": COUNT // 30 % 2}, [30] * 4),
    "epoch and time": ({"epoch": THIRDS, "time": WITHIN / 250}, [40] * 3),
    "panel": ({"country": PLACES, "year": 1990 + WITHIN}, [40] * 3),
    "panel by year": ({"year": 1990 + COUNT // 3, "place": np.tile(list("pqr"), 40)}, [40] * 3),
    "blocks with no clock": ({"country": PLACES}, [40] * 3),
    "summers": ({"date": MONTHS[MONTHS.month.isin([6, 7, 8])]}, [3] * 40),
    "dates as text": ({"when": (MONTHS[HOLED]).strftime("%d/%m/%Y")}, [50, 70]),
    "periods": ({"quarter": pd.period_range("1990", periods=200, freq="Q")[HOLED]}, [50, 70]),
    "year and month name": (
        {"Year": MONTHS.year[HOLED], "Month": MONTHS.strftime("%b")[HOLED]},
        [50, 70],
    ),
    "skipped seconds": ({"time": HOLED / 30}, [50, 70]),
    "skipped frames": ({"frame": HOLED}, [50, 70]),
    "newest first": ({"date": MONTHS[:N][::-1]}, [N]),
    "a holiday": ({"date": pd.bdate_range("2024", periods=N + 1).delete(52)}, [52, 68]),
    **{
        f"weekdays in {zone}": ({"date": pd.bdate_range("2024", periods=N, tz=zone)}, [N])
        for zone in ("America/New_York", "Asia/Tokyo", "Europe/London")
    },
    "weekdays at the close": (
        {"date": pd.bdate_range("2024", periods=N) + pd.Timedelta(hours=16)},
        [N],
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_columns_an_index_and_a_file_agree(saved, name):
    labels, lengths = TABLES[name]
    frame = pd.DataFrame(labels).join(DATA)
    table = ge.read_table(saved(frame))
    expected = as_recording(table)
    assert expected.lengths.tolist() == lengths
    forms = [frame, frame.set_index(list(labels)), ge.read_table(frame), ge.read_table(table)]
    for form in forms:
        recording = as_recording(form)
        assert recording.names.tolist() == ["a", "b"]
        assert recording.lengths.tolist() == lengths
        assert_allclose(recording.values, expected.values, atol=1e-12)


@pytest.mark.parametrize("name", TABLES)
def test_preparing_keeps_the_form_and_crosses_no_boundary(name):
    labels, lengths = TABLES[name]
    columns = pd.DataFrame(labels).join(DATA)
    for frame in (columns, columns.set_index(list(labels))):
        changes = ge.trajectories.prepare(frame, difference=True)
        assert changes.drop(columns=["a", "b"]).equals(frame.drop(columns=["a", "b"]))
        assert changes["a"].isna().sum() == len(lengths)
        assert as_recording(changes).lengths.tolist() == [length - 1 for length in lengths]


def test_a_filled_holiday_gets_a_row_and_is_no_gap():
    frame = DATA.set_axis(TABLES["a holiday"][0]["date"])
    filled = ge.trajectories.prepare(frame, fill=1)
    assert filled.index.equals(pd.bdate_range("2024", periods=N + 1))
    assert as_recording(filled).lengths.tolist() == [N + 1]


@pytest.mark.parametrize(
    ("frame", "lengths"),
    [
        (DATA.drop([50, 51]), [50, 68]),
        (DATA.iloc[::2], [60]),
        (DATA.set_axis(np.where(COUNT < 70, 3, 9).cumsum()), [N]),
        (DATA.iloc[::-1], [N]),
        (DATA.sample(frac=1, random_state=0), [N]),
        (DATA.set_axis([f"row {n}" for n in COUNT]), [N]),
        (pd.concat([DATA[:70], DATA[70:].reset_index(drop=True)]), [70, 50]),
        (pd.concat({"first": DATA[:70], "second": DATA[70:]}), [70, 50]),
        (DATA.set_axis(pd.MultiIndex.from_arrays([THIRDS, WITHIN], names=["u", "k"])), [40] * 3),
    ],
)
def test_row_numbers_show_dropped_rows_and_joins_but_never_reorder(frame, lengths):
    recording = as_recording(frame)
    assert recording.lengths.tolist() == lengths
    first = recording.values[0, recording.is_present()] * recording.scales[0] + recording.means[0]
    assert_allclose(first, frame["a"], atol=1e-12)


def test_summers_give_only_the_pairs_of_months_that_touch(saved, command):
    frame = pd.DataFrame(TABLES["summers"][0]).join(DATA)
    assert ge.granger(frame.set_index("date"), order=1).n_obs == 80
    assert command(saved(frame), "--order 1")["results"][0]["n_obs"] == 80


def test_the_result_says_what_was_taken_as_what():
    frame = DATA.assign(
        country=PLACES, year=1990 + WITHIN, Remarks=np.where(COUNT % 9, None, "wet")
    )
    notes = " ".join(as_recording(frame).notes)
    assert "'year' as the clock; 'country' to tell trials apart" in notes
    assert "Left out the text in 'Remarks'" in notes


def test_names_that_only_sound_like_labels_stay_variables(rng):
    frame = DATA.assign(time=rng.exponential(size=N), T=rng.normal(size=N), run=rng.poisson(5, N))
    assert as_recording(frame).names.tolist() == list(frame)
    seasonal = DATA.assign(month=COUNT % 12 + 1).set_axis(MONTHS[:N])
    assert as_recording(seasonal, covariates="month").n_covariates == 1
    assert as_recording(seasonal, angles={"month": 12}).n_variables == 4


def test_names_of_several_levels_are_kept():
    frame = pd.concat({"close": DATA}, axis="columns").set_axis(TABLES["a holiday"][0]["date"])
    assert as_recording(frame).names.tolist() == [("close", "a"), ("close", "b")]


def test_an_uneven_index_is_refused_with_a_way_out(rng):
    frame = DATA.set_axis(pd.to_datetime(rng.exponential(1e9, N).cumsum()))
    with pytest.raises(ge.DataError, match=r"not evenly spaced.*time=False.*read_table"):
        ge.granger(frame)
    assert as_recording(ge.read_table(frame, time=False)).lengths.tolist() == [N]


def test_what_the_reader_was_told_holds_in_the_measures(saved):
    table = ge.read_table(saved(DATA.assign(run=THIRDS)), trial=False)
    assert as_recording(table).names.tolist() == ["a", "b", "run"]


def test_a_callers_own_attributes_and_index_names_do_no_harm():
    frame = DATA.set_axis(pd.Index(HOLED + 9, name="line"))
    frame.attrs = {"notes": "by hand", "roles": ["pilot"]}
    assert as_recording(frame).lengths.tolist() == [50, 70]
    assert ge.trajectories.prepare(frame).equals(frame)


def test_the_callers_frame_is_untouched():
    frame = DATA.assign(x=COUNT % 7, y=COUNT % 5, likelihood=COUNT % 2).set_axis(MONTHS[HOLED])
    before = frame.copy()
    assert ge.read_table(frame, min_confidence=0.5, missing=3)["x"].count() < N / 2
    assert frame.equals(before)
    assert not frame.attrs


@pytest.mark.parametrize(
    "frame",
    [
        DATA,
        DATA.assign(trial=THIRDS),
        DATA.set_axis(MONTHS[:N].to_numpy()),
        DATA.set_axis(pd.MultiIndex.from_arrays([THIRDS, WITHIN / 250], names=["trial", "time"])),
        DATA.set_axis(["x", "y"], axis="columns"),
    ],
)
def test_a_plain_frame_never_meets_the_slow_rules(monkeypatch, frame):
    monkeypatch.delattr(frames, "settle")
    assert_array_equal(as_recording(frame).values, as_recording(DATA.to_numpy()).values)
