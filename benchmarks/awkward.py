"""The default test on filtered, seasonal and spiky data, beside statsmodels.

Every data set holds three series, x(t) = 0.5 x(t − 1) + noise. The first drives the second with
weight 0.3, and the third is independent of both. Something is then done to all three alike.
"""

import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import signal
from statsmodels.tsa.api import VAR

import gemergence as ge
from benchmarks.false_positives import ALPHA, RUNS
from benchmarks.series import Generator, repeat, with_memory

Make = Callable[[Generator], np.ndarray]
Filter = Callable[[np.ndarray], np.ndarray]

RATE = 250  # Samples per second.
UNTUNED = " †"  # Marks the rows that were first tried after the method's constants were fixed.


def system(rng: Generator, samples: int, trials: int = 1) -> np.ndarray:
    """The three series, as (trial, time, variable)."""
    data = with_memory(rng.standard_normal((trials, samples, 3)))
    data[..., 1] += signal.lfilter([0, 0.3], [1, -0.5], data[..., 0])
    return data


def both_ways(design: Callable[..., np.ndarray], *arguments: object) -> Filter:
    """A recursive (IIR) filter, run forward and then back, so that it delays nothing."""
    return partial(signal.sosfiltfilt, design(*arguments, output="sos", fs=RATE), axis=1)


def taps(weights: np.ndarray) -> Filter:
    """A centred moving sum (an FIR filter)."""
    return partial(signal.oaconvolve, in2=weights[None, :, None], mode="same", axes=1)


def single_precision(data: np.ndarray) -> np.ndarray:
    return both_ways(signal.butter, 4, [1, 40], "band")(data).astype(np.float32)


def filtered(change: Filter, samples: int, trials: int, is_cut: bool, rng: Generator) -> np.ndarray:
    """Trials that are filtered each on its own or, if `is_cut`, cut from one filtered run."""
    if not is_cut:
        return change(system(rng, samples, trials))
    run = change(system(rng, samples * trials + 2000))[0, 1000:-1000]
    return run.reshape(trials, samples, 3)


# Each filter, and whether it is too long to be run on a short piece by itself.
FILTERS: dict[str, tuple[Filter, bool]] = {
    "1–40 Hz FIR": (taps(signal.firwin(825, [0.5, 45], pass_zero=False, fs=RATE)), True),
    "40 Hz Butterworth low-pass": (both_ways(signal.butter, 4, 40), False),
    "5 Hz Butterworth high-pass": (both_ways(signal.butter, 4, 5, "high"), False),
    "0.5 Hz Butterworth high-pass": (both_ways(signal.butter, 4, 0.5, "high"), False),
    "1–40 Hz Butterworth, in single precision": (single_precision, False),
    "50 Hz notch": (partial(signal.filtfilt, *signal.iirnotch(50, 30, RATE), axis=1), False),
    "Moving average of 20": (taps(np.ones(20)), False),
    "8–13 Hz Butterworth": (both_ways(signal.butter, 4, [8, 13], "band"), True),
    "2–30 Hz elliptic" + UNTUNED: (both_ways(signal.ellip, 3, 0.5, 40, [2, 30], "band"), False),
    "10 Hz FIR high-pass" + UNTUNED: (
        taps(signal.firwin(101, 10, pass_zero=False, window=("kaiser", 6), fs=RATE)),
        True,
    ),
    "Hann smoothing of 9" + UNTUNED: (taps(signal.windows.hann(11)), False),
    "0.3 Hz Bessel high-pass" + UNTUNED: (both_ways(signal.bessel, 2, 0.3, "high"), False),
}
SHAPES = {"2,000": (2000, 1), "300": (300, 1), "10 × 256": (256, 10)}


def cycle(period: float, size: float, samples: int, rng: Generator) -> np.ndarray:
    turns = np.arange(samples)[:, None] / period + rng.random(3)
    return system(rng, samples) + size * np.sin(2 * np.pi * turns)


def pattern(period: int, samples: int, rng: Generator) -> np.ndarray:
    """A cycle of any shape: each step of it has a random level."""
    levels = np.resize(rng.standard_normal(period), samples)
    return system(rng, samples) + levels[:, None] * rng.uniform(0.5, 1.5, 3)


def curve(shape: Callable[[np.ndarray], np.ndarray], rng: Generator) -> np.ndarray:
    return system(rng, 1000) + shape(np.linspace(0, 1, 1000))[:, None] * rng.uniform(0.7, 1.3, 3)


