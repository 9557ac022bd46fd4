"""The tests of a study, and pairwise spectra beside mne-connectivity."""

import itertools
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
import pandas as pd
from scipy import signal

import gemergence as ge
from benchmarks import awkward
from benchmarks.series import Generator, garch, gaussian, repeat, ring, with_memory
from benchmarks.timing import Row, best_times
from gemergence.inference.relabelling import largest_statistic_test

ALPHA, RATE = 0.05, awkward.RATE
NETWORK_RUNS, STUDY_RUNS, POWER_RUNS = 400, 400, 100
BANDS = {"alpha": (8, 13), "beta": (13, 30)}

Make = Callable[[Generator], np.ndarray]


def speed_rows() -> list[Row]:
    """Both directions of every pair, forward and with time reversed, in 40 trials of 500."""
    from mne_connectivity import spectral_connectivity_epochs

    def theirs(trials: np.ndarray, order: int) -> object:
        links = list(itertools.permutations(range(trials.shape[2]), 2))
        indices = tuple([[link[end]] for link in links] for end in (0, 1))
        options = {"sfreq": RATE, "gc_n_lags": order, "verbose": "error"}
        return spectral_connectivity_epochs(
            trials.mT, method=["gc", "gc_tr"], indices=indices, **options
        )

    def ours(trials: np.ndarray, order: int, **options: Any) -> object:
        options |= {"sampling_rate": RATE, "order": order, "conditional": False}
        frequencies = np.arange(2.5, 125.1, 0.5)  # These are the ones that it gives.
        with joblib.parallel_config(n_jobs=1):  # Other processes' time wouldn't be counted.
            return [
                ge.spectral(own, frequencies, **options).value for own in (trials, trials[:, ::-1])
            ]

    found = []
    for count, order in [(8, 10), (8, 20), (32, 10)]:
        given = ring(np.random.default_rng(0), 20_000, count).reshape(40, 500, count), order
        other, values, tested = best_times(
            partial(theirs, *given),
            partial(ours, *given, test=None, check=False),
            partial(ours, *given),
        )
        work = f"{count} channels, order {order}"
        found += [
            Row(f"{work}, values", values, "mne-connectivity", other, 10),
            Row(f"{work}, tested and checked", tested, "mne-connectivity (no tests)", other),
        ]
    return found


def channels(
    rng: Generator, samples: int, trials: int = 1, noise: Any = gaussian, count: int = 6
) -> np.ndarray:
    """Channels with some memory, as (trial, time, channel). Channel 0 drives channel 1."""
    data = with_memory(noise(rng, (samples, trials, count)).swapaxes(0, 1))
    data[..., 1] += signal.lfilter([0, 0.15], [1, -0.5], data[..., 0])
    return data


def regions(data: np.ndarray) -> dict[int, list[int]]:
    """Three regions, to which the channels are dealt in turn."""
    return {region: list(range(region, data.shape[2], 3)) for region in range(3)}


def offset_trials(rng: Generator) -> np.ndarray:
    return channels(rng, 60, 30) + 2 * rng.standard_normal((30, 1, 6))


def band_passed(rng: Generator, count: int = 6) -> np.ndarray:
    change, _ = awkward.FILTERS["1–40 Hz FIR"]
    return change(channels(rng, 4560, count=count))[0, 1000:-1000].reshape(10, 256, count)


def humming(rng: Generator) -> np.ndarray:
    turns = 50 * np.arange(2000)[:, None] / RATE + rng.random(6)
    return channels(rng, 2000) + 2 * np.sin(2 * np.pi * turns)


def evoked(rng: Generator) -> np.ndarray:
    return channels(rng, 100, 30) + 2 * np.exp(-(((np.arange(100) - 40) / 6) ** 2))[:, None]


def of_low_rank(rng: Generator) -> np.ndarray:
    """Each region's second channel is a multiple of its first."""
    data = channels(rng, 1000)[..., :3]
    return np.concatenate([data, -2 * data], axis=2)


# Each kind of data, with the order to fit. A low order would make all bands alike.
NETWORKS: dict[str, tuple[Make, int | str]] = {
    "1,000 samples, order 8": (partial(channels, samples=1000), 8),
    "2 trials of 256, order 10": (partial(channels, samples=256, trials=2), 10),
    "GARCH noise, order 8": (partial(channels, samples=1000, noise=garch), 8),
    "30 offset trials of 60, order 6": (offset_trials, 6),
    "Six channels of rank 3, order 8": (of_low_rank, 8),
    "1–40 Hz FIR filter, 10 × 256": (band_passed, "auto"),
    "The same, with regions of four": (partial(band_passed, count=12), "auto"),
    "Mains hum, 2,000 samples": (humming, "auto"),
    "An evoked response, 30 × 100": (evoked, "auto"),
}


def network_outcomes(make: Make, order: int | str, rng: Generator) -> list[float]:
    """False links and the true one: for regions and pairs, at all frequencies and in a band."""
    data, options = make(rng), {"sampling_rate": RATE, "order": order, "check": False}
    outcomes = []
    for spectrum in (
        ge.spectral(data, groups=regions(data), **options),
        ge.spectral(data[..., :3], conditional=False, **options),
    ):
        for result in (spectrum.time_domain, spectrum.band(8, 13)):
            found = result.pvalue.to_numpy() < ALPHA
            outcomes += [np.r_[found[2, :2], found[:2, 2], found[0, 1]].mean(), found[1, 0]]
    return outcomes


