"""The model's public functions: they check their arguments, draw the noise and call a kernel."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gemergence.arguments import number, one_of, whole_number
from gemergence.models.boids.centres import centres_over_time
from gemergence.models.boids.dynamics import Rules, fly

SIZE = 200.0
TOLERANCE = 1e-3
CENTRES = ("median", "mean")
MOST_BOIDS = 20_000
MOST_POSITIONS = 100_000_000  # Steps × boids: about 5 GB.

#: Each reading's avoidance range. The paper's text says "nearby"; its equation has no range.
READINGS = {"nearby": 20.0, "literal": math.inf}


@dataclass(frozen=True, eq=False)
class Flock:
    """One run. Row 0 is the random start; distances are in the paper's units (u)."""

    positions: np.ndarray  #: (time, boid, xy), in [0, size)
    centre: np.ndarray  #: (time, xy), the centre of all the boids
    headings: np.ndarray  #: (time, boid), radians from −π to π, anticlockwise from the x axis
    speeds: np.ndarray  #: (time, boid), u per step
    size: float  #: the side of the torus

    def __repr__(self) -> str:
        steps, boids = self.headings.shape
        return f"Flock({boids} boids, {steps} steps, on a torus of side {self.size:g})"


def simulate(
    weights: Sequence[float],
    steps: int = 5000,
    seed: int = 0,
    *,
    reading: str = "nearby",
    boids: int = 10,
    size: float = SIZE,
    matching_range: float = 20.0,
    avoidance_range: float | None = None,
    start_speeds: tuple[float, float] = (3.0, 9.0),
    heading_noise: float = 0.01,
    speed_noise: float = 0.01,
    move_along: str = "new",
    centre: str = "median",
    tolerance: float = TOLERANCE,
) -> Flock:
    """Fly a flock. At each step all boids change heading α and speed s at once, then move::

        α += a₁ θ₁ + a₂ (π + θ₂) + a₃ θ₃ + r₁
        s += a₄ ds + r₂

    θ₁ is the bearing to the centre of the other boids, θ₂ that to the nearest boid, and θ₃ that
    to the neighbours' mean heading; ds is their mean speed less the boid's own.

    Parameters
    ----------
    weights
        (a₁, a₂, a₃, a₄), each from 0 to 1: aggregation, avoidance, heading and speed matching.
    steps
        The number of rows recorded, the start included.
    seed
        Fixes the start and the noise. A longer run with the same seed extends a shorter one.
    reading
        "nearby" avoids the nearest boid only within 20 u; "literal" always does.
    boids, size
        The number of boids, and the side of the square torus.
    matching_range
        Neighbours are the boids closer than this.
    avoidance_range
        Replaces the reading's range.
    start_speeds
        The range from which the first speeds are drawn.
    heading_noise, speed_noise
        The half-widths of the uniform r₁ and r₂. Speeds are constant if the latter and a₄ are 0.
    move_along
        "new" or "old": move with the heading and speed from after the update, or from before.
    centre, tolerance
        How the perceived and the recorded centres are found: see `centre_of`.
    """
    a1, a2, a3, a4 = _numbers("weights", weights, count=4, high=1)
    low, high = sorted(_numbers("start_speeds", start_speeds, count=2))
    one_of("reading", reading, READINGS)
    one_of("move_along", move_along, ("new", "old"))
    _check_centre(size, centre, tolerance)
    whole_number("seed", seed, low=0)
    boids = whole_number("boids", boids, low=2, high=MOST_BOIDS)
    whole_number("steps", steps, low=1, high=MOST_POSITIONS // boids)
    if avoidance_range is None:
        avoidance_range = READINGS[reading]
    rules = Rules(
        aggregation=a1,
        avoidance=a2,
        heading_matching=a3,
        speed_matching=a4,
        size=float(size),
        matching_range=_range("matching_range", matching_range),
        avoidance_range=_range("avoidance_range", avoidance_range),
        move_along_old=move_along == "old",
        median=centre == "median",
        tolerance=float(tolerance),
    )

    start, turns, pushes = np.random.default_rng(seed).spawn(3)
    headings = number("heading_noise", heading_noise, 0) * turns.uniform(-1, 1, (steps, boids))
    speeds = number("speed_noise", speed_noise, 0) * pushes.uniform(-1, 1, (steps, boids))
    positions = np.empty((steps, boids, 2))
    positions[0] = start.uniform(0, size, (boids, 2))
    headings[0] = start.uniform(-math.pi, math.pi, boids)
    speeds[0] = start.uniform(low, high, boids)
    fly(positions, headings, speeds, rules)
    return Flock(positions, _centres(positions, size, centre, tolerance), headings, speeds, size)


def centre_of(
    positions: ArrayLike, size: float = SIZE, centre: str = "median", tolerance: float = TOLERANCE
) -> np.ndarray:
    """The (time, xy) centre of (time, boid, xy) positions on a square torus of side `size`.

    The "mean" has the least summed squared toroidal distance to the boids. The "median" is the
    minimum of the summed distance that lies downhill from the mean, to within `tolerance`; boids
    spread over the whole torus can have others. Each time is treated alone, and one with a
    missing position (NaN) has a missing centre.
    """
    _check_centre(size, centre, tolerance)
    positions = np.asarray(positions, dtype=float)
    if positions.ndim != 3 or positions.shape[2] != 2 or not positions.shape[1]:
        raise ValueError(f"positions must have shape (time, boid, 2), not {positions.shape}.")
    if positions.size and positions.min() >= 0 and positions.max() < size:
        return _centres(positions, size, centre, tolerance)
    if np.isinf(positions).any():
        raise ValueError("positions holds an infinite value: mark a missing position with NaN.")
    complete = ~np.isnan(positions).any(axis=(1, 2))
    centres = np.full((len(positions), 2), np.nan)
    centres[complete] = _centres(positions[complete] % size, size, centre, tolerance)
    return centres


def _centres(positions: np.ndarray, size: float, centre: str, tolerance: float) -> np.ndarray:
    positions = np.require(positions, requirements=["C", "W"])  # One layout, so one compilation.
    ordered = np.sort(positions, axis=1)
    return centres_over_time(positions, ordered, float(size), centre == "median", float(tolerance))


def _check_centre(size: float, centre: str, tolerance: float) -> None:
    one_of("centre", centre, CENTRES)
    for name, value in {"size": size, "tolerance": tolerance}.items():
        if number(name, value) <= 0:
            raise ValueError(f"{name} must be above 0, not {value!r}.")


def _range(name: str, value: float) -> float:
    return math.inf if value == math.inf else number(name, value, 0)


def _numbers(name: str, values: Any, count: int, high: float = math.inf) -> list[float]:
    if np.shape(values) != (count,):
        raise ValueError(f"{name} must be {count} numbers, not {values!r}.")
    return [number(f"Each of {name}", value, 0, high) for value in values]
