"""One flock, measured as the paper does: the runs behind Figures 5, 6 and 7."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from gemergence import batch, measures
from gemergence.experiments.boids import CONDITIONS, MACRO, ORDER, series, settled
from gemergence.models import boids
from gemergence.results.emergence import Emergence

DEGREES = {"linear": 1, "nonlinear": 3}
SIGNIFICANT = 1e-5  # The paper's 0.01, after its Bonferroni correction.


def tasks(runs: int, stream: str = "flock", **settings: Any) -> list[dict[str, Any]]:
    """Arguments for `runs` runs of each condition, each with a seed of its own."""
    return [
        {**settings, "condition": condition, "seed": seed}
        for condition in CONDITIONS
        for seed in batch.seeds(runs, f"{stream} {condition}")
    ]


def measure(data: pd.DataFrame, order: int | str = ORDER) -> dict[str, Emergence]:
    """The centre's linear and nonlinear G-emergence, with the paper's F-tests."""
    return {
        analysis: measures.emergence(data, MACRO, order=order, degree=degree, test="F", check=False)
        for analysis, degree in DEGREES.items()
    }


def emergence(condition: str, seed: int, **options: Any) -> pd.DataFrame:
    """G-emergence and its two factors, a row for each analysis."""
    rows = [
        {
            "analysis": analysis,
            "emergence": result.value,
            "pvalue": result.pvalue,
            "autonomy": result.autonomy.value,
            "upward": result.mean_upward,
        }
        for analysis, result in _fly_and_measure(condition, seed, **options).items()
    ]
    return pd.DataFrame(rows)


def causation(condition: str, seed: int, **options: Any) -> pd.DataFrame:
    """G-causality between the centre and each boid, a row for each boid in each analysis."""
    frames = [
        pd.DataFrame(
            {
                "analysis": analysis,
                "boid": range(1, len(result.downward.value) + 1),
                "downward": result.downward.value.to_numpy(),
                "significant": np.asarray(result.downward.pvalue) < SIGNIFICANT,
                "upward": result.upward.value.to_numpy(),
            }
        )
        for analysis, result in _fly_and_measure(condition, seed, **options).items()
    ]
    return pd.concat(frames)


def sweep_cell(a1: float, a2: float, a3: float, seeds: Sequence[int], steps: int) -> dict[str, Any]:
    """Mean G-emergence over a run for each seed, with a₄ = a₃, and how many were nonstationary."""
    runs = []
    for seed in seeds:
        data = series(settled(boids.simulate((a1, a2, a3, a3), steps, seed)))
        values = {analysis: result.value for analysis, result in measure(data).items()}
        stationary = (measures.dickey_fuller(data, lags=ORDER - 1)["pvalue"] < 0.01).all()
        runs.append(values | {"nonstationary": not stationary})
    means = {analysis: sum(run[analysis] for run in runs) / len(runs) for analysis in DEGREES}
    return means | {"nonstationary_runs": sum(run["nonstationary"] for run in runs)}


def _fly_and_measure(
    condition: str,
    seed: int,
    order: int | str = ORDER,
    norm: int = 2,
    centre: str = "median",
    **model: Any,
) -> dict[str, Emergence]:
    flock = boids.simulate(CONDITIONS[condition], seed=seed, centre=centre, **model)
    return measure(series(settled(flock), flock.size, centre, norm), order)
