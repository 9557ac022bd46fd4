"""Restrictions and tests that also hold the present values of the remaining variables."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import chdtrc

from gemergence.arrays import Floats, Ints
from gemergence.series.variables import Group
from gemergence.var.kernels.algebra import one_less_products
from gemergence.var.kernels.partial import add_partial_variances
from gemergence.var.questions import Question
from gemergence.var.regression import Fit
from gemergence.var.restrictions import Block, Restrictions
from gemergence.var.scores import Scores, score_statistic
from gemergence.var.significance import Outcome
from gemergence.var.state_space import log_ratios


def partial_log_ratios(restricted: Floats, full: Floats, source: Group, targets: Ints) -> Floats:
    """The log ratio of each target's noise, given the noise of all but itself and the source.

    That conditional covariance is the inverse of the target's block of the precision matrix, which
    is the inverse of the covariance. A target that is the source itself gets NaN.
    """
    kept, is_other, places = _without_source(source, targets, len(full))
    after, before = (np.linalg.inv(noise[np.ix_(kept, kept)]) for noise in (restricted, full))
    return _or_nan(is_other, log_ratios(np.asarray(before), np.asarray(after), places))


class PartialRestrictions(Restrictions):
    """The same restrictions, in regressions that also hold the remaining variables' present."""

    def __init__(self, fit: Fit, question: Question, lags: int) -> None:
        super().__init__(fit, question, lags)
        sizes = np.array([len(source) for source in question.sources])
        self.df_residual = fit.df_residual - (fit.recording.n_variables - sizes - self.members)

    def by_source(self, block: Block) -> Iterator[tuple[Group, Floats]]:
        """Each source, with the sums of squares and products of the residuals without it."""
        for column, lost in zip(block.columns, self.lost(block), strict=True):
            yield self.question.sources[column], self.fit.residual_products + lost.T @ lost

    def _log_ratios(self, block: Block) -> Floats:
        full, targets = self.fit.residual_products, block.targets[0]
        models = self.by_source(block)
        return np.array([partial_log_ratios(own, full, source, targets) for source, own in models])


def partial_robust_tests(asked: Sequence[Restrictions]) -> list[Outcome]:
    """The usual score test, with the remaining residuals regressed out of both U and e."""
    return [_robust_test(restrictions) for restrictions in asked]  # type: ignore[arg-type]


def _robust_test(restrictions: PartialRestrictions) -> Outcome:
    n, sources = restrictions.fit.recording.n_variables, restrictions.question.sources
    # The test needs the residuals of every variable but the source, not only the targets'.
    widened = [
        block._replace(targets=np.array([_others(sources[c], n)[:, None] for c in block.columns]))
        for block in restrictions.blocks
    ]
    scores = Scores(restrictions.fit, widened)
    by_block = [
        [
            _Score(source, products, sums, block.targets[0])
            for (source, products), sums in zip(restrictions.by_source(block), own, strict=True)
        ]
        for block, own in zip(restrictions.blocks, scores.sums, strict=True)
    ]
    tests = [test for block in by_block for test in block]
    for number, tested, residuals in scores.pieces():
        tests[number].add(tested, residuals[:, 0])
    parts = [np.array([test.statistics() for test in block]) for block in by_block]
    statistic = restrictions.assembled(parts)
    return Outcome(statistic, chdtrc(restrictions.df, statistic))


class _Score:
    """One source's scores, given the restricted residuals' `products`, EᵀE, and `sums`, EᵀU.

    Regressing on all residuals but the target's is regressing on them all, and then putting back
    the one direction that only the target has. So no target needs a fit of its own.
    """

    def __init__(self, source: Group, products: Floats, sums: Floats, targets: Ints) -> None:
        kept, self._is_other, self._targets = _without_source(source, targets, len(products))
        self._precision, self._all_sums = np.linalg.inv(products[np.ix_(kept, kept)]), sums
        own = self._precision[self._targets[:, :, None], self._targets[:, None, :]]
        self._unit = np.linalg.inv(np.linalg.cholesky(own))
        own_sums = self._unit @ (self._precision @ sums)[self._targets]
        size = targets.shape[1] * sums.shape[1]
        self._sums, self._own_sums = own_sums.reshape(-1, size), own_sums.mT.copy()
        self._variance = np.zeros((len(self._targets), size, size))

    def add(self, tested: Floats, residuals: Floats) -> None:
        """Add some rows of U, and of the residuals over √(1 − h), to the scores' variance."""
        weighted = self._precision @ residuals
        cleared = tested - self._all_sums.T @ weighted
        free = one_less_products(residuals, weighted)
        own = self._unit, self._own_sums, self._targets
        add_partial_variances(self._variance, cleared, weighted, free, *own)

    def statistics(self) -> Floats:
        return _or_nan(self._is_other, score_statistic(self._sums, self._variance))


def _others(source: Group, n: int) -> Ints:
    return np.delete(np.arange(n), source)


def _without_source(source: Group, targets: Ints, n: int) -> tuple[Ints, np.ndarray, Ints]:
    """The other variables, which targets lie among them, and those targets' places there."""
    kept = _others(source, n)
    is_other = (targets[:, :1] != source).all(axis=1)
    return kept, is_other, kept.searchsorted(targets[is_other])


def _or_nan(is_other: np.ndarray, values: Floats) -> Floats:
    spread = np.full(len(is_other), np.nan)
    spread[is_other] = values
    return spread
