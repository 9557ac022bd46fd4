"""The centre of points on a square torus: their mean, and their geometric median.

`gemergence.reference.boids` defines both plainly. Here several sets of points are handled side by
side, one in each lane (see `lanes`), in an array of shape (xy, point, lane). Throughout, `s` is a
`SEARCH` record, which holds the state of each lane's search for its centre.
"""

import math

import numpy as np

from gemergence.jit import kernel
from gemergence.models.boids.lanes import LANES, lane_record
from gemergence.models.elementary import arithmetic, wrap

MAX_STEPS = 200
TINY = 1e-200  # Added to a divisor that may be 0. It is too small to change any other divisor.

# "The rest" are all points but the one nearest to the estimate.
SEARCH = lane_record(
    *("x", "y"),  # the estimate of the centre
    *("total", "squares", "least"),  # running sums for the mean
    *("best_x", "best_y", "best_cost"),  # the best estimate of the median so far
    "active",  # 1 while the median is still being sought, and then 0
    *("near_x", "near_y", "near_count"),  # the offset to the nearest point; how many lie there
    *("cost", "pull_x", "pull_y"),  # the summed distance to the rest, and its downhill slope
    *("xx", "xy", "yy"),  # that sum's second derivatives (its Hessian, H)
    *("radius", "aim_x", "aim_y"),  # where the next step aims, measured from the nearest point
    "aiming",  # 1 while the aim is still being refined, and then 0
)


@arithmetic
def onto_torus(coordinate: float, size: float) -> float:
    """The equivalent coordinate in [0, size)."""
    inside = coordinate - size * np.floor(coordinate / size)
    return inside if 0 <= inside < size else 0.0  # Rounding can land on the far edge.


@kernel(error_model="numpy")
def centres_over_time(
    positions: np.ndarray, ordered: np.ndarray, size: float, median: bool, tolerance: float
) -> np.ndarray:
    """The (time, xy) centres of (time, boid, xy) `positions`.

    `ordered` holds the same numbers, but at each time the x values are sorted, and so are the y.
    """
    steps, boids, _ = positions.shape
    centres = np.empty((steps, 2))
    points, searches = np.zeros((2, boids, LANES)), np.zeros(1, SEARCH)
    for first in range(0, steps, LANES):
        s, lanes = searches[0], min(LANES, steps - first)
        _load_moments(ordered, first, lanes, points)
        find_means(points, s, size)
        if median:
            _load_moments(positions, first, lanes, points)
            find_medians(points, s, lanes, size, tolerance)
        for lane in range(lanes):
            centres[first + lane, 0] = onto_torus(s.x[lane], size)
            centres[first + lane, 1] = onto_torus(s.y[lane], size)
    return centres


@kernel(inline="always")
def _load_moments(positions: np.ndarray, first: int, lanes: int, points: np.ndarray) -> None:
    """Copy the positions at successive times, starting at `first`, into successive lanes."""
    for lane in range(lanes):
        for boid in range(positions.shape[1]):
            points[0, boid, lane] = positions[first + lane, boid, 0]
            points[1, boid, lane] = positions[first + lane, boid, 1]


@kernel(error_model="numpy")
def find_means(ordered: np.ndarray, s: np.record, size: float) -> None:
    """Set (`s.x`, `s.y`) to the place with the least summed squared distance to the points.

    Each axis is solved alone, and its coordinates must be sorted and lie in [0, size].
    """
    _circular_means(ordered[0], s, size, s.x)
    _circular_means(ordered[1], s, size, s.y)


