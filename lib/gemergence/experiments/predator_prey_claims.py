"""The rule for each of the paper's claims about the predator.

A `table` here is one from `predator_prey.run_trials`, with the trials of conditions 1 to 3 and of
the controllers that evolved under one reading.
"""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import pandas as pd
from scipy import stats

from gemergence.experiments import statistics, verdicts
from gemergence.experiments.statistics import Difference, Estimate, Share
from gemergence.models.predator_prey import Evolution

PAPERS_RANKING = (1, 4, 3, 2)  # the conditions, from the most G-autonomous to the least
ALPHA = 0.001
MOST_RUNS = 0.8  # the share of runs of evolution in which a claim must hold
HIGH_FITNESS = 0.85

_PREDATORS = {1: "random", 2: "chasing", 3: "battery-led", 4: "evolved"}


class Finding(NamedTuple):
    """What we measured, in words, and the verdict that the claim's rule gives it."""

    measured: str
    verdict: str


def ranking(table: pd.DataFrame, column: str = "autonomy", equal_var: bool = True) -> Finding:
    """At least 80% of controllers must give the paper's ranking."""
    ranked = share_ranked(table, column, equal_var)
    means = table.groupby("condition")[column].mean().sort_values(ascending=False)
    listed = ", ".join(f"{_PREDATORS[condition]} {mean:.2f}" for condition, mean in means.items())
    return Finding(
        f"Evolved predators that give this ranking: {ranked}. Mean G-autonomy in nats: {listed}",
        verdicts.within(ranked, low=MOST_RUNS),
    )


def stationarity(table: pd.DataFrame) -> Finding:
    """Every series must pass, in every trial. A controller counts once, for all of its trials."""
    passes = independent_values(table.assign(passes=table["dickey_fuller_p"] < 0.01), "passes")
    passed = statistics.share(pd.concat(passes) == 1)
    return Finding(f"Trials and evolved predators that pass: {passed}", verdicts.in_every(passed))


def aic_order(table: pd.DataFrame, column: str = "aic_order") -> Finding:
    """The mean over the four conditions must be within 1 of the paper's 3.9."""
    order = mean_of_conditions(table, column)
    highest = table.groupby("condition")[column].mean().max()
    return Finding(
        f"{order.estimate:.1f} ({order.low:.1f} to {order.high:.1f}); "
        f"{highest:.1f} for the highest of the four predators",
        verdicts.within(order, 3.9 - 1, 3.9 + 1),
    )


def fit(table: pd.DataFrame) -> Finding:
    """The mean over the four conditions must be within the paper's 0.86 ± 0.07."""
    r2 = mean_of_conditions(table, "adjusted_r2")
    return Finding(
        f"{r2.estimate:.3f} ({r2.low:.3f} to {r2.high:.3f})",
        verdicts.within(r2, 0.86 - 0.07, 0.86 + 0.07),
    )


def convergence(runs: Sequence[Evolution]) -> Finding:
    """At least 80% of runs must reach a fitness of 0.85 by generation 100."""
    reached = statistics.share([run.fitness[:101].max() >= HIGH_FITNESS for run in runs])
    return Finding(
        f"Runs that reach {HIGH_FITNESS} by generation 100: {reached}",
        verdicts.within(reached, low=MOST_RUNS),
    )


def rise(change: Difference) -> Finding:
    """Evolved controllers must be more G-autonomous than those of generation 0."""
    return Finding(
        f"From generation 0 it changes by {change.estimate:+.2f} nats "
        f"({change.low:+.2f} to {change.high:+.2f})",
        verdicts.within(change, low=0),
    )


def share_ranked(table: pd.DataFrame, column: str = "autonomy", equal_var: bool = True) -> Share:
    """The share of controllers that pass the paper's test, each set against conditions 1 to 3."""
    rules = _rule_trials(table, column)
    controllers = table[table["condition"] == 4].groupby("controller")[column]
    return statistics.share(
        [_is_papers_ranking(rules | {4: values}, equal_var) for _, values in controllers]
    )


def independent_values(table: pd.DataFrame, column: str = "autonomy") -> dict[int, pd.Series]:
    """Each condition's independent values: its trials, or in condition 4 the controllers' means."""
    controllers = table[table["condition"] == 4].groupby("controller")[column]
    return _rule_trials(table, column) | {4: controllers.mean()}


def mean_of_conditions(table: pd.DataFrame, column: str) -> Estimate:
    """The mean with equal weight for each condition, as in the paper.

    The conditions' margins of error are added in quadrature, which errs on the wide side.
    """
    means = [statistics.mean(values) for values in independent_values(table, column).values()]
    centre = sum(mean.estimate for mean in means) / len(means)
    margin = math.hypot(*(mean.high - mean.estimate for mean in means)) / len(means)
    return Estimate(centre, centre - margin, centre + margin)


def _rule_trials(table: pd.DataFrame, column: str) -> dict[int, pd.Series]:
    return {n: table.loc[table["condition"] == n, column] for n in (1, 2, 3)}


def _is_papers_ranking(samples: dict[int, pd.Series], equal_var: bool) -> bool:
    """Whether all six t-tests go the paper's way, and pass after Bonferroni's correction."""
    pairs = list(combinations(PAPERS_RANKING, 2))
    tests = (stats.ttest_ind(samples[a], samples[b], equal_var=equal_var) for a, b in pairs)
    return all(test.statistic > 0 and test.pvalue * len(pairs) < ALPHA for test in tests)
