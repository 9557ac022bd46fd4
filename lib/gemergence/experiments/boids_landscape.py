"""The shape of Figure 6's landscape, and the rule for its nonstationary cells.

`runs` is a table of `boids_sweep.cell_runs` over the whole grid. `cells` has one row for each cell,
as `cell_means` gives. A step is the absolute difference between two neighbouring cells.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import stats
from scipy.spatial.distance import pdist

from gemergence.experiments.boids_emergence import DEGREES
from gemergence.experiments.boids_sweep import WEIGHTS
from gemergence.experiments.statistics import Estimate
from gemergence.experiments.verdicts import NOT_REPRODUCED, REPRODUCED, UNDECIDED


def cell_means(runs: pd.DataFrame) -> pd.DataFrame:
    """Each cell's mean G-emergence in both analyses, and how many runs fail each unit-root test."""
    means = {analysis: (analysis, "mean") for analysis in DEGREES}
    counts = {f"{name}_runs": (name, "sum") for name in ("nonstationary", "drifting")}
    return runs.groupby(WEIGHTS, as_index=False).agg(**means, **counts)


def steps(cells: pd.DataFrame, analysis: str) -> pd.DataFrame:
    """Every step, with the "weight" that changes and the level that it has at the "start".

    "step" is the absolute difference in G-emergence, and "factor" the larger over the smaller.
    """
    frames = []
    for weight in WEIGHTS:
        ordered = cells.sort_values(weight)
        here = ordered[analysis]
        there = ordered.groupby([name for name in WEIGHTS if name != weight])[analysis].shift(-1)
        sizes = {"step": (there - here).abs(), "factor": np.maximum(there / here, here / there)}
        frames.append(pd.DataFrame({"weight": weight, "start": ordered[weight], **sizes}))
    return pd.concat(frames, ignore_index=True).dropna()


def roughness(cells: pd.DataFrame, analysis: str) -> float:
    """The median step, as a share of the median difference between any two cells."""
    return float(steps(cells, analysis)["step"].median() / np.median(pdist(cells[[analysis]])))


def correlation(cells: pd.DataFrame) -> float:
    """Spearman's correlation, over the cells, of linear with nonlinear G-emergence."""
    return float(stats.spearmanr(cells["linear"], cells["nonlinear"]).statistic)


def with_interval(statistic: Callable[[pd.DataFrame], float], runs: pd.DataFrame) -> Estimate:
    """A statistic of the cells, with a 95% interval for how far other seeds would move it.

    The cells' first runs make one whole grid, their second runs another, and so on. The interval
    comes from leaving out each of these grids in turn (the jackknife), so it needs at least two.
    """
    estimate, repeats = statistic(cell_means(runs)), runs["repeat"].unique()
    others = [statistic(cell_means(runs[runs["repeat"] != repeat])) for repeat in repeats]
    freedom = len(repeats) - 1
    margin = float(stats.t.ppf(0.975, freedom) * np.sqrt(freedom * np.var(others)))
    return Estimate(estimate, estimate - margin, estimate + margin)


def nonstationary_verdict(reliable_cells: int, nonstationary_runs: int) -> str:
    """The verdict on "some cells are nonstationary in every run".

    If no cell is but some runs are, other seeds might give such a cell, so it is undecided.
    """
    return REPRODUCED if reliable_cells else UNDECIDED if nonstationary_runs else NOT_REPRODUCED