@kernel(inline="always")
def _circular_means(ordered: np.ndarray, s: np.record, size: float, means: np.ndarray) -> None:
    """Cut the circle open at each gap in turn, and keep the ordinary mean of the tightest cut.

    Moving the cut past a value adds `size` to that value, so the sums need only be updated.
    """
    count = len(ordered)
    for lane in range(LANES):
        s.total[lane] = s.squares[lane] = 0.0
    for k in range(count):
        for lane in range(LANES):
            s.total[lane] += ordered[k, lane]
    for lane in range(LANES):
        s.least[lane] = np.inf
    for k in range(count):
        for lane in range(LANES):
            total = s.total[lane]
            # This is count² times the variance, less an amount that is the same for every cut.
            spread = count * s.squares[lane] - total * total
            means[lane] = total if spread < s.least[lane] else means[lane]
            s.least[lane] = min(spread, s.least[lane])
            s.total[lane] = total + size
            s.squares[lane] += size * (2 * ordered[k, lane] + size)
    for lane in range(LANES):
        means[lane] /= count


@kernel(error_model="numpy")
def find_medians(
    points: np.ndarray, s: np.record, lanes: int, size: float, tolerance: float
) -> None:
    """Move `s.x` and `s.y` downhill to minima of the summed distance, in the first `lanes` lanes.

    Newton's method replaces the summed distance by a smooth bowl, and steps to the bowl's bottom.
    But the distance to a point is a cone, with a sharp tip on which such steps stall, and the
    median often lies exactly on a tip. So we keep the nearest point's cone as it is, and use a bowl
    only for the rest.
    """
    resolution = 1e-12 * size  # Points closer than this differ by rounding, and count as one place.
    for lane in range(LANES):
        s.active[lane], s.best_cost[lane] = lane < lanes, np.inf
    for _ in range(MAX_STEPS):
        _survey(points, s, size, resolution)
        _aim(s)
        if not _step(s, points.shape[1], tolerance, resolution):
            break


@kernel(inline="always")
def _survey(points: np.ndarray, s: np.record, size: float, resolution: float) -> None:
    """Find each estimate's nearest point, and the slope and curvature of the rest's bowl."""
    for lane in range(LANES):
        s.near_x[lane] = wrap(points[0, 0, lane] - s.x[lane], size)
        s.near_y[lane] = wrap(points[1, 0, lane] - s.y[lane], size)
        s.near_count[lane] = 1.0
        s.cost[lane] = s.pull_x[lane] = s.pull_y[lane] = s.xx[lane] = s.xy[lane] = s.yy[lane] = 0.0
    for point in range(1, points.shape[1]):
        for lane in range(LANES):
            dx = wrap(points[0, point, lane] - s.x[lane], size)
            dy = wrap(points[1, point, lane] - s.y[lane], size)
            count = 1.0
            near_x, near_y, near_count = s.near_x[lane], s.near_y[lane], s.near_count[lane]
            if dx * dx + dy * dy < near_x * near_x + near_y * near_y:
                # This point is the new nearest, and the old nearest joins the rest in its place.
                dx, dy, count, near_x, near_y, near_count = near_x, near_y, near_count, dx, dy, 1.0
            if abs(dx - near_x) + abs(dy - near_y) < resolution:
                # This point lies on the nearest one, so it makes that cone steeper.
                count, near_count = 0.0, near_count + count
            s.near_x[lane], s.near_y[lane], s.near_count[lane] = near_x, near_y, near_count

            distance = math.sqrt(dx * dx + dy * dy + TINY)
            inverse = 1 / distance
            ux, uy, weight = dx * inverse, dy * inverse, count * inverse
            s.cost[lane] += count * distance
            s.pull_x[lane] += count * ux
            s.pull_y[lane] += count * uy
            s.xx[lane] += weight * uy * uy
            s.xy[lane] -= weight * ux * uy
            s.yy[lane] += weight * ux * ux


