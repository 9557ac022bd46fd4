"""One least-squares autoregression, from which every restricted model follows.

With X the regressors and Y the current values, the fit is the triangular factor of [X Y]:

    [X Y] = Q [factor  explained  ]
              [  0     unexplained]

Q has orthonormal columns, and is never formed. `explained` is the part of Y that X predicts, and
`unexplained` holds the residuals' sums of squares and products in triangular form.
Leaving some regressors out moves the part of `explained` that only they can reach back into the
residuals, so no restricted model is ever fitted.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from gemergence.arrays import Floats, Ints
from gemergence.errors import DataError
from gemergence.runtime.parallel import one_blas_thread
from gemergence.series.variables import Group
from gemergence.var.design import Design
from gemergence.wording import drop, listed

EXACT = 1e-10  # A residual this small, relative to its variable, is only rounding.

# The *condition* of a factor says how much it magnifies rounding errors. Cholesky's method is the
# fastest way to the factor, but squares the condition, so past this value QR is used instead.
_WORST_CONDITION = 1e5


class Directions(NamedTuple):
    """For each source, an orthonormal basis of what only that source explains.

    Each direction of a basis is a weighted sum of some of the fit's `duals`.
    """

    weights: Floats  # (source, direction, term of the sum)
    chosen: Ints  # (source, term of the sum): which dual each term is.

    def of(self, duals: Floats) -> Floats:
        """The bases as (source, direction, …), given the `duals` or their product with anything."""
        return self.weights @ duals[self.chosen]


class Fit:
    """Every variable regressed on the lags of all. Columns are scaled to length about 1."""

    def __init__(self, design: Design) -> None:
        self.design, self.recording, self.order = design, design.recording, design.order
        self.norms = design.lags.norms(self.order)
        n = self.recording.n_variables
        self.columns = np.arange(design.width - n)  # Those of a window that serve as regressors.
        self._dependencies: list[set[int]] = []  # Variables whose lags determine one another.

        with self._best_threads():
            triangle = self._cholesky()
            self.is_well_conditioned = triangle is not None
            if triangle is None:
                triangle = self._without_redundant_columns(self._chunked_qr())
        k = len(self.columns)
        self.factor, self.explained = triangle[:k, :k], triangle[:k, k:]
        self.unexplained = triangle[k:, k:]
        self.n_obs = design.n_rows
        self.n_independent = self.n_obs * self.recording.independent_share
        self.df_residual = self.n_independent - k - design.n_terms

    @property
    def column_variables(self) -> Ints:
        return self.columns % self.recording.n_variables

    @property
    def column_lags(self) -> Ints:
        return self.columns // self.design.lags.per_lag + 1

    @cached_property
    def residual_products(self) -> Floats:
        """The residuals' sums of squares and products."""
        return self.unexplained.T @ self.unexplained

    @cached_property
    def inverse_factor(self) -> Floats:
        """The inverse of `factor`. X times this has orthonormal columns.

        Inverting the transpose keeps that true, however poor X's condition is.
        """
        with self._best_threads():
            return np.asarray(lapack.dtrtri(self.factor.T, lower=True)[0].T)

    @cached_property
    def duals(self) -> Floats:
        """For each regressor, the direction in which only it varies.

        That is a row which is orthogonal to the factor's column for every other regressor.
        An ill-conditioned fit has none that can be trusted, and uses the plain axes instead.
        """
        if not self.is_well_conditioned:
            return np.eye(len(self.columns))
        return self.inverse_factor / self.norms[: len(self.columns), None]

    @cached_property
    def _scaled_weights(self) -> Floats:
        """Each regressor's weight in each variable's prediction, when all have length about 1."""
        return self.inverse_factor @ self.explained

    @cached_property
    def weights(self) -> Floats:
        """Each regressor's weight in each variable's prediction, in the units of the `duals`."""
        if not self.is_well_conditioned:
            return self.explained
        return self._scaled_weights / self.norms[: len(self.columns), None]

    @cached_property
    def residual_weights(self) -> Floats:
        """The matrix that takes a window to each variable's residual."""
        n = self.recording.n_variables
        weights = np.zeros((n, self.design.width))
        weights[:, self.columns] = -self._scaled_weights.T
        weights[:, -n:] = np.eye(n)
        return np.asarray(weights / self.norms)

    def linear(self) -> "Fit":
        """The same fit without its powers."""
        if self.design.lags.degree == 1:
            return self
        return Fit(Design(self.design.lags.linear(), self.order, self.design.terms))

    def exact_variables(self) -> Ints:
        """The variables that the lags predict to within rounding."""
        return np.flatnonzero(self.residual_products.diagonal() < EXACT**2)

    def unique_directions(self, sources: Sequence[Group], lags: int) -> Directions:
        """What only the first `lags` lags of each source explain. All need as many regressors.

        A basis's product with `explained` is the part of Y that is lost without those regressors.
        """
        k, n = len(self.columns), self.recording.n_variables
        if not self.is_well_conditioned:
            bases = np.array([self._directions_by_qr(source, lags) for source in sources])
            return Directions(bases, np.tile(np.arange(k), (len(sources), 1)))
        firsts = range(0, lags * self.design.lags.per_lag, n)  # Each power of each lag starts here.
        chosen = np.array([[f + v for f in firsts for v in source] for source in sources])
        return Directions(np.array([_orthonormaliser(self.duals[own]) for own in chosen]), chosen)

    def coefficients(self) -> Floats:
        """A linear fit's coefficients, [lag, target, source], for the recording's scaled values."""
        n = self.recording.n_variables
        scaled = np.zeros((self.order * n, n))
        scaled[self.columns] = self._scaled_weights
        weights = scaled * self.norms[-n:] / self.norms[:-n, None]
        return weights.reshape(self.order, n, n).transpose(0, 2, 1)

    def noise_covariance(self) -> Floats:
        """The residuals' covariance, for the recording's scaled values."""
        norms = self.norms[-self.recording.n_variables :]
        return self.residual_products * np.outer(norms, norms) / self.df_residual

    def _best_threads(self) -> AbstractContextManager[object]:
        """SciPy's threads compete with NumPy's, so mid-sized work is faster on one."""
        return one_blas_thread() if 64 < self.design.width < 2000 else nullcontext()

    def _cholesky(self) -> Floats | None:
        scaled = self.design.gram / self.norms
        scaled /= self.norms[:, None]
        triangle, failed = lapack.dpotrf(scaled.T, overwrite_a=True)
        if failed or min(lapack.dtrcon(triangle)[0], triangle.diagonal().min()) < (
            1 / _WORST_CONDITION
        ):
            return None
        return np.asarray(triangle)

    def _chunked_qr(self) -> Floats:
        width = self.design.width
        triangle = np.zeros((width, width), order="F")
        for chunk in self.design.chunks():
            rows = (chunk.windows / self.norms[:, None]).T
            triangle = lapack.dtpqrt(0, min(width, 32), triangle, rows, True, True)[0]
        return np.asarray(triangle)

    def _directions_by_qr(self, source: Group, lags: int) -> Floats:
        self._refuse_inseparable(source)
        dropped = np.isin(self.column_variables, source) & (self.column_lags <= lags)
        if dropped.all():
            return np.eye(len(dropped))
        (reflectors, scalars), _ = linalg.qr(self.factor[:, ~dropped], mode="raw")
        last = np.eye(len(dropped), dropped.sum(), -len(scalars))
        return np.asarray(lapack.dormqr("L", "N", reflectors, scalars, last, 64 * len(last))[0].T)

    def _without_redundant_columns(self, triangle: Floats) -> Floats:
        """Drop regressors that earlier ones determine, such as x³ of a binary x."""
        k, n = len(self.columns), self.recording.n_variables
        redundant = abs(triangle.diagonal()[:k]) < EXACT
        if not redundant.any():
            return triangle
        self.columns = self.columns[~redundant]
        for column in np.flatnonzero(redundant).tolist():
            self._note_dependency(triangle, column)
        return np.asarray(np.linalg.qr(triangle[:, np.r_[self.columns, k : k + n]], mode="r"))

    def _note_dependency(self, triangle: Floats, column: int) -> None:
        """Record which other variables a redundant column is made of, if any."""
        n = self.recording.n_variables
        variable, wanted = int(column % n), triangle[:, column]
        if any(variable in group for group in self._dependencies):
            return
        own = triangle[:, self.columns[self.columns % n == variable]]
        if np.linalg.norm(wanted - own @ np.linalg.lstsq(own, wanted)[0]) > 10 * EXACT:
            weights = np.linalg.lstsq(triangle[:, self.columns], wanted)[0]
            self._dependencies.append({variable, *(self.columns[abs(weights) > 1e-6] % n).tolist()})

    def _refuse_inseparable(self, source: Group) -> None:
        for group in self._dependencies:
            if group & set(source) and group - set(source):
                raise DataError(
                    f"The pasts of {listed(self.recording.names[sorted(group)])} determine one "
                    "another exactly, as when one is a delayed copy, a difference or a running sum "
                    "of another, so their influences can't be told apart. ",
                    drop("Drop one of them"),
                    ".",
                )


def _orthonormaliser(rows: Floats) -> Floats:
    """The lower-triangular matrix whose product with `rows` is orthonormal."""
    root = lapack.dpotrf(rows @ rows.T, lower=True)[0]
    return np.asarray(lapack.dtrtri(root, lower=True)[0])
