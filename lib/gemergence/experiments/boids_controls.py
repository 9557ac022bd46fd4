"""Checks on the flocks behind Figure 5: on their series, and against boids shifted in time."""

import numpy as np

from gemergence import inference, measures
from gemergence.experiments.boids import CONDITIONS, MACRO, ORDER, series, settled
from gemergence.experiments.boids_emergence import AIC_LIMIT, recorded
from gemergence.models import boids


def series_checks(condition: str, seed: int, steps: int, reading: str) -> dict[str, float]:
    """One run's AIC order under two limits, and its series' largest Dickey–Fuller p-value."""
    data = recorded(boids.simulate(CONDITIONS[condition], steps, seed, reading=reading))
    orders = {
        f"aic_up_to_{limit}": measures.select_order(data, "aic", max_order=limit)
        for limit in (AIC_LIMIT, 2 * AIC_LIMIT)
    }
    unit_roots = measures.dickey_fuller(data, lags=ORDER - 1)
    return orders | {"unit_root_pvalue": unit_roots["pvalue"].max()}


def null(
    condition: str, seed: int, surrogates: int, steps: int = 5000, reading: str = "nearby"
) -> dict[str, float]:
    """One run's linear G-emergence, beside that of the same boids each shifted in time."""
    positions = settled(boids.simulate(CONDITIONS[condition], steps, seed, reading=reading))
    result = inference.agent_null(
        positions, series, surrogates=surrogates, seed=seed, macro=MACRO, order=ORDER, test=None
    )
    low, median, high = np.quantile(result.null, [0.025, 0.5, 0.975])
    return {
        "emergence": result.value,
        "null_low": low,
        "null_median": median,
        "null_high": high,
        "pvalue_above": result.pvalue,
        "pvalue_below": result.pvalue_below,
    }
