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
    "number",  # its row in the flock's arrays
    *("rank_x", "rank_y"),  # its place when the boids are sorted along each axis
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
    positions: np.ndarray,
    headings: np.ndarray,
    speeds: np.ndarray,
    order: np.ndarray,
    start: int,
    stop: int,
    constants: Constants,
) -> None:
    """Starting from row 0 of the first three arrays, fill in every later row.

    To save memory, the later rows of `headings` and `speeds` come in holding each step's noise.
    `order` has the boids' numbers in order along each axis, and is kept up to date.

    Only the boids numbered from `start` up to `stop` steer, and the flock moves once its last boid
    has steered. So a single step of a huge flock can be spread over several calls.
    """
    steps, boids = headings.shape
    # For each boid: the cosine and sine of its heading, and the heading that it shows to others.
    facing, shown = np.empty((boids, 2)), np.empty((boids, 2))
    # For each axis: the coordinates in increasing order, and each boid's place among them.
    ordered, ranks = np.empty((boids, 2)), np.empty((boids, 2))
    others = np.zeros((2, boids - 1, LANES))
    searches, views = np.zeros(1, SEARCH), np.zeros(1, VIEW)
    for i in range(boids):
        facing[i, 0], facing[i, 1] = cos_sin(headings[0, i])

    for t in range(1, steps):
        before, old_speeds = positions[t - 1], speeds[t - 1]
        _sort(before, order, ordered, ranks)
        _show_headings(headings[t - 1], facing, constants, shown)
        for first in range(start, stop, LANES):
            view, lanes = views[0], min(LANES, stop - first)
            for lane in range(lanes):
                i = first + lane
                view.x[lane], view.y[lane] = before[i, 0], before[i, 1]
                view.heading[lane], view.speed[lane] = headings[t - 1, i], old_speeds[i]
                view.number[lane] = i
                view.rank_x[lane], view.rank_y[lane] = ranks[i, 0], ranks[i, 1]
            _perceive_centres(before, ordered, others, searches[0], view, lanes, constants)
            _look(before, shown, old_speeds, first, view, constants)
            _steer(view, constants)
            for lane in range(lanes):
                i = first + lane
                heading = view.heading[lane] + view.turn[lane] + headings[t, i]
                headings[t, i] = wrap(heading, math.tau)
                speeds[t, i] += view.speed[lane] + view.acceleration[lane]
        if stop == boids:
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
def _sort(positions: np.ndarray, order: np.ndarray, ordered: np.ndarray, ranks: np.ndarray) -> None:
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
        for place in range(len(positions)):
            ranks[order[place, axis], axis] = place


@kernel(inline="always")
def _perceive_centres(
    positions: np.ndarray,
    ordered: np.ndarray,
    others: np.ndarray,
    search: np.record,
    view: np.record,
    lanes: int,
    constants: Constants,
) -> None:
    """Give each lane's boid the centre of the other boids. A median is sought from the mean."""
    _leave_one_out(ordered, 0, view.rank_x, others)
    _leave_one_out(ordered, 1, view.rank_y, others)
    find_means(others, search, constants.size)
    if constants.median:
        _leave_one_out(positions, 0, view.number, others)
        _leave_one_out(positions, 1, view.number, others)
        find_medians(others, search, lanes, constants.size, constants.tolerance)
    for lane in range(LANES):
        view.centre_x[lane], view.centre_y[lane] = search.x[lane], search.y[lane]


@kernel(inline="always")
def _leave_one_out(rows: np.ndarray, axis: int, left_out: np.ndarray, others: np.ndarray) -> None:
    """Copy one axis of `rows` into every lane of `others`, without that lane's `left_out` row."""
    for k in range(len(rows) - 1):
        this, following = rows[k, axis], rows[k + 1, axis]
        for lane in range(LANES):
            others[axis, k, lane] = this if k < left_out[lane] else following
