"""The model's public functions: they check their arguments, draw the noise and call a kernel."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from gemergence.arguments import number, one_of, whole_number
from gemergence.arrays import Floats
from gemergence.errors import DataError
from gemergence.models.boids.centres import centres_over_time
from gemergence.models.boids.dynamics import Constants, fly, move_again
from gemergence.models.boids.step import Rule, Step, apply
from gemergence.runtime.progress import progress

SIZE = 200.0
TOLERANCE = 1e-3
CENTRES = ("median", "mean")
MOST_BOIDS = 20_000
MOST_POSITIONS = 100_000_000  # The limit on steps × boids. A run of that size needs about 4 GB.

# Python can't draw a progress bar or notice Ctrl-C while a kernel runs. So a kernel is given only
# a fraction of a second's work at a time: this many pairs of boids to compare, or positions to
# find the centres of.
PAIRS_AT_ONCE = 10_000_000
POSITIONS_AT_ONCE = 1_000_000

#: Each reading's avoidance range. The paper's text says "nearby"; its equation has no range.
READINGS = {"nearby": 20.0, "unlimited": math.inf}


@dataclass(frozen=True, eq=False)
class Flock:
    """One run of the boids. Row 0 is the random start. Distances are in the paper's units, u.

    Attributes
    ----------
    positions : ndarray of shape (time, boid, xy)
        Each coordinate is at least 0 and less than `size`.
    centre : ndarray of shape (time, xy)
        The centre of all the boids.
    headings : ndarray of shape (time, boid)
        In radians from −π to π, anticlockwise from the x axis.
    speeds : ndarray of shape (time, boid)
        In u per step.
    size : float
        The side of the torus.
    memory : dict
        Whatever a rule of your own kept in `Step.memory`.

    Examples
    --------
    >>> from gemergence.models import boids
    >>> flock = boids.simulate((0.1, 0.3, 0.3, 0.3), steps=100)
    >>> flock.positions.shape, flock.centre.shape
    ((100, 10, 2), (100, 2))
    """

    positions: Floats
    centre: Floats
    headings: Floats
    speeds: Floats
    size: float
    memory: dict[str, object] = field(default_factory=dict)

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
    wrap_avoidance: bool = True,
    mean_heading: str = "circular",
    move_along: str = "new",
    centre: str = "median",
    tolerance: float = TOLERANCE,
    rule: Rule | None = None,
) -> Flock:
    """Fly a flock. At each step all boids change heading α and speed s at once, then move::

        α += a₁ θ₁ + a₂ (π + θ₂) + a₃ θ₃ + r₁
        s += a₄ ds + r₂

    θ₁ is the bearing to the centre of the other boids, θ₂ that to the nearest boid, and θ₃ that
    to the neighbours' mean heading. ds is the neighbours' mean speed less the boid's own, and r₁
    and r₂ are noise. `gemergence.reference.boids.step` is the same step in plain NumPy.

    Parameters
    ----------
    weights : sequence of 4 floats
        a₁ to a₄, each from 0 to 1: aggregation, avoidance, heading matching and speed matching.
    steps : int
        The number of rows recorded, the start included.
    seed : int
        Fixes the start and the noise. A longer run with the same seed extends a shorter one.
    reading : {"nearby", "unlimited"}
        Whether a boid avoids the nearest one only within 20 u, or at any distance.
    boids : int
        The number of boids.
    size : float
        The side of the square torus.
    matching_range : float
        A boid's neighbours are the boids closer than this.
    avoidance_range : float, optional
        Another range of avoidance, in place of the reading's.
    start_speeds : (float, float)
        The range from which the first speeds are drawn.
    heading_noise, speed_noise : float
        r₁ and r₂ are drawn uniformly from minus to plus these.
    wrap_avoidance : bool
        Whether π + θ₂ is wrapped to between −π and π, so that a boid turns away by the shorter
        side. Left as the paper prints it, it lies between 0 and 2π, and always turns a boid left.
    mean_heading : {"circular", "arithmetic"}
        The neighbours' mean heading is the direction of their summed unit vectors, or the ordinary
        mean of their angles, each taken between 0 and 2π.
    move_along : {"new", "old"}
        Whether a boid moves with the heading and speed from after the update, or from before.
    centre : {"median", "mean"}
        The kind of centre, both that which boids perceive and that which is recorded. See
        `centre_of`.
    tolerance : float
        The precision of the median.
    rule : callable, optional
        A rule of your own, in plain Python, on top of the paper's. At each step it is called with
        a `Step`, whose new headings and speeds it may change before the boids move.

    Returns
    -------
    Flock
        Every boid's position, heading and speed at each step, and their centre.

    References
    ----------
    Seth, A. K. (2010). Measuring autonomy and emergence via Granger causality. *Artificial Life*,
    16(2), 179–196.

    Examples
    --------
    >>> from gemergence.models import boids
    >>> boids.simulate((0.1, 0.3, 0.3, 0.3), steps=1000, seed=1)
    Flock(10 boids, 1000 steps, on a torus of side 200)
    """
    a1, a2, a3, a4 = _numbers("weights", weights, count=4, high=1)
    low, high = sorted(_numbers("start_speeds", start_speeds, count=2))
    one_of("reading", reading, READINGS)
    one_of("wrap_avoidance", wrap_avoidance, (True, False))
    one_of("mean_heading", mean_heading, ("circular", "arithmetic"))
    one_of("move_along", move_along, ("new", "old"))
    _check_centre(size, centre, tolerance)
    whole_number("seed", seed, low=0)
    boids = whole_number("boids", boids, low=2, high=MOST_BOIDS)
    whole_number("steps", steps, low=1, high=MOST_POSITIONS // boids)
    if not (rule is None or callable(rule)):
        raise DataError(f"rule must be a function that takes a Step, not {rule!r}.")
    if avoidance_range is None:
        avoidance_range = READINGS[reading]
    constants = Constants(
        aggregation=a1,
        avoidance=a2,
        heading_matching=a3,
        speed_matching=a4,
        size=float(size),
        matching_range=_range("matching_range", matching_range),
        avoidance_range=_range("avoidance_range", avoidance_range),
        wrap_avoidance=bool(wrap_avoidance),
        circular_mean=mean_heading == "circular",
        move_along_old=move_along == "old",
        median=centre == "median",
        tolerance=float(tolerance),
    )

    streams = np.random.default_rng(seed)
    start, turns, pushes = streams.spawn(3)
    headings = number("heading_noise", heading_noise, 0) * turns.uniform(-1, 1, (steps, boids))
    speeds = number("speed_noise", speed_noise, 0) * pushes.uniform(-1, 1, (steps, boids))
    positions = np.empty((steps, boids, 2))
    positions[0] = start.uniform(0, size, (boids, 2))
    headings[0] = start.uniform(-math.pi, math.pi, boids)
    speeds[0] = start.uniform(low, high, boids)
    memory: dict[str, object] = {}
    if rule is None:
        for first, last in _stretches("Flying", steps - 1, PAIRS_AT_ONCE // boids**2):
            rows = slice(first, last + 1)
            _fly(positions[rows], headings[rows], speeds[rows], constants)
    else:
        memory = _fly_with(rule, positions, headings, speeds, constants, streams.spawn(1)[0])
    centres = _centres(positions, size, centre, tolerance)
    return Flock(positions, centres, headings, speeds, size, memory)


def _fly(positions: Floats, headings: Floats, speeds: Floats, constants: Constants) -> None:
    """Fly one stretch. A huge flock's stretch is one step, which it takes in groups of boids."""
    boids = headings.shape[1]
    order, group = positions[0].argsort(axis=0), PAIRS_AT_ONCE // boids
    for start in range(0, boids, group):
        fly(positions, headings, speeds, order, start, min(start + group, boids), constants)


