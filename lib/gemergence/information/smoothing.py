"""Taking out of a target what a flexible regression can predict from what is given.

I(source; target | given) is unchanged if any function of what is given is taken from the target.
So the regression needn't be right. But the better it is, the more alike the targets of neighbouring
rows are, and the less they depend on the rows just before them. A shuffle needs both.
"""

from collections.abc import Callable

import numpy as np

from gemergence.arrays import Floats, Ints

_ROWS_FITTED = 4096
_ROWS_PER_FEATURE = 3
_CENTRES = 48
_KNOTS = (0.4, 0.6, 0.2, 0.8, 0.05, 0.95)  # Quantiles of each axis, the most useful first.
_BLUR = 0.1


def features_like(given: Floats) -> Callable[[Floats], Floats]:
    """A function from (axis, row) points such as these to (feature, row) regressors.

    The features are a constant, the axes, the distances to some of these points, a bend in each
    axis at several places, and the axes' products. Few rows get only the first of these.
    """
    n_axes, n_rows = given.shape
    centres = given[:, :: -(-n_rows // min(_CENTRES, n_rows // 15 + 1))].T
    knots = np.quantile(given, _KNOTS, axis=1)[:, :, None]
    first, second = np.triu_indices(n_axes)

    def features(points: Floats) -> Floats:
        squares = (centres**2).sum(axis=1)[:, None] - 2 * centres @ points + (points**2).sum(axis=0)
        bends = abs(points - knots).reshape(-1, points.shape[1])
        parts = [np.ones(points.shape[1]), points, np.sqrt(squares + 1), bends]
        every = np.vstack([*parts, points[first] * points[second]])
        return every[: max(n_rows // _ROWS_PER_FEATURE, n_axes + 1)]

    return features


def slopes(regressors: Floats, targets: Floats) -> Floats:
    """Least-squares weights, as (…, target, regressor). A slight ridge lets regressors repeat."""
    products = regressors @ regressors.mT
    sizes = products.diagonal(axis1=-2, axis2=-1)[..., None] + 1e-30
    ridge = 1e-10 * sizes * np.eye(products.shape[-1])
    return np.asarray(np.linalg.solve(products + ridge, regressors @ targets.mT).mT)


def blur(targets: Floats, given: Floats, rng: np.random.Generator, n_rows: int) -> Floats:
    """Noise for each target, a tenth as large as what a straight line leaves of it.

    Without it, all that a regression leaves of a noiseless system is the regression's own error,
    which other variables can often predict.
    """
    lines = np.vstack([np.ones(given.shape[1]), given])
    left = targets - slopes(lines, targets) @ lines
    sizes = _BLUR * left.std(axis=1, keepdims=True) + 1e-6
    return np.asarray(sizes * rng.standard_normal((len(targets), n_rows)))


def surprises(targets: Floats, given: Floats, patches: Ints, rng: np.random.Generator) -> Floats:
    """What is left of the targets by one smooth regression, and then by a plane in each patch.

    `patches` is (patch, place), and lists rows that lie close together. The result has variance 1.
    """
    n_rows = given.shape[1]
    some = rng.permutation(n_rows)[:_ROWS_FITTED]
    features = features_like(given[:, some])
    weights = slopes(features(given[:, some]), targets[:, some])
    left = targets + blur(targets[:, some], given[:, some], rng, n_rows)
    for first in range(0, n_rows, _ROWS_FITTED):
        rows = slice(first, first + _ROWS_FITTED)
        left[:, rows] -= weights @ features(given[:, rows])

    points, own = (array[:, patches].swapaxes(0, 1) for array in (given, left))
    points, own = (array - array.mean(axis=2, keepdims=True) for array in (points, own))
    left[:, patches] = (own - slopes(points, own) @ points).swapaxes(0, 1)
    return np.asarray(left / left.std(axis=1, keepdims=True))
