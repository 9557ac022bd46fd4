"""Time, trial and agent columns leave the variables, and lags never jump a hole."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gemergence.errors import DataError
from gemergence.io import read_table
from gemergence.series.table import as_table

N = 60
DATA = pd.DataFrame(np.random.default_rng(0).normal(size=(N, 2)).round(4), columns=["a", "b"])
DAYS = pd.date_range("2023-12-20", periods=N)
MONTHS = pd.date_range("2001-01-01", periods=N, freq="MS")
QUARTERS = pd.period_range("1990Q1", periods=N, freq="Q")
HOURS = pd.date_range("2024-03-30", periods=N, freq="h", tz="Europe/Paris")  # the clocks change
COUNT = np.arange(N)

CLOCKS = {
    "seconds": {"Time (s)": COUNT / 250},
    "rounded seconds": {"time": (COUNT / 60).round(2)},
    "rounded milliseconds": {"time_ms": (COUNT * 1000 / 256).round()},
    "nanoseconds": {"timestamp": 1_700_000_000_000_000_000 + 40 * COUNT},
    "t": {"t": COUNT * 0.5},
    "elapsed": {"Elapsed time": COUNT / 7},
    "frame": {"frame": COUNT + 7},
    "year": {"Year": 1930 + COUNT},
    "row number": {"": COUNT},
    "row number twice": {"": COUNT, "Unnamed: 0": COUNT},
    "any first counter": {"k": COUNT + 1},
    "ISO dates": {"when": DAYS},
    "day first": {"date": DAYS.strftime("%d/%m/%Y")},
    "month first": {"date": DAYS.strftime("%m/%d/%y")},
    "day first with a time": {"date": HOURS.tz_convert("UTC").strftime("%d.%m.%Y %H:%M")},
    "afternoons": {"time": (DAYS + pd.Timedelta(hours=13)).strftime("%m/%d/%Y %I:%M:%S %p")},
    "durations": {"time": pd.to_timedelta(COUNT, "h")},
    "month names": {"date": DAYS.strftime("%d %b %Y")},
    "from May": {"month": (MONTHS + pd.DateOffset(months=4)).strftime("%b %Y")},
    "packed dates": {"date": DAYS.strftime("%Y%m%d")},
    "packed months": {"month": MONTHS.strftime("%Y%m")},
    "months": {"date": MONTHS},
    "year-month": {"date": MONTHS.strftime("%Y-%m")},
    "months, day first": {"date": MONTHS.strftime("%d/%m/%Y")},
    "month ends": {"date": MONTHS + pd.offsets.MonthEnd()},
    "weekdays": {"Date": pd.bdate_range("2024-01-01", periods=N)},
    "weeks": {"Date": pd.date_range("2024-01-01", periods=N, freq="7D")},
    "quarters": {"": QUARTERS},
    "year and quarter": {"year": QUARTERS.year, "quarter": QUARTERS.quarter},
    "year, month, day": {"year": DAYS.year, "month": DAYS.month, "day": DAYS.day},
    "time zone": {"time": HOURS},
    "date and time": {"date": HOURS.tz_convert("UTC").date, "time": HOURS.tz_convert("UTC").time},
    "coarse time and frames": {"time": COUNT // 25, "frame": COUNT},
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(frame, **options):
        frame.to_csv(tmp_path / "table.csv", index=False)
        return read_table(tmp_path / "table.csv", **options)

    return write_and_read


def stamped(**columns):
    return pd.concat([pd.DataFrame(columns), DATA], axis="columns")


@pytest.mark.parametrize("clock", CLOCKS)
def test_a_clock_moves_to_the_index_and_shows_holes(read, clock):
    frame = stamped(**CLOCKS[clock])
    np.testing.assert_array_equal(read(frame), DATA)
    table = read(frame.drop([20, 21, 22]))
    np.testing.assert_array_equal(table, DATA.drop([20, 21, 22]).reindex(COUNT))
    assert table.index.is_monotonic_increasing
    assert "skips samples (3 in all)" in table.attrs["notes"][0]


@pytest.mark.parametrize("clock", ["seconds", "t", "year", "day first", "year and quarter"])
def test_newest_first_and_shuffled_rows_are_sorted(read, clock):
    frame = stamped(**CLOCKS[clock])
    for rows in (frame[::-1], frame.sample(frac=1, random_state=0)):
        table = read(rows)
        np.testing.assert_array_equal(table, DATA)
        assert "Sorted" in table.attrs["notes"][0]


def test_an_empty_row_is_no_gap_where_the_clock_shows_none(read):
    np.testing.assert_array_equal(
        read(stamped(time=COUNT).reindex([*range(9), -1, *range(9, N)])), DATA
    )


def test_variables_with_suggestive_names_stay(read):
    counts = np.random.default_rng(1).poisson(5, N)
    frame = stamped(T=DATA["a"] + 20, run=counts, fish=counts[::-1], index=DATA["b"] * 2)
    assert list(read(frame)) == list(frame)


def test_a_rounded_clock_under_any_name(read):
    np.testing.assert_array_equal(read(stamped(Zeit=(COUNT / 256).round(3))), DATA)


def test_a_long_pause_does_not_fill_the_memory(read):
    table = read(stamped(time=np.where(COUNT < 30, COUNT, COUNT + 10**12)))
    assert N < len(table) < 200_000
    np.testing.assert_array_equal(table.dropna(), DATA)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"time": np.r_[0, COUNT[:-1]]}, "Lines 2 and 3 have the same 'time'"),
        ({"time": COUNT % 30}, "trial="),
        ({"time": np.random.default_rng(0).exponential(size=N).cumsum()}, "not evenly spaced"),
        ({"time": np.where(COUNT == 5, np.nan, COUNT)}, "Line 7 has values but no 'time'"),
        ({"date": [*DAYS[:-1].strftime("%Y-%m-%d"), "2024-02-30"]}, "Line 61.*'2024-02-30'"),
        ({"": COUNT[::-1]}, "row numbers.*out of order"),
    ],
)
def test_faulty_clocks_are_refused_unless_ignored(read, columns, message):
    with pytest.raises(DataError, match=message):
        read(stamped(**columns))
    np.testing.assert_array_equal(read(stamped(**columns), time=False), DATA)


def test_dates_that_read_both_ways(read):
    frame = DATA[:5].assign(date=[f"0{day}/02/2024" for day in range(1, 6)])
    with pytest.raises(DataError, match="dayfirst="):
        read(frame)
    assert read(frame, dayfirst=True).index[2] == pd.Timestamp("2024-02-03")
    assert read(frame, dayfirst=False).index[2] == pd.Timestamp("2024-03-02")


def test_trials_become_a_level(read):
    table = read(stamped(Trial=COUNT // 20))
    assert table.index.name == "trial"
    np.testing.assert_array_equal(table.loc[1], DATA[20:40])


def test_trials_of_one_row_each_are_the_clock(read):
    assert read(stamped(trial=COUNT + 1)).index.name == "time"


def test_trials_in_merged_cells(tmp_path):
    frame = stamped(trial=COUNT // 20, time=COUNT % 20).set_index(["trial", "time"])
    frame.to_excel(tmp_path / "merged.xlsx")
    pd.testing.assert_frame_equal(read_table(tmp_path / "merged.xlsx"), frame)


def test_trials_that_each_subject_numbers_afresh_stay_apart(read):
    frame = stamped(subject=np.repeat(["ann", "bo"], 30), trial=COUNT // 15 % 2)
    assert read(frame).index.unique().tolist() == ["ann/0", "ann/1", "bo/0", "bo/1"]
    assert as_table(read(frame.drop(columns="subject"))).trial_lengths.tolist() == [15] * 4
    timed = read(frame.drop(columns="subject").assign(time=COUNT % 15))
    assert timed.index.unique("trial").tolist() == ["0", "0/2", "1", "1/2"]


def test_columns_named_by_the_user(read):
    frame = stamped(take=COUNT // 20, clock=COUNT % 20)
    table = read(frame[::-1], trial="take", time="clock")
    np.testing.assert_array_equal(table.loc[1], DATA[20:40])
    with pytest.raises(DataError, match=r"no column 'clok'.*'clock'"):
        read(frame, time="clok")


@pytest.mark.parametrize("order", [["id", "frame"], ["frame", "id"], "a"])
@pytest.mark.parametrize("agents", [2, 10])
def test_a_long_table_keeps_its_agents_apart(read, order, agents):
    agent, frame = np.divmod(COUNT, N // agents)
    table = read(stamped(id=agent, frame=frame).sort_values(order))
    assert table.index.names == ["agent", "frame"]
    np.testing.assert_array_equal(table, DATA)


def test_a_long_table_of_one_value_becomes_variables(read):
    table = read(stamped(time=COUNT).melt("time").drop([4, N + 4, 9]))
    expected = DATA.copy()
    expected.loc[4] = expected.loc[9, "a"] = np.nan
    assert list(table) == ["a", "b"]
    np.testing.assert_array_equal(table, expected)


@settings(max_examples=40, deadline=None)
@given(st.sets(st.integers(0, N - 1), max_size=12), st.integers(0, 999), st.floats(1e-3, 1e3))
def test_rows_return_to_their_places(tmp_path_factory, lost, seed, step):
    lost -= {0, 29, 30, 59}
    frame = stamped(trial=COUNT // 30, time=COUNT % 30 * step).drop(list(lost))
    path = tmp_path_factory.getbasetemp() / "places.csv"
    frame.sample(frac=1, random_state=seed).to_csv(path, index=False)
    np.testing.assert_array_equal(
        read_table(path).sort_index(), DATA.drop(list(lost)).reindex(COUNT)
    )
