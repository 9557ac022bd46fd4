"""The checks that stop a fit, each naming the cause and the way out."""

import numpy as np

from gemergence.arrays import Floats, Ints
from gemergence.errors import Advice, DataError, Remedy
from gemergence.series.recording import MAX_REGRESSORS, Recording
from gemergence.series.variables import Group
from gemergence.var.lags import Lags
from gemergence.var.rank import COLLINEAR as COLLINEAR
from gemergence.var.rank import correlations, independent, own_shares
from gemergence.var.regression import EXACT, Fit
from gemergence.wording import are, drop, listed

FOR_LINEAR_MACROS = Advice(
    Remedy("measure", "psi", function="gemergence.psi"),
    " and ",
    Remedy("measure", "dynamical-dependence", function="gemergence.dynamical_dependence"),
)


def has_room(recording: Recording, order: int, degree: int, n_terms: int = 1) -> bool:
    """Whether the fit is within the limit, and leaves enough rows to estimate its residuals."""
    n = recording.n_variables
    regressors = order * degree * n
    spare_rows = recording.n_rows(order) * recording.independent_share - regressors - n_terms
    spare_rows -= recording.n_covariates
    return regressors <= MAX_REGRESSORS and spare_rows >= max(n, 2)


def require_room(recording: Recording, order: int, degree: int) -> None:
    """Refuse an order that doesn't fit, before anything is allocated for it."""
    if order >= 1 and order <= MAX_REGRESSORS and has_room(recording, order, degree):
        return
    largest = 0
    while has_room(recording, largest + 1, degree):
        largest += 1
    regressors = order * degree * recording.n_variables
    needs = (
        f"Order {order} and degree {degree} give {regressors:,} regressors for "
        f"{recording.n_variables} variables"
    )
    if order < 1:
        cause = f"The order must be at least 1, not {order}."
    elif regressors > MAX_REGRESSORS:
        cause = f"{needs}, past the limit of {MAX_REGRESSORS:,}."
    else:
        cause = f"{needs}, but only {recording.n_rows(order):,} rows have that many lags."
    way_out = f"The largest order that fits is {largest}."
    if not largest:
        way_out = "No order fits: use fewer variables, a lower degree or more complete rows."
        if recording.n_variables > recording.lengths.sum():
            way_out += " If the columns are times, pass the transpose."
    raise DataError(f"{cause} {way_out}")


def unexplained_shares(lags: Lags) -> Floats:
    """The share of each variable's deviation that the others at the same time can't explain."""
    products = lags.same_time_products()
    norms = np.sqrt(products.diagonal())
    if not norms.all():
        raise DataError(
            f"{are(lags.recording.names[norms == 0])} constant but for rows that all variables "
            "share, such as spikes, and a constant can neither predict nor be predicted. ",
            drop(),
            ".",
        )
    return own_shares(correlations(products))


def refuse_collinear(recording: Recording, shares: Floats, macro: Group = ()) -> None:
    """Refuse variables that are linear functions of one another."""
    if shares.min() >= COLLINEAR:
        return
    if macro and shares[list(macro)].min() < COLLINEAR:
        name = listed([recording.variables.label(macro)])
        raise DataError(
            f"The macro {name} is a linear function of the micros, "
            "such as their mean, so its past adds nothing to theirs and G-emergence is zero by "
            "construction. ",
            FOR_LINEAR_MACROS,
            " are defined for such a macro. G-emergence needs a nonlinear one, such as a centre's "
            "distance from a point.",
        )
    n = recording.n_variables
    rank = len(independent(correlations(recording.values @ recording.values.T), tuple(range(n))))
    collinear = recording.names[shares < COLLINEAR]
    for_networks = Advice(
        ". Links are still defined between pairs, with ",
        Remedy("conditional", False),
        ", and between regions, with ",
        Remedy("groups"),
    )
    raise DataError(
        f"{listed(collinear)} are collinear: one is a copy, a multiple or a weighted sum of the "
        f"others, as average-referenced channels are. The {n} columns have rank {rank}, so they "
        "hold only that many independent signals. ",
        drop("Drop one of them" if n - rank <= 1 else f"Drop {n - rank} of them"),
        for_networks if len(collinear) > 3 else "",
        ".",
    )


def refuse_degenerate(fit: Fit, targets: Group) -> None:
    """Refuse a variable that is constant where it is used, and a target with no noise."""
    if fit.df_residual < 1:  # The covariates' lags can use up rows that the order left free.
        raise DataError(
            "There are too few rows for so many covariates. Use fewer, or lower the order."
        )
    if fit.is_well_conditioned:
        return
    names, n = fit.recording.names, fit.recording.n_variables
    constant = np.setdiff1d(np.arange(n), fit.column_variables[fit.column_lags == 1])
    exact = np.intersect1d(fit.exact_variables(), targets)
    unvarying = np.union1d(constant, exact[(fit.explained[:, exact] ** 2).sum(axis=0) < EXACT**2])
    if len(unvarying):
        where = "within each trial" if fit.design.terms.offsets else "but for its ends"
        where = "once the covariates are allowed for" if fit.recording.n_covariates else where
        raise DataError(
            f"{are(names[unvarying])} constant {where}, and a constant can neither predict nor be "
            "predicted. ",
            drop(),
            ".",
        )
    if len(exact):
        raise DataError(
            f"{listed(names[exact[:1]])} is deterministic: the past of "
            f"{listed(names[_predictors(fit, exact[0])])} predicts it exactly, so its causality "
            "would be infinite. It may be a delayed copy, a counter, a periodic signal or very "
            "heavily smoothed. ",
            drop(),
            ", or use it only as a ",
            Remedy("source", function="source in gemergence.causality"),
            ".",
        )


def _predictors(fit: Fit, target: int) -> Ints:
    weights = abs(fit.inverse_factor @ fit.explained[:, target])
    return np.unique(fit.column_variables[weights > 1e-4 * weights.max()])