def with_power(false: float, power: float) -> str:
    return f"{false:.1%} ({power:.0%})"


def networks() -> pd.DataFrame:
    columns = ["Regions", "Regions, 8–13 Hz", "Pairs", "Pairs, 8–13 Hz"]
    rows = []
    for name, case in NETWORKS.items():
        rates = repeat(partial(network_outcomes, *case), NETWORK_RUNS, name).mean(axis=0)
        rows.append([name, *itertools.starmap(with_power, rates.reshape(-1, 2))])
    return pd.DataFrame(rows, columns=["Data", *columns])


class Design(NamedTuple):
    """A study: each set's size, its subjects' (trials, samples), and `compare`'s options."""

    counts: tuple[int, int] = (10, 10)
    shapes: tuple[tuple[int, int], tuple[int, int]] = ((1, 500), (1, 500))
    options: dict[str, Any] = {}  # noqa: RUF012  (it is never changed)


_IN_BANDS = {"measure": ge.spectral, "bands": BANDS, "sampling_rate": RATE, "order": 4}
_UNEVEN = ((2, 128), (12, 128))
STUDIES = {
    "10 and 10 subjects": Design(),
    "10 pairs": Design(options={"paired": True}),
    "6 of 200 samples and 14 of 2,000": Design((6, 14), ((1, 200), (1, 2000))),
    "2 trials and 12, in two bands": Design(shapes=_UNEVEN, options=_IN_BANDS),
    "The same, with `match_lengths=False`": Design(
        shapes=_UNEVEN, options=_IN_BANDS | {"match_lengths": False}
    ),
}


def subject(rng: Generator, shape: tuple[int, int], weight: float) -> np.ndarray:
    """Three channels, of which the first drives the second with a weight that varies by subject."""
    data = with_memory(rng.standard_normal((*shape, 3)))
    data[..., 1] += signal.lfilter([0, rng.normal(weight, 0.04)], [1, -0.5], data[..., 0])
    return data


def study_outcome(design: Design, gain: float, rng: Generator) -> bool:
    """Whether any test is significant or, if the first set has a `gain`, whether its link's is."""
    sets = [
        [subject(rng, shape, weight) for _ in range(count)]
        for count, shape, weight in zip(
            design.counts, design.shapes, (0.2 + gain, 0.2), strict=True
        )
    ]
    tests = ge.compare(*sets, permutations=199, check=False, **design.options).to_frame()
    return bool(
        (tests.query("source == 0 and target == 1") if gain else tests)["pvalue"].min() <= ALPHA
    )


# Sets of skewed numbers, in 24 tests: their sizes, and in how many tests the first varies more.
SPREADS = {
    "10 and 10, one three times as spread": (10, 10, 24),
    "6 and 18, the 6 three times as spread": (6, 18, 24),
    "10 and 10, so in a third of the tests": (10, 10, 8),
}


def spread_outcome(first: int, second: int, wider: int, gain: float, rng: Generator) -> bool:
    numbers = (rng.chisquare(4, (first + second, 24)) - 4) / np.sqrt(8)
    numbers[:first, :wider] *= 3
    numbers[:first, 0] += gain
    pvalues = largest_statistic_test(numbers[:first], numbers[first:], False, 199, 0).pvalue
    return bool((pvalues[0] if gain else pvalues.min()) <= ALPHA)


def comparisons() -> pd.DataFrame:
    cases = {name: (partial(study_outcome, own), 0.2, STUDY_RUNS) for name, own in STUDIES.items()}
    cases |= {name: (partial(spread_outcome, *own), 6, 2000) for name, own in SPREADS.items()}
    return pd.DataFrame(
        {
            "Study": name,
            "Any false finding": f"{repeat(partial(outcome, 0), runs, name).mean():.1%}",
            "Power": f"{repeat(partial(outcome, gain), POWER_RUNS, name + ' power').mean():.0%}",
        }
        for name, (outcome, gain, runs) in cases.items()
    )


def strangers_outcomes(people: list[np.ndarray], rng: Generator) -> list[float]:
    """False links between three regions of two channels, each region from a different person."""
    chosen = rng.choice(len(people), 3, replace=False)
    pairs = [
        people[person][:, rng.choice(people[person].shape[1], 2, replace=False)]
        for person in chosen
    ]
    data = np.stack(pairs, axis=2).reshape(len(pairs[0]), 6, -1).mT.astype(float)
    try:
        spectrum = ge.spectral(data, groups=regions(data), sampling_rate=256, check=False)
    except ge.DataError:
        return [np.nan] * (1 + len(BANDS))
    results = [spectrum.time_domain, *itertools.starmap(spectrum.band, BANDS.values())]
    return [(result.pvalue.to_numpy() < ALPHA).sum() / 6 for result in results]


def real_eeg(path: Path) -> pd.DataFrame:
    """A .npz file with `data` as (trial, channel, time) at 256 Hz, and each trial's `subject`."""
    file = np.load(path)
    people = [file["data"][file["subject"] == own] for own in np.unique(file["subject"])]
    found = pd.DataFrame(repeat(partial(strangers_outcomes, people), NETWORK_RUNS, "EEG regions"))
    rates = [*found.mean(), found[0].isna().mean()]
    columns = ["All frequencies", "8–13 Hz", "13–30 Hz", "Refused"]
    return pd.DataFrame([[f"{rate:.1%}" for rate in rates]], columns=columns)
