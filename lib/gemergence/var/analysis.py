"""The decisions behind a result: the order, the terms, and which fit the tests use."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gemergence.arguments import is_whole, one_of, whole_number
from gemergence.arrays import Floats, Ints
from gemergence.series.recording import Group, Recording, Terms
from gemergence.var import refusals
from gemergence.var.design import Design
from gemergence.var.lags import Lags
from gemergence.var.order import CRITERIA, MAX_ORDER, NEAR_LAGS, Ladder, search_limit
from gemergence.var.regression import Fit
from gemergence.var.significance import Question, Restrictions
from gemergence.var.stationarity import UnitRoots
from gemergence.var.trials import offsets_pvalue

TESTS = ("robust", "F", None)
MAX_DEGREE = 10
SHORT_SERIES = 200  # Below this many rows the robust test is noticeably weaker than F.

_OFFSETS_FOUND = 0.01
# Offsets too faint to find can still pass for autonomy, so the default test needs only a hint.
_OFFSETS_SUSPECTED = 0.2


class Links(NamedTuple):
    """Flat arrays, with an entry for each target of each question."""

    value: Floats
    floor: Floats
    statistic: Floats | None = None
    pvalue: Floats | None = None
    df: Ints | None = None
    f_pvalue: Floats | None = None  # Given beside the robust test on short series.


class Analysis:
    """One autoregression of a recording, with its order and terms settled.

    `targets` are the variables that will be predicted, all by default. Naming a `macro` only
    changes the message if it turns out to be a linear function of the rest.
    """

    def __init__(
        self,
        recording: Recording,
        order: int | str = "auto",
        degree: int = 1,
        test: str | None = "robust",
        targets: Group | None = None,
        macro: Group = (),
        max_order: int = MAX_ORDER,
    ) -> None:
        one_of("test", test, TESTS)
        whole_number("degree", degree, high=MAX_DEGREE)
        if not is_whole(order):
            one_of("order", order, CRITERIA, " or a whole number")
        refusals.require_room(recording, 1 if isinstance(order, str) else int(order), degree)

        self.recording, self.test, self.macro = recording, test, macro
        self.targets = tuple(range(recording.n_variables)) if targets is None else targets
        self.lags = Lags(recording, int(degree))
        self.unit_roots = UnitRoots(recording)
        self.searched_to = search_limit(recording, degree, max_order) if order in CRITERIA else None
        # One pass over the data. The default test and its diagnostics look a little further back.
        spare = NEAR_LAGS if test == "robust" else 0
        self.lags.products(self.searched_to or int(order) + spare)
        self.unexplained_shares = refusals.unexplained_shares(self.lags)
        refusals.refuse_collinear(recording, self.unexplained_shares, macro)

        self.linear_ladder: Ladder | None = None
        self._offsets_pvalue = 1.0
        self.order = self._choose_order(order) if isinstance(order, str) else int(order)
        self.fit = self._settled_fit(self.order)
        refusals.refuse_degenerate(self.fit, self.targets)

    @cached_property
    def test_fit(self) -> Fit:
        """The fit that is tested. With a possible unit root it has one more, untested, lag.

        That keeps the statistic χ² (Toda and Yamamoto's remedy).
        """
        if self.test != "robust":
            return self.fit
        trend, order = self.fit.design.terms.trend, self.order
        offsets = self.fit.design.terms.offsets or self._offsets_pvalue < _OFFSETS_SUSPECTED
        n_terms = 1 + (self.recording.n_trials if offsets else 1)
        if self.unit_roots.suspects(trend).any() and self.has_room(order + 1, n_terms):
            order, trend = order + 1, trend or any(self.unit_roots.drifting)
        terms = Terms(trend, offsets)
        if (order, terms) == (self.order, self.fit.design.terms):
            return self.fit
        fit = Fit(Design(self.lags, order, terms))
        refusals.refuse_degenerate(fit, self.targets)
        return fit

    def has_room(self, order: int, n_terms: int) -> bool:
        return refusals.has_room(self.recording, order, self.lags.degree, n_terms)

    def links(
        self, questions: Sequence[Question], kind: type[Restrictions] = Restrictions
    ) -> Links:
        """Measure and test each question."""
        measured = tested = kind(self.fit, questions, self.order)
        sizes = measured.log_ratios, measured.df / measured.df_residual
        if self.test is None:
            return Links(*sizes)
        if self.test == "F":
            return Links(*sizes, *measured.f_test(), measured.df)
        if self.test_fit is not self.fit:
            tested = kind(self.test_fit, questions, self.order)
        statistic, pvalue = tested.robust_test()
        if self.rare_events.any():
            rare = np.concatenate([self.rare_events[q.targets].any(axis=1) for q in questions])
            pvalue = np.where(rare, np.maximum(pvalue, tested.f_test().pvalue), pvalue)
        f_pvalue = measured.f_test().pvalue if self.fit.n_obs < SHORT_SERIES else None
        return Links(*sizes, statistic, pvalue, tested.df, f_pvalue)

    @cached_property
    def rare_events(self) -> np.ndarray:
        """Which variables nearly always have one value, as spike counts do.

        Where such a target happens never to follow a rare source, the robust test sees no
        noise at all and rejects. The F-test errs only the other way, so both must agree.
        """
        total = self.recording.n_rows(0)
        numbers = np.arange(0, total, max(total // 100, 1) | 1)
        sample = self.recording.values.take(self.recording.locate(0, numbers).position, axis=1)
        sample.sort()
        median = sample[:, len(numbers) // 2, None]
        return np.asarray((sample == median).sum(axis=1) > 0.75 * len(numbers))

    def _choose_order(self, criterion: str) -> int:
        assert self.searched_to is not None
        if self.searched_to == 1:
            return 1
        ladder = Ladder(self._settled_fit(self.searched_to), self.targets)
        if criterion != "auto":
            return ladder.best(criterion)
        # Whiteness is about linear prediction, and its test fails on heavy-tailed powers.
        self.linear_ladder = Ladder(self.linear(ladder.fit), self.targets)
        white = self.linear_ladder.first_white(self.linear_ladder.best("bic"))
        return max(white, ladder.best("bic"))

    def linear(self, fit: Fit) -> Fit:
        """`fit` without its powers."""
        if self.lags.degree == 1:
            return fit
        return Fit(Design(self.lags.linear(), fit.order, fit.design.terms))

    def _settled_fit(self, order: int) -> Fit:
        """The fit at `order`, with a trend and an intercept per trial where the data asks."""
        recording, self._offsets_pvalue = self.recording, 1.0
        if recording.terms is not None:
            return Fit(Design(self.lags, order, recording.terms))
        trend = self.test != "F" and self.has_room(order, 2) and any(self.unit_roots.trending)
        pooled = Fit(Design(self.lags, order, Terms(trend)))
        if recording.n_trials == 1:
            return pooled
        n_trials = len(np.unique(recording.trials[recording.lengths > order]))
        if n_trials == 1 or not self.has_room(order, n_trials + trend):
            return pooled
        separate = Fit(Design(self.lags, order, Terms(trend, offsets=True)))
        self._offsets_pvalue = offsets_pvalue(pooled, separate)
        return separate if self._offsets_pvalue < _OFFSETS_FOUND else pooled
