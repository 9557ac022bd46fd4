"""Which variable leads, by a test that sensor noise and the mixing of signals can't fool."""

from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd
from scipy.special import stdtr

from gemergence.arrays import Floats
from gemergence.errors import DataError
from gemergence.measures import networks
from gemergence.measures.protocol import Traits, declared
from gemergence.measures.shared_text import documented
from gemergence.results.fitted import Settings
from gemergence.results.result import Result
from gemergence.series.inputs import as_recording
from gemergence.series.recording import Recording
from gemergence.series.table import Data
from gemergence.series.variables import Angles, Names
from gemergence.var.design import Design
from gemergence.var.estimate import Estimate
from gemergence.var.networks import Groups, Network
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
    groups: Groups = None,
    conditional: bool = True,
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
    $groups
    $conditional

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
    network = Network(as_recording(data, covariates, angles), groups, conditional)
    network.variables.optional_link(None, None)  # This refuses a single variable.
    found = networks.for_each_part(network, partial(_forward_less_backward, order, check))
    gains = np.zeros((1 + _PARTS, len(network.names), len(network.names)))
    for part, (own, _) in zip(network.parts, found, strict=True):
        gains[:, np.array(part.targets)[:, None], part.sources] = own
    value, *without_each = gains - gains.mT
    statistic = value / np.maximum(np.std(without_each, axis=0) * np.sqrt(_PARTS - 1), 1e-300)
    pvalue = np.minimum(2 * stdtr(_PARTS - 1, -statistic), 1)

    settings = networks.joint_settings(network, [own for _, own in found])
    result = networks.result_of(network, Answer(value, None, statistic, pvalue), settings, "lead")
    return replace(result, test="jackknife", can_be_negative=True)


def _forward_less_backward(
    order: int | str, check: bool, recording: Recording, question: Question
) -> tuple[Floats, Settings]:
    """G-causality less that with time reversed: of all the rows, and then without each run."""
    estimate = Estimate(recording, order, 1, "robust", check, method=Method(has_autonomy=False))
    fit, lags, *_ = estimate.links.testbed
    design = Design(fit.design.lags, lags, fit.design.terms)
    if design.n_rows < _PARTS * _LEAST_ROWS_IN_PART:
        raise DataError(
            f"Only {design.n_rows} rows have enough lags, and the test of direction needs "
            f"{_PARTS * _LEAST_ROWS_IN_PART}."
        )
    grams = chain([design.gram], without_each_part(design, _PARTS))
    gains = [np.subtract(*forward_and_backward(design, gram, question)) for gram in grams]
    return np.array(gains), estimate.settings(asks_direction=True)
