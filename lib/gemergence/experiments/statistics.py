"""Summaries of independent runs, each with its 95% confidence interval.

The values given must be independent of each other. Reduce the agents or trials of one run to one
value first.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from gemergence.errors import DataError


class Estimate(NamedTuple):
    """A mean or a median, with its interval.

    Attributes
    ----------
    estimate : float
        The value in the sample.
    low, high : float
        The ends of its 95% interval. They are infinite when the sample is too small to have one.
    """

    estimate: float
    low: float
    high: float


class Share(NamedTuple):
    """The share of runs in which something happened. It prints as a phrase.

    Attributes
    ----------
    estimate : float
        The share, from 0 to 1.
    low, high : float
        The ends of its 95% interval.
    hits, runs : int
        How many runs it happened in, and how many there were.
    """

    estimate: float
    low: float
    high: float
    hits: int
    runs: int

    def __str__(self) -> str:
        return f"{self.hits:,} of {self.runs:,} ({self.low:.0%} to {self.high:.0%})"


class Difference(NamedTuple):
    """The difference between two means.

    Attributes
    ----------
    estimate : float
        The first mean minus the second.
    low, high : float
        The ends of its 95% interval.
    pvalue : float
        The two-tailed p-value against no difference.
    """

    estimate: float
    low: float
    high: float
    pvalue: float


def share(happened: ArrayLike) -> Share:
    """The share of runs in which something happened, with Clopper and Pearson's exact interval.

    Parameters
    ----------
    happened : array_like of bool
        One flag for each run. With no runs the share is NaN, and its interval is from 0 to 1.

    Returns
    -------
    Share

    Examples
    --------
    >>> from gemergence.experiments.statistics import share
    >>> print(share([True] * 7 + [False]))
    7 of 8 (47% to 100%)
    """
    flags = np.asarray(happened)
    if not np.isin(flags, (0, 1)).all():
        raise DataError("A share needs True or False for each run.")
    hits, runs = int(flags.sum()), flags.size
    if runs == 0:
        return Share(math.nan, 0.0, 1.0, 0, 0)
    low, high = stats.binomtest(hits, runs).proportion_ci(method="exact")
    return Share(hits / runs, float(low), float(high), hits, runs)


def mean(values: ArrayLike) -> Estimate:
    """The mean, with Student's interval.

    Parameters
    ----------
    values : array_like of float
        One value for each run.

    Returns
    -------
    Estimate

    Examples
    --------
    >>> from gemergence.experiments.statistics import mean
    >>> [round(value, 2) for value in mean([1, 2, 3, 4, 5])]
    [3.0, 1.04, 4.96]
    """
    sample = np.asarray(values, float)
    centre, margin = float(sample.mean()), math.inf
    if sample.size > 1:
        error = sample.std(ddof=1) / math.sqrt(sample.size)
        margin = float(stats.t.ppf(0.975, sample.size - 1) * error)
    return Estimate(centre, centre - margin, centre + margin)


def median(values: ArrayLike) -> Estimate:
    """The median, with an interval that runs between two of the values, so assumes no distribution.

    Parameters
    ----------
    values : array_like of float
        One value for each run; the interval needs six. Give infinity as the time of an event that
        never came, since leaving that run out would make the median too early.

    Returns
    -------
    Estimate

    Examples
    --------
    >>> from gemergence.experiments.statistics import median
    >>> median([1, 2, 3, 4, 5, 6, 7, 8, float("inf")])
    Estimate(estimate=5.0, low=2.0, high=8.0)
    """
    sample = np.asarray(values, float)
    if np.isnan(sample).any():
        raise DataError("A median needs a value for each run, but some are NaN.")
    low, high = stats.quantile_test(sample).confidence_interval()
    if math.isnan(low) or math.isnan(high):
        low, high = -math.inf, math.inf
    return Estimate(float(np.median(sample)), float(low), float(high))


def difference(first: ArrayLike, second: ArrayLike, paired: bool = False) -> Difference:
    """The difference between two means, by Welch's t-test or the paired t-test.

    Parameters
    ----------
    first, second : array_like of float
        One value for each run.
    paired : bool
        Whether the two hold the same runs, in the same order.

    Returns
    -------
    Difference

    Examples
    --------
    >>> from gemergence.experiments.statistics import difference
    >>> [round(value, 3) for value in difference([5, 6, 7], [1, 2, 3])]
    [4.0, 1.733, 6.267, 0.008]
    """
    a, b = np.asarray(first, float), np.asarray(second, float)
    test = stats.ttest_rel(a, b) if paired else stats.ttest_ind(a, b, equal_var=False)
    low, high = test.confidence_interval()
    return Difference(float(a.mean() - b.mean()), float(low), float(high), float(test.pvalue))
