"""What the estimators tend to with endless data from a known process."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gemergence.arguments import one_of
from gemergence.arrays import Floats
from gemergence.measures.partial import partial_log_ratios
from gemergence.measures.subjects import ESTIMATORS, Subject
from gemergence.series.recording import Group, Recording
from gemergence.var.analysis import Links
from gemergence.var.significance import Question
from gemergence.var.state_space import Process, log_ratios


@dataclass
class Exact(Subject):
    """Answers from a known process. The estimators differ only in how much past they see."""

    process: Process
    recording: Recording
    estimator: str = "regression"
    is_partial: bool = False

    def __post_init__(self) -> None:
        one_of("estimator", self.estimator, ESTIMATORS)

    def links(self, questions: Sequence[Question]) -> Links:
        values = np.concatenate([self._values(question) for question in questions])
        return Links(values, floor=0 * values)

    def settings(self) -> dict[str, Any]:
        order = len(self.process.coefficients)
        return {"order": order, "n_obs": math.inf, "estimator": self.estimator}

    def _values(self, question: Question) -> Floats:
        restricted = self.process.noise + self._lost(question.source)
        if self.is_partial:
            return partial_log_ratios(restricted, self.process.noise, question)
        return log_ratios(restricted, self.process.noise, question.targets)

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
    coefficients = basis @ process.coefficients @ np.linalg.inv(basis)
    return Process(coefficients, basis @ process.noise @ basis.T)


def unsampled(names: pd.Index) -> Recording:
    """A recording with no samples, which only knows its variables' names."""
    n, none = len(names), np.empty(0, dtype=int)
    values, scales, means = np.empty((n, 0)), np.ones(n), np.zeros(n)
    return Recording(values, names, scales, means, none, none, none, none, pd.Index(none))
