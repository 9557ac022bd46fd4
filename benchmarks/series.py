"""Synthetic series whose truth is known. Variables are independent unless a link is asked for."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import signal

from gemergence import batch
from gemergence.inference.resampling import draw_many

Generator = np.random.Generator


def repeat(experiment: Callable[[Generator], Any], runs: int, label: str) -> np.ndarray:
    """The outcomes of `runs` seeded repetitions, over all cores. Each label has its own seeds."""
    return draw_many(experiment, runs, batch.seeds(1, label)[0], label)


def gaussian(rng: Generator, shape: tuple[int, ...]) -> np.ndarray:
    return rng.standard_normal(shape)


def heavy_tailed(rng: Generator, shape: tuple[int, ...]) -> np.ndarray:
    return rng.standard_t(3, shape)


def garch(rng: Generator, shape: tuple[int, ...]) -> np.ndarray:
    """GARCH(1, 1) noise, whose variance drifts: σ² ← 0.05 + 0.15 x² + 0.8 σ²."""
    noise, variance = rng.standard_normal(shape), np.ones(shape[1:])
    for row in noise:
        row *= np.sqrt(variance)
        variance = 0.05 + 0.15 * row**2 + 0.8 * variance
    return noise


def with_memory(noise: np.ndarray, weight: float = 0.5) -> np.ndarray:
    """x(t) = weight × x(t − 1) + noise, along the time axis."""
    return signal.lfilter([1], [1, -weight], noise, axis=-2)


def offset_trials(rng: Generator, shape: tuple[int, ...], spread: float = 2.0) -> np.ndarray:
    return rng.standard_normal(shape) + spread * rng.standard_normal((shape[0], 1, shape[2]))


def random_walks(rng: Generator, shape: tuple[int, ...]) -> np.ndarray:
    return rng.standard_normal(shape).cumsum(axis=-2)


def shared_trend(rng: Generator, shape: tuple[int, ...], rise: float = 5.0) -> np.ndarray:
    return rng.standard_normal(shape) + np.linspace(0, rise, shape[0])[:, None]


def linked(rng: Generator, shape: tuple[int, ...], weight: float) -> np.ndarray:
    """Variable 0 is white noise and drives variable 1, so G-causality is ln(1 + weight²)."""
    data = rng.standard_normal(shape)
    data[..., 1:, 1] += weight * data[..., :-1, 0]
    return data


def ring(rng: Generator, samples: int, variables: int) -> np.ndarray:
    """Each variable follows its own past and its neighbour's noise."""
    noise = rng.standard_normal((samples, variables))
    noise[1:] += 0.3 * np.roll(noise, 1, axis=1)[:-1]
    return np.ascontiguousarray(with_memory(noise))
