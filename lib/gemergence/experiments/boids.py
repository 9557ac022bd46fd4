"""The paper's three flocks, and how it turns a flock into time series (Seth 2010, section 4.1)."""

from functools import cache

import numpy as np
import pandas as pd

from gemergence.arguments import one_of
from gemergence.arrays import Floats
from gemergence.errors import DataError
from gemergence.models import boids

#: The weights a₁ to a₄ that give high and low G-emergence, and near-random flight.
CONDITIONS = {
    "H": (0.1, 0.3, 0.3, 0.3),
    "L": (0.1, 0.1, 0.6, 0.6),
    "R": (0.01, 0.01, 0.01, 0.01),
}
MACRO = "centre"  #: The name of the centre's column in `series`.
ORDER = 5  #: The number of lags in the paper's autoregression.
TRANSIENT = 500  #: The number of steps that the paper drops from the start of a run.


def settled(flock: boids.Flock) -> Floats:
    """A flock's positions once it has settled, that is, without the first 500 steps.

    Parameters
    ----------
    flock : Flock
        A run of more than 500 steps.

    Returns
    -------
    ndarray of shape (time, boid, xy)

    Examples
    --------
    >>> from gemergence.experiments.boids import CONDITIONS, settled
    >>> from gemergence.models import boids
    >>> settled(boids.simulate(CONDITIONS["H"], steps=600)).shape
    (100, 10, 2)
    """
    if len(flock.positions) <= TRANSIENT:
        raise DataError(f"The first {TRANSIENT} steps are dropped, so simulate more than that.")
    return flock.positions[TRANSIENT:]


def series(
    positions: Floats, size: float = boids.SIZE, centre: str = "median", norm: int = 2
) -> pd.DataFrame:
    """Step-to-step changes in the distance of each boid, and of their centre, from the middle.

    The centre is computed from the positions, so this function can be given to `agent_null`. The
    paper also removes each series' mean, which makes no difference once it is differenced.

    Parameters
    ----------
    positions : ndarray of shape (time, boid, xy)
    size : float
        The side of the torus.
    centre : {"median", "mean"}
        The kind of centre. See `gemergence.models.boids.centre_of`.
    norm : {2, 1}
        Distance is Euclidean (2), or city-block (1) as in the paper's predator and prey.

    Returns
    -------
    DataFrame
        A column for each boid and one named "centre", with one row fewer than `positions`.

    Examples
    --------
    >>> import numpy as np
    >>> from gemergence.experiments.boids import series
    >>> series(np.array([[[100, 100], [100, 110]], [[100, 102], [100, 116]]])).round(1)
       boid 1  boid 2  centre
    0     2.0     6.0     4.0
    """
    return series_with(positions, boids.centre_of(positions, size, centre), size, norm)


def series_with(positions: Floats, centres: Floats, size: float, norm: int = 2) -> pd.DataFrame:
    """As `series`, for a flock whose (time, xy) `centres` are already known."""
    one_of("norm", norm, (2, 1))
    points = np.concatenate([positions, centres[:, None]], axis=1)
    changes = np.diff(distances(points, size / 2, size, norm), axis=0)
    return pd.DataFrame(changes, columns=_names(positions.shape[1]), copy=False)


def centre_one_step_late(data: pd.DataFrame) -> pd.DataFrame:
    """The series of a program that records the centre before the boids move, and the boids after.

    Such a program writes down, beside each step's boids, the centre of the step before.

    Parameters
    ----------
    data : DataFrame
        The result of `series`.

    Returns
    -------
    DataFrame
        The same columns, with one row fewer.

    Examples
    --------
    >>> import pandas as pd
    >>> from gemergence.experiments.boids import centre_one_step_late
    >>> centre_one_step_late(pd.DataFrame({"boid 1": [1, 2, 3], "centre": [10, 20, 30]}))
       boid 1  centre
    0       2      10
    1       3      20
    """
    values = data.to_numpy()
    late = np.column_stack([values[1:, :-1], values[:-1, -1]])
    return pd.DataFrame(late, columns=data.columns, copy=False)


@cache
def _names(count: int) -> pd.Index:
    return pd.Index([*(f"boid {number + 1}" for number in range(count)), MACRO])


def distances(here: Floats, there: Floats | float, size: float, norm: int = 2) -> Floats:
    """The shortest distances on the torus between points whose last axis is xy."""
    offsets = np.subtract(here, there, dtype=float)
    laps = offsets / size  # These arrays are large, so the rest is done in place.
    np.rint(laps, out=laps)
    laps *= size
    offsets -= laps
    np.abs(offsets, out=offsets)
    offsets **= norm
    return (offsets[..., 0] + offsets[..., 1]) ** (1 / norm)
