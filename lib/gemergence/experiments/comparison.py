"""Three measures of emergence on the same flocks, and downward causation by other estimators."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from gemergence import inference, measures
from gemergence.errors import DataError
from gemergence.experiments.boids import CONDITIONS, MACRO, ORDER, series, settled
from gemergence.measures.protocol import Measure
from gemergence.models import boids

MEASURES: dict[str, Measure] = {
    "G-emergence": partial(measures.emergence, order=ORDER, test=None),
    "Ψ": partial(measures.psi, estimator="gaussian"),
    "dynamical dependence": partial(measures.dynamical_dependence, order=ORDER, test=None),
}
LONG_ORDER = 20

# Rosas et al. (2020, Appendix E): avoidance at any distance, constant speeds and no noise.
_ROSAS: dict[str, Any] = {
    "reading": "unlimited",
    "move_along": "old",
    "heading_noise": 0,
    "speed_noise": 0,
}


def condition_run(condition: str, seed: int, steps: int, surrogates: int) -> pd.DataFrame:
    """One of Seth's flocks against its null, a row for each measure."""
    return _against_null(boids.simulate(CONDITIONS[condition], steps, seed), surrogates, seed)


def avoidance_run(avoidance: float, seed: int, steps: int, surrogates: int) -> pd.DataFrame:
    """The same for a flock at Rosas et al.'s settings."""
    flock = boids.simulate((0.15, avoidance, 0.25, 0), steps, seed, **_ROSAS)
    return _against_null(flock, surrogates, seed)


def _against_null(flock: boids.Flock, surrogates: int, seed: int) -> pd.DataFrame:
    """A flock without noise can settle into a cycle. Where a measure refuses that, it is NaN."""
    rows = []
    for name, measure in MEASURES.items():
        try:
            null = inference.agent_null(
                settled(flock),
                series,
                measure,
                surrogates=surrogates,
                seed=seed,
                macro=MACRO,
                check=False,
            )
        except DataError:
            rows.append({"measure": name, "value": np.nan})
            continue
        row = null.to_frame().iloc[0].drop(["statistic", "draws"]).to_dict() | {"measure": name}
        if name == "Ψ":
            terms = ("from_macro", "from_micros", "delta", "gamma")
            row |= {term: getattr(null.result, term) for term in terms}
        rows.append(row)
    return pd.DataFrame(rows)


def downward_run(condition: str, seed: int, steps: int) -> dict[str, float]:
    """G-causality from the centre to the boids by several routes, each less its chance floor."""
    data = _flock_series(condition, seed, steps)
    options: dict[str, Any] = {"order": ORDER, "test": None, "check": False}
    state_space: dict[str, Any] = options | {"estimator": "state-space"}
    long_order: dict[str, Any] = state_space | {"order": LONG_ORDER}
    everyone = data.columns.drop(MACRO)
    results = {
        "regression": measures.emergence(data, MACRO, **options).downward,
        "state_space": measures.emergence(data, MACRO, **state_space).downward,
        "long_order": measures.emergence(data, MACRO, **long_order).downward,
        "joint": measures.causality(data, MACRO, everyone, **state_space),
    }
    excess = {name: np.mean(result.value - result.floor) for name, result in results.items()}
    matrix = measures.partial_granger(data, **options)
    correlations = data[everyone].corr().to_numpy()[np.triu_indices(len(everyone), 1)]
    return excess | {
        "partial": (matrix.value - matrix.floor)[MACRO].mean(),
        "correlation": correlations.mean(),
    }


def downward_spectrum(condition: str, seed: int, steps: int) -> pd.DataFrame:
    """Spectral G-causality from the centre, as the mean over the boids."""
    data, frequencies = _flock_series(condition, seed, steps), np.linspace(0, 0.5, 51)
    links = measures.spectral(data, frequencies, order=ORDER, test=None, check=False).to_frame()
    downward = links[links["source"] == MACRO]
    return downward.groupby("frequency", as_index=False)["value"].mean()


def _flock_series(condition: str, seed: int, steps: int) -> pd.DataFrame:
    return series(settled(boids.simulate(CONDITIONS[condition], steps, seed)))
