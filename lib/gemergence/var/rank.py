"""Data whose columns determine one another, as average-referenced or ICA-cleaned EEG's do.

The *rank* of some columns is how many independent signals they hold. G-causality depends only on
those signals, and not on which columns stand for them, so any independent choice gives one answer.
"""

import numpy as np
from scipy.linalg import lapack

from gemergence.arrays import Floats
from gemergence.series.variables import Group

COLLINEAR = 1e-5  # The share of a variable's deviation that the others must leave unexplained.


def correlations(products: Floats) -> Floats:
    """The correlation matrix, given the centred cross products."""
    norms = np.sqrt(products.diagonal())
    return np.asarray(products / norms / norms[:, None])


def own_shares(correlation: Floats) -> Floats:
    """The share of each column's deviation that the others at the same time can't explain."""
    eigenvalues, eigenvectors = np.linalg.eigh(correlation)
    return np.asarray((eigenvectors**2 @ (1 / np.maximum(eigenvalues, 1e-15))) ** -0.5)


def independent(correlation: Floats, columns: Group, given: Group = ()) -> Group:
    """As few of `columns` as hold all that they add to the independent columns `given`."""
    both = correlation[np.ix_(given + columns, given + columns)]
    if own_shares(both).min() >= COLLINEAR:
        return columns
    k = len(given)
    left = both[k:, k:] - both[k:, :k] @ np.linalg.solve(both[:k, :k], both[:k, k:])
    # Cholesky's method takes the column with most left to explain, until none has enough. The bar
    # is raised a little, since a column's share falls further as later ones join it.
    least = (10 * COLLINEAR) ** 2
    if left.diagonal().max() < least:
        return ()
    _, pivots, rank, _ = lapack.dpstrf(left, tol=least)
    return tuple(columns[pivot - 1] for pivot in sorted(pivots[:rank]))
