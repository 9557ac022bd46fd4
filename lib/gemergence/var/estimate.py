"""Answering questions from data, with whatever protection that data needs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from gemergence.arguments import one_of
from gemergence.arrays import Flags
from gemergence.errors import DataError
from gemergence.results.fitted import Settings
from gemergence.series.recording import LinkSeries, Recording
from gemergence.series.variables import Group, Variables
from gemergence.series.wrapping import refuse_wrapped
from gemergence.var import default_test, protection
from gemergence.var.default_test import Disputed, Testbed
from gemergence.var.design import Design
from gemergence.var.diagnostics import Handling, diagnose
from gemergence.var.flattening import flattening_filter, stop_band
from gemergence.var.lags import Lags
from gemergence.var.model import choose_model, reaching_distant_link
from gemergence.var.protection import Preparation
from gemergence.var.questions import Answer, Question
from gemergence.var.regression import Fit
from gemergence.var.routes import Method, Route
from gemergence.var.signs import has_long_memory
from gemergence.var.state_space import ESTIMATORS

SHORT_SERIES = 200  # Below this many rows the robust test is noticeably weaker than the F-test.


class Estimate:
    """A model of some data, ready for questions. `granger` describes the options.

    A question takes one of two routes. Autonomy takes `own`, on the series as they were given. A
    link between different variables takes `links`, which is the same unless the data needs
    protection. Then links are tested on prepared series and, if the order is automatic, measured
    on them too.
    """

    def __init__(
        self,
        recording: Recording,
        order: int | str,
        degree: int,
        test: str | None,
        check: bool,
        estimator: str = "regression",
        *,
        targets: Group | None = None,
        macro: Group = (),
        method: Method = Method(),  # noqa: B008  (a named tuple can't be changed)
    ) -> None:
        one_of("estimator", estimator, ESTIMATORS)
        self._is_automatic, self._check = order == "auto", check
        is_resample = recording.terms is not None
        self._protects = not is_resample and (test == "robust" or (not test and order == "auto"))
        self.preparation = protection.cleaning_for(recording) if self._protects else Preparation()
        cleaned = self.preparation.cleaned(recording)
        tested = choose_model(cleaned, order, degree, test, targets=targets, macro=macro)
        if test != "F" and not is_resample:
            refuse_wrapped(cleaned)

        self._has_long_memory = False
        self._disputed: Disputed | None = None  # Found when questions are answered.
        if self._protects:
            evoked, shocks, self._has_long_memory = protection.shared_signs(tested, order == "auto")
            self.preparation = replace(self.preparation, evoked=evoked, shocks=shocks)
        if self._protects and order == "auto" and not self._needs_preparing:
            tested = reaching_distant_link(tested)
        self.model = self._tested = tested
        if cleaned is not recording and order != "auto":  # A given order measures every row.
            self.model = choose_model(recording, tested.order, degree, test, targets=targets)

        self.own = Route(
            self.model.fit, tested.order, Testbed(tested.fit, tested.order), test, estimator, method
        )
        if test == "robust":
            self.own.testbed, self.own.rare = Testbed.of(tested), default_test.rare_events(cleaned)
            self.own.shows_f = tested.fit.n_obs < SHORT_SERIES and not self._needs_preparing

    @property
    def variables(self) -> Variables:
        return self.model.recording.variables

    @property
    def _needs_preparing(self) -> bool:
        found = self.preparation
        return self._has_long_memory or bool(len(found.evoked) or len(found.shocks))

    @cached_property
    def links(self) -> Route:
        """The route for links between different variables."""
        if held := self.model.recording.links:
            return self._measuring_on(held)
        if not self._needs_preparing:
            return self.own
        order = None if self._is_automatic else self.model.order
        try:
            self.preparation, testbed = protection.prepare_links(
                self.preparation, self._tested, order, self._has_long_memory
            )
        except DataError:
            if self.own.test:
                raise
            # No test was asked for, so the values of the series as given will do.
            self.preparation = Preparation(self.preparation.copies, self.preparation.outages)
            return self.own
        route = replace(self.own, testbed=testbed)
        return replace(route, fit=testbed.fit, lags=testbed.lags) if self._is_automatic else route

    def answers(self, *questions: Question) -> list[Answer]:
        """Measure and test each question."""
        is_own = [sources == targets and len(sources) == 1 for sources, targets in questions]
        if all(is_own) or self.links is self.own:
            answers = self.own.answers(questions)
            if self._check and self.own.test == "robust" and self.own.testbed.fit is self.own.fit:
                self._disputed = default_test.disputed_link(questions, answers)
            return answers
        answers = self.links.answers(questions)
        return self._with_autonomy(questions, answers) if self.own.method.has_autonomy else answers

    def settings(self, asks_direction: bool = False) -> Settings:
        """What a result records about how it was made."""
        prepared = self.preparation
        if prepared.lags is None:  # No link was asked about, or none needed preparing.
            prepared = Preparation(prepared.copies, prepared.outages)
        handling = Handling(
            prepared,
            self._protects,
            self._is_automatic or asks_direction,
            self._has_long_memory,
            self.own,
            self._disputed,
            asks_direction,
        )
        return Settings(
            order=self.model.order,
            degree=self.model.lags.degree,
            n_obs=self.model.fit.n_obs,
            test=self.own.test,
            estimator=self.own.estimator,
            diagnostics=diagnose(self.model, handling, self._check),
        )

    def stop_band(self) -> Flags | None:
        """Which of some evenly spaced frequencies, from 0 to the highest, a filter has emptied."""
        weights = self.preparation.weights
        if weights is None and not self._protects and self.model.recording.terms is None:
            weights = (
                flattening_filter(self.model.recording)
                if has_long_memory(self.model.residuals)
                else None
            )
        return None if weights is None else stop_band(weights)

    def _measuring_on(self, series: LinkSeries) -> Route:
        lags = Lags(series.recording, self.model.lags.degree)
        fit = Fit(Design(lags, series.fitted, series.terms))
        return replace(self.own, fit=fit, lags=series.tested, testbed=Testbed(fit, series.tested))

    def _with_autonomy(self, questions: Sequence[Question], answers: list[Answer]) -> list[Answer]:
        """Put the `own` route's answer wherever a source is its own target."""
        cells = [
            (answer, row, question.sources.index(target), Question([target], [target]))
            for question, answer in zip(questions, answers, strict=True)
            for row, target in enumerate(question.targets)
            if target in question.sources
        ]
        owns = self.own.answers([question for *_, question in cells]) if cells else []
        for (answer, row, column, _), own in zip(cells, owns, strict=True):
            for matrix, value in zip(answer, own, strict=True):
                if matrix is not None:
                    matrix[row, column] = np.asarray(value).item()
        return answers
