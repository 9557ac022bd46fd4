"""Whatever the file, the reader gives a table or a reason, and never moves a value in time."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import gemergence as ge
from gemergence.series.table import as_table

N = 60
COUNT = np.arange(N)
NOISE = np.random.default_rng(0).normal(size=N)
CLOCKS = {
    "frame": lambda n: n + 5,
    "time (s)": lambda n: (n / 30).round(3),
    "date": lambda n: (pd.Timestamp("2023-12-14") + pd.to_timedelta(n, "D")).strftime("%d/%m/%Y"),
    "month": lambda n: pd.date_range("1999-01-31", periods=N, freq="ME")[n],
    "when": lambda n: pd.bdate_range("2024-03-01", periods=N, tz="Europe/Paris")[n],
}


@settings(max_examples=60)
@given(
    clock=st.sampled_from(list(CLOCKS)),
    label=st.sampled_from([None, "Trial", "epoch", "country"]),
    lost=st.sets(st.integers(2, N - 3), max_size=8),
    form=st.sampled_from(["a.csv", "a.csv.gz", "a.parquet", "columns", "index"]),
    style=st.sampled_from([",.", ";,", "\t."]),
    seed=st.integers(0, 999),
    is_shuffled=st.booleans(),
    has_remarks=st.booleans(),
)
def test_every_value_returns_to_its_place(
    tmp_path_factory, clock, label, lost, form, style, seed, is_shuffled, has_remarks
):
    rng, kept = np.random.default_rng(seed), np.delete(COUNT, list(lost))
    values = rng.normal(size=(3 if label else 1, N, 2)).round(5)
    values[:, list(lost)] = np.nan
    parts = [
        pd.DataFrame(trial[kept], columns=["a", "b"]).assign(
            **{clock: CLOCKS[clock](kept)}, **({label: name} if label else {})
        )
        for name, trial in zip("pqr", values, strict=False)
    ]
    frame = pd.concat(parts, ignore_index=True)
    if has_remarks:
        frame["Remarks"] = np.where(rng.random(len(frame)) < 0.1, "see; the,\nlog", None)
    frame = frame[rng.permutation(frame.columns)]
    frame = frame.sample(frac=1, random_state=seed) if is_shuffled else frame

    path = tmp_path_factory.getbasetemp() / form
    if form == "index":
        frame = frame.set_index([label, clock] if label else clock)
    elif form == "a.parquet":
        frame.to_parquet(path)
    elif form != "columns":
        frame.to_csv(path, sep=style[0], decimal=style[1], index=False)
    table = as_table(ge.read_table(path) if path.suffix else frame)
    trials = [table.trials()[n] for n in table.trial_names.argsort()]
    columns = table.names.get_indexer(["a", "b"])
    assert_allclose(np.array(trials)[..., columns], values)


COLUMNS = {
    "count": COUNT,
    "cycle": COUNT % 4 + 1,
    "ramps": COUNT % 20,
    "runs": COUNT // 20,
    "years": 1990 + COUNT // 12,
    "months": COUNT % 12 + 1,
    "huge": 2**62 + COUNT * 2**55,
    "vast": COUNT * 1e300,
    "noise": NOISE,
    "walk": NOISE.cumsum(),
    "constant": np.zeros(N),
    "empty": np.full(N, np.nan),
    "dates": pd.date_range("2024", periods=N),
    "holed dates": pd.date_range("2024", periods=N, tz="UTC").where(COUNT != 9),
    "durations": pd.to_timedelta(COUNT % 25, "h"),
    "words": np.array(["a", "b.c"])[COUNT % 2],
    "mixed": np.where(COUNT % 3, COUNT % 3, "z"),
    "flags": COUNT % 2 == 0,
    "categories": pd.Categorical(COUNT // 30),
    "nullable": pd.array(np.where(COUNT == 4, None, COUNT), "Int64"),
    "faulty": np.select([COUNT == 3, COUNT == 9], [np.inf, np.nan], COUNT),
}
NAMES = "time frame year month trial subject id track node x y t a.x a.y b.x b.y a.score lon lat"
NAMES = [*NAMES.split(), "", "agent", "index", "visible", "1990", "Jan"]
OPTIONS = {
    "time": st.sampled_from([False, "time", "t", "year,month", "x"]),
    "trial": st.sampled_from([False, "time", "id", ["subject", "x"]]),
    "agent": st.sampled_from([False, "id", "x"]),
    "missing": st.sampled_from([0, "inf", "z", ""]),
    "min_confidence": st.just(0.5),
    "drop_agents": st.sampled_from([1, "a"]),
}
TABLES = st.lists(
    st.tuples(st.sampled_from(NAMES), st.sampled_from(list(COLUMNS))), min_size=1, max_size=6
)
SOME_OPTIONS = st.lists(st.sampled_from(list(OPTIONS)), max_size=2).flatmap(
    lambda names: st.fixed_dictionaries({name: OPTIONS[name] for name in names})
)


def check_any_table(path, columns, options, indexed, rows):
    frame = pd.concat([pd.Series(COLUMNS[kind], name=name) for name, kind in columns], axis=1)
    frame = frame[:rows]
    if 0 < indexed < frame.shape[1]:
        labels = [frame.iloc[:, n] for n in range(indexed)]
        frame = frame.iloc[:, indexed:].set_index(labels)
    frame.to_csv(path, index=bool(indexed))
    calls = [
        lambda: as_table(frame),
        lambda: ge.trajectories.prepare(frame, fill=1),
        lambda: as_table(ge.read_table(frame, **options)),
        lambda: as_table(ge.read_table(path, **options)),
        lambda: ge.trajectories.from_table(ge.read_table(path, **options)),
        lambda: ge.trajectories.from_table(frame),
    ]
    for call in calls:
        try:
            assert call() is not None
        except ge.DataError as error:
            assert "\n" not in str(error)


@pytest.mark.filterwarnings("error")
@settings(max_examples=100)
@given(TABLES, SOME_OPTIONS, st.integers(0, 2), st.sampled_from([N, N, N, 2, 1, 0]))
def test_any_table_gives_a_result_or_a_reason(tmp_path_factory, columns, options, indexed, rows):
    check_any_table(tmp_path_factory.getbasetemp() / "any.csv", columns, options, indexed, rows)
