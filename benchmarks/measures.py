"""The measures beside statsmodels, and beside the bare matrix products."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from statsmodels.tsa.api import VAR

import gemergence as ge
from benchmarks.series import ring
from benchmarks.timing import Row, best_times

# (variables, samples, order), and the speed-up aimed for with the F-test.
TARGET_SHAPES = {(5, 10_000, 2): 50, (7, 10_000, 4): 100, (11, 4_500, 5): 100}
OTHER_SHAPES = [(2, 200, 1), (3, 200_000, 3), (20, 3_000, 3)]


def sample(variables: int, samples: int) -> pd.DataFrame:
    data = ring(np.random.default_rng(0), samples, variables)
    return pd.DataFrame(data).add_prefix("x")


def every_pair(data: pd.DataFrame, order: int | None) -> None:
    """statsmodels' fit, by BIC if there is no order, and its test of every cell of the matrix."""
    fit = VAR(data).fit(order) if order else VAR(data).fit(20, ic="bic")
    for target in data:
        for source in data:
            fit.test_causality(target, source)


def bare_products(values: np.ndarray, order: int) -> None:
    for lag in range(order + 1):
        values[order:].T @ values[order - lag : len(values) - lag]


def beside_statsmodels() -> list[Row]:
    found = []
    for shape in [*TARGET_SHAPES, *OTHER_SHAPES]:
        data, order, target = sample(*shape[:2]), shape[2], TARGET_SHAPES.get(shape)
        theirs, default, plain = best_times(
            partial(every_pair, data, order),
            partial(ge.granger, data, order=order),
            partial(ge.granger, data, order=order, test="F", check=False),
        )
        found += [
            Row(f"Matrix {shape}, default", default, "statsmodels", theirs, target and 20),
            Row(f"Matrix {shape}, F, unchecked", plain, "statsmodels", theirs, target),
        ]
        if target:
            ours, theirs = best_times(partial(ge.granger, data), partial(every_pair, data, None))
            found.append(Row(f"Matrix {shape[:2]}, automatic order", ours, "statsmodels", theirs))
    return found


def beside_products() -> Row:
    data = sample(64, 20_000)
    ours, bare = best_times(
        partial(ge.granger, data, order=5, test="F", check=False),
        partial(bare_products, np.ascontiguousarray(data.to_numpy()), 5),
    )
    return Row("Matrix (64, 20000, 5), F, unchecked", ours, "6 bare products", bare, 0.5)


def wide_beside_the_f_test(variables: int) -> Row:
    """The default test on many variables should take at most 5 times as long as the F-test."""
    matrix = partial(ge.granger, sample(variables, 20_000), order=5)
    default, plain = best_times(matrix, partial(matrix, test="F", check=False))
    return Row(f"Matrix ({variables}, 20000, 5), default", default, "F, unchecked", plain, 0.2)


def beside_the_plain_case() -> list[Row]:
    """What each complication costs, against one default call on (11, 4500, 5)."""
    data = sample(11, 4_500)
    gappy = data.mask(np.random.default_rng(1).random(data.shape) < 0.002)
    trials = data.to_numpy().reshape(45, 100, 11)
    offset = trials + np.arange(45)[:, None, None] % 7
    positions = data.to_numpy()[:, 1:]

    def series(agents: np.ndarray) -> np.ndarray:
        return np.column_stack([np.sqrt((agents**2).mean(axis=1)), agents])

    calls = {
        "Degree 3": (1, partial(ge.granger, data, degree=3)),
        "Gaps in 2% of rows": (1, partial(ge.granger, gappy)),
        "45 trials": (1, partial(ge.granger, trials)),
        "45 trials with offsets": (1, partial(ge.granger, offset)),
        "G-emergence": (1, partial(ge.emergence, data, "x0")),
        "One surrogate of the null": (
            50,
            partial(ge.agent_null, positions, series, macro=0, surrogates=49),
        ),
        "One bootstrap resample": (50, partial(ge.interval, data, macro="x0", resamples=49)),
        "One permutation": (200, partial(ge.permutation_test, data, "x0", "x1", permutations=199)),
        "One window of 900": (9, partial(ge.windows, data, macro="x0", size=900)),
    }
    found, matrix = [], partial(ge.granger, data, order=5)
    for work, (count, call) in calls.items():
        seconds, plain = best_times(partial(call, order=5), matrix)
        found.append(Row(work, seconds / count, "default matrix (11, 4500, 5)", plain))
    return found


def start_up() -> list[Row]:
    """Wall time of a new process. One that is `fresh` has yet to compile the kernels."""

    def seconds(*arguments: str, fresh: bool = False) -> float:
        times = []
        for _ in range(3):
            with tempfile.TemporaryDirectory() as empty:
                env = os.environ | ({"NUMBA_CACHE_DIR": empty} if fresh else {})
                start = time.perf_counter()
                subprocess.run(
                    [sys.executable, *arguments], check=True, capture_output=True, env=env
                )
                times.append(time.perf_counter() - start)
        return min(times)

    noise = "import numpy; data = numpy.random.default_rng(0).normal(size=(1000, 3)); "
    ours = "-c", noise + "import gemergence; gemergence.granger(data)"
    analyze = (
        "-m",
        "gemergence",
        "analyze",
        str(Path(__file__).parents[1] / "tests/reference/eq7.csv"),
    )
    theirs = seconds(
        "-c", noise + "from statsmodels.tsa.api import VAR; VAR(data).fit(2).test_causality(0, 1)"
    )
    return [
        Row("Import and first call", seconds(*ours), "statsmodels", theirs),
        Row("The same, just after an install", seconds(*ours, fresh=True), "statsmodels", theirs),
        Row("`gemergence analyze`, 2,000 rows", seconds(*analyze), "statsmodels", theirs),
        Row(
            "`gemergence --help`",
            seconds("-m", "gemergence", "--help"),
            "bare Python",
            seconds("-c", ""),
        ),
    ]


def rows() -> list[Row]:
    wide = [beside_products(), *map(wide_beside_the_f_test, (64, 256))]
    return [*beside_statsmodels(), *wide, *beside_the_plain_case(), *start_up()]
