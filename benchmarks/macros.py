"""The speed of `find_macro` and `group_emergence`, and the error rates and power of their tests."""

from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import optimize, signal

import gemergence as ge
from benchmarks.series import garch, repeat
from benchmarks.swarms import COUPLED, FISHLIKE, Swarm
from benchmarks.timing import Row, best_times
from gemergence.series.group_macros import MACROS
from gemergence.var.stability import spectral_radius

RUNS = 400
POWER_RUNS = 40
SURROGATES = 39  # The fewest with which a two-sided test can reach 5%.
SAMPLES, VARIABLES = 1000, 5


def random_model(rng: Generator, variables: int, planted: int = 0) -> ge.Autoregression:
    """A model of order 3, mixed at random. Nothing else drives its first `planted` variables."""
    lags = rng.standard_normal((3, variables, variables)) * [[[1]], [[0.6]], [[0.4]]]
    lags[:, :planted, planted:] = 0
    lags *= ((0.9 / spectral_radius(lags)) ** np.arange(1, 4))[:, None, None]
    mixing = np.linalg.qr(rng.standard_normal(lags[0].shape)).Q * rng.uniform(1, 5, variables)
    return ge.Autoregression(mixing @ lags @ np.linalg.inv(mixing), mixing @ mixing.T)


def scipy_search(model: ge.Autoregression, dimension: int) -> float:
    """The plain way: SciPy's L-BFGS from 100 starts, with the gradient, on 64 even frequencies."""
    n, root = len(model.names), np.linalg.cholesky(model.noise)
    lags = np.linalg.solve(root, model.coefficients @ root)
    delays = np.exp(-1j * np.outer(np.pi * (np.arange(64) + 0.5) / 64, 1 + np.arange(model.order)))
    transfer = np.linalg.inv(np.eye(n) - np.tensordot(delays, lags, 1))
    spectra = transfer @ transfer.conj().mT

    def dependence(flat: np.ndarray) -> tuple[float, np.ndarray]:
        macro = flat.reshape(dimension, n)
        seen = macro @ spectra
        own, gram = seen @ macro.T, macro @ macro.T
        value = np.linalg.slogdet(own).logabsdet.mean() - np.linalg.slogdet(gram).logabsdet
        slopes = np.linalg.solve(own, seen).real.mean(axis=0) - np.linalg.solve(gram, macro)
        return value, 2 * slopes.ravel()

    starts = np.random.default_rng(0).standard_normal((100, dimension * n))
    return min(optimize.minimize(dependence, x, jac=True, method="L-BFGS-B").fun for x in starts)


def headings_and_polarisation(positions: np.ndarray) -> pd.DataFrame:
    """The series of `group_emergence`, as a user of `agent_null` would make them."""
    steps = np.diff(positions, axis=0)
    headings = steps / np.linalg.norm(steps, axis=2, keepdims=True)
    polarisation = np.linalg.norm(headings.mean(axis=1), axis=1)
    return pd.DataFrame(headings.reshape(len(headings), -1)).assign(macro=polarisation)


def rows() -> list[Row]:
    rng = np.random.default_rng(0)
    model = random_model(rng, 16)
    data, channels = model.simulate(10_000), random_model(rng, 64).simulate(25_000)
    plain, known, fitted, wide = best_times(
        partial(scipy_search, model, 4),
        partial(model.find_macro, 4),
        partial(ge.find_macro, data, 4),
        partial(ge.find_macro, channels, 4),
    )
    school = COUPLED["School in a tank"].simulate(rng)
    options = {"macro": "macro", "order": 5, "test": None, "check": False}
    general, own = best_times(
        partial(ge.agent_null, school, headings_and_polarisation, **options),
        partial(ge.group_emergence, school),
    )
    return [
        Row("`find_macro` in a model, 16 variables", known, "SciPy's L-BFGS", plain, 6),
        Row("On 10,000 rows: two searches and the tests", fitted, "SciPy's, twice", 2 * plain),
        Row("On 25,000 rows of 64 variables", wide, "a minute", 60, 1),
        Row("`group_emergence`, 15 agents, 1,000 frames", own, "`agent_null`", general),
    ]


def sources(rng: Generator, *denominators: list[float], noise: np.ndarray | None = None):
    """A random mix of unrelated sources, each of which is noise through one recursive filter."""
    noise = rng.standard_normal((SAMPLES + 200, len(denominators))) if noise is None else noise
    own = [signal.lfilter([1], a, x)[200:] for a, x in zip(denominators, noise.T, strict=True)]
    return np.transpose(own) @ rng.standard_normal((len(own), len(own)))


