"""The speed of the state-space and later measures, and how far their inference can be trusted."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import linalg

import gemergence as ge
from benchmarks.measures import sample
from benchmarks.series import repeat
from benchmarks.timing import Row, best_times

RUNS = 200
SAMPLES = 1000
RESAMPLES = 99

# Four agents with different memories, two of which follow another and two of which share noise.
COUPLED = ge.Autoregression(
    [[0.8, 0, 0, 0], [0.4, 0.5, 0, 0], [0, 0, 0.3, 0], [0, 0, -0.4, 0.6]],
    [[1, 0, 0, 0], [0, 1, 0.5, 0], [0, 0.5, 1, 0], [0, 0, 0, 1]],
)
ALIKE = ge.Autoregression(0.7 * np.eye(4))
UNLIKE = ge.Autoregression(np.diag([0.9, 0.6, 0.3, 0]))


def whole_state_riccati(model: ge.Autoregression, source: int) -> None:
    """The textbook equation for one source, on the lags of all the variables."""
    n, size = len(model.names), len(model.names) * model.order
    companion = np.eye(size, k=-n)
    companion[:n] = np.hstack(list(model.coefficients))
    noise = linalg.block_diag(model.noise, np.zeros((size - n, size - n)))
    observed = np.delete(np.eye(n, size), source, axis=0)
    linalg.solve_discrete_are(companion.T, observed.T, noise, np.zeros((n - 1, n - 1)))


def rows() -> list[Row]:
    found = []
    for shape in [(11, 4_500, 5), (64, 20_000, 5)]:
        data, order = sample(*shape[:2]), shape[2]
        flock = data.assign(M=data.mean(axis=1))
        calls = {
            "State-space matrix": partial(ge.granger, data, order=order, estimator="state-space"),
            "Spectra": lambda data=data, order=order: ge.spectral(data, order=order).value,
            "Partial matrix": partial(ge.partial_granger, data, order=order),
            "Dynamical dependence": partial(ge.dynamical_dependence, flock, "M", order=order),
            "Ψ": partial(ge.psi, flock, "M"),
        }
        # Every source costs the same, so the textbook's equation is timed for one.
        textbook = partial(whole_state_riccati, ge.Autoregression.fit(data, order), 0)
        matrix = partial(ge.granger, data, order=order)
        plain, one, *ours = best_times(matrix, textbook, *calls.values())
        times = {f"{work} {shape}": time for work, time in zip(calls, ours, strict=True)}
        found += [Row(work, time, "the regression matrix", plain) for work, time in times.items()]
        work = f"State-space matrix {shape}"
        found.append(Row(work, times[work], "whole-state Riccati equations", shape[0] * one))
    return found


def with_mean(agents: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(agents).assign(M=agents.mean(axis=1))


def distances(positions: np.ndarray) -> pd.DataFrame:
    """Changes in the distance from the origin of each agent and, as `M`, of their centroid."""
    points = np.concatenate([positions, positions.mean(axis=1, keepdims=True)], axis=1)
    changes = pd.DataFrame(np.diff(np.linalg.norm(points, axis=2), axis=0))
    return changes.rename(columns={positions.shape[1]: "M"})


def simulated(model: ge.Autoregression, rng: np.random.Generator) -> np.ndarray:
    return model.simulate(SAMPLES, int(rng.integers(2**32))).to_numpy()


def null_rejects(measure, is_planar: bool, rng: np.random.Generator) -> tuple[bool, bool]:
    """Whether each tail of the null rejects at 5%, for agents that ignore each other."""
    agents = simulated(UNLIKE, rng)
    if is_planar:
        agents = np.stack([agents, simulated(UNLIKE, rng)], axis=2)
    series = distances if is_planar else with_mean
    seed = int(rng.integers(2**32))
    # About one of these series in a thousand happens to look like an angle.
    options = {"macro": "M", "check": False, "angles": False}
    null = ge.agent_null(agents, series, measure, surrogates=19, seed=seed, **options)
    return null.pvalue <= 0.05, null.pvalue_below <= 0.05


def as_percentages(rates: pd.DataFrame, heading: str) -> pd.DataFrame:
    return rates.map("{:.1%}".format).reset_index(names=heading)


def false_positives() -> pd.DataFrame:
    rates = {}
    for measure in (ge.psi, ge.dynamical_dependence):
        for macro, is_planar in {"mean": False, "centroid's distance": True}.items():
            label = f"{measure.__name__}, {macro}"
            rates[label] = repeat(partial(null_rejects, measure, is_planar), 3 * RUNS, label).mean(
                0
            )
    return as_percentages(pd.DataFrame(rates, ["Above", "Below"]).T, "Measure and macro")


def is_held(model, measure, truth: float, options: dict, rng: np.random.Generator) -> bool:
    data = simulated(model, rng)
    data = with_mean(data) if "macro" in options else data
    bounds = ge.interval(data, measure, resamples=RESAMPLES, check=False, **options)
    return bounds.low - 1e-12 <= truth <= bounds.high


def coverage() -> pd.DataFrame:
    """How often a 95% interval holds the exact value."""
    mean, link, found = {"macro": "M"}, {"source": 0, "target": 1}, {}
    for name, model in {"coupled": COUPLED, "independent and alike": ALIKE}.items():
        psi = model.psi(weights=np.ones(4))
        cases = {
            "Ψ": (ge.psi, psi.value, mean),
            "Δ": (ge.psi, psi.delta, mean | {"of": "delta"}),
            "Γ": (ge.psi, psi.gamma, mean | {"of": "gamma"}),
            "dynamical dependence": (
                ge.dynamical_dependence,
                model.dynamical_dependence(weights=np.ones(4)).value,
                mean,
            ),
            "partial": (ge.partial_granger, model.partial_granger(**link).value, link),
            "band": (
                ge.band_causality,
                model.spectral(**link).band(0, 0.1).value,
                link | {"low": 0, "high": 0.1},
            ),
        }
        found[name] = {
            label: repeat(partial(is_held, model, *case), RUNS, f"{label}, {name}").mean()
            for label, case in cases.items()
        }
    return as_percentages(pd.DataFrame(found).rename(columns=str.capitalize), "Measure")
