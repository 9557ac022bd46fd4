"""The boids of Seth (2010, section 4), one step at a time, in plain NumPy.

This is the definition of the model. `gemergence.models.boids.simulate` does the same far
faster, and the tests hold it equal to this. Angles are in radians, and distances in
the paper's units, u.
"""

from collections.abc import Callable, Sequence

import numpy as np

from gemergence.arrays import Floats


def wrap(offset: Floats, period: float = 2 * np.pi) -> Floats:
    """The shortest way round a circle: the equivalent offset within half a period of 0."""
    return (offset + period / 2) % period - period / 2


def mean(points: Floats, size: float) -> Floats:
    """The place on the torus with the least summed squared distance to the (point, xy) `points`."""
    # Cut the torus open at each point in turn, and take the ordinary mean. Keep the best, by axis.
    means = np.array([cut + ((points - cut) % size).mean(axis=0) for cut in points])
    costs = [(wrap(points - candidate, size) ** 2).sum(axis=0) for candidate in means]
    return means[np.argmin(costs, axis=0), [0, 1]] % size


def median(points: Floats, size: float) -> Floats:
    """The place of least summed distance that lies downhill from the mean (Weiszfeld's method)."""
    centre = mean(points, size)
    for _ in range(10_000):
        offsets = wrap(points - centre, size)
        move = np.average(offsets, axis=0, weights=1 / (np.hypot(*offsets.T) + 1e-12))
        centre = centre + move
        if np.hypot(*move) < 1e-8:
            break
    return centre % size


def step(
    positions: Floats,
    headings: Floats,
    speeds: Floats,
    weights: Sequence[float],
    r1: Floats | float = 0.0,
    r2: Floats | float = 0.0,
    *,
    size: float = 200.0,
    matching_range: float = 20.0,
    avoidance_range: float = 20.0,
    wrap_avoidance: bool = True,
    mean_heading: str = "circular",
    move_along: str = "new",
    centre: Callable[[Floats, float], Floats] = median,
) -> tuple[Floats, Floats, Floats]:
    """Turn every boid, change its speed, and move it.

    Parameters
    ----------
    positions : ndarray of shape (boid, xy)
    headings, speeds : ndarray of shape (boid,)
    weights : sequence of 4 floats
        The paper's a₁ to a₄.
    r1, r2 : ndarray of shape (boid,), or float
        This step's noise in heading and in speed.
    size, matching_range, avoidance_range, wrap_avoidance, mean_heading, move_along
        As in `gemergence.models.boids.simulate`.
    centre : callable
        How a boid finds the centre of the others: `median` or `mean`.

    Returns
    -------
    positions, headings, speeds : ndarray
        The flock one step later.

    References
    ----------
    Seth, A. K. (2010). Measuring autonomy and emergence via Granger causality. *Artificial Life*,
    16(2), 179–196.

    Examples
    --------
    Two boids fly east, one 50 u north of the other. Each turns by a tenth of a right angle.

    >>> import numpy as np
    >>> from gemergence.reference.boids import step
    >>> positions = np.array([[0.0, 0.0], [0.0, 50.0]])
    >>> _, headings, _ = step(positions, np.zeros(2), np.ones(2), (0.1, 0.3, 0.3, 0.3))
    >>> np.degrees(headings).round(1)
    array([ 9., -9.])
    """
    a1, a2, a3, a4 = weights
    new_headings, new_speeds = headings + r1, speeds + r2
    for i, heading in enumerate(headings):
        others = np.arange(len(headings)) != i
        to_others = wrap(positions[others] - positions[i], size)
        distances = np.hypot(*to_others.T)

        # Aggregation: turn towards the centre of the other boids.
        theta1 = _bearing(wrap(centre(positions[others], size) - positions[i], size), heading)
        new_headings[i] += a1 * theta1

        # Avoidance: turn away from the nearest boid.
        if distances.min() < avoidance_range:
            theta2 = _bearing(to_others[distances.argmin()], heading)
            new_headings[i] += a2 * (wrap(np.pi + theta2) if wrap_avoidance else np.pi + theta2)

        # Matching: take up the neighbours' heading and speed.
        if (near := distances < matching_range).any():
            if mean_heading == "circular":
                theta3 = _bearing(_directions(headings[others][near]).mean(axis=0), heading)
            else:
                theta3 = wrap((headings[others][near] % (2 * np.pi)).mean() - heading)
            new_headings[i] += a3 * theta3
            new_speeds[i] += a4 * (speeds[others][near].mean() - speeds[i])

    speed, heading = (new_speeds, new_headings) if move_along == "new" else (speeds, headings)
    moves = speed[:, None] * _directions(heading)
    return (positions + moves) % size, wrap(new_headings), new_speeds


def _bearing(offset: Floats, heading: float) -> Floats:
    """The turn, anticlockwise, that would point a boid with this heading along `offset`."""
    return wrap(np.arctan2(offset[1], offset[0]) - heading)


def _directions(headings: Floats) -> Floats:
    return np.column_stack([np.cos(headings), np.sin(headings)])
