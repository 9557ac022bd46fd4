"""Checks on the flocks behind Figure 5: their looks, their series, and the shifted-agent null."""

from typing import Any

import numpy as np

from gemergence import inference, measures
from gemergence.experiments.boids import (
    CONDITIONS,
    MACRO,
    ORDER,
    TRANSIENT,
    appearance,
    series,
    settled,
)
from gemergence.models import boids


def description(condition: str, seed: int, **model: Any) -> dict[str, Any]:
    """A run's appearance, the order that AIC picks, and its series' worst Dickey–Fuller p-value."""
    flock = boids.simulate(CONDITIONS[condition], seed=seed, **model)
    data = series(settled(flock), flock.size)
    return appearance(settled(flock), flock.headings[TRANSIENT:], flock.size) | {
        "aic_order": measures.select_order(data, "aic", max_order=4 * ORDER),
        "unit_root_pvalue": measures.dickey_fuller(data, lags=ORDER - 1)["pvalue"].max(),
    }


def chance(seed: int, samples: int) -> dict[str, float]:
    """The spread and polarisation of ten boids that are placed and pointed at random."""
    rng = np.random.default_rng(seed)
    positions = rng.uniform(0, boids.SIZE, (samples, 10, 2))
    looks = appearance(positions, rng.uniform(-np.pi, np.pi, (samples, 10)), boids.SIZE)
    return {name: looks[name] for name in ("spread", "polarisation")}


def null(condition: str, seed: int, surrogates: int, **model: Any) -> dict[str, float]:
    """A run's linear G-emergence beside that of the same boids, each shifted in time."""
    positions = settled(boids.simulate(CONDITIONS[condition], seed=seed, **model))
    result = inference.agent_null(
        positions, series, surrogates=surrogates, seed=seed, macro=MACRO, order=ORDER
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
