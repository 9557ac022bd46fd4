"""What the estimators tend to with endless data from a known process."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from gemergence.arguments import one_of
from gemergence.arrays import Floats, Ints
from gemergence.results.fitted import Settings
from gemergence.series.variables import Group, Variables
from gemergence.var.partial import partial_log_ratios
from gemergence.var.questions import Answer, Question, for_each
from gemergence.var.state_space import ESTIMATORS, Process, log_ratios


@dataclass
class Exact:
    """Answers from a known process. The estimators differ only in how much past they see."""

    process: Process
    variables: Variables
    estimator: str = "regression"
    is_partial: bool = False

    def __post_init__(self) -> None:
        one_of("estimator", self.estimator, ESTIMATORS)

    def answers(self, *questions: Question) -> list[Answer]:
        """The exact value of each link. Nothing is left to chance, so every floor is 0."""
        values = [
            np.transpose([for_each(targets, self._log_ratios(source)) for source in sources])
            for sources, targets in questions
        ]
        return [Answer(value, floor=0 * value) for value in values]

    def settings(self) -> Settings:
        """What a result records about how it was made."""
        return Settings(
            order=len(self.process.coefficients), n_obs=math.inf, estimator=self.estimator
        )

    def _log_ratios(self, source: Group) -> Callable[[Ints], Floats]:
        restricted, full = self.process.noise + self._lost(source), self.process.noise
        if self.is_partial:
            return partial(partial_log_ratios, restricted, full, source)
        return partial(log_ratios, restricted, full)

    def _lost(self, source: Group) -> Floats:
        """W P Wᵀ, with P given the whole past of the other variables, or only their lags."""
        if self.estimator == "state-space":
            return self.process.without(source).lost()
        lags, weights = self.process.lags_of(source), self.process.weights(source)
        return weights @ np.linalg.solve(self._lag_precision[np.ix_(lags, lags)], weights.T)

    @cached_property
    def _lag_precision(self) -> Floats:
        return np.asarray(np.linalg.inv(lag_covariance(self.process)))


def lag_covariance(process: Process) -> Floats:
    """The stationary covariance of all the lags: what stays hidden when nothing is observed."""
    return process.without(tuple(range(len(process.noise)))).hidden


def pair_covariance(process: Process, lag: int) -> Floats:
    """The stationary covariance of the variables, followed by the same `lag` samples later."""
    n, lags = len(process.noise), lag_covariance(process)
    across = np.linalg.matrix_power(process.transition(tuple(range(n))), lag)[:n] @ lags[:, :n]
    return np.block([[lags[:n, :n], across.T], [across, lags[:n, :n]]])


def in_basis(process: Process, basis: Floats) -> Process:
    """The process of `basis` @ x."""
    inverse, errors = np.linalg.inv(basis), process.lag_errors
    if errors is not None:
        errors = (inverse.T @ errors.reshape(-1, len(basis), len(errors))).reshape(errors.shape)
    return Process(basis @ process.coefficients @ inverse, basis @ process.noise @ basis.T, errors)
