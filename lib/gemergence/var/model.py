"""Choosing the autoregression: its order, and whether it needs a trend or several intercepts."""

from dataclasses import dataclass

from gemergence.arguments import is_whole, one_of, whole_number
from gemergence.arrays import Floats
from gemergence.series.recording import Recording, Terms
from gemergence.series.variables import Group
from gemergence.var import refusals
from gemergence.var.design import Design
from gemergence.var.lags import Lags
from gemergence.var.order import CRITERIA, MAX_ORDER, NEAR_LAGS, Ladder, search_limit
from gemergence.var.regression import Fit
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
    ladder: Ladder | None  # The linear models of every order, if the search looked at them.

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

    ladder = None
    if searched_to == 1:
        order = 1
    elif searched_to:
        order, ladder = _best_order(fit_at(searched_to).fit, str(order), targets)
    fit, offsets_pvalue = fit_at(int(order))
    refusals.refuse_degenerate(fit, targets)
    return Model(fit, targets, macro, unit_roots, shares, offsets_pvalue, searched_to, ladder)


def _best_order(longest: Fit, criterion: str, targets: Group) -> tuple[int, Ladder | None]:
    ladder = Ladder(longest, targets)
    if criterion != "auto":
        return ladder.best(criterion), None
    # Whiteness is about linear prediction, and its test fails on powers, which have heavy tails.
    linear = ladder if longest.design.lags.degree == 1 else Ladder(longest.linear(), targets)
    return max(linear.first_white(linear.best("bic")), ladder.best("bic")), linear
