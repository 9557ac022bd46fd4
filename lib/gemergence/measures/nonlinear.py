"""Answering a measure's questions with the estimators of `information`."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from gemergence.arguments import whole_number
from gemergence.arrays import Floats
from gemergence.errors import Advice, DataError, Remedy
from gemergence.information.counts import Counts
from gemergence.information.limits import LEAST_ROWS, sample_of
from gemergence.information.links import Estimator, Link, Sample, transfer
from gemergence.information.neighbours import Neighbours
from gemergence.information.products import Products
from gemergence.information.threads import spread
from gemergence.measures.estimators import Options
from gemergence.measures.nonlinear_refusals import checked, refuse_drift, refuse_shared_changes
from gemergence.results.diagnostics import Diagnostics, warn_caller
from gemergence.results.fitted import Settings
from gemergence.series.recording import Recording
from gemergence.series.symbols import are_symbols
from gemergence.series.variables import Group, Variables
from gemergence.series.wrapping import refuse_wrapped
from gemergence.var.diagnostics import on_rows, on_trials, on_wandering
from gemergence.var.order import MAX_ORDER
from gemergence.var.questions import Answer, Question
from gemergence.var.stationarity import UnitRoots


class Nonlinear:
    """A `System` that needs no linear model. Its order is settled when it is first asked."""

    def __init__(self, recording: Recording, options: Options, macro: Group = ()) -> None:
        self.recording, self.options, self._macro = recording, checked(options), macro
        self._is_tested = bool(options.test and options.surrogates)
        self._lacks_lags = False
        self.sample = sample_of(recording, 1 if options.order == "auto" else int(options.order))
        self.estimator: Estimator
        if options.estimator == "discrete":
            self.estimator = Counts(recording, options.seed)
        elif options.estimator == "knn":
            self.estimator = Neighbours(
                recording, options.seed, options.neighbours, options.theiler
            )
        else:
            self.estimator = Products(recording, self.options.degree)
        if options.estimator != "discrete" and recording.terms is None:
            refuse_wrapped(recording)

    @property
    def variables(self) -> Variables:
        return self.recording.variables

    def answers(self, *questions: Question) -> list[Answer]:
        """Measure and test each question."""
        self._settle_order([target for question in questions for target in question.targets])
        calls = [
            partial(self._answer, self.link(source, target))
            for sources, targets in questions
            for target in targets
            for source in sources
        ]
        outcomes, answers = iter(spread(calls, "links")), []
        for sources, targets in questions:
            numbers = np.array([[next(outcomes) for _ in sources] for _ in targets])
            value, *rest = numbers.transpose(2, 0, 1)
            answers.append(Answer(value, *(None if np.isnan(x).all() else x for x in rest)))
        return answers

    def link(self, source: Group, target: Group) -> Link:
        return transfer(self.recording, source, target, self.sample.order)

    def local(self, source: Group, target: Group) -> Floats:
        """A link's value at each row, once its order is settled."""
        assert isinstance(self.estimator, Neighbours | Counts)
        return self.options.scale * self.estimator.local(self.link(source, target), self.sample)

    def settings(self) -> Settings:
        """What a result records about how it was made."""
        options, rows = self.options, self.sample.size
        test = "robust" if options.estimator == "products" else "permutation"
        remarks = (*on_rows(self.recording, rows), *self._remarks())
        warnings = tuple(self._warnings()) if options.check else ()
        given = self.recording.values.shape[1]
        return Settings(
            order=self.sample.order,
            degree=options.degree,
            n_obs=rows,
            test=test if self._is_tested else None,
            estimator=options.estimator,
            diagnostics=Diagnostics(rows, given, remarks=remarks, warnings=warnings),
        )

    def _answer(self, link: Link) -> list[float]:
        """The value, its floor, the statistic and the p-value, with NaN for any that is lacking."""
        estimator, scale, sample = self.estimator, self.options.scale, self.sample
        value, floor = estimator.value(link, sample), estimator.floor(link, sample)
        sizes = [scale * value, np.nan if floor is None else scale * floor]
        if not self._is_tested:
            return [*sizes, np.nan, np.nan]
        return [*sizes, *estimator.test(link, sample, self.options.surrogates)]

    def _settle_order(self, targets: list[Group]) -> None:
        """Raise an automatic order while earlier values still help, up to the limit."""
        targets = list(dict.fromkeys(targets))
        if self.recording.terms is not None:  # A resample is measured as its original was.
            return
        if excess := self._excess(targets):
            raise DataError(f"At order {self.sample.order}, {excess} ", self._way_out())
        if self._is_tested:
            refuse_drift(self.recording, self.options.estimator)
            refuse_shared_changes(self.recording, self.options.estimator)
        if self.options.order != "auto":
            if self._is_tested and self.options.check:
                self._lacks_lags = self.estimator.needs_more_lags(targets, self.sample.order)
            return
        while self.estimator.needs_more_lags(targets, self.sample.order):
            self._add_a_lag(targets)

    def _add_a_lag(self, targets: Sequence[Group]) -> None:
        order = self.sample.order
        self.sample = Sample.of(self.recording, order + 1)
        if order == MAX_ORDER:
            excess: str | None = "the search has passed its limit."
        elif self.sample.size < LEAST_ROWS:
            excess = "too few rows are left."
        else:
            excess = self._excess(targets)
        if excess:
            raise DataError(
                f"The series remember more than order {order} holds, as after a filter or under a "
                "cycle, and leaving that out would make false links. But at order "
                f"{order + 1}, {excess} The default linear measures allow for long memory. To "
                "measure with a short past anyway, use ",
                Remedy("order", order),
                ".",
            )

    def _excess(self, targets: Sequence[Group]) -> str | None:
        # Every link to one target has the same columns, whichever of them are its source.
        found = (self.estimator.excess(self.link(own, own), self.sample) for own in targets)
        return next(filter(None, found), None)

    def _way_out(self) -> Advice:
        estimator = self.options.estimator
        wider = Remedy("estimator", "regression" if estimator == "products" else "products")
        fewer = f"Use fewer variables{' or lags' * (self.sample.order > 1)}, more rows, or "
        advice = Advice(fewer, "G-causality with ", wider, ".")
        if estimator == "discrete":
            return Advice(advice, " For numbers on a scale, use ", Remedy("estimator", "knn"), ".")
        return advice

    def _remarks(self) -> Iterator[str]:
        options = self.options
        if options.order == "auto":
            yield f"The order is {self.sample.order}, because no earlier value was found to help."
        if self.recording.n_covariates:
            yield "Every link also allows for the covariates, at the same time and at each lag."
        if options.estimator == "products":
            yield f"Each regression holds every product of up to {options.degree} lags."
            return
        twice = " are twice the transfer entropy, as G-causality is, and" * (options.scale == 2)
        yield f"No model is assumed. The values{twice} can fall a little below zero by chance."
        if self._is_tested:
            yield (
                f"Each link was tested against {options.surrogates:,} shuffles of its target. A "
                f"p-value below 1/{options.surrogates + 1} is extrapolated from the highest."
            )
        if self._macro:
            yield Advice(
                "Without a model, a macro that is a function of its micros has no autonomy at all: "
                "their past holds its own. For such a macro, use ",
                Remedy("measure", "psi", function="gemergence.psi"),
                ".",
            )

    def _warnings(self) -> Iterator[str]:
        grave: list[str] = []
        if self._lacks_lags:
            order = self.sample.order
            grave.append(
                Advice(
                    f"Values from before lag {order} still help to predict a target, and leaving "
                    "them out can make false links. Raise the order, or use ",
                    Remedy("order", "auto"),
                    ".",
                )
            )
        is_numeric = self.options.estimator != "discrete"  # Symbols often repeat, or stay put.
        if is_numeric and self.recording.n_trials > 1:
            grave += on_trials(self.recording)
        for finding in grave:
            warn_caller(finding)
        yield from grave
        if is_numeric:
            yield from on_wandering(self.recording, UnitRoots(self.recording))


def suited_estimator(recording: Recording, order: int | str) -> str:
    """Counts for a few symbols, and neighbours for numbers or for more symbols than rows allow."""
    lags = 1 if isinstance(order, str) else whole_number("order", order, high=1000)
    if are_symbols(recording, together=(recording.n_variables + recording.n_covariates) * lags + 1):
        return "discrete"
    if not are_symbols(recording):
        return "knn"
    # Most combinations may never occur, as in a cellular automaton.
    counts, sample = Counts(recording, 0), sample_of(recording, lags)
    links = (transfer(recording, own, own, lags) for own in recording.variables.each())
    return "knn" if any(counts.excess(link, sample) for link in links) else "discrete"
