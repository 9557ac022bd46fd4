"""Partial G-causality (Guo et al. 2008), with groups as in Barrett, Barnett and Seth (2010).

Both residuals of the target are first cleared of what they share, at the same instant, with those
of the remaining variables. That discounts hidden inputs which drive them all alike.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from scipy.special import chdtrc

from gemergence.arrays import Floats, Ints
from gemergence.measures.subjects import Estimate, optional_ends
from gemergence.results.result import Result
from gemergence.series.inputs import as_recording
from gemergence.series.table import Data
from gemergence.var.analysis import Analysis, Links
from gemergence.var.kernels.algebra import one_less_products
from gemergence.var.kernels.partial import add_partial_variances
from gemergence.var.regression import Fit
from gemergence.var.scores import Batch, Scores, score_statistic
from gemergence.var.significance import Answers, Question, Restrictions
from gemergence.var.state_space import log_ratios, refuse_singular_noise

MEASURE = "partial G-causality"


def partial_granger(
    data: Data,
    source: Any = None,
    target: Any = None,
    *,
    order: int | str = "auto",
    degree: int = 1,
    test: str | None = "robust",
    check: bool = True,
) -> Result:
    """G-causality given the present, as well as the past, of every other variable.

    It measures every pair, with NaN on the diagonal, or one link from `source` to `target`, where
    a list names a group. The other arguments are those of `granger`.
    """
    recording = as_recording(data)
    ends = optional_ends(recording, source, target)
    analysis = Analysis(recording, order, degree, test)
    refuse_singular_noise(analysis.fit)
    return _PartialEstimate(analysis, check).between(ends, MEASURE)


def partial_log_ratios(restricted: Floats, full: Floats, question: Question) -> Floats:
    """The log ratio of each target's noise, given that of all but itself and the source.

    That conditional covariance is the inverse of the target's block of the precision matrix.
    """
    kept, targets = _without_source(question, len(full))
    after, before = (np.linalg.inv(noise[np.ix_(kept, kept)]) for noise in (restricted, full))
    return log_ratios(np.asarray(before), np.asarray(after), targets)


def _without_source(question: Question, n: int) -> tuple[Ints, Ints]:
    """The variables other than the source, and the targets' positions among them."""
    kept = np.delete(np.arange(n), question.source)
    return kept, kept.searchsorted(question.targets)


class _PartialEstimate(Estimate):
    def links(self, questions: Sequence[Question]) -> Links:
        return self.analysis.links(questions, _PartialRestrictions)


class _PartialRestrictions(Restrictions):
    """The regressions that also hold the present values of the remaining variables."""

    def __init__(self, fit: Fit, questions: Sequence[Question], lags: int) -> None:
        super().__init__(fit, questions, lags)
        source, targets = questions[0]
        self.df_residual -= fit.recording.n_variables - len(source) - targets.shape[1]

    def _restricted(self) -> Iterator[Floats]:
        """The restricted residuals' sums of squares and products, for one question at a time."""
        for lost in chain.from_iterable(self.lost):
            yield self.fit.residual_products + lost.T @ lost

    def _log_ratios(self) -> list[Floats]:
        return [
            partial_log_ratios(restricted, self.fit.residual_products, question)
            for restricted, question in zip(self._restricted(), self.questions, strict=True)
        ]

    def robust_test(self) -> Answers:
        """The usual score test, with the remaining residuals regressed out of both U and e."""
        n = self.fit.recording.n_variables
        asked = [_without_source(question, n) for question in self.questions]
        others = (kept[:, None] for kept, _ in asked)
        batches = [
            Batch(directions, np.array([next(others) for _ in targets]))
            for directions, targets in self.batches
        ]
        scores = Scores(self.fit, batches)
        parts = zip(asked, self._restricted(), chain.from_iterable(scores.sums), strict=True)
        tests = [
            _Score(products[np.ix_(kept, kept)], sums, targets)
            for (kept, targets), products, sums in parts
        ]
        for number, tested, residuals in scores.pieces():
            tests[number].add(tested, residuals[:, 0])
        statistic = np.concatenate([score_statistic(test.sums, test.variance) for test in tests])
        return Answers(statistic, chdtrc(self.df, statistic))


class _Score:
    """One source's scores, given the restricted residuals' `products`, EᵀE, and `sums`, EᵀU.

    Regressing on all residuals but the target's is regressing on them all, and then putting back
    the one direction that only the target has. So no target needs a fit of its own.
    """

    def __init__(self, products: Floats, sums: Floats, targets: Ints) -> None:
        self._precision, self._all_sums, self._targets = np.linalg.inv(products), sums, targets
        own = self._precision[targets[:, :, None], targets[:, None, :]]
        self._unit = np.linalg.inv(np.linalg.cholesky(own))
        own_sums = self._unit @ (self._precision @ sums)[targets]
        self.sums, self._own_sums = own_sums.reshape(len(targets), -1), own_sums.mT.copy()
        self.variance = np.zeros((*self.sums.shape, self.sums.shape[1]))

    def add(self, tested: Floats, residuals: Floats) -> None:
        """Add some rows of U, and of the residuals over √(1 − h), to the scores' variance."""
        weighted = self._precision @ residuals
        cleared = tested - self._all_sums.T @ weighted
        free = one_less_products(residuals, weighted)
        own = self._unit, self._own_sums, self._targets
        add_partial_variances(self.variance, cleared, weighted, free, *own)
