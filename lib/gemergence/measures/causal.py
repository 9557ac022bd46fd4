"""G-causality, G-autonomy and G-emergence (Seth 2010, Eqs. 2–6)."""

from typing import Any

import pandas as pd

from gemergence.arguments import one_of, whole_number
from gemergence.measures.subjects import Estimate, axis, link_ends
from gemergence.results.emergence import Emergence
from gemergence.results.result import Result
from gemergence.series.inputs import as_recording
from gemergence.series.table import Data
from gemergence.var.analysis import Analysis
from gemergence.var.order import CRITERIA, MAX_ORDER


def granger(
    data: Data,
    *,
    order: int | str = "auto",
    degree: int = 1,
    test: str | None = "robust",
    check: bool = True,
    estimator: str = "regression",
) -> Result:
    """Conditional G-causality between every pair of variables, with G-autonomy on the diagonal.

    Each value is ln(restricted / full residual variance), where the restricted model of the
    target (a row) leaves out the past of the source (a column).

    Args:
        data: A DataFrame, a (time, variable) or (trial, time, variable) array, or a list of
            trials. An index level called `trial` splits a DataFrame. NaN marks a gap.
        order: The number of lags, or how to choose it: "aic", "bic", "hq", or "auto", which
            starts from BIC and rises while the residuals aren't white.
        degree: The highest power of each lag in the Taylor expansion (the paper's q).
        test: "robust" allows for changing variance, unit roots and trends. "F" is the paper's
            test. None gives the values alone, sooner.
        check: Whether to run the diagnostics. Data that can't be fitted is refused either way.
        estimator: "regression" restricts the model at the same order, as the paper does.
            "state-space" lets the restricted model see the whole past (Barnett and Seth 2015),
            and needs a stable, linear fit. The tests are the same.

    Raises:
        DataError: The data can't answer the question. The message says why.
    """
    analysis = Analysis(as_recording(data), order, degree, test)
    return Estimate(analysis, check, estimator).every_pair()


def causality(
    data: Data,
    source: Any,
    target: Any,
    *,
    order: int | str = "auto",
    degree: int = 1,
    test: str | None = "robust",
    check: bool = True,
    estimator: str = "regression",
) -> Result:
    """G-causality from `source` to `target`, conditional on every other variable (Eq. 2).

    A list names a group. For a group of targets the value is the log ratio of the residual
    covariances' determinants. The other arguments are those of `granger`.
    """
    recording = as_recording(data)
    sources, targets = link_ends(recording, source, target)
    analysis = Analysis(recording, order, degree, test, targets)
    return Estimate(analysis, check, estimator).one_link(sources, targets)


def autonomy(
    data: Data,
    target: Any,
    *,
    order: int | str = "auto",
    degree: int = 1,
    test: str | None = "robust",
    check: bool = True,
    estimator: str = "regression",
) -> Result:
    """How much the past of `target` helps to predict it, given every other variable's (Eq. 3).

    A list names a group. The other arguments are those of `granger`.
    """
    recording = as_recording(data)
    targets = recording.group(target)
    analysis = Analysis(recording, order, degree, test, targets)
    return Estimate(analysis, check, estimator).one_link(targets, targets)


def emergence(
    data: Data,
    macro: Any,
    *,
    order: int | str = "auto",
    degree: int = 1,
    test: str | None = "robust",
    check: bool = True,
    estimator: str = "regression",
) -> Emergence:
    """G-emergence of `macro` from all the other variables, its micros (Eqs. 4 and 6).

    It is the macro's G-autonomy times the mean G-causality from a micro to the macro. A list
    names a macro with several components. The other arguments are those of `granger`.
    """
    recording = as_recording(data)
    macros = recording.group(macro)
    analysis = Analysis(recording, order, degree, test, macro=macros)
    return Estimate(analysis, check, estimator).emergence(macros)


def select_order(
    data: Data, criterion: str = "auto", max_order: int = MAX_ORDER, *, degree: int = 1
) -> int:
    """The order, from 1 to `max_order`, that "auto", "aic", "bic" or "hq" chooses.

    The search stops short of orders that would leave fewer than five rows for each regressor,
    or use fewer than 75% of the rows.
    """
    one_of("criterion", criterion, CRITERIA)
    whole_number("max_order", max_order, high=1000)
    return Analysis(as_recording(data), criterion, degree, None, max_order=max_order).order


def adjusted_r2(data: Data, *, order: int | str = "auto", degree: int = 1) -> pd.Series:
    """The share of each variable's variance that the autoregression explains, adjusted for size."""
    fit = Analysis(as_recording(data), order, degree, "F").fit
    residual = fit.residual_products.diagonal()
    total = residual + (fit.explained**2).sum(axis=0)
    unexplained = residual / fit.df_residual / (total / (fit.n_obs - fit.design.n_terms))
    return pd.Series(1 - unexplained, axis(fit.recording.names, "variable"), name="adjusted_r2")
