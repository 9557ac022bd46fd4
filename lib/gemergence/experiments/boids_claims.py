"""The rule for each of the paper's claims about H, L and R. Notebooks 04, 06 and 14 share them.

Each function takes the runs of one program, as a table from `boids_emergence.measured_runs` with a
"condition" column, and returns verdicts from `gemergence.experiments.verdicts`. `chance` is the
result of `boids_appearance.chance`.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from gemergence.experiments.boids import ORDER
from gemergence.experiments.boids_emergence import DEGREES
from gemergence.experiments.statistics import Estimate, Share, difference, mean, share
from gemergence.experiments.verdicts import all_of, in_most, significant, within

#: The phase that the paper's section 5.2.2 conjectures for each condition.
PHASES = {"H": "liquid", "L": "solid", "R": "gas"}


class Parts(NamedTuple):
    """The verdicts on a claim that says one thing of each condition.

    Attributes
    ----------
    H, L, R : str
    """

    H: str
    L: str
    R: str


def by_condition(runs: pd.DataFrame, column: str, analysis: str = "linear") -> list[np.ndarray]:
    """The values in `column` for H, for L and for R, with one value for each run."""
    chosen = runs["analysis"].to_numpy() == analysis
    conditions, values = runs["condition"].to_numpy()[chosen], runs[column].to_numpy()[chosen]
    return [values[conditions == condition] for condition in "HLR"]


def order(contrasts: pd.DataFrame) -> str:
    """H is above both L and R, in both analyses. `contrasts` is from `boids_contrasts`."""
    return all_of(*contrasts["verdict"])


def significance(runs: pd.DataFrame, test: str) -> Parts:
    """In both analyses, at least 90% of H and of L runs are significant, and at most 20% of R.

    `test` is "joint" or "separate". The paper's 25 runs are too few to show a share of 90%, even
    if all are significant. So where neither H nor L has an exception, their runs are pooled.
    """
    analyses = []
    for analysis in DEGREES:
        high, low, random = (flags.astype(bool) for flags in by_condition(runs, test, analysis))
        if high.all() and low.all():
            high = low = np.concatenate([high, low])
        enough = (within(_share(flags.sum(), len(flags)), low=0.9) for flags in (high, low))
        analyses.append((*enough, within(_share(random.sum(), len(random)), high=0.2)))
    return Parts(*(all_of(*verdicts) for verdicts in zip(*analyses, strict=True)))


@cache  # An exact interval is slow to find, and a crossing asks for the same few many times.
def _share(hits: int, runs: int) -> Share:
    return share(np.arange(runs) < hits)


def appearance(runs: pd.DataFrame, chance: Mapping[str, float]) -> Parts:
    """H is cohesive, L is rigid, and R is random.

    That is: H's spread is below chance and L deforms less than H, each at p < 0.01, and R's
    polarisation is within 0.1 of chance.
    """
    spread, _, _ = by_condition(runs, "spread")
    high, low, _ = by_condition(runs, "deformation")
    _, _, polarisation = by_condition(runs, "polarisation")
    closer = difference(np.full_like(spread, chance["spread"]), spread, paired=True)
    stiffer = difference(high, low)
    return Parts(
        H=significant(closer.estimate, closer.pvalue, level=0.01),
        L=significant(stiffer.estimate, stiffer.pvalue, level=0.01),
        R=within(mean(polarisation - chance["polarisation"]), -0.1, 0.1),
    )


def mean_order(runs: pd.DataFrame) -> Estimate:
    """The order that AIC picks, as a mean over the three conditions alike, with its interval."""
    trios = zip(*by_condition(runs, "aic_order"), strict=False)
    return mean([np.mean(trio) for trio in trios])


def aic(runs: pd.DataFrame) -> str:
    """The mean order that AIC picks is within 1 of the paper's 5."""
    return within(mean_order(runs), ORDER - 1, ORDER + 1)


def phase(runs: pd.DataFrame, chance: Mapping[str, float]) -> np.ndarray:
    """Each run's phase.

    A gas has at least 90% of the spread of random points. Any other flock is a solid if its
    `neighbour_memory` is above a half, and otherwise a liquid.
    """
    is_gas = runs["spread"] >= 0.9 * chance["spread"]
    return np.select([is_gas, runs["neighbour_memory"] > 0.5], ["gas", "solid"], "liquid")


def phase_shares(runs: pd.DataFrame, chance: Mapping[str, float]) -> list[Share]:
    """The shares of H's runs that are liquid, of L's that are solid, and of R's that are gas."""
    found = by_condition(runs.assign(phase=phase(runs, chance)), "phase")
    pairs = zip(found, PHASES.values(), strict=True)
    return [_share((phases == expected).sum(), len(phases)) for phases, expected in pairs]


def phases(runs: pd.DataFrame, chance: Mapping[str, float]) -> Parts:
    """In most runs H is a liquid, L is a solid, and R is a gas."""
    return Parts(*map(in_most, phase_shares(runs, chance)))
