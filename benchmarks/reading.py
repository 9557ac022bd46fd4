"""Reading text, beside pandas when it is told how to parse the same table."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import gemergence as ge
from benchmarks.timing import Row, best_times

ROWS = 200_000
TARGET = 0.5  # Reading may take up to twice pandas' time.


def tables() -> Iterator[tuple[str, pd.DataFrame, dict, dict]]:
    """Each table's name and content, with pandas' options for writing it and for reading it."""
    rng = np.random.default_rng(0)
    values = pd.DataFrame(rng.normal(size=(ROWS, 8)).round(5)).add_prefix("channel_x")
    few, count = values.iloc[:, :3], np.arange(ROWS)
    minutes = pd.date_range("2020", periods=ROWS, freq="min")
    european, dated = {"sep": ";", "decimal": ","}, {"index_col": "date", "parse_dates": True}
    yield "8 columns", values, {}, {}
    yield "8 columns, decimal commas", values, european, european
    yield "8 columns, gzip", values, {"compression": {"method": "gzip", "compresslevel": 1}}, {}
    yield "3 columns and seconds", few.assign(time=count / 250), {}, {"index_col": "time"}
    yield "3 columns and ISO dates", few.assign(date=minutes), {}, dated
    for name, form in {"day": "%d/%m/%Y %H:%M", "month": "%m/%d/%Y %H:%M"}.items():
        table = few.assign(date=minutes.strftime(form))
        yield f"3 columns and {name}-first dates", table, {}, dated | {"date_format": form}
    trials = values.assign(trial=count // 500, time=count % 500)
    yield "8 columns in 400 trials", trials, {}, {"index_col": ["trial", "time"]}
    tracks = pd.DataFrame({"frame": count // 20, "id": count % 20, "x": few.iloc[:, 0] + 9})
    yield "20 tracks", tracks.assign(y=few.iloc[:, 1] + 9), {}, {"index_col": ["id", "frame"]}
    wide = pd.DataFrame(rng.normal(size=(2000, 500)).round(5)).add_prefix("v")
    yield "500 columns, 2,000 rows", wide, {}, {}


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for name, table, writing, reading in tables():
            path = Path(folder, "table.csv.gz" if "compression" in writing else "table.csv")
            table.to_csv(path, index=False, **writing)
            ours, theirs = partial(ge.read_table, path), partial(pd.read_csv, path, **reading)
            assert ours().shape == theirs().shape
            seconds, beside = best_times(ours, theirs, budget=0.5)
            yield Row(name, seconds, "pandas.read_csv", beside, TARGET)
