"""How often the model-free tests find links that aren't there, and where the estimators fail."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

import gemergence as ge
from benchmarks import series
from benchmarks.series import Generator, repeat
from gemergence.experiments import known_systems
from gemergence.experiments.known_systems import before, remembering
from gemergence.information import limits
from gemergence.information.counts import Counts
from gemergence.information.links import Sample, transfer
from gemergence.information.neighbours import Neighbours
from gemergence.series.inputs import as_recording

RUNS = 400
ROWS = 500
ALPHA = 0.05


def independent(rng: Generator, memory: float, n: int = 2, noise=series.gaussian) -> np.ndarray:
    return series.with_memory(noise(rng, (ROWS, n)), memory)


def reverse(rng: Generator) -> np.ndarray:
    noise = rng.standard_normal((2, ROWS))
    cause = remembering(noise[0], 0.9)
    return np.c_[remembering(before(cause) + noise[1], 0.8), cause]


def chain(rng: Generator, bend: Callable = np.positive) -> np.ndarray:
    noise = rng.standard_normal((3, ROWS))
    first = remembering(noise[0], 0.9)
    middle = before(first) + 0.5 * noise[1]
    return np.c_[first, remembering(bend(before(middle)) + 0.3 * noise[2], 0.5), middle]


def common_cause(rng: Generator, bystanders: int = 0) -> np.ndarray:
    noise = rng.standard_normal((3 + bystanders, ROWS))
    cause = remembering(noise[0], 0.8)
    seen, bent = cause + 0.3 * noise[1], np.sin(2 * before(cause)) + 0.2 * noise[2]
    return np.c_[seen, bent, cause, noise[3:].T]


def reverse_henon(rng: Generator) -> np.ndarray:
    return known_systems.henon_maps(rng, ROWS)[["y", "x"]].to_numpy()


def bent_henon(rng: Generator) -> np.ndarray:
    return np.tanh(reverse_henon(rng))


def shared_cycle(rng: Generator) -> np.ndarray:
    return rng.standard_normal((ROWS, 2)) + np.sin(np.arange(ROWS) * 2 * np.pi / 12)[:, None]


def sticky(rng: Generator, n: int = 3, flips: float = 0.1) -> np.ndarray:
    return np.cumsum(rng.random((ROWS, n)) < flips, axis=0) % 2


def chain_of_bits(rng: Generator, columns: tuple[int, ...]) -> np.ndarray:
    first, flips = sticky(rng, 1)[:, 0], rng.random((2, ROWS)) < 0.1
    middle = before(first) ^ flips[0]
    return np.c_[first, middle, before(middle) ^ flips[1]][:, columns]


def rare_events(rng: Generator) -> np.ndarray:
    return rng.random((ROWS, 2)) < 0.03


def shared_cycle_of_bits(rng: Generator) -> np.ndarray:
    return shared_cycle(rng) > 0


def shared_trend(rng: Generator) -> np.ndarray:
    return series.shared_trend(rng, (ROWS, 2), rise=3)


def shared_step(rng: Generator) -> np.ndarray:
    return rng.standard_normal((ROWS, 2)) + 2.0 * (abs(np.arange(ROWS) - 250) < 100)[:, None]


def shared_rise_in_variance(rng: Generator) -> np.ndarray:
    return rng.standard_normal((ROWS, 2)) * np.where(np.arange(ROWS) < 0.4 * ROWS, 1, 4)[:, None]


def shared_step_of_bits(rng: Generator) -> np.ndarray:
    return shared_step(rng) > 1


def offset_trials_of_bits(rng: Generator) -> np.ndarray:
    return series.offset_trials(rng, (10, 50, 2), spread=1) > 0


def smoothed_reverse(rng: Generator) -> np.ndarray:
    return pd.DataFrame(series.linked(rng, (ROWS, 2), 1.0)[:, ::-1]).rolling(5).mean().to_numpy()


def rounded(rng: Generator) -> np.ndarray:
    return independent(rng, 0.8).round()


def driven(rng: Generator) -> np.ndarray:
    cause = remembering(rng.standard_normal(ROWS), 0.9)
    return np.c_[cause, before(cause) + rng.standard_normal(ROWS)]


def product_of_micros(rng: Generator) -> np.ndarray:
    first, second = independent(rng, 0.9).T
    return np.c_[first, first * second, second]


def weak_link(rng: Generator) -> np.ndarray:
    return series.linked(rng, (ROWS, 2), 0.3)


def weak_link_of_bits(rng: Generator) -> np.ndarray:
    return weak_link(rng) > 0


class Case(NamedTuple):
    """Data in which the link from column 0 to column 1 is tested, or the autonomy of column 1."""

    kind: str
    make: Callable[[Generator], np.ndarray]
    estimators: tuple[str, ...] = ("knn", "products")


KNN, COUNTED = ("knn",), ("discrete",)
CASES = {
    "White noise": Case("Independent", partial(independent, memory=0)),
    "Memory 0.95": Case("Independent", partial(independent, memory=0.95)),
    "Random walks": Case("Independent", partial(independent, memory=1)),
    "t(3) noise": Case("Independent", partial(independent, memory=0.5, noise=series.heavy_tailed)),
    "GARCH noise": Case("Independent", partial(independent, memory=0.5, noise=series.garch)),
    "Rounded to whole numbers": Case("Independent", rounded, KNN),
    "8 variables, at the limit": Case("Independent", partial(independent, memory=0.8, n=8)),
    "10 trials of 50, offset": Case(
        "Independent", partial(series.offset_trials, shape=(10, 50, 2), spread=1)
    ),
    "A shared cycle": Case("Independent", shared_cycle),
    "A shared trend": Case("Independent", shared_trend),
    "A shared step up and down": Case("Independent", shared_step),
    "A shared rise in variance": Case("Independent", shared_rise_in_variance),
    "Smoothed by a moving average": Case("Reverse", smoothed_reverse),
    "Linear": Case("Reverse", reverse),
    "Hénon maps": Case("Reverse", reverse_henon, KNN),
    "Hénon maps, through tanh": Case("Reverse", bent_henon, KNN),
    "A linear chain": Case("Indirect", chain),
    "A chain through a sine": Case("Indirect", partial(chain, bend=np.sin), KNN),
    "A common cause, through a sine": Case("Indirect", common_cause, KNN),
    "The same, with 5 bystanders": Case("Indirect", partial(common_cause, bystanders=5), KNN),
    "Sticky bits": Case("Independent", sticky, COUNTED),
    "Rare events": Case("Independent", rare_events, COUNTED),
    "A shared cycle, as bits": Case("Independent", shared_cycle_of_bits, COUNTED),
    "A shared step, as bits": Case("Independent", shared_step_of_bits, COUNTED),
    "10 offset trials, as bits": Case("Independent", offset_trials_of_bits, COUNTED),
    "Copied bits": Case("Reverse", partial(chain_of_bits, columns=(1, 0)), COUNTED),
    "A chain of bits": Case("Indirect", partial(chain_of_bits, columns=(0, 2, 1)), COUNTED),
    "A slow series, seen through noise": Case("Autonomy", driven),
    "A macro that is a product of micros": Case("Autonomy", product_of_micros, KNN),
    "Weight 0.3": Case("True link", weak_link),
    "Weight 0.3, as bits": Case("True link", weak_link_of_bits, COUNTED),
}


def _pvalue(case: Case, estimator: str, rng: Generator) -> float:
    """With the default order and test. It is NaN if the data is refused."""
    try:
        with warnings.catch_warnings(action="ignore"):
            source = int(case.kind == "Autonomy")
            return ge.causality(case.make(rng), source, 1, estimator=estimator, check=False).pvalue
    except ge.DataError:
        return np.nan


def _rates(pvalues: np.ndarray) -> str:
    """The share of all the data sets with p ≤ 0.05, and the share refused if that is over 5%."""
    found, refused = np.mean(pvalues <= ALPHA), np.isnan(pvalues).mean()
    if refused > 0.995:
        return "refused"
    return f"{found:.1%}" + f" ({refused:.0%} refused)" * bool(refused > 0.05)


def false_links(runs: int = RUNS, cases: dict[str, Case] = CASES) -> pd.DataFrame:
    rows = []
    for name, case in cases.items():
        cells = dict.fromkeys(["knn", "products", "discrete"], "")
        for estimator in case.estimators:
            cells[estimator] = _rates(repeat(partial(_pvalue, case, estimator), runs, name))
        rows.append({"Link": case.kind, "Data": name, **cells})
    kinds = ["Independent", "Reverse", "Indirect", "Autonomy", "True link"]
    return pd.DataFrame(sorted(rows, key=lambda row: kinds.index(row["Link"])))


def _matrix(make: Callable[[Generator], np.ndarray], rng: Generator) -> list[float]:
    """The least corrected p-value of a link, and then each link's own."""
    try:
        result = ge.transfer_entropy(make(rng), order=1, check=False)
    except ge.DataError:
        return [np.nan] * 7
    raw, corrected = (
        own.pvalue.to_numpy()[~np.eye(3, dtype=bool)] for own in (result, result.corrected())
    )
    return [corrected.min(), *raw]


