"""P-values for the Dickey–Fuller statistic, from MacKinnon's (1994) fitted polynomials.

The coefficients are the paper's, as statsmodels tabulates them. Its function is not called because
importing it takes longer than most analyses.
"""

import math
from typing import NamedTuple


class _Curve(NamedTuple):
    """The p-value's normal quantile: one polynomial below `joint`, and another above."""

    least: float
    joint: float
    most: float
    below: tuple[float, ...]  # From the constant term up.
    above: tuple[float, ...]


_LEVEL = _Curve(
    -18.83, -1.61, 2.74, (2.1659, 1.4412, 0.038269), (1.7339, 0.93202, -0.12745, -0.010368)
)
_TREND = _Curve(
    -16.18, -2.89, 0.7, (3.2512, 1.6047, 0.049588), (2.5261, 0.61654, -0.37956, -0.060285)
)


def unit_root_pvalue(statistic: float, trend: bool) -> float:
    """The chance of a statistic this low under a unit root, with an intercept and maybe a trend."""
    curve = _TREND if trend else _LEVEL
    if statistic < curve.least or statistic > curve.most:
        return float(statistic > curve.most)
    terms = curve.below if statistic <= curve.joint else curve.above
    quantile = sum(term * statistic**power for power, term in enumerate(terms))
    return math.erfc(-quantile / math.sqrt(2)) / 2