def _fly_with(
    rule: Rule,
    positions: Floats,
    headings: Floats,
    speeds: Floats,
    constants: Constants,
    rng: np.random.Generator,
) -> dict[str, object]:
    """Fly one step at a time, letting `rule` amend each. Returns what the rule remembered."""
    memory: dict[str, object] = {}
    for before, now in _stretches("Flying", len(positions) - 1, 1):
        rows = slice(before, now + 1)
        _fly(positions[rows], headings[rows], speeds[rows], constants)
        step = Step(
            time=now,
            positions=_read_only(positions[before]),
            headings=_read_only(headings[before]),
            speeds=_read_only(speeds[before]),
            new_headings=headings[now].copy(),
            new_speeds=speeds[now].copy(),
            size=constants.size,
            rng=rng,
            memory=memory,
        )
        headings[now], speeds[now] = apply(rule, step)
        move_again(positions[rows], headings[rows], speeds[rows], constants)
    return memory


def _read_only(row: Floats) -> Floats:
    row.flags.writeable = False
    return row


def centre_of(
    positions: ArrayLike, size: float = SIZE, centre: str = "median", tolerance: float = TOLERANCE
) -> Floats:
    """The centre of a flock on a square torus, at each time.

    Parameters
    ----------
    positions : array_like of shape (time, boid, xy)
        NaN marks a missing position.
    size : float
        The side of the torus.
    centre : {"median", "mean"}
        The mean is the place with the least summed squared distance to the boids. The median is
        the place of least summed distance. Boids that are spread over the whole torus can have
        several local medians, and the one returned lies downhill from the mean.
    tolerance : float
        The precision of the median.

    Returns
    -------
    ndarray of shape (time, xy)
        Each time is treated alone. A time with a missing position has NaN for its centre.

    Examples
    --------
    The centre of two boids on either side of an edge lies between them, not in mid-world.

    >>> from gemergence.models import boids
    >>> boids.centre_of([[[190, 50], [20, 60]]]).round(1)
    array([[ 5., 55.]])
    """
    _check_centre(size, centre, tolerance)
    positions = np.asarray(positions, dtype=float)
    if positions.ndim != 3 or positions.shape[2] != 2 or not positions.shape[1]:
        raise DataError(f"positions must have shape (time, boid, 2), not {positions.shape}.")
    if positions.size and positions.min() >= 0 and positions.max() < size:
        return _centres(positions, size, centre, tolerance)
    if np.isinf(positions).any():
        raise DataError("positions holds an infinite value: mark a missing position with NaN.")
    complete = ~np.isnan(positions).any(axis=(1, 2))
    centres = np.full((len(positions), 2), np.nan)
    centres[complete] = _centres(positions[complete] % size, size, centre, tolerance)
    return centres


