"""Measuring again, many times, from one seed."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from gemergence.arguments import whole_number
from gemergence.arrays import Floats
from gemergence.errors import DataError, UnreliableResultWarning
from gemergence.measures.protocol import Measure
from gemergence.results.fitted import Quantity
from gemergence.runtime import parallel
from gemergence.runtime.silence import ignoring
from gemergence.series.table import Data

Draw = Callable[[np.random.Generator], ArrayLike]
Outcome = TypeVar("Outcome")

_MOST_DRAWS = 1_000_000
_MOST_TASKS = 50  # This is enough for a smooth progress bar, without sending the data too often.


def remeasured(measure: Measure, data: Data, of: str, what: str) -> Quantity:
    """The quantity called `of` in one draw. If the draw can't be fitted, `what` describes it."""
    try:
        return measure(data).quantity(of)
    except DataError as error:
        raise DataError(f"{what} can't be fitted. ", error.advice) from error


def run_timed(
    calls: Sequence[Callable[[], Outcome]], label: str, later_size: int = 1
) -> list[Outcome]:
    """Make the first call here, and let its time decide whether the rest are worth other cores.

    Each later call does `later_size` times as much work as the first.
    """
    start = time.perf_counter()
    first = parallel.run_one(calls[0])
    return [first, *parallel.run_all(calls[1:], label, (time.perf_counter() - start) * later_size)]


def draw_many(draw: Draw, count: int, seed: int, label: str) -> Floats:
    """Call `draw` with `count` independent generators, over all cores if that will pay."""
    whole_number(f"The number of {label}", count, low=19, high=_MOST_DRAWS)
    whole_number("seed", seed, low=0)
    size = -(-count // _MOST_TASKS)
    shares = [range(1), *(range(n, min(n + size, count)) for n in range(1, count, size))]
    calls = [partial(_draw_each, draw, seed, share) for share in shares]
    return np.concatenate(run_timed(calls, label, later_size=size))


def _draw_each(draw: Draw, seed: int, numbers: range) -> Floats:
    streams = (np.random.SeedSequence(seed, spawn_key=(number,)) for number in numbers)
    with ignoring(UnreliableResultWarning):  # The data itself has been warned of already.
        return np.array([draw(np.random.default_rng(stream)) for stream in streams], dtype=float)
