"""Which variable leads, by a test that sensor noise and the mixing of signals can't fool."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import stdtr

from gemergence.arrays import Floats
from gemergence.errors import DataError
from gemergence.measures.protocol import Traits, declared
from gemergence.measures.shared_text import documented
from gemergence.measures.systems import labelled, labelled_matrix
from gemergence.results.result import Result
from gemergence.series.inputs import as_recording
from gemergence.series.table import Data
from gemergence.series.variables import Angles, Names
from gemergence.var.design import Design
from gemergence.var.estimate import Estimate
from gemergence.var.questions import Answer, Question
from gemergence.var.reversal import forward_and_backward, without_each_part
from gemergence.var.routes import Method

_PARTS = 20  # The jackknife leaves out each of this many runs of rows in turn.
_LEAST_ROWS_IN_PART = 3


@declared(Traits(has_test=False))
@documented
def direction(
    data: Data,
    *,
    order: int | str = "auto",
    check: bool = True,
    covariates: Names = None,
    angles: Angles = None,
) -> Result[pd.DataFrame]:
    """Which of each pair of variables leads, by time-reversed G-causality.

    If sensors mix their signals, or add noise, each series is a witness of what the other hides.
    G-causality then rightly finds that each predicts the other, though neither acts on it. But
    that looks the same with time run backward, whereas a true lead turns round::

        net = G-causality from the source to the target − that from the target to the source
        value = net − net with time reversed

    The p-value comes from the jackknife, which measures the value again without each of 20 runs of
    rows. The test asks only which link is the stronger, so two equal links cancel.

    Parameters
    ----------
    $data
    $order
    $check
    $covariates
    $angles

    Returns
    -------
    Result
        A [target, source] matrix, in which a positive `value` means that the source leads. A
        pair's p-value is two-sided and stands in that cell. The opposite cell has the negative of
        the value, and a p-value of 1. The diagonal is NaN.

    $raises

    References
    ----------
    Haufe, S., Nikulin, V. V., Müller, K.-R. and Nolte, G. (2013). A critical assessment of
    connectivity measures for EEG data: a simulation study. *NeuroImage*, 64, 120–133.

    Winkler, I., Panknin, D., Bartz, D., Müller, K.-R. and Haufe, S. (2016). Validity of time
    reversal for testing Granger causality. *IEEE Transactions on Signal Processing*, 64,
    2746–2760.

    Examples
    --------
    $imports
    >>> result = ge.direction(data)
    >>> print(result.value.loc["X2", "X1"] > 0, result.pvalue.loc["X2", "X1"] < 0.001)
    True True
    """
    recording = as_recording(data, covariates, angles)
    recording.variables.optional_link(None, None)  # This refuses a single variable.
    estimate = Estimate(recording, order, 1, "robust", check, method=Method(has_autonomy=False))
    fit, lags, *_ = estimate.links.testbed
    design, each = Design(fit.design.lags, lags, fit.design.terms), recording.variables.each()
    if design.n_rows < _PARTS * _LEAST_ROWS_IN_PART:
        raise DataError(
            f"Only {design.n_rows} rows have enough lags, and the test of direction needs "
            f"{_PARTS * _LEAST_ROWS_IN_PART}."
        )

    def lead(gram: Floats) -> Floats:
        forward, backward = forward_and_backward(design, gram, Question(each, each))
        return (forward - forward.T) - (backward - backward.T)

    value = lead(design.gram)
    error = np.std([lead(gram) for gram in without_each_part(design, _PARTS)], axis=0)
    statistic = value / np.maximum(error * np.sqrt(_PARTS - 1), 1e-300)
    pvalue = np.minimum(2 * stdtr(_PARTS - 1, -statistic), 1)

    answer = Answer(value, None, statistic, pvalue)
    matrix = labelled_matrix(recording.variables, has_diagonal=False)
    result = labelled("lead", answer, matrix, estimate.settings(asks_direction=True))
    return replace(result, test="jackknife", can_be_negative=True)
