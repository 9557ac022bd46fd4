"""The boids' update rule, compiled. `gemergence.reference.boids.step` states it plainly.

At each step `fly` finds the centre that each boid perceives, lets each look at the others and
steer, and moves them all. Boids are handled `LANES` at a time, one in each lane (see `lanes`).
"""

import math
from typing import NamedTuple

import numpy as np

from gemergence.jit import kernel
from gemergence.models.boids.centres import SEARCH, find_means, find_medians, onto_torus
from gemergence.models.boids.lanes import LANES, lane_record
from gemergence.models.elementary import atan2, cos_sin, wrap

# What the boid in each lane sees.
VIEW = lane_record(
    *("x", "y", "heading", "speed"),  # its own state
    *("centre_x", "centre_y"),  # the centre of the other boids
    *("away_x", "away_y", "away_squared"),  # the offset from its nearest boid, and its length²
    "neighbours",  # the number of boids within the matching range
    *("shown_x", "shown_y", "speeds"),  # the sums of the headings they show, and of their speeds
    *("turn", "acceleration"),  # the changes that it makes to its heading and its speed
)


class Constants(NamedTuple):
    """The constants of one run. `simulate` describes them."""

    aggregation: float
    avoidance: float
    heading_matching: float
    speed_matching: float
    size: float
    matching_range: float
    avoidance_range: float
    wrap_avoidance: bool
    circular_mean: bool
    move_along_old: bool
    median: bool
    tolerance: float


@kernel(error_model="numpy")
def fly(
    positions: np.ndarray, headings: np.ndarray, speeds: np.ndarray, constants: Constants
) -> None:
    """Starting from row 0 of the three arrays, fill in every later row.

    To save memory, the later rows of `headings` and `speeds` come in holding each step's noise.
    """
    steps, boids = headings.shape
    # For each boid: the cosine and sine of its heading, and the centre of the others.
    facing, perceived = np.empty((boids, 2)), np.empty((boids, 2))
    shown = np.zeros((boids, 2))
    # For each axis: the boids' numbers in order along it, and their coordinates in that order.
    order, ordered = np.empty((boids, 2), np.int64), np.empty((boids, 2))
    others = np.zeros((2, boids - 1, LANES))
    searches, views = np.zeros(1, SEARCH), np.zeros(1, VIEW)
    for i in range(boids):
        facing[i, 0], facing[i, 1] = cos_sin(headings[0, i])
        order[i, 0] = order[i, 1] = i

    for t in range(1, steps):
        before, old_speeds = positions[t - 1], speeds[t - 1]
        _sort(before, order, ordered)
        _means_of_others(order, ordered, others, searches[0], constants, perceived)
        if constants.median:
            _medians_of_others(before, others, searches[0], constants, perceived)

        _show_headings(headings[t - 1], facing, constants, shown)
        for first in range(0, boids, LANES):
            view, lanes = views[0], min(LANES, boids - first)
            for lane in range(lanes):
                i = first + lane
                view.x[lane], view.y[lane] = before[i, 0], before[i, 1]
                view.heading[lane], view.speed[lane] = headings[t - 1, i], old_speeds[i]
                view.centre_x[lane], view.centre_y[lane] = perceived[i, 0], perceived[i, 1]
            _look(before, shown, old_speeds, first, view, constants)
            _steer(view, constants)
            for lane in range(lanes):
                i = first + lane
                heading = view.heading[lane] + view.turn[lane] + headings[t, i]
                headings[t, i] = wrap(heading, math.tau)
                speeds[t, i] += view.speed[lane] + view.acceleration[lane]

        _move(positions, headings, speeds, t, facing, constants)


@kernel(error_model="numpy")
def move_again(
    positions: np.ndarray, headings: np.ndarray, speeds: np.ndarray, constants: Constants
) -> None:
    """Redo the move from row 0 to row 1, after row 1's headings and speeds have been changed."""
    facing = np.empty((headings.shape[1], 2))
    for i in range(len(facing)):
        facing[i, 0], facing[i, 1] = cos_sin(headings[0, i])
        headings[1, i] = wrap(headings[1, i], math.tau)
    _move(positions, headings, speeds, 1, facing, constants)


@kernel(inline="always")
def _move(
    positions: np.ndarray,
    headings: np.ndarray,
    speeds: np.ndarray,
    t: int,
    facing: np.ndarray,
    constants: Constants,
) -> None:
    """Fill in row `t` of `positions`, and bring `facing` from time t − 1 up to time t."""
    for i in range(len(facing)):
        cos, sin = cos_sin(headings[t, i])
        if constants.move_along_old:
            dx, dy = speeds[t - 1, i] * facing[i, 0], speeds[t - 1, i] * facing[i, 1]
        else:
            dx, dy = speeds[t, i] * cos, speeds[t, i] * sin
        positions[t, i, 0] = onto_torus(positions[t - 1, i, 0] + dx, constants.size)
        positions[t, i, 1] = onto_torus(positions[t - 1, i, 1] + dy, constants.size)
        facing[i, 0], facing[i, 1] = cos, sin


