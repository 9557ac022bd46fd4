"""G-causality and G-autonomy (Seth 2010, Eqs. 2 and 3).

Predict a target from the past of every variable, and again without the past of one source::

    G-causality = ln(variance of the error without the source / variance of the error with it)

G-autonomy is the same with the target as its own source. `gemergence.reference.granger` computes
just that, and `var.restrictions` gets the same numbers from a single fit.
"""

import pandas as pd

from gemergence.measures.estimators import Options
from gemergence.measures.networks import network_of
from gemergence.measures.protocol import Traits, declared
from gemergence.measures.shared_text import documented
from gemergence.measures.systems import one_link
from gemergence.results.result import Result
from gemergence.series.inputs import as_recording
from gemergence.series.table import Data
from gemergence.series.variables import Angles, Names
from gemergence.var.networks import Groups


@declared(Traits(has_degree=True))
@documented
def granger(
    data: Data,
    *,
    order: int | str = "auto",
    degree: int = 1,
    test: str | None = "robust",
    check: bool = True,
    estimator: str = "regression",
    surrogates: int = 99,
    seed: int = 0,
    covariates: Names = None,
    angles: Angles = None,
    groups: Groups = None,
    conditional: bool = True,
) -> Result[pd.DataFrame]:
    """G-causality between every pair of variables, with G-autonomy on the diagonal.

    Each variable in turn is a *target*, predicted from the past of them all. Each in turn is also
    a *source*, whose past is then left out (Eqs. 2 and 3)::

        value = ln(variance of the error without the source / variance of the error with it)

    Parameters
    ----------
    $data
    $order
    $degree
    $test
    $check
    $any_estimator
    $surrogates
    $seed
    $covariates
    $angles
    $groups
    $conditional

    Returns
    -------
    Result
        Its `value` and `pvalue` are DataFrames, with targets in rows and sources in columns.

    $raises

    See Also
    --------
    gemergence.reference.granger : The same values in plain NumPy.

    References
    ----------
    $seth

    $state_space

    Examples
    --------
    $imports
    >>> result = ge.granger(data)
    >>> print(result.value.loc["X2", "X1"].round(1), result.value.loc["X1", "X2"].round(1))
    0.7 0.0
    """
    recording = as_recording(data, covariates, angles)
    options = Options(order, degree, test, check, estimator, surrogates, seed)
    return network_of(recording, options.system, groups, conditional)


@declared(Traits(has_degree=True))
@documented
def causality(
    data: Data,
    source: Names,
    target: Names,
    *,
    order: int | str = "auto",
    degree: int = 1,
    test: str | None = "robust",
    check: bool = True,
    estimator: str = "regression",
    surrogates: int = 99,
    seed: int = 0,
    covariates: Names = None,
    angles: Angles = None,
) -> Result[float]:
    """G-causality from `source` to `target`, given the past of every other variable (Eq. 2).

    ::

        value = ln(variance of the error without the source / variance of the error with it)

    For a group of targets, the determinant of the errors' covariance takes the variance's place.

    Parameters
    ----------
    $data
    source, target : name or list of names
        The ends of the link. A list names a group.
    $order
    $degree
    $test
    $check
    $any_estimator
    $surrogates
    $seed
    $covariates
    $angles

    Returns
    -------
    Result
        Its `value` and `pvalue` are floats.

    $raises

    See Also
    --------
    gemergence.reference.granger : The same value in plain NumPy.

    References
    ----------
    $seth

    Examples
    --------
    $imports
    >>> round(ge.causality(data, source="X1", target="X2").value, 1)
    0.7
    """
    recording = as_recording(data, covariates, angles)
    sources, targets = recording.variables.link(source, target)
    options = Options(order, degree, test, check, estimator, surrogates, seed)
    return one_link(options.system(recording, targets=targets), sources, targets)


@declared(Traits(has_degree=True))
@documented
def autonomy(
    data: Data,
    target: Names,
    *,
    order: int | str = "auto",
    degree: int = 1,
    test: str | None = "robust",
    check: bool = True,
    estimator: str = "regression",
    surrogates: int = 99,
    seed: int = 0,
    covariates: Names = None,
    angles: Angles = None,
) -> Result[float]:
    """How much the past of `target` helps to predict it, given every other variable's (Eq. 3).

    ::

        value = ln(variance of the error without its own past / variance of the error with it)

    Parameters
    ----------
    $data
    target : name or list of names
        The variable whose autonomy is measured. A list names a group.
    $order
    $degree
    $test
    $check
    $any_estimator
    $surrogates
    $seed
    $covariates
    $angles

    Returns
    -------
    Result
        Its `value` and `pvalue` are floats.

    $raises

    See Also
    --------
    gemergence.reference.granger : The same value in plain NumPy, on its diagonal.

    References
    ----------
    $seth

    Examples
    --------
    $imports
    >>> round(ge.autonomy(data, "X3").value, 1)  # X3 remembers its own past.
    0.2
    """
    recording = as_recording(data, covariates, angles)
    targets = recording.variables.group(target)
    options = Options(order, degree, test, check, estimator, surrogates, seed)
    return one_link(options.system(recording, targets=targets), targets, targets)