def tails(runs: int = 300) -> pd.DataFrame:
    """Whether the p-values that are extrapolated can be trusted, in matrices with no link."""
    rows = []
    for estimator, make in {
        "knn": partial(independent, memory=0.5, n=3),
        "discrete": sticky,
    }.items():
        found = repeat(partial(_matrix, make), runs, f"tails {estimator}")
        found = found[~np.isnan(found[:, 0])]
        rows.append(
            {
                "Three independent series": estimator,
                "Matrices": len(found),
                "Any link after correction": f"{np.mean(found[:, 0] <= ALPHA):.1%}",
                "Links with p ≤ 0.001": f"{np.mean(found[:, 1:] <= 0.001):.2%}",
            }
        )
    return pd.DataFrame(rows)


def _share_found(rows: int, dimension: int, rng: Generator) -> float:
    """One link of ln(2) / 2 nats, among variables with memory, each of which adds a dimension."""
    data = series.linked(rng, (rows, dimension - 1), 1.0)
    data[:, 1:] = series.with_memory(data[:, 1:])
    recording = as_recording(data)
    link, sample = transfer(recording, (0,), (1,), 1), Sample.of(recording, 1)
    return Neighbours(recording, 0).value(link, sample) / (np.log(2) / 2)


def limit_of_neighbours() -> pd.DataFrame:
    """The share of a known link that is found. Cells in brackets are refused."""
    table = []
    for rows in (100, 300, 1000, 3000, 10_000):
        rng, cells = np.random.default_rng(rows), {}
        for dimension in (3, 5, 7, 9, 11, 13, 15, 20):
            runs = range(max(10_000 // rows, 2))
            share = f"{np.mean([_share_found(rows, dimension, rng) for _ in runs]):.0%}"
            cells[f"{dimension}"] = (
                f"({share})" if limits.for_neighbours(dimension, rows) else share
            )
        table.append({"Rows \\ dimensions": f"{rows:,}", **cells})
    return pd.DataFrame(table)


def limit_of_counts(rows: int = 2000) -> pd.DataFrame:
    """What is found between independent coins, where the truth is 0."""
    rng, columns = np.random.default_rng(0), {}
    for coins in range(6, 12):
        recordings = [as_recording(rng.integers(2, size=(rows, coins))) for _ in range(20)]
        asked = transfer(recordings[0], (0,), (1,), 1), Sample.of(recordings[0], 1)
        value = np.mean([Counts(recording, 0).value(*asked) for recording in recordings])
        is_refused = Counts(recordings[0], 0).excess(*asked)
        columns[f"{coins}"] = f"({value:.3f})" if is_refused else f"{value:.3f}"
    return pd.DataFrame([{f"Coins, in {rows:,} rows": "Nats found", **columns}])


def _is_covered(estimator: str, rng: Generator) -> bool:
    if estimator == "knn":
        data, truth = series.linked(rng, (ROWS, 2), 0.5), np.log(1.25) / 2
    else:
        data = known_systems.xor(rng, ROWS).to_numpy()
        truth = np.log(2) + 0.05 * np.log(0.05) + 0.95 * np.log(0.95)
    options = {"source": 0, "target": 1, "order": 1, "surrogates": 0}
    bounds = ge.interval(data, ge.transfer_entropy, resamples=99, **options)
    return bounds.low <= truth <= bounds.high


def coverage(runs: int = 100) -> str:
    knn, counted = (repeat(partial(_is_covered, own), runs, own).mean() for own in KNN + COUNTED)
    return (
        f"In {runs} data sets of {ROWS} rows, a 95% interval held the true value {knn:.0%} of the "
        f"time for a Gaussian link by `knn`, and {counted:.0%} for noisy XOR by `discrete`."
    )
