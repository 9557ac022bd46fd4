"""Choosing the autoregression: its order, and whether it needs a trend or several intercepts."""

from dataclasses import dataclass, replace
from functools import cached_property

from gemergence.arguments import is_whole, one_of, whole_number
from gemergence.arrays import Floats
from gemergence.series.recording import Recording, Terms
from gemergence.series.variables import Group
from gemergence.var import refusals
from gemergence.var.design import Design
from gemergence.var.lags import Lags
from gemergence.var.order import CRITERIA, MAX_ORDER, NEAR_LAGS, WHITE, Ladder, search_limit
from gemergence.var.regression import Fit
from gemergence.var.residuals import Residuals
from gemergence.var.signs import DistantLink, distant_link
from gemergence.var.stationarity import UnitRoots
from gemergence.var.trials import Settled, fit_with_offsets_if_needed

TESTS = ("robust", "F", None)
MAX_DEGREE = 10


@dataclass(frozen=True)
class Model:
    """A fitted autoregression, with what was learnt while choosing it."""

    fit: Fit
    targets: Group  # The variables that will be predicted.
    macro: Group
    unit_roots: UnitRoots
    unexplained_shares: Floats  # Of each variable's deviation, by the others at the same time.
    offsets_pvalue: float  # Small if the trials differ in offset.
    searched_to: int | None  # The highest order that was tried, unless the order was given.

    @property
    def recording(self) -> Recording:
        return self.fit.recording

    @property
    def lags(self) -> Lags:
        return self.fit.design.lags

    @property
    def order(self) -> int:
        return self.fit.order

    @property
    def terms(self) -> Terms:
        return self.fit.design.terms

    @cached_property
    def residuals(self) -> Residuals:
        return Residuals(self.fit)

    @cached_property
    def distant_link(self) -> DistantLink | None:
        return distant_link(self.residuals)

    @cached_property
    def whiteness(self) -> float | None:
        """The p-value for the next few lags being of no help, if there are rows enough to test."""
        higher = self.order + NEAR_LAGS
        if not refusals.has_room(self.recording, higher, 1, self.fit.design.n_terms):
            return None
        ladder = Ladder(Fit(Design(self.lags.linear(), higher, self.terms)), self.targets)
        return ladder.whiteness(self.order, self.residuals.clustering)

    @property
    def is_white(self) -> bool:
        return self.whiteness is None or self.whiteness >= WHITE


def choose_model(
    recording: Recording,
    order: int | str = "auto",
    degree: int = 1,
    test: str | None = "robust",
    *,
    targets: Group | None = None,
    macro: Group = (),
    max_order: int = MAX_ORDER,
) -> Model:
    """Fit the autoregression that `test` needs, or refuse data that can't be fitted.

    `targets` are the variables that will be predicted, all by default. Naming a `macro` only
    changes the message if it turns out to be a linear function of the rest.
    """
    one_of("test", test, TESTS)
    degree = whole_number("degree", degree, high=MAX_DEGREE)
    if not is_whole(order):
        one_of("order", order, CRITERIA, " or a whole number")
    refusals.require_room(recording, 1 if isinstance(order, str) else int(order), degree)
    targets = tuple(range(recording.n_variables)) if targets is None else targets
    searched_to = search_limit(recording, degree, max_order) if isinstance(order, str) else None

    # This is the only pass over the data. The default test looks a little past the order.
    lags, unit_roots = Lags(recording, degree), UnitRoots(recording)
    lags.products(searched_to or int(order) + (NEAR_LAGS if test == "robust" else 0))
    shares = refusals.unexplained_shares(lags)
    refusals.refuse_collinear(recording, shares, macro)

    def fit_at(order: int) -> Settled:
        if recording.terms is not None:
            return Settled(Fit(Design(lags, order, recording.terms)), 1.0)
        # The paper's test fits no trend.
        may_trend = test != "F" and refusals.has_room(recording, order, degree, n_terms=2)
        return fit_with_offsets_if_needed(lags, order, may_trend and any(unit_roots.trending))

    if searched_to == 1:
        order = 1
    elif searched_to:
        order = _best_order(fit_at(searched_to).fit, str(order), targets)
    fit, offsets_pvalue = fit_at(int(order))
    refusals.refuse_degenerate(fit, targets)
    return Model(fit, targets, macro, unit_roots, shares, offsets_pvalue, searched_to)


def reaching_distant_link(model: Model) -> Model:
    """The model, at a higher order if a strong link lies beyond it and the rows allow."""
    link, recording = model.distant_link, model.recording
    if not link or search_limit(recording, model.lags.degree, link.lag) < link.lag:
        return model
    fit = Fit(Design(model.lags, link.lag, model.terms))
    refusals.refuse_degenerate(fit, model.targets)
    return replace(model, fit=fit)


def _best_order(longest: Fit, criterion: str, targets: Group) -> int:
    ladder = Ladder(longest, targets)
    if criterion != "auto":
        return ladder.best(criterion)
    # Whiteness is about linear prediction, and its test fails on powers, which have heavy tails.
    linear = ladder if longest.design.lags.degree == 1 else Ladder(longest.linear(), targets)
    order = linear.best("bic")
    if linear.whiteness(order) < WHITE:  # Before going higher, allow for changing variance.
        design = linear.fit.design
        residuals = Residuals(Fit(Design(design.lags, order, design.terms)))
        order = linear.first_white(order, residuals.clustering)
    return max(order, ladder.best("bic"))
