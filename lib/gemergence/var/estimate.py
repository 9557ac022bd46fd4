"""Answering questions from data: the fit gives each value, and the chosen test its p-value."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from gemergence.arguments import one_of
from gemergence.arrays import Flags
from gemergence.results.fitted import Settings
from gemergence.series.variables import Variables
from gemergence.var import default_test
from gemergence.var.diagnostics import diagnose
from gemergence.var.model import Model
from gemergence.var.questions import Answer, Question
from gemergence.var.regression import Fit
from gemergence.var.restrictions import Restrictions
from gemergence.var.significance import Outcome, f_test, robust_tests
from gemergence.var.state_space import ESTIMATORS, Process, causalities, fitted_process

SHORT_SERIES = 200  # Below this many rows the robust test is noticeably weaker than the F-test.


class Method(NamedTuple):
    """How a kind of causality restricts a fit, and how it makes the robust test."""

    restrict: Callable[[Fit, Question, int], Restrictions] = Restrictions
    robust_tests: Callable[[Sequence[Restrictions]], list[Outcome]] = robust_tests


@dataclass
class Estimate:
    """A model of some data, ready for questions. `granger` describes the options.

    Both estimators share the tests, since they share the null hypothesis of no link.
    """

    model: Model
    test: str | None
    check: bool
    estimator: str = "regression"
    method: Method = Method()  # noqa: RUF009  (a named tuple can't be changed)

    def __post_init__(self) -> None:
        one_of("estimator", self.estimator, ESTIMATORS)

    @property
    def variables(self) -> Variables:
        return self.model.recording.variables

    @cached_property
    def process(self) -> Process:
        return fitted_process(self.model.fit)

    @cached_property
    def test_fit(self) -> Fit:
        return default_test.fit_to_test(self.model) if self.test == "robust" else self.model.fit

    @cached_property
    def rare_events(self) -> Flags:
        return default_test.rare_events(self.model.recording)

    def answers(self, *questions: Question) -> list[Answer]:
        """Measure and test each question."""
        measured = self._restricted(self.model.fit, questions)
        answers = [self._sizes(restrictions) for restrictions in measured]
        if self.test is None:
            return answers
        tested = measured
        if self.test_fit is not self.model.fit:
            tested = self._restricted(self.test_fit, questions)
        shows_f = self.test == "robust" and self.model.fit.n_obs < SHORT_SERIES
        parts = zip(answers, self._outcomes(tested), tested, measured, strict=True)
        return [
            Answer(value, floor, *outcome, own.df, f_test(plain).pvalue if shows_f else None)
            for (value, floor, *_), outcome, own, plain in parts
        ]

    def settings(self) -> Settings:
        """What a result records about how it was made."""
        rare = self.rare_events if self.test == "robust" else None
        return Settings(
            order=self.model.order,
            degree=self.model.lags.degree,
            n_obs=self.model.fit.n_obs,
            test=self.test,
            estimator=self.estimator,
            diagnostics=diagnose(self.model, self.test_fit, rare, self.check),
        )

    def _restricted(self, fit: Fit, questions: Sequence[Question]) -> list[Restrictions]:
        return [self.method.restrict(fit, question, self.model.order) for question in questions]

    def _sizes(self, restrictions: Restrictions) -> Answer:
        if self.estimator == "state-space":
            return causalities(self.process, restrictions.question)
        return Answer(restrictions.log_ratios, floor=restrictions.df / restrictions.df_residual)

    def _outcomes(self, tested: Sequence[Restrictions]) -> list[Outcome]:
        if self.test == "F":
            return [f_test(restrictions) for restrictions in tested]
        return [
            default_test.safe_for_rare_events(outcome, restrictions, self.rare_events)
            for outcome, restrictions in zip(self.method.robust_tests(tested), tested, strict=True)
        ]
