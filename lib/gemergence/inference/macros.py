"""Finding a macro in data, and judging it on rows that the search never saw."""

from itertools import product

import numpy as np
import pandas as pd
from scipy import linalg

from gemergence.arrays import Floats, Ints
from gemergence.errors import DataError
from gemergence.measures.macro_search import (
    RANDOM_MACROS,
    Units,
    baselines,
    best_macros,
    check_search,
)
from gemergence.measures.shared_text import documented
from gemergence.results.macro import MacroSearch
from gemergence.results.resampled import share_as_high
from gemergence.runtime.blas import one_blas_thread
from gemergence.series.inputs import as_recording
from gemergence.series.recording import Recording
from gemergence.series.table import Data
from gemergence.series.variables import Angles, Names
from gemergence.series.wrapping import refuse_wrapped
from gemergence.var import rank
from gemergence.var.model import Model, choose_model
from gemergence.var.order import MAX_ORDER, search_limit
from gemergence.var.projections import Landscape, orthonormal, widest_angle
from gemergence.var.search import optima
from gemergence.var.starts import starting_macros
from gemergence.var.state_space import fitted_process

_MOST_LAGS = 512  # Of all variables together, when the order is chosen. Time grows as its cube.
_CANDIDATES = 3  # This many optima of the first half are refined, and the best is held out.
_LEAST_LEADS = 3  # Leads are examined at this many lags or more.
_BLOCKS = 8  # More would be too short for slow rhythms, and fewer would cost power.


