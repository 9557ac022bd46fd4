"""Small systems whose links are known, because we wrote their rules."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from gemergence.arrays import Floats

Generator = np.random.Generator

_SETTLING = 200  # This many steps are run and thrown away, so that the start leaves no trace.


def remembering(noise: Floats, memory: float) -> Floats:
    """x(t) = memory × x(t − 1) + noise(t), along the last axis."""
    return np.asarray(lfilter([1], [1, -memory], noise))


def before(series: np.ndarray) -> np.ndarray:
    """The series one step earlier. Its last value comes round to fill the first place."""
    return np.roll(series, 1, axis=-1)


def linear_pair(rng: Generator, steps: int) -> pd.DataFrame:
    """x drives y through a weighted sum, as G-causality assumes."""
    x, noise = rng.standard_normal((2, steps))
    return pd.DataFrame({"x": x, "y": remembering(0.4 * before(x) + noise, 0.5)})


def henon_maps(rng: Generator, steps: int, coupling: float = 0.4) -> pd.DataFrame:
    """Two chaotic maps with no noise. x drives y, and y has no effect on x."""
    x, y = (list(0.1 * rng.random(2)) for _ in range(2))
    for _ in range(_SETTLING + steps):
        pull = coupling * x[-1] + (1 - coupling) * y[-1]
        y.append(1.4 - pull * y[-1] + 0.3 * y[-2])
        x.append(1.4 - x[-1] ** 2 + 0.3 * x[-2])
    return pd.DataFrame({"x": x[-steps:], "y": y[-steps:]})


def product(rng: Generator, steps: int) -> pd.DataFrame:
    """y is x times w, a step later, with noise. Neither alone says whether y is high or low."""
    x, w, noise = rng.standard_normal((3, steps))
    return pd.DataFrame({"x": x, "y": before(x * w) + 0.5 * noise, "w": w})


def xor(rng: Generator, steps: int, flips: float = 0.05) -> pd.DataFrame:
    """y says whether the coins x and w differed a step ago, but is sometimes flipped."""
    x, w = rng.integers(2, size=(2, steps))
    return pd.DataFrame({"x": x, "y": before(x ^ w) ^ (rng.random(steps) < flips), "w": w})


def parity(rng: Generator, steps: int, flips: float = 0.01) -> Floats:
    """Rosas et al.'s (time, bit) system: each bit is a fair coin, but their parity seldom flips."""
    bits = rng.integers(2, size=(steps, 4))
    bits[:, 0] = (np.cumsum(rng.random(steps) < flips) + bits[:, 1:].sum(axis=1)) % 2
    return bits.astype(float)


def slow_parts(rng: Generator, steps: int) -> Floats:
    """Four (time, part) series that each remember their own past, and ignore one another."""
    return remembering(rng.standard_normal((4, steps)), 0.9).T


def live_neighbours(cells: np.ndarray) -> np.ndarray:
    """How many of the eight cells round each one are alive. The last two axes are the grid's."""
    rows = cells + np.roll(cells, 1, axis=-2) + np.roll(cells, -1, axis=-2)
    return np.asarray(rows + np.roll(rows, 1, axis=-1) + np.roll(rows, -1, axis=-1) - cells)


def life(grid: np.ndarray, steps: int) -> np.ndarray:
    """Conway's Game of Life on a grid that wraps round, as (time, row, column)."""
    history = [grid.astype(int)]
    for _ in range(steps - 1):
        cells, around = history[-1], live_neighbours(history[-1])
        history.append(((around == 3) | ((around == 2) & (cells == 1))).astype(int))
    return np.array(history)


def kuramoto(rng: Generator, steps: int, coupling: float, size: int = 10) -> Floats:
    """The (time, oscillator) phases of noisy clocks that each pull the others into step.

    In a large group they begin to keep time together once `coupling` passes 1.
    """
    step, noise = 0.25, 1.0
    kicks = noise * step**0.5 * rng.standard_normal((_SETTLING + steps, size))
    phases = np.empty_like(kicks)
    now = rng.uniform(0, 2 * np.pi, size)
    for time, kick in enumerate(kicks):
        pull = np.sin(now - now[:, None]).mean(axis=1)
        phases[time] = now = (now + step * coupling * pull + kick) % (2 * np.pi)
    return phases[_SETTLING:]
