"""The variance matrices of the robust test's scores, summed a chunk of rows at a time.

Each entry is Σ (one residual × another) (one tested regressor × another) / (1 − h). Swapping the
two residuals or the two regressors changes nothing, so only the distinct pairs are summed.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gemergence.arrays import Floats, Ints
from gemergence.var.kernels.scores import add_score_variances


class _Pairs(NamedTuple):
    """The pairs i ≥ j of some things, and a symmetric matrix of their places in that list."""

    members: Ints
    places: Ints


class VarianceSums:
    """One block's sums. `lost` is (source, variable, regressor), `targets` (target, member)."""

    def __init__(self, lost: Floats, targets: Ints) -> None:
        self._lost, self._targets = lost, targets
        self._errors, self._regressors = _pairs(*targets.shape), _pairs(1, lost.shape[2])
        pairs = len(self._errors.members), len(self._regressors.members)
        self._totals = np.zeros((len(lost), *pairs))

    def add(self, tested: Floats, dropped: Floats, residuals: Floats, free: Floats) -> None:
        """Add some rows. `kernels.scores` explains the arguments."""
        model = self._lost, self._targets.ravel(), self._errors.members, self._regressors.members
        add_score_variances(self._totals, tested, dropped, residuals, free, *model)

    def matrices(self) -> Floats:
        """A matrix for each source and target, with a row for each member and regressor."""
        errors, regressors = self._errors.places, self._regressors.places
        size = errors.shape[1] * regressors.shape[1]
        entries = self._totals[:, errors[:, :, None, :, None], regressors[:, None, :, None]]
        return entries.reshape(len(entries), -1, size, size)


@lru_cache(maxsize=8)
def _pairs(groups: int, size: int) -> _Pairs:
    """The pairs within each of several groups of one size, whose members are numbered in turn."""
    rows, columns = np.tril_indices(size)
    places, each = np.empty((size, size), np.intp), np.arange(groups)[:, None, None]
    places[rows, columns] = places[columns, rows] = np.arange(len(rows))
    members = np.column_stack([rows, columns]) + size * each
    return _Pairs(members.reshape(-1, 2), places + len(rows) * each)
