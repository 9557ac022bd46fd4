"""How often the tests find links that aren't there, and find those that are."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from statsmodels.tsa.api import VAR

import gemergence as ge
from benchmarks import series
from benchmarks.series import repeat

RUNS = 1000
ALPHA = 0.05
SHAPE = (1000, 3)


class Case(NamedTuple):
    make: Callable[[np.random.Generator], np.ndarray]
    degrees: tuple[int, ...] = (1, 3)
    is_white: bool = True  # Then the series have no autonomy either.


def correlated_persistent_trials(rng: np.random.Generator) -> np.ndarray:
    noise = rng.standard_normal((100, 130, 3)) @ [[1, 0.7, 0], [0, 0.7, 0.5], [0, 0, 1]]
    return series.with_memory(noise, 0.9)[:, 100:] + 3 * rng.standard_normal((100, 1, 3))


CASES = {
    "Gaussian": Case(partial(series.gaussian, shape=SHAPE)),
    "t(3)": Case(partial(series.heavy_tailed, shape=SHAPE)),
    "GARCH": Case(partial(series.garch, shape=SHAPE)),
    "10 trials of 200, offset": Case(partial(series.offset_trials, shape=(10, 200, 3))),
    "200 trials of 20": Case(partial(series.gaussian, shape=(200, 20, 3))),
    "200 trials of 20, offset": Case(partial(series.offset_trials, shape=(200, 20, 3))),
    "200 trials of 20, faintly offset": Case(
        partial(series.offset_trials, shape=(200, 20, 3), spread=0.1), (1,)
    ),
    "100 persistent trials of 30, offset": Case(correlated_persistent_trials, (1,), False),
    "Random walks": Case(partial(series.random_walks, shape=SHAPE), (1,), False),
    "Shared trend": Case(partial(series.shared_trend, shape=SHAPE), (1,)),
}


def statsmodels_pvalues(data: np.ndarray, order: int, degree: int) -> np.ndarray:
    """Its F-tests, with trials end to end and powers as further variables."""
    values = data.reshape(-1, data.shape[-1])
    n = values.shape[1]
    fit = VAR(np.hstack([values**power for power in range(1, degree + 1)])).fit(order)
    powers = [list(range(source, n * degree, n)) for source in range(n)]
    return np.array([[fit.test_causality(t, source).pvalue for source in powers] for t in range(n)])


def rejections(case: Case, degree: int, rng: np.random.Generator) -> np.ndarray:
    """The shares of causality and autonomy tests that reject, ours and then statsmodels'."""
    data = case.make(rng)
    ours = ge.granger(data, degree=degree, check=False)
    own = np.eye(data.shape[-1], dtype=bool)
    found = np.array([ours.pvalue, statsmodels_pvalues(data, ours.order, degree)]) < ALPHA
    return np.concatenate([found[:, ~own].mean(axis=1), found[:, own].mean(axis=1)])


def false_positives() -> pd.DataFrame:
    columns = ["Causality", "statsmodels", "Autonomy", "statsmodels "]
    rows = []
    for name, case in CASES.items():
        for degree in case.degrees:
            rates = repeat(partial(rejections, case, degree), RUNS, name).mean(axis=0)
            shown = [f"{rate:.1%}" for rate in rates[: 4 if case.is_white else 2]]
            rows.append(
                {"Series": name, "Degree": degree} | dict(zip(columns, shown, strict=False))
            )
    return pd.DataFrame(rows).fillna("")


def detections(samples: int, weight: float, degree: int, rng: np.random.Generator) -> list[bool]:
    data = series.linked(rng, (samples, 3), weight)
    options = {"degree": degree, "check": False}
    return [
        ge.causality(data, 0, 1, test=test, **options).pvalue < ALPHA for test in ("robust", "F")
    ]


def power() -> pd.DataFrame:
    rows = []
    for case in [(4500, 0.03, 1), (4500, 0.045, 1), (4500, 0.045, 3), (500, 0.12, 1), (54, 0.4, 1)]:
        rates = repeat(partial(detections, *case), RUNS, "power").mean(axis=0)
        rows.append([*case, *(f"{rate:.1%}" for rate in rates)])
    return pd.DataFrame(rows, columns=["Samples", "Weight", "Degree", "Default", "F-test"])


def null_rejections(rng: np.random.Generator) -> list[bool]:
    walkers = series.with_memory(rng.standard_normal((5, 600, 2)), 0.95).transpose(1, 0, 2)
    to_series = partial(ge.trajectories.series, origin=(0, 0), difference=True)
    null = ge.agent_null(walkers, to_series, macro="centre", order=2, surrogates=19)
    return [null.pvalue <= ALPHA, null.pvalue_below <= ALPHA]


def permutation_rejections(rng: np.random.Generator) -> list[bool]:
    data = series.garch(rng, SHAPE)
    tests = (ge.permutation_test(data, source, 0, permutations=39) for source in (1, None))
    return [test.pvalue <= ALPHA for test in tests]


def alarms(rng: np.random.Generator) -> list[bool]:
    trials = series.with_memory(rng.standard_normal((30, 150, 2)), 0.8)[:, 50:]
    with warnings.catch_warnings(action="ignore"):
        return [bool(ge.granger(trials).diagnostics.warnings)]


def corrected_rejections(rng: np.random.Generator) -> list[bool]:
    data = series.with_memory(rng.standard_normal((1000, 19)), 0.6)
    found = ge.granger(data, check=False).corrected("fdr").pvalue.to_numpy() < ALPHA
    return [found[~np.eye(19, dtype=bool)].any()]


def leads(rng: np.random.Generator) -> list[bool]:
    """Whether a lead is found between mixed sources, and the right way round for true links."""
    noise = rng.standard_normal((1000, 2))
    sources = np.column_stack(
        [series.with_memory(noise[:, [n]], w) for n, w in enumerate((0.9, 0.2))]
    )
    mixed = sources @ [[1, 0.3], [0.3, 1]] + 0.5 * rng.standard_normal((1000, 2))
    linked = sources + np.outer(0.3 * np.roll(sources[:, 0], 1), [0, 1])
    noisy = linked @ [[1, 0.3], [0.3, 1]] + 0.5 * rng.standard_normal((1000, 2))
    found = [ge.direction(d, check=False).pvalue.to_numpy() < ALPHA for d in (mixed, linked, noisy)]
    plain = ge.granger(mixed, check=False).pvalue.to_numpy() < ALPHA
    return [
        found[0].any(),
        plain[0, 1] or plain[1, 0],
        found[1][1, 0],
        found[2][1, 0],
        found[2][0, 1],
    ]


def other_tests() -> pd.DataFrame:
    checks = {
        null_rejections: [
            "Shifted-agent null, above: 5 independent walkers",
            "Shifted-agent null, below",
        ],
        permutation_rejections: [
            "Permutation test of causality: GARCH",
            "Permutation test of autonomy: GARCH",
        ],
        corrected_rejections: ["Any link after FDR correction: 19 independent series"],
        leads: [
            "`direction`: a lead either way between mixed, noisy, independent sources",
            "`granger`: a link either way between the same",
            "`direction`: a true link of weight 0.3 (this is power)",
            "`direction`: the same link, mixed and noisy (this is power)",
            "`direction`: the reverse of that link",
        ],
        alarms: ["Any warning from the diagnostics: 30 clean trials"],
    }
    rows = [
        (name, f"{rate:.1%}")
        for check, names in checks.items()
        for name, rate in zip(names, repeat(check, RUNS, names[0]).mean(axis=0), strict=True)
    ]
    return pd.DataFrame(rows, columns=["Test", "Found"])
