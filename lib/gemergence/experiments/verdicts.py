"""The rules that turn a measurement into a verdict on a claim.

A rule is judged against the measurement's 95% interval, and not against the measurement alone.
Where the interval straddles the rule, other seeds could give the other answer, so the verdict is
"undecided". Verdicts are strings: combine them with `all_of` or `verdict`, never with `and`.
"""

import math

import numpy as np
from scipy import stats

from gemergence.errors import DataError
from gemergence.experiments.statistics import Difference, Estimate, Share

REPRODUCED = "reproduced"
PARTLY = "partly"
UNDECIDED = "undecided"
NOT_REPRODUCED = "not reproduced"
VERDICTS = (REPRODUCED, PARTLY, UNDECIDED, NOT_REPRODUCED)

Measured = Estimate | Share | Difference
Part = str | bool | np.bool_


def within(measured: Measured, low: float = -math.inf, high: float = math.inf) -> str:
    """The verdict on "it is at least `low`, and at most `high`".

    Parameters
    ----------
    measured : Estimate, Share or Difference
        A measurement with its interval.
    low, high : float
        The rule's limits. Leave one out for "at least" or "at most".

    Returns
    -------
    str
        Reproduced if the whole interval is inside the limits, not reproduced if it is wholly
        outside them, and otherwise undecided.

    Examples
    --------
    >>> from gemergence.experiments.statistics import share
    >>> from gemergence.experiments.verdicts import within
    >>> within(share([True] * 10), low=0.8), within(share([True] * 17), low=0.8)
    ('undecided', 'reproduced')
    """
    return _decide(
        holds=low <= measured.low and measured.high <= high,
        fails=measured.high < low or high < measured.low,
    )


def in_most(runs: Share) -> str:
    """The verdict on "in most runs", which is a share of at least a half. It takes six to show.

    Parameters
    ----------
    runs : Share

    Returns
    -------
    str

    Examples
    --------
    >>> from gemergence.experiments.statistics import share
    >>> from gemergence.experiments.verdicts import in_most
    >>> in_most(share([True] * 4 + [False] * 2))
    'undecided'
    """
    return within(runs, low=0.5)


def in_every(runs: Share) -> str:
    """The verdict on "in every run".

    No number of runs can prove that, and a paper says it of the few runs that it made. So it is
    reproduced if there is no exception, in enough runs to show that it happens in most. It is not
    reproduced if the exceptions show that it happens in under 95% of runs.

    Parameters
    ----------
    runs : Share

    Returns
    -------
    str

    Examples
    --------
    >>> from gemergence.experiments.statistics import share
    >>> from gemergence.experiments.verdicts import in_every
    >>> [in_every(share([True] * hits + [False] * (8 - hits))) for hits in (8, 7, 5)]
    ['reproduced', 'undecided', 'not reproduced']
    """
    return _decide(holds=runs.hits == runs.runs and runs.low >= 0.5, fails=runs.high < 0.95)


def significant(effect: float, pvalue: float, level: float = 0.05) -> str:
    """The verdict on "the effect is positive, at p < `level`".

    A near miss could pass on other seeds, so it is undecided. The claim is not reproduced only if
    the test's z-score is short of the one needed by more than its own 95% margin, which is 1.96.
    At a level of 0.05 that means an effect of the wrong sign; at 0.01, also any p above 0.54; and
    at 0.001, also any p above 0.18.

    Parameters
    ----------
    effect : float
        Anything that is positive when the effect is in the claimed direction.
    pvalue : float
        The two-tailed p-value of any test.
    level : float
        The level that the claim must reach.

    Returns
    -------
    str

    Examples
    --------
    >>> from gemergence.experiments.verdicts import significant
    >>> [significant(1.0, pvalue, level=0.01) for pvalue in (0.001, 0.02, 0.7)]
    ['reproduced', 'undecided', 'not reproduced']
    """
    found, needed, margin = stats.norm.isf(np.array([pvalue, level, 0.05]) / 2)
    return _decide(
        holds=effect > 0 and pvalue < level, fails=effect <= 0 or found + margin < needed
    )


def all_of(*parts: Part) -> str:
    """The verdict on a rule that needs all of its parts, and gives no credit for some.

    Parameters
    ----------
    *parts : str or bool
        Each part's verdict, or whether it holds where no chance is involved.

    Returns
    -------
    str

    Examples
    --------
    >>> from gemergence.experiments.verdicts import all_of
    >>> all_of("reproduced", "undecided"), all_of("reproduced", False)
    ('undecided', 'not reproduced')
    """
    combined = verdict(*parts)
    return NOT_REPRODUCED if combined == PARTLY else combined


def verdict(*parts: Part) -> str:
    """The verdict on a claim that says several things, of which some may hold and others fail.

    Parameters
    ----------
    *parts : str or bool
        Each part's verdict, or whether it holds where no chance is involved.

    Returns
    -------
    str
        If a part fails, the claim is partly reproduced when another holds, and otherwise not
        reproduced. If none fails, it is reproduced when all hold, and otherwise undecided.

    Examples
    --------
    >>> from gemergence.experiments.verdicts import verdict
    >>> verdict("reproduced", "undecided"), verdict("reproduced", False)
    ('undecided', 'partly')
    """
    found = {part if isinstance(part, str) else _decide(part, not part) for part in parts}
    if not found or not found <= set(VERDICTS):
        raise DataError(f"A verdict needs at least one part, each True, False or in {VERDICTS}.")
    if PARTLY in found or {REPRODUCED, NOT_REPRODUCED} <= found:
        return PARTLY
    return _decide(holds=found == {REPRODUCED}, fails=NOT_REPRODUCED in found)


def _decide(holds: bool | np.bool_, fails: bool | np.bool_) -> str:
    return REPRODUCED if holds else NOT_REPRODUCED if fails else UNDECIDED