def _centres(positions: Floats, size: float, centre: str, tolerance: float) -> Floats:
    steps, boids, _ = positions.shape
    centres = np.empty((steps, 2))
    for first, end in _stretches("Finding centres", steps, POSITIONS_AT_ONCE // boids):
        # numba would compile the kernel again for an array that is laid out in any other way.
        rows = np.require(positions[first:end], requirements=["C", "W"])
        centres[first:end] = centres_over_time(
            rows, np.sort(rows, axis=1), float(size), centre == "median", float(tolerance)
        )
    return centres


def _stretches(label: str, steps: int, at_once: int) -> Iterator[tuple[int, int]]:
    """Cut the time from 0 to `steps` into (start, end) stretches, with a bar if there are many."""
    at_once = max(at_once, 1)
    if 0 < steps <= at_once:
        yield 0, steps
        return
    with progress(label, steps) as bar:
        for start in range(0, steps, at_once):
            end = min(start + at_once, steps)
            yield start, end
            bar.update(end - start)


def _check_centre(size: float, centre: str, tolerance: float) -> None:
    one_of("centre", centre, CENTRES)
    for name, value in {"size": size, "tolerance": tolerance}.items():
        if number(name, value) <= 0:
            raise DataError(f"{name} must be above 0, not {value!r}.")


def _range(name: str, value: float) -> float:
    return math.inf if value == math.inf else number(name, value, 0)


def _numbers(name: str, values: Sequence[float], count: int, high: float = math.inf) -> list[float]:
    if np.shape(values) != (count,):
        raise DataError(f"{name} must be {count} numbers, not {values!r}.")
    return [number(f"Each of {name}", value, 0, high) for value in values]
