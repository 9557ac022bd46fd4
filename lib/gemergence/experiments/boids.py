"""The paper's three flocks, and how it turns a flock into time series (Seth 2010, section 4.1)."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from gemergence.models import boids

CONDITIONS = {
    "H": (0.1, 0.3, 0.3, 0.3),
    "L": (0.1, 0.1, 0.6, 0.6),
    "R": (0.01, 0.01, 0.01, 0.01),
}
MACRO = "centre"
ORDER = 5
TRANSIENT = 500


def settled(flock: boids.Flock) -> np.ndarray:
    """The flock's positions without the initial transient."""
    if len(flock.positions) <= TRANSIENT:
        raise ValueError(f"The first {TRANSIENT} steps are dropped, so simulate more than that.")
    return flock.positions[TRANSIENT:]


def series(
    positions: np.ndarray, size: float = boids.SIZE, centre: str = "median", norm: int = 2
) -> pd.DataFrame:
    """Step-to-step changes in the distance of each boid, and of their centre, from the middle.

    The centre is computed from the (time, boid, xy) `positions`, so this can be given to
    `agent_null`. Distance is Euclidean, or with `norm=1` that of the predator-prey analysis.
    The paper also removes each series' mean, which differencing does anyway.
    """
    centres = boids.centre_of(positions, size, centre)
    distances = _distances(np.concatenate([positions, centres[:, None]], 1), size / 2, size, norm)
    return pd.DataFrame(np.diff(distances, axis=0), columns=_names(positions.shape[1]), copy=False)


@cache
def _names(count: int) -> pd.Index:
    return pd.Index([*(f"boid {number + 1}" for number in range(count)), MACRO])


def appearance(positions: np.ndarray, headings: np.ndarray, size: float) -> dict[str, float]:
    """What a flock looks like, as means over time.

    spread
        The distance from a boid to the centre.
    deformation
        The change, in one step, of the distance between two boids: 0 for a rigid formation.
    polarisation
        The length of the mean unit heading: 1 when all boids face the same way.
    jumps
        The share of steps at which the centre moves by more than a tenth of the world.
    """
    one, other = np.triu_indices(positions.shape[1], 1)
    gaps = _distances(positions[:, one], positions[:, other], size)
    centres = boids.centre_of(positions, size)
    return {
        "spread": _distances(positions, centres[:, None], size).mean(),
        "deformation": np.abs(np.diff(gaps, axis=0)).mean(),
        "polarisation": np.hypot(np.cos(headings).mean(1), np.sin(headings).mean(1)).mean(),
        "jumps": (_distances(centres[1:], centres[:-1], size) > size / 10).mean(),
    }


def _distances(here: np.ndarray, there: Any, size: float, norm: int = 2) -> np.ndarray:
    offsets = np.subtract(here, there, dtype=float)
    laps = offsets / size  # These arrays are large, so the rest is done in place.
    np.rint(laps, out=laps)
    laps *= size
    offsets -= laps
    np.abs(offsets, out=offsets)
    offsets **= norm
    return (offsets[..., 0] + offsets[..., 1]) ** (1 / norm)