def simulated(rng: Generator, planted: int, samples: int = SAMPLES) -> np.ndarray:
    return random_model(rng, VARIABLES, planted).simulate(samples, rng.integers(2**32)).to_numpy()


UNLIKE = [[1, -memory] for memory in (0.95, 0.8, 0.5, 0, -0.5)]
RHYTHMS = [[1, -2 * 0.98 * np.cos(speed), 0.98**2] for speed in (0.05, 0.07, 0.1, 0.3, 0.32)]
SYSTEMS = {
    "Null: White noise": lambda rng: rng.standard_normal((SAMPLES, VARIABLES)),
    "Null: Like sources, mixed": lambda rng: sources(rng, *[[1, -0.9]] * VARIABLES),
    "Null: Unlike sources, mixed": lambda rng: sources(rng, *UNLIKE),
    "Null: The same, changing variance": lambda rng: sources(
        rng, *UNLIKE, noise=garch(rng, (SAMPLES + 200, VARIABLES))
    ),
    "Null: Slow, unrelated rhythms, mixed": lambda rng: sources(rng, *RHYTHMS),
    "Power: A planted macro": partial(simulated, planted=2),
    "Power: The same, 300 rows": partial(simulated, planted=2, samples=300),
}


def search_rejects(system, rng: Generator) -> list[bool]:
    found = ge.find_macro(system(rng), 2, starts=10, seed=int(rng.integers(2**32)))
    return [p <= 0.05 for p in (found.pvalue, found.pvalue_random, found.pvalue_interaction)]


def search_rates() -> pd.DataFrame:
    """How often each p-value of `find_macro` is at most 5%."""
    table = []
    for name, system in SYSTEMS.items():
        runs = RUNS if name.startswith("Null") else RUNS // 4
        rates = repeat(partial(search_rejects, system), runs, name).mean(axis=0)
        table.append([name, runs, *(f"{rate:.1%}" for rate in rates)])
    names = ["Data", "Runs", "`pvalue`", "`pvalue_random`", "`pvalue_interaction`"]
    return pd.DataFrame(table, columns=names)


def as_recorded(positions: np.ndarray, rng: Generator) -> np.ndarray:
    return positions


def in_a_current(positions: np.ndarray, rng: Generator) -> np.ndarray:
    return positions + 0.5 * np.arange(len(positions))[:, None, None]


def with_gaps(positions: np.ndarray, rng: Generator) -> list[np.ndarray]:
    """Three trials, in which 2% of the frames are dropped and each agent is lost in 0.5% more."""
    frames, agents, _ = positions.shape
    positions[(rng.random((frames, 1)) < 0.02) | (rng.random((frames, agents)) < 0.005)] = np.nan
    return np.array_split(positions, 3)


SMALL = {"agents": 5, "steps": 400}
UNCOUPLED = {
    "Periodic box, 3-D": (Swarm(dimensions=3, side=20.0, **SMALL), as_recorded),
    "Tank": (FISHLIKE._replace(**SMALL), as_recorded),
    "Tank, with gaps and trials": (FISHLIKE._replace(agents=5, steps=600, side=40.0), with_gaps),
    "Released in a current": (FISHLIKE._replace(arena="open", **SMALL), in_a_current),
    "Small tank, 150 frames": (FISHLIKE._replace(agents=5, steps=150, side=40.0), as_recorded),
}


def group_rejects(swarm: Swarm, record, rng: Generator) -> list[list[bool]]:
    positions, seed = record(swarm.simulate(rng), rng), int(rng.integers(2**32))
    options = {"box": swarm.box or False, "surrogates": SURROGATES, "seed": seed}
    tests = [ge.group_emergence(positions, macro, **options) for macro in MACROS]
    return [[test.is_emergent, test.is_coordinated] for test in tests]


def group_rates() -> pd.DataFrame:
    """How often a group is called G-emergent, and how often coordinated."""
    cases = [(f"Null: {name}", *case, RUNS) for name, case in UNCOUPLED.items()]
    cases += [(f"Power: {name}", swarm, as_recorded, POWER_RUNS) for name, swarm in COUPLED.items()]
    table = []
    for name, swarm, record, runs in cases:
        rates = repeat(partial(group_rejects, swarm, record), runs, name).mean(axis=0)
        digits = int(runs == RUNS)
        table.append([name, runs, *(f"{a:.{digits}%} / {b:.{digits}%}" for a, b in rates)])
        print(*table[-1], sep="  ", flush=True)
    return pd.DataFrame(table, columns=["Agents", "Runs", *map(str.capitalize, MACROS)])
