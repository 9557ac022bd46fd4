"""The options that the nonlinear estimators can't take, and the data that they can't test."""

from gemergence.arguments import is_whole, one_of, whole_number
from gemergence.errors import DataError, Remedy
from gemergence.measures.estimators import Options
from gemergence.series.recording import Recording
from gemergence.var.drift import shared_drift
from gemergence.var.model import MAX_DEGREE, choose_model
from gemergence.var.protection import shared_signs
from gemergence.var.stationarity import UnitRoots
from gemergence.wording import listed

_MOST_SURROGATES = 100_000


def checked(options: Options) -> Options:
    """The options, if these estimators can take them. Products are of at least two lags."""
    if is_whole(options.order):
        whole_number("order", options.order, high=1000)
    else:
        one_of("With this estimator, order", options.order, ["auto"], " or a whole number")
    one_of("With this estimator, test", options.test, ["robust", None])
    whole_number("seed", options.seed, low=0)
    if whole_number("surrogates", options.surrogates, low=0, high=_MOST_SURROGATES):
        whole_number("surrogates, unless it is 0,", options.surrogates, low=19)
    degree = whole_number("degree", options.degree, high=MAX_DEGREE)
    if options.estimator == "products":
        return options._replace(degree=max(degree, 2))
    if degree > 1:
        raise DataError("An estimator that assumes no model has no degree. Leave that out.")
    return options


def refuse_drift(recording: Recording, estimator: str) -> None:
    """Refuse to test series with a trend. Products can't test series that wander, either."""
    roots = UnitRoots(recording)
    drifts = roots.trending | (roots.suspects(False) & (estimator == "products"))
    if drifts.any():
        raise DataError(
            f"{listed(recording.names[drifts])} may wander or have a trend, which would make this "
            "estimator's test find false links. Use ",
            Remedy("difference", True, action="the series' differences"),
            ", or G-causality with ",
            Remedy("estimator", "regression"),
            ", which allows for that.",
        )


def refuse_shared_changes(recording: Recording, estimator: str) -> None:
    """Refuse what the linear measures protect their links from, where it would fool this test too.

    Only products are refused for the signs of a filter, which a nonlinear oscillator shows too.
    """
    try:
        model = choose_model(recording)
    except DataError:  # A linear model refuses some data that these estimators can take.
        return
    evoked, _, has_long_memory = shared_signs(model, True)
    causes = {
        "The trials differ in level": model.terms.offsets,
        "The trials share a time course": len(evoked) > 0,
        "The series share a slow change": shared_drift(model.residuals.overview),
        "The series hold a cycle, or are filtered": has_long_memory and estimator == "products",
    }
    for cause in (cause for cause, is_found in causes.items() if is_found):
        raise DataError(
            f"{cause}, which would make this estimator's test find false links. The default "
            "linear measures allow for that. For the values without a test, use ",
            Remedy("surrogates", 0),
            ".",
        )
