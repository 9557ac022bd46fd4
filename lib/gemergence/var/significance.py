"""Effect sizes and tests for leaving a source's past out of a fit."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc

from gemergence.arrays import Floats, Ints
from gemergence.errors import DataError
from gemergence.series.recording import MAX_REGRESSORS, Group
from gemergence.var.regression import Fit
from gemergence.var.scores import Batch, Scores
from gemergence.wording import listed


class Question(NamedTuple):
    """Does `source` help to predict each of `targets`?"""

    source: Group
    targets: Ints  # (target, member): a target of several members is a group.


class Answers(NamedTuple):
    """A test's outcome, with an entry for each target of each question, in turn."""

    statistic: Floats
    pvalue: Floats


class Restrictions:
    """The models that leave out the first `lags` lags of each question's source."""

    def __init__(self, fit: Fit, questions: Sequence[Question], lags: int) -> None:
        self.fit, self.questions, self.df_residual = fit, questions, fit.df_residual
        self.batches = list(_batches(fit, questions, lags))
        explained = fit.duals @ fit.explained
        # For each batch, (source, direction, variable).
        self.lost = [batch.directions.of(explained) for batch in self.batches]
        shapes = [(targets.shape[2], own.weights.shape[1]) for own, targets in self.batches]
        counts = [batch.targets[..., 0].size for batch in self.batches]
        self._members, self._dropped = np.array(shapes).repeat(counts, axis=0).T
        self.df = self._dropped * self._members
        self.log_ratios = np.concatenate(self._log_ratios(), axis=None)

    def _log_ratios(self) -> list[Floats]:
        """Eqs. 2 and 3, ln(restricted / full residual variance), or determinant for a group."""
        ratios = []
        for lost, (_, targets) in zip(self.lost, self.batches, strict=True):
            if targets.shape[2] == 1:
                rise = np.vecdot(lost.mT, lost.mT)[np.arange(len(lost))[:, None, None], targets]
                ratios.append(np.log1p(rise / self.fit.residual_products.diagonal()[targets]))
                continue
            for own, groups in zip(lost, targets, strict=True):
                ratios.append(np.array([self._group_log_ratio(group, own) for group in groups]))
        return ratios

    def _group_log_ratio(self, group: Ints, lost: Floats) -> float:
        residuals = self.fit.unexplained[:, group]
        root = np.asarray(np.linalg.qr(residuals, mode="r"))
        if (abs(root.diagonal()) < 1e-8 * np.linalg.norm(residuals, axis=0)).any():
            raise DataError(
                f"Given the past, one of {listed(self.fit.recording.names[group])} determines "
                "another exactly, so they can't be a target together. Drop one."
            )
        relative = np.linalg.solve(root.T, lost[:, group].T)
        return float(np.log1p(np.linalg.svdvals(relative) ** 2).sum())

    def f_test(self) -> Answers:
        """The paper's F-test. For a group of targets it is Rao's F for Wilks' lambda."""
        k, q = self._members, self._dropped
        root = np.sqrt(
            np.maximum(k**2 * q**2 - 4, 1) / np.maximum(k**2 + q**2 - 5, 1)
        )  # 1 if k is.
        df_residual = (self.df_residual - (k - q + 1) / 2) * root - (k * q - 2) / 2
        statistic = np.expm1(self.log_ratios / root) * df_residual / self.df
        return Answers(statistic, fdtrc(self.df, df_residual, statistic))

    def robust_test(self) -> Answers:
        """The score test that allows the noise's variance to change in any way.

        With e the restricted model's residuals, h its leverages, U the tested regressors less
        what the others explain of them, and s = Uᵀe, the statistic is
        sᵀ (Σ U Uᵀ e² / (1 − h))⁻¹ s, which is χ² under the null hypothesis.
        """
        if self.df.max() > MAX_REGRESSORS:
            raise DataError(
                f"The robust test would weigh {self.df.max():,} coefficients at once, past the "
                f"limit of {MAX_REGRESSORS:,}. Use smaller groups, or test='F'."
            )
        statistic = Scores(self.fit, self.batches).statistics()
        statistic *= self.fit.recording.independent_share
        return Answers(statistic, chdtrc(self.df, statistic))


def _batches(fit: Fit, questions: Sequence[Question], lags: int) -> Iterator[Batch]:
    """The questions in order, with neighbours of one shape together."""

    def shape(question: Question) -> object:
        # An ill-conditioned fit may have left out some of a source's regressors.
        size = len(question.source) if fit.is_well_conditioned else question.source
        return size, question.targets.shape

    for _, alike in itertools.groupby(questions, shape):
        sources, targets = zip(*alike, strict=True)
        yield Batch(fit.unique_directions(sources, lags), np.array(targets))
