"""Timing on one core, for ratios between two pieces of work in the same run."""

import math
import time
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numba
from threadpoolctl import threadpool_limits

# Plain numba versions of the models, written before any tuning, in units of the yardstick loop:
# a 5,000-step flock with its centre, a million agent updates, one run of the genetic algorithm.
UNTUNED = {"boids": 2.78, "geb": 28.2, "evolution": 551.0}
_TURNS = 5


class Row(NamedTuple):
    """Our time beside another's. `target` is the least speed-up aimed for, if there is one."""

    work: str
    seconds: float
    beside: str
    beside_seconds: float
    target: float | None = None


def best_times(*calls: Callable[[], object], budget: float = 1.0) -> list[float]:
    """The least processor time of each call, after one to warm up, in about `budget` seconds each.

    The calls take turns, so that a slow spell on the machine falls on them all.
    """
    times: list[list[float]] = [[] for _ in calls]
    with threadpool_limits(1):
        for call in calls:
            call()
        for turn in range(1, _TURNS + 1):
            for call, own in zip(calls, times, strict=True):
                while sum(own) < budget * turn / _TURNS or len(own) < min(turn, 2):
                    start = time.process_time()
                    call()
                    own.append(time.process_time() - start)
    return [min(own) for own in times]


def best_time(call: Callable[[], object], budget: float = 1.0) -> float:
    return best_times(call, budget=budget)[0]


@numba.njit
def _yardstick() -> float:
    # The units of UNTUNED are defined by exactly these operations.
    angle, size = 0.3, 0.7
    for step in range(1_000_000):
        angle = math.sin(angle + step) + math.sqrt(size)
        size = abs(math.atan2(angle, size + 1.0))
    return angle


@cache
def yardstick_seconds() -> float:
    """The time of a fixed loop, which carries a measurement from one machine to another."""
    return best_time(_yardstick)
