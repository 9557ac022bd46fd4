"""Spikes and steps that strike several variables at the same instant.

After a shared spike, each variable reveals that the others' leap was only a spike too. That is a
false link. A shock that reaches another variable *later* is the very thing that is being measured,
and is left alone.
"""

import numpy as np
from scipy.special import chdtri, pdtrc

from gemergence.arrays import Flags, Floats, Ints
from gemergence.var.residuals import inverse_root

_BLOCK = 64  # A shock must stand out from this many rows around it, as well as from the whole.
_LARGE = 3.0  # In deviations.
_RARELY = 0.005  # How often chance may be taken for shocks, over a whole recording.
_PER_ROW = 1e-3  # Once there are known to be shocks, this share of ordinary rows may go with them.


def shared_shocks(residuals: Floats) -> Ints:
    """The rows of (variable, row) `residuals` in which several are far larger than usual.

    Heavy-tailed variables are sometimes large together by chance. So no row is returned unless
    there are more such rows than when the variables are shifted against one another in time.
    """
    n, rows = residuals.shape
    if n < 2 or rows < _BLOCK // 2:
        return np.empty(0, dtype=np.intp)
    sizes = residuals / _local_scale(residuals)
    clipped = np.clip(sizes, -_LARGE, _LARGE)
    mixing = inverse_root(clipped @ clipped.T / rows)

    def struck(values: Floats, least_energy: float) -> Flags:
        is_shared = (abs(values) > _LARGE).sum(axis=0) > 1
        is_shared[is_shared] = ((mixing @ values[:, is_shared]) ** 2).sum(axis=0) > least_energy
        return np.asarray(is_shared)

    rare = _rare_energy(n, rows)
    if found := struck(sizes, rare).sum():
        shifted = ([np.roll(x, step * v) for v, x in enumerate(sizes)] for step in (17, 41, 73))
        by_chance = np.mean([struck(np.array(other), rare).sum() for other in shifted])
        if pdtrc(found - 1, by_chance) < 0.05:
            return np.flatnonzero(struck(sizes, float(chdtri(n, _PER_ROW))))
    return np.empty(0, dtype=np.intp)


def shared_step(flat: Floats, weights: Floats) -> Ints:
    """The row, if any, at which several variables step to a new level.

    `flat` holds the series after the filter with these `weights`, which gives every step the same
    known shape. Summing over that shape finds steps that are too small to stand out in one row.
    """
    n, rows = flat.shape
    shape = weights.cumsum() - weights.sum()
    # A step adds power at the lowest frequencies, and the filter then weakens those.
    if n < 2 or rows < _BLOCK // 2 or abs(weights.sum()) >= 1:
        return np.empty(0, dtype=np.intp)
    # Each row is held within a limit, so that one wild value is not taken for a step.
    tamed = np.clip(flat / _local_scale(flat), -_LARGE, _LARGE)
    tamed /= tamed.std(axis=1, keepdims=True) + 1e-12
    sizes = np.array([np.correlate(x, shape, "full")[len(shape) - 1 :] for x in tamed])
    sizes /= np.linalg.norm(shape)
    energy = ((inverse_root(tamed @ tamed.T / rows) @ sizes) ** 2).sum(axis=0)
    energy *= (abs(sizes) > _LARGE).sum(axis=0) > 1
    return np.flatnonzero((energy == energy.max()) & (energy > _rare_energy(n, rows)))


def _rare_energy(variables: int, rows: int) -> float:
    """The sum of squares that no row of Gaussian noise is likely to reach."""
    return float(chdtri(variables, _RARELY / rows))


def _local_scale(residuals: Floats) -> Floats:
    """Each residual's usual size: that in the blocks around it, or that overall if it is larger."""
    (n, rows), blocks = residuals.shape, max(residuals.shape[1] // _BLOCK, 1)
    length = rows // blocks
    sizes = abs(residuals[:, : blocks * length]).reshape(n, blocks, length)
    # Wild values count only up to a limit, or they would hide one another.
    limits = np.maximum(8 * np.median(sizes, axis=2), 0.05 * sizes.mean(axis=2))
    scales = np.minimum(sizes, limits[..., None]).mean(axis=2) * (np.pi / 2) ** 0.5
    padded = np.pad(scales, [(0, 0), (1, 1)], mode="reflect")
    local = np.maximum(padded[:, :-2], padded[:, 2:])  # A block's own is raised by its shocks.
    usual = np.maximum(local, np.median(scales, axis=1, keepdims=True))
    return np.asarray(
        np.maximum(usual, 1e-12)[:, np.minimum(np.arange(rows) // length, blocks - 1)]
    )
