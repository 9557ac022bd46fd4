"""The rule that judges each claim about Geb. Every rule counts a run once.

Each function takes the rows of one experiment's table that belong to one model, or to one pool of
runs, and returns a `Finding`.
"""

import math
from typing import NamedTuple

import pandas as pd

from gemergence.experiments import statistics, verdicts
from gemergence.experiments.geb import rebels as rebel_search
from gemergence.experiments.geb.contests import by_run
from gemergence.experiments.geb.takeovers import SIMPLE

LATEST_TAKEOVER = 30_000  # The paper's 10,000 to 20,000 steps is "in typical runs".
RUN = ["model", "run"]


class Finding(NamedTuple):
    """What was measured for a claim, and the verdict.

    Attributes
    ----------
    measured : Estimate, Share or Difference
        The measurement, with its 95% interval.
    verdict : str
        "reproduced", "partly", "undecided" or "not reproduced".
    runs : int
        The number of runs that it rests on.
    """

    measured: verdicts.Measured
    verdict: str
    runs: int


def growth(milestones: pd.DataFrame) -> Finding:
    """Most genotypes come to hold a rule, in every run."""
    share = statistics.share(milestones["rules_by"] < math.inf)
    return Finding(share, verdicts.in_every(share), share.runs)


def early_strategies(milestones: pd.DataFrame) -> Finding:
    """One of the two simple strategies is the commonest before the takeover, in most runs."""
    share = statistics.share(milestones["commonest_early"].isin(SIMPLE))
    return Finding(share, verdicts.in_most(share), share.runs)


def spinners_first(milestones: pd.DataFrame) -> Finding:
    """Spinners are the first to take over, in every run that didn't die out before any did."""
    lasted = milestones[~milestones["extinct"] | (milestones["first"] != "none")]
    share = statistics.share(lasted["first"] == "spinner")
    return Finding(share, verdicts.in_every(share), share.runs)


def timing(milestones: pd.DataFrame) -> Finding:
    """The median takeover comes by step 30,000. A run that had none counts as infinitely late."""
    median = statistics.median(milestones["takeover"])
    return Finding(median, verdicts.within(median, high=LATEST_TAKEOVER), len(milestones))


def exceeds(table: pd.DataFrame, first: str, second: str) -> Finding:
    """One column is above another: the interval of their difference, run by run, is above 0."""
    means = table.reindex(columns=[*RUN, first, second]).groupby(RUN).mean().dropna()
    gaps = means[first] - means[second]
    if gaps.nunique() < 2:  # With no spread there is no test.
        unknown = statistics.Difference(gaps.mean(), -math.inf, math.inf, math.nan)
        return Finding(unknown, verdicts.UNDECIDED, len(gaps))
    difference = statistics.difference(means[first], means[second], paired=True)
    return Finding(difference, verdicts.within(difference, low=0), len(gaps))


def beats(contests: pd.DataFrame, first: str, second: str) -> Finding:
    """One kind of invader wins more of the genes than another, by the test of `exceeds`."""
    return exceeds(by_run(contests), first, second)


def rebels(finalists: pd.DataFrame, kind: str = "rebel") -> Finding:
    """More runs have a "rebel", or a "steady" one, than the 1% in which chance would find one."""
    share = statistics.share(finalists.groupby(RUN)[kind].any())
    return Finding(share, verdicts.within(share, low=rebel_search.LEVEL), share.runs)


def later_species(succession: pd.DataFrame) -> Finding:
    """In most runs the first species is replaced, and in most by one that behaves differently."""
    replaced = statistics.share(succession["replaced"])
    different = statistics.share(succession["replaced"] & succession["differs"])
    verdict = verdicts.verdict(verdicts.in_most(replaced), verdicts.in_most(different))
    return Finding(different, verdict, different.runs)


def offspring_beyond(births: pd.DataFrame) -> Finding:
    """Over half of the spinners' children appear beyond a mate that is then killed."""
    shares = births["beyond"].dropna()
    mean = statistics.mean(shares)
    return Finding(mean, verdicts.within(mean, low=0.5), len(shares))


def open_ended(real: pd.DataFrame, controls: pd.DataFrame) -> Finding:
    """Each part of the activity test holds in most runs, while most controls fail the whole test.

    Both tables have a row for each run, and a column of flags for each part.
    """
    can_fail = verdicts.in_most(statistics.share(~controls.all(axis=1)))
    parts = [verdicts.in_most(statistics.share(real[part])) for part in real]
    verdict = verdicts.verdict(*(verdicts.all_of(part, can_fail) for part in parts))
    return Finding(statistics.share(real.all(axis=1)), verdict, len(real))
