"""Tables that were once misread give the right numbers, and each refusal's advice settles it."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gemergence as ge
from gemergence.analyze.parser import as_option
from gemergence.series.inputs import as_recording

N = 240
RNG = np.random.default_rng(0)
DATA = pd.DataFrame(RNG.normal(size=(N, 2)).round(4), columns=["a", "b"])
WALKS = (300 + DATA.cumsum()).round(4)
COUNT = np.arange(N)
MONTHS = pd.date_range("1958", periods=N, freq="MS")
NIGHT = pd.date_range("2024-01-01 23:58", periods=N, freq="s")

pytestmark = pytest.mark.filterwarnings("ignore::gemergence.UnreliableResultWarning")


def stamped(**columns):
    return pd.DataFrame(columns).join(DATA)


CLOCKS = {
    "unnamed yyyymm": {"": MONTHS.strftime("%Y%m")},
    "unnamed yyyymmdd": {"": pd.date_range("2020", periods=N).strftime("%Y%m%d")},
    "timestamps": {"c": DATA["a"], "timestamps": 5000 + COUNT / 250},
    "YR MON": {"YR": MONTHS.year, "MON": MONTHS.month},
    "Jahr Monat": {"Jahr": MONTHS.year, "Monat": MONTHS.month},
    "across midnight": {"time": NIGHT.strftime("%H:%M:%S")},
    "across midnight, AM and PM": {"time": NIGHT.strftime("%I:%M:%S %p")},
    "across one o'clock": {"time": (NIGHT + pd.Timedelta(hours=1)).strftime("%I:%M:%S")},
    "across the hour": {"time": NIGHT.strftime("%M:%S.0")},
    "hours for days": {"time": pd.date_range("2024", periods=N, freq="h").strftime("%H:%M")},
    "past 100 hours": {"time": [f"{hour}:00:00" for hour in COUNT]},
    "across 1969": {"date": MONTHS.strftime("%m/%d/%y")},
    "across 1969, by name": {"date": MONTHS.strftime("%d-%b-%y")},
    "Jan-58": {"when": MONTHS.strftime("%b-%y")},
    "Jan-1-1958": {"DATE": MONTHS.strftime("%b-1-%Y")},
    "across 2000": {"date": (MONTHS + pd.DateOffset(years=30)).strftime("%d.%m.%y")},
    **{f"{rate} Hz": {"time": (COUNT / rate).round(3)} for rate in (450, 475, 550, 600, 750, 900)},
    "750 Hz as dates": {"time": NIGHT[0] + pd.to_timedelta((COUNT / 0.75).round(), "ms")},
}


@pytest.mark.parametrize("name", CLOCKS)
def test_a_clock_keeps_every_row_in_its_place(saved, name):
    frame = stamped(**CLOCKS[name])
    table = ge.read_table(saved(frame))
    assert set(table) - {"c"} == {"a", "b"}
    assert_array_equal(table[["a", "b"]], DATA)
    assert "as the clock" in table.attrs["notes"][-1]
    holed = ge.read_table(saved(frame.drop([50, 51, 52])))
    assert as_recording(holed).lengths.tolist() == [50, N - 53]


def test_short_years_are_put_in_the_right_century(saved):
    for name in ("across 1969", "across 1969, by name"):
        assert ge.read_table(saved(stamped(**CLOCKS[name]))).index.equals(MONTHS)


@pytest.mark.parametrize("share", [0.05, 0.25, 0.6])
def test_lost_samples_are_not_taken_for_rounding(saved, rng, share):
    kept = np.r_[True, rng.random(N - 2) > share, True]
    clocks = [{"frame": COUNT}] + [{"time": COUNT / 1000}] * (share < 0.5)
    for clock in clocks:
        table = ge.read_table(saved(stamped(**clock)[kept]))
        assert_array_equal(table["a"].notna(), kept)
    assert len(ge.read_table(saved(stamped(frame=COUNT)[COUNT % 4 != 2]))) == N


@pytest.mark.parametrize("period", [16, 100])
def test_a_counter_that_wraps_round_is_a_clock(saved, period):
    table = ge.read_table(saved(stamped(n=COUNT % period).drop(5), header=False))
    assert_array_equal(table.dropna(), DATA.drop(5))
    assert as_recording(table).lengths[:2].tolist() == [5, period - 6]


def test_years_or_dates_across_the_columns(saved):
    for names in (range(1960, 2000), MONTHS[:40].strftime("%Y-%m")):
        across = DATA[:40].set_axis(names).T.reindex(["a", "nothing", "b"])
        across.insert(0, "Code", ["A", "N", "B"])
        path = saved('"Source","invented",\n\n' + across.to_csv(index_label="Name"))
        assert ge.read_table(path).to_dict("list") == DATA[:40].to_dict("list")
        assert as_recording(across.drop(columns="Code")).names.tolist() == ["a", "b"]


def test_a_column_for_each_month_is_one_series(saved):
    by_month = pd.DataFrame(
        DATA["a"].to_numpy().reshape(20, 12), columns=MONTHS[:12].strftime("%b")
    )
    by_month = by_month.assign(Annual=by_month.mean(axis=1)).set_axis(pd.RangeIndex(1958, 1978))
    table = ge.read_table(saved(by_month, index=True, index_label="Year"))
    assert table["value"].equals(DATA["a"].set_axis(MONTHS))
    assert as_recording(by_month.rename_axis("Year")).lengths.tolist() == [N]


@pytest.mark.parametrize(
    ("comment", "names"),
    [
        ("% in microvolts", ["X1", "X2"]),
        ("% Invented recording", ["X1", "X2"]),
        ("# all done.", ["X1", "X2"]),
        ("# left right", ["left", "right"]),
        ("# Left hand,right hand", ["Left hand", "right hand"]),
    ],
)
def test_a_remark_is_not_taken_for_names(saved, comment, names):
    assert (
        list(ge.read_table(saved(f"{comment}\n{DATA.to_csv(index=False, header=False)}"))) == names
    )


def test_rows_of_names_join_even_if_their_cells_were_merged(saved):
    body = pd.concat([DATA, -DATA], axis="columns").to_csv(index=False, header=False)
    for top in ("left,left,right,right", "left,,right,"):
        table = ge.read_table(saved(f"{top}\na,b,a,b\n{body}"))
        assert list(table) == ["left.a", "left.b", "right.a", "right.b"]


def test_a_copied_column_is_dropped_and_a_namesake_numbered(saved):
    frame = pd.concat([DATA, DATA["a"], DATA["b"] ** 2], axis="columns")
    assert list(ge.read_table(saved(frame))) == ["a", "b", "b (2)"]
    assert as_recording(frame).names.tolist() == ["a", "b", "b (2)"]


def test_a_quoted_cell_may_have_line_breaks(saved):
    frame = DATA.rename(columns={"a": "Temp\n(C)"}).assign(Remarks=None)
    frame.loc[[3, 200], "Remarks"] = 'said "oh",\nthen left'
    table = ge.read_table(saved(frame))
    assert list(table) == ["Temp\n(C)", "b", "Remarks"]
    assert_array_equal(table.iloc[:, :2], DATA)


def test_text_is_left_out_with_a_note_but_one_bad_cell_is_refused(saved, command):
    path = saved(DATA.assign(Remarks=np.where(COUNT % 9, None, "door open")))
    assert ge.granger(ge.read_table(path)).value.equals(ge.granger(DATA).value)
    assert " ".join(command(path)["notes"]).count("Left out the text in 'Remarks'") == 1
    assert "Line 9, column 'b'" in command(saved(DATA.astype(str).mask(DATA.b[7] == DATA, "oops")))


def test_currency_and_percent_signs_are_taken_off(saved):
    signed = pd.DataFrame({"a": "$" + DATA["a"].astype(str), "b": DATA["b"].astype(str) + " %"})
    assert_allclose(ge.read_table(saved(signed)), DATA)


def test_codes_count_in_variables_only(saved):
    frame = WALKS.mask(pd.Series(COUNT % 50 == 7), 0, axis=0).assign(frame=COUNT, trial=0)
    table = ge.read_table(saved(frame), missing=0)
    assert table.index.get_level_values("frame").tolist() == COUNT.tolist()
    assert table["a"].isna().sum() == 5


def test_zeros_of_rain_or_counts_are_data(saved, rng):
    dry = rng.random((N, 1)) < 0.2
    for values in (rng.exponential(size=(N, 2)) * ~dry, rng.poisson(2, (N, 2))):
        assert_allclose(ge.read_table(saved(pd.DataFrame(values, columns=["a", "b"]))), values)


def test_rows_that_xlsxwriter_leaves_out_are_as_in_csv(tmp_path, saved):
    frame = DATA.mask(pd.Series(COUNT % 24 == 5), axis=0)
    frame.to_excel(path := tmp_path / "book.xlsx", index=False, engine="xlsxwriter")
    for file in (path, saved(frame)):
        with pytest.raises(ge.DataError, match="Line 7 is an empty row"):
            ge.read_table(file)
        assert_array_equal(ge.read_table(file, empty_rows="gap"), frame)


@pytest.mark.parametrize("form", ["[h]:mm:ss", "h:mm:ss"])
def test_excels_durations_past_a_day(tmp_path, form):
    book = openpyxl.Workbook()
    book.active.append(["time", "a", "b"])
    for n, row in enumerate(DATA.to_numpy().tolist()):
        book.active.append([n / 48, *row])
        book.active.cell(n + 2, 1).number_format = form
    book.save(tmp_path / "book.xlsx")
    table = ge.read_table(tmp_path / "book.xlsx")
    assert_array_equal(table, DATA)
    assert table.index[-1] == datetime.timedelta(hours=119.5)


# Each file's refusal, by a part of its message.
DOUBTS = {
    "hold 0 at frame 7, 57, 107": WALKS.mask(pd.Series(COUNT % 50 == 7), 0, axis=0).assign(
        frame=COUNT
    ),
    "holds -999": DATA.mask(DATA.b[7] == DATA, -999),
    "is infinite at row 9": DATA.mask(pd.Series(COUNT == 9), np.inf, axis=0),
    "'lost' is not a number": DATA.astype(str).mask(DATA.b[7] == DATA, "lost"),
    "'slow' is recorded less often": DATA.assign(slow=DATA["a"][::3] ** 2),
    "'none', is 100% missing": DATA.assign(none=np.nan),
    "'flat' is constant": DATA.assign(flat=1.5),
    "'k' changes by the same amount": DATA.assign(k=COUNT),
    "'time' starts again": stamped(time=COUNT % 60),
    "'date' starts again": stamped(date=np.tile(MONTHS[:60], 4)),
    "'firm' tells apart": stamped(firm=COUNT // 60, year=1950 + COUNT % 60),
    "'ticker' tells apart": stamped(day=COUNT // 2, ticker=np.tile(["p", "q"], 120)).drop(
        columns="b"
    ),
    "'week' tells apart": stamped(year=2000 + COUNT // 52, week=COUNT % 52 + 1),
    "'q' tells apart": stamped(p=COUNT // 3, q=COUNT % 3).rename(columns={"a": "x", "b": "y"}),
    "'site' take turns": stamped(site=np.tile(["p", "q"], 120)),
    "have the same 'time'": stamped(time=np.r_[0, COUNT[:-1]]),
    "not evenly spaced": stamped(time=RNG.exponential(size=N).cumsum()),
    "has values but no 'time'": stamped(time=np.where(COUNT == 5, np.nan, COUNT)),
    "has values but no 'trial'": stamped(trial=np.where(COUNT == 5, np.nan, COUNT // 60)),
    "don't make a date": stamped(year=MONTHS.year, month=np.where(COUNT == 5, 13, MONTHS.month)),
    "is not a date": stamped(date=[*MONTHS[1:].strftime("%Y-%m-%d"), "soon"]),
    "No column says when": stamped(id=COUNT // 120).rename(columns={"a": "x", "b": "y"}),
    "are the coordinates": stamped(id=COUNT // 120, frame=COUNT % 120),
    "are out of order": stamped(index=RNG.permutation(N)),
}


@pytest.mark.parametrize("cause", DOUBTS)
def test_every_option_that_a_refusal_suggests_leads_to_a_result(saved, command, monkeypatch, cause):
    raised, make = [], ge.DataError.__init__
    monkeypatch.setattr(ge.DataError, "__init__", lambda e, *p: raised.append(e) or make(e, *p))
    path, quick = saved(DOUBTS[cause]), "--measure granger --order 1 --test F"
    assert cause in command(path, quick)

    def follow(words, steps_left):
        advised = next(error for error in reversed(raised) if error.advice.remedies)
        remedies = [r for r in advised.advice.remedies if r.value is not None]
        assert remedies
        for remedy in remedies:
            more = f"{words} {as_option(remedy).rpartition(' with ')[2]}"
            if isinstance(outcome := command(path, more), str):
                # Only the choice of agents may raise a second question: that of their coordinates.
                assert steps_left and remedy.option == "agent", (more, outcome)
                follow(more, steps_left - 1)

    follow(quick, 1)
