"""A world at step 0: its first agents, and where they stand."""

import numpy as np
from numpy.typing import ArrayLike

from gemergence.arguments import whole_number
from gemergence.models.geb import census, snapshots
from gemergence.models.geb.checkpoint import Saved
from gemergence.models.geb.genepool import GenePool
from gemergence.models.geb.parameters import CELL, Parameters


def new_world(
    genes: GenePool,
    positions: ArrayLike | None,
    headings: ArrayLike | None,
    parameters: Parameters,
    seed: int,
) -> Saved:
    """Newborns with these genes. Positions and headings that aren't given are random."""
    seed, size, count = whole_number("seed", seed, 0), parameters.size, len(genes)
    if count > size**2:
        raise ValueError(f"{count} agents don't fit in {size**2} cells")
    random = np.random.default_rng([seed, 1])
    if positions is None:
        positions = np.c_[np.divmod(random.permutation(size**2)[:count], size)] + 0.5
    if headings is None:
        headings = random.integers(360, size=count)
    units = np.floor(_finite(positions, (count, 2), "positions") * CELL) % (size * CELL)
    if len(np.unique(units // CELL @ [1, size])) < count:
        raise ValueError("two of the positions are in one cell, which holds only one agent")
    degrees = np.round(_finite(headings, (count,), "headings")) % 360
    snapshot = snapshots.founders(genes, units, degrees, parameters, seed)
    return Saved(seed, parameters, snapshot, np.empty(0, census.ROW))


def _finite(values: ArrayLike, shape: tuple[int, ...], name: str) -> np.ndarray:
    array = np.asarray(values, float)
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite numbers of shape {shape}, a row for each genotype")
    return array