def steps(size: float, count: int, samples: int, rng: Generator) -> np.ndarray:
    has_stepped = np.arange(samples)[:, None] > rng.integers(samples // 5, samples * 4 // 5, count)
    return system(rng, samples) + size * (has_stepped @ (-1) ** np.arange(count))[:, None]


def spikes(count: int, size: float, rng: Generator) -> np.ndarray:
    data = system(rng, 1000)
    data[0, rng.choice(1000, count, replace=False)] += size * rng.uniform(0.7, 1.3, (count, 3))
    return data


def outages(rng: Generator) -> np.ndarray:
    data = system(rng, 1000) + 10
    for start in rng.integers(980, size=4):
        data[0, start : start + rng.integers(1, 20)] = 0
    return data


def evoked(rng: Generator) -> np.ndarray:
    return system(rng, 100, 30) + 2 * np.exp(-(((np.arange(100) - 40) / 6) ** 2))[:, None]


def joined(is_split: bool, rng: Generator) -> np.ndarray:
    """Ten trials at very different levels, joined end to end and then filtered from 1 to 40 Hz."""
    trials = system(rng, 256, 10) + 4 * rng.standard_normal((10, 1, 3))
    run = both_ways(signal.butter, 4, [1, 40], "band")(trials.reshape(1, -1, 3))
    return run.reshape(trials.shape) if is_split else run


SHARED: dict[tuple[str, str], Make] = {
    ("A monthly cycle", "360"): partial(cycle, 12, 1.5, 360),
    ("A weekly pattern", "1,000"): partial(pattern, 7, 1000),
    ("An hourly pattern", "2,000"): partial(pattern, 24, 2000),
    ("An annual cycle in daily data", "1,825"): partial(cycle, 365, 3, 1825),
    ("A cycle of 37.3 samples" + UNTUNED, "700"): partial(cycle, 37.3, 1, 700),
    ("Mains hum", "2,000"): partial(cycle, RATE / 50, 2, 2000),
    ("A quadratic curve", "1,000"): partial(curve, lambda t: 10 * t**2),
    ("A warm-up curve", "1,000"): partial(curve, lambda t: 8 * (1 - np.exp(-10 * t))),
    ("An S-shaped curve" + UNTUNED, "1,000"): partial(curve, lambda t: 3 * np.tanh(8 * t - 4)),
    ("A step of 2", "1,000"): partial(steps, 2, 1, 1000),
    ("A step of 2", "300"): partial(steps, 2, 1, 300),
    ("A step of 5", "1,000"): partial(steps, 5, 1, 1000),
    ("A step of 4 and a step back", "1,000"): partial(steps, 4, 2, 1000),
    ("A step of 2 and a step back", "1,000"): partial(steps, 2, 2, 1000),
    ("Three steps of 3", "1,000"): partial(steps, 3, 3, 1000),
    ("Six steps of 1.5", "5,000"): partial(steps, 1.5, 6, 5000),
    ("A brief hump", "1,000"): partial(curve, lambda t: 2.5 / np.cosh(60 * t - 20)),
    ("A jump that fades" + UNTUNED, "1,000"): partial(
        curve, lambda t: 3 * (t > 0.6) * np.exp(24 - 40 * np.maximum(t, 0.6))
    ),
    ("Four steps of 2.5" + UNTUNED, "3,000"): partial(steps, 2.5, 4, 3000),
    ("Integrated twice", "1,000"): lambda rng: system(rng, 1000).cumsum(axis=1).cumsum(axis=1),
    ("10 shared spikes of 8", "1,000"): partial(spikes, 10, 8),
    ("4 outages written as 0", "1,000"): outages,
    ("An evoked response", "30 × 100"): evoked,
    ("Offset trials, joined and then filtered" + UNTUNED, "2,560"): partial(joined, False),
    ("The same, passed as trials" + UNTUNED, "10 × 256"): partial(joined, True),
}


def outcomes(make: Make, rng: Generator) -> list[float]:
    """Whether each kind of link is found by us, and then by statsmodels. A refusal gives NaN."""
    data = make(rng).astype(float)
    try:
        ours = ge.granger(data, check=False)
        found, order = ours.pvalue.to_numpy() < ALPHA, ours.order
        rates = [np.r_[found[2, :2], found[:2, 2]].mean(), found[0, 1], found[1, 0]]
    except ge.DataError:
        rates, order = [np.nan] * 3, ge.select_order(data)
    with warnings.catch_warnings(action="ignore"):
        fit = VAR(data.reshape(-1, 3)).fit(order)
        try:
            return rates + [fit.test_causality(0, source).pvalue < ALPHA for source in (2, 1)]
        except np.linalg.LinAlgError:
            return [*rates, np.nan, np.nan]


def row(name: str, samples: str, make: Make) -> dict[str, str]:
    found = pd.DataFrame(repeat(partial(outcomes, make), RUNS, f"{name} {samples}"))
    columns = ["Independent", "Reverse", "Power", "statsmodels: independent", "reverse"]
    rates = dict(zip(columns, found.mean(), strict=True)) | {
        "Refused": found[0].isna().mean() or np.nan
    }
    shown = {key: "" if np.isnan(rate) else f"{rate:.1%}" for key, rate in rates.items()}
    order = [*columns[:3], "Refused", *columns[3:]]
    return {"Data": name, "Samples": samples} | {key: shown[key] for key in order}


def filters() -> pd.DataFrame:
    return pd.DataFrame(
        row(name, label, partial(filtered, change, *shape, is_cut))
        for name, (change, is_cut) in FILTERS.items()
        for label, shape in SHAPES.items()
    )


def shared_causes() -> pd.DataFrame:
    return pd.DataFrame(row(*labels, make) for labels, make in SHARED.items())


def strangers(subjects: list[np.ndarray], rng: Generator) -> np.ndarray:
    """A random channel from each of three subjects, with each trial filtered from 1 to 40 Hz."""
    chosen = [subjects[number] for number in rng.choice(len(subjects), 3, replace=False)]
    trials = min(map(len, chosen))
    data = np.stack([own[:trials, rng.integers(own.shape[1])] for own in chosen], axis=-1)
    band = signal.butter(4, [1, 40], "band", output="sos", fs=256)
    return signal.sosfiltfilt(band, data.astype(float), axis=1)


def real_eeg(path: Path) -> pd.DataFrame:
    """`path` is an .npz file of `data`, (trial, channel, time) at 256 Hz, and each `subject`."""
    with np.load(path) as file:
        data, owners = file["data"], file["subject"]
    subjects = [data[owners == subject] for subject in np.unique(owners)]
    found = pd.DataFrame(repeat(partial(outcomes, partial(strangers, subjects)), RUNS, "EEG"))
    # No link is real here, so all six count as independent.
    ours, theirs = np.average(found.mean()[:3], weights=[4, 1, 1]), found.mean()[3:].mean()
    rates = {"False links": ours, "Refused": found[0].isna().mean(), "statsmodels": theirs}
    return pd.DataFrame([{key: f"{rate:.1%}" for key, rate in rates.items()}])
