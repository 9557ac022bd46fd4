"""Whether leaving a source out costs more than chance would: the F-test and the robust test."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc

from gemergence.arrays import Floats
from gemergence.errors import DataError, Remedy
from gemergence.series.recording import MAX_REGRESSORS
from gemergence.var.restrictions import Restrictions
from gemergence.var.scores import Scores

Number = float | np.ndarray


class Outcome(NamedTuple):
    """A test's outcome, as [target, source] matrices."""

    statistic: Floats
    pvalue: Floats


def f_test(restrictions: Restrictions) -> Outcome:
    """The paper's F-test, extended to groups of targets."""
    own = restrictions
    return raos_f(own.log_ratios, own.members, own.dropped, own.df_residual)


def raos_f(log_ratio: Number, k: Number, q: Number, spare_rows: Number) -> Outcome:
    """Rao's F-test of `q` regressors in `k` equations, given the log ratio that they gain."""
    # For a single equation this root is 1, and the rest reduces to the ordinary F-test.
    df = k * q
    root = np.sqrt(np.maximum(df**2 - 4.0, 1) / np.maximum(k**2 + q**2 - 5, 1))
    df_residual = (spare_rows - (k - q + 1) / 2) * root - (df - 2) / 2
    statistic = np.expm1(log_ratio / root) * df_residual / df
    return Outcome(statistic, fdtrc(df, df_residual, statistic))


def robust_tests(asked: Sequence[Restrictions]) -> list[Outcome]:
    """The score test that allows the noise's variance to change in any way.

    Let e be the restricted model's residuals, and U the tested regressors less what the other
    regressors explain of them. With no link, their products s = Uᵀe are only noise. The statistic
    sᵀ (Σ U Uᵀ e² / (1 − h))⁻¹ s weighs s against its variance, and is then χ². Here h is a row's
    *leverage*, the share of its own noise that the fit absorbs.

    All of `asked` must restrict one fit, so that a single pass over the rows serves them all.
    """
    if (largest := max(restrictions.df.max() for restrictions in asked)) > MAX_REGRESSORS:
        raise DataError(
            f"The robust test would weigh {largest:,} coefficients at once, past the limit of "
            f"{MAX_REGRESSORS:,}. Use smaller groups, or ",
            Remedy("test", "F"),
            ".",
        )
    fit = asked[0].fit
    by_block = iter(Scores(fit, [block for own in asked for block in own.blocks]).statistics())
    outcomes = []
    for restrictions in asked:
        statistic = restrictions.assembled([next(by_block) for _ in restrictions.blocks])
        statistic *= fit.recording.independent_share
        outcomes.append(Outcome(statistic, chdtrc(restrictions.df, statistic)))
    return outcomes
