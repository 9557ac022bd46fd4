"""Whether the paper's own measures depend on the predictor, and on what is hidden from it.

Seth (2010) says that they do (section 5.2), and names Bertschinger et al.'s model-free autonomies
(section 5.1.1).
"""

from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import pandas as pd

from gemergence import measures
from gemergence.arrays import Floats
from gemergence.experiments import predator_prey, statistics
from gemergence.experiments.boids import CONDITIONS, MACRO, TRANSIENT, distances, series, settled
from gemergence.experiments.claim import Claim
from gemergence.experiments.verdicts import REPRODUCED, UNDECIDED, significant, verdict
from gemergence.models import boids
from gemergence.models.predator_prey import simulate

ORDER = 2  #: Products of the paper's five lags would be more than a run has rows for.
FORECAST = "forecast"
#: What each predictor sees: how many boids, whether the forecast too, and the measure's options.
PREDICTORS: dict[str, tuple[int, bool, dict[str, Any]]] = {
    "3 boids": (3, False, {}),
    "6 boids": (6, False, {}),
    "all 10 boids": (10, False, {}),
    "+ powers": (10, False, {"degree": 3}),
    "+ products": (10, False, {"estimator": "products"}),
    "+ hidden velocities": (10, True, {}),
}


def forecast(flock: boids.Flock) -> Floats:
    """The centre's next change in distance, if every boid just kept its heading and its speed."""
    now, middle = slice(TRANSIENT, -1), flock.size / 2
    headings = flock.headings[now]
    moves = flock.speeds[now, :, None] * np.stack([np.cos(headings), np.sin(headings)], axis=-1)
    centres = boids.centre_of((flock.positions[now] + moves) % flock.size, flock.size)
    ahead, here = (distances(own, middle, flock.size) for own in (centres, flock.centre[now]))
    return ahead - here


def flock_run(seed: int, steps: int) -> pd.DataFrame:
    """One flock of the paper's most emergent kind, measured by each predictor."""
    flock = boids.simulate(CONDITIONS["H"], steps, seed)
    whole, rows = series(settled(flock)).assign(**{FORECAST: forecast(flock)}), []
    for name, (seen, has_forecast, options) in PREDICTORS.items():
        covariates = [FORECAST] * has_forecast
        data = whole[[*whole.columns[:seen], MACRO, *covariates]]
        result = measures.emergence(
            data, MACRO, order=ORDER, test=None, check=False, covariates=covariates, **options
        )
        found = {"emergence": result.debiased, "autonomy": result.autonomy.debiased}
        found |= {"upward": result.mean_upward, "error": held_out_error(data, options)}
        rows.append({"predictor": name, **found})
    return pd.DataFrame(rows)


def held_out_error(data: pd.DataFrame, options: dict[str, Any]) -> float:
    """The share of the centre's variance that a predictor misses, on rows that it wasn't fitted to.

    Each fifth of the run is predicted from a fit to the rest.
    """
    known = data.drop(columns=FORECAST, errors="ignore")
    lags = [own.to_numpy() for lag in range(1, ORDER + 1) for _, own in known.shift(lag).items()]
    terms = [lag**power for power in range(1, options.get("degree", 1) + 1) for lag in lags]
    if options.get("estimator") == "products":
        terms += [one * other for one, other in combinations_with_replacement(lags, 2)]
    if FORECAST in data:
        terms += [data[FORECAST].shift(lag).to_numpy() for lag in range(ORDER + 1)]
    x, y = np.array([np.ones(len(data)), *terms]).T[ORDER:], data[MACRO].to_numpy()[ORDER:]
    errors = []
    for rows in np.array_split(np.arange(len(y)), 5):
        rest = np.delete(x, rows, axis=0)
        weights = np.linalg.lstsq(rest.T @ rest, rest.T @ np.delete(y, rows))[0]
        errors.append(y[rows] - x[rows] @ weights)
    return float(np.mean(np.concatenate(errors) ** 2) / y.var())


def claims(runs: pd.DataFrame) -> list[Claim]:
    """The verdicts on `flock_run`'s rows, by paired t-tests over flocks.

    Every predictor that beats the linear one on held-out rows must give a lower G-emergence. Hiding
    seven boids must give a higher one.
    """
    wide = runs.pivot(index="seed", columns="predictor")

    def fall(measure: str, first: str, second: str) -> str:
        found = statistics.difference(wide[measure, first], wide[measure, second], paired=True)
        return significant(found.estimate, found.pvalue)

    def mean(name: str) -> str:
        return f"{wide['emergence', name].mean():.2g}"

    plain = "all 10 boids"
    richer = [name for name in PREDICTORS if name.startswith("+")]
    better = [name for name in richer if fall("error", plain, name) == REPRODUCED]
    changes = ", ".join(f"{mean(name)} with {name.removeprefix('+ ')}" for name in better)
    return [
        Claim(
            "emergence-predictor",
            "default",
            "Each predictor that beats the linear one gives the flock a lower G-emergence",
            f"{mean(plain)} with the linear predictor; {changes or 'no other is better'}",
            verdict(*(fall("emergence", plain, name) for name in better)) if better else UNDECIDED,
        ),
        Claim(
            "emergence-hidden",
            "default",
            "The flock's G-emergence is higher when 7 of its 10 boids are hidden",
            f"{mean('3 boids')} with 3 boids in view, and {mean(plain)} with all 10",
            fall("emergence", "3 boids", plain),
        ),
    ]


def autonomies(**options: Any) -> dict[str, float]:
    """The predator's autonomy in one trial, four ways, all on G-autonomy's scale."""
    data = predator_prey.series(simulate(**options))
    free: dict[str, Any] = {"order": 1, "estimator": "knn", "test": None, "check": False}
    return {
        "papers": predator_prey.autonomy_in(data),
        "linear": predator_prey.autonomy_in(data, order=1),
        "given_prey": measures.autonomy(data, "predator", angles=False, **free).value,
        "alone": measures.autonomy(data[["predator"]], "predator", angles=False, **free).value,
    }