@documented
def find_macro(
    data: Data,
    dimension: int = 1,
    *,
    order: int | str = "auto",
    starts: int = 100,
    seed: int = 0,
    covariates: Names = None,
    angles: Angles = None,
) -> MacroSearch:
    """Find the weighted sums of the variables that come closest to having a law of their own.

    It minimises *dynamical dependence*: how much the variables' past adds to the macro's own, in
    predicting the macro. A minimum found on data is too low, so the search is repeated on the first
    half of the rows and judged on the second, beside principal components and random macros.

    Parameters
    ----------
    $data
    dimension : int
        How many weighted sums make up the macro. It must be less than the number of variables.
    order : int or {"auto", "aic", "bic", "hq"}
        How many lags, or past values, of each variable to use, or the criterion that chooses this.
        A criterion goes no higher than half of the data can support, or than 512 / variables.
    starts : int
        How many macros to start from, most of them random. There are usually many local optima.
    $seed
    $covariates
    $angles

    Returns
    -------
    MacroSearch
        The best macro's `weights` and `value`, the other optima, the `held_out` value and its test.

    $raises

    See Also
    --------
    dynamical_dependence : The value and its test, for a macro that you already have.
    Autoregression.find_macro : The same search in a known model.

    References
    ----------
    Barnett, L. and Seth, A. K. (2023). Dynamical independence: discovering emergent macroscopic
    processes in complex dynamical systems. *Physical Review E*, 108, 014304.

    Examples
    --------
    Each of x and y drives the other, but their sum depends only on its own past.

    >>> import gemergence as ge
    >>> lags = [[[0.9, 0.5], [-0.4, 0.0]], [[-0.2, -0.6], [0.0, 0.4]]]
    >>> data = ge.Autoregression(lags, names=["x", "y"]).simulate()
    >>> found = ge.find_macro(data, dimension=1)
    >>> round(float(found.weights.loc[1, "x"] / found.weights.loc[1, "y"]), 1)
    1.0
    >>> found.held_out < 0.01 < found.baselines.principal_components
    True
    """
    given = as_recording(data, covariates, angles)
    units = _units(given)
    check_search(len(units.kept), dimension, starts, seed)
    recording = given.select(tuple(units.kept))
    refuse_wrapped(recording)
    first, second = _halves(recording)
    highest = search_limit(first, 1, min(max(_MOST_LAGS // recording.n_variables, 2), MAX_ORDER))
    model = choose_model(recording, order, 1, None, max_order=highest)
    whole = Landscape(fitted_process(model.fit))
    searched, judged = (_fitted_half(half, model.order) for half in (first, second))

    rng = np.random.default_rng(seed)
    macros = best_macros(whole, units, starting_macros(whole, starts, dimension, rng))
    with one_blas_thread():
        [early, *_] = optima(
            searched, starting_macros(searched, starts, dimension, rng), _CANDIDATES
        )
    weights = early.macro @ searched.unmixing
    random = searched.random_macros(RANDOM_MACROS, dimension, rng) @ searched.unmixing
    principal = _units(_halves(given)[0], units.kept).principal_components(dimension)
    best = units.on_kept(macros[0].weights.to_numpy())
    return MacroSearch(
        macros=macros,
        starts=starts,
        baselines=baselines(judged, weights, principal, random),
        pvalue_interaction=_interaction_pvalue(first, second, weights, model.order),
        drift=float(widest_angle(whole.macro_of(best), whole.macro_of(weights))),
        order=model.order,
        n_obs=model.fit.n_obs,
        estimator="state-space",
        data_notes=_on_the_data(given, model),
    )


def _covariance(recording: Recording) -> Floats:
    return np.asarray(recording.values @ recording.values.T / recording.n_rows(0))


def _units(recording: Recording, kept: list[int] | None = None) -> Units:
    """The recording's variables. By default as few are kept as determine them all."""
    covariance = _covariance(recording)
    if kept is None:
        kept = list(rank.independent(rank.correlations(covariance), tuple(range(len(covariance)))))
    names = recording.names.tolist()
    for sine in np.flatnonzero(recording.names.duplicated()):  # An angle has two columns.
        names[sine - 1 : sine + 1] = f"cos {names[sine]}", f"sin {names[sine]}"
    return Units(pd.Index(names, tupleize_cols=False), recording.scales, covariance, kept)


def _halves(recording: Recording) -> tuple[Recording, Recording]:
    """The earlier samples and the later ones. At most one trial is cut in two."""
    is_early = recording.is_present().cumsum() <= recording.n_rows(0) // 2
    return recording.keeping(is_early), recording.keeping(~is_early)


def _fitted_half(half: Recording, order: int) -> Landscape:
    try:
        return Landscape(fitted_process(choose_model(half, order, 1, None).fit))
    except DataError as error:
        raise DataError(
            "A macro is found on one half of the rows and judged on the other, but one half can't "
            "be fitted. ",
            error.advice,
        ) from error


def _interaction_pvalue(first: Recording, second: Recording, weights: Floats, order: int) -> float:
    """Test the null that the macro is made of sources that interact with nothing.

    Any such source is a perfect macro, and a dull one. However it is mixed in, it leads every
    variable exactly as much as it follows it. So, in each block of the second half, its lead would
    be as likely to have either sign, and the null tries every choice of signs.
    """
    # Slow series would tie one block to the next. Their changes have leads of the same kind.
    first, second = (_changes(half) for half in (first, second))
    root = np.linalg.cholesky(_covariance(first))
    whitening = np.linalg.inv(root)  # This makes the variables uncorrelated, and of variance 1.
    macro, lags = orthonormal(weights @ root), max(order, _LEAST_LEADS)
    blocks = np.array_split(second.rows(lags).position, _BLOCKS)
    leads = np.array([macro @ _leads(second, block, lags, whitening) for block in blocks])
    # Errors in the weights let in a little of the rest, whose leads must not count as the macro's.
    rest = linalg.null_space(macro).T @ _leads(first, first.rows(lags).position, lags, whitening)
    rest = orthonormal(rest)
    leads = (leads - leads @ rest.T @ rest).reshape(_BLOCKS, -1)
    # The first of these is the data's own. Reversing every block at once would change nothing.
    signs = np.array([(1, *others) for others in product((1, -1), repeat=_BLOCKS - 1)])
    squared_sums = np.vecdot(signs @ (leads @ leads.T), signs)
    return share_as_high(squared_sums[1:], squared_sums[0])


def _changes(recording: Recording) -> Recording:
    changes = recording.mapped(lambda series: np.diff(series, prepend=0))
    return changes.keeping(recording.is_present(1))


def _leads(recording: Recording, rows: Ints, lags: int, whitening: Floats) -> Floats:
    """Σ x(t − lag) y(t) − x(t) y(t − lag) over the `rows`, as [x, lag and y]."""
    now = recording.values[:, rows].T
    products = (recording.values[:, rows - lag] @ now for lag in range(1, lags + 1))
    return np.hstack([whitening @ (lagged - lagged.T) @ whitening.T for lagged in products])


def _on_the_data(given: Recording, model: Model) -> tuple[str, ...]:
    notes = list(given.notes)
    if model.recording.n_variables < given.n_variables:
        notes.append(
            f"The {given.n_variables} variables hold only {model.recording.n_variables} "
            "independent signals. Many weights then make the same macro; the smallest are given."
        )
    if model.order == model.searched_to:
        notes.append(
            f"Order {model.order} is the highest that was tried. If the series remember further "
            "back, the values miss some dependence. Check them at a higher order."
        )
    return tuple(notes)