@kernel(inline="always")
def _aim(s: np.record) -> None:
    """Find the offset z from the nearest point that minimises count |z| − pull · z + zᵀHz / 2.

    The first term is the nearest point's cone, and the others are the bowl of the rest. If the
    bowl's pull is weaker than the cone's slope, the minimum is the tip, z = 0. Otherwise z = r v,
    where the radius r is that at which v = (count I + r H)⁻¹ pull has length 1. Since 1 / |v| is
    almost linear in r, Newton's method finds that radius in a step or two.
    """
    for lane in range(LANES):
        near_x, near_y = s.near_x[lane], s.near_y[lane]
        s.radius[lane] = math.sqrt(near_x * near_x + near_y * near_y)
        s.cost[lane] += s.near_count[lane] * s.radius[lane]
        # Points that lie in a line make a bowl that is flat along it, so curve it a little.
        damping = 1e-6 * (s.xx[lane] + s.yy[lane])
        s.xx[lane] += damping
        s.yy[lane] += damping
        # The pull was measured at the estimate. Make it the pull at the nearest point.
        s.pull_x[lane] -= s.xx[lane] * near_x + s.xy[lane] * near_y
        s.pull_y[lane] -= s.xy[lane] * near_x + s.yy[lane] * near_y
        s.aim_x[lane] = s.aim_y[lane] = 0.0
        s.aiming[lane] = s.active[lane] * (
            s.pull_x[lane] ** 2 + s.pull_y[lane] ** 2 > s.near_count[lane] ** 2
        )

    for _ in range(MAX_STEPS):
        remaining = 0
        for lane in range(LANES):
            xx, xy, yy, radius = s.xx[lane], s.xy[lane], s.yy[lane], s.radius[lane]
            count = s.near_count[lane]
            a, b, c = count + radius * xx, radius * xy, count + radius * yy
            vx, vy = _solve(a, b, c, s.pull_x[lane], s.pull_y[lane])
            wx, wy = _solve(a, b, c, xx * vx + xy * vy, xy * vx + yy * vy)  # −dv/dr
            square = vx * vx + vy * vy
            change = max((math.sqrt(square) - 1) * square / (vx * wx + vy * wy), -radius)
            if s.aiming[lane]:
                s.radius[lane] = radius = radius + change
                s.aim_x[lane] = radius * (vx - change * wx)
                s.aim_y[lane] = radius * (vy - change * wy)
                s.aiming[lane] = abs(change) > 0.03 * radius
                remaining += abs(change) > 0.03 * radius
        if not remaining:
            break


@kernel(inline="always")
def _solve(a: float, b: float, c: float, x: float, y: float) -> tuple[float, float]:
    """The vector that the symmetric matrix [[a, b], [b, c]] maps to (x, y)."""
    inverse = 1 / (a * c - b * b)
    return (c * x - b * y) * inverse, (a * y - b * x) * inverse


@kernel(inline="always")
def _step(s: np.record, points: int, tolerance: float, resolution: float) -> int:
    """Step towards the aim, or halfway back if the last step went uphill.

    Returns the number of lanes that have not yet converged.
    """
    remaining = 0
    for lane in range(LANES):
        x, y = s.x[lane], s.y[lane]
        if s.cost[lane] > s.best_cost[lane]:
            dx, dy = (s.best_x[lane] - x) / 2, (s.best_y[lane] - y) / 2
            unfinished = abs(dx) + abs(dy) > resolution / 10
        else:
            s.best_x[lane], s.best_y[lane], s.best_cost[lane] = x, y, s.cost[lane]
            dx, dy = s.near_x[lane] + s.aim_x[lane], s.near_y[lane] + s.aim_y[lane]
            # The bowl is accurate only for a step that is much shorter than the distances to the
            # rest. `reach` is the step's length over each of those distances, summed.
            length = math.sqrt(dx * dx + dy * dy)
            reach = length * (s.xx[lane] + s.yy[lane])
            unfinished = (length > tolerance) | (reach > 0.01)
            scale = min(1.0, 0.5 * points / (reach + TINY))
            dx, dy = scale * dx, scale * dy
        if s.active[lane]:
            s.x[lane], s.y[lane], s.active[lane] = x + dx, y + dy, unfinished
            remaining += unfinished
    return remaining
