"""What a flock looks like, in numbers. The paper judges this by eye."""

import numpy as np

from gemergence.arrays import Floats
from gemergence.experiments.boids import distances
from gemergence.models import boids

NEIGHBOURS = 3  #: How many of a boid's nearest fellows `neighbour_memory` follows.


def appearance(
    positions: Floats, headings: Floats, size: float, every: int = 1
) -> dict[str, float]:
    """What a flock looks like, in four numbers. Each is a mean over time.

    Parameters
    ----------
    positions : ndarray of shape (time, boid, xy)
    headings : ndarray of shape (time, boid)
    size : float
        The side of the torus.
    every : int
        To save time, look at only one step in this many.

    Returns
    -------
    dict
        "spread" is the distance from a boid to the centre. "deformation" is how much the distance
        between two boids changes in a step, which is 0 in a rigid formation. "polarisation" is the
        length of the mean unit heading, which is 1 when all face the same way. "jumps" is the share
        of steps at which the centre moves by more than a tenth of the world.

    Examples
    --------
    >>> import numpy as np
    >>> from gemergence.experiments.boids_appearance import appearance
    >>> abreast = np.array([[[0, 0], [0, 10]], [[5, 0], [5, 10]]])
    >>> looks = appearance(abreast, np.zeros((2, 2)), size=200)
    >>> {name: round(value, 1) for name, value in looks.items()}
    {'spread': 5.0, 'deformation': 0.0, 'polarisation': 1.0, 'jumps': 0.0}
    """
    before, after, angles = positions[:-1:every], positions[1::every], headings[1::every]
    one, other = np.triu_indices(positions.shape[1], 1)
    old_gaps, gaps = (distances(at[:, one], at[:, other], size) for at in (before, after))
    old_centres, centres = (boids.centre_of(at, size) for at in (before, after))
    looks = {
        "spread": distances(after, centres[:, None], size),
        "deformation": np.abs(gaps - old_gaps),
        "polarisation": np.hypot(np.cos(angles).mean(axis=1), np.sin(angles).mean(axis=1)),
        "jumps": distances(centres, old_centres, size) > size / 10,
    }
    return {name: float(values.mean()) for name, values in looks.items()}


def neighbour_memory(positions: Floats, size: float, lag: int, every: int = 1) -> float:
    """How far each boid keeps its three nearest fellows over `lag` steps.

    Parameters
    ----------
    positions : ndarray of shape (time, boid, xy)
        At least five boids, for more than `lag` steps.
    size : float
        The side of the torus.
    lag : int
        The number of steps between the two looks at a boid's neighbours.
    every : int
        To save time, start from only one step in this many.

    Returns
    -------
    float
        1 if every boid keeps all three, and 0 if it keeps no more than a shuffle would leave it.

    Examples
    --------
    >>> import numpy as np
    >>> from gemergence.experiments.boids_appearance import neighbour_memory
    >>> formation = np.random.default_rng(0).uniform(0, 50, (10, 2))
    >>> neighbour_memory(formation + np.arange(20)[:, None, None], size=200, lag=10)
    1.0
    """

    def are_neighbours(at: Floats) -> np.ndarray:
        ranks = distances(at[:, :, None], at[:, None], size).argsort().argsort()
        return (ranks >= 1) & (ranks <= NEIGHBOURS)  # The boid of rank 0 is the boid itself.

    then, now = are_neighbours(positions[:-lag:every]), are_neighbours(positions[lag::every])
    kept, by_chance = now[then].mean(), NEIGHBOURS / (positions.shape[1] - 1)
    return float((kept - by_chance) / (1 - by_chance))


def chance(seed: int, samples: int = 50_000) -> dict[str, float]:
    """The spread and polarisation of ten boids that are placed and pointed at random.

    Parameters
    ----------
    seed : int
    samples : int
        How many random flocks to average over.

    Returns
    -------
    dict
        "spread" and "polarisation", as `appearance` defines them.

    Examples
    --------
    >>> from gemergence.experiments.boids_appearance import chance
    >>> round(chance(seed=0, samples=2000)["polarisation"], 1)
    0.3
    """
    rng = np.random.default_rng(seed)
    positions = rng.uniform(0, boids.SIZE, (samples, 10, 2))
    looks = appearance(positions, rng.uniform(-np.pi, np.pi, (samples, 10)), boids.SIZE)
    return {name: looks[name] for name in ("spread", "polarisation")}
