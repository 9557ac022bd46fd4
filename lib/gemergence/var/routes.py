"""From a question to its answer: one fit gives each value, and one its test."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from scipy.special import chdtrc

from gemergence.arrays import Flags, Floats
from gemergence.var import default_test
from gemergence.var.default_test import Testbed
from gemergence.var.design import Design
from gemergence.var.questions import Answer, Question
from gemergence.var.regression import Fit
from gemergence.var.restrictions import Restrictions
from gemergence.var.significance import Outcome, f_test, robust_tests
from gemergence.var.state_space import Process, causalities, fitted_process


class Method(NamedTuple):
    """How a kind of causality restricts a fit and makes the robust test."""

    restrict: Callable[[Fit, Question, int], Restrictions] = Restrictions
    robust_tests: Callable[[Sequence[Restrictions]], list[Outcome]] = robust_tests
    has_autonomy: bool = True


@dataclass
class Route:
    """Values come from leaving `lags` lags out of `fit`. Both estimators share the tests."""

    fit: Fit
    lags: int
    testbed: Testbed
    test: str | None
    estimator: str
    method: Method
    rare: Flags | None = None  # For the robust test: which variables are of rare events.
    shows_f: bool = False  # Whether to give the F-test beside the robust one.

    @cached_property
    def process(self) -> Process:
        fit = self.fit
        if fit.order > self.lags:
            fit = Fit(Design(fit.design.lags, self.lags, fit.design.terms))
        return fitted_process(fit)

    def answers(self, questions: Sequence[Question]) -> list[Answer]:
        """Measure and test each question."""
        measured = [self.method.restrict(self.fit, question, self.lags) for question in questions]
        answers = [self._sizes(restrictions) for restrictions in measured]
        if self.test is None:
            return answers
        tested = measured if self.testbed.fit is self.fit else self._to_test(questions)
        outcomes = map(f_test, tested) if self.test == "F" else self._robust(tested)
        return [
            Answer(value, floor, *outcome, own.df, f_test(own).pvalue if self.shows_f else None)
            for (value, floor, *_), outcome, own in zip(answers, outcomes, tested, strict=True)
        ]

    def echoes(self, questions: Sequence[Question]) -> list[Floats]:
        """For each question, how much of each statistic the opposite link could account for."""
        opposite = self._to_test([Question(targets, sources) for sources, targets in questions])
        return [
            default_test.echo_size(outcome.statistic.T, own.df.T, self.testbed.echo)
            for outcome, own in zip(self._deflated(opposite), opposite, strict=True)
        ]

    def _sizes(self, restrictions: Restrictions) -> Answer:
        if self.estimator == "state-space":
            return causalities(self.process, restrictions.question)
        return Answer(restrictions.log_ratios, floor=restrictions.df / restrictions.df_residual)

    def _to_test(self, questions: Sequence[Question]) -> list[Restrictions]:
        fit, lags, *_ = self.testbed
        return [self.method.restrict(fit, question, lags) for question in questions]

    def _deflated(self, tested: Sequence[Restrictions]) -> list[Outcome]:
        outcomes, inflation = self.method.robust_tests(tested), self.testbed.inflation
        if inflation == 1:
            return outcomes
        statistics = (outcome.statistic / inflation for outcome in outcomes)
        return [Outcome(s, chdtrc(own.df, s)) for s, own in zip(statistics, tested, strict=True)]

    def _robust(self, tested: Sequence[Restrictions]) -> list[Outcome]:
        outcomes, questions = self._deflated(tested), [own.question for own in tested]
        if self.testbed.echo:
            if questions[0].sources == questions[0].targets and len(questions) == 1:
                # A whole matrix holds its own opposites.
                statistic, df = outcomes[0].statistic.T, tested[0].df.T
                echoes = [default_test.echo_size(statistic, df, self.testbed.echo)]
            else:
                echoes = self.echoes(questions)
            outcomes = [
                default_test.beyond_echo(outcome, own.df, echo + self.testbed.slack(own.df))
                for outcome, own, echo in zip(outcomes, tested, echoes, strict=True)
            ]
        assert self.rare is not None
        return [
            default_test.safe_for_rare_events(outcome, own, self.rare)
            for outcome, own in zip(outcomes, tested, strict=True)
        ]
