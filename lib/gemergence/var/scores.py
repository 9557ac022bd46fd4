"""The rows behind the robust score test, which `significance.robust_tests` defines."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from gemergence.arrays import Floats
from gemergence.runtime.blocks import BLAS_HEIGHT, aligned
from gemergence.var.kernels.algebra import add_multiples, one_less_products, weighted_sums
from gemergence.var.kernels.scores import restricted_residuals
from gemergence.var.kernels.trials import trial_deviations
from gemergence.var.precision import LEAST_FREE, Precision, in_precision, suits_single_precision
from gemergence.var.regression import Fit
from gemergence.var.restrictions import Block
from gemergence.var.score_variances import VarianceSums


class _Chunk(NamedTuple):
    """Some rows. The lists have a (source, direction, row) array for each block."""

    tested: list[Floats]  # The rows of U.
    dropped: list[Floats]  # The regressors left out. They differ from U only with instruments.
    residuals: Floats  # The full model's residuals.
    free: Floats  # 1 less each row's leverage in the full model.


def score_statistic(sums: Floats, variances: Floats) -> Floats:
    """sᵀ V⁻¹ s for each s and V, of which only the lower triangle is read."""
    # Append s to V as one more row. That row of the Cholesky factor L then holds L⁻¹s, whose
    # squared length is the statistic. The corner is huge only so that the factor exists.
    size = sums.shape[-1]
    bordered = np.full((*sums.shape[:-1], size + 1, size + 1), 1e300)
    bordered[..., :size, :size], bordered[..., size, :size] = variances, sums
    try:
        whitened = np.linalg.cholesky(bordered)[..., size, :size]
    except np.linalg.LinAlgError:  # V is singular, as it can be for variables of rare events.
        if sums.ndim > 1:
            return np.array(list(map(score_statistic, sums, variances)))
        return np.asarray(sums @ np.linalg.pinv(variances, hermitian=True) @ sums)
    return np.asarray(np.vecdot(whitened, whitened))


class Scores:
    """For each source and its targets: s = Uᵀe, and the rows of U and e.

    U is the tested regressors less what the others explain of them, and e the restricted model's
    residuals. All is in coordinates that make the regressors orthonormal.

    An intercept per trial biases least squares when trials are short, since a trial's mean holds
    its own future. Each row is then measured from the mean of the *later* rows in its trial. Its
    distance from the mean of the *earlier* rows serves as an *instrument*: a stand-in that is
    related to the regressors, but not to the noise.
    """

    def __init__(self, fit: Fit, blocks: Sequence[Block]) -> None:
        self._fit, self._blocks = fit, blocks
        self._k = len(fit.columns)
        weights = fit.weights
        if fit.design.terms.offsets:
            self._instrument()
            weights = weights + fit.duals @ self._correction
        # For each block, (source, variable, tested regressor).
        self._lost = [block.directions.of(weights).mT.copy() for block in blocks]
        # s for each block: (source, target, member × tested regressor).
        self.sums = [
            lost[np.arange(len(lost))[:, None, None], targets].reshape(*targets.shape[:2], -1)
            for lost, (*_, targets) in zip(self._lost, blocks, strict=True)
        ]

    @cached_property
    def _transform(self) -> Floats:
        """The matrix that takes a window to its orthonormal regressors and then its residuals."""
        fit = self._fit
        to_orthonormal = np.zeros((self._k, fit.design.width))
        to_orthonormal[:, fit.columns] = fit.inverse_factor.T / fit.norms[fit.columns]
        return np.concatenate([to_orthonormal, fit.residual_weights])

    def statistics(self) -> list[Floats]:
        """sᵀ (Σ U Uᵀ e² / (1 − h))⁻¹ s as [source, target], for each block."""
        variances = self._variances(np.float32) if suits_single_precision(self._fit) else []
        return list(map(score_statistic, self.sums, variances or self._variances(np.float64)))

    def _variances(self, kind: Precision) -> list[Floats]:
        """Each block's variances, or nothing if some row needs a higher precision than `kind`."""
        blocks = zip(self._lost, self._blocks, strict=True)
        totals = [VarianceSums(np.asarray(lost, kind), block.targets[0]) for lost, block in blocks]
        for chunk in self._chunks(kind):
            if kind is np.float32 and chunk.free.min() < LEAST_FREE:
                return []
            for total, tested, dropped in zip(totals, chunk.tested, chunk.dropped, strict=True):
                total.add(tested, dropped, chunk.residuals, chunk.free)
        return [total.matrices() for total in totals]

    def pieces(self) -> Iterator[tuple[int, Floats, Floats]]:
        """Yield a source's number with U and e / √(1 − h), one chunk of rows after another."""
        targets = [block.targets for block in self._blocks]
        for tested, dropped, residuals, free in self._chunks():
            by_source = zip(
                chain(*tested), chain(*dropped), chain(*self._lost), chain(*targets), strict=True
            )
            for number, (own, *model) in enumerate(by_source):
                yield number, own, restricted_residuals(residuals, free, *model)

    def _chunks(self, kind: Precision = np.float64) -> Iterator[_Chunk]:
        has_offsets = self._fit.design.terms.offsets
        return self._instrumented() if has_offsets else self._least_squares(kind)

    def _least_squares(self, kind: Precision) -> Iterator[_Chunk]:
        """One product gives each row's duals, and both U and the leverage follow from those."""
        fit, k, n = self._fit, self._k, self._fit.recording.n_variables
        # A variable's current value enters only its own residual, so it is added afterward.
        by_lags = aligned(k + n, fit.design.width - n, np.dtype(kind))
        by_lags[:k] = (
            fit.duals @ fit.duals.T if fit.is_well_conditioned else self._transform[:k, :-n]
        )
        by_lags[k:] = fit.residual_weights[:, :-n]
        by_current = fit.residual_weights[:, -n:].diagonal().copy()
        for chunk in fit.design.chunks():
            windows = in_precision(chunk.windows, kind)
            rows = product(by_lags, windows[:-n])
            add_multiples(rows[k:], by_current, windows[-n:])
            duals, unique = rows[:k], self._unique(rows[:k])
            regressors = windows[:k] if fit.is_well_conditioned else duals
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
        directions = (block.directions for block in self._blocks)
        return [
            weighted_sums(weights.astype(duals.dtype), chosen, duals)
            for weights, chosen in directions
        ]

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


def product(matrix: Floats, columns: Floats) -> Floats:
    """`matrix @ columns`, aligned for the kernels."""
    if len(columns) < BLAS_HEIGHT:
        every = np.arange(len(columns))
        return np.asarray(weighted_sums(matrix[None], every[None], columns)[0])
    result = aligned(len(matrix), columns.shape[1], columns.dtype)
    return np.asarray(np.matmul(matrix, columns, out=result))
