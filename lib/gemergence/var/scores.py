"""The rows behind the robust score test, and its statistic."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from gemergence.arrays import Floats, Ints
from gemergence.runtime.blocks import BLAS_HEIGHT, aligned
from gemergence.var.kernels.algebra import one_less_products, weighted_sums
from gemergence.var.kernels.scores import add_score_variances, restricted_residuals
from gemergence.var.kernels.trials import trial_deviations
from gemergence.var.regression import Directions, Fit


class Batch(NamedTuple):
    """Some sources with equally many regressors and targets, which are worked on together."""

    directions: Directions
    targets: Ints  # (source, target, member)


class _Chunk(NamedTuple):
    """Some rows. The lists have a (source, direction, row) array for each batch."""

    tested: list[Floats]  # U
    dropped: list[Floats]  # The regressors that U stands for: itself, unless it is instrumented.
    residuals: Floats  # These two are the full model's.
    free: Floats  # 1 − h


def score_statistic(sums: Floats, variances: Floats) -> Floats:
    """sᵀ V⁻¹ s for each s and V, of which only the lower triangle is read."""
    # With s as one more row of V, that row of the Cholesky factor is s whitened.
    size = sums.shape[-1]
    bordered = np.full((*sums.shape[:-1], size + 1, size + 1), 1e300)
    bordered[..., :size, :size], bordered[..., size, :size] = variances, sums
    try:
        whitened = np.linalg.cholesky(bordered)[..., size, :size]
    except np.linalg.LinAlgError:  # The residuals vanish wherever some regressor doesn't.
        if sums.ndim > 1:
            return np.array(list(map(score_statistic, sums, variances)))
        return np.asarray(sums @ np.linalg.pinv(variances, hermitian=True) @ sums)
    return np.asarray(np.vecdot(whitened, whitened))


class Scores:
    """For each source and its targets: s = Uᵀe, and the rows of U and e.

    U is the tested regressors less what the others explain of them, and e the restricted model's
    residuals. All is in coordinates that make the regressors orthonormal.

    An intercept per trial biases least squares when trials are short, since a trial's mean holds
    its own future. Then each row is instead measured from the mean of the *later* rows in its
    trial, and instrumented by its distance from the mean of the *earlier* ones.
    """

    def __init__(self, fit: Fit, batches: Sequence[Batch]) -> None:
        self._fit, self._batches = fit, batches
        self._k = k = len(fit.columns)

        # This takes a window to its orthonormal regressors, followed by its residuals.
        n = fit.recording.n_variables
        self._transform = np.zeros((k + n, fit.design.width))
        self._transform[:k, fit.columns] = fit.inverse_factor.T
        self._transform[k:] = -fit.explained.T @ self._transform[:k]
        self._transform[k:, -n:] = np.eye(n)
        self._transform /= fit.norms

        weights = fit.explained
        if fit.design.terms.offsets:
            self._instrument()
            weights = weights + self._correction
        weights = fit.duals @ weights
        # For each batch, (source, variable, tested regressor).
        self._lost = [batch.directions.of(weights).mT.copy() for batch in batches]
        # s for each batch: (source, target, member × tested regressor).
        self.sums = [
            lost[np.arange(len(lost))[:, None, None], targets].reshape(*targets.shape[:2], -1)
            for lost, (_, targets) in zip(self._lost, batches, strict=True)
        ]

    def statistics(self) -> Floats:
        """sᵀ (Σ U Uᵀ e² / (1 − h))⁻¹ s for each target in turn, where h is the leverage."""
        variances = [np.zeros((*sums.shape, sums.shape[-1])) for sums in self.sums]
        for tested, dropped, residuals, free in self._chunks():
            by_batch = zip(variances, tested, dropped, self._lost, self._batches, strict=True)
            for *part, lost, batch in by_batch:
                add_score_variances(*part, residuals, free, lost, batch.targets)
        return np.concatenate([*map(score_statistic, self.sums, variances)], axis=None)

    def pieces(self) -> Iterator[tuple[int, Floats, Floats]]:
        """Yield a source's number with U and e / √(1 − h), one chunk of rows after another."""
        targets = [batch.targets for batch in self._batches]
        for tested, dropped, residuals, free in self._chunks():
            by_source = zip(
                chain(*tested), chain(*dropped), chain(*self._lost), chain(*targets), strict=True
            )
            for number, (own, *model) in enumerate(by_source):
                yield number, own, restricted_residuals(residuals, free, *model)

    def _chunks(self) -> Iterator[_Chunk]:
        return self._instrumented() if self._fit.design.terms.offsets else self._least_squares()

    def _least_squares(self) -> Iterator[_Chunk]:
        """One product gives each row's duals, and both U and the leverage follow from those."""
        fit, k = self._fit, self._k
        transform = np.concatenate([fit.duals @ self._transform[:k], self._transform[k:]])
        for chunk in fit.design.chunks():
            rows = _product(transform, chunk.windows)
            duals, unique = rows[:k], self._unique(rows[:k])
            regressors = chunk.windows[:k] if fit.is_well_conditioned else duals
            free = one_less_products(regressors, duals)
            free -= chunk.leverage
            yield _Chunk(unique, unique, rows[k:], free)

    def _instrumented(self) -> Iterator[_Chunk]:
        k, duals = self._k, self._fit.duals
        by_instruments, by_weak = duals @ self._inverse, duals @ self._weak.T
        for rows, instruments in self._forward_and_backward():
            regressors = rows[:k]
            tested = by_instruments @ instruments + by_weak @ (self._weak @ regressors)
            residuals = rows[k:] - self._correction.T @ regressors
            free = one_less_products(regressors, regressors)
            yield _Chunk(self._unique(tested), self._unique(duals @ regressors), residuals, free)

    def _unique(self, duals: Floats) -> list[Floats]:
        return [weighted_sums(*batch.directions, duals) for batch in self._batches]

    def _instrument(self) -> None:
        """Find how instrumental variables would correct the least-squares weights.

        The past says nothing about where a wandering series goes next, so such directions have
        no usable instrument, and trying one would drown every test in noise. They keep their
        least-squares weights.
        """
        k, design = self._k, self._fit.design
        products = np.zeros((k, len(self._transform)))
        for rows, instruments in self._forward_and_backward():
            products += instruments @ rows.T
        left, strengths, right = np.linalg.svd(products[:, :k])
        for_white_noise = max(1 - 3 * design.n_terms / design.n_rows, 0.02)
        by_chance = np.sqrt(self._fit.recording.n_variables / design.n_terms)
        strong = strengths > min(for_white_noise / 2, by_chance / 4)
        self._inverse = (right[strong].T / strengths[strong]) @ left[:, strong].T
        self._weak = right[~strong]
        self._correction = self._inverse @ products[:, k:]

    def _forward_and_backward(self) -> Iterator[tuple[Floats, Floats]]:
        """Rows less the mean of later ones, and regressors less the mean of earlier ones."""
        design = self._fit.design
        trial_ends, done, total = design.counts.cumsum(), 0, np.zeros(len(self._transform))
        for chunk in design.chunks():
            rows = self._transform @ chunk.windows
            later = trial_ends[chunk.intercept] - np.arange(done + 1, done + rows.shape[1] + 1)
            earlier = design.counts[chunk.intercept] - 1 - later
            forward, backward = trial_deviations(rows, total, earlier, later)
            done += rows.shape[1]
            yield forward, backward[: self._k]


def _product(matrix: Floats, columns: Floats) -> Floats:
    """`matrix @ columns`, aligned for the kernels."""
    if len(columns) < BLAS_HEIGHT:
        every = np.arange(len(columns))
        return np.asarray(weighted_sums(matrix[None], every[None], columns)[0])
    return np.asarray(np.matmul(matrix, columns, out=aligned(len(matrix), columns.shape[1])))
