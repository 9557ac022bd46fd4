"""Partial G-causality: G-causality that discounts what the variables share at the same instant."""

from gemergence.measures.protocol import Traits, declared
from gemergence.measures.shared_text import documented
from gemergence.measures.systems import between_variables
from gemergence.results.result import Result
from gemergence.series.inputs import as_recording
from gemergence.series.table import Data
from gemergence.series.variables import Angles, Names
from gemergence.var.estimate import Estimate
from gemergence.var.partial import PartialRestrictions, partial_robust_tests
from gemergence.var.routes import Method
from gemergence.var.state_space import refuse_singular_noise

MEASURE = "partial G-causality"


@declared(Traits(has_degree=True))
@documented
def partial_granger(
    data: Data,
    source: Names = None,
    target: Names = None,
    *,
    order: int | str = "auto",
    degree: int = 1,
    test: str | None = "robust",
    check: bool = True,
    covariates: Names = None,
    angles: Angles = None,
) -> Result:
    """G-causality given the present, as well as the past, of every other variable.

    The target's error is first cleared of what it shares, at the same instant, with the errors of
    the remaining variables. That discounts a hidden input which drives them all alike::

        value = ln(variance of the cleared error without the source / the same with it)

    Parameters
    ----------
    $data
    $link
    $order
    $degree
    $test
    $check
    $covariates
    $angles

    Returns
    -------
    Result
        One link's value, or a matrix with NaN on its diagonal.

    $raises

    References
    ----------
    Guo, S., Seth, A. K., Kendrick, K. M., Zhou, C. and Feng, J. (2008). Partial Granger causality:
    eliminating exogenous inputs and latent variables. *Journal of Neuroscience Methods*, 172,
    79–93.

    Barrett, A. B., Barnett, L. and Seth, A. K. (2010). Multivariate Granger causality and
    generalized variance. *Physical Review E*, 81, 041907.

    Examples
    --------
    $imports
    >>> round(ge.partial_granger(data, "X1", "X2").value, 1)
    0.7
    """
    recording = as_recording(data, covariates, angles)
    ends = recording.variables.optional_link(source, target)
    method = Method(PartialRestrictions, partial_robust_tests, has_autonomy=False)
    estimate = Estimate(recording, order, degree, test, check, method=method)
    refuse_singular_noise(estimate.links.fit)
    return between_variables(estimate, ends, MEASURE)
