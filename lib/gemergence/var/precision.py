"""When a pass over the rows may use single precision, which is twice as fast.

Values and scores always come from the fit, in double precision. Only the robust test's variances
are summed in single, which leaves its statistic good to about six digits.
"""

from typing import TypeAlias

import numpy as np

from gemergence.arrays import Floats
from gemergence.runtime.blocks import aligned
from gemergence.var.regression import Fit

Precision: TypeAlias = type[np.floating]

LEAST_FREE = 0.01  # A row whose leverage comes closer to 1 than this needs double precision.
_LEAST_CELLS = 100_000  # With fewer numbers than this in the windows, no time would be saved.
_LEAST_OWN_SHARE = 1e-3


def suits_single_precision(fit: Fit) -> bool:
    """Whether the fit is large, and none of its columns is nearly a mix of the others."""
    if fit.design.terms.offsets or fit.n_obs * fit.design.width < _LEAST_CELLS:
        return False
    # These are the shares of each column's sum of squares that the regressors don't explain.
    of_regressors = 1 / np.vecdot(fit.inverse_factor, fit.inverse_factor)
    least = min(of_regressors.min(), fit.residual_products.diagonal().min())
    return bool(fit.is_well_conditioned and least > _LEAST_OWN_SHARE)


def in_precision(columns: Floats, kind: Precision) -> Floats:
    """`columns` as numbers of this kind, aligned for the kernels."""
    if columns.dtype == kind and columns.flags.c_contiguous:
        return columns
    result = aligned(*columns.shape, np.dtype(kind))
    result[:] = columns
    return np.asarray(result)