@kernel(inline="always")
def _steer(view: np.record, constants: Constants) -> None:
    """Set each boid's turn, a₁θ₁ + a₂(π + θ₂) + a₃θ₃, and its change of speed, a₄ ds."""
    for lane in range(LANES):
        heading, neighbours = view.heading[lane], view.neighbours[lane]
        dx = wrap(view.centre_x[lane] - view.x[lane], constants.size)
        dy = wrap(view.centre_y[lane] - view.y[lane], constants.size)
        turn, acceleration = constants.aggregation * _bearing(dx, dy, heading), 0.0
        if view.away_squared[lane] < constants.avoidance_range**2:
            away = _bearing(view.away_x[lane], view.away_y[lane], heading)  # π + θ₂, wrapped
            turn += constants.avoidance * (away if constants.wrap_avoidance else _positive(away))
        if neighbours:
            if constants.circular_mean:
                mean_heading = atan2(view.shown_y[lane], view.shown_x[lane])
            else:
                mean_heading = view.shown_x[lane] / neighbours
            turn += constants.heading_matching * wrap(mean_heading - heading, math.tau)
            mean_speed = view.speeds[lane] / neighbours
            acceleration = constants.speed_matching * (mean_speed - view.speed[lane])
        view.turn[lane], view.acceleration[lane] = turn, acceleration


@kernel(inline="always")
def _bearing(dx: float, dy: float, heading: float) -> float:
    return wrap(atan2(dy, dx) - heading, math.tau)


@kernel(inline="always")
def _positive(angle: float) -> float:
    """An angle between −π and π, as the same angle between 0 and 2π."""
    return angle + math.tau if angle < 0 else angle


@kernel(inline="always")
def _show_headings(
    headings: np.ndarray, facing: np.ndarray, constants: Constants, shown: np.ndarray
) -> None:
    """Put each heading in the form in which its neighbours sum it, to take their mean.

    That is (cosine, sine) for a circular mean, and (angle, unused) for an arithmetic mean.
    """
    for i in range(len(headings)):
        shown[i, 0] = facing[i, 0] if constants.circular_mean else _positive(headings[i])
        shown[i, 1] = facing[i, 1]


@kernel(inline="always")
def _look(
    positions: np.ndarray,
    shown: np.ndarray,
    speeds: np.ndarray,
    first: int,
    view: np.record,
    constants: Constants,
) -> None:
    """Find the nearest boid and the neighbours of each lane's boid. Lane 0 has boid `first`."""
    for lane in range(LANES):
        view.away_squared[lane] = np.inf
        view.neighbours[lane] = view.shown_x[lane] = view.shown_y[lane] = view.speeds[lane] = 0.0
    for j in range(len(positions)):
        x, y = positions[j, 0], positions[j, 1]
        shown_x, shown_y, speed = shown[j, 0], shown[j, 1], speeds[j]
        for lane in range(LANES):
            dx, dy = wrap(view.x[lane] - x, constants.size), wrap(view.y[lane] - y, constants.size)
            square = dx * dx + dy * dy if first + lane != j else np.inf
            if square < view.away_squared[lane]:
                view.away_x[lane], view.away_y[lane], view.away_squared[lane] = dx, dy, square
            seen = 1.0 if square < constants.matching_range**2 else 0.0
            view.neighbours[lane] += seen
            view.shown_x[lane] += seen * shown_x
            view.shown_y[lane] += seen * shown_y
            view.speeds[lane] += seen * speed


@kernel(inline="always")
def _sort(positions: np.ndarray, order: np.ndarray, ordered: np.ndarray) -> None:
    """Sort the boids along each axis. Insertion is quick, as the last `order` is almost right."""
    for axis in range(2):
        for k in range(len(positions)):
            boid, place = order[k, axis], k
            value = positions[boid, axis]
            while place and ordered[place - 1, axis] > value:
                ordered[place, axis] = ordered[place - 1, axis]
                order[place, axis] = order[place - 1, axis]
                place -= 1
            ordered[place, axis], order[place, axis] = value, boid


@kernel(inline="always")
def _means_of_others(
    order: np.ndarray,
    ordered: np.ndarray,
    others: np.ndarray,
    search: np.record,
    constants: Constants,
    centres: np.ndarray,
) -> None:
    """Set each boid's row of `centres` to the mean of the other boids."""
    for first in range(0, len(order), LANES):
        _leave_one_out(ordered, first, others)
        find_means(others, search, constants.size)
        for lane in range(min(LANES, len(order) - first)):
            centres[order[first + lane, 0], 0] = search.x[lane]
            centres[order[first + lane, 1], 1] = search.y[lane]


@kernel(inline="always")
def _medians_of_others(
    positions: np.ndarray,
    others: np.ndarray,
    search: np.record,
    constants: Constants,
    centres: np.ndarray,
) -> None:
    """Move each boid's row of `centres` to the median of the other boids."""
    for first in range(0, len(positions), LANES):
        lanes = min(LANES, len(positions) - first)
        for lane in range(lanes):
            search.x[lane], search.y[lane] = centres[first + lane, 0], centres[first + lane, 1]
        _leave_one_out(positions, first, others)
        find_medians(others, search, lanes, constants.size, constants.tolerance)
        for lane in range(lanes):
            centres[first + lane, 0], centres[first + lane, 1] = search.x[lane], search.y[lane]


@kernel(inline="always")
def _leave_one_out(rows: np.ndarray, first: int, others: np.ndarray) -> None:
    """Copy the (x, y) `rows` into every lane of `others`, leaving out row `first + lane`."""
    for axis in range(2):
        for k in range(len(rows) - 1):
            this, following = rows[k, axis], rows[k + 1, axis]
            for lane in range(LANES):
                others[axis, k, lane] = this if k < first + lane else following
