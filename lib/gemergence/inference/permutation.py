"""The permutation test of one link."""

from functools import partial

import numpy as np

from gemergence.arrays import Floats
from gemergence.errors import DataError
from gemergence.inference.resampling import draw_many
from gemergence.measures.shared_text import documented
from gemergence.measures.systems import one_link
from gemergence.results.resampled import NullTest
from gemergence.series.inputs import as_recording
from gemergence.series.recording import chunk_rows
from gemergence.series.table import Data
from gemergence.series.variables import Angles, Names
from gemergence.var.estimate import Estimate
from gemergence.var.questions import Question
from gemergence.var.restrictions import Restrictions
from gemergence.var.scores import Scores, score_statistic


@documented
def permutation_test(
    data: Data,
    source: Names = None,
    target: Names = None,
    *,
    permutations: int = 999,
    seed: int = 0,
    order: int | str = "auto",
    degree: int = 1,
    check: bool = True,
    covariates: Names = None,
    angles: Angles = None,
) -> NullTest:
    """Test G-causality or, given only a `target`, G-autonomy, without the χ² approximation.

    The restricted model's residuals are shuffled against the source's past, and the robust score
    statistic is recomputed. Shuffling a series itself would destroy its autocorrelation, and
    comparing plain values would mistake changing variance for a link.

    Parameters
    ----------
    $data
    source, target : name or list of names
        The ends of the link. Leave out `source` to test the target's autonomy.
    permutations : int
        How many shuffles to make. The smallest possible p-value is 1 / (permutations + 1).
    $seed
    $order
    $degree
    $check
    $covariates
    $angles

    Returns
    -------
    NullTest
        The link's statistic among those of the shuffles, with its p-value.

    $raises

    References
    ----------
    Freedman, D. and Lane, D. (1983). A nonstochastic interpretation of reported significance
    levels. *Journal of Business and Economic Statistics*, 1, 292–298.

    Examples
    --------
    $imports
    >>> ge.permutation_test(data, source="X1", target="X2", permutations=99).pvalue
    0.01
    """
    if target is None:
        raise DataError("Name the target, and a source unless you are testing its autonomy.")
    recording = as_recording(data, covariates, angles)
    sources, targets = recording.variables.link(target if source is None else source, target)
    estimate = Estimate(recording, order, degree, "robust", check, targets=targets)
    observed = one_link(estimate, sources, targets)
    assert observed.statistic is not None

    route, question = (
        estimate.own if sources == targets else estimate.links,
        Question([sources], [targets]),
    )
    fit, lags, _, echo = route.testbed
    echo = route.echoes([question])[0].item() if echo else 0.0
    pieces = Scores(fit, Restrictions(fit, question, lags).blocks).pieces()
    regressors, residuals = (np.concatenate(part, -1) for part in [*zip(*pieces, strict=True)][1:])
    draw = partial(_permuted_statistic, regressors, residuals, echo)
    return NullTest(
        measure=observed.measure,
        value=observed.value,
        method=f"against {permutations} permutations of the restricted residuals",
        result=observed,
        statistic=observed.statistic,
        statistic_name="score statistic",
        null=draw_many(draw, permutations, seed, "permutations"),
    )


def _permuted_statistic(
    regressors: Floats, residuals: Floats, echo: float, rng: np.random.Generator
) -> float:
    shuffled = residuals[0].take(rng.permutation(residuals.shape[-1]), axis=-1)
    sums = (shuffled @ regressors.T).ravel()
    variance, step = np.zeros((len(sums), len(sums))), chunk_rows(len(sums))
    for first in range(0, shuffled.shape[1], step):
        rows = slice(first, first + step)
        terms = (shuffled[:, None, rows] * regressors[:, rows]).reshape(len(sums), -1)
        variance += terms @ terms.T
    if echo:  # This adds what the opposite link alone could give, as the default test allows for.
        sums = sums + variance[0] * np.sqrt(echo / variance[0, 0])
    return float(score_statistic(sums, variance))
